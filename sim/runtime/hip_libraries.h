// Makes a program load this tree's HIP library, whichever it was built for.
#pragma once

#include <filesystem>

#include "isa/process.h"

namespace lanewise::runtime {

// A folder of links to the libraries. This object must last as long as the command runs.
class HipLibraries {
 public:
  explicit HipLibraries(const std::filesystem::path& folder);
  ~HipLibraries();
  HipLibraries(const HipLibraries&) = delete;
  HipLibraries& operator=(const HipLibraries&) = delete;

  void select(Command& command) const;

 private:
  std::filesystem::path listed_;  // The folder, under a name that the loader's lists can hold.
  int descriptor_ = -1;
};

}  // namespace lanewise::runtime
