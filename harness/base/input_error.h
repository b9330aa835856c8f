#pragma once

#include <stdexcept>

namespace vramwalk {

// Bad usage, or an input that cannot be read. The message is one line that names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace vramwalk
