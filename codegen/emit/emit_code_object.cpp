// Lays out descriptors and constants, then the text, then writable data, and fills in the addresses between them.
#include <algorithm>
#include <cstring>
#include <utility>

#include "codegen/emit/emit.h"
#include "codegen/emit/prepare.h"
#include "isa/elf/descriptor.h"
#include "isa/encode.h"
#include "isa/error.h"

namespace lanewise::codegen::emit {
namespace {

using late::Instr;

class Emitter {
 public:
  explicit Emitter(const late::Program& program) : program_(program), variable_offsets_(program.variables.size()) {}

  isa::CodeObject emit() && {
    object_.kernels = describe_kernels(program_);
    object_.files = program_.files;
    object_.variable_names = program_.variable_names;
    object_.printf_formats = program_.printf_formats;
    object_.graphs = program_.graphs;

    for (isa::Kernel& kernel : object_.kernels) kernel.descriptor = reserve(isa::elf::kDescriptorBytes, 1);
    place_variables(true);
    emit_text();
    place_variables(false);
    resolve_addresses();
    relocate_variables();
    for (const isa::Kernel& kernel : object_.kernels) isa::elf::write_descriptor(kernel, object_.image);
    return std::move(object_);
  }

 private:
  struct Use {
    u64 offset;
    Instr instr;
  };

  struct Place {
    u32 position;
    u64 offset;
  };

  u64 here() const { return object_.image.size(); }

  u64 reserve(u64 bytes, u64 alignment) {
    const u64 offset = round_up(here(), alignment);
    object_.image.resize(offset + bytes);
    return offset;
  }

  void put_word(u32 word) {
    const u64 offset = reserve(sizeof word, 1);
    std::memcpy(&object_.image[offset], &word, sizeof word);
  }

  void pad_with_nops(u64 end) {
    while (here() < end) put_word(kNopWord);
  }

  void overwrite(u64 offset, const isa::Instruction& machine) {
    const isa::MachineCode code = isa::encode(machine);
    std::memcpy(&object_.image[offset], code.words.data(), code.bytes);
  }

  void place_variables(bool read_only) {
    for (u32 index = 0; index < program_.variables.size(); ++index) {
      const ir::Variable& variable = program_.variables[index];
      if (is_read_only(variable) != read_only) continue;
      if (here() == object_.text_end) reserve(0, isa::kImagePageBytes);
      const u64 offset = reserve(std::max<u64>(variable.initial.size(), 1), variable.align);
      std::ranges::copy(variable.initial, &object_.image[offset]);
      variable_offsets_[index] = offset;
      object_.symbols.push_back(
          {symbol_name(program_, index), isa::Symbol::Kind::Variable, offset, variable.initial.size()});
    }
  }

  void emit_text() {
    object_.text_begin = reserve(0, isa::kImagePageBytes);
    auto next_kernel = object_.kernels.begin();
    for (const late::Function& function : program_.functions) {
      if (function.kernel) pad_with_nops(round_up(here(), kKernelAlign));
      const u64 entry = function_offsets_.emplace_back(here());
      if (function.kernel && function.kernel->initial.preloaded_kernarg_dwords != 0) {
        put_word(kTrapWord);
        pad_with_nops(entry + kPreloadHeaderBytes);
      }
      const std::optional<late::Function> with_islands = with_branch_islands(function);
      emit_function(with_islands ? *with_islands : function);
      if (function.kernel) {
        next_kernel->entry = entry;
        next_kernel->code_bytes = here() - entry;
        ++next_kernel;
      } else {
        object_.symbols.push_back({function.name, isa::Symbol::Kind::Function, entry, here() - entry});
      }
    }
    pad_with_nops(round_up(here(), kTextEndAlign) + kTextEndWords * sizeof kNopWord);
    object_.text_end = here();
  }

  void emit_function(const late::Function& function) {
    std::vector<u64> block_offsets;
    std::vector<std::pair<u64, const Instr*>> branches;
    std::vector<Place> places;
    std::vector<isa::BlockRun> runs;
    for (const late::Block& block : function.blocks) {
      block_offsets.push_back(here());
      for (const Instr& instr : block.instrs) {
        if (instr.is_branch()) branches.emplace_back(here(), &instr);
        if (places.empty() || instr.position > places.back().position) places.push_back({instr.position, here()});
        if (runs.empty() || instr.location.block != runs.back().block) runs.push_back({here(), instr.location.block});
        emit_instruction(instr, function);
      }
    }
    note_line({});
    for (const auto& [offset, branch] : branches) {
      const i64 words = static_cast<i64>(block_offsets.at(branch->target) - offset) / 4 - 1;
      if (!std::in_range<i16>(words)) internal_error("{}: {} is out of reach", function.name, print(*branch));
      overwrite(offset, {.op = branch->machine.op, .imm = static_cast<i32>(words)});
    }
    note_variables(function, places);
    const auto graphs = std::ranges::find(object_.graphs, function.name, &isa::KernelGraphs::kernel);
    if (graphs != object_.graphs.end()) graphs->runs = std::move(runs);
  }

  void emit_instruction(const Instr& instr, const late::Function& function) {
    const auto put = [&](const isa::Instruction& machine) {
      object_.facts.push_back({here(), instr.origin, instr.live_vgprs, instr.live_sgprs});
      try {
        isa::encode(machine, object_.image);
      } catch (const Error& error) {
        internal_error("{}: {}", function.name, error.what());
      }
    };
    note_line(instr.location);
    put(instr.machine);
    if (!instr.address) return;
    address_uses_.push_back({here(), instr});
    for (const isa::Instruction& addition : address_additions(instr, 0)) put(addition);
  }

  void note_line(ir::SourceLocation location) {
    if (location.line == 0) location = {};
    if (location == std::exchange(location_, location)) return;
    if (!object_.lines.empty() && object_.lines.back().offset == here()) object_.lines.pop_back();
    object_.lines.push_back({here(), location.file, location.line, location.column});
  }

  void note_variables(const late::Function& function, const std::vector<Place>& places) {
    const auto offset_of = [&](u32 position) {
      const auto place = std::ranges::lower_bound(places, position, {}, &Place::position);
      return place == places.end() ? here() : place->offset;
    };
    for (const late::LiveVariable& live : function.variables) {
      const isa::VariableRange range = {offset_of(live.begin), offset_of(live.end), live.name, live.vgprs, live.sgprs};
      if (range.begin < range.end) object_.variables.push_back(range);
    }
  }

  u64 offset_of(bool is_function, u32 index) const {
    return (is_function ? function_offsets_ : variable_offsets_).at(index);
  }

  void resolve_addresses() {
    for (const auto& [offset, instr] : address_uses_) {
      const late::Address& address = instr.address;
      const u64 target = offset_of(address.kind == late::Address::Kind::Function, address.index) + address.addend;
      const auto [low, high] = address_additions(instr, static_cast<i64>(target - offset));
      overwrite(offset, low);
      overwrite(offset + isa::encoded_size(low), high);
    }
  }

  void relocate_variables() {
    for (u32 index = 0; index < program_.variables.size(); ++index) {
      const ir::Variable& variable = program_.variables[index];
      for (const ir::Variable::Pointer& pointer : variable.pointers) {
        object_.relocations.push_back({variable_offsets_[index] + pointer.offset,
                                       offset_of(pointer.to_function, pointer.target) + addend_of(variable, pointer)});
      }
    }
  }

  const late::Program& program_;
  isa::CodeObject object_;
  std::vector<u64> function_offsets_;
  std::vector<u64> variable_offsets_;
  std::vector<Use> address_uses_;  // Each at the address that its s_getpc_b64 gives.
  ir::SourceLocation location_;
};

}  // namespace

isa::CodeObject emit_code_object(const late::Program& program) { return Emitter(program).emit(); }

}  // namespace lanewise::codegen::emit
