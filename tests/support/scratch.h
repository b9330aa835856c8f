#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace vramwalk::test {

// A temporary folder.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(std::string_view relative = "") const { return (root_ / relative).string(); }
  [[nodiscard]] std::string read(std::string_view relative) const;

  // Makes the folders too. Returns the full path.
  std::string write(std::string_view relative, std::string_view contents);

 private:
  std::filesystem::path root_;
};

// Sets or unsets an environment variable for a while.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::optional<std::string>& value);
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ScopedVariable(ScopedVariable&&) = delete;
  ScopedVariable& operator=(ScopedVariable&&) = delete;
  ~ScopedVariable();

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace vramwalk::test
