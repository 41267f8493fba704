// Workload files, read as if they lay among the bundled ones. Both ends of each buffer are made and compared.
#include "sim/experiment/workload.h"
#include "tests/readers/support.h"

namespace lanewise::readers {
namespace {

std::vector<u8> element(const experiment::Contents& contents, u64 index) {
  std::vector<u8> bytes(contents.type->bytes);
  contents.generate(index, bytes);
  return bytes;
}

}  // namespace

void try_input(std::span<const u8> input) {
  const experiment::Workload workload = experiment::read_workload(yaml::parse(as_text(input), "workloads/input.yaml"));
  const auto* list = std::get_if<experiment::LaunchList>(&workload.job);
  if (list == nullptr) return;
  for (const experiment::BufferSpec& buffer : list->buffers) {
    if (!buffer.contents.bits_at) continue;
    element(buffer.contents, 0);
    element(buffer.contents, buffer.contents.count - 1);
  }
  for (const experiment::Expectation& expectation : list->expectations) {
    experiment::Comparison comparison(expectation.contents, expectation.tolerance);
    comparison.add(element(expectation.contents, expectation.contents.count - 1));
    comparison.mismatch("buffer");
  }
}

}  // namespace lanewise::readers
