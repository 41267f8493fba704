// A workload without a host program: buffers, kernel launches, and what the buffers should hold afterwards.
#pragma once

#include <string>
#include <vector>

#include "codegen/source.h"
#include "sim/config/yaml.h"
#include "sim/experiment/contents.h"
#include "sim/experiment/expectation.h"
#include "sim/runtime/device.h"

namespace lanewise::experiment {

struct BufferSpec {
  std::string name;
  Contents contents;
  std::string place;
};

struct LaunchSpec {
  runtime::Launch shape;  // Without arguments: their types are known only once the kernel is compiled.
  yaml::Node kernel;
  yaml::Node args;
};

struct Expectation {
  size_t buffer = 0;
  Contents contents;
  Tolerance tolerance;
  std::string place;
};

struct LaunchList {
  codegen::Source source;
  std::vector<BufferSpec> buffers;
  std::vector<LaunchSpec> launches;
  std::vector<Expectation> expectations;

  // `user` is blamed if there is no buffer of that name.
  size_t buffer_index(const std::string& name, const yaml::Node& user) const;
};

// `root` has its parameters substituted already.
LaunchList read_launch_list(const yaml::Node& root);

}  // namespace lanewise::experiment
