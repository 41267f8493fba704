#include "sim/exec/wave.h"

#include "isa/error.h"
#include "sim/exec/checks/checker.h"
#include "sim/exec/context.h"

namespace lanewise::exec {
namespace {

constexpr u32 kLdsGranuleBytes = 512;
constexpr u32 kScratchGranuleBytes = 1024;  // Per wave.

[[noreturn]] void report(const Op& op, const Wave& wave, std::string_view what, const std::string& who) {
  const Launch& launch = wave.group->launch();
  fault("{}: {}; in kernel {}, {}", launch.program().describe(op.pc), what, launch.kernel().name, who);
}

}  // namespace

WorkGroup::WorkGroup() = default;
WorkGroup::~WorkGroup() = default;

void WorkGroup::start(const Launch& launch, u64 index, Placement placement) {
  launch_ = &launch;
  id_ = launch.group_id(index);
  placement_ = placement;
  spare_lanes_.clear();

  std::span<const u32> item_ids = launch.item_ids();
  std::vector<u32> partial_ids;
  if (const std::array<u32, 3> shape = launch.group_shape(id_); shape != launch.request().group) {
    item_ids = partial_ids = pack_item_ids(shape, launch.kernel().initial.item_id_dimensions);
  }
  const u32 wave_size = launch.program().wave_size();
  wave_count_ = ceil_div(item_ids.size(), wave_size);
  if (waves_.size() < wave_count_) waves_.resize(wave_count_);

  const u32 stride = launch.program().code().layout.stride;
  const RegisterCounts registers = launch.registers();
  const size_t lds_bytes = round_up(launch.lds_bytes(), kLdsGranuleBytes);
  const size_t wave_words = size_t{registers.vgprs + registers.agprs} * stride;
  const size_t bytes = lds_bytes + wave_count_ * wave_words * 4;
  if (storage_.size() * sizeof(Line) < bytes) storage_.resize(bytes / sizeof(Line));
  std::memset(storage_.data(), 0, bytes);
  lds_ = {reinterpret_cast<u8*>(storage_.data()), lds_bytes};

  for (u32 number = 0; number < wave_count_; ++number) {
    Wave& wave = waves_[number];
    wave.group = this;
    wave.index = number;
    wave.stride = stride;
    wave.vgprs = reinterpret_cast<u32*>(lds_.data() + lds_bytes) + number * wave_words + registers.agprs * stride;
    const std::span<const u32> rest = item_ids.subspan(number * wave_size);
    start_wave(wave, rest.first(std::min<size_t>(rest.size(), wave_size)));
  }
  if (!launch.request().check) return;
  if (!checker_) checker_ = std::make_unique<Checker>();
  checker_->start(*this);
}

void WorkGroup::start_wave(Wave& wave, std::span<const u32> item_ids) const {
  const Launch& launch = *launch_;
  const isa::InitialRegisters& initial = launch.kernel().initial;
  const u32 wave_size = launch.program().wave_size();
  wave.pc = launch.entry();
  wave.mode = launch.kernel().mode;
  wave.all_lanes = low_bits(wave_size);
  wave.scc = wave.ended = wave.at_barrier = false;

  wave.sgprs.fill(0);
  auto next = std::ranges::copy(launch.user_sgprs(), wave.sgprs.begin()).out;
  for (u32 axis = 0; axis < 3; ++axis) {
    if (initial.group_id[axis]) *next++ = id_[axis];
  }
  if (initial.group_info) *next = u32{wave.index == 0} << 31 | wave_count_;
  wave.set_sgpr_pair(isa::kExec, low_bits(item_ids.size()));
  std::ranges::copy(item_ids, wave.vgprs);

  wave.sync_state.reset();
  wave.idle.deciding.reset();
  wave.idle.sets.clear();
  if (item_ids.size() < wave_size) {
    wave.idle.sets.push_back({wave.all_lanes & ~wave.exec(), wave.idle.clock, IdleLanes::kUnfilled});
  }

  wave.scratch.clear();
  const u64 scratch_slot = u64{placement_.slot} * launch.waves_per_group() + wave.index;
  wave.scratch_address =
      kScratchBase + scratch_slot * round_up(u64{launch.scratch_bytes()} * wave_size, kScratchGranuleBytes);
}

std::string WorkGroup::describe(const Wave& wave) const {
  return fmt::format("work-group ({}, {}, {}), wave {}", id_[0], id_[1], id_[2], wave.index);
}

std::string WorkGroup::describe(const Wave& wave, u32 lane) const {
  return fmt::format("work-group ({}, {}, {}), {}", id_[0], id_[1], id_[2],
                     describe_item(wave.index * launch_->program().wave_size() + lane));
}

std::string WorkGroup::describe_item(u32 item) const {
  const std::array<u32, 3> shape = launch_->group_shape(id_);
  return fmt::format("work-item ({}, {}, {})", item % shape[0], item / shape[0] % shape[1], item / shape[0] / shape[1]);
}

void wave_fault(const Op& op, const Wave& wave, std::string_view what) {
  report(op, wave, what, wave.group->describe(wave));
}

void lane_fault(const Op& op, const Wave& wave, u32 lane, std::string_view what) {
  report(op, wave, what, wave.group->describe(wave, lane));
}

}  // namespace lanewise::exec
