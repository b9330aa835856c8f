// The file of --benchmark_out.
#pragma once

#include <fmt/core.h>
#include <boost/core/noncopyable.hpp>

#include <filesystem>
#include <fstream>
#include <string>

#include "base/input_error.h"
#include "base/text.h"
#include "base/units.h"
#include "os/files.h"

namespace vramwalk {

// Gives Google Benchmark another name to write to, so that an earlier file is replaced only by a whole one. The library
// empties its output file before it has looked at the filter, and ends it only with the last benchmark.
class OutputFile : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  explicit OutputFile(const std::string& path) : path_(path), written_(path) {
    if (path.empty()) return;
    const auto status = std::filesystem::symlink_status(path);
    if (!exists(status) || is_regular_file(status)) written_ += ".part";
    if (!std::ofstream(written_, std::ios::app)) throw InputError("--benchmark_out: cannot write " + path);
  }
  ~OutputFile() {
    std::error_code ignored;
    if (written_ != path_) std::filesystem::remove(written_, ignored);
  }

  [[nodiscard]] std::string option() const { return "--benchmark_out=" + written_; }

  // It is empty where the benchmarks were only listed.
  void keep(bool was_data_wrong) const {
    if (written_ == path_ || std::filesystem::is_empty(written_)) return;
    std::string text = os::read_all(os::open_to_read(written_), kGiB);
    // The library leaves out a repetition that failed, if it reports only aggregates.
    if (was_data_wrong && text.find(kWrongDataField) == std::string::npos)
      text = replaced(text, R"("context": {)", fmt::format("\"context\": {{\n    {},", kWrongDataField));
    os::write_whole(path_, text);
  }

 private:
  static constexpr std::string_view kWrongDataField = R"("data": "wrong")";

  std::string path_;
  std::string written_;
};

}  // namespace vramwalk
