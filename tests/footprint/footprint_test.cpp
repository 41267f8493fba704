// What a run costs the host, as far as that can be told without a clock.
#include <malloc.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "isa/process.h"
#include "sim/runtime/device.h"
#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

using testing::HasSubstr;
using testing::Not;

i64 resident_bytes() {
  i64 size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

i64 heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

class Marker {
 public:
  Marker(u64 bytes, const RunOptions& options = {})
      : device_(config::load_config("mi300a", {}), options),
        module_(device_.load_file("workloads/bench/host/sparse.cl")),
        buffer_(device_.allocate(bytes)) {}

  void mark(u32 items, u64 stride) {
    const auto bytes_of = [](u64 value) {
      std::vector<u8> bytes(sizeof value);
      std::memcpy(bytes.data(), &value, sizeof value);
      return bytes;
    };
    device_.launch(module_, module_.kernel("mark"),
                   {.grid = {items, 1, 1}, .group = {64, 1, 1}, .args = {bytes_of(buffer_), bytes_of(stride)}});
  }

 private:
  Device device_;
  const Module& module_;
  Address buffer_;
};

TEST(Footprint, ALargeBufferCostsOnlyThePagesThatAreTouched) {
  Marker marker(u64{16} << 30);
  const i64 before = resident_bytes();
  marker.mark(512, 32 << 20);
  EXPECT_LT(resident_bytes() - before, 32 << 20);
}

TEST(Footprint, TheHeapDoesNotGrowWithTheGrid) {
  Marker marker(4096);
  marker.mark(1 << 20, 0);
  const i64 before = heap_bytes();
  marker.mark(10 << 20, 0);
  EXPECT_LT(heap_bytes() - before, 1 << 20);
}

TEST(Footprint, LaunchesLeakNothing) {
  for (const RunOptions& options : {RunOptions{}, RunOptions{.functional = true}, RunOptions{.sample = true}}) {
    Marker marker(4096, options);
    for (int i = 0; i < 500; ++i) marker.mark(128, 4);
    const i64 before = heap_bytes();
    for (int i = 0; i < 4000; ++i) marker.mark(128, 4);
    // The census fills and thins out, which makes a few kilobytes of difference. The smallest block has 32 bytes.
    EXPECT_LT(heap_bytes() - before, 4000 * 4);
  }
}

TEST(Footprint, ACachedRunDoesNotLoadLlvm) {
  const TemporaryFolder cache;
  const auto libraries = [&] {
    return run_process({.arguments = {install_root() / "bin/lanewise", "run", "workloads/bench/host/launches.hip"},
                        .environment = {{"LD_DEBUG", "files"}, {"LANEWISE_CACHE_DIR", cache.path()}}})
        .errors;
  };
  EXPECT_THAT(libraries(), HasSubstr("libLLVM"));
  EXPECT_THAT(libraries(), AllOf(HasSubstr("liblanewise_hip"), Not(HasSubstr("libLLVM"))));
}

}  // namespace
}  // namespace lanewise::runtime
