#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace profconv {

// The one exception type. Its message is a whole line for the user.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    kFailure,     // Bad input or failed output: exit 1.
    kDamage,      // An input that is sound up to some point, so that --salvage can help: exit 1.
    kUsage,       // A bad command line: exit 2.
    kClosedPipe,  // Nobody reads the output any more: a quiet end.
  };

  explicit Error(const std::string& message, Kind kind = Kind::kFailure)
      : std::runtime_error(message), kind_(kind) {}

  static Error usage(const std::string& message) { return Error(message, Kind::kUsage); }
  static Error damage(const std::string& message) { return Error(message, Kind::kDamage); }
  // "subject: " and the text of errno.
  static Error from_errno(std::string_view subject);

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace profconv
