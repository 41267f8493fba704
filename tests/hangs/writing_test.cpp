// What cannot be written is reported, early if that can be known, and costs no earlier file. A limit on the size of
// files and /dev/full stand in for a full disk, as they need no privileges and bind root too.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "tests/hangs/support.h"

namespace lanewise::hangs_test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

class Writing : public Folder {
 protected:
  static void expect_refusal(const ProcessResult& run, const std::string& message) {
    EXPECT_EQ(run.status, 2) << run.errors;
    EXPECT_THAT(run.errors, HasSubstr(message));
  }

  // The first run fills the cache and leaves the earlier file.
  void expect_earlier_file_kept(const Words& words, const std::string& file, u64 limit_bytes) const {
    ASSERT_EQ(lanewise(words).status, 0);
    const std::string earlier = read_file(path(file));
    expect_refusal(lanewise(words, {.file_limit_bytes = limit_bytes}), file + ": cannot write: File too large");
    EXPECT_EQ(read_file(path(file)), earlier);
  }
};

// The kernel would never end.
TEST_F(Writing, AnUnwritablePathIsReportedBeforeTheRun) {
  const Words endless = list("long_loop", 1, 64);
  fs::create_symlink("circle", path("circle"));
  for (const char* option : {"--json", "--html", "--trace"}) {
    expect_refusal(lanewise(endless + Words{option, "/dev/full"}), "/dev/full: cannot write: No space left on device");
    expect_refusal(lanewise(endless + Words{option, "kernels.cl/r"}), "kernels.cl is not a folder");
    expect_refusal(lanewise(endless + Words{option, "/proc/new/r"}), "/proc/new/r: cannot write");
    expect_refusal(lanewise(endless + Words{option, "circle"}), "circle: cannot write: Too many levels");
    expect_refusal(lanewise(endless + Words{option, "r"}, {.file_limit_bytes = 0}), "r: cannot write: File too large");
  }
  expect_refusal(lanewise(endless + Words{"--set", "sim.dump_buffers=kernels.cl"}), "kernels.cl is not a folder");
  expect_refusal(lanewise(endless, {.output = "/dev/full"}), "standard output: No space left on device");
}

TEST_F(Writing, AFailedWriteLeavesTheEarlierFile) {
  const Words run = list("brief", 64, 64);
  expect_earlier_file_kept(run + Words{"--json", "r.json"}, "r.json", 1000);
  expect_earlier_file_kept(run + Words{"--html", "r.html"}, "r.html", 100'000);
  expect_earlier_file_kept(run + Words{"--trace", "t.json"}, "t.json", 1000);
  expect_earlier_file_kept({"compile", fs::absolute("tests/hangs/kernels.cl"), "-o", "k.hsaco", "--json", "/dev/null"},
                           "k.hsaco", 0);
  fs::create_symlink("r.json", path("link.json"));
  expect_earlier_file_kept(run + Words{"--json", "link.json"}, "link.json", 1000);
}

TEST_F(Writing, AFailedFileDoesNotCostTheReport) {
  const Words run = list("brief", 1, 64) + Words{"--json", "r.json"};
  lanewise(run);
  EXPECT_THAT(lanewise(run, {.file_limit_bytes = 1000}).output, HasSubstr("cycles"));
}

TEST_F(Writing, LinksAndPermissionsStay) {
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  write_file(path("far/r.json"), "earlier");
  fs::permissions(path("far/r.json"), kPrivate);
  fs::create_symlink("far/r.json", path("link"));
  fs::create_symlink("far/t.json", path("dangling"));
  EXPECT_EQ(lanewise(list("brief", 1, 64) + Words{"--json", "link", "--trace", "dangling"}).status, 0);
  EXPECT_TRUE(fs::is_symlink(path("link")) && fs::is_symlink(path("dangling")));
  EXPECT_FALSE(result_in("far/r.json").partial);
  EXPECT_THAT(read_file(path("far/t.json")), StartsWith("["));
  EXPECT_EQ(fs::status(path("far/r.json")).permissions(), kPrivate);
}

TEST_F(Writing, AMountedFileIsOverwritten) {
  write_file(path("outside.json"), std::string(1 << 20, 'x'));
  write_file(path("inside.json"), "");
  const auto mounted = [&](const Words& command) {
    const std::string script = R"(mount --bind outside.json inside.json && exec "$@")";
    return run_process({.arguments = Words{"unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"} + command,
                        .folder = path(".")});
  };
  if (mounted({"true"}).status != 0) GTEST_SKIP() << "this user cannot have a mount namespace";
  const ProcessResult run =
      mounted(Words{install_root() / "bin/lanewise"} + list("brief", 1, 64) + Words{"--json", "inside.json"});
  EXPECT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(result_in("outside.json").kernels.at(0).name, "brief");
}

TEST_F(Writing, StreamsAreWrittenThrough) {
  const Words run = list("brief", 1, 64);
  write_file(path("out"), "");
  EXPECT_EQ(lanewise(run + Words{"--json", "/dev/stdout"}, {.output = path("out")}).status, 0);
  EXPECT_THAT(read_file(path("out")), testing::AllOf(StartsWith("{"), HasSubstr("}\nlist on small")));

  ASSERT_EQ(mkfifo(path("pipe").c_str(), S_IRWXU), 0);
  const int reader = open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  EXPECT_EQ(lanewise(run + Words{"--trace", "pipe"}).status, 0);
  std::array<char, 2> first = {};
  EXPECT_EQ(read(reader, first.data(), 1), 1);
  EXPECT_STREQ(first.data(), "[");
  EXPECT_TRUE(fs::is_fifo(path("pipe")));
  close(reader);
}

TEST_F(Writing, AProgramsOutputAndTemporaryFiles) {
  const ProcessResult full = lanewise(program("prints", {"--json", "r.json"}), {.output = "/dev/full"});
  expect_refusal(full, "standard output: No space left on device");
  EXPECT_EQ(result_in("r.json").kernels.size(), 1);
  expect_refusal(lanewise(program("prints"), {.file_limit_bytes = 100}), "cannot write: File too large");
}

TEST_F(Writing, Hipcc) {
  write_file(path("a.c"), "int main(void) { return 0; }\n");
  expect_refusal(hipcc({"a.c", "-o", "a.c/app"}), "a.c/app: cannot write");
  expect_refusal(hipcc({"--version"}, {.output = "/dev/full"}), "standard output");
  for (const Words& words : {Words{"a.c", "-c", "-o", "out"}, Words{"a.c", "-o", "out"}}) {
    ASSERT_EQ(hipcc(words).status, 0);
    const std::string earlier = read_file(path("out"));
    expect_refusal(hipcc(words, {.file_limit_bytes = earlier.size() - 1}), "File too large");
    EXPECT_EQ(read_file(path("out")), earlier);
  }
  EXPECT_TRUE(run_process({.arguments = {path("out")}}).succeeded());
}

TEST_F(Writing, ACacheThatCannotBeWrittenFailsNoRun) {
  write_file(path("cache"), "a file, not a folder");
  EXPECT_EQ(lanewise({"run", "saxpy", "--gpu", "small", "--set", "params.n=256"}).status, 0);
}

TEST_F(Writing, ExperimentsStopAndGoOnOnceThereIsRoom) {
  const Words run = list("brief", 1, 64);
  lanewise(run + Words{"--json", "r.json"});
  const Surroundings nearly_full = {.file_limit_bytes = fs::file_size(path("r.json")) / 2};
  write_file(path("e.yaml"), "workloads: [list.yaml]\ngpu: small\n");
  expect_refusal(lanewise({"sweep", "e.yaml"}, nearly_full), "cannot write: File too large");
  EXPECT_THAT(lanewise({"sweep", "e.yaml"}).output, HasSubstr("1 ok"));

  const Words update = {"regress", "e.yaml", "--update"};
  ASSERT_EQ(lanewise(update).status, 0);
  const std::string baselines = read_file(path("e.baselines.yaml"));
  expect_refusal(lanewise(update, nearly_full), "cannot write: File too large");
  expect_refusal(lanewise(update + Words{"--junit", "/dev/full"}), "/dev/full: cannot write");
  EXPECT_EQ(read_file(path("e.baselines.yaml")), baselines);
}

}  // namespace
}  // namespace lanewise::hangs_test
