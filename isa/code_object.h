// A code object in memory: what the backend makes and the runtime loads, to and from ELF (code object version 5).
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/mode.h"
#include "isa/types.h"

namespace lanewise::isa {

struct KernelArg {
  std::string name;
  std::string type_name;
  std::string value_kind;     // As in the metadata: by_value, global_buffer, dynamic_shared_pointer, hidden_...
  std::string address_space;  // Pointers only.
  u32 offset = 0;
  u32 size = 0;
  u32 pointee_align = 0;  // dynamic_shared_pointer only.
};

// What the hardware puts in a new wave's SGPRs, in this order, and how many item ids it packs into v0.
struct InitialRegisters {
  bool dispatch_pointer = false;
  bool queue_pointer = false;
  bool kernarg_pointer = false;
  bool dispatch_id = false;
  bool private_size = false;
  u32 preloaded_kernarg_dwords = 0;
  u32 preload_offset_dwords = 0;
  std::array<bool, 3> group_id = {};
  bool group_info = false;
  u32 item_id_dimensions = 1;

  u32 user_sgprs() const;  // Those before the group ids.
  u32 sgprs() const;
};

// A kernel's descriptor and metadata together.
struct Kernel {
  std::string name;
  u64 entry = 0;  // Offsets in the image. With preloaded kernargs the code proper starts 256 bytes after the entry.
  u64 code_bytes = 0;
  u64 descriptor = 0;

  std::vector<KernelArg> args;
  u32 kernarg_bytes = 0;
  u32 kernarg_align = 8;
  InitialRegisters initial;
  u32 mode = kDefaultMode;

  u32 lds_bytes = 0;
  u32 scratch_bytes = 0;  // Per work-item.
  bool uses_dynamic_stack = false;
  u32 wave_size = 64;
  u32 max_group_size = 1024;
  std::optional<std::array<u32, 3>> required_group_size;

  u32 vgprs = 0;  // VGPRs plus AGPRs.
  u32 agprs = 0;
  u32 accum_offset = 4;
  u32 sgprs = 0;  // Without the special registers.
  u32 vgpr_spills = 0;
  u32 sgpr_spills = 0;
};

struct Symbol {
  enum class Kind : u8 { Function, Variable };

  std::string name;
  Kind kind = Kind::Variable;
  u64 offset = 0;
  u64 bytes = 0;
};

// The loader stores the image's address plus `target` in the 64 bits at `offset`.
struct Relocation {
  u64 offset = 0;
  u64 target = 0;
};

// Holds from `offset` up to the next row's. Line 0 means that no line applies.
struct LineRow {
  u64 offset = 0;
  u32 file = 0;
  u32 line = 0;
  u32 column = 0;
};

// The part of the compiler that made an instruction.
enum class Origin : u8 { Source, Flow, Mask, Copy, Spill, Reload, Setreg, Wait, Nop };
std::string_view origin_name(Origin origin);

// What our backend knows about one instruction.
struct InstructionFacts {
  u64 offset = 0;
  Origin origin = Origin::Source;
  u16 live_vgprs = 0;
  u16 live_sgprs = 0;
};

// A source variable that holds registers over [begin, end).
struct VariableRange {
  u64 begin = 0;
  u64 end = 0;
  u32 name = 0;  // Index in CodeObject::variable_names.
  u16 vgprs = 0;
  u16 sgprs = 0;
};

// A block of our backend's IR. It keeps its number from one graph to the next.
struct GraphBlock {
  u32 number = 0;  // From 1.
  u32 file = 0;
  u32 first_line = 0;  // Zero if it has none.
  u32 last_line = 0;
  bool masks = false;  // It ends in a branch that is made by switching lanes off.
  std::vector<u32> successors;
};

// The instructions from `offset` up to the next run's were made from this block; 0 for none.
struct BlockRun {
  u64 offset = 0;
  u32 block = 0;
};

// A kernel's control flow before and after structurization, each in layout order.
struct KernelGraphs {
  std::string kernel;
  std::vector<GraphBlock> before;
  std::vector<GraphBlock> after;
  std::vector<BlockRun> runs;  // By offset.
};

inline constexpr u64 kImagePageBytes = 4096;

// Constants and descriptors lie before the text, and writable data from the first page boundary after it.
struct CodeObject {
  std::vector<u8> image;  // The loadable segments, as they lie in memory from address 0.
  u64 text_begin = 0;
  u64 text_end = 0;
  std::vector<Kernel> kernels;
  std::vector<Symbol> symbols;  // Functions that are not kernels, and variables.
  std::vector<Relocation> relocations;
  std::vector<std::string> printf_formats;  // As in amdhsa.printf.

  std::vector<std::string> files;
  std::vector<LineRow> lines;           // By offset.
  std::vector<InstructionFacts> facts;  // By offset; empty for code from elsewhere.
  std::vector<std::string> variable_names;
  std::vector<VariableRange> variables;
  std::vector<KernelGraphs> graphs;

  const Kernel* find_kernel(std::string_view name) const;
  const LineRow* line_at(u64 offset) const;       // The row that holds there, or null.
  std::string source_location(u64 offset) const;  // "file:line", or empty.
};

// `name` is for messages.
CodeObject read_code_object(std::span<const u8> elf, std::string_view name);
std::vector<u8> write_code_object(const CodeObject& object);

}  // namespace lanewise::isa
