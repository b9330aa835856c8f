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

  // What the next worker on this device should do, if there is to be one. It follows from the journal alone.
  [[nodiscard]] std::optional<Recovery> recovery_for(const std::string& device) const;

 private:
  Result result_;
  std::vector<DeviceHistory> devices_;
  bool ended_ = false;
};

}  // namespace vramwalk
