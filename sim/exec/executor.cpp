#include "sim/exec/executor.h"

#include "isa/error.h"
#include "isa/semantics.h"
#include "sim/exec/checks/checker.h"
#include "sim/exec/context.h"

namespace lanewise::exec {
namespace {

// The hardware does not check a stack's bounds, and other waves' stacks lie beyond it. So much of them is mapped.
constexpr u32 kStackOverrunBytes = 4096;  // Per work-item.

void use_timed_addresses(Access& access, const DeviceMemory& memory) {
  for (u32 i = 0; i < access.line_count; ++i) access.line_storage[i] = memory.timed_address(access.line_storage[i]);
  if (access.contiguous) access.address = memory.timed_address(access.address);
  for_each_lane(access.lanes,
                [&](u32 lane) { access.lane_addresses[lane] = memory.timed_address(access.lane_addresses[lane]); });
}

void execute_checked(const Op& op, Wave& wave, Context& context) {
  if (op.row == nullptr || !context.checking) return op.handler(op, wave, context);
  wave.group->checker().inspect(op, wave, context);
  op.handler(op, wave, context);
  if (op.row->action == isa::Action::Memory && context.timed() && context.memory.has_moved_buffers()) {
    use_timed_addresses(context.access, context.memory);
  }
}

// M0 holds an index, and says which VGPR operands it is added to. Past the wave's registers, the hardware reads v0 and
// drops the instruction's result.
void execute_indexed(const Op& op, Wave& wave, Context& context) {
  const u32 m0 = wave.sgprs[isa::kM0];
  const auto shift = [&](isa::Operand& operand, isa::OperandType type, u32 mode_bit) {
    if (operand.kind != isa::Operand::Kind::Vgpr || (m0 >> (12 + mode_bit) & 1) == 0) return true;
    operand.value += m0 & 0xFF;
    return operand.value + type.dwords() <= context.launch.registers().vgprs;
  };
  isa::Instruction instruction = *op.instruction;
  for (u32 slot = 0; slot < 3; ++slot) {
    if (!shift(instruction.src[slot], op.row->src[slot], slot)) instruction.src[slot].value = 0;
  }
  if (shift(instruction.dst, op.row->dst, 3)) execute_checked(make_op(instruction, op.pc, context.code), wave, context);
}

[[gnu::noinline]] void execute_slowly(std::span<const Op> ops, Wave& wave, Context& context) {
  for (const Op& op : ops) {
    if ((wave.mode & isa::kModeSkipVector) != 0 && context.program.info(op.pc).is_vector) {
      context.lines.start();
    } else if ((wave.mode & isa::kModeGprIndex) != 0 && op.row != nullptr && op.row->is_vector_alu()) {
      execute_indexed(op, wave, context);
    } else {
      execute_checked(op, wave, context);
    }
  }
}

[[gnu::always_inline]] inline void execute(Stretch stretch, StretchCounts& counts, Wave& wave, Context& context) {
  const Pc first = wave.pc;
  const std::span ops(&context.code.ops[first], stretch.length);
  const u64 before = wave.exec();
  ++counts.executions;
  wave.pc += stretch.length;
  if (context.checking || (wave.mode & (isa::kModeGprIndex | isa::kModeSkipVector)) != 0) [[unlikely]] {
    execute_slowly(ops, wave, context);
  } else {
    for (const Op& op : ops) op.handler(op, wave, context);
  }
  const u64 after = wave.exec() & wave.all_lanes;
  wave.set_sgpr_pair(isa::kExec, after);
  if (before == wave.all_lanes) {
    counts.active_lanes += context.program.wave_size();
  } else {
    counts.active_lanes += std::popcount(before);
    context.lane_use.count_partial(wave, first, first + stretch.length, before);
  }
  if (stretch.ends_in_decision) {
    counts.splits += u64{after != 0} & u64{after != before};
    wave.idle.deciding = first + stretch.length - 1;
  }
  if (after != before) context.lane_use.switch_lanes(wave, first + stretch.length - 1, before, after);
}

bool is_memory_step(StepKind kind) {
  return kind == StepKind::VectorMemory || kind == StepKind::Lds || kind == StepKind::ScalarMemory;
}

// A bit for each of the first 64 VGPRs that the code from a memory instruction up to the next one begins by using.
u64 registers_ahead(const Context& context, Pc first) {
  constexpr int kMostRegisters = 12;
  u64 registers = 0;
  const auto add = [&](i32 index) {
    const u32 number = static_cast<u32>(index) / context.code.layout.stride;
    if (number < 64) registers |= u64{1} << number;
  };
  for (Pc pc = first; pc < context.program.size() && std::popcount(registers) < kMostRegisters; ++pc) {
    const Op& op = context.code.ops[pc];
    const StepKind kind = context.program.info(pc).kind;
    if (op.row == nullptr || kind == StepKind::End || kind == StepKind::Barrier) break;
    if (pc != first && is_memory_step(kind)) break;
    for (const Source& source : op.src) {
      if (source.low.kind == Word::Kind::Vector) add(source.low.value);
      if (source.high.kind == Word::Kind::Vector) add(source.high.value);
    }
    if (is_vector_register(op.instruction->dst)) add(op.dst);
  }
  return registers;
}

// Thousands of other waves have run since this one did. Asking for its registers together overlaps the host's misses.
void prefetch_registers(const Wave& wave, u64 registers) {
  constexpr u32 kLineLanes = 16;
  for (; registers != 0; registers &= registers - 1) {
    const u32* lanes = wave.vgprs + std::countr_zero(registers) * wave.stride;
    for (u32 lane = 0; lane < isa::kMaxWaveSize; lane += kLineLanes) __builtin_prefetch(lanes + lane);
  }
}

// Spreads counts by stretch over the instructions. A stretch's tail is the stretch of its second instruction.
void add_counts(std::span<const Stretch> stretches, std::span<const StretchCounts> counts, stats::Execution& total) {
  StretchCounts flowing;
  for (Pc pc = 0; pc < counts.size(); ++pc) {
    flowing.executions += counts[pc].executions;
    flowing.active_lanes += counts[pc].active_lanes;
    flowing.splits += counts[pc].splits;
    total.instructions[pc].executions += flowing.executions;
    total.instructions[pc].active_lanes += flowing.active_lanes;
    if (stretches[pc].length > 1) continue;
    total.instructions[pc].splits += flowing.splits;
    flowing = {};
  }
}

}  // namespace

struct FloatScope::Saved {
  isa::HostRounding rounding;
};

FloatScope::FloatScope() : saved_(std::make_unique<Saved>()) {}
FloatScope::~FloatScope() = default;

Context::Context(const Launch& launch, ExecutorOptions options)
    : launch(launch),
      program(launch.program()),
      code(program.code()),
      memory(program.memory()),
      options(options),
      scratch_limit(launch.scratch_bytes() == 0 ? 0 : launch.scratch_bytes() + kStackOverrunBytes),
      checking(launch.request().check && !options.rehearses),
      step_counts(program.size()),
      run_counts(program.size()),
      lane_use(program),
      lines(access, options.line_bytes) {}

Executor::Executor(const Launch& launch, ExecutorOptions options)
    : context_(std::make_unique<Context>(launch, options)) {
  if (options.line_bytes < 16 || !std::has_single_bit(options.line_bytes)) {
    bad_input("the vector cache's line has {} bytes; it must be a power of two, 16 or more", options.line_bytes);
  }
}

Executor::~Executor() = default;

void Executor::step(Wave& wave, u64 cycle, StoreBuffer& stores) {
  Context& context = *context_;
  context.stores = &stores;
  context.cycle = cycle;
  StretchCounts& counts = context.step_counts[wave.pc];
  if (counts.executions == 0 && is_memory_step(context.program.info(wave.pc).kind)) [[unlikely]] {
    counts.registers_ahead = registers_ahead(context, wave.pc);
  }
  prefetch_registers(wave, counts.registers_ahead);
  execute(context.code.steps[wave.pc], counts, wave, context);
}

const Access& Executor::access() const { return context_->access; }

u64 Executor::run(Wave& wave, u64 cycle, u64 budget) {
  Context& context = *context_;
  context.stores = nullptr;
  const Stretch* const runs = context.code.runs.data();
  StretchCounts* const counts = context.run_counts.data();
  u64 executed = 0;
  while (true) {
    const Stretch run = runs[wave.pc];
    context.cycle = cycle + executed;
    execute(run, counts[wave.pc], wave, context);
    executed += run.length;
    if (run.yields || executed >= budget) return executed;
  }
}

stats::Execution Executor::statistics() const {
  const Context& context = *context_;
  stats::Execution total;
  total.instructions.resize(context.program.size());
  add_counts(context.code.steps, context.step_counts, total);
  add_counts(context.code.runs, context.run_counts, total);
  for (Pc pc = 0; pc < context.program.size(); ++pc) {
    const InstructionInfo& info = context.program.info(pc);
    const stats::InstructionCounts& counts = total.instructions[pc];
    total.wave_instructions += counts.executions;
    total.divergent_branches += counts.splits;
    if (info.kind == StepKind::End) total.waves += counts.executions;
    if (info.is_decision) total.branches += counts.executions;
    if (info.writes_mode) total.setregs += counts.executions;
    if (info.is_vector) {
      total.vector_instructions += counts.executions;
      total.lane_instructions += counts.active_lanes;
    }
  }
  context.lane_use.add_to(total);
  return total;
}

}  // namespace lanewise::exec
