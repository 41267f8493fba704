// The sections that are not loaded: DWARF lines, and our own facts (docs/code-objects.md).
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "isa/code_object.h"

namespace lanewise::isa::elf {

struct ExtraSection {
  std::string_view name;
  std::vector<u8> bytes;
};

using SectionContents = std::map<std::string_view, std::span<const u8>>;

std::vector<ExtraSection> write_lines(const CodeObject& object);
void read_lines(const SectionContents& sections, CodeObject& object);

std::vector<ExtraSection> write_facts(const CodeObject& object);
void read_facts(const SectionContents& sections, CodeObject& object);

}  // namespace lanewise::isa::elf
