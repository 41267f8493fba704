#include "codegen/emit/prepare.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "isa/encode.h"
#include "isa/error.h"
#include "isa/registers.h"
#include "isa/target.h"

namespace lanewise::codegen::emit {
namespace {

using isa::Operand;
using isa::operator""_op;

struct RegisterCounts {
  u32 vgprs = 0;
  u32 agprs = 0;
  u32 sgprs = 0;

  void include(const RegisterCounts& other) {
    *this = {std::max(vgprs, other.vgprs), std::max(agprs, other.agprs), std::max(sgprs, other.sgprs)};
  }

  void include(const isa::RegisterList& list) {
    for (const isa::RegisterRange& range : list) {
      if (range.file == Operand::Kind::Sgpr && range.first >= isa::kAddressableSgprs) continue;
      u32& count = range.file == Operand::Kind::Vgpr ? vgprs : range.file == Operand::Kind::Agpr ? agprs : sgprs;
      count = std::max(count, range.end());
    }
  }
};

// A function or a variable. Functions are numbered first.
struct Node {
  RegisterCounts registers;
  std::set<u32> addresses;
};

std::vector<Node> reference_graph(const late::Program& program) {
  const auto number = [&](bool is_function, u32 index) -> u32 {
    return is_function ? index : program.functions.size() + index;
  };
  std::vector<Node> nodes;
  for (const late::Function& function : program.functions) {
    Node& node = nodes.emplace_back();
    for (const late::Block& block : function.blocks) {
      for (const late::Instr& instr : block.instrs) {
        node.registers.include(isa::registers_read(instr.machine));
        node.registers.include(isa::registers_written(instr.machine));
        const late::Address& address = instr.address;
        if (address) node.addresses.insert(number(address.kind == late::Address::Kind::Function, address.index));
      }
    }
  }
  for (const ir::Variable& variable : program.variables) {
    Node& node = nodes.emplace_back();
    for (const auto& pointer : variable.pointers) node.addresses.insert(number(pointer.to_function, pointer.target));
  }
  return nodes;
}

RegisterCounts registers_reachable(const std::vector<Node>& nodes, u32 root) {
  RegisterCounts counts;
  std::set<u32> seen = {root};
  for (std::vector<u32> pending = {root}; !pending.empty();) {
    const Node& node = nodes.at(pending.back());
    pending.pop_back();
    counts.include(node.registers);
    for (const u32 next : node.addresses) {
      if (seen.insert(next).second) pending.push_back(next);
    }
  }
  return counts;
}

}  // namespace

std::vector<isa::Kernel> describe_kernels(const late::Program& program) {
  const std::vector<Node> nodes = reference_graph(program);
  std::vector<isa::Kernel> kernels;
  for (u32 index = 0; index < program.functions.size(); ++index) {
    const late::Function& function = program.functions[index];
    if (!function.kernel) continue;
    isa::Kernel& kernel = kernels.emplace_back(*function.kernel);
    RegisterCounts counts = registers_reachable(nodes, index);
    counts.include(RegisterCounts{kernel.vgprs - std::min(kernel.agprs, kernel.vgprs), kernel.agprs, kernel.sgprs});
    counts.include(RegisterCounts{.vgprs = 1, .sgprs = kernel.initial.sgprs()});  // What a wave starts with.
    kernel.name = function.name;
    kernel.mode = function.mode;
    kernel.accum_offset = round_up(counts.vgprs, 4);
    kernel.vgprs = counts.agprs == 0 ? counts.vgprs : kernel.accum_offset + counts.agprs;
    kernel.agprs = counts.agprs;
    kernel.sgprs = counts.sgprs;
  }
  return kernels;
}

u32 code_bytes(const late::Instr& instr) {
  constexpr u32 kAdditionBytes = 16;
  return isa::encoded_size(instr.machine) + (instr.address ? kAdditionBytes : 0);
}

std::array<isa::Instruction, 2> address_additions(const late::Instr& getpc, i64 distance) {
  const auto addition = [&](isa::Opcode op, u32 half) {
    const Operand sum = Operand::sgpr(getpc.machine.dst.value + half);
    return isa::Instruction{.op = op, .dst = sum, .src = {sum, Operand::literal(distance >> (32 * half))}};
  };
  return {addition("s_add_u32"_op, 0), addition("s_addc_u32"_op, 1)};
}

std::string symbol_name(const late::Program& program, u32 variable) {
  const std::string& name = program.variables[variable].name;
  return name.empty() ? fmt::format("__unnamed_{}", variable) : name;
}

i64 addend_of(const ir::Variable& variable, const ir::Variable::Pointer& pointer) {
  i64 addend = 0;
  if (pointer.offset + sizeof addend > variable.initial.size()) {
    internal_error("variable {} holds an address beyond its end", variable.name);
  }
  std::memcpy(&addend, variable.initial.data() + pointer.offset, sizeof addend);
  return addend;
}

}  // namespace lanewise::codegen::emit
