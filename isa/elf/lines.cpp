// Source lines, to and from DWARF.
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

#include "isa/elf/bytes.h"
#include "isa/elf/extra_sections.h"
#include "isa/error.h"

namespace lanewise::isa::elf {
namespace {

using namespace llvm::dwarf;
using LineTable = llvm::DWARFDebugLine::LineTable;

constexpr u16 kDwarfVersion = 5;
constexpr u8 kAddressBytes = 8;

void put_bytes(ByteWriter& out, std::initializer_list<u8> bytes) { out.append(std::span(bytes)); }

// A length field counts the bytes that follow it.
void patch_length(ByteWriter& out, u64 field) { out.patch<u32>(field, out.size() - field - sizeof(u32)); }

void write_line_header(ByteWriter& out, const std::vector<std::string>& files) {
  out.put(kDwarfVersion);
  put_bytes(out, {kAddressBytes, /*segment selector bytes*/ 0});
  const u64 length_field = out.size();
  out.put<u32>(0);
  put_bytes(out, {/*instruction bytes*/ 1, /*operations*/ 1, /*is_stmt*/ 1, /*line base*/ 0, /*line range*/ 1});
  put_bytes(out, {/*opcode base*/ 13, /*operands of each standard opcode*/ 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});
  put_bytes(out, {1, DW_LNCT_path, DW_FORM_string, /*directories*/ 1});
  out.put_string("");
  put_bytes(out, {1, DW_LNCT_path, DW_FORM_string});
  out.put_uleb(files.size());
  for (const std::string& file : files) out.put_string(file);
  patch_length(out, length_field);
}

std::vector<u8> line_section(const CodeObject& object) {
  ByteWriter out;
  out.put<u32>(0);
  write_line_header(out, object.files);
  const auto set = [&](LineNumberOps opcode, u64 value) {
    out.put<u8>(opcode);
    out.put_uleb(value);
  };
  LineRow state = {.offset = object.lines.front().offset, .file = 1, .line = 1};
  put_bytes(out, {0, 1 + kAddressBytes, DW_LNE_set_address});
  out.put(state.offset);
  for (const LineRow& row : object.lines) {
    if (row.offset >= object.text_end) break;
    if (row.offset != state.offset) set(DW_LNS_advance_pc, row.offset - state.offset);
    if (row.file != state.file) set(DW_LNS_set_file, row.file);
    if (row.column != state.column) set(DW_LNS_set_column, row.column);
    if (row.line != state.line) {
      out.put<u8>(DW_LNS_advance_line);
      out.put_sleb(i64{row.line} - state.line);
    }
    out.put<u8>(DW_LNS_copy);
    state = row;
  }
  set(DW_LNS_advance_pc, object.text_end - state.offset);
  put_bytes(out, {0, 1, DW_LNE_end_sequence});
  patch_length(out, 0);
  return std::move(out.bytes);
}

// Tools reach a line table only through a compile unit.
std::vector<u8> unit_abbreviation() {
  ByteWriter out;
  put_bytes(out,
            {1, DW_TAG_compile_unit, DW_CHILDREN_no, DW_AT_producer, DW_FORM_string, DW_AT_name, DW_FORM_string,
             DW_AT_stmt_list, DW_FORM_sec_offset, DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data8, 0, 0, 0});
  return std::move(out.bytes);
}

std::vector<u8> compile_unit(const CodeObject& object) {
  ByteWriter out;
  out.put<u32>(0);
  out.put(kDwarfVersion);
  put_bytes(out, {DW_UT_compile, kAddressBytes});
  out.put<u32>(0);  // Where its abbreviations are,
  out.put_uleb(1);  // and the one it uses.
  out.put_string("Lanewise");
  out.put_string(object.files.front());
  out.put<u32>(0);
  out.put(object.text_begin);
  out.put(object.text_end - object.text_begin);
  patch_length(out, 0);
  return std::move(out.bytes);
}

bool form_suits(u64 content, u64 form) {
  if (content == DW_LNCT_path || content == DW_LNCT_LLVM_source) {
    return form == DW_FORM_string || form == DW_FORM_strp || form == DW_FORM_line_strp;
  }
  if (content == DW_LNCT_MD5) return form == DW_FORM_data16;
  return form == DW_FORM_udata || form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data4 ||
         form == DW_FORM_data8;
}

// LLVM's parser crashes on a version 5 header whose lists of directories and files use a form that it does not expect.
void check_forms(const llvm::DWARFDataExtractor& data, u64 offset) {
  const DwarfFormat format = data.getInitialLength(&offset).second;
  const FormParams params = {data.getU16(&offset), kAddressBytes, format};
  if (params.Version != kDwarfVersion) return;
  offset += 2 + params.getDwarfOffsetByteSize() + 5;  // To the opcode base.
  const u32 opcode_base = data.getU8(&offset);
  offset += std::max(opcode_base, 1U) - 1;
  for (const std::string_view list : {"directories", "files"}) {
    std::vector<Form> forms(data.getU8(&offset));
    for (Form& form : forms) {
      const u64 content = data.getULEB128(&offset);
      const u64 code = data.getULEB128(&offset);
      if (!form_suits(content, code)) bad_input(".debug_line: its {} have a field of form {:#x}", list, code);
      form = static_cast<Form>(code);
    }
    for (u64 left = data.getULEB128(&offset); left > 0; --left) {
      const u64 start = offset;
      for (const Form form : forms) llvm::DWARFFormValue::skipValue(form, data, &offset, params);
      if (offset == start || offset > data.size()) bad_input(".debug_line: its {} are cut short", list);
    }
  }
}

u32 intern_file(const LineTable& table, u32 index, std::vector<std::string>& files) {
  std::string name;
  if (!table.getFileNameByIndex(index, "", llvm::DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, name)) {
    bad_input(".debug_line: a row names file {}, which its table lacks", index);
  }
  const u32 position = std::ranges::find(files, name) - files.begin();
  if (position == files.size()) files.push_back(name);
  return position;
}

// A row replaces any at its offset, except that the end of one sequence yields to the start of another.
void add_rows(const LineTable& table, CodeObject& object, std::map<u64, LineRow>& rows) {
  std::map<u32, u32> files;
  for (const llvm::DWARFDebugLine::Sequence& sequence : table.Sequences) {
    if (sequence.LowPC < object.text_begin || sequence.HighPC > object.text_end) continue;  // The linker dropped it.
    for (u32 i = sequence.FirstRowIndex; i < sequence.LastRowIndex; ++i) {
      const llvm::DWARFDebugLine::Row& row = table.Rows[i];
      const u64 offset = row.Address.Address;
      if (row.EndSequence) {
        rows.try_emplace(offset, LineRow{.offset = offset});
      } else if (row.Line == 0) {
        rows[offset] = {.offset = offset};
      } else {
        const auto [file, is_new] = files.try_emplace(row.File);
        if (is_new) file->second = intern_file(table, row.File, object.files);
        rows[offset] = {offset, file->second, row.Line, row.Column};
      }
    }
  }
}

}  // namespace

std::vector<ExtraSection> write_lines(const CodeObject& object) {
  if (object.lines.empty() || object.files.empty()) return {};
  return {{".debug_abbrev", unit_abbreviation()},
          {".debug_info", compile_unit(object)},
          {".debug_line", line_section(object)}};
}

void read_lines(const SectionContents& sections, CodeObject& object) {
  const auto lines = sections.find(".debug_line");
  if (lines == sections.end()) return;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> strings;
  for (const std::string_view name : {".debug_str", ".debug_line_str"}) {
    if (!sections.contains(name)) continue;
    strings[name.substr(1)] = llvm::MemoryBuffer::getMemBuffer(as_text(sections.at(name)), name, false);
  }
  const auto context = llvm::DWARFContext::create(strings, kAddressBytes);

  llvm::DWARFDataExtractor data(as_text(lines->second), /*IsLittleEndian=*/true, kAddressBytes);
  std::map<u64, LineRow> rows;
  for (u64 offset = 0; offset < data.size();) {
    check_forms(data, offset);
    std::string problem;  // No exception may pass through LLVM.
    const auto note = [&](llvm::Error error) { problem += llvm::toString(std::move(error)); };
    LineTable table;
    note(table.parse(data, &offset, *context, nullptr, note));
    if (!problem.empty()) bad_input(".debug_line: {}", problem);
    add_rows(table, object, rows);
  }
  for (const auto& [offset, row] : rows) object.lines.push_back(row);
}

}  // namespace lanewise::isa::elf
