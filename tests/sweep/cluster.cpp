#include "tests/sweep/cluster.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <net/if.h>
#include <netdb.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "isa/error.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kConfiguration = R"(ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
)";

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool host_is_loopback() {
  const addrinfo wanted{.ai_flags = AI_ADDRCONFIG, .ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (getaddrinfo(host_name().c_str(), nullptr, &wanted, &found) != 0) return false;
  const in_addr_t address = reinterpret_cast<sockaddr_in*>(found->ai_addr)->sin_addr.s_addr;
  freeaddrinfo(found);
  return address == htonl(INADDR_LOOPBACK);
}

// Slurm looks names up with AI_ADDRCONFIG, which finds nothing on a host whose only address is 127.0.0.1.
void set_up_private_network() {
  constexpr std::string_view kName = "localhost";
  ifreq loopback{.ifr_ifrn = {"lo"}};
  loopback.ifr_flags = IFF_UP;
  ifreq alias{.ifr_ifrn = {"lo:1"}};
  const sockaddr_in second{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
  std::memcpy(&alias.ifr_addr, &second, sizeof second);
  const int control = socket(AF_INET, SOCK_DGRAM, 0);
  const bool done = ioctl(control, SIOCSIFFLAGS, &loopback) == 0 && ioctl(control, SIOCSIFADDR, &alias) == 0 &&
                    sethostname(kName.data(), kName.size()) == 0;
  close(control);
  if (!done) fault("cannot set up a private network");
}

std::array<u16, 2> free_ports() {
  std::array<u16, 2> ports{};
  const std::array sockets = {socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_STREAM, 0)};
  for (size_t i = 0; i < ports.size(); ++i) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(sockets[i], generic, size) != 0 || getsockname(sockets[i], generic, &size) != 0) fault("no free port");
    ports[i] = ntohs(address.sin_port);
  }
  for (const int open : sockets) close(open);
  return ports;
}

}  // namespace

bool Cluster::can_bind_to_loopback() {
  if (unshare(CLONE_NEWNET | CLONE_NEWUTS) == 0) set_up_private_network();
  return host_is_loopback();
}

Cluster::Cluster(const std::string& extra_configuration) {
  const std::string folder = folder_.path();
  const std::string host = host_name();
  const auto [controller_port, node_port] = free_ports();
  write_file(folder_ / "slurm.conf",
             fmt::format(fmt::runtime(kConfiguration), fmt::arg("host", host.substr(0, host.find('.'))),
                         fmt::arg("folder", folder), fmt::arg("controller_port", controller_port),
                         fmt::arg("node_port", node_port), fmt::arg("user", getuid())) +
                 extra_configuration);
  // No job uses a cgroup, but slurmd looks for their file system unless it is told the kind. A chroot has none.
  write_file(folder_ / "cgroup.conf", std::string("CgroupPlugin=cgroup/v1\n"));
  for (const char* name : {"state", "spool"}) fs::create_directory(folder_ / name);
  setenv("SLURM_CONF", (folder_ / "slurm.conf").c_str(), 1);

  // --force lets the socket be in a private folder.
  ask({"/usr/sbin/mungekey", "--create", "--keyfile=" + folder + "/munge.key"});
  munge_.emplace(
      std::vector<std::string>{"/usr/sbin/munged", "--foreground", "--force", "--key-file=" + folder + "/munge.key",
                               "--socket=" + folder + "/munge.socket", "--pid-file=" + folder + "/munge.pid",
                               "--seed-file=" + folder + "/munge.seed"},
      folder_ / "log");
  if (!eventually([&] { return fs::exists(folder_ / "munge.socket"); })) fault("munged did not start:\n{}", log());
  controller_.emplace(std::vector<std::string>{"/usr/sbin/slurmctld", "-D"}, folder_ / "log");
  node_.emplace(std::vector<std::string>{"/usr/sbin/slurmd", "-D", "-N", "node"}, folder_ / "log");
  const auto is_up = [&] {
    if (log().find("fatal") != std::string::npos) fault("Slurm did not start:\n{}", log());
    return run_process({.arguments = {"sinfo", "--noheader", "--format=%T"}}).output == "idle\n";
  };
  if (!eventually(is_up)) fault("Slurm did not start:\n{}", log());
}

// A job's processes would outlive the daemons.
Cluster::~Cluster() {
  run_process({.arguments = {"scancel", "--partition=all"}});
  eventually([] { return run_process({.arguments = {"squeue", "--noheader"}}).output.empty(); });
}

std::string Cluster::ask(const std::vector<std::string>& arguments) const {
  const ProcessResult result = run_process({.arguments = arguments});
  if (!result.succeeded()) fault("{} failed: {}", arguments[0], result.errors);
  return result.output;
}

}  // namespace lanewise
