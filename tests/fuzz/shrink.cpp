#include "tests/fuzz/shrink.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "tests/fuzz/isolate.h"
#include "tests/fuzz/reference.h"
#include "tests/fuzz/ssa.h"

namespace lanewise::fuzz {
namespace {

// The start of a complaint, without the names and numbers that change as the kernel does.
std::string kind_of(const std::string& complaint) {
  std::string kind;
  std::ranges::copy_if(complaint, std::back_inserter(kind), [](char letter) { return letter >= 'a' && letter <= 'z'; });
  return kind.substr(0, 24);
}

void remove_unreachable_code(Function& function) {
  const Ssa ssa(function);
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    if (!ssa.block(block).is_reachable) function.blocks[block] = {};
  }
}

void remove_unread_statements(Function& function) {
  for (size_t removed = 1; removed != 0;) {
    std::vector<bool> is_read(function.variables.size());
    if (function.result != kNoVar) is_read[function.result] = true;
    for (const Block& block : function.blocks) {
      if (block.exit.operand != kNoVar) is_read[block.exit.operand] = true;
      for (const Statement& statement : block.statements) {
        for (const Var operand : statement.operands) is_read[operand] = true;
      }
    }
    removed = 0;
    for (Block& block : function.blocks) {
      removed += std::erase_if(block.statements, [&](const Statement& statement) {
        const bool has_effect = statement.kind == Statement::Kind::Call || statement.kind == Statement::Kind::Atomic;
        return statement.result != kNoVar && !is_read[statement.result] && !has_effect;
      });
    }
  }
}

// Takes the statements from `first` to `last`, counting through all blocks. Returns how many there were in all.
size_t remove_statements(Function& function, size_t first, size_t last) {
  size_t index = 0;
  for (Block& block : function.blocks) {
    std::erase_if(block.statements, [&](const Statement&) { return index++ - first < last - first; });
  }
  return index;
}

// Moves the stores to the start of the slice, in order.
void pack_output(Program& program) {
  program.output_bytes = 0;
  for (Function& function : program.functions) {
    for (Block& block : function.blocks) {
      for (Statement& access : block.statements) {
        if (access.kind != Statement::Kind::Store || access.space != Space::Output) continue;
        const u32 size = std::bit_ceil(function.type_of(access.operands[1]).bytes());
        access.offset = ceil_div(program.output_bytes, size) * size;
        program.output_bytes = access.offset + size;
      }
    }
  }
  program.output_bytes = std::max<u32>(ceil_div(program.output_bytes, 16), 1) * 16;
}

class Shrinker {
 public:
  Shrinker(Sample sample, const std::string& complaint) : best_(std::move(sample)), kind_(kind_of(complaint)) {}

  Case run() {
    for (size_t size = 0; size != best_.test.llvm.size();) {
      size = best_.test.llvm.size();
      shrink_launch();
      for (u32 function = 0; function < best_.program.functions.size(); ++function) {
        shrink_exits(function);
        shrink_statements(function);
        shrink_blocks(function);
      }
      shrink_settings();
    }
    for (u32 function = 0; function < best_.program.functions.size(); ++function) bypass_statements(function);
    attempt([](Sample& sample) { sample.program.functions[0].params.clear(); });
    attempt([](Sample& sample) { pack_output(sample.program); });
    return best_.test;
  }

 private:
  const std::vector<Block>& blocks(u32 function) const { return best_.program.functions[function].blocks; }

  bool attempt(const std::function<void(Sample&)>& edit) {
    Sample sample = best_;
    edit(sample);
    auto outcome = make_case(sample.program, sample.settings);
    auto* test = std::get_if<Case>(&outcome);
    if (test == nullptr) return false;
    if (to_text(*test) != to_text(best_.test)) {
      const std::optional<std::string> complaint = isolated([&] { return check(*test); });
      if (!complaint || kind_of(*complaint) != kind_) return false;
    }
    sample.test = std::move(*test);
    best_ = std::move(sample);
    return true;
  }

  bool attempt_in(u32 index, const std::function<void(Function&)>& edit) {
    return attempt([&](Sample& sample) {
      Function& function = sample.program.functions[index];
      edit(function);
      remove_unreachable_code(function);
      remove_unread_statements(function);
    });
  }

  void shrink_launch() {
    attempt([](Sample& sample) { sample.program.rounding = Rounding::Default; });
    attempt([](Sample& sample) { sample.program.frame_padding = 0; });
    attempt([](Sample& sample) { sample.program.groups = 1; });
    for (u32 size = 2; size < best_.program.group_size; size *= 2) {
      attempt([&](Sample& sample) { sample.program.group_size = size; });
    }
  }

  void shrink_settings() {
    attempt([](Sample& sample) { sample.settings.wave_size = 64; });
    attempt([](Sample& sample) { sample.settings.options.max_vgprs = 0; });
    attempt([](Sample& sample) { sample.settings.options.max_sgprs = 0; });
    attempt([](Sample& sample) { sample.settings.options.uniform_regions = codegen::Options().uniform_regions; });
    attempt([](Sample& sample) { sample.settings.options.track_subregisters = true; });
    attempt([](Sample& sample) { sample.settings.options.share_arm_registers = true; });
    for (const std::string& pass : std::vector(best_.settings.options.disable)) {
      if (pass != "llvm-optimize") attempt([&](Sample& sample) { std::erase(sample.settings.options.disable, pass); });
    }
  }

  void shrink_exits(u32 function) {
    for (u32 block = 0; block < blocks(function).size(); ++block) {
      const auto replace = [&](const Exit& exit) {
        return attempt_in(function, [&](Function& edited) { edited.blocks[block].exit = exit; });
      };
      const Exit old = blocks(function)[block].exit;
      if (old.targets.empty() || replace(Exit()) || old.targets.size() == 1) continue;
      if (std::ranges::any_of(old.targets, [&](u32 target) { return replace(Exit::jump(target)); })) continue;
      for (size_t i = old.cases.size(); i-- > 0;) {
        Exit fewer = blocks(function)[block].exit;
        fewer.cases.erase(fewer.cases.begin() + i);
        fewer.targets.erase(fewer.targets.begin() + i);
        replace(fewer);
      }
    }
  }

  void shrink_statements(u32 function) {
    const auto count = [&] { return remove_statements(best_.program.functions[function], 0, 0); };
    for (size_t run = std::bit_floor(count() / 4 + 1); run > 0; run /= 2) {
      for (size_t last = count(); last >= run; last = std::min(last - run, count())) {
        attempt_in(function, [&](Function& edited) { remove_statements(edited, last - run, last); });
      }
    }
  }

  // Sends the edges into an empty block on to its successor.
  void shrink_blocks(u32 function) {
    for (u32 index = 1; index < blocks(function).size(); ++index) {
      const Block block = blocks(function)[index];
      if (!block.statements.empty() || block.exit.kind != Exit::Kind::Jump) continue;
      attempt_in(function, [&](Function& edited) {
        for (Block& other : edited.blocks) std::ranges::replace(other.exit.targets, index, block.exit.targets[0]);
      });
    }
  }

  // Replaces statements by copies of their operands.
  void bypass_statements(u32 function) {
    for (u32 block = 0; block < blocks(function).size(); ++block) {
      for (u32 index = 0; index < blocks(function)[block].statements.size(); ++index) {
        const Statement old = blocks(function)[block].statements[index];
        const Function& current = best_.program.functions[function];
        if (old.result == kNoVar || old.kind == Statement::Kind::Copy) continue;
        for (const Var operand : old.operands) {
          if (current.type_of(operand) != current.type_of(old.result)) continue;
          const Statement copy{.result = old.result, .operands = {operand}};
          if (attempt_in(function, [&](Function& edited) { edited.blocks[block].statements[index] = copy; })) break;
        }
      }
    }
  }

  Sample best_;
  std::string kind_;
};

}  // namespace

Case shrink(Sample sample, const std::string& complaint) { return Shrinker(std::move(sample), complaint).run(); }

}  // namespace lanewise::fuzz
