// Prints a program as LLVM IR. LLVM's parser declares the intrinsics.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "tests/fuzz/operations.h"
#include "tests/fuzz/program.h"
#include "tests/fuzz/ssa.h"

namespace lanewise::fuzz {
namespace {

using Kind = Statement::Kind;

constexpr std::string_view kBases[] = {"%input", "%output", "%private", "%lds"};  // By Space.
constexpr std::string_view kRoundings[] = {"dynamic", "upward", "downward", "towardzero"};

template <class Text>
std::string list(size_t count, Text text_at) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ", ") + text_at(i);
  return text;
}

std::string spell(Type type) {
  if (type.count > 1) return fmt::format("<{} x {}>", type.count, spell(type.element()));
  if (!type.is_float) return fmt::format("i{}", type.bits);
  return type.bits == 16 ? "half" : type.bits == 32 ? "float" : "double";
}

std::string spell_number(Type type, u64 bits) {
  if (!type.is_float) return std::to_string(bits);
  if (type.bits == 16) return fmt::format("0xH{:04X}", bits);
  return fmt::format("0x{:016X}", type.bits == 64 ? bits : std::bit_cast<u64>(double{std::bit_cast<float, u32>(bits)}));
}

// An undefined value's leftover bits choose between LLVM's two kinds.
std::string spell(Type type, const Value& value) {
  const auto element = [&](u32 i) -> std::string {
    if (value.has(i)) return spell_number(type, value.elements[i]);
    return value.elements[i] % 2 == 0 ? "poison" : "undef";
  };
  if (type.count == 1 || value.defined == 0) return element(0);
  return "<" + list(type.count, [&](u32 i) { return spell(type.element()) + " " + element(i); }) + ">";
}

// The spaces that a function or its callees touch.
u32 spaces_of(const Program& program, u32 function) {
  u32 spaces = 0;
  for (const Block& block : program.functions[function].blocks) {
    for (const Statement& statement : block.statements) {
      if (statement.is_access()) spaces |= 1 << static_cast<u32>(statement.space);
      if (statement.kind == Kind::Call) spaces |= spaces_of(program, statement.callee);
    }
  }
  return spaces;
}

bool includes(u32 spaces, Space space) { return (spaces >> static_cast<u32>(space) & 1) != 0; }

class Printer {
 public:
  Printer(const Program& program, u32 index, std::string& text)
      : program_(program), index_(index), function_(program.functions[index]), ssa_(function_), text_(text) {}

  void print() {
    index_ == 0 ? print_kernel_start() : print_function_start();
    for (u32 block = 0; block < function_.blocks.size(); ++block) {
      if (ssa_.block(block).is_reachable) print_block(block);
    }
    text_ += "}\n";
  }

 private:
  template <class... Args>
  void line(fmt::format_string<const Args&...> format, const Args&... args) {
    text_ += "  " + fmt::vformat(format, fmt::make_format_args(args...)) + "\n";
  }

  std::string pointer(Space space) const {
    const int numbers[] = {program_.input_is_constant ? 4 : 1, 1, 5, 3};
    return fmt::format("ptr addrspace({})", numbers[static_cast<u32>(space)]);
  }

  std::string base(Space space) const { return fmt::format("{} {}", pointer(space), kBases[static_cast<u32>(space)]); }

  std::string name(Ssa::Id id) const {
    id = ssa_.resolve(id);
    if (id >= function_.variables.size() || std::ranges::count(function_.params, id) != 0) {
      return fmt::format("%v{}", id);
    }
    return spell(function_.type_of(id), function_.variables[id].initial);
  }

  std::string typed(Var variable, Ssa::Id id) const { return spell(function_.type_of(variable)) + " " + name(id); }

  // A callee is given the spaces that it needs, after its own arguments.
  std::string with_bases(std::string arguments, u32 callee) const {
    const u32 spaces = spaces_of(program_, callee);
    for (const Space space : {Space::Input, Space::Output, Space::Private, Space::Lds}) {
      if (includes(spaces, space)) arguments += (arguments.empty() ? "" : ", ") + base(space);
    }
    return arguments;
  }

  std::string params() const {
    return list(function_.params.size(), [&](u32 i) { return typed(function_.params[i], function_.params[i]); });
  }

  std::string_view strictness() const { return program_.rounding == Rounding::Default ? "" : " strictfp"; }

  void pad_frame() {
    if (program_.frame_padding == 0) return;
    line("%padding = alloca [{} x i8], align 16, addrspace(5)", program_.frame_padding);
    line("store volatile i32 0, ptr addrspace(5) %padding");
  }

  void print_function_start() {
    text_ += fmt::format("define internal {} @f{}({}) noinline{} {{\nb0:\n", spell(function_.type_of(function_.result)),
                         index_, with_bases(params(), index_), strictness());
    pad_frame();
  }

  void print_kernel_start() {
    const u32 spaces = spaces_of(program_, 0);
    if (includes(spaces, Space::Lds)) {
      text_ += fmt::format("@shared = internal addrspace(3) global [{} x i8] poison, align 16\n",
                           program_.group_size * kArrayBytes);
    }
    text_ += fmt::format(
        "define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %outputs, {} noalias readonly %input{}{}) "
        "\"amdgpu-flat-work-group-size\"=\"1,{}\"{} {{\nb0:\n",
        pointer(Space::Input), function_.params.empty() ? "" : ", ", params(), program_.group_size, strictness());
    pad_frame();
    if (includes(spaces, Space::Private)) line("%private = alloca [{} x i8], align 16, addrspace(5)", kArrayBytes);
    line("%item = call i32 @llvm.amdgcn.workitem.id.x()");
    if (program_.rounding != Rounding::Default) {
      line("call void @llvm.set.rounding(i32 {})", (static_cast<u32>(program_.rounding) + 1) % 4);
    }
    if (program_.groups > 1) {
      line("%group = call i32 @llvm.amdgcn.workgroup.id.x()");
      line("%first = mul i32 %group, {}", program_.group_size);
      line("%thread = add i32 %first, %item");
    }
    line("%output = getelementptr inbounds [{} x i8], ptr addrspace(1) %outputs, i32 {}", program_.output_bytes,
         std::string(program_.groups > 1 ? "%thread" : "%item"));
    if (includes(spaces, Space::Lds)) {
      line("%lds = getelementptr inbounds [{} x i8], ptr addrspace(3) @shared, i32 %item", kArrayBytes);
    }
  }

  void print_block(u32 index) {
    const Block& block = function_.blocks[index];
    const Ssa::BlockForm& form = ssa_.block(index);
    if (index != 0) text_ += fmt::format("b{}:\n", index);
    for (const Ssa::Phi& phi : form.phis) {
      line("{} = phi {} {}", name(phi.id), spell(phi.type), list(phi.inputs.size(), [&](u32 i) {
             return fmt::format("[{}, %b{}]", name(phi.inputs[i]), form.predecessors[i]);
           }));
    }
    for (size_t i = 0; i < block.statements.size(); ++i) {
      const Statement& statement = block.statements[i];
      if (statement.kind == Kind::Copy) continue;
      const std::string text = instruction(statement, form.steps[i]);
      line("{}{}", statement.result == kNoVar ? std::string() : name(form.steps[i].result) + " = ", text);
    }
    line("{}", terminator(block.exit, form.steps.back()));
  }

  std::string terminator(const Exit& exit, const Ssa::Step& step) const {
    switch (exit.kind) {
      case Exit::Kind::Return: return "ret " + (index_ == 0 ? "void" : typed(function_.result, step.operands[0]));
      case Exit::Kind::Unreachable: return "unreachable";
      case Exit::Kind::Jump: return fmt::format("br label %b{}", exit.targets[0]);
      case Exit::Kind::Branch:
        return fmt::format("br i1 {}, label %b{}, label %b{}", name(step.operands[0]), exit.targets[0],
                           exit.targets[1]);
      case Exit::Kind::Switch: break;
    }
    std::string cases;
    for (size_t i = 0; i < exit.cases.size(); ++i) {
      cases +=
          fmt::format(" {} {}, label %b{}", spell(function_.type_of(exit.operand)), exit.cases[i], exit.targets[i]);
    }
    return fmt::format("switch {}, label %b{} [{} ]", typed(exit.operand, step.operands[0]), exit.targets.back(),
                       cases);
  }

  // Prints the arithmetic, and gives the typed pointer.
  std::string address(const Statement& access, const Ssa::Step& step) {
    std::string type = pointer(access.space);
    std::string place = base(access.space);
    const auto next = [&](char letter, const std::string& text) {
      line("%{}{} = {}", letter, step.result, text);
      place = fmt::format("{} %{}{}", type, letter, step.result);
    };
    if (access.is_flat) {
      type = "ptr";
      next('f', fmt::format("addrspacecast {} to ptr", place));
    }
    const std::string_view step_by = access.detour == 0 ? "getelementptr inbounds" : "getelementptr";
    if (access.detour != 0) next('d', fmt::format("getelementptr i8, {}, i32 {}", place, access.detour));
    if (access.stride != 0) {
      next('p', fmt::format("{} [{} x i8], {}, {}", step_by, access.stride, place,
                            typed(access.operands[0], step.operands[0])));
    }
    const i32 offset = static_cast<i32>(access.offset) - access.detour;
    if (offset != 0) next('q', fmt::format("{} i8, {}, i32 {}", step_by, place, offset));
    return place;
  }

  std::string round_trip(const Statement& statement, Ssa::Id id, const std::string& operand) {
    line("%low{} = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)", id);
    line("%lane{0} = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low{0})", id);
    if (statement.kind == Kind::Permute) {
      line("%byte{0} = shl i32 %lane{0}, 2", id);
      return fmt::format("call i32 @llvm.amdgcn.ds.bpermute(i32 %byte{}, {})", id, operand);
    }
    line("%votes{} = call i64 @llvm.amdgcn.ballot({})", id, operand);
    line("%shift{0} = zext i32 %lane{0} to i64", id);
    line("%own{0} = lshr i64 %votes{0}, %shift{0}", id);
    return fmt::format("trunc i64 %own{} to i1", id);
  }

  std::string computation(const Statement& statement, const Ssa::Step& step, const std::string& operands) const {
    const Operation& operation = *statement.operation;
    const std::string type = spell(function_.type_of(statement.result));
    const bool is_intrinsic = operation.name.starts_with("llvm.");
    if (statement.rounding != Rounding::Default || (operation.rounds && program_.rounding != Rounding::Default)) {
      const std::string rounding = fmt::format("metadata !\"round.{}\"", kRoundings[u32(statement.rounding)]);
      return fmt::format("call {} @llvm.experimental.constrained.{}({}, {}, metadata !\"fpexcept.ignore\")", type,
                         operation.name.substr(is_intrinsic ? 5 : 0), operands, rounding);
    }
    if (is_intrinsic) {
      return fmt::format("call {} @{}({}{}{})", type, operation.name, operands,
                         operation.last_argument.empty() ? "" : ", ", operation.last_argument);
    }
    if (operation.family >= Family::Extend) return fmt::format("{} {} to {}", operation.name, operands, type);
    return fmt::format("{} {} {}", operation.name, spell(function_.type_of(statement.operands[0])),
                       list(operation.arity, [&](u32 i) { return name(step.operands[i]); }));
  }

  std::string instruction(const Statement& statement, const Ssa::Step& step) {
    const auto operand = [&](u32 i) { return typed(statement.operands[i], step.operands[i]); };
    const std::string operands = list(statement.operands.size(), operand);
    const std::string type = statement.result == kNoVar ? "" : spell(function_.type_of(statement.result));
    const u32 alignment = 1 << std::countr_zero(statement.offset | statement.stride | 16);
    switch (statement.kind) {
      case Kind::Compute: return computation(statement, step, operands);
      case Kind::Copy: return "";
      case Kind::Select: return "select " + operands;
      case Kind::Bitcast: return fmt::format("bitcast {} to {}", operands, type);
      case Kind::Ballot:
      case Kind::Permute: return round_trip(statement, step.result, operands);
      case Kind::Extract: return "extractelement " + operands;
      case Kind::Insert: return "insertelement " + operands;
      case Kind::Shuffle: {
        Value mask;
        for (u32 i = 0; i < statement.picks.size(); ++i) {
          if (statement.picks[i] >= 0) mask.set(i, statement.picks[i]);
        }
        const Type mask_type = kI32.times(statement.picks.size());
        return fmt::format("shufflevector {}, {} {}", operands, spell(mask_type), spell(mask_type, mask));
      }
      case Kind::Load: return fmt::format("load {}, {}, align {}", type, address(statement, step), alignment);
      case Kind::Store: return fmt::format("store {}, {}, align {}", operand(1), address(statement, step), alignment);
      case Kind::Atomic:
        return fmt::format("atomicrmw {} {}, {} syncscope(\"agent\") monotonic", statement.operation->atomic,
                           address(statement, step), operand(1));
      case Kind::Fence: return "fence syncscope(\"agent\") acq_rel";
      case Kind::Call:
        return fmt::format("call {} @f{}({})", type, statement.callee, with_bases(operands, statement.callee));
      case Kind::ItemId: return "call i32 @llvm.amdgcn.workitem.id.x()";
      case Kind::GroupId: return "call i32 @llvm.amdgcn.workgroup.id.x()";
    }
    return "";
  }

  const Program& program_;
  u32 index_;
  const Function& function_;
  Ssa ssa_;
  std::string& text_;
};

void mark_called(const Program& program, u32 function, std::vector<bool>& is_called) {
  is_called[function] = true;
  for (const Block& block : program.functions[function].blocks) {
    for (const Statement& statement : block.statements) {
      if (statement.kind == Kind::Call) mark_called(program, statement.callee, is_called);
    }
  }
}

}  // namespace

std::string to_llvm(const Program& program) {
  std::vector<bool> is_called(program.functions.size());
  mark_called(program, 0, is_called);
  std::string text;
  for (u32 i = 0; i < program.functions.size(); ++i) {
    if (is_called[i]) Printer(program, i, text).print();
  }
  return text;
}

}  // namespace lanewise::fuzz
