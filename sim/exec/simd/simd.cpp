#include "sim/exec/simd/simd.h"

#include <hwy/targets.h>

#include <map>
#include <mutex>

#include "sim/exec/executor.h"

namespace lanewise::exec {
namespace {

using Kind = isa::OperandType::Kind;

i64 best_target() {
  const i64 targets = hwy::SupportedTargets() & (HWY_AVX3 | HWY_AVX2);
  return targets == 0 ? HWY_SCALAR : targets & -targets;
}

bool bit(u8 field, u32 index) { return (field >> index & 1) != 0; }

void modify(Word& word, bool abs, bool neg, isa::SdwaSelect select = isa::SdwaSelect::Dword,
            bool sign_extends = false) {
  if (!abs && !neg && select == isa::SdwaSelect::Dword) return;
  word.from_vector = word.kind == Word::Kind::Vector;
  word.kind = Word::Kind::Modified;
  word.select = select;
  word.sign_extends = sign_extends;
  word.abs = abs;
  word.neg = neg;
}

void apply_modifiers(Op& op, const isa::Modifiers& modifiers) {
  for (u32 slot = 0; slot < op.src.size(); ++slot) {
    Word& word = op.row->src[slot].dwords() == 2 ? op.src[slot].high : op.src[slot].low;
    modify(word, bit(modifiers.abs, slot), bit(modifiers.neg, slot),
           slot < 2 ? modifiers.src_sel[slot] : isa::SdwaSelect::Dword, bit(modifiers.sext, slot));
  }
}

Word half(const Source& source, bool high) { return high ? source.high : source.low; }

// Afterwards each source's low word feeds the low result, and its high word the high one.
void apply_packed_modifiers(Op& op, const isa::Modifiers& modifiers) {
  for (u32 slot = 0; slot < op.src.size(); ++slot) {
    Source& source = op.src[slot];
    source = {half(source, bit(modifiers.op_sel, slot)), half(source, bit(modifiers.op_sel_hi, slot))};
    modify(source.low, false, bit(modifiers.neg, slot));
    modify(source.high, false, bit(modifiers.abs, slot));
  }
}

bool covers_modifiers(const isa::Instruction& instruction) {
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (instruction.encoding == isa::Encoding::Dpp || modifiers.clamp || modifiers.omod != 0) return false;
  if (modifiers.dst_sel != isa::SdwaSelect::Dword) return false;
  if (instruction.op->src[2].kind == Kind::LaneMask && instruction.src[2].kind != isa::Operand::Kind::Sgpr)
    return false;
  if (instruction.op->packing == isa::Packing::Move) return modifiers.neg == 0 && modifiers.abs == 0;
  return instruction.op->packing == isa::Packing::Pair || modifiers.op_sel == 0;
}

void arrange_sources(Op& op, const RegisterLayout& layout) {
  const isa::Instruction& instruction = *op.instruction;
  const isa::Modifiers& modifiers = instruction.modifiers;
  if (op.row->src[2].kind == Kind::LaneMask) op.mask_in = instruction.src[2].value;
  if (op.row->reads_dst) op.src[2] = make_source(instruction.dst, op.row->dst, layout);
  switch (op.row->packing) {
    case isa::Packing::Pair: return apply_packed_modifiers(op, modifiers);
    case isa::Packing::Move:
      op.src[0] = {half(op.src[0], bit(modifiers.op_sel, 0)), half(op.src[1], bit(modifiers.op_sel, 1))};
      return;
    default: return apply_modifiers(op, modifiers);
  }
}

}  // namespace

void Handlers::add(std::string_view name, Handler handler, u8 variant) {
  add(*isa::opcode_named(name), handler, variant);
}

void Handlers::add(const isa::OpInfo& row, Handler handler, u8 variant) {
  entries[&row - isa::all_opcodes().data()] = {handler, variant};
}

const Handlers::Entry& Handlers::find(const isa::OpInfo& row) const {
  return entries[&row - isa::all_opcodes().data()];
}

std::string_view simd_target() { return hwy::TargetName(best_target()); }

const Handlers& simd_handlers() {
  static std::mutex mutex;
  static std::map<i64, Handlers> by_target;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = by_target.try_emplace(best_target());
  if (is_new) {
    add_integer_handlers(entry->second);
    add_float_handlers(entry->second);
    add_matrix_handlers(entry->second);
    add_memory_handlers(entry->second);
  }
  return entry->second;
}

void use_simd(Op& op, const Handlers& handlers, const RegisterLayout& layout) {
  const Handlers::Entry& entry = handlers.find(*op.row);
  if (entry.handler == nullptr) return;
  if (op.row->is_vector_alu() && op.row->action != isa::Action::Matrix) {
    if (!covers_modifiers(*op.instruction)) return;
    arrange_sources(op, layout);
    if ((entry.variant & Swapped) != 0) std::swap(op.src[0], op.src[1]);
    op.inverts = (entry.variant & Inverted) != 0;
  }
  op.handler = entry.handler;
}

}  // namespace lanewise::exec
