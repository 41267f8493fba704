// What Linux says of the host program's threads, apart from the caller and those that Lanewise started.
#pragma once

#include <sys/types.h>

#include <set>

namespace lanewise::runtime {

enum class OtherThreads {
  None,
  Asleep,  // Each waits for another thread with no time limit, or is among `waiting`.
  MayAct,
};

OtherThreads other_threads(const std::set<pid_t>& waiting = {});

}  // namespace lanewise::runtime
