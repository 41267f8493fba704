#include "sim/config/yaml.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tests/config/refusal.h"

namespace lanewise::yaml {
namespace {

using config::ByteUnits;
using config::parse_number;
using testing::HasSubstr;
using testing::StartsWith;

std::string refusal_of(const std::string& text) {
  return refusal([&] { parse(text, "f.yaml"); });
}

std::string utf16(std::string_view latin1, bool big_endian) {
  std::string bytes;
  for (const char c : latin1) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(Yaml, ReadsEveryEncodingAndLineEndAlike) {
  const std::string latin1 = "# note\r\na:\r\n  b: caf\xE9\r\n";
  for (const std::string& bytes :
       {std::string("\xEF\xBB\xBF# note\na:\n  b: caf\xC3\xA9"),
        std::string("# note\ra:\r  b:\xC2\xA0"
                    "caf\xC3\xA9\r"),
        latin1, "\xFF\xFE" + utf16(latin1, false), "\xFE\xFF" + utf16(latin1, true), utf16(latin1, false)}) {
    const Node root = parse(bytes, "f.yaml");
    EXPECT_EQ(root.at("a").at("b").text(), "caf\xC3\xA9");
    EXPECT_EQ(root.at("a").at("b").where(), "f.yaml:3: a.b");
  }
}

TEST(Yaml, ExpandsAliasesAndLetsOwnKeysWinOverMergedOnes) {
  const Node root = parse("a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}\nc: *base\n", "f.yaml");
  EXPECT_EQ(root.at("b").at("x").text(), "1");
  EXPECT_EQ(root.at("b").at("y").text(), "3");
  EXPECT_EQ(root.at("c").at("y").where(), "f.yaml:1: c.y");
}

TEST(Yaml, AnAnchorMayBeAnywhereInAMergedMap) {
  const Node root = parse("a: {<<: [&m {x: &l [1, [2]]}, {x: 3, y: 4}]}\nb: *m\nc: *l\n", "f.yaml");
  EXPECT_EQ(root.at("a").at("x").items().size(), 2);
  EXPECT_EQ(root.at("a").at("y").text(), "4");
  EXPECT_EQ(root.at("b").at("x").items().at(0).text(), "1");
  EXPECT_EQ(root.at("c").items().at(1).items().at(0).text(), "2");
}

TEST(Yaml, BracketsInTextAreNotNesting) {
  const std::string brackets(1000, '[');
  EXPECT_EQ(parse("# " + brackets + "\na: 1", "f.yaml").at("a").text(), "1");
  EXPECT_EQ(parse("a: '" + brackets + "'", "f.yaml").at("a").text(), brackets);
}

TEST(Yaml, RefusesMalformedFilesWithTheLine) {
  EXPECT_EQ(refusal_of("a: 1\nb: 2\na: 3\n"), "f.yaml:3: duplicate key \"a\"; it is already set on line 1");
  EXPECT_THAT(refusal_of("a: 1\nb: [1, 2\n"), StartsWith("f.yaml:2: not valid YAML"));
  EXPECT_THAT(refusal_of("a:\n\tb: 1\n"), StartsWith("f.yaml:2: indented with a tab"));
  EXPECT_THAT(refusal_of("a: 1\n---\na: 2\n"), StartsWith("f.yaml:3: a second YAML document"));
  EXPECT_THAT(refusal_of("a: !include x\n"), StartsWith("f.yaml:1: the tag !include"));
  EXPECT_EQ(refusal_of(R"(a: "x\0y")"), "f.yaml:1: a value cannot hold a zero byte");
  EXPECT_THAT(refusal_of(","), StartsWith("f.yaml: not valid YAML"));
  EXPECT_THAT(refusal_of(std::string("\177ELF\0\1", 6)), StartsWith("f.yaml: not a text file"));
}

TEST(Yaml, BoundsSizeNestingAndAliases) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(refusal_of(bomb), HasSubstr("aliases expand to more than 100000 values"));
  EXPECT_THAT(refusal_of("a: &a [*a]"), HasSubstr("inside its own anchor"));
  EXPECT_THAT(refusal_of(std::string(10'000, '[')), HasSubstr("nested more than 32 levels"));
  EXPECT_EQ(refusal([] { read_file("/dev/zero"); }), "/dev/zero: larger than the limit of 4 MiB");
}

TEST(Yaml, QuotedTextReadsBack) {
  for (const std::string text : {"", "null", "a: b", "#x", "two\nlines", " pad ", "[x]", "a,b", "\xC2\xA0"}) {
    EXPECT_EQ(parse("k: " + quote(text), "f.yaml").at("k").text(), text);
    EXPECT_EQ(parse("[" + quote(text) + "]", "f.yaml").items().at(0).text(), text);
  }
}

TEST(Number, ReadsCommonSpellings) {
  EXPECT_EQ(parse_number("1e6"), 1'000'000);
  EXPECT_EQ(parse_number("+4_096"), 4096);
  EXPECT_EQ(parse_number("0xFF"), 255);
  EXPECT_EQ(parse_number("-.5"), -0.5);
  EXPECT_EQ(parse_number("18446744073709551615"), Number(UINT64_MAX));
  EXPECT_TRUE(std::signbit(*parse_number("-0.0")));
  EXPECT_TRUE(std::isnan(*parse_number(".NaN")));
  EXPECT_EQ(parse_number("32 KiB", ByteUnits::Allowed), 32'768);
  EXPECT_EQ(parse_number("1.5MiB", ByteUnits::Allowed), 1'572'864);
}

TEST(Number, RefusesWhatIsAmbiguous) {
  for (const char* text : {"", "1,5", "1 000", "32 KB", "32K", "--1", "0x", "1e999", "12abc"}) {
    EXPECT_FALSE(parse_number(text, ByteUnits::Allowed)) << text;
  }
  EXPECT_FALSE(parse_number("32 KiB"));
}

}  // namespace
}  // namespace lanewise::yaml
