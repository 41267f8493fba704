// A name for some content, for use as a cache key.
#pragma once

#include <string>
#include <string_view>

namespace lanewise::runtime {

class Digest {
 public:
  Digest& add(std::string_view part);
  std::string hex() const;

 private:
  std::string part_hashes_;
};

}  // namespace lanewise::runtime
