// Gives each use of a variable the one definition that reaches it, adding phis where several do.
#pragma once

#include <map>
#include <vector>

#include "tests/fuzz/program.h"

namespace lanewise::fuzz {

class Ssa {
 public:
  using Id = u32;  // Below the number of variables, it is that variable's initial value.

  struct Phi {
    Id id = 0;
    Type type;
    std::vector<Id> inputs;  // One for each predecessor.
  };

  struct Step {
    Id result = 0;
    std::vector<Id> operands;
  };

  struct BlockForm {
    bool is_reachable = false;
    std::vector<u32> predecessors;  // One for each edge.
    std::vector<Phi> phis;
    std::vector<Step> steps;  // One for each statement, and then one for the exit.
  };

  explicit Ssa(const Function& function);

  const BlockForm& block(u32 index) const { return blocks_[index]; }
  Id resolve(Id id) const;  // Through copies, and phis that merge only one value.

 private:
  void reach(u32 block);
  Id new_id();
  void name_results(u32 block);
  void name_operands(u32 block);
  Id at_start(u32 block, Var variable);
  Id at_end(u32 block, Var variable);
  bool forward_if_trivial(const Phi& phi);

  const Function& function_;
  std::vector<BlockForm> blocks_;
  std::vector<Id> forward_;
  std::map<std::pair<u32, Var>, Id> at_start_;
  std::map<std::pair<u32, Var>, Id> at_end_;
};

}  // namespace lanewise::fuzz
