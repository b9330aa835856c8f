// The grid of a walk: single buffers of growing size, each accessed in every pattern.
#pragma once

#include <array>

#include "base/enum.h"
#include "base/range.h"

namespace vramwalk {

// The order of a pattern's addresses. The first two are those of the streaming kernels, which cover a whole buffer.
VRAMWALK_ENUM(AccessOrder, ascending, descending, strided, random)

// One column of the grid.
struct AccessPattern {
  const char* name;
  const char* heading;  // of its column in a report
  AccessOrder order;
  u32 width = 16;
  u64 stride_bytes = 0;

  [[nodiscard]] constexpr bool is_streamed() const {
    return order == AccessOrder::ascending || order == AccessOrder::descending;
  }
  // Whether it goes from each element to the next, so that its width is all that sets it apart.
  [[nodiscard]] constexpr bool is_of_width() const { return stride_bytes == width; }
};

// The strides are a cache line, a page of the host, and two pages of a GPU.
inline constexpr auto kAccessPatterns = std::to_array<AccessPattern>({
    {"sequential", "up", AccessOrder::ascending},
    {"descending", "down", AccessOrder::descending},
    {"width-1", "1B", AccessOrder::strided, 1, 1},
    {"width-2", "2B", AccessOrder::strided, 2, 2},
    {"width-4", "4B", AccessOrder::strided, 4, 4},
    {"width-8", "8B", AccessOrder::strided, 8, 8},
    {"width-16", "16B", AccessOrder::strided, 16, 16},
    {"stride-128", "+128", AccessOrder::strided, 16, 128},
    {"stride-4k", "+4K", AccessOrder::strided, 16, 4 * kKiB},
    {"stride-4m", "+4M", AccessOrder::strided, 16, 4 * kMiB},
    {"random", "rand", AccessOrder::random},
});
inline constexpr const char* kSequential = kAccessPatterns.front().name;

// The sizes at which drivers and programs go wrong, up to `bytes`: 3.5 GiB, and 2^31 and 2^32 elements of every width,
// which are the powers of two from 2 GiB on.
std::vector<u64> boundaries_up_to(u64 bytes);

// By so much, the last buffer before a boundary falls short of it.
inline constexpr u64 kBelowBoundary = 2 * kMiB;

// Powers of two from 1 MiB to 1 GiB; then just below, across and above each boundary; then the largest.
std::vector<u64> size_steps(u64 largest);

// How the test of one cell ended.
VRAMWALK_ENUM(CellStatus, skipped, right, slow, wrong, fault)

// What an access did.
VRAMWALK_ENUM(AccessKind, reads, writes)

// What is known of a cell's fault.
struct CellFault {
  std::optional<bool> intermittent{};  // nothing until a new worker has tried it again
  std::optional<u64> offset{};         // the lowest that faults, where the search passed those below it
  std::optional<AccessKind> access{};  // that faults there
};
VRAMWALK_FIELDS(CellFault, intermittent, offset, access)

// One size of buffer in one pattern.
struct GridCell {
  u64 bytes = 0;
  std::string pattern;
  CellStatus status = CellStatus::skipped;
  double gbps = 0;  // of its reads; zero where it was not timed
  std::optional<CellFault> fault{};
  // Of the parts that were timed alone, which have one size in every buffer. Zero where the buffer has no such part.
  double slowest_gbps = 0;
  double fastest_gbps = 0;

  [[nodiscard]] bool has_lasting_fault() const { return fault && fault->intermittent == false; }
};
VRAMWALK_FIELDS(GridCell, bytes, pattern, status, gbps, fault, slowest_gbps, fastest_gbps)

// In order of size, and within one size in the order in which they were tried.
using GridCells = std::vector<GridCell>;

// Null where the grid lacks it.
const GridCell* find_cell(const GridCells& grid, u64 bytes, std::string_view pattern);

// The cell that a worker is testing.
struct CellInProgress {
  u64 bytes = 0;
  std::string pattern;
  u64 largest_bytes = 0;                 // of any buffer in the grid
  bool is_suspect = false;               // an earlier fault led to this attempt, so one more confirms it
  std::optional<AccessKind> searched{};  // while the buffer is searched for that fault, a small piece at a time
};
VRAMWALK_FIELDS(CellInProgress, bytes, pattern, largest_bytes, is_suspect, searched)

}  // namespace vramwalk
