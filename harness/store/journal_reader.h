#pragma once

#include <functional>

#include "base/line_buffer.h"
#include "model/event.h"

namespace vramwalk {

// Turns a journal's bytes into records, in bounded memory. A torn last line is passed over. Throws InputError.
class JournalReader {
 public:
  // `name` is for messages.
  JournalReader(std::string name, std::function<void(const Record&)> on_record)
      : name_(std::move(name)), on_record_(std::move(on_record)) {}

  void feed(std::string_view bytes);
  void finish();

 private:
  [[noreturn]] void refuse(std::string_view why) const;
  void take(std::string_view line);

  std::string name_;
  std::function<void(const Record&)> on_record_;
  LineBuffer lines_;
  u64 number_ = 0;
  u64 trials_ = 0;
  u64 damaged_line_ = 0;
  bool damage_reported_ = false;
  bool started_ = false;
};

}  // namespace vramwalk
