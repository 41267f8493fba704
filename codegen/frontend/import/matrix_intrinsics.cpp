// llvm.amdgcn.mfma and llvm.amdgcn.smfmac.
#include <llvm/Support/Regex.h>

#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;

// The intrinsic's name lacks the number of blocks, which follows from the size of the result.
isa::Opcode matrix_opcode(const llvm::IntrinsicInst& call) {
  static const llvm::Regex kName(R"(^llvm\.amdgcn\.(s?mfmac?)\.([fi][0-9]+)\.(([0-9]+)x[0-9]+x[0-9]+)\.?(.*)$)");
  llvm::SmallVector<llvm::StringRef> match;
  if (!kName.match(call.getCalledFunction()->getName(), &match)) return nullptr;
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(call.getType());
  const u32 side = std::stoul(match[4].str());
  const u32 blocks = (vector != nullptr ? vector->getNumElements() : 1) * isa::kMaxWaveSize / (side * side);
  match[5].consume_back(".1k");
  std::string factors = match[5].str();
  std::ranges::replace(factors, '.', '_');
  return isa::find_opcode(fmt::format("v_{}_{}_{}{}_{}", match[1].str(), match[2].str(), match[3].str(),
                                      blocks > 1 ? fmt::format("_{}b", blocks) : "", factors));
}

}  // namespace

std::optional<Values> FunctionImporter::matrix_intrinsic(const llvm::IntrinsicInst& call) {
  const isa::Opcode opcode = matrix_opcode(call);
  if (opcode == nullptr) return std::nullopt;
  if (const u32 lanes = module_.unit.target.wave_size; lanes != isa::kMaxWaveSize) {
    module_.unit.refuse(call, "{} needs waves of 64 lanes, but cu.wave_size is {}", opcode->name, lanes);
  }
  const auto words = [&](u32 index) { return as_words(bits_of(call.getArgOperand(index))); };
  const bool is_sparse = opcode->matrix.sparse;
  Values operands = {words(0), words(1), words(2)};
  if (is_sparse) operands.insert(operands.begin() + 2, words(3));

  const u32 first = operands.size();
  const u64 bits = (immediate(call, first) & 7) * ir::MachineCbsz |
                   (immediate(call, first + 1) & 15) * ir::MachineAbid |
                   (is_sparse ? 0 : immediate(call, first + 2) & 7) * ir::MachineBlgp;
  BitString result;
  result.append(
      emitter_.make({.op = Op::Machine, .type = operands.back().type(), .imm = bits, .opcode = opcode}, operands));
  return from_bits(result, 0, call.getType());
}

}  // namespace lanewise::codegen::frontend
