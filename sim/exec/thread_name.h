// Lanewise's own threads share a name, which tells them from those of the host program.
#pragma once

#include <pthread.h>

namespace lanewise::exec {

inline constexpr const char* kThreadName = "lanewise-model";

inline void name_own_thread() { pthread_setname_np(pthread_self(), kThreadName); }

}  // namespace lanewise::exec
