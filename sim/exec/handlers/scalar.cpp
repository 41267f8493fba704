// The scalar ALU, through each row's statement.
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

template <u32 kDwords>
void write_result(Wave& wave, u32 first, u64 value) {
  if constexpr (kDwords == 1) wave.sgprs[first] = static_cast<u32>(value);
  if constexpr (kDwords == 2) wave.set_sgpr_pair(first, value);
}

template <u32 kDwords, bool kWritesScc>
void compute(const Op& op, Wave& wave, Context& /*context*/) {
  const isa::LaneResult result = op.row->statement({.src = {op.src[0].scalar(wave), op.src[1].scalar(wave)},
                                                    .dst = kDwords == 2 ? wave.sgpr_pair(op.dst) : wave.sgprs[op.dst],
                                                    .flag = wave.scc,
                                                    .imm = op.imm});
  write_result<kDwords>(wave, op.dst, result.value);
  if constexpr (kWritesScc) wave.scc = result.flag;
}

template <bool kSavesOld>
void change_exec(const Op& op, Wave& wave, Context& /*context*/) {
  const u64 old = wave.exec();
  const u64 value = op.row->statement({.src = {op.src[0].scalar(wave), old}}).value & wave.all_lanes;
  wave.set_sgpr_pair(op.dst, kSavesOld ? old : value);
  wave.set_sgpr_pair(isa::kExec, value);
  wave.scc = value != 0;
}

template <u32 kDwords>
Handler compute_handler(bool writes_scc) {
  return writes_scc ? compute<kDwords, true> : compute<kDwords, false>;
}

}  // namespace

Handler scalar_handler(const isa::OpInfo& row) {
  if (row.action == isa::Action::SaveExec) return change_exec<true>;
  if (row.action == isa::Action::WriteExec) return change_exec<false>;
  const bool writes_scc = (row.implicit_writes & isa::UsesScc) != 0;
  switch (row.dst.dwords()) {
    case 0: return compute_handler<0>(writes_scc);
    case 1: return compute_handler<1>(writes_scc);
    default: return compute_handler<2>(writes_scc);
  }
}

}  // namespace lanewise::exec
