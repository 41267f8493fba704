#include "sim/cli/trace_file.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <utility>

namespace lanewise::cli {

TraceFile::TraceFile(runtime::TraceRequest& request) {
  if (request.path.empty()) return;
  file_.emplace(request.path);
  request.name = std::exchange(request.path, file_->draft());
}

void TraceFile::keep() {
  if (!file_ || !std::filesystem::is_regular_file(file_->draft())) return;
  const std::string whole_end = "\n]\n";
  std::ifstream draft(file_->draft());
  draft.seekg(-std::ssize(whole_end), std::ios::end);
  if (std::string(std::istreambuf_iterator<char>(draft), {}) == whole_end) file_->commit();
}

}  // namespace lanewise::cli
