#include "isa/error.h"

namespace lanewise {

void throw_error(Error::Kind kind, fmt::string_view format, fmt::format_args args) {
  const std::string prefix = kind == Error::Kind::Internal ? "internal error: " : "";
  throw Error(kind, prefix + fmt::vformat(format, args));
}

}  // namespace lanewise
