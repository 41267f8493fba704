// A random walk from one legal instruction to the next, so the samples reach whatever why_illegal lets through.
#include "tests/isa/random_instructions.h"

#include <random>

#include "isa/constants.h"
#include "isa/encode.h"
#include "isa/error.h"
#include "tests/isa/edge_values.h"

namespace lanewise::isa {
namespace {

using Kind = Operand::Kind;

class Walk {
 public:
  Instruction start(Opcode op, Encoding encoding) {
    Instruction instruction = {.op = op, .encoding = encoding, .modifiers = default_modifiers(op)};
    if (op->immediate == Immediate::Message) instruction.imm = 1;
    for (int attempt = 0; attempt < 100000; ++attempt) {
      const auto plain = [&](OperandType type) -> Operand {
        if (!type) return {};
        if (type.kind == OperandType::Kind::LaneMask) return Operand::sgpr(kVcc);
        return pick<Operand>({Operand::vgpr(8), Operand::sgpr(16), Operand::agpr(8), Operand::literal(0x1234), {}});
      };
      instruction.dst = plain(op->dst);
      instruction.sdst = plain(op->sdst);
      for (u32 slot = 0; slot < 4; ++slot) instruction.src[slot] = plain(op->src[slot]);
      if (encoding == Encoding::Dpp) instruction.modifiers.dpp_ctrl = 0x151;
      if (why_illegal(instruction).empty()) return instruction;
    }
    internal_error("found no legal form of {}", op->name);
  }

  void step(Instruction& instruction) {
    for (int attempt = 0; attempt < 12; ++attempt) {
      Instruction next = instruction;
      change_operand(next);
      if (why_illegal(next).empty()) instruction = next;
      next = instruction;
      change_modifier(next);
      if (why_illegal(next).empty()) instruction = next;
    }
  }

 private:
  u32 below(u32 limit) { return random_() % limit; }

  template <class T>
  T pick(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  Operand operand(OperandType type) {
    switch (below(9)) {
      case 0: return {};
      case 1: return Operand::sgpr(below(128));
      case 2: return Operand::sgpr(pick<u32>({4 * below(26), kVcc, kExec, kM0}));
      case 3: return Operand::agpr(below(256));
      case 4: return {Kind::Special, 235 + below(19)};
      case 5: {
        // LLVM cannot assemble its own disassembly of a float code in a 16-bit integer operand.
        const bool takes_floats = type.is_float() || type.bits != 16;
        return {Kind::Inline, takes_floats && below(2) != 0 ? 240 + below(9) : 128 + below(81)};
      }
      // The assembler would turn a literal that equals an inline constant into one.
      case 6: return Operand::literal(type.bits == 16 ? 0x1001 + 2 * below(0x3000) : random_() | 0x101);
      default: return Operand::vgpr(below(256));
    }
  }

  void change_operand(Instruction& instruction) {
    const OpInfo& op = *instruction.op;
    const u32 slot = below(op.src[3] ? 4 : 3);
    if (below(4) != 0) {
      instruction.src[slot] = operand(op.src[slot]);
      return;
    }
    (op.sdst && below(2) != 0 ? instruction.sdst : instruction.dst) = operand(op.dst);
    // Some operands can only change together.
    if (op.issue == IssueClass::Mfma && !op.matrix.sparse) instruction.src[2] = instruction.dst;
    if (op.is_vector_memory() || op.format == Format::Smem)
      instruction.modifiers.sc0 = instruction.dst.kind != Kind::None;
    if (op.is_buffer() && op.src[1] && op.dst) instruction.src[1] = instruction.dst;
    if (op.is_buffer()) instruction.modifiers.lds = instruction.dst.kind == Kind::None && !op.src[1];
    if (op.format == Format::Smem && op.src[2] && op.dst) instruction.src[2] = instruction.dst;
  }

  void change_modifier(Instruction& instruction) {
    const OpInfo& op = *instruction.op;
    Modifiers& modifiers = instruction.modifiers;
    if (op.is_vector_alu()) return change_alu_modifier(instruction);
    switch (below(7)) {
      case 0: modifiers.sc0 = !modifiers.sc0; return;
      case 1: modifiers.sc1 = !modifiers.sc1; return;
      case 2: modifiers.nt = !modifiers.nt; return;
      case 3:
        if (!op.is_buffer()) return;
        modifiers.offen = below(2) != 0;
        modifiers.idxen = below(2) != 0;
        instruction.src[0] = modifiers.offen || modifiers.idxen ? Operand::vgpr(below(256)) : Operand{};
        return;
      case 4: modifiers.format = below(128); return;
      default: instruction.imm = immediate(op);
    }
  }

  i32 immediate(const OpInfo& op) {
    if (op.immediate == Immediate::Message) return static_cast<i32>(below(16));  // We do not name their operands.
    if (op.immediate == Immediate::Waitcnt) return pack_waitcnt({below(80), below(10), below(20)});
    if (op.action == Action::Swizzle)
      return pick<i32>({0x80E4, 0x801B, 0x041F, 0x1C1F, 0x003C, 0x0907, 0x001F, 0xC020});
    const OffsetRange range = offset_range(&op);
    const i32 any = static_cast<i32>(sign_extend(random_(), pick<u32>({5, 13, 17, 21})));
    return pick<i32>({0, any, any, range.min, range.max, range.min - 1, range.max + 1});
  }

  void change_alu_modifier(Instruction& instruction) {
    const OpInfo& op = *instruction.op;
    Modifiers& modifiers = instruction.modifiers;
    const u8 source = 1 << below(3);
    switch (below(10)) {
      case 0: modifiers.neg ^= source; return;
      case 1: modifiers.abs ^= source; return;
      case 2: modifiers.clamp = !modifiers.clamp; return;
      case 3: modifiers.omod = below(4); return;
      case 4: modifiers.op_sel ^= 1 << below(4); return;
      case 5: modifiers.op_sel_hi = below(op.src[2] ? 8 : 4); return;
      case 6: modifiers.sext ^= source; return;
      default: break;
    }
    if (instruction.encoding == Encoding::Sdwa) {
      (below(3) == 0 ? modifiers.dst_sel : modifiers.src_sel[below(2)]) = static_cast<SdwaSelect>(below(7));
      if (!op.scalar_dst) modifiers.dst_unused = below(3);
    } else if (instruction.encoding == Encoding::Dpp) {
      modifiers.dpp_ctrl = pick<u32>({below(0x100), 0x100 + below(0x60), 0x130 + below(0x14)});
      modifiers.row_mask = below(16);
      modifiers.bank_mask = below(16);
      modifiers.bound_ctrl = below(2) != 0;
    } else if (op.issue == IssueClass::Mfma) {
      modifiers.cbsz = below(8);
      modifiers.abid = below(16);
      modifiers.blgp = below(8);
    }
  }

  std::mt19937_64 random_ = repeatable_random();
};

std::vector<Encoding> encodings_of(const OpInfo& op) {
  std::vector<Encoding> encodings = {Encoding::Native};
  if (!op.dst) return encodings;  // LLVM prints every form of v_nop alike.
  if (op.has(HasVop3)) encodings.push_back(Encoding::Vop3);
  if (op.has(HasSdwa)) encodings.push_back(Encoding::Sdwa);
  if (op.has(HasDpp)) encodings.push_back(Encoding::Dpp);
  return encodings;
}

}  // namespace

std::vector<Instruction> random_instructions(u32 count) {
  Walk walk;
  std::vector<Instruction> instructions;
  for (const OpInfo& op : all_opcodes()) {
    for (const Encoding encoding : encodings_of(op)) {
      Instruction instruction = walk.start(&op, encoding);
      for (u32 sample = 0; sample < count; ++sample) {
        instructions.push_back(instruction);
        walk.step(instruction);
      }
    }
  }
  return instructions;
}

}  // namespace lanewise::isa
