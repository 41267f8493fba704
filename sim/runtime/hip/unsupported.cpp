// Every call that HIP's header declares or its libraries export gets a weak definition here, which stands wherever no
// other file has one. So any program links, and learns by name what is missing only if it gets that far.
#include "sim/runtime/hip/unsupported.h"

#define LANEWISE_HIP_CALL(name) \
  extern "C" [[gnu::weak]] int name() { return lanewise::runtime::hip::refuse_as_unsupported(#name); }
#include "hip_calls.inc"
