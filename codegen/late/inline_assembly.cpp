#include "codegen/late/inline_assembly.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>

#include "codegen/late/assembler.h"
#include "isa/decode.h"
#include "isa/error.h"
#include "isa/print.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using File = isa::Operand::Kind;
using Registers = ir::Assembly::Registers;

// Between the allocator's registers and those that the text wants.
std::string moves(std::span<const Registers> operands, std::span<const isa::Operand> places, bool inwards) {
  std::string text;
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto& [file, dwords, first] = operands[i];
    const char* accumulator_move = inwards ? "v_accvgpr_write_b32" : "v_accvgpr_read_b32";
    const char* name = file == File::Agpr ? accumulator_move : file == File::Vgpr ? "v_mov_b32" : "s_mov_b32";
    for (u32 dword = 0; first && dword < dwords; ++dword) {
      const std::string own = isa::register_name({places[i].kind, places[i].value + dword}, 1);
      const std::string wanted = isa::register_name({file, *first + dword}, 1);
      text += fmt::format("{} {}, {}\n", name, inwards ? wanted : own, inwards ? own : wanted);
    }
  }
  return text;
}

std::string with_registers(const ir::Assembly& assembly, std::span<const isa::Operand> places) {
  const size_t outputs = assembly.outputs.size();
  std::string text = moves(assembly.inputs, places.subspan(outputs), true);
  llvm::StringRef rest = assembly.text;
  while (rest.contains('$')) {
    text += rest.split('$').first;
    rest = rest.split('$').second;
    if (rest.consume_front("$")) {
      text += '$';
      continue;
    }
    size_t index = 0;
    if (!rest.consume_front("{") || rest.consumeInteger(10, index) || !rest.consume_front("}") ||
        index >= places.size()) {
      bad_input("{}: in inline assembly: a dollar names no operand", assembly.place);
    }
    const Registers& operand = index < outputs ? assembly.outputs[index] : assembly.inputs[index - outputs];
    text +=
        isa::register_name(operand.first ? isa::Operand{operand.file, *operand.first} : places[index], operand.dwords);
  }
  return text + rest.str() + '\n' + moves(assembly.outputs, places, false);
}

bool names_other_lanes(const isa::Instruction& machine) {
  const Action action = machine.op->action;
  return machine.encoding == isa::Encoding::Dpp || machine.op->issue == isa::IssueClass::Mfma ||
         action == Action::ReadLane || action == Action::WriteLane || action == Action::Permute ||
         action == Action::BPermute || action == Action::Swizzle;
}

void check(const isa::Instruction& machine, u32 wave_size) {
  const Action action = machine.op->action;
  if (action == Action::Call || action == Action::SetPc || action == Action::SwapPc) {
    bad_input("{} leaves the statement, which is not supported", machine.op->name);
  }
  if (wave_size != isa::kMaxWaveSize && names_other_lanes(machine)) {
    bad_input("{} is written for waves of 64 lanes, but cu.wave_size is {}", isa::print(machine), wave_size);
  }
}

std::vector<Instr> decode_all(std::span<const u8> code, const Instr& stamp, u32 wave_size) {
  std::vector<Instr> instrs;
  std::vector<i64> offsets = {0};
  while (offsets.back() < std::ssize(code)) {
    const auto [machine, bytes] = isa::decode(code.subspan(offsets.back()));
    check(machine, wave_size);
    Instr& instr = instrs.emplace_back(stamp);
    instr.machine = machine;
    instr.mode = {stamp.mode.mask & machine.op->mode_fields, stamp.mode.value & machine.op->mode_fields};
    instr.is_verbatim = true;
    offsets.push_back(offsets.back() + bytes);
  }
  for (size_t i = 0; i < instrs.size(); ++i) {
    if (!instrs[i].is_branch()) continue;
    const auto target = std::ranges::find(offsets, offsets[i + 1] + 4 * instrs[i].machine.imm);
    if (target == offsets.end())
      bad_input("{} leaves the statement, which is not supported", instrs[i].machine.op->name);
    instrs[i].machine.imm = static_cast<i32>(target - offsets.begin() - static_cast<i64>(i));
  }
  return instrs;
}

// From the index of each instruction that starts a block, to that block's new number.
using Starts = std::map<u32, u32>;

Starts find_starts(const Block& block, u32& next_number) {
  Starts starts = {{0, 0}};
  for (u32 i = 0; i < block.instrs.size(); ++i) {
    const Instr& instr = block.instrs[i];
    if (!instr.is_verbatim) continue;
    if (instr.is_branch()) starts[i + instr.machine.imm];
    if (instr.is_branch() || instr.action() == Action::EndProgram) starts[i + 1];
  }
  for (auto& [index, number] : starts) number = next_number++;
  return starts;
}

}  // namespace

std::vector<Instr> expand_assembly(const ir::Assembly& assembly, std::span<const isa::Operand> places,
                                   const Instr& stamp, u32 wave_size) {
  const std::string text = with_registers(assembly, places);
  if (text == "\n") return {};
  const std::vector<u8> code = assemble_text(text, assembly.place);
  try {
    return decode_all(code, stamp, wave_size);
  } catch (const Error& error) {
    bad_input("{}: in inline assembly: {}", assembly.place, error.what());
  }
}

void split_at_local_branches(Function& function) {
  std::vector<Starts> starts;
  u32 count = 0;
  for (const Block& block : function.blocks) starts.push_back(find_starts(block, count));
  std::vector<Block> pieces(count);
  for (size_t old = 0; old < starts.size(); ++old) {
    std::vector<Instr> instrs = std::exchange(function.blocks[old].instrs, {});
    for (const auto& [index, number] : starts[old]) pieces[number] = function.blocks[old];
    for (u32 i = 0; i < instrs.size(); ++i) {
      Instr& instr = instrs[i];
      if (instr.is_branch()) {
        instr.target =
            instr.is_verbatim ? starts[old].at(i + std::exchange(instr.machine.imm, 0)) : starts[instr.target].at(0);
      }
      pieces[std::prev(starts[old].upper_bound(i))->second].instrs.push_back(instr);
    }
  }
  function.blocks = std::move(pieces);
}

}  // namespace lanewise::codegen::late
