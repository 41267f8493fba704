// Rewrites 8-byte instructions as 4-byte ones that do the same, where the registers that they were given allow it.
#include <algorithm>
#include <optional>
#include <utility>

#include "codegen/late/passes.h"
#include "isa/encode.h"

namespace lanewise::codegen::late {
namespace {

using isa::Format;
using isa::Instruction;
using isa::Operand;
using isa::operator""_op;

bool is_vgpr(Operand operand) { return operand.kind == Operand::Kind::Vgpr; }
bool is_literal(Operand operand) { return operand.kind == Operand::Kind::Literal; }

bool commute(Instruction& machine) {
  if (isa::commuted(machine.op) == nullptr) return false;
  machine.op = isa::commuted(machine.op);
  std::swap(machine.src[0], machine.src[1]);
  return true;
}

void accumulate_in_place(Instruction& machine) {
  if (machine.src[2] != machine.dst) return;
  if (machine.op != "v_fma_f32"_op && machine.op != "v_fma_f64"_op) return;
  machine.op = machine.op == "v_fma_f32"_op ? "v_fmac_f32"_op : "v_fmac_f64"_op;
  machine.src[2] = {};
  if (!is_vgpr(machine.src[1])) std::swap(machine.src[0], machine.src[1]);
}

// The short forms have no modifiers, take their second source from a VGPR, and name no mask but VCC.
std::optional<Instruction> short_vector_form(Instruction machine) {
  if (machine.modifiers != isa::Modifiers{}) return {};
  accumulate_in_place(machine);
  if (machine.op->format > Format::Vopc) return {};
  if (machine.op->src[1] && !is_vgpr(machine.src[1]) && !(is_vgpr(machine.src[0]) && commute(machine))) return {};
  for (const Operand mask : {machine.dst, machine.sdst, machine.src[2]}) {
    if (mask.kind == Operand::Kind::Sgpr && mask.value != isa::kVcc) return {};
  }
  machine.encoding = isa::Encoding::Native;
  return machine;
}

struct ImmediateForm {
  isa::Opcode with_literal;
  isa::Opcode with_immediate;
};

std::vector<ImmediateForm> make_immediate_forms() {
  std::vector<ImmediateForm> forms = {
      {"s_mov_b32"_op, "s_movk_i32"_op}, {"s_add_i32"_op, "s_addk_i32"_op}, {"s_mul_i32"_op, "s_mulk_i32"_op}};
  for (const std::string relation : {"eq", "lg", "gt", "ge", "lt", "le"}) {
    for (const char* type : {"_i32", "_u32"}) {
      for (const char* short_type : {"_i32", "_u32"}) {
        // Equality does not care which way the immediate is extended.
        if (std::string_view(type) != short_type && relation != "eq" && relation != "lg") continue;
        forms.push_back(
            {isa::opcode_named("s_cmp_" + relation + type), isa::opcode_named("s_cmpk_" + relation + short_type)});
      }
    }
  }
  return forms;
}

bool fits_immediate(isa::Opcode op, i32 value) {
  return op->immediate == isa::Immediate::Signed ? std::in_range<i16>(value) : std::in_range<u16>(value);
}

std::optional<Instruction> short_scalar_form(Instruction machine) {
  static const std::vector<ImmediateForm> forms = make_immediate_forms();
  const bool binary = static_cast<bool>(machine.op->src[1]);
  if (binary && is_literal(machine.src[0]) && !commute(machine)) return {};
  const Operand constant = machine.src[binary ? 1 : 0];
  if (!is_literal(constant)) return {};
  const bool compares = machine.op->format == Format::Sopc;
  if (binary && (compares ? machine.src[0].kind != Operand::Kind::Sgpr : machine.src[0] != machine.dst)) return {};
  const i32 value = static_cast<i32>(constant.value);
  for (const auto& [with_literal, op] : forms) {
    if (with_literal != machine.op || !fits_immediate(op, value)) continue;
    return Instruction{.op = op, .dst = machine.dst, .src = {compares ? machine.src[0] : Operand{}}, .imm = value};
  }
  return {};
}

std::optional<Instruction> short_form(const Instruction& machine) {
  if (machine.encoding == isa::Encoding::Vop3 || machine.op->format == Format::Vop3) return short_vector_form(machine);
  if (machine.op->is_scalar_alu() && std::ranges::any_of(machine.src, is_literal)) return short_scalar_form(machine);
  return {};
}

}  // namespace

u32 shrink(Function& function) {
  u32 count = 0;
  for (Block& block : function.blocks) {
    for (Instr& instr : block.instrs) {
      if (instr.is_verbatim) continue;
      const std::optional<Instruction> shorter = short_form(instr.machine);
      if (!shorter || !isa::why_illegal(*shorter).empty()) continue;
      instr.machine = *shorter;
      ++count;
    }
  }
  return count;
}

}  // namespace lanewise::codegen::late
