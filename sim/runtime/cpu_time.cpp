#include "sim/runtime/cpu_time.h"

#include <sys/resource.h>

#include <initializer_list>

namespace lanewise::runtime {

f64 cpu_seconds() {
  f64 seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage = {};
    getrusage(who, &usage);
    seconds += usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  }
  return seconds;
}

}  // namespace lanewise::runtime
