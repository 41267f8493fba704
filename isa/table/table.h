// How the files of this folder, one for each encoding family, write their rows.
#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/opcode.h"
#include "isa/table/signature.h"

namespace lanewise::isa::table {

class Table;

inline constexpr std::string_view kNeedsGraphics = "it needs the graphics pipeline";
inline constexpr std::string_view kNeedsTrapHandler = "it is for a trap handler, and there is none";
inline constexpr std::string_view kNeedsDebugger = "it needs a debugger or the driver to act on the wave";

// States what a row's signature does not.
class Row {
 public:
  Row(Table& table, OpInfo& op) : table_(table), op_(op) {}

  OpInfo* operator->() { return &op_; }

  Row& dst(OperandType type);
  Row& sources(std::initializer_list<OperandType> types);
  Row& reads(u8 implicit);
  Row& writes(u8 implicit);
  Row& issue(IssueClass issue);
  Row& action(Action action);
  Row& refused(std::string_view reason);  // Makes it Unsupported.
  Row& immediate(Immediate kind);
  Row& literal(i8 slot);
  Row& with(u8 features);
  Row& without(u8 features);
  Row& commutative();
  Row& swaps_with(std::string_view name);  // Sets up both rows.
  Row& saturating(Behaviour clamped);
  Row& packed();  // The statement is for each half of the operands.

  Row& rounded();                 // By the rounding field of the destination's type.
  Row& nearest();                 // Inexact, but deaf to the rounding field.
  Row& ignores_denormal_mode();   // By default, MODE flushes each floating-point source and result.
  Row& keeps_denormal_inputs();   //
  Row& keeps_denormal_results();  //

 private:
  Table& table_;
  OpInfo& op_;
};

class Table {
 public:
  Table();

  Row add(Format format, std::string_view name, u32 opcode, Action action);
  Row add(Format format, std::string_view name, u32 opcode, Behaviour behaviour);
  Row add(Format format, std::string_view name, u32 opcode, const MemoryOp& memory);

  // A name that lives as long as the table.
  std::string_view join(std::initializer_list<std::string_view> parts);

  std::span<const OpInfo> rows() const { return rows_; }
  Opcode find(std::string_view name) const;
  Opcode find(Format format, u32 opcode) const;

 private:
  friend class Row;
  void index();

  std::vector<OpInfo> rows_;
  std::deque<std::string> names_;
  std::vector<std::pair<OpInfo*, std::string_view>> swaps_;
  std::unordered_map<std::string_view, OpInfo*> by_name_;
  std::array<std::vector<Opcode>, static_cast<size_t>(Format::Mtbuf) + 1> by_number_;
};

// Adds rows of one format: `vop2("v_add_f32", 0x01, ...)`.
struct Family {
  Row operator()(std::string_view name, u32 opcode, Action action) const;
  Row operator()(std::string_view name, u32 opcode, Behaviour behaviour) const;

  Table& table;
  Format format;
  // For rows that differ only in their type: added to each name and each opcode.
  std::string_view suffix = {};
  u32 opcode_offset = 0;
};

void add_sop1(Table& table);
void add_sop2(Table& table);
void add_sopk(Table& table);
void add_sopc(Table& table);
void add_sopp(Table& table);
void add_smem(Table& table);
void add_vop1(Table& table);
void add_vop2(Table& table);
void add_vopc(Table& table);
void add_vop3(Table& table);
void add_vop3p(Table& table);
void add_mfma(Table& table);
void add_ds(Table& table);
void add_gws(Table& table);
void add_vmem(Table& table);

}  // namespace lanewise::isa::table
