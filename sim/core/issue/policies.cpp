#include <bit>
#include <utility>

#include "isa/error.h"
#include "sim/core/issue/policy.h"

namespace lanewise::core {
namespace {

u32 oldest(u64 waves) { return std::countr_zero(waves); }

class OldestFirst final : public IssuePolicy {
  u32 pick(IssueChoice choice) override { return oldest(choice.ready); }
};

class RoundRobin final : public IssuePolicy {
  u32 pick(IssueChoice choice) override {
    const u64 after_last = choice.ready & ~low_bits(std::bit_width(choice.last));
    return oldest(after_last ? after_last : choice.ready);
  }
};

// Stays with one wave until it stalls.
class GreedyThenOldest final : public IssuePolicy {
  u32 pick(IssueChoice choice) override { return oldest(choice.ready & choice.last ? choice.last : choice.ready); }
};

template <class Policy>
std::unique_ptr<IssuePolicy> make() {
  return std::make_unique<Policy>();
}

// The choices of cu.issue_policy.
constexpr std::pair<std::string_view, std::unique_ptr<IssuePolicy> (*)()> kPolicies[] = {
    {"round_robin", make<RoundRobin>},
    {"oldest_first", make<OldestFirst>},
    {"greedy_then_oldest", make<GreedyThenOldest>},
};

}  // namespace

std::unique_ptr<IssuePolicy> make_issue_policy(std::string_view name) {
  for (const auto& [known, make_policy] : kPolicies) {
    if (known == name) return make_policy();
  }
  bad_input("cu.issue_policy: no \"{}\"; `lanewise list` shows the policies", name);
}

}  // namespace lanewise::core
