// What the passes that insert instructions have in common: a forward solver, and the loops that the layout shows.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "codegen/late/program.h"

namespace lanewise::codegen::late {

struct Insertion {
  u32 before = 0;  // An index in the block; its size means the end.
  isa::Instruction machine;
};

// For one block, in order.
using Insertions = std::vector<Insertion>;

void apply_insertions(Function& function, u32 block, const Insertions& insertions, isa::Origin origin);

// Solves for each block's entry state, inserts what that state calls for, and returns the insertions.
//
// `plan(block, state, insertions)` turns an entry state into an exit state. `State::merge` returns whether the state
// changed, and only ever makes it more pessimistic, so this ends even though an insertion can improve an exit state.
// Taking the earliest block first settles each loop before the code after it is seen.
template <class State, class Plan>
std::vector<Insertions> insert_by_flow(Function& function, const State& on_entry, isa::Origin origin, Plan plan) {
  std::vector<Insertions> insertions(function.blocks.size());
  if (function.blocks.empty()) return insertions;
  std::vector<std::optional<State>> entries(function.blocks.size());
  entries[0] = on_entry;
  std::set<u32> stale = {0};
  while (!stale.empty()) {
    const u32 block = stale.extract(stale.begin()).value();
    State state = *entries[block];
    insertions[block].clear();
    plan(block, state, insertions[block]);
    for (const u32 successor : successors(function, block)) {
      if (!entries[successor]) {
        entries[successor] = state;
      } else if (!entries[successor]->merge(state)) {
        continue;
      }
      stale.insert(successor);
    }
  }
  for (u32 block = 0; block < insertions.size(); ++block) apply_insertions(function, block, insertions[block], origin);
  return insertions;
}

// The blocks from the target of a backward branch to the last such branch. This only guides where code is best put;
// no pass depends on it to be right.
struct LoopSpan {
  u32 begin = 0;
  u32 end = 0;

  explicit operator bool() const { return begin != end; }
};

// For each block, the loop that it leads into from outside, if any.
std::vector<LoopSpan> loops_entered(const Function& function);

}  // namespace lanewise::codegen::late
