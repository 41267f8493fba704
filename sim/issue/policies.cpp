#include <type_traits>
#include <utility>

#include "isa/error.h"
#include "sim/issue/greedy_then_oldest.h"
#include "sim/issue/oldest_first.h"
#include "sim/issue/round_robin.h"
#include "sim/issue/two_level.h"

namespace lanewise::issue {
namespace {

template <class Chosen>
std::unique_ptr<Policy> make(const Options& options) {
  if constexpr (std::is_constructible_v<Chosen, Options>) {
    return std::make_unique<Chosen>(options);
  } else {
    return std::make_unique<Chosen>();
  }
}

// The choices of cu.issue_policy.
constexpr std::pair<std::string_view, std::unique_ptr<Policy> (*)(const Options&)> kPolicies[] = {
    {"round_robin", make<RoundRobin>},
    {"oldest_first", make<OldestFirst>},
    {"greedy_then_oldest", make<GreedyThenOldest>},
    {"two_level", make<TwoLevel>},
};

}  // namespace

std::vector<std::string> policy_names() {
  std::vector<std::string> names;
  for (const auto& row : kPolicies) names.emplace_back(row.first);
  return names;
}

std::unique_ptr<Policy> make_policy(std::string_view name, const Options& options) {
  for (const auto& [known, make_chosen] : kPolicies) {
    if (known == name) return make_chosen(options);
  }
  bad_input("cu.issue_policy: no \"{}\"; `lanewise list` shows the policies", name);
}

}  // namespace lanewise::issue
