#include "sim/exec/op.h"

#include <utility>

#include "isa/constants.h"
#include "isa/matrix.h"
#include "isa/registers.h"
#include "sim/exec/handlers/handlers.h"
#include "sim/exec/simd/simd.h"

namespace lanewise::exec {
namespace {

using isa::Action;
using isa::Format;
using isa::Operand;

bool is_flag(Operand operand) { return operand.kind == Operand::Kind::Special && operand.value >= isa::kVccz; }

Source constant_source(u64 value) { return {{.value = static_cast<i32>(value)}, {.value = i32(value >> 32)}}; }

u64 aperture_value(u32 code) {
  const u64 base = code == isa::kSharedBase || code == isa::kSharedLimit ? kSharedAperture : kPrivateAperture;
  return code == isa::kSharedLimit || code == isa::kPrivateLimit ? base + low_bits(32) : base;
}

void run_with_flags(const Op& op, Wave& wave, Context& context) {
  wave.sgprs[kFlagSlots] = (wave.sgpr_pair(isa::kVcc) & wave.all_lanes) == 0;
  wave.sgprs[kFlagSlots + 1] = wave.exec() == 0;
  wave.sgprs[kFlagSlots + 2] = wave.scc;
  op.inner(op, wave, context);
}

Handler memory_handler(const isa::Instruction& instruction) {
  if (isa::moves_lds_data(instruction)) return execute_with_lds;
  const isa::OpInfo& row = *instruction.op;
  switch (row.format) {
    case Format::Smem: return scalar_memory_handler(row);
    case Format::Ds: return execute_lds;
    case Format::Flat: return execute_flat;
    case Format::Global: return execute_global;
    case Format::Scratch: return execute_scratch;
    case Format::Mubuf:
    case Format::Mtbuf: return execute_buffer;
    default: return nullptr;
  }
}

Handler plain_handler(const isa::Instruction& instruction) {
  const isa::OpInfo& row = *instruction.op;
  switch (row.action) {
    case Action::Memory: return memory_handler(instruction);
    case Action::Compute: return row.is_vector_alu() ? execute_vector : scalar_handler(row);
    case Action::Matrix: return execute_matrix;
    case Action::QuadSums: return execute_quad_sums;
    case Action::WaveSync: return execute_wave_sync;
    case Action::SaveExec:
    case Action::WriteExec: return scalar_handler(row);
    default: break;
  }
  const Handler handler = control_handler(row);
  return handler != nullptr ? handler : cross_lane_handler(row);
}

bool names_missing_lane(const isa::Instruction& instruction, u32 wave_size) {
  const Operand lane = instruction.src[1];
  if (lane.kind != Operand::Kind::Inline && lane.kind != Operand::Kind::Literal) return false;
  return isa::constant_value(lane, instruction.op->src[1]) % isa::kMaxWaveSize >= wave_size;
}

std::string_view operand_refusal(const isa::Instruction& instruction) {
  constexpr isa::RegisterRange kTemporaries = {Operand::Kind::Sgpr, isa::kTrapTemporaries, 16};
  if (isa::registers_read(instruction).overlaps(kTemporaries) ||
      isa::registers_written(instruction).overlaps(kTemporaries)) {
    return "ttmp registers are for a trap handler, and there is none";
  }
  constexpr Operand kExitingWave = {Operand::Kind::Special, isa::kPopsExitingWaveId};
  return std::ranges::count(instruction.src, kExitingWave) == 0
             ? ""
             : "src_pops_exiting_wave_id needs the graphics pipeline";
}

std::string_view matrix_refusal(const isa::Instruction& instruction, u32 wave_size) {
  if (wave_size != isa::kMaxWaveSize) return "matrix instructions need waves of 64 lanes (cu.wave_size)";
  const isa::MatrixOp& matrix = instruction.op->matrix;
  const u32 sharers = 1U << instruction.modifiers.cbsz;
  if (!isa::can_broadcast(matrix) || sharers == 1) return {};
  if (sharers > matrix.blocks) return "cbsz spans more blocks than the instruction has, which is undefined";
  return instruction.modifiers.abid < sharers ? "" : "abid names a block beyond those that cbsz spans";
}

// A constant stands for each element of a matrix.
isa::OperandType value_type(const isa::Instruction& instruction, u32 slot) {
  const isa::OpInfo& row = *instruction.op;
  return row.action == Action::Matrix ? isa::result_type(row.matrix) : isa::source_type(instruction, slot);
}

}  // namespace

Source make_source(Operand operand, isa::OperandType type, const RegisterLayout& layout) {
  Source source;
  switch (operand.kind) {
    case Operand::Kind::None: break;
    case Operand::Kind::Sgpr:
      source = {{.sgpr = static_cast<u8>(operand.value)}, {.sgpr = static_cast<u8>(operand.value + 1)}};
      break;
    case Operand::Kind::Vgpr:
    case Operand::Kind::Agpr:
      source = {{.value = layout.index(operand), .kind = Word::Kind::Vector},
                {.value = layout.index(operand) + static_cast<i32>(layout.stride), .kind = Word::Kind::Vector}};
      break;
    case Operand::Kind::Special:
      if (is_flag(operand)) {
        source.low.sgpr = kFlagSlots + operand.value - isa::kVccz;
      } else {
        source = constant_source(aperture_value(operand.value));
      }
      break;
    case Operand::Kind::Inline:
    case Operand::Kind::Literal: source = constant_source(isa::constant_value(operand, type)); break;
  }
  if (type.dwords() < 2) source.high = {};
  return source;
}

Op make_op(const isa::Instruction& instruction, Pc pc, const Code& code) {
  if (instruction.op == nullptr) return {.handler = execute_no_code, .pc = pc, .instruction = &instruction};
  const isa::OpInfo& row = *instruction.op;
  Op op = {.handler = plain_handler(instruction),
           .row = &row,
           .imm = instruction.imm,
           .pc = pc,
           .mode_fields = row.mode_fields,
           .instruction = &instruction};
  for (u32 slot = 0; slot < op.src.size(); ++slot) {
    op.src[slot] = make_source(instruction.src[slot], value_type(instruction, slot), code.layout);
  }
  op.dst = is_vector_register(instruction.dst) ? code.layout.index(instruction.dst) : i32(instruction.dst.value);
  op.mask_out = row.sdst ? instruction.sdst.value : instruction.dst.value;
  use_simd(op, *code.simd, code.layout);
  if (std::ranges::any_of(instruction.src, is_flag)) op.inner = std::exchange(op.handler, run_with_flags);
  return op;
}

std::string_view reason_unsupported(const isa::Instruction& instruction, u32 wave_size) {
  const isa::OpInfo& row = *instruction.op;
  if (row.action == Action::Unsupported) return row.refusal;
  if (plain_handler(instruction) == nullptr) return "not implemented";
  if (const std::string_view reason = operand_refusal(instruction); !reason.empty()) return reason;
  const u32 hardware_register = isa::unpack_hwreg(instruction.imm).id;
  switch (row.action) {
    case Action::Matrix: return matrix_refusal(instruction, wave_size);
    case Action::SetReg:
      return hardware_register == isa::kHwRegMode
                 ? ""
                 : "only MODE can be written; the other registers are for a trap handler";
    case Action::GetReg:
      for (const u32 id : {isa::kHwRegMode, kHwRegHwId, kHwRegMemoryBases, kHwRegXccId}) {
        if (hardware_register == id) return {};
      }
      return "only MODE, HW_ID, SH_MEM_BASES and XCC_ID can be read";
    case Action::ReadLane:
    case Action::WriteLane: return names_missing_lane(instruction, wave_size) ? "the lane is past the wave's end" : "";
    default: return {};
  }
}

}  // namespace lanewise::exec
