#include "codegen/late/assembler.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <llvm-c/Target.h>
#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>

#include <memory>

#include "isa/error.h"

namespace lanewise::codegen::late {
namespace {

constexpr const char* kTriple = "amdgcn-amd-amdhsa";

template <class T>
std::unique_ptr<T> owned(T* object) {
  return std::unique_ptr<T>(object);
}

const llvm::Target& find_target() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(kTriple, error);
  if (target == nullptr) internal_error("{}", error);
  return *target;
}

struct Description {
  const llvm::Target& target = find_target();
  llvm::Triple triple{kTriple};
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers{target.createMCRegInfo(kTriple)};
  std::unique_ptr<llvm::MCAsmInfo> syntax{target.createMCAsmInfo(*registers, kTriple, options)};
  std::unique_ptr<llvm::MCSubtargetInfo> processor{target.createMCSubtargetInfo(kTriple, "gfx942", "")};
  std::unique_ptr<llvm::MCInstrInfo> instructions{target.createMCInstrInfo()};
};

void note_error(const llvm::SMDiagnostic& diagnostic, void* first_error) {
  auto& text = *static_cast<std::string*>(first_error);
  if (diagnostic.getKind() != llvm::SourceMgr::DK_Error || !text.empty()) return;
  text = fmt::format("{}: {}", diagnostic.getMessage().str(), diagnostic.getLineContents().trim().str());
}

llvm::SmallString<0> object_file(const std::string& text, std::string_view place) {
  static const Description gfx942;
  const llvm::Target& target = gfx942.target;
  std::string error;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text), {});
  sources.setDiagHandler(note_error, &error);
  llvm::MCContext context(gfx942.triple, gfx942.syntax.get(), gfx942.registers.get(), gfx942.processor.get(), &sources,
                          &gfx942.options);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic& diagnostic, auto&&...) { note_error(diagnostic, &error); });
  const auto layout = owned(target.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(layout.get());

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  auto backend = owned(target.createMCAsmBackend(*gfx942.processor, *gfx942.registers, gfx942.options));
  auto writer = backend->createObjectWriter(stream);
  const auto streamer = owned(target.createMCObjectStreamer(
      gfx942.triple, context, std::move(backend), std::move(writer),
      owned(target.createMCCodeEmitter(*gfx942.instructions, context)), *gfx942.processor));
  const auto parser = owned(llvm::createMCAsmParser(sources, context, *streamer, *gfx942.syntax));
  const auto own_parser =
      owned(target.createMCAsmParser(*gfx942.processor, *parser, *gfx942.instructions, gfx942.options));
  parser->setTargetParser(*own_parser);
  if (parser->Run(false) || !error.empty()) bad_input("{}: in inline assembly: {}", place, error);
  return object;
}

}  // namespace

std::vector<u8> assemble_text(const std::string& text, std::string_view place) {
  const llvm::SmallString<0> object = object_file(text, place);
  const std::unique_ptr<LLVMOpaqueMemoryBuffer, decltype(&LLVMDisposeMemoryBuffer)> buffer(
      LLVMCreateMemoryBufferWithMemoryRange(object.data(), object.size(), "", 0), LLVMDisposeMemoryBuffer);
  char* error = nullptr;
  const std::unique_ptr<LLVMOpaqueBinary, decltype(&LLVMDisposeBinary)> binary(
      LLVMCreateBinary(buffer.get(), nullptr, &error), LLVMDisposeBinary);
  if (!binary) internal_error("{}: {}", place, error);
  const std::unique_ptr<LLVMOpaqueSectionIterator, decltype(&LLVMDisposeSectionIterator)> section(
      LLVMObjectFileCopySectionIterator(binary.get()), LLVMDisposeSectionIterator);

  std::vector<u8> code;
  for (; LLVMObjectFileIsSectionIteratorAtEnd(binary.get(), section.get()) == 0; LLVMMoveToNextSection(section.get())) {
    const llvm::StringRef name = LLVMGetSectionName(section.get());
    if (name == ".rela.text" || name == ".rel.text") {
      bad_input("{}: inline assembly that refers to a symbol outside its own statement is not supported", place);
    }
    if (name != ".text") continue;
    const char* start = LLVMGetSectionContents(section.get());
    code.assign(start, start + LLVMGetSectionSize(section.get()));
  }
  return code;
}

}  // namespace lanewise::codegen::late
