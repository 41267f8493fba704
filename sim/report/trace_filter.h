// Which events go into a trace.
#pragma once

#include <string>
#include <string_view>

#include "isa/types.h"

namespace lanewise::report {

struct TraceFilter {
  enum class Level : u8 { Launches, Groups, Waves };

  struct Range {
    u64 first = 0;
    u64 last = ~u64{0};

    bool contains(u64 number) const { return first <= number && number <= last; }
  };

  Level level = Level::Waves;  // The finest that is kept.
  std::string kernel = "*";    // A pattern, as in a shell.
  Range launch;
  Range cu;
  Range group;
};

// "kernel=scan*,cu=0-3,level=groups". Empty text keeps everything.
TraceFilter parse_trace_filter(std::string_view text);

// "64 MiB".
u64 parse_trace_limit(std::string_view text);

}  // namespace lanewise::report
