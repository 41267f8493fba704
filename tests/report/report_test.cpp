#include <gmock/gmock.h>

#include <sstream>

#include "sim/report/format.h"
#include "sim/report/json.h"
#include "sim/report/limit.h"
#include "sim/report/text.h"
#include "tests/config/refusal.h"

namespace lanewise::report {
namespace {

using testing::HasSubstr;
using testing::Not;

// 8 compute units and 32 SIMDs; its HBM gives 120 GB/s at 2.1 GHz, or 57 bytes a cycle.
const config::Config& small_gpu() {
  static const config::Config kConfig = config::load_config("small");
  return kConfig;
}

// Every figure differs from the rest, and nothing is near its peak.
stats::KernelResult idle_kernel(const std::string& name = "blur") {
  return {.name = name,
          .symbol = "_Z4blurPf",
          .location = "blur.hip:7",
          .launches = 2,
          .groups = 100,
          .waves = 400,
          .cycles = 1000,
          .wave_cycles = 64'000,
          .wave_instructions = 900,
          .lane_instructions = 25'600,
          .divergence = {.vector_instructions = 800, .simd_efficiency = 0.5, .branches = 40, .divergent_branches = 10},
          .registers = {130, 31, 120, 3, 5, 12, 2048, 4, "vgprs"},
          .mode = {6, 2400},
          .stalls = {{"issued", 16'000}, {"wait_vmem", 48'000}},
          .memory = {{"vector_l1", 70, 35, 8960}, {"hbm", 33, 32, 4224}},
          .datapath = {21, 22, 23},
          .energy = {{"valu_lane", 7, 1e-6}, {"hbm_byte", 9, 3e-6}}};
}

stats::Result result_of(std::vector<stats::KernelResult> kernels) {
  return {.verified = true, .total = {4200, 1800, 8e-6}, .host = {0.5, 0.25, "AVX2", 1}, .kernels = std::move(kernels)};
}

TEST(Json, ReadsBackWhatItWrote) {
  stats::Result result = result_of({idle_kernel("b\"lur"), idle_kernel("other")});
  for (const auto verified : {std::optional<bool>(), std::optional(false), std::optional(true)}) {
    result.verified = verified;
    EXPECT_TRUE(parse_result(to_json(result, small_gpu()), "r.json") == result);
  }
}

TEST(Json, StaticFieldsLeaveOutWhatNeedsARun) {
  const std::string json = to_json(result_of({idle_kernel()}), small_gpu(), Fields::Static);
  EXPECT_THAT(json, HasSubstr("\"vgprs\": 130"));
  EXPECT_THAT(json, HasSubstr("\"cus_per_xcd\": 4"));
  EXPECT_THAT(json, Not(HasSubstr("\"cycles\"")));
}

TEST(Json, RefusesOtherDocuments) {
  EXPECT_THAT(refusal([] { parse_result("{\"schema\": \"x/2\"}", "r.json"); }), HasSubstr("r.json: its schema is x/2"));
  EXPECT_THAT(refusal([] { parse_result("{\"sch", "r.json"); }), HasSubstr("r.json: not the result of a run"));
}

TEST(Limit, NamesTheWorstStallAndLowOccupancy) {
  const Limit limit = find_limit(idle_kernel(), small_gpu().machine);
  EXPECT_EQ(limit.name, "memory latency");
  EXPECT_THAT(limit.evidence, HasSubstr("75% of their time"));
  EXPECT_THAT(limit.evidence, HasSubstr("VGPRs a SIMD holds only 4 waves"));
}

TEST(Limit, ASaturatedUnitWinsOverStalls) {
  stats::KernelResult streaming = idle_kernel();
  streaming.memory[1].bytes = 51'429;
  EXPECT_EQ(find_limit(streaming, small_gpu().machine).evidence, "the HBM runs at 90% of its peak");

  stats::KernelResult busy = idle_kernel();
  busy.divergence.vector_instructions = 6400;  // 4 cycles each, of 32,000.
  EXPECT_EQ(find_limit(busy, small_gpu().machine).name, "divergence");
  EXPECT_THAT(find_limit(busy, small_gpu().machine).evidence, HasSubstr("80% of all SIMD cycles"));
  busy.divergence.simd_efficiency = 1;
  EXPECT_EQ(find_limit(busy, small_gpu().machine).name, "arithmetic");
  busy.datapath = {.skipped_passes = 6400, .conflict_cycles = 3200};
  EXPECT_THAT(find_limit(busy, small_gpu().machine).evidence, HasSubstr("70% of all SIMD cycles"));
}

TEST(Limit, NoticesIdleComputeUnits) {
  stats::KernelResult kernel = idle_kernel();
  kernel.groups = 6;
  EXPECT_EQ(find_limit(kernel, small_gpu().machine).evidence, "a launch has 3 work-groups for 8 compute units");
}

TEST(Text, LeadsWithTheCostliestKernelAndItsLimit) {
  stats::KernelResult costly = idle_kernel("costly");
  costly.cycles = 3200;
  const std::string text = run_report("demo", result_of({idle_kernel(), costly}), small_gpu());
  EXPECT_THAT(text, testing::StartsWith("demo on small: result verified\n4,200 cycles (2 us)"));
  EXPECT_THAT(text,
              HasSubstr("costly (blur.hip:7): 2 launches, 400 waves, 76% of the run\n  Limited by  memory latency"));
  EXPECT_THAT(text, HasSubstr("50% SIMD efficiency; 25% of 40 branches split"));
}

TEST(Energy, IsCalledAnEstimate) {
  const stats::Result result = result_of({idle_kernel()});
  EXPECT_THAT(run_report("demo", result, small_gpu()), HasSubstr("4 uJ (a rough estimate), 75% of it for hbm_byte"));
  EXPECT_THAT(to_json(result, small_gpu()), HasSubstr("\"energy_estimate\""));
}

TEST(Text, FitsTheScreenWithManyKernels) {
  stats::KernelResult kernel = idle_kernel(std::string(200, 'k'));
  kernel.stalls.assign(13, {"scalar_busy", 4000});
  kernel.memory.assign(6, {"infinity_cache", u64{1} << 40, 1, 4096});
  std::istringstream lines(run_report(kernel.name, result_of(std::vector(100, kernel)), small_gpu()));
  size_t rows = 0;
  for (std::string line; std::getline(lines, line); ++rows) EXPECT_LE(line.size(), 80) << line;
  EXPECT_EQ(rows, 23);
  EXPECT_THAT(lines.str(), HasSubstr(" more; --json has all"));
}

TEST(Format, RoundsWithoutMisleading) {
  EXPECT_EQ(grouped(1'234'567), "1,234,567");
  EXPECT_EQ(brief(999'999), "1 M");
  EXPECT_EQ(size_text(1536), "1.5 KiB");
  EXPECT_EQ(percent(0.999), ">99%");
  EXPECT_EQ(percent(0.001), "<1%");
}

}  // namespace
}  // namespace lanewise::report
