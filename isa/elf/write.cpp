// Writes a version 5 code object. The image comes first, and the tables that a loader reads get the pages after it.
#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

#include "isa/code_object.h"
#include "isa/elf/bytes.h"
#include "isa/elf/descriptor.h"
#include "isa/elf/extra_sections.h"
#include "isa/elf/metadata.h"

namespace lanewise::isa {
namespace {

using namespace llvm::ELF;
using elf::ByteWriter;

// The headers have the file's first page to themselves, so a loaded byte's offset is its address plus this.
constexpr u64 kImageFileOffset = kImagePageBytes;

// The image's sections always exist, even when empty, so that symbols can name them by these numbers.
enum SectionIndex : u16 { Rodata = 1, Text, Data };

// The System V hash, which the loader's symbol lookup uses.
u32 symbol_hash(std::string_view name) {
  u32 hash = 0;
  for (const u8 c : name) {
    hash = (hash << 4) + c;
    hash ^= (hash >> 24) & 0xF0;
  }
  return hash & 0x0FFFFFFF;
}

std::vector<Symbol> all_symbols(const CodeObject& object) {
  std::vector<Symbol> symbols = object.symbols;
  for (const Kernel& kernel : object.kernels) {
    symbols.push_back({kernel.name, Symbol::Kind::Function, kernel.entry, kernel.code_bytes});
    symbols.push_back({kernel.name + std::string(elf::kDescriptorSuffix), Symbol::Kind::Variable, kernel.descriptor,
                       elf::kDescriptorBytes});
  }
  return symbols;
}

std::vector<u8> hash_table(std::span<const Symbol> symbols) {
  const u32 count = symbols.size() + 1;
  std::vector<u32> buckets(count);
  std::vector<u32> chains(count);
  for (u32 i = 1; i < count; ++i) chains[i] = std::exchange(buckets[symbol_hash(symbols[i - 1].name) % count], i);
  ByteWriter out;
  out.put(count);
  out.put(count);
  for (const u32 first : buckets) out.put(first);
  for (const u32 next : chains) out.put(next);
  return std::move(out.bytes);
}

std::vector<u8> metadata_note(const CodeObject& object) {
  constexpr std::string_view kOwner = "AMDGPU";
  const std::string blob = elf::metadata_blob(object);
  ByteWriter out;
  out.put(Elf64_Nhdr{static_cast<u32>(kOwner.size() + 1), static_cast<u32>(blob.size()), NT_AMDGPU_METADATA});
  out.put_string(kOwner);
  out.align(4);
  out.append(blob);
  out.align(4);
  return std::move(out.bytes);
}

class Writer {
 public:
  explicit Writer(const CodeObject& object) : object_(object) {
    file_.bytes.resize(kImageFileOffset);
    section_names_.put_string("");
    sections_.emplace_back();
  }

  std::vector<u8> write() && {
    add_image();
    add_loader_tables();
    for (const auto write_sections : {elf::write_lines, elf::write_facts}) {
      for (const auto& [name, bytes] : write_sections(object_)) add(name, {.sh_type = SHT_PROGBITS}, bytes);
    }
    add_headers();
    return std::move(file_.bytes);
  }

 private:
  u32 add(std::string_view name, Elf64_Shdr header, std::span<const u8> contents) {
    header.sh_name = section_names_.put_string(name);
    header.sh_addralign = std::max<u64>(header.sh_addralign, 1);
    file_.align(header.sh_addralign);
    header.sh_offset = file_.size();
    header.sh_size = contents.size();
    if ((header.sh_flags & SHF_ALLOC) != 0) header.sh_addr = file_.size() - kImageFileOffset;
    file_.append(contents);
    sections_.push_back(header);
    return sections_.size() - 1;
  }

  u32 add_table(std::string_view name, u32 type, std::span<const u8> contents, u32 link = 0, u64 entry_bytes = 0) {
    return add(name,
               {.sh_type = type, .sh_flags = SHF_ALLOC, .sh_link = link, .sh_addralign = 8, .sh_entsize = entry_bytes},
               contents);
  }

  void add_segment(u32 type, u32 flags, u32 first_section, u32 last_section) {
    const Elf64_Shdr& first = sections_[first_section];
    const u64 bytes = sections_[last_section].sh_offset + sections_[last_section].sh_size - first.sh_offset;
    if (bytes == 0) return;
    segments_.push_back({type, flags, first.sh_offset, first.sh_addr, first.sh_addr, bytes, bytes,
                         type == PT_LOAD ? kImagePageBytes : first.sh_addralign});
  }

  void add_image() {
    const std::span<const u8> image = object_.image;
    const u64 data_begin = std::min<u64>(round_up(object_.text_end, kImagePageBytes), image.size());
    const auto add_part = [&](std::string_view name, u64 begin, u64 end, u32 section_flags, u32 segment_flags) {
      constexpr u64 kKernelAlign = 256;
      file_.bytes.resize(kImageFileOffset + begin);
      const Elf64_Shdr header = {.sh_type = SHT_PROGBITS,
                                 .sh_flags = SHF_ALLOC | section_flags,
                                 .sh_addralign = begin % kKernelAlign == 0 ? kKernelAlign : 1};
      const u32 index = add(name, header, image.subspan(begin, end - begin));
      add_segment(PT_LOAD, PF_R | segment_flags, index, index);
    };
    add_part(".rodata", 0, object_.text_begin, 0, 0);
    add_part(".text", object_.text_begin, object_.text_end, SHF_EXECINSTR, PF_X);
    add_part(".data", data_begin, image.size(), SHF_WRITE, PF_W);
  }

  std::vector<u8> symbol_table(std::span<const Symbol> symbols, ByteWriter& names) const {
    ByteWriter table;
    table.put(Elf64_Sym{.st_name = names.put_string("")});
    for (const Symbol& symbol : symbols) {
      const bool is_function = symbol.kind == Symbol::Kind::Function;
      const SectionIndex section = is_function ? Text : symbol.offset <= object_.text_begin ? Rodata : Data;
      Elf64_Sym entry = {names.put_string(symbol.name), 0, STV_PROTECTED, section, symbol.offset, symbol.bytes};
      entry.setBindingAndType(STB_GLOBAL, is_function ? STT_FUNC : STT_OBJECT);
      table.put(entry);
    }
    return std::move(table.bytes);
  }

  // The dynamic table, and a static copy, which is the one that disassemblers read.
  u32 add_symbols(std::string_view name, u32 type, std::span<const u8> table, u32 names) {
    return add(name,
               {.sh_type = type,
                .sh_flags = sections_[names].sh_flags,
                .sh_link = names,
                .sh_info = 1,  // The first global symbol.
                .sh_addralign = 8,
                .sh_entsize = sizeof(Elf64_Sym)},
               table);
  }

  u32 add_relocations(u32 symbols) {
    ByteWriter table;
    for (const Relocation& relocation : object_.relocations) {
      table.put(Elf64_Rela{relocation.offset, R_AMDGPU_RELATIVE64, static_cast<i64>(relocation.target)});
    }
    return add_table(".rela.dyn", SHT_RELA, table.bytes, symbols, sizeof(Elf64_Rela));
  }

  u32 add_dynamic(u32 names, u32 symbols, u32 hash, u32 relocations) {
    ByteWriter table;
    const auto put = [&](i64 tag, u64 value) { table.put(Elf64_Dyn{tag, {value}}); };
    put(DT_SYMTAB, sections_[symbols].sh_addr);
    put(DT_SYMENT, sizeof(Elf64_Sym));
    put(DT_STRTAB, sections_[names].sh_addr);
    put(DT_STRSZ, sections_[names].sh_size);
    put(DT_HASH, sections_[hash].sh_addr);
    put(DT_RELA, sections_[relocations].sh_addr);
    put(DT_RELASZ, sections_[relocations].sh_size);
    put(DT_RELAENT, sizeof(Elf64_Rela));
    put(DT_NULL, 0);
    return add_table(".dynamic", SHT_DYNAMIC, table.bytes, names, sizeof(Elf64_Dyn));
  }

  void add_loader_tables() {
    const std::vector<Symbol> symbols = all_symbols(object_);
    ByteWriter names;
    const std::vector<u8> table = symbol_table(symbols, names);

    file_.align(kImagePageBytes);
    const u32 note =
        add(".note", {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 4}, metadata_note(object_));
    const u32 dynstr = add_table(".dynstr", SHT_STRTAB, names.bytes);
    const u32 dynsym = add_symbols(".dynsym", SHT_DYNSYM, table, dynstr);
    const u32 hash = add_table(".hash", SHT_HASH, hash_table(symbols), dynsym, sizeof(u32));
    const u32 dynamic = add_dynamic(dynstr, dynsym, hash, add_relocations(dynsym));
    add_segment(PT_LOAD, PF_R, note, dynamic);
    add_segment(PT_DYNAMIC, PF_R, dynamic, dynamic);
    add_segment(PT_NOTE, PF_R, note, note);
    add_symbols(".symtab", SHT_SYMTAB, table, add(".strtab", {.sh_type = SHT_STRTAB}, names.bytes));
  }

  void add_headers() {
    constexpr std::string_view kNames = ".shstrtab";
    ByteWriter names = section_names_;
    names.put_string(kNames);
    Elf64_Ehdr header = {
        .e_ident = {0x7F, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, ELFOSABI_AMDGPU_HSA,
                    ELFABIVERSION_AMDGPU_HSA_V5},
        .e_type = ET_DYN,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof(Elf64_Ehdr),
        .e_flags = EF_AMDGPU_MACH_AMDGCN_GFX942 | EF_AMDGPU_FEATURE_XNACK_ANY_V4 | EF_AMDGPU_FEATURE_SRAMECC_ANY_V4,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_shentsize = sizeof(Elf64_Shdr)};
    header.e_shstrndx = add(kNames, {.sh_type = SHT_STRTAB}, names.bytes);
    header.e_phnum = segments_.size();
    header.e_shnum = sections_.size();
    file_.align(8);
    header.e_shoff = file_.size();
    for (const Elf64_Shdr& section : sections_) file_.put(section);
    file_.patch(0, header);
    for (size_t i = 0; i < segments_.size(); ++i) file_.patch(header.e_phoff + i * sizeof(Elf64_Phdr), segments_[i]);
  }

  const CodeObject& object_;
  ByteWriter file_;
  ByteWriter section_names_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Phdr> segments_;
};

}  // namespace

std::vector<u8> write_code_object(const CodeObject& object) { return Writer(object).write(); }

}  // namespace lanewise::isa
