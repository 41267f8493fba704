#include "tests/readers/support.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "isa/error.h"
#include "sim/config/config.h"
#include "sim/report/json.h"
#include "sim/report/text.h"
#include "sim/runtime/device.h"

namespace lanewise::readers {
namespace {

constexpr u64 kBufferBytes = 16 << 10;

[[noreturn]] void report(std::string_view finding) {
  fmt::print(stderr, "finding: {}\n", finding);
  std::abort();
}

const config::Config& tiny_machine() {
  static const config::Config config =
      config::load_config("small", std::vector<std::string>{"gpu.xcds=1", "gpu.cus_per_xcd=2", "l2.size_bytes=32KiB",
                                                            "infinity_cache.size_bytes=256KiB", "sim.max_cycles=4000"});
  return config;
}

std::vector<u8> argument(const isa::KernelArg& arg, runtime::Address buffer) {
  const u64 value = arg.value_kind == "global_buffer" ? buffer : 16;
  std::vector<u8> bytes(std::min<u64>(arg.size, kBufferBytes));
  std::copy_n(reinterpret_cast<const u8*>(&value), std::min(bytes.size(), sizeof value), bytes.begin());
  return bytes;
}

}  // namespace

std::string_view as_text(std::span<const u8> input) {
  return {reinterpret_cast<const char*>(input.data()), input.size()};
}

void expect_round_trip(std::string_view text, const std::function<std::string()>& read_back) {
  try {
    const std::string again = read_back();
    if (again != text) report(fmt::format("this:\n{}\nreads back as this:\n{}", text, again));
  } catch (const Error& error) {
    report(fmt::format("this:\n{}\ndoes not read back: {}", text, error.what()));
  }
}

void run_code_object(std::span<const u8> elf, const Run& run) {
  runtime::Device device(tiny_machine(), {.functional = !run.timed, .check = run.checked});
  const runtime::Module& module = device.load_code_object(elf, "input");
  if (module.code.kernels.empty()) return;
  const isa::Kernel& kernel = module.code.kernels[0];
  runtime::Launch launch = {
      .grid = {run.groups * run.group_size, 1, 1}, .group = {run.group_size, 1, 1}, .dynamic_lds_bytes = run.lds_bytes};
  const runtime::Address buffer = device.allocate(kBufferBytes);
  for (const isa::KernelArg& arg : runtime::explicit_args(kernel)) launch.args.push_back(argument(arg, buffer));
  device.launch(module, kernel, launch);

  const stats::Result result = device.result();
  report::run_report("input", result, tiny_machine());
  report::to_json(result, tiny_machine());
}

}  // namespace lanewise::readers

// Any exception but ours ends the program, which is a finding too.
extern "C" int LLVMFuzzerTestOneInput(const lanewise::u8* data, size_t size) {
  try {
    lanewise::readers::try_input({data, size});
  } catch (const lanewise::Error& error) {
    if (error.kind() == lanewise::Error::Kind::Internal) lanewise::readers::report(error.what());
  }
  return 0;
}
