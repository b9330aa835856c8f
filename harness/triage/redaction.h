#pragma once

#include <set>

#include "core/event.h"

namespace vramwalk {

// Takes host names, serials, UUIDs and home folders out of a journal's records, which must come in their order.
class Redactor {
 public:
  Record redact(const Record& record);

 private:
  [[nodiscard]] std::string scrub(std::string text) const;

  std::set<std::string> secrets_;
};

}  // namespace vramwalk
