#pragma once

#include <vector>

#include "analysis/device_history.h"

namespace vramwalk {

// A journal, folded into a result. A live run and a stored one take the same way.
class RunHistory {
 public:
  void add(const Record& record);
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] Result result() const;

 private:
  Result result_;
  std::vector<DeviceHistory> devices_;
  bool ended_ = false;
};

}  // namespace vramwalk
