#include "sim/runtime/hip/host_watchers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <map>

#include "isa/decode.h"
#include "sim/exec/thread_name.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime::hip {
namespace {

constexpr std::chrono::seconds kSlow{5};

bool shares_memory(const Session& session) {
  const auto is_shared = [](const auto& entry) { return entry.second.kind != MemoryKind::Device; };
  return !session.registered.empty() || std::ranges::any_of(session.allocations, is_shared);
}

// Volatile and atomic loads have sc1, as do atomics of system scope.
bool reads_past_caches(const isa::CodeObject& object, const isa::Kernel& kernel) {
  std::span<const u8> code = std::span(object.image).subspan(kernel.entry);
  code = code.first(std::min<u64>(code.size(), kernel.code_bytes));
  while (!code.empty()) {
    try {
      const auto [instruction, bytes] = isa::decode(code);
      if (instruction.modifiers.sc1 && instruction.dst.kind != isa::Operand::Kind::None) return true;
      code = code.subspan(bytes);
    } catch (const Error&) {
      return false;  // Data among the code.
    }
  }
  return false;
}

}  // namespace

bool may_watch_host(const Session& session, const Work::Kernel& kernel) {
  static std::map<const isa::Kernel*, bool> polls;
  const auto [entry, is_new] = polls.try_emplace(kernel.kernel);
  if (is_new) entry->second = reads_past_caches(kernel.module->code, *kernel.kernel);
  return entry->second && shares_memory(session);
}

void explain_if_slow(const isa::Kernel& kernel, llvm::function_ref<void()> step) {
  static std::atomic<bool> explained;
  if (explained) return step();
  std::future<void> timer;  // Outlives the promise, whose end wakes it.
  std::promise<void> running;
  timer = std::async(std::launch::async, [&kernel, ended = running.get_future()] {
    exec::name_own_thread();
    if (ended.wait_for(kSlow) == std::future_status::ready || explained.exchange(true)) return;
    std::fprintf(stderr,
                 "lanewise: %s is still running. If it waits for the host, counting its tries or reading a clock, it "
                 "will never end: with --functional, --sample or --time-only its launch does not return meanwhile\n",
                 stats::source_name(kernel.name).c_str());
  });
  step();
}

}  // namespace lanewise::runtime::hip
