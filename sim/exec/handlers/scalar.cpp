// The scalar ALU, through each row's statement. What every loop runs has a shortcut, as calling a statement costs more
// than these instructions do.
#include <functional>
#include <utility>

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

template <class T>
T read_source(const Op& op, const Wave& wave, u32 slot) {
  return static_cast<T>(op.src[slot].scalar(wave));
}

template <class T>
void move(const Op& op, Wave& wave, Context& /*context*/) {
  write_result<sizeof(T) / 4>(wave, op.dst, read_source<T>(op, wave, 0));
}

template <class T>
void select(const Op& op, Wave& wave, Context& /*context*/) {
  const T chosen = read_source<T>(op, wave, 0);
  const T other = read_source<T>(op, wave, 1);
  write_result<sizeof(T) / 4>(wave, op.dst, wave.scc ? chosen : other);
}

template <class Logic, bool kInvertsSecond = false>
void combine_masks(const Op& op, Wave& wave, Context& /*context*/) {
  const u64 second = read_source<u64>(op, wave, 1);
  const u64 value = Logic()(read_source<u64>(op, wave, 0), kInvertsSecond ? ~second : second);
  wave.set_sgpr_pair(op.dst, value);
  wave.scc = value != 0;
}

// SCC is the carry of an unsigned sum and the overflow of a signed one.
template <class T>
void add(const Op& op, Wave& wave, Context& /*context*/) {
  T sum = 0;
  wave.scc = __builtin_add_overflow(read_source<T>(op, wave, 0), read_source<T>(op, wave, 1), &sum);
  wave.sgprs[op.dst] = sum;
}

template <class T, class Relation>
void compare(const Op& op, Wave& wave, Context& /*context*/) {
  wave.scc = Relation()(read_source<T>(op, wave, 0), read_source<T>(op, wave, 1));
}

constexpr std::pair<std::string_view, Handler> kShortcuts[] = {
    {"s_mov_b32", move<u32>},
    {"s_mov_b64", move<u64>},
    {"s_cselect_b32", select<u32>},
    {"s_cselect_b64", select<u64>},
    {"s_and_b64", combine_masks<std::bit_and<>>},
    {"s_or_b64", combine_masks<std::bit_or<>>},
    {"s_xor_b64", combine_masks<std::bit_xor<>>},
    {"s_andn2_b64", combine_masks<std::bit_and<>, true>},
    {"s_orn2_b64", combine_masks<std::bit_or<>, true>},
    {"s_add_u32", add<u32>},
    {"s_add_i32", add<i32>},
    {"s_cmp_eq_u32", compare<u32, std::equal_to<>>},
    {"s_cmp_lg_u32", compare<u32, std::not_equal_to<>>},
    {"s_cmp_lt_u32", compare<u32, std::less<>>},
    {"s_cmp_lt_i32", compare<i32, std::less<>>},
    {"s_cmp_gt_i32", compare<i32, std::greater<>>},
};

}  // namespace

Handler scalar_handler(const isa::OpInfo& row) {
  for (const auto& [name, shortcut] : kShortcuts) {
    if (row.name == name) return shortcut;
  }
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
