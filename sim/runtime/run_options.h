// How to run, as opposed to what to run on (config::Config).
#pragma once

namespace lanewise::runtime {

struct RunOptions {
  bool functional = false;  // Skip timing.
  bool check = false;       // Fault on any use of a register whose load is not yet waited for.
  bool progress = false;    // Keep a progress line on stderr, if that is a terminal.
};

}  // namespace lanewise::runtime
