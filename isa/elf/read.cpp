// Reads a linked gfx942 code object of version 4, 5 or 6, trusting nothing in it.
#include <llvm/Object/ELF.h>

#include <algorithm>
#include <map>

#include "isa/code_object.h"
#include "isa/elf/bytes.h"
#include "isa/elf/descriptor.h"
#include "isa/elf/extra_sections.h"
#include "isa/elf/metadata.h"
#include "isa/error.h"

namespace lanewise::isa {
namespace {

using namespace llvm::ELF;
using File = llvm::object::ELF64LEFile;
using Section = File::Elf_Shdr;
using ElfSymbol = File::Elf_Sym;

constexpr u64 kMaxImageBytes = u64{1} << 32;
constexpr u64 kMaxGapBytes = 16 << 20;

template <class T>
T checked(llvm::Expected<T> value) {
  if (!value) bad_input("{}", llvm::toString(value.takeError()));
  return std::move(*value);
}

void check_header(const File::Elf_Ehdr& header) {
  if (header.getFileClass() != ELFCLASS64 || header.getDataEncoding() != ELFDATA2LSB || header.e_machine != EM_AMDGPU ||
      header.e_ident[EI_OSABI] != ELFOSABI_AMDGPU_HSA) {
    bad_input("an ELF file, but no code object for an AMD GPU (amdgcn-amd-amdhsa)");
  }
  if (header.e_type != ET_DYN) bad_input("not linked; try ld.lld -shared");
  const u32 abi = header.e_ident[EI_ABIVERSION];
  if (abi < ELFABIVERSION_AMDGPU_HSA_V4 || abi > ELFABIVERSION_AMDGPU_HSA_V6) {
    bad_input("code object version {} is unsupported; try 4, 5 or 6", abi + 2);
  }
  const u32 machine = header.e_flags & EF_AMDGPU_MACH;
  if (machine != EF_AMDGPU_MACH_AMDGCN_GFX942) bad_input("built for GPU {:#x}; compile it for gfx942", machine);
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : file_(checked(File::create(bytes))) {
    check_header(file_.getHeader());
    sections_ = checked(file_.sections());
  }

  CodeObject read() && {
    for (const Section& section : sections_) load(section);
    // Every word of the text is decoded, so a small file must not stand for a vast one.
    if (object_.text_end - object_.text_begin > file_.getBufSize())
      bad_input("its code spans more bytes than the file");
    for_each_section(SHT_SYMTAB, &Reader::read_symbols);
    for_each_section(SHT_DYNSYM, &Reader::read_symbols);
    for_each_section(SHT_RELA, &Reader::read_relocations);
    for_each_section(SHT_NOTE, &Reader::read_notes);
    if (!has_metadata_) bad_input("no AMDGPU metadata note; assembly needs an .amdgpu_metadata block");
    elf::read_lines(unloaded_, object_);
    elf::read_facts(unloaded_, object_);
    return std::move(object_);
  }

 private:
  void for_each_section(u32 type, void (Reader::*read_section)(const Section&)) {
    for (const Section& section : sections_) {
      if (section.sh_type == type) (this->*read_section)(section);
    }
  }

  bool in_image(u64 offset, u64 bytes) const {
    return offset <= object_.image.size() && bytes <= object_.image.size() - offset;
  }

  // The image leaves out the tables that only a loader reads, so it is the same before writing and after reading.
  void load(const Section& section) {
    const std::string_view name = checked(file_.getSectionName(section));
    const bool is_loaded = (section.sh_flags & SHF_ALLOC) != 0;
    if (is_loaded && (section.sh_type == SHT_REL || section.sh_type == SHT_RELR)) {
      bad_input("{}: only RELA relocations are supported", name);
    }
    if (section.sh_type == SHT_INIT_ARRAY) bad_input("{}: device constructors are unsupported", name);
    if (section.sh_type != SHT_PROGBITS && section.sh_type != SHT_NOBITS) return;
    const llvm::ArrayRef<u8> contents =
        section.sh_type == SHT_PROGBITS ? checked(file_.getSectionContents(section)) : llvm::ArrayRef<u8>();
    if (!is_loaded) {
      if ((section.sh_flags & SHF_COMPRESSED) != 0) bad_input("{} is compressed; build without -gz", name);
      unloaded_[name] = {contents.data(), contents.size()};
      return;
    }
    const u64 begin = section.sh_addr;
    const u64 end = begin + section.sh_size;
    if (end < begin || end > kMaxImageBytes) bad_input("{} ends beyond the 4 GiB that an image may span", name);
    if (begin > object_.image.size() + kMaxGapBytes) bad_input("{} lies far from the sections before it", name);
    object_.image.resize(std::max<u64>(object_.image.size(), end));
    std::ranges::copy(contents, object_.image.data() + begin);
    if ((section.sh_flags & SHF_EXECINSTR) != 0 && begin != end) {
      object_.text_begin = object_.text_end == 0 ? begin : std::min(object_.text_begin, begin);
      object_.text_end = std::max(object_.text_end, end);
    }
  }

  void read_symbols(const Section& table) {
    const llvm::StringRef names = checked(file_.getStringTableForSymtab(table));
    for (const ElfSymbol& entry : checked(file_.symbols(&table))) {
      if (entry.isUndefined() || entry.isAbsolute()) continue;
      const std::string_view name = checked(entry.getName(names));
      const bool is_function = entry.getType() == STT_FUNC;
      if (!is_function && entry.getType() != STT_OBJECT) continue;
      if (!in_image(entry.st_value, entry.st_size)) bad_input("symbol {} lies outside the image", name);
      if (!symbol_offsets_.try_emplace(name, entry.st_value).second) continue;
      object_.symbols.push_back({std::string(name), is_function ? Symbol::Kind::Function : Symbol::Kind::Variable,
                                 entry.st_value, entry.st_size});
    }
  }

  void read_relocations(const Section& table) {
    if ((table.sh_flags & SHF_ALLOC) == 0) return;  // The linker has applied these.
    for (const File::Elf_Rela& entry : checked(file_.relas(table))) {
      const u32 type = entry.getType(false);
      if (type == R_AMDGPU_NONE) continue;
      if (type != R_AMDGPU_RELATIVE64 && type != R_AMDGPU_ABS64) {
        bad_input("relocation {} is unsupported", std::string_view(file_.getRelocationTypeName(type)));
      }
      if (!in_image(entry.r_offset, sizeof(u64))) bad_input("a relocation lies outside the image");
      const u64 base = type == R_AMDGPU_ABS64 ? symbol_value(table, entry) : 0;
      object_.relocations.push_back({entry.r_offset, base + entry.r_addend});
    }
  }

  u64 symbol_value(const Section& relocations, const File::Elf_Rela& entry) const {
    const Section& table = *checked(file_.getSection(relocations.sh_link));
    const ElfSymbol* symbol = checked(file_.getRelocationSymbol(entry, &table));
    if (symbol == nullptr) bad_input("an R_AMDGPU_ABS64 relocation names no symbol");
    if (symbol->isUndefined()) {
      const std::string_view name = checked(symbol->getName(checked(file_.getStringTableForSymtab(table))));
      bad_input("{} is used but not defined", name);
    }
    return symbol->st_value;
  }

  void read_notes(const Section& section) {
    // This also bounds the section: the note iterator's own check can overflow.
    if (checked(file_.getSectionContents(section)).empty()) return;
    std::vector<std::string_view> blobs;
    llvm::Error error = llvm::Error::success();
    for (const File::Elf_Note& note : file_.notes(section, error)) {
      if (note.getName() != "AMDGPU" || note.getType() != NT_AMDGPU_METADATA) continue;
      blobs.push_back(note.getDescAsStringRef(4));
    }
    if (error) bad_input("{}", llvm::toString(std::move(error)));
    for (const std::string_view blob : blobs) {
      has_metadata_ = true;
      size_t next = object_.kernels.size();
      for (const std::string& symbol : elf::read_metadata(blob, object_)) locate(object_.kernels[next++], symbol);
    }
  }

  void locate(Kernel& kernel, const std::string& descriptor_symbol) {
    const auto descriptor = symbol_offsets_.find(descriptor_symbol);
    if (descriptor == symbol_offsets_.end()) bad_input("kernel {}: no symbol {}", kernel.name, descriptor_symbol);
    kernel.descriptor = descriptor->second;
    elf::read_descriptor(object_.image, kernel);
    if (kernel.entry < object_.text_begin || kernel.entry >= object_.text_end || kernel.entry % 4 != 0) {
      bad_input("kernel {}: its entry is no instruction of the text", kernel.name);
    }
    const auto is_entry = [&](const Symbol& symbol) { return symbol.offset == kernel.entry; };
    const auto entry = std::ranges::find_if(object_.symbols, is_entry);
    const u64 rest = object_.text_end - kernel.entry;  // Hand-written assembly often gives no size.
    kernel.code_bytes = entry != object_.symbols.end() && entry->bytes != 0 ? std::min(entry->bytes, rest) : rest;
    std::erase_if(object_.symbols,
                  [&](const Symbol& symbol) { return is_entry(symbol) || symbol.name == descriptor_symbol; });
  }

  File file_;
  File::Elf_Shdr_Range sections_;
  elf::SectionContents unloaded_;
  std::map<std::string_view, u64> symbol_offsets_;
  bool has_metadata_ = false;
  CodeObject object_;
};

}  // namespace

CodeObject read_code_object(std::span<const u8> elf, std::string_view name) {
  if (!elf::as_text(elf).starts_with(ElfMagic)) bad_input("{}: not an ELF file", name);
  const std::vector<u8> aligned(elf.begin(), elf.end());  // LLVM reads its tables in place.
  try {
    return Reader(elf::as_text(aligned)).read();
  } catch (const Error& error) {
    bad_input("{}: {}", name, error.what());
  }
}

}  // namespace lanewise::isa
