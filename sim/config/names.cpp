#include "sim/config/names.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

namespace lanewise::config {
namespace {

constexpr size_t kMostListed = 16;
constexpr size_t kNearestListed = 3;
constexpr unsigned kFarthest = 64;

// The right key in the wrong section counts as one slip.
unsigned distance(llvm::StringRef name, llvm::StringRef known) {
  const auto last_part = [](llvm::StringRef key) { return key.substr(key.rfind('.') + 1); };
  const unsigned edits = name.edit_distance_insensitive(known, true, kFarthest);
  return last_part(name) == last_part(known) ? std::min(edits, 2U) : edits;
}

}  // namespace

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none";
  std::vector<std::pair<unsigned, std::string>> ranked;
  for (const std::string& candidate : known) ranked.emplace_back(distance(name, candidate), candidate);
  std::ranges::sort(ranked);
  if (ranked[0].first <= (name.size() + 1) / 3) return "did you mean " + ranked[0].second + "?";
  if (known.size() <= kMostListed) return "choose from " + join(known);

  std::vector<std::string> nearest;
  for (size_t i = 0; i < kNearestListed; ++i) nearest.push_back(ranked[i].second);
  return "the nearest are " + join(nearest);
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> words;
  for (llvm::StringRef rest = text; !rest.empty(); rest = rest.split(',').second) {
    if (const llvm::StringRef word = rest.split(',').first.trim(); !word.empty()) words.push_back(word.str());
  }
  return words;
}

}  // namespace lanewise::config
