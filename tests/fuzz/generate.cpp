#include "tests/fuzz/generate.h"

#include "codegen/pipeline.h"
#include "tests/fuzz/flow.h"
#include "tests/fuzz/reference.h"

namespace lanewise::fuzz {
namespace {

Settings random_settings(Random& random) {
  Settings settings{.wave_size = random.pick<u32>({64, 64, 64, 32, 32, 16, 8})};
  codegen::Options& options = settings.options;
  options.max_vgprs = random.pick<u32>({0, 0, 16, 16, random.between(16, 24), random.between(16, 64)});
  options.max_sgprs = random.pick<u32>({0, 0, 24, 24, random.between(24, 32), random.between(24, 64)});
  using enum codegen::UniformRegions;
  options.uniform_regions = random.pick({All, All, Relaxed, Strict, Structurize});
  options.track_subregisters = random.percent(85);
  options.share_arm_registers = random.percent(85);
  if (random.percent(92)) options.disable.emplace_back("llvm-optimize");

  // Each pass has its own draw, so that a new pass leaves the other choices of a seed as they are.
  const u32 chance = random.pick({0, 0, 10, 50});
  const u64 draw = random.bits();
  for (const codegen::Pass& pass : codegen::all_passes()) {
    u64 seed = draw;
    for (const char letter : pass.name) seed = seed * 31 + letter;
    const bool keeps_meaning = pass.optional && pass.name != "insert-setreg";
    if (keeps_meaning && Random(seed).percent(chance)) options.disable.emplace_back(pass.name);
  }
  return settings;
}

std::vector<Type> random_types(Random& random) {
  std::vector<Type> types = {kI32};
  if (random.percent(70)) types.push_back(kBool);
  if (random.percent(10)) types.push_back({.bits = random.pick<u8>({3, 12, 24, 33, 48})});
  const u32 floats = random.pick({0, 30, 70});
  const u32 vectors = random.pick({0, 30, 70});
  for (u32 count = random.below(5); count > 0; --count) {
    const bool is_float = random.percent(floats);
    const Type type{is_float, is_float ? random.pick<u8>({16, 32, 32, 64}) : random.pick<u8>({8, 16, 32, 64, 64})};
    types.push_back(type);
    if (random.percent(vectors)) types.push_back(type.times(random.pick({2, 2, 3, 4, 4, type.bits < 64 ? 8 : 2})));
  }
  return types;
}

Style random_style(Random& random) {
  Style style{.types = random_types(random),
              .uniform_values = random.pick<u32>({10, 40, 40, 85}),
              .uniform_branches = random.pick<u32>({0, 40, 40, 70, 100}),
              .undefined = random.pick<u32>({0, 0, 5, 25}),
              .directed = random.pick<u32>({0, 15, 60}),
              .flat = random.pick<u32>({0, 0, 0, 30}),
              .detours = random.pick<u32>({0, 0, 0, 30}),
              .jumps = random.pick<u32>({0, 10, 30}),
              .block_length = random.pick<u32>({1, 1, 2, 3, 5})};
  const u32 chance = random.pick({15, 40, 100});
  for (const Operation& operation : all_operations()) {
    if (random.percent(operation.family == Family::Divide ? chance / 3 : chance))
      style.operations.push_back(&operation);
  }
  for (const char* name : {"add", "add", "sub", "mul", "xor", "and", "or", "shl", "fadd", "fmul", "icmp ult"}) {
    style.operations.push_back(&operation_named(name));
  }
  const Family favourite = random.pick(all_operations()).family;
  for (const Operation& operation : all_operations()) {
    if (operation.family == favourite && favourite != Family::Divide)
      style.operations.insert(style.operations.end(), 3, &operation);
  }
  if (random.percent(30)) style.operations.insert(style.operations.end(), 6, &operation_named("fptrunc"));
  for (const Space space : {Space::Output, Space::Private, Space::Lds}) {
    if (random.percent(20)) style.arrays.push_back(space);
  }
  return style;
}

Size random_size(Random& random, const codegen::Options& options) {
  // Now and then there are enough vectors to need the AGPRs.
  const auto dwords = [&](u32 budget, u32 most) -> u32 {
    if (budget == 0) return random.percent(3) ? random.below(most) : 0;
    return random.percent(35) ? random.below(budget * 3 / 2) : 0;
  };
  return {.constructs = random.below(random.percent(3) ? 30 : random.pick({3, 6, 10})),
          .scalar_dwords = dwords(options.max_sgprs, 140),
          .vector_dwords = dwords(options.max_vgprs, 340)};
}

Program random_program(Random& random, const Settings& settings) {
  const u32 wave = settings.wave_size;
  Program program{.functions = std::vector<Function>(random.percent(15) ? random.between(2, 3) : 1),
                  .groups = random.percent(25) ? 2U : 1U,
                  .group_size = random.pick({wave, random.between(1, wave), wave + random.between(1, 16)}),
                  .rounding = random.percent(8) ? random.pick({Rounding::Up, Rounding::Down, Rounding::TowardZero})
                                                : Rounding::Default,
                  .frame_padding = random.percent(6) ? random.pick<u32>({3968, 4096, 5008}) : 0,
                  .input_is_constant = random.percent(50)};
  const Style style = random_style(random);
  for (u32 function = program.functions.size(); function-- > 0;) {
    Size size = random_size(random, settings.options);
    if (function != 0) size.constructs /= 2;
    write_function(random, style, size, program, function);
  }
  program.output_bytes = ceil_div(program.output_bytes, 16) * 16;
  return program;
}

// The compiler rightly refuses a budget that cannot hold a call's arguments, where each element takes a register.
void make_room_for_calls(const Program& program, codegen::Options& options) {
  constexpr u32 kOtherVgprs = 8;  // The spaces' pointers, the item id and the spill carrier.
  for (const Function& callee : std::span(program.functions).subspan(1)) {
    u32 vgprs = kOtherVgprs;
    for (const Var param : callee.params)
      vgprs += callee.type_of(param).count * ceil_div(callee.type_of(param).bits, 32);
    if (options.max_vgprs != 0) options.max_vgprs = std::max(options.max_vgprs, vgprs);
  }
}

void repair(const Misstep& misstep, Program& program) {
  Block& block = program.functions[misstep.function].blocks[misstep.block];
  const auto statement = block.statements.begin() + misstep.statement;
  if (statement == block.statements.end()) {
    block.exit = block.exit.operand == kNoVar ? Exit() : Exit::jump(block.exit.targets.back());
  } else if (statement->operation != nullptr && statement->operation->plain_name() != statement->operation->name) {
    statement->operation = &operation_named(statement->operation->plain_name());
  } else {
    block.statements.erase(statement);
  }
}

}  // namespace

Sample generate(u64 seed, const std::vector<std::string>& disable) {
  Random random(seed);
  Settings settings = random_settings(random);
  settings.options.disable.insert(settings.options.disable.end(), disable.begin(), disable.end());
  for (Program program = random_program(random, settings);;) {
    make_room_for_calls(program, settings.options);
    auto outcome = make_case(program, settings);
    if (auto* test = std::get_if<Case>(&outcome)) return {std::move(program), std::move(settings), std::move(*test)};
    if (const auto* misstep = std::get_if<Misstep>(&outcome)) {
      repair(*misstep, program);
    } else {
      program = random_program(random, settings);
    }
  }
}

}  // namespace lanewise::fuzz
