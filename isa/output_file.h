// The one way in which Lanewise writes a file: aside, and then renamed, so that an earlier one stays whole until the
// new one is. It follows links, keeps permissions and makes missing folders. A device or a pipe is written directly.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "isa/interrupt.h"

namespace lanewise {

// Every failure is an Error that names the path and the cause.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, bool executable = false);
  ~OutputFile();  // Without commit(), nothing has changed.
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view contents) const;

  // For a writer that streams, in place of write(). Any process may open it.
  const std::filesystem::path& draft() const { return draft_; }

  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;  // Where its links lead.
  std::filesystem::path draft_;
  std::optional<Leftover> aside_;  // Empty if the draft is the target.
};

// Throws what writing there would, as far as that can be known beforehand. It changes nothing.
void check_writable(const std::filesystem::path& path);

}  // namespace lanewise
