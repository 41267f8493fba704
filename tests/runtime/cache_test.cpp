#include "sim/runtime/cache.h"

#include <thread>

#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

class Cache : public testing::Test {
 protected:
  Cache() {
    setenv("LANEWISE_CACHE_DIR", (folder / "cache").c_str(), 1);
    write_file(input, "one");
  }
  ~Cache() override { setenv("LANEWISE_CACHE_DIR", shared_cache.c_str(), 1); }

  std::string get(std::string_view key) {
    return cached(Digest().add(key), [&] { return Product{fmt::format("made {}", ++makes), {input}}; });
  }

  const std::filesystem::path shared_cache = cache_folder();
  const TemporaryFolder folder;
  const std::filesystem::path input = folder / "header.h";
  int makes = 0;
};

TEST_F(Cache, MakesAgainOnlyForAnotherKeyOrAChangedInput) {
  EXPECT_EQ(get("a"), "made 1");
  EXPECT_EQ(get("b"), "made 2");
  EXPECT_EQ(get("a"), "made 1");
  write_file(input, "two");
  EXPECT_EQ(get("a"), "made 3");
  std::filesystem::remove(input);
  EXPECT_EQ(get("a"), "made 4");
}

TEST_F(Cache, ReplacesADamagedEntry) {
  get("a");
  for (const auto& entry : std::filesystem::directory_iterator(cache_folder())) {
    if (entry.file_size() > 0) std::filesystem::resize_file(entry, entry.file_size() - 1);
  }
  EXPECT_EQ(get("a"), "made 2");
  EXPECT_EQ(get("a"), "made 2");
}

TEST_F(Cache, KeepsNothingThatWasMadeWhileAnInputChanged) {
  cached(Digest().add("a"), [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Longer than a tick of the clock that stamps files.
    write_file(input, "two");
    return Product{"stale", {input}};
  });
  EXPECT_EQ(get("a"), "made 1");
}

TEST_F(Cache, WorksWithoutAFolder) {
  write_file(cache_folder(), "a file is in the way");
  EXPECT_EQ(get("a"), "made 1");
  EXPECT_EQ(get("a"), "made 2");
}

TEST(Digest, KeepsPartsApart) { EXPECT_NE(Digest().add("ab").add("c").hex(), Digest().add("a").add("bc").hex()); }

}  // namespace
}  // namespace lanewise::runtime
