// Apart from session.h, because unsupported.cpp cannot see HIP's own declarations.
#pragma once

namespace lanewise::runtime::hip {

// Gives hipErrorNotSupported.
int refuse_as_unsupported(const char* name);

}  // namespace lanewise::runtime::hip
