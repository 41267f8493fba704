// How to run, as opposed to what to run on (config::Config).
#pragma once

#include <string>

#include "isa/types.h"

namespace lanewise::runtime {

struct TraceRequest {
  std::string path;    // Absolute, as a program may change its folder. Empty for no trace.
  std::string filter;  // For report::parse_trace_filter.
  u64 limit_bytes = 0;
  std::string name;  // For messages, if `path` is only a draft.
};

struct RunOptions {
  bool functional = false;  // Skip timing.
  bool check = false;       // Look for faults in kernels: see docs/checking.md.
  bool progress = false;    // Keep a progress line on stderr, if that is a terminal.
  TraceRequest trace;
  bool sample = false;    // Time only a part of a long run, and estimate the rest.
  std::string time_only;  // For sampling::LaunchChoice. Empty for all launches.
};

}  // namespace lanewise::runtime
