// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <vector>

#include "sim/experiment/element_type.h"

namespace lanewise::experiment {

class NpyArray {
 public:
  // `name` is for messages.
  NpyArray(std::string bytes, const std::string& name);
  // Of a regular file this reads only the header. Row-major data then comes a window at a time, so that it is never in
  // memory beside its buffer.
  NpyArray(const std::filesystem::path& path, u64 max_bytes);

  const ElementType& type() const { return *type_; }
  u64 count() const { return count_; }

  // `index` counts in row-major order, whatever the file's order and byte order.
  u64 bits_at(u64 index) const;

 private:
  void read_header();
  void check_length(u64 file_bytes) const;
  void read_up_to(std::istream& file, u64 bytes) const;
  void move_window(u64 offset) const;
  void read_type(const yaml::Node& descriptor);
  void read_shape(const yaml::Node& shape);
  u64 data_bytes() const { return count_ * type_->bytes; }
  u64 stored_index(u64 index) const;

  std::string name_;
  mutable std::string bytes_;  // From window_offset_ in the file.
  mutable u64 window_offset_ = 0;
  size_t data_offset_ = 0;
  const ElementType* type_ = nullptr;
  std::vector<u64> shape_;
  u64 count_ = 1;
  bool big_endian_ = false;
  bool column_major_ = false;
};

}  // namespace lanewise::experiment
