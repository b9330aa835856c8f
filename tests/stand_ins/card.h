// A simulated card: allocations, the real kernels over the memory system, and a modelled clock.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "kernels/memory/abi.h"
#include "stand_ins/memory_system.h"

namespace vramwalk::sim {

// The parameters of every kernel, as they lie in its argument block.
struct KernelParameters {
  u64 data = 0;
  u64 source = 0;
  u64 totals = 0;
  u64 buckets = 0;
  kernels::WalkArguments arguments{};
};

class Card;

struct OpenLine {
  std::byte* first = nullptr;
  u64 number = ~u64{0};  // none, where the allocation ends within the line and each access must be checked
};

struct Launch {
  kernels::Action action = kernels::Action::check;
  u32 loads = kernels::kLoadsInFlight;
  KernelParameters parameters;
  // Runs the image's own code. Without it, the kernels' source runs as compiled for the host.
  std::function<void(Card&)> execute;
};

class Card {
 public:
  explicit Card(const CardSpec& spec);

  [[nodiscard]] u64 free_bytes() const { return (free_pages_.size() * kPageBytes) + spec_.phantom; }
  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] const Traffic& traffic() const { return memory_.traffic(); }

  // Allocations under 1 MiB lie above the card's memory, in a page of the driver's, where defects can be planted too.
  std::optional<u64> allocate(u64 bytes);
  bool release(u64 address);

  // These take modelled time, and throw Mishap.
  void run(const Launch& launch);
  void copy_in(u64 to, const std::byte* from, u64 bytes);
  void copy_out(std::byte* to, u64 from, u64 bytes);
  void copy_within(u64 to, u64 from, u64 bytes);
  void set_words(u64 to, u32 word, u64 count);

  void check_narrow_access(u64 address) const;

  // Within one cache line.
  std::byte* access(u64 address, u64 bytes, bool write) {
    const u64 page = address / kPageBytes;
    const u64 within = address % kPageBytes;
    if (page >= mappings_.size() || within + bytes > mappings_[page].bytes) throw Mishap{Flaw::trap, address};
    return memory_.access(mappings_[page].physical + within, bytes, write);
  }

  // As access(), for a caller that stays in the line, and calls mark_written() before it accesses another.
  OpenLine open_line(u64 address, u64 bytes, bool write);
  void mark_written(u64 words) {
    if (words != 0) memory_.mark_written(words);
  }

 private:
  struct Mapping {
    u64 physical = 0;
    u64 bytes = 0;
    bool borrowed = false;
  };

  void run_on_host(kernels::Action action, KernelParameters parameters);
  [[nodiscard]] double least_seconds(const Launch& launch) const;
  void advance_clock(double at_least = 0);

  CardSpec spec_;
  MemorySystem memory_;
  std::vector<u64> free_pages_;  // the next one is last
  std::vector<Mapping> mappings_{1};
  std::map<u64, u64> page_counts_;
  u64 driver_page_used_ = 0;
  Random random_;
  double now_ = 0;
  double clocked_bytes_ = 0;
};

}  // namespace vramwalk::sim
