// Kernels in the shapes that have broken other compilers; each file in shapes/ cites its report. The expected values
// come from the plain code here.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "codegen/compile.h"
#include "codegen/frontend/clang.h"
#include "sim/config/config.h"
#include "sim/runtime/device.h"
#include "tests/backend/round_trip.h"
#include "tests/runtime/support.h"

namespace lanewise::codegen {
namespace {

constexpr u32 kItems = 150;  // The last wave is partial at every wave size.
constexpr u32 kInputWords = 4 * kItems;

// What a work-item is given: `x` is `in[id]`. It writes up to four words, and the others stay zero.
struct Item {
  u32 id, x, n;
  std::span<const u32> in;
};
using Words = std::array<u32, 4>;

Words two_continues(const Item& item) {
  for (u32 trips = 1, sum = item.x;; ++trips) {
    for (u32 j = 0; j == 0 || j < (item.id & 3); ++j) sum = sum * 3 + j;
    if (trips < (item.x & 3)) continue;
    sum ^= trips;
    if (trips >= item.id % 7) return {trips, sum};
  }
}

Words constant_latch(const Item& item) {
  u32 value = 1;
  for (u32 i = 0; i <= (item.id & 3); ++i) {
    for (bool again = (item.x >> i & 1) != 0; again; again = (value & 4) != 0) value += 3;
  }
  return {value};
}

Words switch_into_cycle(const Item& item) {
  const u32 key = item.x & 7;
  if (key == 4 || key == 7) return {~0U};
  u32 value = key == 1 ? item.n : (key == 0 || key == 3 ? item.id : key ^ 5) + 17;
  while (value * 3 <= 2000) value = (value * 3 ^ 5) + 17;
  return {value * 3};
}

Words switch_exits_loop(const Item& item) {
  for (u32 i = 0, rest = item.x;; ++i, rest >>= 3) {
    if ((rest & 7) == 0) return {i + 1};
    if ((rest & 7) == 3) return {0, rest >> 3};
    if ((rest & 7) == 6) return {0, 0, i, rest};
  }
}

Words exit_onto_self_loop(const Item& item) {
  u32 i = 0;
  while ((item.x >> i & 3) != 0) {
    if (++i >= (item.id & 7)) return {i};
  }
  for (i += 7; i < item.id;) i += 7;
  return {i};
}

Words loop_that_a_wave_skips(const Item& item) { return {item.x * std::array{1U, 5U, 25U}[item.id / 64]}; }

Words scalar_used_after_loop(const Item& item) {
  const u32 last = (item.x & 7) + item.n;
  return {std::bit_cast<u32>(static_cast<f32>(last)), last * item.x};
}

Words boolean_used_after_loop(const Item& item) { return {(item.x & 7) < item.n ? 1U : 0U, item.x & 1}; }

Words scalar_branch_feeds_mask(const Item& item) {
  bool flag = item.x < 2000000000;
  for (u32 i = 1; i < item.n; ++i) flag ^= (item.x >> i & 1) != 0;
  return {flag || item.x % 2 == 0 ? item.x : item.id};
}

// Between 1 and 2, a half has the top ten bits of a float's fraction.
Words rounding_then_call(const Item& item) {
  const u32 down = 0x3c00 + (item.x >> 13 & 0x3ff), lost = item.x & 0x1fff;
  const u32 nearest = down + (lost > 0x1000 || (lost == 0x1000 && down % 2 == 1) ? 1 : 0);
  return {down + (lost != 0 ? 1 : 0), nearest, down, nearest};
}

// The product of two floats is exact in a double, so it tells which way the nearest quotient lies.
Words directed_division(const Item& item) {
  const f32 a = std::bit_cast<f32>((item.x & 0x807fffff) | 0x3f800000);
  const f32 b = std::bit_cast<f32>(0x3f800000 + item.id * 0x40000);
  const f32 nearest = a / b;
  const f32 up = f64{nearest} * b < a ? std::nextafter(nearest, INFINITY) : nearest;
  const f32 down = f64{nearest} * b > a ? std::nextafter(nearest, -INFINITY) : nearest;
  return std::bit_cast<Words>(std::array{up, down, a < 0 ? up : down, nearest});
}

Words spilled_exec(const Item& item) {
  const auto vectors = item.in.subspan(item.id), scalars = item.in.subspan(size_t{16} * item.n);
  u32 sum = 0, mixed = 0, depth = 0;
  for (u32 k = 0; k < 16; ++k) mixed ^= vectors[k] + scalars[k];
  for (; depth < 16 && (item.x >> 2 * depth & 3) + (item.id & 1) > 0; ++depth) sum += vectors[depth];
  while (depth-- > 0) sum = sum * 3 + scalars[depth];
  return {sum, mixed};
}

Words deep_nest(const Item& item) {
  u32 sum = 0;
  i32 repeats = item.x >> 8 & 15;
  const std::function<void(u32)> enter = [&](u32 level) {
    if (level == 56) return;
    do {
      if (item.x % 64 <= level) {
        sum ^= item.id;
        continue;
      }
      sum += level + 1;
      enter(level + 1);
      sum = sum * 3 + level;
    } while (level % 7 == 0 && --repeats > 0);
  };
  enter(0);
  return {sum, static_cast<u32>(repeats), item.id};
}

Words scalar_tuple_round_loop(const Item& item) {
  std::span<const u32> carried = item.in;
  u32 sum = 0;
  for (u32 i = 0; i < item.n; ++i) {
    for (u32 k = 0; k < 16; ++k) sum = sum * item.in[16 * item.n + k] + item.in[8 * i + k / 2] + carried[k % 2];
    carried = item.in.subspan(size_t{4} * ((sum ^ carried[2] ^ carried[3]) & 31));
  }
  return {carried[0] + sum, carried[1] + sum, carried[2] + sum, carried[3] + sum};
}

Words half_undefined_pair(const Item& item) {
  const auto pair = item.in.subspan(size_t{2} * item.id);
  return item.x % 2 == 1 ? Words{pair[0], pair[1]} : Words{7, item.id};
}

Words scalar_for_second_arm(const Item& item) {
  const u32 left = item.n * 12345, right = left + item.n;
  const bool is_left = item.x % 2 == 1;
  u32 sum = 0;
  for (const u32 word : item.in.subspan(is_left ? 16 : 32, 16)) sum += word;
  return {is_left ? sum ^ left : 0, is_left ? 0 : sum ^ right, left ^ right};
}

Words frame_address_in_select(const Item& item) {
  u32 before = 0, sum = 0;
  for (const u32 word : item.in.first(32)) before ^= word;
  for (const u32 word : item.in.first(32)) sum += word ^ (item.n < 2 ? item.x : before);
  return {sum};
}

Words release_fence(const Item& item) { return {item.x, 1, item.id, 1}; }

Words wide_store_ends_arm(const Item& item) {
  const auto data = item.in.subspan(size_t{4} * item.id);
  if (item.x % 2 == 1) return {data[0] + 1, data[1] + 2, data[2] + 3, data[3] + 4};
  return item.n > 1 ? Words{data[0], data[1], data[2], data[3]} : Words{};
}

Words phi_of_phi_in_pipelined_loop(const Item& item) {
  Words result = {};
  for (u32 i = 0; i < item.n; ++i) {
    const u32 before_last = i == 0 ? item.id : item.in[item.id + i - 1];
    result = {result[0] + item.in[item.id + i + 1] * before_last, item.in[item.id + i], before_last};
  }
  return result;
}

Words uniform_funnel_shift(const Item& item) {
  const u32 a = item.in[0], b = item.in[1];
  return {a << 7 | b >> 25, a << 27 | item.n >> 5, a, static_cast<u32>(std::rotr(u64{b} << 32 | a, 45))};
}

Words long_chain(const Item& item) {
  Words result = {};
  for (u32 round = 0; round < item.n; ++round) {
    u32 sum = item.id + round, scalar = item.n, k = 0;
    for (; k < 32 && (item.x + round) % 35 != k; ++k) {
      scalar = scalar * 3 + item.in[k];
      sum += (item.in[item.id + k] ^ scalar) + (k > 3 ? item.in[2 * item.id + k % 2] : 0);
    }
    result[0] += sum;
    result[1] = k;
  }
  return result;
}

struct Shape {
  std::string file;
  Words (*expected)(const Item&);
  // What the smallest budget must force, or else the kernel has lost its point.
  bool spills_sgprs = false;
  bool spills_vgprs = false;

  bool is_ir() const { return file.ends_with(".ll"); }
};

void PrintTo(const Shape& shape, std::ostream* stream) { *stream << shape.file; }

const std::vector<Shape> kShapes = {
    {"two_continues.ll", two_continues},
    {"constant_latch.ll", constant_latch},
    {"switch_into_cycle.ll", switch_into_cycle},
    {"switch_exits_loop.ll", switch_exits_loop},
    {"exit_onto_self_loop.ll", exit_onto_self_loop},
    {"loop_that_a_wave_skips.ll", loop_that_a_wave_skips},
    {"scalar_used_after_loop.ll", scalar_used_after_loop},
    {"boolean_used_after_loop.ll", boolean_used_after_loop},
    {"scalar_branch_feeds_mask.ll", scalar_branch_feeds_mask},
    {"rounding_then_call.ll", rounding_then_call},
    {"directed_division.ll", directed_division},
    {"spilled_exec.cl", spilled_exec, true, true},
    {"scalar_tuple_round_loop.cl", scalar_tuple_round_loop, true},
    {"half_undefined_pair.ll", half_undefined_pair},
    {"scalar_for_second_arm.ll", scalar_for_second_arm},
    {"frame_address_in_select.ll", frame_address_in_select},
    {"release_fence.ll", release_fence},
    {"wide_store_ends_arm.ll", wide_store_ends_arm},
    {"phi_of_phi_in_pipelined_loop.ll", phi_of_phi_in_pipelined_loop},
    {"uniform_funnel_shift.ll", uniform_funnel_shift},
};

template <class T>
std::vector<u8> bytes_of(const T& value) {
  const auto bytes = std::bit_cast<std::array<u8, sizeof value>>(value);
  return {bytes.begin(), bytes.end()};
}

class Shapes : public testing::TestWithParam<Shape> {
 protected:
  Shapes() {
    std::ranges::generate(in_, std::mt19937(kItems));  // NOLINT(bugprone-random-generator-seed)
    source_.contents =
        GetParam().is_ir() ? read_file(source_.path) : frontend::to_bitcode(source_, isa::kMaxWaveSize).bytes;
    source_.language = Language::Llvm;
  }

  // `is_raw` turns off the passes that could tidy the shape away before the structurizer sees it.
  config::Config configure(u32 wave_size, bool is_smallest, bool is_raw) const {
    config::Config config = config::load_config("small", std::array{fmt::format("cu.wave_size={}", wave_size)});
    config.codegen = {.max_vgprs = is_smallest ? 16U : 0, .max_sgprs = is_smallest ? 24U : 0, .verify = true};
    if (is_raw) config.codegen.disable = {"propagate-constants", "simplify", "simplify-cfg", "convert-ifs"};
    if (GetParam().is_ir()) config.codegen.disable.emplace_back("llvm-optimize");
    return config;
  }

  Compilation compile_for(const config::Config& config) const {
    return compile(source_, config::target_of(config.machine), config.codegen, {.assembly = true});
  }

  void expect_right_results(const config::Config& config) {
    runtime::Device device(config, {.functional = true, .check = true});
    const runtime::Module& module =
        device.load_bitcode(std::vector<u8>(source_.contents->begin(), source_.contents->end()), source_.path);
    const isa::Kernel& kernel = module.kernel("shape");
    if (config.codegen.max_vgprs != 0) expect_within_smallest_budget(kernel);

    const runtime::Address in = device.allocate(sizeof in_);
    device.write(in, bytes_of(in_));
    for (const u32 n : {0, 1, 2, 3, 9}) {
      std::array<Words, kItems> results;
      const runtime::Address out = device.allocate(sizeof results);
      device.launch(
          module, kernel,
          {.grid = {kItems, 1, 1}, .group = {kItems, 1, 1}, .args = {bytes_of(out), bytes_of(in), bytes_of(n)}});
      device.read(out, {reinterpret_cast<u8*>(results.data()), sizeof results});
      for (u32 id = 0; id < kItems; ++id) {
        ASSERT_EQ(results[id], GetParam().expected({id, in_[id], n, in_})) << "id " << id << ", n " << n;
      }
    }
  }

 private:
  static void expect_within_smallest_budget(const isa::Kernel& kernel) {
    EXPECT_LE(kernel.vgprs, 16);
    EXPECT_LE(kernel.sgprs, 24);
    EXPECT_GE(kernel.sgpr_spills, GetParam().spills_sgprs ? 1 : 0);
    EXPECT_GE(kernel.vgpr_spills, GetParam().spills_vgprs ? 1 : 0);
  }

  Source source_{.path = "tests/backend/shapes/" + GetParam().file};
  std::array<u32, kInputWords> in_;
};

TEST_P(Shapes, RunsRightAtEveryBudgetAndWaveSize) {
  for (const u32 wave_size : {64, 32, 16, 8}) {
    for (const bool is_smallest : {false, true}) {
      for (const bool is_raw : {false, true}) {
        if (is_raw && !GetParam().is_ir()) continue;
        SCOPED_TRACE(fmt::format("{} lanes, smallest budget: {}, raw: {}", wave_size, is_smallest, is_raw));
        expect_right_results(configure(wave_size, is_smallest, is_raw));
      }
    }
  }
}

TEST_P(Shapes, AgreesWithLlvmsTools) { expect_round_trip(compile_for(configure(64, true, false))); }

std::string name_of(const testing::TestParamInfo<Shape>& info) {
  return info.param.file.substr(0, info.param.file.find('.'));
}

INSTANTIATE_TEST_SUITE_P(Reported, Shapes, testing::ValuesIn(kShapes), name_of);
INSTANTIATE_TEST_SUITE_P(Own, Shapes,
                         testing::Values(Shape{"long_chain.cl", long_chain}, Shape{"deep_nest.cl", deep_nest, true}),
                         name_of);

TEST(LongChain, SpillsOnlyIfItIsLeftWhole) {
  const auto spills = [](const Options& options) {
    const std::vector<u8> elf = compile({.path = "tests/backend/shapes/long_chain.cl"}, {}, options).elf;
    return isa::read_code_object(elf, "long_chain").kernels[0].sgpr_spills;
  };
  EXPECT_EQ(spills({.max_sgprs = 64}), 0);
  EXPECT_GT(spills({.max_sgprs = 64, .disable = {"flatten-chains"}}), 0);
}

// There are sixteen saved masks and sixteen scalars, and a few arguments.
TEST(SpilledExec, StoresEachScalarOnce) {
  const std::vector<u8> elf = compile({.path = "tests/backend/shapes/spilled_exec.cl"}, {}, {.max_sgprs = 24}).elf;
  EXPECT_LE(isa::read_code_object(elf, "spilled_exec").kernels[0].sgpr_spills, 3 * 16);
}

// Stores and cache operations with their scope bits, and between a write-back and the next store any wait for it.
std::vector<std::string> ordering_sequence(Backend backend) {
  const Options options{.backend = backend, .disable = {"llvm-optimize"}};
  std::istringstream lines(
      compile({.path = "tests/backend/shapes/release_fence.ll"}, {}, options, {.assembly = true}).assembly);
  std::vector<std::string> sequence;
  for (std::string line; std::getline(lines, line);) {
    const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
    const std::string scope = fmt::format("{}{}", has(" sc0") ? " sc0" : "", has(" sc1") ? " sc1" : "");
    if (has("global_store")) sequence.push_back("store" + scope);
    if (has("buffer_wbl2")) sequence.push_back("write back" + scope);
    if (has("buffer_inv")) sequence.push_back("invalidate" + scope);
    if (has("vmcnt(0)") && !sequence.empty() && sequence.back().starts_with("write")) sequence.emplace_back("wait");
  }
  return sequence;
}

TEST(ReleaseFence, HasLlcsSequence) {
  EXPECT_THAT(ordering_sequence(Backend::Own),
              testing::ElementsAre("store", "write back sc1", "wait", "store sc1", "store", "write back sc0 sc1",
                                   "wait", "store sc0 sc1"));
  EXPECT_EQ(ordering_sequence(Backend::Own), ordering_sequence(Backend::Llvm));
}

}  // namespace
}  // namespace lanewise::codegen
