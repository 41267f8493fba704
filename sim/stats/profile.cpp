#include "sim/stats/profile.h"

namespace lanewise::stats {

Cost& Cost::operator+=(const Cost& other) {
  executions += other.executions;
  vector_executions += other.vector_executions;
  active_lanes += other.active_lanes;
  for (size_t cause = 0; cause < kStallCauses; ++cause) stalls.cycles[cause] += other.stalls.cycles[cause];
  waited_for += other.waited_for;
  global_accesses += other.global_accesses;
  cache_lines += other.cache_lines;
  excess_lines += other.excess_lines;
  lds_cycles += other.lds_cycles;
  conflict_cycles += other.conflict_cycles;
  return *this;
}

}  // namespace lanewise::stats
