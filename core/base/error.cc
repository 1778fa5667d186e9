#include "core/base/error.h"

#include <cerrno>
#include <system_error>

namespace profconv {

Error Error::from_errno(std::string_view subject) {
  const int code = errno;
  return Error(std::string(subject) + ": " + std::generic_category().message(code),
               code == EPIPE ? Kind::kClosedPipe : Kind::kFailure);
}

}  // namespace profconv
