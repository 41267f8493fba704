#include "sim/exec/launch.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "isa/error.h"
#include "sim/exec/prepare.h"

namespace lanewise::exec {
namespace {

// One allocation holds the packet, a queue that is all zeros, and the arguments.
constexpr u64 kQueueOffset = 256;
constexpr u64 kKernargOffset = 1024;
constexpr u64 kScalarLoadOverrun = 64;

constexpr u32 kMaxUserSgprs = 16;
constexpr u32 kMaxKernargBytes = 1 << 20;
constexpr u32 kMaxLdsBytes = 1 << 24;
constexpr u32 kMaxScratchBytes = 1 << 20;

// hsa_kernel_dispatch_packet_t.
struct DispatchPacket {
  u16 header = 2;  // The packet's type.
  u16 dimensions = 0;
  std::array<u16, 4> group = {};
  std::array<u32, 3> grid = {};
  u32 private_bytes = 0;
  u32 lds_bytes = 0;
  u64 descriptor = 0;
  u64 kernargs = 0;
  u64 reserved = 0;
  u64 completion_signal = 0;
};
static_assert(sizeof(DispatchPacket) == 64);

template <class T>
std::string shape_text(const std::array<T, 3>& shape) {
  return fmt::format("{} x {} x {}", shape[0], shape[1], shape[2]);
}

}  // namespace

Launch::Launch(const Program& program, LaunchRequest request) : program_(program), request_(std::move(request)) {
  validate();
  for (u32 axis = 0; axis < 3; ++axis) groups_[axis] = ceil_div(request_.grid[axis], request_.group[axis]);
  entry_ = program.pc_at(first_instruction_offset(kernel())).value();
  registers_ = program.code().entry_registers.at(first_instruction_offset(kernel()));
  item_ids_ = pack_item_ids(request_.group, kernel().initial.item_id_dimensions);

  packet_ = program.memory().allocate_aside(kKernargOffset + kernel().kernarg_bytes + kScalarLoadOverrun);
  const std::vector<u8> kernargs = kernarg_segment();
  program.memory().write(packet_ + kKernargOffset, kernargs.data(), kernargs.size());
  write_packet();
  set_user_sgprs(kernargs);
}

Launch::Launch(const Launch& whole, GroupSelection selection)
    : program_(whole.program_),
      request_(whole.request_),
      groups_(whole.groups_),
      entry_(whole.entry_),
      registers_(whole.registers_),
      packet_(whole.packet_),
      user_sgprs_(whole.user_sgprs_),
      item_ids_(whole.item_ids_),
      selection_(std::move(selection)) {}

Launch::~Launch() {
  if (!selection_) program_.memory().release(packet_);
}

void Launch::validate() const {
  const isa::Kernel& kernel = this->kernel();
  const auto& [grid, group] = std::tie(request_.grid, request_.group);
  const u32 max_items = std::min(kernel.max_group_size, isa::kMaxGroupSize);
  if (std::ranges::max(group) > max_items || group_size() > max_items || group_size() == 0) {
    bad_input("kernel {}: a work-group of {} is not allowed; it must have 1 to {} work-items", kernel.name,
              shape_text(group), max_items);
  }
  if (kernel.required_group_size && *kernel.required_group_size != group) {
    bad_input("kernel {}: the work-group is {}, but the kernel requires {}", kernel.name, shape_text(group),
              shape_text(*kernel.required_group_size));
  }
  u64 items = 0;
  if (std::ranges::min(grid) == 0 || std::ranges::max(grid) > std::numeric_limits<u32>::max() ||
      __builtin_mul_overflow(grid[0] * grid[1], grid[2], &items)) {
    bad_input(
        "kernel {}: a grid of {} is not allowed; it must have 1 to 2^32 - 1 work-items each way, under 2^64 in all",
        kernel.name, shape_text(grid));
  }
  const auto limit = [&](std::string_view what, u64 amount, u64 most) {
    if (amount > most) bad_input("kernel {}: {} {} are more than the limit of {}", kernel.name, amount, what, most);
  };
  limit("bytes of LDS", u64{kernel.lds_bytes} + request_.dynamic_lds_bytes, kMaxLdsBytes);
  limit("bytes of stack", u64{kernel.scratch_bytes} + request_.dynamic_stack_bytes, kMaxScratchBytes);
  limit("bytes of arguments", kernel.kernarg_bytes, kMaxKernargBytes);
  limit("preloaded argument dwords", kernel.initial.preloaded_kernarg_dwords, kMaxUserSgprs);
  for (const isa::KernelArg& arg : kernel.args) {
    limit("bytes of listed arguments", u64{arg.offset} + arg.size, kernel.kernarg_bytes);
  }
}

u32 Launch::scratch_bytes() const {
  return kernel().scratch_bytes + (kernel().uses_dynamic_stack ? request_.dynamic_stack_bytes : 0);
}

std::array<u32, 3> Launch::group_id(u64 index) const {
  if (index < groups_[0]) return {static_cast<u32>(index), 0, 0};
  const u64 row = index / groups_[0];
  return {static_cast<u32>(index % groups_[0]), static_cast<u32>(row % groups_[1]), static_cast<u32>(row / groups_[1])};
}

std::array<u32, 3> Launch::group_shape(const std::array<u32, 3>& id) const {
  std::array<u32, 3> shape = request_.group;
  for (u32 axis = 0; axis < 3; ++axis) {
    shape[axis] = std::min<u64>(shape[axis], request_.grid[axis] - u64{id[axis]} * shape[axis]);
  }
  return shape;
}

u32 Launch::waves_in_group(u64 index) const {
  const std::array<u32, 3> shape = group_shape(group_id(index));
  return ceil_div(shape[0] * shape[1] * shape[2], program_.wave_size());
}

std::vector<u8> Launch::kernarg_segment() const {
  std::vector<u8> bytes = request_.arguments;
  bytes.resize(kernel().kernarg_bytes);
  for (const isa::KernelArg& arg : kernel().args) {
    if (!arg.value_kind.starts_with("hidden_")) continue;
    const u64 value = hidden_argument(arg.value_kind);
    std::memcpy(bytes.data() + arg.offset, &value, std::min<size_t>(arg.size, sizeof value));
  }
  return bytes;
}

u64 Launch::hidden_argument(const std::string& kind) const {
  if (const u32 axis = kind.back() - 'x'; axis < 3) {
    const std::string_view stem = std::string_view(kind).substr(0, kind.size() - 1);
    // The count leaves out a partial group: that is how the device library recognises one.
    if (stem == "hidden_block_count_") return request_.grid[axis] / request_.group[axis];
    if (stem == "hidden_group_size_") return request_.group[axis];
    if (stem == "hidden_remainder_") return request_.grid[axis] % request_.group[axis];
    if (stem == "hidden_global_offset_") return request_.global_offset[axis];
  }
  if (kind == "hidden_grid_dims") return request_.dimensions;
  if (kind == "hidden_dynamic_lds_size") return request_.dynamic_lds_bytes;
  if (kind == "hidden_private_base") return kPrivateAperture >> 32;
  if (kind == "hidden_shared_base") return kSharedAperture >> 32;
  if (kind == "hidden_queue_ptr") return packet_ + kQueueOffset;
  const auto buffer = request_.hidden_buffers.find(kind);
  return buffer == request_.hidden_buffers.end() ? 0 : buffer->second;
}

void Launch::write_packet() const {
  DispatchPacket packet = {.dimensions = static_cast<u16>(request_.dimensions),
                           .private_bytes = scratch_bytes(),
                           .lds_bytes = lds_bytes(),
                           .descriptor = program_.base() + kernel().descriptor,
                           .kernargs = packet_ + kKernargOffset};
  std::ranges::copy(request_.group, packet.group.begin());
  std::ranges::copy(request_.grid, packet.grid.begin());
  program_.memory().write(packet_, &packet, sizeof packet);
}

void Launch::set_user_sgprs(std::span<const u8> kernargs) {
  const isa::InitialRegisters& initial = kernel().initial;
  const auto add_pair = [&](u64 value) {
    user_sgprs_.insert(user_sgprs_.end(), {static_cast<u32>(value), static_cast<u32>(value >> 32)});
  };
  if (initial.dispatch_pointer) add_pair(packet_);
  if (initial.queue_pointer) add_pair(packet_ + kQueueOffset);
  if (initial.kernarg_pointer) add_pair(packet_ + kKernargOffset);
  if (initial.dispatch_id) add_pair(request_.dispatch_id);
  if (initial.private_size) user_sgprs_.push_back(round_up(scratch_bytes(), 4));
  for (u32 i = 0; i < initial.preloaded_kernarg_dwords; ++i) {
    const u64 offset = 4 * (u64{initial.preload_offset_dwords} + i);
    u32& value = user_sgprs_.emplace_back();
    if (offset < kernargs.size()) std::memcpy(&value, &kernargs[offset], std::min<u64>(4, kernargs.size() - offset));
  }
}

std::vector<u32> pack_item_ids(const std::array<u32, 3>& shape, u32 dimensions) {
  const u32 wanted = low_bits(10 * dimensions);
  std::vector<u32> ids;
  ids.reserve(shape[0] * shape[1] * shape[2]);
  for (u32 z = 0; z < shape[2]; ++z) {
    for (u32 y = 0; y < shape[1]; ++y) {
      for (u32 x = 0; x < shape[0]; ++x) ids.push_back((x | y << 10 | z << 20) & wanted);
    }
  }
  return ids;
}

}  // namespace lanewise::exec
