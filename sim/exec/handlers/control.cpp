// Jumps, hardware registers, and instructions that only matter to a scheduler. When a handler runs, wave.pc is already
// past its stretch.
#include "isa/cross_lane.h"
#include "isa/error.h"
#include "isa/traps.h"
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

using isa::Action;
using isa::Condition;

constexpr u32 kMaxForkDepth = 7;
constexpr i32 kInterruptMessage = 1;
constexpr i32 kDebugTrap = 3;
constexpr u64 kRealClockMhz = 100;

void do_nothing(const Op& /*op*/, Wave& /*wave*/, Context& /*context*/) {}

template <Condition kCondition>
bool holds(const Wave& wave) {
  switch (kCondition) {
    case Condition::Always: return true;
    case Condition::Never: return false;
    case Condition::SccZero: return !wave.scc;
    case Condition::SccSet: return wave.scc;
    case Condition::VccZero: return (wave.sgpr_pair(isa::kVcc) & wave.all_lanes) == 0;
    case Condition::VccNonZero: return (wave.sgpr_pair(isa::kVcc) & wave.all_lanes) != 0;
    case Condition::ExecZero: return wave.exec() == 0;
    case Condition::ExecNonZero: return wave.exec() != 0;
  }
}

template <Condition kCondition>
void branch(const Op& op, Wave& wave, Context& /*context*/) {
  if (holds<kCondition>(wave)) wave.pc = op.imm;
}

Handler branch_handler(Condition condition) {
  switch (condition) {
    case Condition::Always: return branch<Condition::Always>;
    case Condition::Never: return branch<Condition::Never>;
    case Condition::SccZero: return branch<Condition::SccZero>;
    case Condition::SccSet: return branch<Condition::SccSet>;
    case Condition::VccZero: return branch<Condition::VccZero>;
    case Condition::VccNonZero: return branch<Condition::VccNonZero>;
    case Condition::ExecZero: return branch<Condition::ExecZero>;
    case Condition::ExecNonZero: return branch<Condition::ExecNonZero>;
  }
}

void get_pc(const Op& op, Wave& wave, Context& context) {
  const InstructionInfo& info = context.program.info(op.pc);
  wave.set_sgpr_pair(op.dst, context.program.base() + info.offset + info.bytes);
}

void jump(const Op& op, Wave& wave, const Context& context, u64 address) {
  const auto target = context.program.pc_at(address - context.program.base());
  if (!target) wave_fault(op, wave, fmt::format("jump to {:#x}, where no instruction starts", address));
  wave.pc = *target;
}

void set_pc(const Op& op, Wave& wave, Context& context) { jump(op, wave, context, op.src[0].scalar(wave)); }

void swap_pc(const Op& op, Wave& wave, Context& context) {
  set_pc(op, wave, context);
  get_pc(op, wave, context);
}

void call(const Op& op, Wave& wave, Context& context) {
  wave.pc = op.imm;
  get_pc(op, wave, context);
}

// The side with fewer lanes goes first. Each level of the stack is four SGPRs from s0 up: the other side's mask and PC.
void fork(const Op& op, Wave& wave, Context& context) {
  const auto address_of = [&](Pc pc) { return context.program.base() + context.program.info(pc).offset; };
  struct Side {
    u64 lanes;
    u64 address;
  };
  const u64 condition = op.src[0].scalar(wave);
  Side first = {wave.exec() & condition, op.row->src[1] ? op.src[1].scalar(wave) : address_of(op.imm)};
  Side second = {wave.exec() & ~condition, address_of(op.pc + 1)};
  if (second.lanes == 0) return jump(op, wave, context, first.address);
  if (first.lanes == 0) return;
  if (std::popcount(second.lanes) < std::popcount(first.lanes)) std::swap(first, second);
  const u32 depth = wave.mode >> isa::kModeForkDepthShift;
  if (depth == kMaxForkDepth) wave_fault(op, wave, "the stack of forks is full");
  wave.set_sgpr_pair(4 * depth, second.lanes);
  wave.set_sgpr_pair(4 * depth + 2, second.address);
  wave.mode += 1U << isa::kModeForkDepthShift;
  wave.set_sgpr_pair(isa::kExec, first.lanes);
  jump(op, wave, context, first.address);
}

void join(const Op& op, Wave& wave, Context& context) {
  const u32 depth = wave.mode >> isa::kModeForkDepthShift;
  if (depth == op.src[0].low.scalar(wave)) return;
  if (depth == 0) wave_fault(op, wave, "there is no fork to join");
  wave.mode -= 1U << isa::kModeForkDepthShift;
  wave.set_sgpr_pair(isa::kExec, wave.sgpr_pair(4 * depth - 4));
  jump(op, wave, context, wave.sgpr_pair(4 * depth - 2));
}

void end_program(const Op& op, Wave& wave, Context& /*context*/) {
  wave.ended = true;
  wave.pc = op.pc;
}

void barrier(const Op& /*op*/, Wave& wave, Context& /*context*/) { wave.at_barrier = true; }

void trap(const Op& op, Wave& wave, Context& /*context*/) {
  if (op.imm == isa::kShuffleTrap)
    wave_fault(op, wave,
               "a shuffle's distance is past the end of the wave (cu.wave_size); write it in terms of warpSize");
  if (op.imm == isa::kArenaTrap)
    wave_fault(op, wave, "private arrays of variable size need more room than codegen.stack_bytes gives");
  if (op.imm != kDebugTrap) wave_fault(op, wave, "the kernel trapped, as on a failed assertion or abort()");
}

// The host needs no interrupt, as it looks for requests whenever a wave sleeps. Device libraries hold other messages on
// paths that seldom run, so those are refused only when reached.
void send_message(const Op& op, Wave& wave, Context& /*context*/) {
  if (op.row->name == "s_sendmsghalt") wave_fault(op, wave, "the wave halted, and no debugger is there to resume it");
  if (op.imm != kInterruptMessage) wave_fault(op, wave, "this message is for the graphics pipeline or a trap handler");
}

void shader_clock(const Op& op, Wave& wave, Context& context) { wave.set_sgpr_pair(op.dst, context.cycle); }

void real_clock(const Op& op, Wave& wave, Context& context) {
  wave.set_sgpr_pair(op.dst, context.cycle * kRealClockMhz / context.options.clock_mhz);
}

u32 hardware_register(u32 id, const Wave& wave) {
  constexpr u32 kShaderEngines = 4;
  const Placement& place = wave.group->placement();
  switch (id) {
    case kHwRegHwId: return (place.unit / kShaderEngines & 15) << 8 | place.unit % kShaderEngines << 13;
    case kHwRegMemoryBases: return kPrivateAperture >> 48 | kSharedAperture >> 48 << 16;
    case kHwRegXccId: return place.xcd;
    default: return wave.mode;
  }
}

void get_register(const Op& op, Wave& wave, Context& /*context*/) {
  const isa::HwRegField field = isa::unpack_hwreg(op.imm);
  wave.sgprs[op.dst] = (hardware_register(field.id, wave) & field.mask()) >> field.offset;
}

void set_mode(const Op& op, Wave& wave, Context& /*context*/) {
  const isa::HwRegField field = isa::unpack_hwreg(op.imm);
  wave.mode = (wave.mode & ~field.mask()) | (op.src[0].low.scalar(wave) << field.offset & field.mask());
}

void set_vector_skipping(const Op& op, Wave& wave, Context& /*context*/) {
  const bool skips = (op.src[0].low.scalar(wave) >> op.src[1].low.scalar(wave) % 32 & 1) != 0;
  wave.mode = (wave.mode & ~isa::kModeSkipVector) | (skips ? isa::kModeSkipVector : 0);
}

void set_index(const Op& op, Wave& wave, Context& /*context*/) {
  wave.sgprs[isa::kM0] = (wave.sgprs[isa::kM0] & ~0xFFU) | (op.src[0].low.scalar(wave) & 0xFF);
}

void set_index_mode(const Op& op, Wave& wave, Context& /*context*/) {
  wave.sgprs[isa::kM0] = (wave.sgprs[isa::kM0] & ~0xF000U) | (op.imm & 15) << 12;
}

void start_indexing(const Op& op, Wave& wave, Context& context) {
  set_index(op, wave, context);
  set_index_mode(op, wave, context);
  wave.mode |= isa::kModeGprIndex;
}

void stop_indexing(const Op& /*op*/, Wave& wave, Context& /*context*/) { wave.mode &= ~isa::kModeGprIndex; }

// Past the last SGPR, the hardware reads s0 and drops writes.
std::optional<u32> relative_sgpr(const Op& op, const Wave& wave, u32 first) {
  const u64 index = u64{first} + wave.sgprs[isa::kM0];
  if (index + op.row->dst.dwords() > isa::kAddressableSgprs) return std::nullopt;
  return index;
}

void move_relative_source(const Op& op, Wave& wave, Context& /*context*/) {
  const u32 from = relative_sgpr(op, wave, op.src[0].low.sgpr).value_or(0);
  std::memmove(&wave.sgprs[op.dst], &wave.sgprs[from], op.row->dst.dwords() * 4);
}

void move_relative_dest(const Op& op, Wave& wave, Context& /*context*/) {
  const u64 value = op.src[0].scalar(wave);
  if (const auto to = relative_sgpr(op, wave, op.dst)) std::memcpy(&wave.sgprs[*to], &value, op.row->dst.dwords() * 4);
}

}  // namespace

void execute_no_code(const Op& op, Wave& wave, Context& /*context*/) {
  wave_fault(op, wave, "the wave ran past the end of its code");
}

Handler control_handler(const isa::OpInfo& row) {
  switch (row.action) {
    case Action::Branch: return branch_handler(row.condition);
    case Action::Call: return call;
    case Action::GetPc: return get_pc;
    case Action::SetPc: return set_pc;
    case Action::SwapPc: return swap_pc;
    case Action::Fork: return fork;
    case Action::Join: return join;
    case Action::SkipVector: return set_vector_skipping;
    case Action::EndProgram: return end_program;
    case Action::Barrier: return barrier;
    case Action::Trap: return trap;
    case Action::SendMessage: return send_message;
    case Action::ShaderClock: return shader_clock;
    case Action::RealClock: return real_clock;
    case Action::GetReg: return get_register;
    case Action::SetReg: return set_mode;
    case Action::GprIndexOn: return start_indexing;
    case Action::GprIndexOff: return stop_indexing;
    case Action::GprIndexSet: return set_index;
    case Action::GprIndexMode: return set_index_mode;
    case Action::MoveRelativeSource: return move_relative_source;
    case Action::MoveRelativeDest: return move_relative_dest;
    case Action::Nop:
    case Action::Waitcnt:
    case Action::Sleep:
    case Action::SetPriority:
    case Action::Hint:
    case Action::CacheInvalidate:
    case Action::CacheWriteBack: return do_nothing;
    default: return nullptr;
  }
}

}  // namespace lanewise::exec
