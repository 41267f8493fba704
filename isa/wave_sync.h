// The state of one resource of global wave sync (GWS), which the ds_gws rows update as a 64-bit atomic.
#pragma once

#include "isa/types.h"

namespace lanewise::isa {

inline constexpr u32 kSyncResources = 64;

struct SyncResource {
  i32 count = 0;     // A semaphore's is negative by the number of waves that wait.
  u32 releases = 0;  // So far: of single waves by a semaphore, and of all that wait by a barrier.
};

}  // namespace lanewise::isa
