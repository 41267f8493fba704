#include "tests/bench/scaling.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <limits>
#include <utility>

#include "codegen/emit/emit.h"
#include "codegen/frontend/llvm_module.h"
#include "codegen/pipeline.h"
#include "isa/error.h"
#include "sim/cli/output.h"

namespace lanewise::bench {
namespace {

constexpr u32 kGrowth = 10;

// Each body starts in a block, with the per-lane value %x0 and the uniform %n, and ends with %result.
constexpr std::string_view kKernel = R"(
define amdgpu_kernel void @generated(ptr addrspace(1) %data, i32 %n) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %x0 = load i32, ptr addrspace(1) %p
{}  store i32 %result, ptr addrspace(1) %p
  ret void
}}
)";

// Five blocks: a divergent if/else, and a loop that is uniform or divergent by turns.
constexpr std::string_view kRegion = R"(  %c{0} = icmp ult i32 %x{0}, {1}
  br i1 %c{0}, label %then{0}, label %else{0}
then{0}:
  %a{0} = load volatile i32, ptr addrspace(1) %p
  br label %join{0}
else{0}:
  %b{0} = mul i32 %x{0}, %id
  store i32 %b{0}, ptr addrspace(1) %p
  br label %join{0}
join{0}:
  %j{0} = phi i32 [%a{0}, %then{0}], [%b{0}, %else{0}]
  br label %loop{0}
loop{0}:
  %i{0} = phi i32 [0, %join{0}], [%next{0}, %loop{0}]
  %sum{0} = phi i32 [%j{0}, %join{0}], [%x{1}, %loop{0}]
  %x{1} = xor i32 %sum{0}, %i{0}
  %next{0} = add i32 %i{0}, 1
  %more{0} = icmp ult i32 %next{0}, {2}
  br i1 %more{0}, label %loop{0}, label %after{0}
after{0}:
)";

std::string ifs_and_loops(u32 blocks) {
  std::string text;
  for (u32 i = 0; i < blocks / 5; ++i) text += fmt::format(kRegion, i, i + 1, i % 2 == 0 ? "%n" : "%id");
  return text + fmt::format("  %result = add i32 %x{}, %id\n", blocks / 5);
}

// Every block may leave for the end, so each is nested in the one before.
std::string early_exits(u32 blocks) {
  std::string text = "  br label %b0\n", sources;
  for (u32 i = 0; i < blocks; ++i) {
    text += fmt::format(
        "b{0}:\n  %y{0} = load volatile i32, ptr addrspace(1) %p\n  %x{1} = add i32 %x{0}, %y{0}\n"
        "  %c{0} = icmp eq i32 %x{1}, %n\n  br i1 %c{0}, label %end, label %b{1}\n",
        i, i + 1);
    sources += fmt::format(", [%y{0}, %b{0}]", i);
  }
  return text + fmt::format("b{0}:\n  br label %end\nend:\n  %result = phi i32 [%x{0}, %b{0}]{1}\n", blocks, sources);
}

// A divergent switch whose cases each do a little, and meet again.
std::string wide_switch(u32 blocks) {
  std::string cases, bodies, sources;
  for (u32 i = 0; i < blocks; ++i) {
    cases += fmt::format(" i32 {}, label %case{}", 3 * i, i);
    bodies += fmt::format(
        "case{0}:\n  %y{0} = load volatile i32, ptr addrspace(1) %p\n  %z{0} = xor i32 %y{0}, {0}\n  br label %end\n",
        i);
    sources += fmt::format(", [%z{0}, %case{0}]", i);
  }
  return fmt::format("  switch i32 %x0, label %end [{} ]\n{}end:\n  %result = phi i32 [%n, %entry]{}\n", cases, bodies,
                     sources);
}

// Each divergent `if` holds the next, with work before it and after it.
std::string deep_nest(u32 blocks) {
  const u32 depth = blocks / 2;
  std::string text = "  br label %in0\n";
  for (u32 i = 0; i < depth; ++i) {
    text += fmt::format(
        "in{0}:\n  %y{0} = load volatile i32, ptr addrspace(1) %p\n  %x{1} = add i32 %x{0}, %y{0}\n"
        "  %c{0} = icmp ne i32 %x{1}, %n\n  br i1 %c{0}, label %in{1}, label %out{0}\n",
        i, i + 1);
  }
  text += fmt::format("in{0}:\n  br label %out{0}\nout{0}:\n  %r{0} = add i32 %x{0}, 1\n", depth);
  for (u32 i = depth; i-- > 0;) {
    text += fmt::format(
        "  br label %out{0}\nout{0}:\n  %r{0} = phi i32 [%y{0}, %in{0}], [%r{1}, %out{1}]\n"
        "  store volatile i32 %r{0}, ptr addrspace(1) %p\n",
        i, i + 1);
  }
  return text + "  %result = add i32 %r0, %id\n";
}

// One block. Each step of five instructions reads a value from `reach` steps before, which sets the pressure.
std::string straight_line(u32 instructions, u32 reach) {
  std::string text;
  for (u32 i = 0; i < instructions / 5; ++i) {
    text += fmt::format(
        "  %q{0} = getelementptr i32, ptr addrspace(1) %p, i32 {1}\n"
        "  %y{0} = load i32, ptr addrspace(1) %q{0}\n  %z{0} = mul i32 %y{0}, %x{0}\n"
        "  %w{0} = xor i32 %z{0}, %x{2}\n  %x{1} = add i32 %w{0}, %n\n",
        i, i + 1, i - std::min(i, reach));
    if (i % 8 == 7) text += fmt::format("  store i32 %z{0}, ptr addrspace(1) %q{0}\n", i);
  }
  return text + fmt::format("  %result = add i32 %x{}, %id\n", instructions / 5);
}

struct Kind {
  std::string_view name;
  std::string_view unit;
  u32 smaller;
  std::string (*body)(u32 size);
};

constexpr Kind kKinds[] = {
    {"ifs and loops", "blocks", 1000, ifs_and_loops},
    {"early exits", "blocks", 1000, early_exits},
    {"one switch", "blocks", 1000, wide_switch},
    {"deep nest", "blocks", 1000, deep_nest},
    {"one block", "instructions", 10000, [](u32 size) { return straight_line(size, 8); }},
    {"one block that spills", "instructions", 10000, [](u32 size) { return straight_line(size, 200); }},
};

struct Cost {
  f64 seconds = std::numeric_limits<f64>::infinity();
  f64 heap_bytes = 0;
  std::array<f64, 128> pass_seconds = {};  // Indexed like all_passes().
};

Cost compile(const std::string& code, const config::Config& config) {
  codegen::Unit unit{.target = config::target_of(config.machine), .options = config.codegen};
  codegen::Options as_written = unit.options;
  as_written.disable.emplace_back(codegen::frontend::kOptimizePass);
  codegen::frontend::LlvmModule module(code, "generated.ll", unit.target, as_written);

  const size_t in_use = mallinfo2().uordblks;
  const std::clock_t start = std::clock();
  unit.module = module.import();
  Cost cost;
  for (const codegen::PassReport& report : run_pipeline(unit)) {
    cost.pass_seconds.at(report.pass - codegen::all_passes().data()) = report.seconds;
  }
  isa::write_code_object(codegen::emit::emit_code_object(unit.program));
  cost.seconds = static_cast<f64>(std::clock() - start) / CLOCKS_PER_SEC;
  cost.heap_bytes = mallinfo2().arena - in_use;
  return cost;
}

// In a process of its own, whose heap never shrinks, so that its final size is its peak.
Cost compile_apart(const std::string& code, const config::Config& config) {
  void* const shared = mmap(nullptr, sizeof(Cost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child == 0) {
    malloc_trim(0);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    _exit(cli::exit_status_of("bench", [&] {
      compile(fmt::format(kKernel, ifs_and_loops(5)), config);  // Brings in the compiler's own pages.
      new (shared) Cost(compile(code, config));
      return 0;
    }));
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) fault("a generated kernel did not compile");
  const Cost cost = *static_cast<const Cost*>(shared);
  munmap(shared, sizeof(Cost));
  return cost;
}

// The smaller kernel is compiled ten times and the larger once, by turns, so that both meet as much of a shared
// host's noise. The least of many short runs would find quiet moments that no long run has.
std::pair<Cost, Cost> least_costs(const Kind& kind, const config::Config& config, u32 rounds) {
  const std::string small_code = fmt::format(kKernel, kind.body(kind.smaller));
  const std::string large_code = fmt::format(kKernel, kind.body(kind.smaller * kGrowth));
  Cost small, large;
  for (u32 round = 0; round < rounds; ++round) {
    Cost typical;
    f64 seconds = 0;
    for (u32 i = 0; i < kGrowth; ++i) {
      typical = compile_apart(small_code, config);
      seconds += typical.seconds;
    }
    typical.seconds = seconds / kGrowth;
    small = std::ranges::min(small, typical, {}, &Cost::seconds);
    large = std::ranges::min(large, compile_apart(large_code, config), {}, &Cost::seconds);
  }
  return {small, large};
}

std::string steepest_pass(const Cost& small, const Cost& large) {
  const auto excess = [&](size_t pass) { return large.pass_seconds[pass] - kGrowth * small.pass_seconds[pass]; };
  size_t steepest = 0;
  for (size_t pass = 0; pass < codegen::all_passes().size(); ++pass) {
    if (excess(pass) > excess(steepest)) steepest = pass;
  }
  return fmt::format("{}: {:.1f} to {:.1f} ms", codegen::all_passes()[steepest].name,
                     small.pass_seconds[steepest] * 1e3, large.pass_seconds[steepest] * 1e3);
}

}  // namespace

void measure_scaling(const config::Config& config, u32 compiles) {
  if (config.codegen.backend != codegen::Backend::Own) bad_input("scaling measures only codegen.backend=own");
  cli::print("The backend's CPU time and peak heap at one size, at ten times that size, and their ratio.\n\n");
  cli::print(fmt::format("{:<44}{:>8}{:>9}{:>7}{:>8}{:>8}{:>7}  {}\n", "", "ms", "ms", "ratio", "MB", "MB", "ratio",
                         "steepest pass"));
  for (const Kind& kind : kKinds) {
    const auto [small, large] = least_costs(kind, config, compiles);
    cli::print(fmt::format("{:<44}{:>8.1f}{:>9.1f}{:>7.1f}{:>8.1f}{:>8.1f}{:>7.1f}  {}\n",
                           fmt::format("{}, {} {}", kind.name, kind.smaller, kind.unit), small.seconds * 1e3,
                           large.seconds * 1e3, large.seconds / small.seconds, small.heap_bytes / 1e6,
                           large.heap_bytes / 1e6, large.heap_bytes / small.heap_bytes, steepest_pass(small, large)));
  }
}

}  // namespace lanewise::bench
