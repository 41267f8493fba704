// Arguments, results and calls. A kernel's arguments are loaded at its start, neighbours together.
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <bit>
#include <set>

#include "codegen/frontend/directed_rounding.h"
#include "codegen/frontend/import/function_importer.h"
#include "isa/print.h"

namespace lanewise::codegen::frontend {
namespace {

using namespace expression;
using ir::kI32;

constexpr u32 kWidestLoad = 16;  // In words, as are the next two.
constexpr u32 kLongestGap = 3;   // Unused, inside one load.
constexpr u32 kMostResultWords = 32;
constexpr u32 kSpareVgprs = 4;  // At a call: the spill carrier, the item ids, the area's address and one to work with.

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

u32 words_in(std::span<const Type> types) {
  u32 words = 0;
  for (const Type type : types) words += type.dwords();
  return words;
}

// Each part starts a new word.
constexpr ir::MemoryAccess kAreaAccess = {.space = ir::AddressSpace::Private, .align = 4};

void store_parts(Value address, std::span<const Value> parts) {
  for (const Value part : parts) {
    address.emitter->make({.op = Op::Store, .memory = kAreaAccess}, Values{address, widened(part)});
    address = address + 4 * part.type().dwords();
  }
}

Values load_parts(Value address, std::span<const Type> types) {
  Values parts;
  for (const Type type : types) {
    const Value loaded =
        address.emitter->make({.op = Op::Load, .type = widened(type), .memory = kAreaAccess}, Values{address});
    parts.push_back(narrowed(loaded, type));
    address = address + 4 * type.dwords();
  }
  return parts;
}

// As constraints. Assembly may leave a value in such a register for a later statement, as llc's callees preserve many.
std::set<std::string> clobbered_registers(const ir::Function& function) {
  std::set<std::string> names;
  for (const ir::Assembly& assembly : function.assembly) {
    for (const auto& [file, dwords, first] : assembly.clobbers) {
      if (!first || (file == isa::Operand::Kind::Sgpr && *first >= isa::kAddressableSgprs)) continue;
      for (u32 i = 0; i < dwords; ++i) names.insert("{" + isa::register_name({file, *first + i}, 1) + "}");
    }
  }
  return names;
}

Value call_keeping_clobbered_registers(Emitter& emitter, Type result, const Values& operands,
                                       const std::string& place) {
  std::vector<AssemblyStatement> restores;
  for (const std::string& name : clobbered_registers(emitter.function())) {
    restores.push_back({.constraints = name,
                        .inputs = emit_assembly(emitter, {.constraints = "=" + name, .output_bits = {32}}, place)});
  }
  const Value value = emitter.make({.op = Op::Call, .type = result}, operands);
  for (const AssemblyStatement& restore : restores) emit_assembly(emitter, restore, place);
  return value;
}

}  // namespace

// How a type of function takes its arguments and gives its result. What the smallest budget has no registers for goes
// through an area of the caller's frame, whose address is then the first argument.
struct FunctionImporter::Passing {
  Types arguments;
  Types results;
  size_t in_registers = 0;  // Of the arguments.
  Type result;              // Of the call; several parts are a vector of words. Void if it is in the area.
  u32 area_bytes = 0;
};

FunctionImporter::Passing FunctionImporter::passing_for(llvm::FunctionType* type) const {
  const LlvmUnit& unit = module_.unit;
  u32 budget = isa::max_vgprs_for(unit.target, unit.target.wave_slots_per_simd);
  if (unit.options.max_vgprs != 0) budget = std::min(budget, unit.options.max_vgprs);
  const u32 room = std::max(budget, kSpareVgprs + 2) - kSpareVgprs;

  Passing passing{.results = types_of(type->getReturnType())};
  for (llvm::Type* parameter : type->params()) passing.arguments.append(types_of(parameter));
  u32 words = 0;
  for (const Type part : passing.arguments) passing.in_registers += (words += part.dwords()) <= room ? 1 : 0;
  passing.area_bytes = 4 * words_in(std::span(passing.arguments).subspan(passing.in_registers));
  if (words = words_in(passing.results); words > std::min(room, kMostResultWords)) {
    passing.area_bytes = std::max(passing.area_bytes, 4 * words);
  } else if (words != 0) {
    passing.result = passing.results.size() == 1 ? widened(passing.results[0]) : kI32.vector(words);
  }
  return passing;
}

void FunctionImporter::receive_arguments() {
  if (source_.isVarArg()) refuse("a variadic function");
  const Passing passing = passing_for(source_.getFunctionType());
  function_.result = passing.result;
  const auto receive = [&](Type type) {
    function_.params.push_back(widened(type));
    return narrowed(input(Op::Param, widened(type), function_.params.size() - 1), type);
  };
  const Value area = passing.area_bytes != 0 ? receive(kI32) : Value();
  Values received;
  for (const Type type : std::span(passing.arguments).first(passing.in_registers)) received.push_back(receive(type));
  received.append(load_parts(area, std::span(passing.arguments).subspan(passing.in_registers)));
  const Value* next = received.begin();
  for (const llvm::Argument& argument : source_.args()) {
    const size_t count = types_of(argument.getType()).size();
    values_[&argument].assign(next, next + count);
    next += count;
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

// The operand of the Return, if it has one.
Values FunctionImporter::give_result(const llvm::Value* value) {
  const Values all = parts(value);
  if (all.empty()) return {};
  if (function_.result.is_void()) {
    store_parts(input(Op::Param, kI32, 0), all);
    return {};
  }
  if (all.size() == 1) return {widened(all[0])};
  Values words;
  for (const Value part : all) words.append(BitString(Integer(part)).split(part.type().dwords(), 32, kI32));
  return {build(words)};
}

Values FunctionImporter::import_call(const llvm::CallInst& call) {
  if (call.isInlineAsm()) return import_inline_assembly(call);
  const llvm::Function* callee = call.getCalledFunction();
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
    if (auto result = float_intrinsic(*intrinsic, intrinsic->getIntrinsicID())) return *result;
    for (const auto family : {&FunctionImporter::integer_intrinsic, &FunctionImporter::rounding_intrinsic,
                              &FunctionImporter::reduction_intrinsic, &FunctionImporter::other_intrinsic,
                              &FunctionImporter::launch_intrinsic, &FunctionImporter::wave_intrinsic,
                              &FunctionImporter::machine_intrinsic, &FunctionImporter::assembly_intrinsic,
                              &FunctionImporter::buffer_intrinsic, &FunctionImporter::matrix_intrinsic}) {
      if (auto result = (this->*family)(*intrinsic)) return *result;
    }
    refuse("the intrinsic " + callee->getName().str());
  }

  Values arguments;
  for (const llvm::Value* argument : call.args()) {
    for (const Value part : parts(argument)) arguments.push_back(widened(part));
  }
  if (const auto directed = callee != nullptr ? directed_operation(*callee) : std::nullopt) {
    const RoundingScope scope(emitter_, directed->rounding);
    return {emitter_.make({.op = directed->op, .type = types_of(call.getType()).front()}, arguments)};
  }
  if (call.getFunctionType()->isVarArg()) refuse("a call to a variadic function");
  if (callee != nullptr && is_kernel(*callee)) refuse("a call to a kernel that cannot be inlined");
  return call_function(call, arguments);
}

Value FunctionImporter::call_area(u32 bytes) {
  if (bytes > call_area_bytes_) call_area_offset_ = grow_frame(call_area_bytes_ = bytes, 4);
  return emitter_.make(Op::FrameAddress, kI32, {}, call_area_offset_);
}

Values FunctionImporter::call_function(const llvm::CallInst& call, const Values& arguments) {
  const Passing passing = passing_for(call.getFunctionType());
  const Value area = passing.area_bytes != 0 ? call_area(passing.area_bytes) : Value();
  Values operands = {scalar(call.getCalledOperand())};
  if (area) operands.push_back(area);
  operands.append(arguments.begin(), arguments.begin() + passing.in_registers);
  store_parts(area, std::span(arguments).subspan(passing.in_registers));
  const Value packed_result =
      call_keeping_clobbered_registers(emitter_, passing.result, operands, module_.unit.place_of(call));

  if (passing.result.is_void()) return load_parts(area, passing.results);
  if (passing.results.size() == 1) return {narrowed(packed_result, passing.results[0])};
  BitString bits;
  bits.append(packed_result);
  Values result;
  u32 word = 0;
  for (const Type type : passing.results) {
    result.push_back(bits.slice(word * 32, type.bits(), type));
    word += type.dwords();
  }
  return result;
}

}  // namespace lanewise::codegen::frontend
