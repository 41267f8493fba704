#include "tests/codegen/random_loops.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <vector>

namespace lanewise::codegen {
namespace {

class LoopGenerator {
 public:
  explicit LoopGenerator(u32 seed) : random_(seed) {}

  std::string run() {
    text_ = "kernel @loops max_group_size=64 {\nend0:\n";
    id_ = emit("i32", "special item_id_x");
    group_ = emit("i32", "special group_id_x");
    zero_ = emit("i32", "load constant i64 4096 align=4");  // No pass can tell its value.
    sum_ = id_;
    for (u32 loops = 1 + below(2); loops > 0; --loops) add_loop();
    line("store global " + address(id_, kOutput) + ", " + sum_);
    return text_ + "  return\n}\n";
  }

 private:
  static constexpr u32 kInput = 256;
  static constexpr u32 kOutput = 1536;

  u32 below(u32 bound) { return random_() % bound; }
  bool chance(u32 percent) { return below(100) < percent; }
  std::string pick(std::vector<std::string> words) { return words[below(words.size())]; }
  void line(const std::string& text) { text_ += "  " + text + "\n"; }
  std::string label(const char* name) const { return name + std::to_string(loop_); }
  void start(const char* name) { text_ += label(name) + ":\n"; }
  std::string value(const char* name) const { return "%" + label(name); }

  std::string emit(const std::string& type, const std::string& operation) {
    std::string name = "%" + std::to_string(next_name_++);
    line(name + ": " + type + " = " + operation);
    return name;
  }
  std::string apply(const std::string& op, const std::string& a, const std::string& b, const char* type = "i32") {
    return emit(type, op + " " + a + ", " + b);
  }
  std::string order() { return pick({"ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"}); }
  std::string hidden(i64 number) { return apply("add", zero_, std::to_string(static_cast<i32>(number))); }

  std::string address(const std::string& index, u32 base) {
    const std::string offset = apply("shl", emit("i64", "sext " + index), "2", "i64");
    return apply("add", offset, std::to_string(base), "i64");
  }

  // The counter stays within 32 signed or unsigned bits, and often ends or starts at one of their extremes.
  void choose_count() {
    is_signed_ = chance(50);
    step_ = chance(70) ? 1 : 2 + below(2);
    const i64 span = step_ * (1 + below(22));
    const i64 least = is_signed_ ? INT32_MIN : 0;
    const i64 most = is_signed_ ? INT32_MAX : UINT32_MAX;
    low_ = chance(50) ? below(5) : chance(50) ? least : most - span;
    high_ = low_ + span;
    if (chance(25)) step_ = -step_;
  }

  std::string limit() {
    const i64 near = (chance(50) ? low_ : high_) + static_cast<i64>(below(9)) - 4;
    const i64 extreme = (chance(50) ? 0 : INT32_MIN) - static_cast<i64>(below(2));
    const std::string number = hidden(chance(20) ? extreme : near);
    return chance(25) ? apply("add", number, apply("and", id_, "3")) : number;
  }

  std::string guard_term(const std::string& limit) {
    const std::string test = "icmp " + order();
    return chance(50) ? apply(test, value("i"), limit, "i1") : apply(test, limit, value("i"), "i1");
  }

  std::string exit_test(const std::string& tested, const std::string& relation, const std::string& end) {
    const std::string kind = relation == "ne" ? "" : std::string(is_signed_ ? "s" : "u") + (step_ > 0 ? "l" : "g");
    return apply("icmp " + kind + relation, tested, end, "i1");
  }

  // A window, a gather, a vector, an earlier iteration's value, and now and then a store to what is being read.
  std::string loads(const std::string& place) {
    const u32 base = kInput + 4 * below(3);
    std::string result = emit("i32", "load global " + address(place, base) + " object=3");
    for (u32 taps = below(3); taps > 0; --taps) {
      const std::string tap = emit("i32", "load global " + address(place, base + 4 * taps) + " object=3");
      result = apply("sub", apply("shl", result, "1"), tap);
    }
    if (chance(30)) {
      const std::string index = apply("and", chance(80) ? result : value("sum"), "63");
      result = emit("i32", "load global " + address(index, kInput) + " object=3");
    }
    if (chance(15)) {
      const std::string pair = emit("i32x2", "load global " + address(place, kInput) + " object=3");
      result = apply("xor", result, emit("i32", "extract " + pair + ", 1"));
    }
    if (chance(15)) line("store global " + address(place, base + 4 * below(4)) + ", " + value("sum") + " object=3");
    if (chance(30)) line("store global " + address(id_, kOutput) + ", " + result + " object=4");
    return result;
  }

  std::string narrow_chain(const std::string& type, const std::string& other) {
    std::string result = value("narrow");
    for (u32 count = 1 + below(3); count > 0; --count) {
      const std::string operand = chance(70) ? other : pick({"-3", "100", "1"});
      if (chance(40)) {
        const std::string test = apply("icmp " + order(), result, operand, "i1");
        result = emit(type, fmt::format("select {}, {}, {}", test, apply("add", result, "77", type.c_str()), operand));
      } else {
        result = apply(pick({"add", "xor", "or", "umin", "umax", "smin", "smax"}), result, operand, type.c_str());
      }
    }
    return result;
  }

  void add_loop() {
    const std::string before = label("end");
    ++loop_;
    choose_count();
    const bool is_guarded = chance(45);
    const std::string first = hidden(step_ > 0 ? low_ : high_);
    // The counter is stepped once more after the last test of its own value, and `<=` adds an iteration.
    const bool tests_next = high_ - low_ == std::abs(step_) || chance(70);
    const std::string relation = pick({"ne", "t", "t", "e"});
    const i64 first_to_fail = (step_ > 0 ? high_ : low_) - (tests_next ? 0 : step_);
    const i64 back = relation == "e" ? 1 : relation == "ne" || chance(80) ? 0 : below(4);
    const std::string end = hidden(std::clamp(first_to_fail + (step_ > 0 ? -back : back), low_, high_));
    const std::string step = chance(20) ? hidden(step_) : std::to_string(step_);
    const std::string limits[] = {limit(), limit()};
    const std::string type = pick({"i8", "i16"});
    const std::string narrow = emit(type, "trunc " + group_);
    const std::string lane = apply("and", id_, "31");
    const std::string origin = apply("sub", lane, hidden(low_));
    line("jump " + label("head"));

    start("head");
    const std::string latch = label(is_guarded ? "latch" : "head");
    const auto phi = [&](const char* name, const std::string& of, const std::string& from, const char* next) {
      line(fmt::format("{}: {} = phi [{}, {}], [{}, {}]", value(name), of, from, before, value(next), latch));
    };
    phi("i", "i32", first, "next");
    phi("sum", "i32", sum_, "total");
    phi("pointer", "i64", "1000", "further");
    if (!is_guarded) {
      phi("old", "i32", "5", "new");
      phi("older", "i32", id_, "old");
      phi("narrow", type, "-7", "turned");
    }
    const std::string place = low_ >= 0 && low_ < 5 ? emit("i32", "add " + value("i") + ", " + lane + " nsw")
                                                    : apply("add", value("i"), origin);
    is_guarded ? guarded_body(place, limits) : plain_body(place, type, narrow);
    line(fmt::format("{}: i64 = add {}, -12", value("further"), value("pointer")));
    const char* flag = chance(10) ? "" : is_signed_ ? " nsw" : step_ > 0 ? " nuw" : "";
    line(fmt::format("{}: i32 = add {}, {}{}", value("next"), value("i"), step, flag));
    line("branch " + exit_test(value(tests_next ? "next" : "i"), relation, end) + ", " + label("head") + ", " +
         label("exit"));

    start("exit");
    sum_ = chance(15) ? apply("add", value("total"), value("i")) : value("total");
    add_stores();
  }

  void plain_body(const std::string& place, const std::string& type, const std::string& narrow) {
    line(value("new") + ": i32 = or " + loads(place) + ", 0");
    line(value("turned") + ": " + type + " = or " + narrow_chain(type, narrow) + ", 0");
    std::string term = apply("add", value("new"), value(chance(70) ? "i" : chance(50) ? "old" : "older"));
    if (chance(50)) term = apply("add", term, emit("i32", pick({"zext ", "sext "}) + value("turned")));
    line(value("total") + ": i32 = add " + apply("mul", value("sum"), "3") + ", " + term);
  }

  void guarded_body(const std::string& place, const std::string (&limits)[2]) {
    std::string guard = guard_term(limits[0]);
    if (chance(40)) {
      const std::string other = chance(70) ? guard_term(limits[1]) : emit("i1", "trunc " + value("sum"));
      guard = apply(pick({"and", "or"}), guard, other, "i1");
    }
    const bool runs_if_true = chance(50);
    line("branch " + guard + ", " + label(runs_if_true ? "body" : "latch") + ", " +
         label(runs_if_true ? "latch" : "body"));
    start("body");
    const std::string term =
        apply("xor", loads(place), chance(50) ? value("i") : emit("i32", "trunc " + value("pointer")));
    const std::string total = apply("add", apply("mul", value("sum"), "3"), term);
    line("jump " + label("latch"));
    start("latch");
    line(fmt::format("{}: i32 = phi [{}, {}], [{}, {}]", value("total"), chance(90) ? value("sum") : "1", label("head"),
                     total, label("body")));
  }

  // A store, and perhaps something after it that sees it.
  void add_store(const std::string& stored) {
    if (chance(90))
      line("store global " + address(id_, kOutput + 256) + ", " + stored + (chance(5) ? " volatile" : ""));
    if (chance(20)) {
      const std::string seen = emit("i32", "load global " + address(id_, kOutput + 256));
      line("store lds " + apply("shl", id_, "2") + ", " + seen);
    }
    if (chance(15)) {
      const std::string op = pick({"add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax"});
      emit("i32", "atomic " + op + " global i64 8, " + group_ + " ordering=monotonic");
    }
  }

  void add_stores() {
    const bool is_diamond = chance(50);
    add_store(id_);
    line("branch " + emit("i1", "trunc " + sum_) + ", " + label("left") + ", " + label(is_diamond ? "right" : "end"));
    for (const char* arm : {"left", "right"}) {
      start(arm);
      add_store(apply("add", sum_, std::to_string(below(100))));
      line("jump " + label("end"));
      if (!is_diamond) break;
    }
    start("end");
  }

  std::mt19937 random_;
  std::string text_;
  u32 next_name_ = 0;
  u32 loop_ = 0;
  std::string id_;
  std::string group_;
  std::string zero_;
  std::string sum_;

  bool is_signed_ = false;
  i64 low_ = 0;
  i64 high_ = 0;
  i64 step_ = 1;
};

}  // namespace

std::string random_loops(u32 seed) { return LoopGenerator(seed).run(); }

}  // namespace lanewise::codegen
