// Every cycle passes a counter that is reset only before it, so every function ends. The exception is a block that
// jumps to itself, which like `unreachable` becomes a return if a thread gets there.
#include "tests/fuzz/flow.h"

#include <algorithm>

namespace lanewise::fuzz {
namespace {

constexpr u32 kDeepestLoop = 3;

class Flow {
 public:
  Flow(Random& random, const Style& style, Program& program, u32 function)
      : random_(random),
        style_(style),
        function_(program.functions[function]),
        values_(random, style, program, function) {}

  void write(const Size& size, bool is_kernel) {
    if (is_kernel) values_.fill_arrays();
    values_.hoard(size.scalar_dwords, true);
    values_.hoard(size.vector_dwords, false);
    sequence(size.constructs);
    while (!gotos_.empty()) land_goto();
    values_.close_scope(0, 0);
  }

 private:
  struct Counter {
    Var count = kNoVar;
    Var limit = kNoVar;
  };

  struct Loop {
    u32 header = 0;
    u32 latch = 0;
    u32 exit = 0;
    std::optional<Counter> guard;  // For the back edges, unless the header counts.
  };

  u32 new_block() {
    function_.blocks.emplace_back();
    return function_.blocks.size() - 1;
  }

  void end(Exit exit, u32 next) {
    function_.blocks[values_.block].exit = std::move(exit);
    values_.block = next;
  }

  void enter(u32 block) { end(Exit::jump(block), block); }
  bool uniform() { return random_.percent(style_.uniform_branches); }
  Var condition() { return values_.condition(uniform()); }

  Exit branch(Var condition, u32 if_true, u32 if_false) {
    if (random_.percent(20)) {
      condition = values_.compute("xor", kBool, {condition, values_.constant(kBool, 1)});
      std::swap(if_true, if_false);
    }
    return {.kind = Exit::Kind::Branch, .operand = condition, .targets = {if_true, if_false}};
  }

  // With a guard, it takes the default once the count runs out.
  Exit choose(std::span<const u32> targets, u32 otherwise, std::optional<Counter> guard = {}) {
    const Type type{.bits = random_.pick<u8>({32, 32, 32, 8, 16, 64})};
    Exit exit{.kind = Exit::Kind::Switch, .operand = values_.small(type, 7, uniform())};
    if (guard) exit.operand = values_.select(count_up(*guard), exit.operand, values_.constant(type, 8));
    for (u32 number = 0; number < 8; ++number) {
      if (random_.percent(35)) continue;
      exit.cases.push_back(number);
      exit.targets.push_back(random_.pick(targets));
    }
    exit.targets.push_back(otherwise);
    return exit;
  }

  Counter new_counter() {
    const Type type{.bits = random_.pick<u8>({32, 32, 32, 32, 8, 16, 64})};
    const bool is_uniform = uniform();
    const Counter counter{.count = values_.constant(type, 0),
                          .limit = is_uniform && random_.percent(50)
                                       ? values_.constant(type, random_.between(2, 4))
                                       : values_.small(type, loop_depth_ == 0 ? 7 : 3, is_uniform)};
    values_.assign(counter.count, values_.constant(type, 0));
    values_.offer(counter.count, true);
    return counter;
  }

  // Whether there is an iteration left.
  Var count_up(const Counter& counter) {
    const Type type = function_.type_of(counter.count);
    values_.assign(counter.count, values_.compute(random_.pick({"add", "add nuw", "add nsw"}), type,
                                                  {counter.count, values_.constant(type, 1)}));
    return values_.compute(random_.pick({"icmp ule", "icmp sle", "icmp ult"}), kBool, {counter.count, counter.limit});
  }

  Var guarded(Var condition, const std::optional<Counter>& guard) {
    return guard ? values_.compute("and", kBool, {condition, count_up(*guard)}) : condition;
  }

  void statements() {
    for (u32 count = random_.below(style_.block_length + 1); count > 0; --count) values_.add_statement();
  }

  // Takes a share of what is left.
  u32 share(u32& constructs, u32 parts) {
    const u32 taken = parts <= 1 ? constructs : random_.below(std::min(constructs, 2 * constructs / parts + 1) + 1);
    constructs -= taken;
    return taken;
  }

  void sequence(u32 constructs) {
    statements();
    while (constructs > 0) {
      --constructs;
      construct(share(constructs, 2));
      if (!gotos_.empty() && random_.percent(40)) land_goto();
      statements();
    }
  }

  void body(u32 constructs) {
    const size_t scope = values_.open_scope();
    if (!gotos_.empty() && random_.percent(20)) land_goto();
    sequence(constructs);
    if (random_.percent(60)) values_.update_variable();
    values_.close_scope(scope, 40);
  }

  void construct(u32 inner) {
    if (random_.percent(style_.jumps + (loops_.empty() ? 0 : 15))) {
      jump_away();
      return sequence(inner);
    }
    for (u32 count = random_.below(3); count > 0; --count) values_.add_variable();
    const u32 roll = random_.below(loop_depth_ < kDeepestLoop ? 100 : 55);
    if (roll < 45) return if_else(inner);
    if (roll < 55) return switch_over(inner);
    ++loop_depth_;
    roll < 88 ? loop(inner) : tangle(inner);
    --loop_depth_;
  }

  void if_else(u32 inner) {
    const u32 first = new_block();
    const u32 join = new_block();
    const u32 second = random_.percent(50) ? new_block() : join;
    end(branch(condition(), first, second), first);
    body(share(inner, second == join ? 1 : 2));
    end(Exit::jump(join), second);
    if (second == join) return;
    body(inner);
    enter(join);
  }

  void switch_over(u32 inner) {
    std::vector<u32> arms(random_.between(2, 4));
    for (u32& arm : arms) arm = new_block();
    const u32 join = arms.emplace_back(new_block());
    end(choose(arms, random_.pick(arms)), arms[0]);
    for (u32 i = 0; arms[i] != join; ++i) {
      body(share(inner, arms.size() - 1 - i));
      end(Exit::jump(random_.percent(25) ? arms[i + 1] : join), arms[i + 1]);
    }
  }

  void loop(u32 inner) {
    const Counter counter = new_counter();
    Loop loop{.header = new_block(), .latch = new_block(), .exit = new_block()};
    if (random_.percent(65)) loop.guard = counter;
    enter(loop.header);
    if (!loop.guard) {
      const u32 first = new_block();
      end(branch(count_up(counter), first, loop.exit), first);
    }
    loops_.push_back(loop);
    body(inner);
    loops_.pop_back();
    if (is_target(loop.latch)) enter(loop.latch);
    const Var again = random_.percent(25) ? guarded(condition(), loop.guard)
                      : loop.guard        ? count_up(counter)
                                          : values_.constant(kBool, 1);
    end(loop.guard || random_.percent(50) ? branch(again, loop.header, loop.exit) : Exit::jump(loop.header), loop.exit);
  }

  bool is_target(u32 target) const {
    return std::ranges::any_of(function_.blocks,
                               [&](const Block& block) { return std::ranges::count(block.exit.targets, target) != 0; });
  }

  // Blocks with arbitrary edges between them, which are often irreducible.
  void tangle(u32 inner) {
    const Counter counter = new_counter();
    std::vector<u32> nodes(random_.between(3, 7));
    for (u32& node : nodes) node = new_block();
    end(random_.percent(40) ? choose(nodes, nodes[0]) : branch(condition(), random_.pick(nodes), nodes[0]), nodes[0]);
    for (u32 i = 0; i + 1 < nodes.size(); ++i) {
      body(share(inner, nodes.size() - 1 - i));
      const u32 onward = random_.percent(70) ? nodes[i + 1] : nodes[random_.between(i + 1, nodes.size() - 1)];
      const u32 other = random_.below(nodes.size());
      const u32 roll = random_.below(100);
      end(roll < 15   ? Exit::jump(onward)
          : roll < 30 ? choose(nodes, onward, counter)
                      : branch(other <= i ? guarded(condition(), counter) : condition(), nodes[other], onward),
          nodes[i + 1]);
    }
  }

  // A block later in the function.
  u32 forward_target() {
    if (!loops_.empty() && random_.percent(70)) {
      const Loop loop = random_.percent(70) ? loops_.back() : random_.pick(loops_);
      return random_.percent(60) ? loop.exit : loop.latch;
    }
    if (random_.percent(75)) return gotos_.emplace_back(new_block());
    const u32 last = new_block();
    function_.blocks[last].exit =
        random_.pick({Exit(), Exit(), Exit{.kind = Exit::Kind::Unreachable}, Exit::jump(last)});
    return last;
  }

  void jump_away() {
    const u32 next = new_block();
    const u32 roll = random_.below(100);
    if (roll < 15)
      return end(choose(std::array{forward_target(), forward_target(), forward_target(), next}, next), next);
    const bool continues = roll < 45 && !loops_.empty();
    const Loop loop = continues ? random_.pick(loops_) : Loop();
    const u32 target = continues ? loop.header : forward_target();
    const Var taken = guarded(condition(), loop.guard);
    if (random_.percent(50)) return end(branch(taken, target, next), next);
    const u32 detour = new_block();
    end(branch(taken, detour, next), detour);
    values_.update_variable();
    end(Exit::jump(target), next);
  }

  void land_goto() {
    const auto chosen = gotos_.begin() + random_.below(gotos_.size());
    enter(*chosen);
    gotos_.erase(chosen);
  }

  Random& random_;
  const Style& style_;
  Function& function_;
  Values values_;
  std::vector<Loop> loops_;
  u32 loop_depth_ = 0;      // With the tangles.
  std::vector<u32> gotos_;  // Targets that have no place yet.
};

}  // namespace

void write_function(Random& random, const Style& style, const Size& size, Program& program, u32 function) {
  program.functions[function].blocks.emplace_back();
  Flow(random, style, program, function).write(size, function == 0);
}

}  // namespace lanewise::fuzz
