// Our backend's facts per instruction, variable ranges and graphs. docs/code-objects.md gives the formats.
#include <algorithm>
#include <set>

#include "isa/elf/bytes.h"
#include "isa/elf/extra_sections.h"
#include "isa/error.h"

namespace lanewise::isa::elf {
namespace {

constexpr std::string_view kFactsSection = ".lanewise.facts";
constexpr std::string_view kVariablesSection = ".lanewise.variables";
constexpr std::string_view kGraphsSection = ".lanewise.graphs";
constexpr u32 kVersion = 1;

class SectionReader {
 public:
  SectionReader(const SectionContents& sections, std::string_view name) : name_(name), rest_(sections.at(name)) {
    const u32 version = get<u32>();
    if (version != kVersion) bad_input("{} has version {}; this Lanewise reads version {}", name, version, kVersion);
  }

  template <class T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof(T)).data(), sizeof(T));
    return value;
  }

  std::string_view get_string() {
    const size_t length = std::ranges::find(rest_, 0) - rest_.begin();
    return as_text(take(length + 1).first(length));
  }

  void expect(bool holds, std::string_view problem) const {
    if (!holds) bad_input("{} {}", name_, problem);
  }

 private:
  std::span<const u8> take(size_t bytes) {
    expect(bytes <= rest_.size(), "is cut short");
    return std::exchange(rest_, rest_.subspan(bytes)).first(bytes);
  }

  std::string_view name_;
  std::span<const u8> rest_;
};

std::vector<u8> facts_section(const CodeObject& object) {
  ByteWriter out;
  out.put(kVersion);
  out.put<u32>(object.facts.size());
  for (const InstructionFacts& facts : object.facts) {
    out.put<u32>(facts.offset);
    out.put(facts.origin);
    out.put(facts.live_vgprs);
    out.put(facts.live_sgprs);
  }
  return std::move(out.bytes);
}

void read_instruction_facts(SectionReader in, CodeObject& object) {
  u64 next = object.text_begin;
  for (u32 left = in.get<u32>(); left > 0; --left) {
    const InstructionFacts facts = {in.get<u32>(), in.get<Origin>(), in.get<u16>(), in.get<u16>()};
    in.expect(facts.offset >= next && facts.offset < object.text_end, "has an offset out of order or outside the text");
    in.expect(facts.origin <= Origin::Nop, "has an unknown origin");
    next = facts.offset + 1;
    object.facts.push_back(facts);
  }
}

std::vector<u8> variables_section(const CodeObject& object) {
  ByteWriter out;
  out.put(kVersion);
  out.put<u32>(object.variable_names.size());
  for (const std::string& name : object.variable_names) out.put_string(name);
  out.put<u32>(object.variables.size());
  for (const VariableRange& range : object.variables) {
    out.put<u32>(range.begin);
    out.put<u32>(range.end);
    out.put(range.name);
    out.put(range.vgprs);
    out.put(range.sgprs);
  }
  return std::move(out.bytes);
}

void read_variables(SectionReader in, CodeObject& object) {
  for (u32 left = in.get<u32>(); left > 0; --left) object.variable_names.emplace_back(in.get_string());
  for (u32 left = in.get<u32>(); left > 0; --left) {
    const VariableRange range = {in.get<u32>(), in.get<u32>(), in.get<u32>(), in.get<u16>(), in.get<u16>()};
    in.expect(range.name < object.variable_names.size(), "has a range without a name");
    in.expect(object.text_begin <= range.begin && range.begin <= range.end && range.end <= object.text_end,
              "has a range outside the text");
    object.variables.push_back(range);
  }
}

void put_graph(ByteWriter& out, const std::vector<GraphBlock>& graph) {
  out.put<u32>(graph.size());
  for (const GraphBlock& block : graph) {
    for (const u32 field : {block.number, block.file, block.first_line, block.last_line}) out.put(field);
    out.put<u8>(block.masks);
    out.put<u32>(block.successors.size());
    for (const u32 next : block.successors) out.put(next);
  }
}

std::vector<GraphBlock> get_graph(SectionReader& in) {
  std::vector<GraphBlock> graph;
  std::set<u32> numbers, successors;
  for (u32 left = in.get<u32>(); left > 0; --left) {
    GraphBlock block = {in.get<u32>(), in.get<u32>(), in.get<u32>(), in.get<u32>(), in.get<u8>() != 0};
    for (u32 edges = in.get<u32>(); edges > 0; --edges) block.successors.push_back(in.get<u32>());
    numbers.insert(block.number);
    successors.insert(block.successors.begin(), block.successors.end());
    graph.push_back(std::move(block));
  }
  in.expect(std::ranges::includes(numbers, successors), "has an edge to no block");
  return graph;
}

std::vector<u8> graphs_section(const CodeObject& object) {
  ByteWriter out;
  out.put(kVersion);
  out.put<u32>(object.graphs.size());
  for (const KernelGraphs& graphs : object.graphs) {
    out.put_string(graphs.kernel);
    put_graph(out, graphs.before);
    put_graph(out, graphs.after);
    out.put<u32>(graphs.runs.size());
    for (const BlockRun& run : graphs.runs) {
      out.put<u32>(run.offset);
      out.put(run.block);
    }
  }
  return std::move(out.bytes);
}

void read_graphs(SectionReader in, CodeObject& object) {
  for (u32 left = in.get<u32>(); left > 0; --left) {
    KernelGraphs graphs = {std::string(in.get_string()), get_graph(in), get_graph(in)};
    for (u32 runs = in.get<u32>(); runs > 0; --runs) graphs.runs.push_back({in.get<u32>(), in.get<u32>()});
    in.expect(std::ranges::is_sorted(graphs.runs, {}, &BlockRun::offset), "has a run out of order");
    object.graphs.push_back(std::move(graphs));
  }
}

}  // namespace

std::vector<ExtraSection> write_facts(const CodeObject& object) {
  if (object.facts.empty()) return {};
  return {{kFactsSection, facts_section(object)},
          {kVariablesSection, variables_section(object)},
          {kGraphsSection, graphs_section(object)}};
}

void read_facts(const SectionContents& sections, CodeObject& object) {
  if (sections.contains(kFactsSection)) read_instruction_facts({sections, kFactsSection}, object);
  if (sections.contains(kVariablesSection)) read_variables({sections, kVariablesSection}, object);
  if (sections.contains(kGraphsSection)) read_graphs({sections, kGraphsSection}, object);
}

}  // namespace lanewise::isa::elf
