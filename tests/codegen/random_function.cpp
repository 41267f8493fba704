// Each block has a phi for every variable, so the text is in SSA form whatever its edges are.
#include "tests/codegen/random_function.h"

#include <fmt/core.h>

#include <array>
#include <random>
#include <set>
#include <utility>
#include <vector>

namespace lanewise::codegen {
namespace {

// The first two start uniform and stay apart from the rest. Back edges are taken only while there is fuel.
enum Variable : u32 { U0, U1, D0, D1, Hash, Fuel, VariableCount };

class Generator {
 public:
  Generator(u32 seed, const RandomShape& shape) : random_(seed), shape_(shape), blocks_(shape.blocks + 1) {}

  std::string run() {
    block_ = blocks_.data();
    const std::string id = emit("i32", "special item_id_x");
    const std::string group = emit("i32", "special group_id_x");
    address_ = emit("i64", "zext " + emit("i32", "shl " + id + ", 2"));
    block_->values = {group, "3", id, emit("i32", "mul " + id + ", 37"), id, "12"};
    block_->body += "  jump " + edge(0, 1) + "\n";
    for (u32 i = 1; i <= shape_.blocks; ++i) fill(i);

    std::string text = "kernel @random max_group_size=64 {\n";
    for (u32 i = 0; i < blocks_.size(); ++i) text += fmt::format("b{}:\n{}{}", i, phis(i), blocks_[i].body);
    return text + "}\n";
  }

 private:
  struct Block {
    std::string body;
    std::array<std::string, VariableCount> values;
    std::set<u32> preds;
  };

  u32 below(u32 bound) { return random_() % bound; }
  bool chance(u32 percent) { return below(100) < percent; }
  std::string pick(std::initializer_list<const char*> words) { return words.begin()[below(words.size())]; }

  std::string emit(std::string_view type, const std::string& operation) {
    std::string name = fmt::format("%{}", next_name_++);
    block_->body += fmt::format("  {}: {} = {}\n", name, type, operation);
    return name;
  }

  std::string edge(u32 from, u32 to) {
    blocks_[to].preds.insert(from);
    return fmt::format("b{}", to);
  }

  std::string phis(u32 index) const {
    std::string text;
    for (u32 variable = 0; variable < VariableCount && index != 0; ++variable) {
      text += fmt::format("  %v{}.{}: i32 = {}", variable, index, blocks_[index].preds.empty() ? "add 1, 2" : "phi");
      const char* separator = " ";
      for (const u32 pred : blocks_[index].preds) {
        text += fmt::format("{}[{}, b{}]", std::exchange(separator, ", "), blocks_[pred].values[variable], pred);
      }
      text += '\n';
    }
    return text;
  }

  std::string variable(bool divergent) { return block_->values[below(divergent ? Hash : D0)]; }
  std::string small_constant() { return pick({"0", "1", "2", "3", "7", "8", "15", "31", "100", "-1", "-4"}); }
  std::string operand(bool divergent) { return chance(50) ? variable(divergent) : small_constant(); }

  std::string operation() {
    return pick(
        {"add", "add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "umin", "umax", "smin", "smax"});
  }
  std::string comparison() {
    return "icmp " + pick({"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"});
  }

  std::string condition(bool divergent) {
    const std::string value = chance(60) ? emit("i32", "and " + variable(divergent) + ", 3") : variable(divergent);
    const std::string test = comparison() + " " + value + ", ";
    std::string result = emit("i1", test + (chance(70) ? pick({"1", "2"}) : operand(divergent)));
    if (chance(10)) return emit("i1", "xor " + result + ", true");
    if (!chance(15)) return result;
    const std::string combine = pick({"and ", "or "}) + result + ", ";
    return emit("i1", combine + condition(divergent));
  }

  std::string in_other_width(bool divergent) {
    const std::string type = pick({"i8", "i16", "i64"});
    const auto extend = [&] { return pick({"zext ", "sext "}); };
    const auto convert = [&] {
      const std::string conversion = type == "i64" ? extend() : "trunc ";
      return emit(type, conversion + emit("i32", "or 0, " + variable(divergent)));
    };
    const std::string op = operation();
    const std::string left = convert();
    const std::string right = op.find("sh") != std::string::npos ? operand(divergent)
                              : chance(50)                       ? convert()
                                                                 : small_constant();
    const std::string result = emit(type, op + " " + left + ", " + right);
    return emit("i32", (type == "i64" ? "trunc " : extend()) + result);
  }

  std::string expression(bool divergent) {
    if (chance(15)) return in_other_width(divergent);
    if (chance(5)) return small_constant();
    const std::string op = chance(12) ? "select " + condition(divergent) + "," : operation();
    const std::string left = chance(30) ? expression(divergent) : variable(divergent);
    return emit("i32", op + " " + left + ", " + operand(divergent));
  }

  void fill(u32 index) {
    block_ = &blocks_[index];
    auto& values = block_->values;
    for (u32 i = 0; i < VariableCount; ++i) values[i] = fmt::format("%v{}.{}", i, index);
    for (u32 count = below(shape_.statements + 1); count > 0; --count) {
      const u32 target = below(Hash);
      values[target] = expression(target >= D0);
    }
    if (chance(60)) {
      const std::string mixed = emit("i32", "xor " + values[Hash] + ", " + variable(true));
      values[Hash] = emit("i32", fmt::format("add {}, {}", emit("i32", "mul " + mixed + ", 31"), index));
    }
    const bool returns = index == shape_.blocks || (index + shape_.reach > shape_.blocks && chance(10));
    if (returns || chance(20)) block_->body += fmt::format("  store global {}, {}\n", address_, values[Hash]);
    const std::string end = returns ? "return" : terminator(index);
    block_->body += "  " + end + "\n";
  }

  std::string terminator(u32 index) {
    const auto forwards = [&] { return edge(index, std::min(index + 1 + below(shape_.reach), shape_.blocks)); };
    const auto backwards = [&] { return edge(index, index - below(std::min(index, shape_.reach))); };
    const auto next = [&] { return chance(75) ? edge(index, index + 1) : forwards(); };
    if (chance(20)) return "jump " + next();

    const bool divergent = chance(shape_.divergent_percent);
    const bool goes_back = chance(shape_.back_edge_percent);
    std::string& fuel = block_->values[Fuel];
    if (goes_back) fuel = emit("i32", "sub " + fuel + ", 1");
    const std::string allowed = goes_back ? emit("i1", "icmp sgt " + fuel + ", 0") : "true";
    if (chance(85)) {
      const std::string taken = emit("i1", "and " + allowed + ", " + condition(divergent));
      const std::string target = goes_back ? backwards() : forwards();
      if (chance(50)) return "branch " + taken + ", " + target + ", " + next();
      return "branch " + emit("i1", "xor " + taken + ", true") + ", " + next() + ", " + target;
    }
    const std::string choice = emit("i32", "and " + variable(divergent) + ", 15");
    std::string text = "switch " + emit("i32", "select " + allowed + ", " + choice + ", -1");
    text += ", " + next();
    for (u32 value = below(2), end = 2 + below(14); value < end; value += 1 + below(2)) {
      text += fmt::format(", [{}, {}]", value, goes_back && chance(30) ? backwards() : forwards());
    }
    return text;
  }

  std::mt19937 random_;
  RandomShape shape_;
  std::vector<Block> blocks_;
  Block* block_ = nullptr;
  std::string address_;
  u32 next_name_ = 0;
};

}  // namespace

std::string random_kernel(u32 seed, const RandomShape& shape) { return Generator(seed, shape).run(); }

}  // namespace lanewise::codegen
