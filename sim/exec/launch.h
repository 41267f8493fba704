// One dispatch of a kernel, with its packet and arguments in device memory as the ABI lays them out.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/target.h"
#include "sim/exec/checks/kinds.h"
#include "sim/exec/program.h"

namespace lanewise::exec {

struct LaunchRequest {
  const isa::Kernel* kernel = nullptr;  // One of the program's.
  std::array<u64, 3> grid = {1, 1, 1};  // In work-items. The last group of a dimension may be partial.
  std::array<u32, 3> group = {1, 1, 1};
  std::array<u64, 3> global_offset = {};
  u32 dimensions = 1;
  std::vector<u8> arguments;                  // The explicit ones at their offsets. Launch fills in the hidden ones.
  std::map<std::string, u64> hidden_buffers;  // By value kind, such as hidden_printf_buffer. The rest are null.
  u32 dynamic_lds_bytes = 0;                  // Follows the kernel's own LDS.
  u32 dynamic_stack_bytes = 16384;            // Per work-item, for kernels that recurse or call through pointers.
  u64 dispatch_id = 0;
  bool check = false;
  CheckKinds skipped_checks;

  // Answers what the kernel asks of the host. It is called on the calling thread with memory at rest: after each
  // quantum, or without timing after each turn that leaves a group unfinished. It may allocate, free and throw.
  std::function<void()> serve_host;
};

// Some of a grid's work-groups. They are placed like a grid of `count`, but see the whole one.
struct GroupSelection {
  u64 count = 0;
  std::function<u64(u64 position)> index;  // A group's number in the grid. Several threads may call it at once.
};

// The registers that a wave needs on the host.
struct RegisterCounts {
  u32 vgprs = 0;
  u32 agprs = 0;
};

class Launch {
 public:
  // Refuses a shape that the kernel does not allow. `program` must outlive the launch.
  Launch(const Program& program, LaunchRequest request);
  // The part of a launch that runs only the selected groups. `whole` must outlive it.
  Launch(const Launch& whole, GroupSelection selection);
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  const Program& program() const { return program_; }
  const isa::Kernel& kernel() const { return *request_.kernel; }
  const LaunchRequest& request() const { return request_; }

  u64 group_count() const { return selection_ ? selection_->count : u64{groups_[0]} * groups_[1] * groups_[2]; }
  u64 group_at(u64 position) const { return selection_ ? selection_->index(position) : position; }
  u32 group_size() const { return request_.group[0] * request_.group[1] * request_.group[2]; }
  u32 waves_per_group() const { return ceil_div(group_size(), program_.wave_size()); }  // Of a whole group.
  u32 lds_bytes() const { return kernel().lds_bytes + request_.dynamic_lds_bytes; }
  u32 scratch_bytes() const;  // Per work-item.
  isa::ResourceUse resource_use() const { return {kernel().vgprs, kernel().sgprs, lds_bytes(), group_size()}; }

  // Groups are numbered with x running fastest.
  std::array<u32, 3> group_id(u64 index) const;
  std::array<u32, 3> group_shape(const std::array<u32, 3>& id) const;
  u32 waves_in_group(u64 index) const;

  Pc entry() const { return entry_; }
  RegisterCounts registers() const { return registers_; }
  std::span<const u32> user_sgprs() const { return user_sgprs_; }
  std::span<const u32> item_ids() const { return item_ids_; }  // v0 of each work-item of a whole group.

 private:
  void validate() const;
  std::vector<u8> kernarg_segment() const;
  u64 hidden_argument(const std::string& kind) const;
  void write_packet() const;
  void set_user_sgprs(std::span<const u8> kernargs);

  const Program& program_;
  LaunchRequest request_;
  std::array<u32, 3> groups_ = {};
  Pc entry_ = 0;
  RegisterCounts registers_;
  u64 packet_ = 0;
  std::vector<u32> user_sgprs_;
  std::vector<u32> item_ids_;
  std::optional<GroupSelection> selection_;
};

// The packed ids of a group's work-items, x running fastest.
std::vector<u32> pack_item_ids(const std::array<u32, 3>& shape, u32 dimensions);

}  // namespace lanewise::exec
