// Arguments, results and calls. A kernel's arguments are loaded at its start, neighbours together.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <bit>
#include <set>

#include "codegen/frontend/directed_rounding.h"
#include "codegen/frontend/import/function_importer.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kI32;

constexpr u32 kWidestLoad = 16;  // In words, as are the next two.
constexpr u32 kLongestGap = 3;   // Unused, inside one load.
constexpr u32 kMostResultWords = 32;

// A register holds no less than a word, and a boolean is not a lane mask across a call.
Value widened(Value part) { return part.type().is_bool() ? resize(part, kI32) : part; }
Type widened(Type type) { return type.is_bool() ? kI32 : type; }
Value narrowed(Value part, Type type) { return type.is_bool() ? resize(part, type) : part; }

struct WordRun {
  u32 first = 0;
  u32 count = 0;
};

// Scalar loads take a power of two words. Starting at an even one keeps a pointer in an aligned pair of registers.
std::vector<WordRun> cover(const std::set<u32>& words, u32 limit) {
  std::vector<WordRun> runs;
  for (auto next = words.begin(); next != words.end();) {
    const u32 first = *next & ~1U;
    u32 last = *next;
    for (auto word = next; word != words.end() && *word < first + kWidestLoad && *word <= last + kLongestGap + 1;
         ++word)
      last = *word;
    WordRun run{first, std::bit_ceil(last - first + 1)};
    if (first + run.count > limit || run.count - (last - first + 1) > run.count / 4) run.count /= 2;
    if (last == *next || first + run.count <= *next) run = {*next, 1};
    runs.push_back(run);
    next = words.lower_bound(run.first + run.count);
  }
  return runs;
}

bool is_only_comments(llvm::StringRef text) {
  return llvm::all_of(llvm::split(text, '\n'), [](llvm::StringRef line) {
    line = line.trim();
    return line.empty() || line.starts_with(";") || line.starts_with("//");
  });
}

}  // namespace

void FunctionImporter::receive_arguments() {
  if (source_.isVarArg()) refuse("a variadic function");
  function_.result = result_type(source_.getReturnType());
  for (const llvm::Argument& argument : source_.args()) {
    Values received;
    for (const Type type : types_of(argument.getType())) {
      received.push_back(narrowed(input(Op::Param, widened(type), function_.params.size()), type));
      function_.params.push_back(widened(type));
    }
    values_[&argument] = std::move(received);
  }
}

// Where a plain load reads the arguments, if that is known.
std::optional<u32> FunctionImporter::kernarg_offset(const llvm::LoadInst& load) const {
  const llvm::Value* base = load.getPointerOperand();
  if (!function_.kernel || !load.isSimple() || load.getType()->isAggregateType() ||
      space_of(*base) != ir::AddressSpace::Constant) {
    return std::nullopt;
  }
  llvm::APInt offset(64, 0);
  base = base->stripAndAccumulateConstantOffsets(layout_, offset, true);
  const auto* argument = llvm::dyn_cast<llvm::Argument>(base);
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(base);
  if (argument != nullptr && argument->hasByRefAttr()) {
    offset += function_.kernel->args[argument->getArgNo()].offset;
  } else if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::amdgcn_implicitarg_ptr) {
    offset += function_.kernel->implicit_arg_offset;
  } else {
    return std::nullopt;
  }
  const bool is_inside = !offset.isNegative() && offset.getZExtValue() + layout_.getTypeStoreSize(load.getType()) <=
                                                     function_.kernel->kernarg_bytes;
  return is_inside ? std::optional<u32>(offset.getZExtValue()) : std::nullopt;
}

void FunctionImporter::load_kernel_arguments() {
  const ir::KernelInterface& kernel = *function_.kernel;
  std::set<u32> words;
  const auto want = [&](u32 offset, llvm::Type* type) {
    for (u32 word = offset / 4; word * 4 < offset + layout_.getTypeStoreSize(type); ++word) words.insert(word);
  };
  const auto used = llvm::make_filter_range(
      source_.args(), [](const llvm::Argument& a) { return !a.use_empty() && !a.hasByRefAttr(); });
  for (const llvm::Argument& argument : used) {
    if (!argument.getType()->isAggregateType()) want(kernel.args[argument.getArgNo()].offset, argument.getType());
  }
  // A later block's loads stay there, to keep their registers free until then.
  for (const llvm::Instruction& instruction : source_.getEntryBlock()) {
    const auto* read = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (const auto offset = read != nullptr ? kernarg_offset(*read) : std::nullopt) want(*offset, read->getType());
  }
  for (const WordRun run : cover(words, kernel.kernarg_bytes / 4)) {
    const Values loaded = load_kernargs(
        run.first * 4, llvm::FixedVectorType::get(llvm::Type::getInt32Ty(source_.getContext()), run.count));
    for (u32 i = 0; i < run.count; ++i) kernarg_words_[run.first + i] = loaded[i].id;
  }

  for (const llvm::Argument& argument : source_.args()) {
    if (argument.use_empty()) continue;
    const u32 offset = kernel.args[argument.getArgNo()].offset;
    Values value = argument.hasByRefAttr()                 ? Values{kernarg_address(offset)}
                   : argument.getType()->isAggregateType() ? load_kernargs(offset, argument.getType())
                                                           : read_kernargs(offset, argument.getType());
    values_[&argument] = std::move(value);
  }
}

Value FunctionImporter::kernarg_address(u32 offset) {
  return binary(Op::Add, special(ir::Special::KernargPointer), offset, ir::PointerAdd | ir::NoUnsignedWrap);
}

Values FunctionImporter::load_kernargs(u32 offset, llvm::Type* type) {
  const u8 align = llvm::commonAlignment(llvm::Align(16), offset).value();
  return load(kernarg_address(offset), type, {.space = ir::AddressSpace::Constant, .align = align, .invariant = true});
}

// From whole words: those loaded at the start, or else new ones.
Values FunctionImporter::read_kernargs(u32 offset, llvm::Type* type) {
  const u32 first = offset / 4;
  const u32 count = ceil_div(offset + layout_.getTypeStoreSize(type), 4) - first;
  Values words;
  for (u32 word = first; word < first + count && kernarg_words_.contains(word); ++word)
    words.push_back(emitter_.value(kernarg_words_[word]));
  if (words.size() < count)
    words = load_kernargs(first * 4, llvm::FixedVectorType::get(llvm::Type::getInt32Ty(source_.getContext()), count));
  BitString bits;
  for (const Value word : words) bits.append(word);
  return from_bits(bits, offset % 4 * 8, type);
}

// A result of several parts is a vector of words, with each part starting a new one.
Type FunctionImporter::result_type(llvm::Type* type) const {
  const Types types = types_of(type);
  if (types.size() <= 1) return types.empty() ? ir::kVoid : widened(types[0]);
  u32 words = 0;
  for (const Type part : types) words += part.dwords();
  if (words > kMostResultWords) refuse("a result as large as " + text_of(*type));
  return kI32.vector(words);
}

Value FunctionImporter::pack_result(const llvm::Value* value) {
  const Values all = parts(value);
  if (all.size() == 1) return widened(all[0]);
  Values words;
  for (const Value part : all) words.append(BitString(Integer(part)).split(part.type().dwords(), 32, kI32));
  return build(words);
}

Values FunctionImporter::import_call(const llvm::CallInst& call) {
  if (call.isInlineAsm()) return import_inline_assembly(call);
  const llvm::Function* callee = call.getCalledFunction();
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
    if (auto result = float_intrinsic(*intrinsic, intrinsic->getIntrinsicID())) return *result;
    for (const auto family : {&FunctionImporter::integer_intrinsic, &FunctionImporter::rounding_intrinsic,
                              &FunctionImporter::reduction_intrinsic, &FunctionImporter::other_intrinsic,
                              &FunctionImporter::launch_intrinsic, &FunctionImporter::wave_intrinsic,
                              &FunctionImporter::machine_intrinsic}) {
      if (auto result = (this->*family)(*intrinsic)) return *result;
    }
    refuse("the intrinsic " + callee->getName().str());
  }

  Values operands;
  for (const llvm::Value* argument : call.args()) {
    for (const Value part : parts(argument)) operands.push_back(widened(part));
  }
  if (const auto directed = callee != nullptr ? directed_operation(*callee) : std::nullopt) {
    const RoundingScope scope(emitter_, directed->rounding);
    return {emitter_.make({.op = directed->op, .type = result_type(call.getType())}, operands)};
  }
  if (call.getFunctionType()->isVarArg()) refuse("a call to a variadic function");
  if (callee != nullptr && is_kernel(*callee)) refuse("a call to a kernel that cannot be inlined");
  operands.insert(operands.begin(), scalar(call.getCalledOperand()));
  const Value packed_result = emitter_.make({.op = Op::Call, .type = result_type(call.getType())}, operands);

  const Types types = types_of(call.getType());
  if (types.size() <= 1) return types.empty() ? Values() : Values{narrowed(packed_result, types[0])};
  BitString bits;
  bits.append(packed_result);
  Values result;
  u32 word = 0;
  for (const Type type : types) {
    result.push_back(bits.slice(word * 32, type.bits(), type));
    word += type.dwords();
  }
  return result;
}

// Assembly without instructions only hides values from the optimiser, or pins accesses in place.
Values FunctionImporter::import_inline_assembly(const llvm::CallInst& call) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  if (!is_only_comments(assembly.getAsmString())) {
    refuse(fmt::format("inline assembly (\"{}\")",
                       llvm::StringRef(assembly.getAsmString()).trim().split('\n').first.str()));
  }
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  Values result;
  for (const llvm::InlineAsm::ConstraintInfo& constraint : constraints) {
    if (constraint.Type == llvm::InlineAsm::isClobber && llvm::is_contained(constraint.Codes, "{memory}")) {
      emitter_.make(Op::WaveBarrier, ir::kVoid);
    }
    if (constraint.Type != llvm::InlineAsm::isOutput || constraint.isIndirect) continue;
    if (!constraint.hasMatchingInput()) refuse("inline assembly with an output that is not tied to an input");
    const auto before = llvm::ArrayRef(constraints).take_front(constraint.MatchingInput);
    result.append(parts(call.getArgOperand(llvm::count_if(before, [](const auto& other) { return other.hasArg(); }))));
  }
  const auto has_type = [](Value part, Type type) { return part.type() == type; };
  if (!std::ranges::equal(result, types_of(call.getType()), has_type))
    refuse("inline assembly that ties values of different types");
  return result;
}

}  // namespace lanewise::codegen::frontend
