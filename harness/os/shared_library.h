#pragma once

#include <optional>
#include <string>

namespace vramwalk::os {

// A library stays loaded until the process ends: GPU drivers start threads, and do not survive being unloaded.
class SharedLibrary {
 public:
  // Nothing where it cannot be opened. If it is there but broken, `error` is set to the loader's message. On Windows, a
  // name without a folder is looked for only in the system's own.
  static std::optional<SharedLibrary> open(const std::string& name, std::string& error);

  // Sets `function` to the symbol, or to null. Says whether it exists.
  template <class Function>
  bool bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name));
    return function != nullptr;
  }

  [[nodiscard]] std::string path() const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  [[nodiscard]] void* find(const char* name) const;

  void* handle_;
};

}  // namespace vramwalk::os
