// A one-node Slurm on loopback, with its own configuration, munge key, ports and folders. It uses no system service.
#pragma once

#include <optional>

#include "tests/sweep/fixture.h"

namespace lanewise {

class Cluster {
 public:
  // Slurm binds to the address of the host's name. Where it is allowed to, this process first takes a name and a
  // network of its own.
  static bool can_bind_to_loopback();

  // Slurm's commands in this process and its children then reach this cluster.
  explicit Cluster(const std::string& extra_configuration);
  ~Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // The command must succeed. Gives its output.
  std::string ask(const std::vector<std::string>& arguments) const;
  std::string log() const { return read_file(folder_ / "log"); }

 private:
  TemporaryFolder folder_;
  std::optional<Background> munge_;
  std::optional<Background> controller_;
  std::optional<Background> node_;
};

}  // namespace lanewise
