#include "sim/runtime/launch_request.h"

#include <algorithm>
#include <cstring>

#include "isa/error.h"
#include "isa/input_limits.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {
namespace {

template <class... Args>
[[noreturn]] void refuse(const isa::Kernel& kernel, fmt::format_string<Args...> format, Args&&... args) {
  bad_input("cannot launch {}: {}", stats::source_name(kernel.name), fmt::format(format, std::forward<Args>(args)...));
}

std::string shape(const std::array<u32, 3>& sizes) { return fmt::format("{}x{}x{}", sizes[0], sizes[1], sizes[2]); }

u32 checked_group_size(const isa::Kernel& kernel, const Launch& launch) {
  if (std::ranges::min(launch.group) == 0) refuse(kernel, "its work-group, {}, is empty", shape(launch.group));
  if (std::ranges::min(launch.grid) == 0) refuse(kernel, "its grid, {} work-items, is empty", shape(launch.grid));
  if (u64{launch.grid[0]} * launch.grid[1] > limits::kGridItems / launch.grid[2]) {
    refuse(kernel, "a grid of {} is over the limit of {} work-items", shape(launch.grid), limits::kGridItems);
  }

  const u32 limit = std::min(kernel.max_group_size, isa::kMaxGroupSize);
  const u32 size = launch.group[0] * launch.group[1] * launch.group[2];
  if (std::ranges::max(launch.group) > limit || size > limit) {
    refuse(kernel, "a work-group of {} is over {} limit of {} work-items", shape(launch.group),
           limit < isa::kMaxGroupSize ? "the kernel's" : "the GPU's", limit);
  }
  if (kernel.required_group_size && *kernel.required_group_size != launch.group) {
    refuse(kernel, "it requires work-groups of {}, not {}", shape(*kernel.required_group_size), shape(launch.group));
  }
  return size;
}

struct Arguments {
  std::vector<u8> bytes;
  u64 lds_bytes = 0;  // Static and dynamic.
};

Arguments lay_out_arguments(const isa::Kernel& kernel, const Launch& launch) {
  const std::span<const isa::KernelArg> args = explicit_args(kernel);
  if (launch.args.size() != args.size())
    refuse(kernel, "it takes {} arguments, not {}", args.size(), launch.args.size());

  Arguments result{.lds_bytes = u64{kernel.lds_bytes} + launch.dynamic_lds_bytes};
  for (size_t i = 0; i < args.size(); ++i) {
    const isa::KernelArg& arg = args[i];
    std::vector<u8> value = launch.args[i];
    if (value.size() != arg.size) refuse(kernel, "argument {} has {} bytes, not {}", i + 1, arg.size, value.size());
    if (u64{arg.offset} + arg.size > kernel.kernarg_bytes)
      refuse(kernel, "argument {} lies outside its segment", i + 1);

    if (arg.value_kind == "dynamic_shared_pointer" && arg.size == sizeof(u32)) {
      const u32 address = round_up(result.lds_bytes, std::max(arg.pointee_align, 1U));
      u32 bytes = 0;
      std::memcpy(&bytes, value.data(), sizeof bytes);
      std::memcpy(value.data(), &address, sizeof address);
      result.lds_bytes = std::max<u64>(result.lds_bytes, address) + bytes;
    }
    result.bytes.resize(std::max<size_t>(result.bytes.size(), arg.offset + arg.size));
    std::ranges::copy(value, result.bytes.begin() + arg.offset);
  }
  return result;
}

void check_fit(const isa::Kernel& kernel, u32 group_size, u64 lds_bytes, const isa::Target& target) {
  if (round_up(lds_bytes, target.lds_granule_bytes) > target.lds_bytes_per_cu) {
    refuse(kernel, "a work-group needs {} bytes of LDS ({} of them static), but a compute unit has {}", lds_bytes,
           kernel.lds_bytes, target.lds_bytes_per_cu);
  }
  const isa::Occupancy occupancy =
      isa::occupancy(target, {kernel.vgprs, kernel.sgprs, static_cast<u32>(lds_bytes), group_size});
  if (occupancy.groups_per_cu > 0) return;

  const u32 waves = isa::waves_per_simd_for_group(target, group_size);
  std::string shortage = fmt::format("a SIMD has {} wave slots", target.wave_slots_per_simd);
  if (occupancy.limiter == isa::Limiter::Vgprs) {
    shortage = fmt::format("each has {} VGPRs where {} would fit", kernel.vgprs, isa::max_vgprs_for(target, waves));
  } else if (occupancy.limiter == isa::Limiter::Sgprs) {
    shortage = fmt::format("each has {} SGPRs where {} would fit", kernel.sgprs, isa::max_sgprs_for(target, waves));
  }
  refuse(kernel, "a work-group of {} work-items does not fit on a compute unit: it needs {} waves on each SIMD, and {}",
         group_size, waves, shortage);
}

}  // namespace

std::span<const isa::KernelArg> explicit_args(const isa::Kernel& kernel) {
  const auto is_hidden = [](const isa::KernelArg& arg) { return arg.value_kind.starts_with("hidden_"); };
  return {kernel.args.begin(), std::ranges::find_if(kernel.args, is_hidden)};
}

exec::LaunchRequest make_request(const isa::Kernel& kernel, const Launch& launch, const isa::Target& target) {
  const u32 group_size = checked_group_size(kernel, launch);
  Arguments arguments = lay_out_arguments(kernel, launch);
  check_fit(kernel, group_size, arguments.lds_bytes, target);
  return {.kernel = &kernel,
          .grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
          .group = launch.group,
          .global_offset = launch.global_offset,
          .dimensions = launch.dimensions,
          .arguments = std::move(arguments.bytes),
          .dynamic_lds_bytes = static_cast<u32>(arguments.lds_bytes - kernel.lds_bytes)};
}

}  // namespace lanewise::runtime
