// A run streams its trace, perhaps from another process, into a draft that replaces the named file only when whole.
#pragma once

#include <optional>

#include "isa/output_file.h"
#include "sim/runtime/run_options.h"

namespace lanewise::cli {

class TraceFile {
 public:
  explicit TraceFile(runtime::TraceRequest& request);  // Turns it to the draft, if it asks for a trace.

  void keep();  // Unless its writer died in the middle.

 private:
  std::optional<OutputFile> file_;
};

}  // namespace lanewise::cli
