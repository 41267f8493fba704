#include "tests/exec/snippet.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/exec/functional.h"

namespace lanewise::exec {
namespace {

std::vector<u8> assemble(const std::string& text) {
  const TemporaryFolder folder;
  const std::string object = folder / "code.o";
  const std::string binary = folder / "code.bin";
  const ProcessResult assembled = run_process(
      {.arguments = {llvm_tool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", object},
       .input = text});
  if (!assembled.succeeded()) throw std::runtime_error(assembled.errors);
  run_process({.arguments = {llvm_tool("llvm-objcopy"), "-O", "binary", "--only-section=.text", object, binary}});
  return read_bytes(binary);
}

isa::CodeObject make_object(const std::string& body, const Shape& shape) {
  isa::CodeObject object;
  object.image = assemble(fmt::format(R"(
      s_load_dwordx4 s[8:11], s[0:1], 0
      s_mul_i32 s3, s2, {}
      v_add_lshl_u32 v1, v0, s3, 2
      s_waitcnt lgkmcnt(0)
      {}
      s_waitcnt vmcnt(0) lgkmcnt(0)
      global_store_dword v1, v2, s[8:9]
      s_endpgm)",
                                      shape.group, body));
  object.text_end = object.image.size();
  object.files = {"snippet.s"};
  object.lines = {{.line = 7}};
  object.kernels = {{.name = "snippet",
                     .code_bytes = object.image.size(),
                     .kernarg_bytes = 16,
                     .initial = {.kernarg_pointer = true, .group_id = {true, false, false}},
                     .lds_bytes = 512,
                     .scratch_bytes = 64,
                     .wave_size = shape.wave_size,
                     .vgprs = shape.vgprs}};
  return object;
}

// Returns whether any wave is left.
bool step_group(Executor& executor, WorkGroup& group, u64 cycle, StoreBuffer& stores) {
  const std::span<Wave> waves = group.waves();
  for (Wave& wave : waves) {
    if (!wave.ended && !wave.at_barrier) executor.step(wave, cycle, stores);
  }
  if (std::ranges::all_of(waves, [](const Wave& wave) { return wave.ended || wave.at_barrier; })) {
    for (Wave& wave : waves) wave.at_barrier = false;
  }
  return !std::ranges::all_of(waves, &Wave::ended);
}

}  // namespace

Snippet::Snippet(const std::string& body, Shape shape)
    : shape_(std::move(shape)),
      program_(make_object(body, shape_), memory_, shape_.wave_size),
      output_(memory_.allocate(kBufferBytes)),
      input_(memory_.allocate(kBufferBytes)) {}

LaunchRequest Snippet::request() {
  std::ranges::fill(memory_.view(output_, kBufferBytes), 0);
  std::ranges::fill(memory_.view(input_, kBufferBytes), 0);
  memory_.write(input_, shape_.input.data(), 4 * shape_.input.size());
  const auto pointers = std::bit_cast<std::array<u8, 16>>(std::array{output_, input_});
  return {.kernel = program_.object().kernels.data(),
          .grid = {shape_.items, 1, 1},
          .group = {shape_.group, 1, 1},
          .arguments = {pointers.begin(), pointers.end()},
          .check = true,
          .skipped_checks = shape_.skipped_checks};
}

Words Snippet::output() const {
  Words words(shape_.items);
  memory_.read(output_, words.data(), 4 * words.size());
  return words;
}

Words Snippet::run() {
  statistics_ = run_functional(Launch(program_, request()));
  const Words functional = output();
  EXPECT_EQ(run_stepped(Launch(program_, request())), statistics_);
  EXPECT_EQ(output(), functional);
  return functional;
}

stats::Execution run_stepped(const Launch& launch, bool reversed) {
  const FloatScope float_scope;
  Executor executor(launch);
  const size_t units = launch.group_count();
  std::vector<WorkGroup> groups(units);
  std::vector<StoreBuffer> stores(units);
  std::vector<StoreBuffer*> buffers;
  for (u32 unit = 0; unit < units; ++unit) {
    groups[unit].start(launch, unit, {.unit = unit, .slot = unit});
    buffers.push_back(&stores[unit]);
  }
  bool busy = true;
  for (u64 cycle = 0; busy; ++cycle) {
    busy = false;
    for (size_t turn = 0; turn < units; ++turn) {
      const size_t unit = reversed ? units - 1 - turn : turn;
      busy |= step_group(executor, groups[unit], cycle, stores[unit]);
    }
    StoreBuffer::commit(buffers, launch.program().memory());
  }
  return executor.statistics();
}

Words for_items(u32 count, const std::function<u32(u32)>& value) {
  Words words;
  for (u32 item = 0; item < count; ++item) words.push_back(value(item));
  return words;
}

void expect_lanes(const std::string& body, const std::function<u32(u32)>& value, const Shape& shape) {
  EXPECT_EQ(Snippet(body, shape).run(), for_items(shape.items, value)) << body;
}

std::string error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace lanewise::exec
