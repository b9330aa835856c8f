#include "support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <random>

#include "os/files.h"

namespace vramwalk::test {
namespace {

void assign(const char* name, const std::optional<std::string>& value) {
#ifdef _WIN32
  ::_putenv_s(name, value.value_or("").c_str());
#else
  static_cast<void>(value ? ::setenv(name, value->c_str(), 1) : ::unsetenv(name));
#endif
}

}  // namespace

Scratch::Scratch() {
  do {
    root_ = std::filesystem::temp_directory_path() / ("vramwalk-test-" + std::to_string(std::random_device()()));
  } while (!std::filesystem::create_directory(root_));
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Scratch::read(std::string_view relative) const {
  return os::read_all(os::open_to_read(root_ / relative), kGiB);
}

std::string Scratch::write(std::string_view relative, std::string_view contents) {
  std::filesystem::create_directories((root_ / relative).parent_path());
  std::ofstream(root_ / relative, std::ios::binary) << contents;
  return path(relative);
}

ScopedVariable::ScopedVariable(const char* name, const std::optional<std::string>& value)
    : name_(name), before_(os::environment(name)) {
  assign(name_, value);
}

ScopedVariable::~ScopedVariable() { assign(name_, before_); }

}  // namespace vramwalk::test
