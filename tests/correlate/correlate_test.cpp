// `lanewise correlate` as a user runs it, on a program whose times follow from one key.
#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include <fstream>

#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/experiment/correlate/measurements.h"

namespace lanewise::correlate {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class Correlate : public testing::Test {
 protected:
  void build_program() const {
    fs::create_directory(root / "bin");
    const ProcessResult built =
        run_process({.arguments = {install_root() / "bin/lanewise-hipcc", "-x", "c++", "-D__HIP_PLATFORM_AMD__",
                                   "tests/correlate/events.hip", "-o", root / "bin/events"}});
    ASSERT_EQ(built.status, 0) << built.errors;
  }

  // An event takes 10 microseconds.
  ProcessResult correlate(const std::string& rows, std::vector<std::string> words = {}) const {
    write_file(root / "m.csv", "program,args,interval,time_us\n" + rows);
    words.insert(words.begin(), {install_root() / "bin/lanewise", "correlate", "m.csv", "--programs", "bin", "--gpu",
                                 "small", "--set", "host.event_ns=10000", "--json", "out.json", "-j", "2"});
    return run_process({.arguments = words, .folder = root.path()});
  }

  llvm::json::Object json() const {
    return *llvm::cantFail(llvm::json::parse(read_file(root / "out.json"))).getAsObject();
  }
  size_t runs() const { return read_file(root / "runs.log").size(); }

  std::vector<Measurement> read(const std::string& text) const {
    write_file(root / "m.csv", text);
    return read_measurements(root / "m.csv");
  }

  std::string refusal(const std::string& text) const {
    try {
      read(text);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  }

  TemporaryFolder root;
};

TEST_F(Correlate, ScoresRowsAndRunsNothingTwice) {
  build_program();
  const std::string rows = "events,3,1,8\nevents,3,2,40\nevents,5,2,50\n";
  const ProcessResult first = correlate(rows);
  ASSERT_EQ(first.status, 0) << first.errors;
  EXPECT_THAT(first.output, ContainsRegex("events +3 +0 +16.7% +[-+]0.0% +[-+]25.0%"));
  EXPECT_NEAR(*json().getNumber("mape"), (0.25 + 0.25 + 0) / 3, 1e-9);
  EXPECT_NEAR(*(*json().getArray("rows"))[1].getAsObject()->getNumber("predicted_us"), 30, 1e-6);
  EXPECT_EQ(runs(), 2);
  const ProcessResult dots = run_process(
      {.arguments = {"xmllint", "--xpath", "count(//*[name()='circle'])", root / "results/m/correlation.svg"}});
  EXPECT_EQ(dots.output, "3\n");

  EXPECT_EQ(correlate(rows).output, first.output);
  EXPECT_EQ(runs(), 2);
  correlate(rows, {"--min-us", "50", "--set", "host.event_ns=5000"});
  EXPECT_NEAR(*json().getNumber("mape"), 0.5, 1e-9);
  EXPECT_EQ(runs(), 3);

  std::ofstream(root / "bin/events", std::ios::app) << "changed";
  correlate(rows, {"--max-us", "8"});
  EXPECT_EQ(runs(), 4);
  for (const auto& run : fs::directory_iterator(root / "results/m/runs")) write_file(run.path() / "result.json", "{");
  EXPECT_EQ(correlate(rows, {"--max-us", "8"}).status, 0);
  EXPECT_EQ(runs(), 5);

  correlate("events,3 --in=data,1,8\n");
  write_file(root / "data", "1");
  correlate("events,3 --in=data,1,8\n");
  EXPECT_EQ(runs(), 7);
}

TEST_F(Correlate, CountsARowThatDoesNotRunAsWhollyWrong) {
  build_program();
  const ProcessResult run = correlate("events,1,1,10\nevents,1,3,10\nevents,0,1,10\nabsent,,1,10\n");
  EXPECT_EQ(run.status, 1);
  EXPECT_NEAR(*json().getNumber("mape"), 0.75, 1e-9);
  EXPECT_THAT(run.output, HasSubstr("m.csv:3: events 1: the row wants interval 3, but the program made 2 calls"));
  EXPECT_THAT(run.output, HasSubstr("m.csv:4: events 0: events exited with status 3"));
  EXPECT_THAT(run.output, HasSubstr("m.csv:5: absent: there is no executable bin/absent"));
  EXPECT_THAT(correlate("events,-1,1,10\n", {"--timeout", "0.2"}).output, HasSubstr("longer than --timeout"));
}

TEST_F(Correlate, RefusesAnEmptySelection) {
  EXPECT_THAT(correlate("events,1,1,10\n", {"--only", "evnts"}).errors, HasSubstr("did you mean events"));
  EXPECT_EQ(correlate("events,1,1,10\n", {"--min-us", "11"}).status, 2);
  EXPECT_THAT(correlate("events,1,1,10\n").errors, HasSubstr("--programs: no folder bin"));
}

TEST_F(Correlate, ReadsTablesAsSpreadsheetsSaveThem) {
  const auto rows = read(
      "\xEF\xBB\xBFMy timings;;\r\n\r\n Time (us) ;note;Args;PROGRAM\r\n1.234;\"two\r\nlines\";'--n 4;a\r\n;;;\r\n"
      "# a \"comment\r\n2,5;;\"-f \"\"x;y z\"\"\";b");
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].time_us, 1234);
  EXPECT_THAT(rows[0].args, ElementsAre("--n", "4"));
  EXPECT_EQ(rows[1].time_us, 2.5);
  EXPECT_EQ(rows[1].line, 8);
  EXPECT_EQ(rows[1].interval, 1);
  EXPECT_THAT(rows[1].args, ElementsAre("-f", "x;y z"));
  EXPECT_EQ(read("program,time_us\na,\"1,234.5\"")[0].time_us, 1234.5);
  EXPECT_EQ(read("program\ttime_us\na\t1.234")[0].time_us, 1.234);
}

TEST_F(Correlate, SaysWhereATableIsWrong) {
  EXPECT_THAT(refusal("program,time\na,1"), HasSubstr("columns program and time_us"));
  EXPECT_THAT(refusal("program,time_us\n"), HasSubstr("no measurements"));
  EXPECT_THAT(refusal("program,time_us\na,1\nb,0"), HasSubstr("m.csv:3: time_us"));
  EXPECT_THAT(refusal("program,time_us\na,1,5"), HasSubstr("m.csv:2: 3 cells"));
  EXPECT_THAT(refusal("program;time_us\na;1,234"), HasSubstr("decimals or thousands"));
  EXPECT_THAT(refusal("program;time_us\na;1.5\nb;2,5"), HasSubstr("m.csv:3: time_us"));
  EXPECT_THAT(refusal("program,time_us\n\"a,1\nb,2"), HasSubstr("m.csv:2: a quotation mark"));
  EXPECT_THAT(refusal("program,interval,time_us\na,0,1"), HasSubstr("m.csv:2: interval"));
  EXPECT_THAT(refusal("program,time_us,time_us\na,1,2"), HasSubstr("two columns"));
}

}  // namespace
}  // namespace lanewise::correlate
