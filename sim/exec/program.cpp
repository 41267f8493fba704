#include "sim/exec/program.h"

#include <algorithm>
#include <map>
#include <set>

#include "isa/decode.h"
#include "isa/error.h"
#include "isa/print.h"
#include "isa/wave_sync.h"
#include "sim/exec/checks/facts.h"
#include "sim/exec/op.h"
#include "sim/exec/prepare.h"

namespace lanewise::exec {
namespace {

// The start and end of every kernel and function.
std::map<u64, u64> function_ranges(const isa::CodeObject& object) {
  std::map<u64, u64> ranges;
  for (const isa::Symbol& symbol : object.symbols) {
    if (symbol.kind == isa::Symbol::Kind::Function) ranges[symbol.offset] = symbol.offset + symbol.bytes;
  }
  for (const isa::Kernel& kernel : object.kernels) ranges[kernel.entry] = kernel.entry + kernel.code_bytes;
  return ranges;
}

std::string place(const isa::CodeObject& object, u64 offset) {
  const std::string location = object.source_location(offset);
  return fmt::format("{}{}pc {:#x}", location, location.empty() ? "" : ": ", offset);
}

// One line for each kind of instruction that cannot run.
class Refusals {
 public:
  void add(const std::string& kind, const std::string& message) {
    if (!seen_.insert(kind).second) return;
    if (seen_.size() <= kMaxLines) lines_ += "\n  " + message;
  }

  void report() const {
    if (seen_.empty()) return;
    bad_input("the code holds unsupported instructions:{}{}", lines_, seen_.size() > kMaxLines ? "\n  and more" : "");
  }

 private:
  static constexpr size_t kMaxLines = 200;

  std::set<std::string> seen_;
  std::string lines_;
};

void check_wave_size(const isa::CodeObject& object, u32 wave_size) {
  if (wave_size < 8 || wave_size > isa::kMaxWaveSize || !std::has_single_bit(wave_size)) {
    bad_input("the wave size is {}; it must be 8, 16, 32 or 64", wave_size);
  }
  for (const isa::Kernel& kernel : object.kernels) {
    if (kernel.wave_size == wave_size) continue;
    bad_input("kernel {} was compiled for waves of {} lanes, but the GPU's waves have {}", kernel.name,
              kernel.wave_size, wave_size);
  }
}

}  // namespace

Program::Program(isa::CodeObject object, DeviceMemory& memory, u32 wave_size)
    : object_(std::move(object)), memory_(memory), wave_size_(wave_size), check_facts_(std::make_unique<CheckFacts>()) {
  check_wave_size(object_, wave_size);
  decode_text();
  code_ = prepare(*this, infos_);
  place_image();
  const auto syncs = [](const isa::Instruction& each) {
    return each.op != nullptr && each.op->action == isa::Action::WaveSync;
  };
  if (std::ranges::any_of(instructions_, syncs))
    sync_resources_ = memory_.allocate(isa::kSyncResources * sizeof(isa::SyncResource));
}

Program::~Program() {
  memory_.release(base_);
  if (sync_resources_ != 0) memory_.release(sync_resources_);
}

// What does not decode between functions is padding. It gets a record that faults, and so does the end of the text.
void Program::decode_text() {
  if (object_.text_begin > object_.text_end || object_.text_end > object_.image.size()) {
    bad_input("the code object's text lies outside its image");
  }
  const auto add = [&](const isa::Instruction& instruction, u64 offset, u32 bytes) {
    instructions_.push_back(instruction);
    InstructionInfo& info = infos_.emplace_back(make_info(instruction));
    info.offset = offset;
    info.bytes = bytes;
  };
  const std::map<u64, u64> functions = function_ranges(object_);
  Refusals refusals;
  for (u64 offset = object_.text_begin; offset < object_.text_end; offset += infos_.back().bytes) {
    const auto next = functions.upper_bound(offset);
    const u64 end = next == functions.end() ? object_.text_end : std::min(next->first, object_.text_end);
    const bool in_function = next != functions.begin() && offset < std::prev(next)->second;
    isa::Decoded decoded = {.bytes = static_cast<u32>(std::min<u64>(4, end - offset))};
    try {
      decoded = isa::decode(std::span(object_.image).subspan(offset, end - offset));
    } catch (const Error& error) {
      if (in_function) refusals.add(error.what(), fmt::format("{}: {}", place(object_, offset), error.what()));
    }
    const isa::Instruction& instruction = decoded.instruction;
    const std::string_view reason = instruction.op == nullptr ? "" : reason_unsupported(instruction, wave_size_);
    if (!reason.empty()) {
      refusals.add(fmt::format("{} {}", instruction.op->name, reason),
                   fmt::format("{} `{}`: {}", place(object_, offset), isa::print(instruction), reason));
    }
    add(instruction, offset, decoded.bytes);
  }
  refusals.report();
  add({}, object_.text_end, 0);
}

void Program::place_image() {
  const u64 bytes = object_.image.size();
  for (const isa::Relocation& relocation : object_.relocations) {
    if (relocation.offset > bytes || bytes - relocation.offset < sizeof(u64)) {
      bad_input("the code object has a relocation at {:#x}, outside its image", relocation.offset);
    }
  }
  base_ = memory_.allocate(bytes);
  timed_base_ = memory_.timed_address(base_);
  memory_.write(base_, object_.image.data(), bytes);
  for (const isa::Relocation& relocation : object_.relocations) {
    const u64 address = base_ + relocation.target;
    memory_.write(base_ + relocation.offset, &address, sizeof address);
  }
}

std::optional<Pc> Program::pc_at(u64 offset) const {
  const auto found = std::ranges::lower_bound(infos_, offset, {}, [](const auto& info) { return u64{info.offset}; });
  if (found == infos_.end() || found->offset != offset) return std::nullopt;
  return found - infos_.begin();
}

std::string Program::describe(Pc pc) const {
  const std::string where = place(object_, infos_[pc].offset);
  return instructions_[pc].op == nullptr ? where : fmt::format("{} `{}`", where, isa::print(instructions_[pc]));
}

}  // namespace lanewise::exec
