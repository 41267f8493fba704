// `lanewise compare`, `lanewise explain` and --trace, as a user runs them.
#include <cmath>
#include <map>

#include "tests/explaining/support.h"

namespace lanewise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;

using Compare = Explaining;

TEST_F(Compare, ListsSettingsAndThenTheLargestDifferences) {
  write_file(folder / "a.json", R"({"schema": "lanewise.result/1", "config": {"cu": {"wave_size": 64}},
    "host": {"seconds": 1}, "total": {"cycles": 1000},
    "kernels": [{"name": "=k\"", "waves": 5, "spills": 0, "vgprs": 100, "lines": [1]}, {"name": "gone", "waves": 1}]})");
  write_file(folder / "b.json", R"({"schema": "lanewise.result/1", "config": {"cu": {"wave_size": 32}},
    "host": {"seconds": 2}, "total": {"cycles": 1100},
    "kernels": [{"name": "=k\"", "waves": 5, "spills": 12, "vgprs": 50, "lines": [2]}]})");
  EXPECT_EQ(lanewise({"compare", "a.json", "b.json", "--csv", "-"}).output,
            "kernel,field,a,b,change\r\n"
            ",config.cu.wave_size,64,32,-0.5\r\n"
            "gone,kernel,present,,\r\n"
            "\"'=k\"\"\",spills,0,12,\r\n"
            "\"'=k\"\"\",vgprs,100,50,-0.5\r\n"
            ",total.cycles,1000,1100,0.1\r\n");
  EXPECT_THAT(lanewise({"compare", "a.json", "b.json"}).output,
              testing::ContainsRegex("spills +0 +12 +from 0\n.*vgprs +100 +50 +-50.0%\n +total.cycles +1,000 +1,100"));
}

TEST_F(Compare, TakesRealResultsAndRefusesOtherFiles) {
  lanewise({"run", "exits.yaml", "--json=a.json"});
  lanewise({"run", "exits.yaml", "--json=b.json", "--set=cu.wave_size=16"});
  EXPECT_THAT(lanewise({"compare", "a.json", "a.json"}).output, HasSubstr("Figures that differ: 0."));
  EXPECT_THAT(lanewise({"compare", "a.json", "b.json"}).output, testing::ContainsRegex(": waves +20 +80 +\\+300.0%"));

  write_file(folder / "deep.json", std::string(100'000, '['));
  write_file(folder / "new.json", R"({"schema": "lanewise.result/2"})");
  for (const std::string bad : {"exits.yaml", "deep.json", "new.json", "missing.json"}) {
    EXPECT_THAT(lanewise({"compare", "a.json", bad}, 2).errors, HasSubstr(bad + ": "));
  }
  EXPECT_THAT(lanewise({"compare", "a.json"}, 2).errors, HasSubstr("needs A B"));
  EXPECT_THAT(lanewise({"compare", "a.json", "b.json", "--csv=b.json"}, 2).errors, HasSubstr("replace the input"));
}

class Explain : public Explaining {
 protected:
  // By setting.
  std::map<std::string, std::string> statuses(const std::string& target) const {
    std::map<std::string, std::string> found;
    for (const Json& variant : Json::parse(lanewise({"explain", target, "--json=-"}).output)["variants"].items()) {
      found[variant["key"].text() + "=" + variant["value"].text()] = variant["status"].text();
      EXPECT_EQ(variant["cycles_saved"].is_null(), variant["status"].text() != "ran");
      EXPECT_EQ(variant["message"].is_null(), variant["status"].text() == "ran");
    }
    return found;
  }

  f64 cycles_with(const std::string& setting) const {
    return Json::parse(lanewise({"run", "wide.yaml", "--json=-", "--set", setting}).output)["total"]["cycles"].number();
  }
};

TEST_F(Explain, RanksChangesByTheCyclesThatRunsOfThemSave) {
  const std::string text = lanewise({"explain", "wide.yaml", "--json=out.json"}).output;
  EXPECT_THAT(text, testing::ContainsRegex("cap VGPRs at 64: 8 waves instead of [1-5], [0-9]+ spills, "));
  const f64 baseline = cycles_with("codegen.max_vgprs=0");
  std::vector<f64> savings;
  for (const Json& variant : json_in("out.json")["variants"].items()) {
    const std::string setting = variant["key"].text() + "=" + variant["value"].text();
    savings.push_back(variant["cycles_saved"].number());
    EXPECT_EQ(savings.back(), baseline - cycles_with(setting)) << setting;
  }
  EXPECT_GE(savings.size(), 10);
  EXPECT_TRUE(std::ranges::is_sorted(savings, std::greater()));
}

TEST_F(Explain, DoesNotRankAVariantThatIsWrongOrRefused) {
  auto found = statuses("width.yaml");
  EXPECT_EQ(found["cu.wave_size=32"], "wrong_result");
  EXPECT_EQ(found["codegen.uniform_regions=strict"], "ran");
  edit("width.yaml", "expect:\n  out: {fill: -1}\n", "");
  EXPECT_EQ(statuses("width.yaml")["cu.wave_size=32"], "different_output");
  EXPECT_EQ(statuses("lanes.yaml")["cu.wave_size=32"], "refused");
}

TEST_F(Explain, StopsIfTheWorkloadFailsAsConfigured) {
  EXPECT_THAT(lanewise({"explain", "width.yaml", "--set=cu.wave_size=32"}, 1).errors, HasSubstr("wrong result"));
  EXPECT_THAT(lanewise({"explain", "width.yaml", "-j0"}, 2).errors, HasSubstr("--jobs"));
}

class Trace : public Explaining {
 protected:
  // Counts events by category. Perfetto needs each thread to have a name, and slices that do not overlap.
  std::map<std::string, u64> counts() const {
    std::map<std::string, u64> found;
    std::map<f64, i64> free_at;
    for (const Json& event : json_in("trace.json").items()) {
      if (event["name"].text() == "thread_name") free_at[event["tid"].number()] = 0;
      if (event["ph"].text() != "M") ++found[event["cat"].text()];
      if (event["ph"].text() != "X") continue;
      const i64 begin = std::llround(1000 * event["ts"].number());
      EXPECT_LE(std::exchange(free_at.at(event["tid"].number()), begin + std::llround(1000 * event["dur"].number())),
                begin);
    }
    return found;
  }

  std::map<std::string, u64> counts_with(const std::string& option) const {
    lanewise({"run", "exits.yaml", "--trace=trace.json", option});
    return counts();
  }
};

TEST_F(Trace, AddsUpToTheResultOfARunWithoutIt) {
  const auto run = [&](const char* option) {
    return Json::parse(lanewise({"run", "saxpy", "--set=params.n=65536", "--json=-", option}).output)["kernels"]
        .items()[0];
  };
  const Json plain = run("--check"), traced = run("--trace=trace.json");
  EXPECT_THAT(counts(), ElementsAre(Pair("group", 256), Pair("launch", 1), Pair("wave", 1024)));
  std::map<std::string, f64> cycles;
  for (const Json& event : json_in("trace.json").items()) {
    if (event["ph"].text() == "X") cycles[event["cat"].text()] += event["args"]["cycles"].number();
  }
  for (const Json& kernel : {plain, traced}) {
    EXPECT_EQ(cycles["launch"], kernel["cycles"].number());
    EXPECT_EQ(cycles["wave"], kernel["wave_cycles"].number());
  }
}

TEST_F(Trace, KeepsWhatTheFilterNames) {
  EXPECT_THAT(counts_with("--trace-filter=launch=1"),
              ElementsAre(Pair("group", 2), Pair("launch", 1), Pair("wave", 4)));
  EXPECT_EQ(json_in("trace.json").items().back()["name"].text(), kAwkwardName);
  EXPECT_THAT(counts_with("--trace-filter=group=1-2,level=groups"), ElementsAre(Pair("group", 3), Pair("launch", 2)));
  EXPECT_THAT(counts_with("--trace-filter=kernel=*script*,cu=999-"), ElementsAre(Pair("launch", 2)));
  EXPECT_THAT(counts_with("--trace-filter=kernel=other"), ElementsAre());
}

TEST_F(Trace, StaysWithinItsLimitAndKeepsTheLaunches) {
  EXPECT_THAT(lanewise({"run", "exits.yaml", "--trace=trace.json", "--trace-limit=4KiB"}).errors, HasSubstr("limit"));
  EXPECT_LE(std::filesystem::file_size(folder / "trace.json"), 4096);
  EXPECT_THAT(counts(), ElementsAre(Key("group"), Pair("launch", 2), Pair("limit", 1), Key("wave")));
}

TEST_F(Trace, FollowsAProgramAndSurvivesAFault) {
  lanewise({"run", "scale.hip", "--trace=trace.json", "--trace-filter=level=groups", "--", "hello", "0"});
  EXPECT_THAT(counts(), ElementsAre(Pair("group", 1), Pair("launch", 1)));
  edit("exits.yaml", "[256]", "[1048576]");
  lanewise({"run", "exits.yaml", "--trace=trace.json"}, 1);
  EXPECT_EQ(counts()["launch"], 1);
}

TEST_F(Trace, BadOptionsLeaveAnEarlierTraceAlone) {
  write_file(folder / "trace.json", "earlier");
  for (const char* option : {"--trace-filter=cu=3-1", "--trace-filter=kernal=a", "--trace-filter=cu", "--trace-limit=1",
                             "--trace-filter=level=lanes", "--functional", "--json=./trace.json"}) {
    EXPECT_THAT(lanewise({"run", "exits.yaml", "--trace=trace.json", option}, 2).errors, HasSubstr("--trace"));
  }
  edit("exits.cl", "break", "brake");
  lanewise({"run", "exits.yaml", "--trace=trace.json"}, 2);
  EXPECT_EQ(read_file(folder / "trace.json"), "earlier");
}

}  // namespace
}  // namespace lanewise
