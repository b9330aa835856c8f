#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/input_error.h"
#include "core/suite.h"

namespace vramwalk {

class Bench;

// A test, configured and ready to run.
struct Probe {
  double traffic = 0;  // in multiples of the tested range; for the progress bar
  std::function<void(Bench&)> run;
};

// The keys of one [[test]].
class Settings {
 public:
  Settings(std::string_view origin, const TestSpec& spec) : origin_(origin), spec_(spec) {}

  // An InputError from `parse` gains the file, the line and the key.
  template <class Parse>
  auto get(const std::string& key, std::string_view fallback, Parse parse) const {
    const auto found = spec_.settings.find(key);
    if (found == spec_.settings.end()) return parse(fallback);
    try {
      return parse(found->second.value);
    } catch (const InputError& error) {
      refuse_suite_line(origin_, found->second.line, key + ": " + error.what());
    }
  }

 private:
  std::string_view origin_;
  const TestSpec& spec_;
};

}  // namespace vramwalk
