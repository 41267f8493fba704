// Launches one work-group as often as asked, and checks that each launch ran.
#include "../../workload.h"

constexpr int kBlock = 64;

__global__ void count(int* counters) { ++counters[threadIdx.x]; }

int main(int argc, char** argv) {
  int launches = 1;
  parse_arguments(argc, argv, {{"--launches", &launches}});
  DeviceArray<int> counters(kBlock);
  for (int i = 0; i < launches; ++i) count<<<1, kBlock>>>(counters);
  return verify("launches", counters.read(), std::vector<int>(kBlock, launches));
}
