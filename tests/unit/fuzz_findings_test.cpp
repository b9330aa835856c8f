#include <gtest/gtest.h>

#include "fuzz/readers.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

std::string bytes_of(const os::Path& file) { return os::read_all(os::open_to_read(file), kMiB); }

// Most of these did their harm only under the sanitizers, with which the unit tests are also run.
TEST(FuzzFindings, DoNoHarm) {
  size_t count = 0;
  for (const os::Path& reader : os::entries_of(SOURCE_FOLDER "/tests/fuzz/findings")) {
    for (const os::Path& file : os::entries_of(reader)) {
      EXPECT_NO_THROW(read_as(reader.filename().string(), bytes_of(file))) << file;
      ++count;
    }
  }
  EXPECT_GT(count, 0);
}

TEST(FuzzFindings, TheReadersAcceptRealFiles) {
  EXPECT_TRUE(read_as("suite", bytes_of(SOURCE_FOLDER "/suites/standard.toml")));
  EXPECT_TRUE(read_as("journal", bytes_of(SOURCE_FOLDER "/tests/stored_runs/format-1/repro-mixed/journal.jsonl")));
  EXPECT_TRUE(read_as("result", bytes_of(SOURCE_FOLDER "/tests/stored_runs/format-1/repro-mixed/result.json")));
  EXPECT_TRUE(read_as("benchmarks", bytes_of(SOURCE_FOLDER "/results/host-benchmarks.json")));
  EXPECT_TRUE(read_as("log", "CUDA_ERROR_ILLEGAL_ADDRESS"));
}

}  // namespace
}  // namespace vramwalk::test
