// A simulated card: allocations, the real kernels over the memory system, and a modelled clock.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "kernels/memory/abi.h"
#include "stand_ins/links.h"
#include "stand_ins/memory_system.h"

namespace vramwalk::sim {

// The parameters of every memory kernel, as they lie in its argument block.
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
  Card(const CardSpec& spec, const PinnedHeap& pinned);

  [[nodiscard]] const CardSpec& spec() const { return spec_; }
  [[nodiscard]] Range addresses() const { return addresses_; }
  Links& links() { return links_; }
  Random& random() { return random_; }
  [[nodiscard]] u64 free_bytes() const { return (free_pages_.size() * kPageBytes) + spec_.phantom; }
  [[nodiscard]] double now() const { return now_; }
  [[nodiscard]] const Traffic& traffic() const { return memory_.traffic(); }

  // Allocations under 1 MiB lie above the card's memory, in a page of the driver's, where defects can be planted too.
  std::optional<u64> allocate(u64 bytes);
  bool release(u64 address);

  // These take modelled time, and throw Mishap.
  void run(const Launch& launch);
  // `execute` returns the instructions that the busiest unit ran.
  void run_chip_kernel(const std::function<u64(Card&)>& execute);
  void copy_in(u64 to, const std::byte* from, u64 bytes);
  void copy_out(std::byte* to, u64 from, u64 bytes);
  void copy_within(u64 to, u64 from, u64 bytes);
  void copy_between(Card& target, u64 to, Card& source, u64 from, u64 bytes);
  void set_words(u64 to, u32 word, u64 count);

  // The address that a read of one or two bytes really reaches. It may trap instead.
  [[nodiscard]] u64 place_of_narrow_read(u64 address) const;

  // Within one cache line, of this card, an enabled peer or pinned memory.
  std::byte* access(u64 address, u64 bytes, bool write) {
    if (!is_mapped(address, bytes)) [[unlikely]]
      return links_.access(address, bytes, write);
    return memory_.access(mappings_[page_of(address)].physical + (address % kPageBytes), bytes, write);
  }

  // access() as a function object. It is made in a file that every build optimizes.
  std::function<std::byte*(u64, u64, bool)> accessor();

  // As access(), to this card's own memory from across a link. The link sets its pace, so it takes no time here.
  std::byte* serve(u64 address, u64 bytes, bool write);

  // As access(), for a caller that stays in the line, and calls mark_written() before it accesses another.
  OpenLine open_line(u64 address, u64 bytes, bool write);
  void mark_written(u64 words) {
    if (words != 0 && line_is_own_) memory_.mark_written(words);
  }

 private:
  struct Mapping {
    u64 physical = 0;
    u64 bytes = 0;
    bool borrowed = false;
  };

  [[nodiscard]] u64 page_of(u64 address) const { return (address - addresses_.begin) / kPageBytes; }
  [[nodiscard]] bool is_mapped(u64 address, u64 bytes) const {
    const u64 page = page_of(address);
    return page < mappings_.size() && (address % kPageBytes) + bytes <= mappings_[page].bytes;
  }

  void begin_launch(u64 address);
  void run_on_host(kernels::Action action, KernelParameters parameters);
  [[nodiscard]] double least_seconds(const Launch& launch) const;
  [[nodiscard]] u64 first_cache_bytes() const;
  [[nodiscard]] double chase_seconds(const kernels::Order& order, u64 dram_bytes) const;
  void advance_clock(double at_least = 0);

  CardSpec spec_;
  Range addresses_;
  MemorySystem memory_;
  Links links_;
  bool line_is_own_ = true;      // the one that was opened last
  std::vector<u64> free_pages_;  // the next one is last
  std::vector<Mapping> mappings_{1};
  std::map<u64, u64> page_counts_;
  u64 driver_page_used_ = 0;
  Random random_;
  double now_ = 0;
  double clocked_bytes_ = 0;
};

}  // namespace vramwalk::sim
