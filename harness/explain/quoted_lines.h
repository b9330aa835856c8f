#pragma once

#include <array>

#include "model/explanation.h"

namespace vramwalk {

// How sure it is that an error which no rule knows is a GPU's.
enum class Certainty : std::uint8_t { code_of_api, names_gpu, any_error };

// Keeps the first few of the lines that are quoted beside the causes.
class QuotedLines {
 public:
  [[nodiscard]] bool wants_unknown(Certainty certainty, u64 line) const;
  [[nodiscard]] bool is_full(Certainty certainty) const;
  void add_unknown(Certainty certainty, Evidence error);
  // Some rule knows this line, so it is no unknown error.
  void mark_known(u64 line);

  [[nodiscard]] bool wants_dismissed() const { return dismissed_.size() < kMost; }
  void dismiss(Evidence line);

  // Beside a cause, only the codes of an API are of interest.
  [[nodiscard]] std::vector<Evidence> unknown_errors(bool has_cause) const;
  [[nodiscard]] std::vector<Evidence> dismissed() const;

 private:
  static constexpr size_t kMost = 6;

  std::array<std::vector<Evidence>, 3> unknown_;  // by certainty
  std::vector<Evidence> dismissed_;
  u64 known_line_ = 0;
};

}  // namespace vramwalk
