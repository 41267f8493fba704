#include "sim/config/config.h"

#include <gmock/gmock.h>

#include "isa/resources.h"
#include "sim/config/bundled.h"
#include "tests/config/refusal.h"

namespace lanewise::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Config with(const std::vector<std::string>& settings) { return load_config("mi300a", settings); }

std::string refusal_of_setting(const std::string& setting) {
  return refusal([&] { with({setting}); });
}

std::string refusal_of_file(const std::string& text) {
  return refusal([&] { parse_config("extends: mi300a\n" + text, "gpu.yaml"); });
}

TEST(Config, SettingsOverrideAFileWhichOverridesItsParent) {
  const TemporaryFolder folder;
  write_file(folder / "base/parent.yaml", "extends: mi300a\ndescription: Parent\ncu: {vgprs: 256, wave_size: 32}\n");
  write_file(folder / "child.yaml", "extends: base/parent.yaml\ncu.vgprs: 128\nlds:\n  size_bytes: 32 KiB\n");
  const Config config = load_config((folder / "child.yaml").string(), std::vector<std::string>{"cu.wave_size=16"});
  EXPECT_EQ(config.name, "child");
  EXPECT_EQ(config.description, "");
  EXPECT_EQ(config.machine.gpu.cus(), 228);
  EXPECT_EQ(config.machine.cu.vgprs, 128);
  EXPECT_EQ(config.machine.cu.wave_size, 16);
  EXPECT_EQ(config.machine.lds.size_bytes, 32'768);
}

TEST(Config, SettingsTakeEveryType) {
  const Config config = with({"codegen.backend=llvm", "codegen.verify=true", "codegen.disable=a, b",
                              "sim.max_cycles=1e6", "dispatch.wave_cycles=0.25", "sim.dump_buffers=a: b=#c"});
  EXPECT_EQ(config.codegen.backend, codegen::Backend::Llvm);
  EXPECT_TRUE(config.codegen.verify);
  EXPECT_THAT(config.codegen.disable, ElementsAre("a", "b"));
  EXPECT_EQ(config.sim.max_cycles, 1'000'000);
  EXPECT_EQ(config.machine.dispatch.wave_cycles, 0.25);
  EXPECT_EQ(config.sim.dump_buffers, "a: b=#c");
  EXPECT_EQ(with({"lds.size_bytes = 32 KiB"}).machine.lds.size_bytes, 32'768);
  EXPECT_THAT(with({"codegen.disable=[a, b]"}).codegen.disable, ElementsAre("a", "b"));
}

TEST(Config, ResolvedYamlReadsBackToTheSameValues) {
  ASSERT_THAT(bundled_names("configs"), testing::IsSupersetOf({"mi300a", "mi300x", "small"}));
  for (const std::string& gpu : bundled_names("configs")) {
    Config config = load_config(gpu, std::vector<std::string>{"codegen.disable=a,b", "sim.dump_buffers=a: #b"});
    Config copy = parse_config(to_yaml(config, Explain::Yes), "copy.yaml");
    const KeyTable keys = key_table(config);
    const KeyTable copied = key_table(copy);
    for (const Key& key : keys.keys()) EXPECT_TRUE(key.get() == copied.find(key.name)->get()) << key.name;
  }
}

TEST(Config, AMisspeltNameGetsItsPlaceAndTheNearestMatch) {
  EXPECT_EQ(refusal_of_file("cu:\n  wavesize: 32\n"),
            "gpu.yaml:3: cu.wavesize: unknown key; did you mean cu.wave_size?");
  EXPECT_EQ(refusal_of_setting("wave_size=32"), "--set: wave_size: unknown key; did you mean cu.wave_size?");
  EXPECT_EQ(refusal_of_setting("codegen.backend=gcc"), "--set: codegen.backend: no \"gcc\"; choose from own, llvm");
  EXPECT_EQ(refusal([] { load_config("smal"); }), "--gpu: no GPU or file \"smal\"; did you mean small?");
}

TEST(Config, RefusesWrongValues) {
  EXPECT_EQ(refusal_of_file("gpu: {xcds: 0}"),
            "gpu.yaml:2: gpu.xcds: expected a whole number from 1 to 64, found \"0\"");
  EXPECT_THAT(refusal_of_setting("gpu.xcds=1.5"), HasSubstr("expected a whole number"));
  EXPECT_THAT(refusal_of_setting("dispatch.wave_cycles=.nan"), HasSubstr("expected a number from"));
  EXPECT_THAT(refusal_of_setting("lds.size_bytes=32KB"), HasSubstr("such as 4096, 32 KiB"));
  EXPECT_THAT(refusal_of_setting("codegen.verify=maybe"), HasSubstr("expected true or false"));
  EXPECT_THAT(refusal_of_setting("cu=3"), HasSubstr("this is a section"));
  EXPECT_EQ(refusal_of_setting("cu.vgprs"), "--set cu.vgprs: expected KEY=VALUE");
  EXPECT_THAT(refusal_of_file("\ncu.wave_size: 48"), testing::StartsWith("gpu.yaml:3: cu.wave_size"));
}

TEST(Config, RefusesAKeySetInBothSpellings) {
  EXPECT_EQ(refusal_of_file("cu: {vgprs: 256}\ncu.vgprs: 128\n"),
            "gpu.yaml:3: cu.vgprs: duplicate key; it is already set on line 2");
}

TEST(Config, RefusesAnExtendsCycle) {
  const TemporaryFolder folder;
  write_file(folder / "a.yaml", "extends: b.yaml\n");
  write_file(folder / "b.yaml", "\nextends: ./a.yaml\n");
  EXPECT_THAT(refusal([&] { load_config((folder / "a.yaml").string()); }), HasSubstr("b.yaml:2: extends: a cycle: "));
}

}  // namespace
}  // namespace lanewise::config
