#include "sim/runtime/served_launch.h"

#include <algorithm>
#include <cstdio>

#include "isa/error.h"
#include "sim/runtime/printf_buffer.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {
namespace {

constexpr const char* kHostcallArgument = "hidden_hostcall_buffer";
constexpr const char* kHeapArgument = "hidden_heap_v1";
constexpr u64 kHeapBytes = 128 << 10;  // The tables of the device library's allocator, which start as zeros.

bool takes(const isa::Kernel& kernel, std::string_view value_kind) {
  return std::ranges::find(kernel.args, value_kind, &isa::KernelArg::value_kind) != kernel.args.end();
}

[[noreturn]] void rethrow_naming(const std::string& module_name, const isa::Kernel& kernel, const Error& error) {
  throw Error(error.kind(), fmt::format("{}: {}: {}", module_name, stats::source_name(kernel.name), error.what()));
}

}  // namespace

ServedLaunch::ServedLaunch(HostServices& services, std::string module_name, const exec::Program& program,
                           exec::LaunchRequest request)
    : services_(services), module_name_(std::move(module_name)) {
  if (!program.object().printf_formats.empty()) {
    take_printf_buffer();
    request.hidden_buffers["hidden_printf_buffer"] = printf_buffer_;
  }
  if (takes(*request.kernel, kHostcallArgument)) {
    if (!services.hostcall) services.hostcall.emplace(services.memory, services.waves);
    request.hidden_buffers[kHostcallArgument] = services.hostcall->address();
    request.serve_host = [this] { serve(); };
  }
  if (takes(*request.kernel, kHeapArgument)) {
    if (services.heap == 0) services.heap = services.memory.allocate_aside(kHeapBytes);
    request.hidden_buffers[kHeapArgument] = services.heap;
  }
  launch_.emplace(program, std::move(request));
}

ServedLaunch::~ServedLaunch() {
  if (printf_buffer_ != 0) services_.spare_printf_buffers.push_back(printf_buffer_);
}

void ServedLaunch::take_printf_buffer() {
  std::vector<u64>& spare = services_.spare_printf_buffers;
  if (spare.empty()) spare.push_back(services_.memory.allocate(kPrintfBufferBytes));
  printf_buffer_ = spare.back();
  spare.pop_back();
  reset_printf_buffer(services_.memory.view(printf_buffer_, kPrintfBufferBytes));
}

void ServedLaunch::serve() const {
  try {
    services_.hostcall->serve();
  } catch (const Error& error) {
    rethrow_naming(module_name_, launch_->kernel(), error);
  }
}

std::string ServedLaunch::failed_assertion() const {
  if (printf_buffer_ == 0) return "";
  return runtime::failed_assertion(services_.memory.view(printf_buffer_, kPrintfBufferBytes),
                                   launch_->program().object().printf_formats);
}

void ServedLaunch::print() const {
  if (printf_buffer_ == 0) return;
  try {
    const std::string text = format_printf_buffer(services_.memory.view(printf_buffer_, kPrintfBufferBytes),
                                                  launch_->program().object().printf_formats);
    std::fwrite(text.data(), 1, text.size(), stdout);
  } catch (const Error& error) {
    rethrow_naming(module_name_, launch_->kernel(), error);
  }
}

}  // namespace lanewise::runtime
