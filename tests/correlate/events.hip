// Measures two intervals, of one event and of as many as its argument says, and adds a character to runs.log.
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

int main(int, char** argv) {
  std::FILE* log = std::fopen("runs.log", "a");
  std::fputc('x', log);
  std::fclose(log);
  const int count = std::atoi(argv[1]);
  if (count < 0) pause();

  hipEvent_t start, stop;
  if (hipEventCreate(&start) != hipSuccess || hipEventCreate(&stop) != hipSuccess || count == 0) return 3;
  for (const int events : {1, count}) {
    float milliseconds = 0;
    (void)hipEventRecord(start);
    for (int i = 0; i < events; ++i) (void)hipEventRecord(stop);
    (void)hipEventElapsedTime(&milliseconds, start, stop);
  }
}
