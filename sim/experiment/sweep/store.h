// A sweep's output folder. A point is done once its record is there, and the record is written last, in one step.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sim/experiment/sweep/record.h"

namespace lanewise::sweep {

inline constexpr std::string_view kFolderSchema = "lanewise.sweep/1";

class Store {
 public:
  // Writes nothing. Refuses a folder of another version, or one with files that a sweep would overwrite.
  explicit Store(const std::filesystem::path& folder);
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  void create() const;

  // Keeps a second sweep out until this process ends, however it ends.
  void lock();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path point_folder(const std::string& key) const { return folder_ / "points" / key; }

  bool has_record(const std::string& key) const;
  Record read(const std::string& key) const;
  void write(const std::string& key, const Record& record) const;
  void forget(const std::string& key) const;

 private:
  std::filesystem::path record_file(const std::string& key) const { return point_folder(key) / "point.json"; }

  std::filesystem::path folder_;
  int lock_ = -1;
};

}  // namespace lanewise::sweep
