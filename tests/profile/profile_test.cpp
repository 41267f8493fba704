#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <regex>

#include "sim/report/annotate.h"
#include "sim/report/json.h"
#include "sim/report/text.h"
#include "sim/runtime/device.h"
#include "tests/runtime/support.h"

namespace lanewise::profile {
namespace {

using stats::Stall;
using testing::HasSubstr;

constexpr const char* kPlanted = "tests/profile/planted.cl";
constexpr const char* kMasks = "tests/profile/masks.s";

struct Job {
  std::string file;
  std::string kernel;
  u32 items = 0;
  u32 group = 256;
  u32 launches = 1;
  std::vector<std::string> settings;
  bool functional = false;
};

stats::Result run(const Job& job) {
  runtime::Device device(config::load_config("small", job.settings), {.functional = job.functional});
  const runtime::Module& module = device.load_file(job.file);
  const runtime::Address data = device.allocate(u64{job.items} * 256);
  std::vector<u8> pointer(sizeof data);
  std::memcpy(pointer.data(), &data, sizeof data);
  for (u32 launch = 0; launch < job.launches; ++launch) {
    device.launch(module, module.kernel(job.kernel),
                  {.grid = {job.items, 1, 1}, .group = {job.group, 1, 1}, .args = {pointer}});
  }
  return device.result();
}

// The line that ends in `mark`.
u32 line_of(const std::string& file, const std::string& mark) {
  const std::string text = read_file(file);
  return std::count(text.begin(), text.begin() + text.find(" " + mark + "\n"), '\n') + 1;
}

const stats::InstructionProfile& instruction_at(const stats::Profile& profile, const std::string& mark) {
  const auto line = [](const stats::InstructionProfile& instruction) { return instruction.place.line; };
  return profile.instructions.at(std::ranges::find(profile.instructions, line_of(kMasks, mark), line) -
                                 profile.instructions.begin());
}

void expect_sums(const stats::Result& result) {
  const stats::KernelResult& kernel = result.kernels.at(0);
  const stats::Profile& profile = kernel.profile;
  stats::Cost lines;
  stats::Cost instructions;
  Cycles waits = 0;
  for (const stats::LineProfile& line : profile.lines) lines += line.cost;
  for (const stats::InstructionProfile& instruction : profile.instructions) {
    instructions += instruction.cost;
    for (const stats::Wait& wait : instruction.waits) waits += wait.wave_cycles;
  }
  EXPECT_TRUE(lines == instructions);
  EXPECT_EQ(lines.executions, kernel.wave_instructions);
  EXPECT_EQ(lines.active_lanes, kernel.lane_instructions);
  EXPECT_EQ(lines.stalls.total(), kernel.wave_cycles);
  for (size_t cause = 0; cause < kernel.stalls.size(); ++cause)
    EXPECT_EQ(lines.stalls.cycles[cause], kernel.stalls[cause].wave_cycles);
  EXPECT_EQ(waits, lines.stalls[Stall::WaitVmem] + lines.stalls[Stall::WaitLds] + lines.stalls[Stall::WaitSmem]);
  EXPECT_EQ(waits, lines.waited_for);

  const std::vector<u64>& histogram = profile.divergence.active_lanes;
  u64 lanes = 0;
  for (u32 active = 0; active < histogram.size(); ++active) lanes += active * histogram[active];
  EXPECT_EQ(lanes, kernel.lane_instructions);

  u64 lost = profile.divergence.unfilled_lane_cycles;
  u64 splits = 0;
  for (const stats::BranchProfile& branch : profile.divergence.branches) {
    lost += branch.lost_lane_cycles;
    splits += branch.splits;
  }
  EXPECT_EQ(lost + lanes, kernel.divergence.vector_instructions * (histogram.size() - 1));
  EXPECT_EQ(splits, kernel.divergence.divergent_branches);

  Cycles blamed = 0;
  for (const stats::Finding& finding : profile.findings) blamed += finding.wave_cycles;
  EXPECT_LE(blamed, kernel.wave_cycles);
}

class Planted : public testing::TestWithParam<std::string> {
 protected:
  static stats::Result run_planted(const std::string& kernel, std::vector<std::string> settings = {}) {
    settings.push_back("codegen.backend=" + GetParam());
    return run({.file = kPlanted, .kernel = kernel, .items = 16384, .settings = settings});
  }
};

TEST_P(Planted, TheFirstFindingNamesTheLineAndTheFiguresAddUp) {
  for (const std::string kernel : {"divergent_branch", "divergent_loop", "uncoalesced_access", "scattered_lanes",
                                   "bank_conflict", "register_pressure"}) {
    SCOPED_TRACE(kernel);
    const stats::Result result = run_planted(kernel);
    const std::string report = report::run_report("planted", result, config::load_config("small"));
    const std::string first = report.substr(report.find("planted.cl:"));
    EXPECT_EQ(result.kernels[0].profile.findings.at(0).kind, kernel) << report;
    EXPECT_THAT(first, testing::StartsWith(fmt::format("planted.cl:{}: ", line_of(kPlanted, kernel))));
    expect_sums(result);
  }
}

TEST_P(Planted, SaysHowManyRegistersToShed) {
  const stats::KernelResult kernel = run_planted("register_pressure").kernels.at(0);
  const stats::PressureProfile& pressure = kernel.profile.pressure;
  // 512 registers hold three waves of up to 168, and four of 128.
  EXPECT_THAT(kernel.profile.instructions.at(pressure.peak_instruction).live_vgprs,
              testing::AllOf(testing::Ge(160), testing::Le(168)));
  EXPECT_EQ(kernel.registers.waves_per_simd, 3);
  EXPECT_EQ(pressure.next_waves_per_simd, 4);
  EXPECT_EQ(kernel.registers.vgprs - pressure.vgprs_to_shed, 128);
  EXPECT_THAT(pressure.achieved_waves_per_simd, testing::AllOf(testing::Gt(2), testing::Le(3)));
  if (GetParam() == "own") EXPECT_EQ(pressure.peak_variables.at(0).name, "held");

  // Sampling the waves and summing their cycles are two ways to the same means.
  f64 waves = 0;
  f64 live = 0;
  for (const stats::RegisterSample& sample : pressure.timeline) {
    EXPECT_EQ(sample.allocated_vgprs, 168 * sample.waves);
    waves += sample.waves;
    live += sample.live_vgprs;
  }
  EXPECT_NEAR(waves / pressure.timeline.size() / 32, pressure.achieved_waves_per_simd, 0.1);
  EXPECT_NEAR(live / waves, pressure.mean_live_vgprs, 5);
}

TEST_P(Planted, ARegisterCapShowsAsSpillTraffic) {
  const stats::Result capped = run_planted("register_pressure", {"codegen.max_vgprs=64"});
  const stats::PressureProfile& pressure = capped.kernels.at(0).profile.pressure;
  // At least 96 of the 160 values go out and come back, for each item.
  EXPECT_GE(pressure.spill_bytes, 96 * 2 * 4 * 16384);
  EXPECT_GT(pressure.spills.wave_cycles, 0);
  EXPECT_THAT(capped.kernels[0].profile.findings, testing::Contains(testing::Field(&stats::Finding::kind, "spills")));
  expect_sums(capped);
  EXPECT_EQ(run_planted("register_pressure").kernels.at(0).profile.pressure.spill_bytes, 0);
}

INSTANTIATE_TEST_SUITE_P(Backends, Planted, testing::Values("own", "llvm"));

TEST(Masks, EachBranchAnswersForTheLanesThatItKeepsOff) {
  for (const bool functional : {false, true}) {
    const stats::Result result = run({.file = kMasks, .kernel = "masks", .items = 256, .functional = functional});
    const stats::DivergenceProfile& divergence = result.kernels.at(0).profile.divergence;
    using Row = std::tuple<u32, bool, u64, u64, u64>;
    std::vector<Row> rows;
    for (const stats::BranchProfile& branch : divergence.branches) {
      rows.emplace_back(branch.place.line, branch.is_loop, branch.executions, branch.splits, branch.lost_lane_cycles);
    }
    EXPECT_THAT(rows, testing::ElementsAre(Row(line_of(kMasks, "outer"), false, 4, 4, 4 * (48 + 48 + 16)),
                                           Row(line_of(kMasks, "inner"), false, 4, 4, 4 * 12),
                                           Row(line_of(kMasks, "latch"), true, 8, 4, 4 * (32 + 32))));
    std::vector<u64> histogram(65);
    histogram[4] = histogram[16] = histogram[48] = 4;
    histogram[32] = 8;
    histogram[64] = 28;
    EXPECT_EQ(divergence.active_lanes, histogram);

    // Of a wave's 48 passes of 16 lanes, packing frees 3 + 3 + 1 + 2 + 2.
    EXPECT_DOUBLE_EQ(divergence.wave_compaction_bound, 11.0 / 48);
    // Of the group's 48 instructions, four waves of 16, 4, 48, 32 and 32 lanes become 1, 1, 3, 2 and 2.
    EXPECT_DOUBLE_EQ(divergence.group_compaction_bound, (3 + 3 + 1 + 2 + 2) / 48.0);
    EXPECT_EQ(result.kernels[0].profile.roofline.flops, 4 * (2 * 4 + 48));
    expect_sums(result);
  }
}

TEST(Masks, CompactionDoesNotCrossWorkGroups) {
  const stats::Result result = run({.file = kMasks, .kernel = "masks", .items = 256, .group = 64});
  EXPECT_EQ(result.kernels.at(0).profile.divergence.group_compaction_bound, 0);
}

TEST(Masks, LanesWithoutAnItemAreCountedApart) {
  const stats::Result result = run({.file = kMasks, .kernel = "masks", .items = 40, .group = 40, .launches = 3});
  EXPECT_EQ(result.kernels.at(0).profile.divergence.unfilled_lane_cycles, 3 * 12 * 24);
  expect_sums(result);
}

TEST(Masks, MachineCodeGivesLivenessOriginsAndWaits) {
  const stats::Profile profile =
      run({.file = kMasks, .kernel = "masks", .items = 64, .group = 64}).kernels.at(0).profile;
  const stats::InstructionProfile& latch = instruction_at(profile, "latch");
  EXPECT_EQ(latch.origin, "mask");
  EXPECT_EQ(latch.live_vgprs, 3);  // v0, v2 and v3.
  EXPECT_EQ(latch.live_sgprs, 4);  // s[2:5].

  const stats::InstructionProfile& wait = instruction_at(profile, "wait");
  ASSERT_EQ(wait.waits.size(), 1);
  EXPECT_EQ(profile.instructions.at(wait.waits[0].instruction).place.line, line_of(kMasks, "pointer"));

  // Every lane has a line of its own, where 256 bytes need two.
  EXPECT_EQ(instruction_at(profile, "store").cost.cache_lines, 64);
  EXPECT_EQ(instruction_at(profile, "store").cost.excess_lines, 62);
}

// The loop keeps an index and a pointer, which it uses twice.
TEST(Profile, CountsACopyThatSharesItsRegisterOnce) {
  const TemporaryFolder folder;
  write_file(folder / "fill.cl", R"(kernel void fill(global int* out) {
    for (int i = get_local_id(0); i < 512 - (int)get_group_id(0); i += 256) {
      out[i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  })");
  const stats::RegisterResult registers =
      run({.file = folder / "fill.cl", .kernel = "fill", .items = 256}).kernels.at(0).registers;
  EXPECT_EQ(registers.peak_live_vgprs, 3);
}

TEST(Profile, AddsUpWithNarrowWaves) {
  expect_sums(run(
      {.file = kPlanted, .kernel = "divergent_loop", .items = 1000, .group = 100, .settings = {"cu.wave_size=16"}}));
}

TEST(Profile, TravelsThroughJsonWithItsSource) {
  const stats::Result result = run({.file = kPlanted, .kernel = "register_pressure", .items = 8192});
  const std::string json = report::to_json(result, config::load_config("small"));
  EXPECT_TRUE(report::parse_result(json, "r.json") == result);
  EXPECT_EQ(result.sources.at(0).text, read_file(kPlanted));

  stats::Result broken = result;
  broken.sources.clear();
  EXPECT_THAT(runtime::error_from(
                  [&] { report::parse_result(report::to_json(broken, config::load_config("small")), "r.json"); }),
              HasSubstr("r.json: the profile of register_pressure names an instruction or a file that is not there"));
}

TEST(Profile, OpensWithoutItsScatterCycles) {
  stats::Result result = run({.file = kPlanted, .kernel = "scattered_lanes", .items = 256});
  const std::string json = report::to_json(result, config::load_config("small"));
  EXPECT_TRUE(report::parse_result(json, "r.json") == result);

  const std::string earlier = std::regex_replace(json, std::regex(R"(,\s*"scatter_cycles": \d+)"), "");
  EXPECT_FALSE(report::parse_result(earlier, "r.json") == result);
  for (stats::LineProfile& line : result.kernels.at(0).profile.lines) line.cost.scatter_cycles = 0;
  for (stats::InstructionProfile& each : result.kernels.at(0).profile.instructions) each.cost.scatter_cycles = 0;
  EXPECT_TRUE(report::parse_result(earlier, "r.json") == result);
}

TEST(Annotate, ShowsFiguresBesideSourceAndKeepsControlCharactersOut) {
  stats::Result result = run({.file = kPlanted, .kernel = "bank_conflict", .items = 256});
  std::string& source = result.sources.at(0).text;
  source.replace(source.find("// bank_conflict"), 2, "\x1B[");
  const std::string listing = report::annotated_listing(result);
  EXPECT_THAT(listing, testing::ContainsRegex(
                           R"(64\.0 .* sum \+= tile\[i % 64 \* 32 \+ column\];  \?\[ .*32\.0-way conflicts)"));
  EXPECT_THAT(listing, testing::ContainsRegex(R"(s_waitcnt .*\[wait\].*waits for #[0-9]+ \(planted.cl:)"));
  EXPECT_THAT(listing, HasSubstr("These are upper bounds"));
}

TEST(Report, FitsTheScreenWithFindings) {
  stats::Result result = run({.file = kPlanted, .kernel = "uncoalesced_access", .items = 4096});
  stats::KernelResult kernel = result.kernels.at(0);
  kernel.stalls.assign(13, {"scalar_busy", kernel.wave_cycles});
  kernel.memory.assign(6, {"infinity_cache", 1, 1, 4096});
  kernel.registers.scratch_bytes = kernel.registers.lds_bytes = kernel.registers.vgpr_spills = 1000;
  for (const size_t kernels : {1, 2, 3, 50}) {
    result.kernels.assign(kernels, kernel);
    const std::string text = report::run_report("planted", result, config::load_config("small"));
    EXPECT_LT(std::ranges::count(text, '\n'), report::kScreenRows) << text;
  }
}

}  // namespace
}  // namespace lanewise::profile
