#include "stand_ins/card.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <utility>

#include "kernels/memory/dispatch.h"
#include "stand_ins/system.h"

namespace vramwalk::sim {
namespace {

// Of a dependent load that the first cache, the last cache or the memory serves, and what a miss in the TLB adds.
constexpr double kFirstCacheSeconds = 30e-9;
constexpr double kLastCacheSeconds = 150e-9;
constexpr double kMemorySeconds = 400e-9;
constexpr double kTlbMissSeconds = 200e-9;
// The bandwidth of the first cache is so many times that of the last.
constexpr double kFirstCacheGain = 4;
// Far slower than a card, and about the interpreter's pace, so that a launch of some milliseconds is soon over.
constexpr double kInstructionSeconds = 100e-9;
constexpr u64 kLargestSparseFill = 48 * kMiB;

// Accesses the card, and remembers the last line. Most accesses stay in it, and then cost one comparison.
class Cursor {
 public:
  explicit Cursor(Card& card) : card_(card) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  Cursor(Cursor&&) = delete;
  Cursor& operator=(Cursor&&) = delete;
  VRAMWALK_INLINE ~Cursor() { card_.mark_written(written_); }

  VRAMWALK_INLINE std::byte* access(u64 address, u64 bytes, bool write) {
    if (bytes < sizeof(u32) && !write) address = card_.place_of_narrow_read(address);
    if (address / kLineBytes != line_.number) [[unlikely]] {
      card_.mark_written(std::exchange(written_, 0));
      line_ = card_.open_line(address, bytes, write);
    }
    if (write) written_ |= words_of(address, bytes);
    return line_.first + (address % kLineBytes);
  }

 private:
  Card& card_;
  OpenLine line_;
  u64 written_ = 0;
};

// Runs the kernels' source with every access to device memory going through the card.
class SimulatedBlock : public kernels::HostBlock {
 public:
  explicit SimulatedBlock(Cursor& cursor) : HostBlock(0), cursor_(cursor) {}

  template <class Value>
  VRAMWALK_INLINE Value load(const Value* from) {
    Value value{};
    std::memcpy(&value, cursor_.access(reinterpret_cast<u64>(from), sizeof value, false), sizeof value);
    return value;
  }

  template <class Value>
  VRAMWALK_INLINE void store(Value* to, Value value) {
    std::memcpy(cursor_.access(reinterpret_cast<u64>(to), sizeof value, true), &value, sizeof value);
  }

  template <class Count>
  VRAMWALK_INLINE Count add(Count* to, Count value) {
    const Count old = load(to);
    store(to, old + value);
    return old;
  }

  VRAMWALK_INLINE void raise(u32* to, u32 value) { store(to, std::max(load(to), value)); }
  VRAMWALK_INLINE void toggle(u32* to, u32 bits) { store(to, load(to) ^ bits); }

 private:
  Cursor& cursor_;
};

template <class Pointee>
Pointee* as_pointer(u64 address) {
  return reinterpret_cast<Pointee*>(address);  // NOLINT(performance-no-int-to-ptr): it is never dereferenced
}

u64 to_end_of_line(u64 address) { return kLineBytes - (address % kLineBytes); }

// They lie above all of the host's, and below the interpreter's windows.
Range addresses_of(const CardSpec& card) {
  constexpr u64 kFirst = 128 * kTiB;
  constexpr u64 kEach = 4 * kTiB;
  return {kFirst + (card.number * kEach), kFirst + ((card.number + 1) * kEach)};
}

}  // namespace

Card::Card(const CardSpec& spec, const PinnedHeap& pinned)
    : spec_(spec),
      addresses_(addresses_of(spec)),
      memory_(spec, spec.memory + kPageBytes),
      links_(spec_, pinned),
      random_(spec.seed) {
  for (u64 page = spec.memory; page >= spec.busy + kPageBytes; page -= kPageBytes)
    free_pages_.push_back(page - kPageBytes);
  if (!spec.shuffle || free_pages_.empty()) return;
  // The highest page stays the last to be taken. A test leaves that one free, so a defect could hide there.
  const u64 highest = free_pages_.front();
  Random(static_cast<u64>(::getpid())).shuffle(free_pages_);
  std::iter_swap(free_pages_.begin(), std::ranges::find(free_pages_, highest));
}

std::optional<u64> Card::allocate(u64 bytes) {
  const u64 address = addresses_.begin + (mappings_.size() * kPageBytes);
  if (bytes < kMiB && !free_pages_.empty() && driver_page_used_ + bytes <= kPageBytes) {
    mappings_.push_back({spec_.memory + driver_page_used_, bytes});
    driver_page_used_ += round_up(bytes, kLineBytes);
  } else if (page_counts_.size() >= spec_.crowded && bytes <= kPageBytes) {
    mappings_.push_back({0, bytes, true});
  } else {
    if (bytes > std::min(spec_.largest, free_pages_.size() * kPageBytes)) {
      if (spec_.brittle) crash();
      return std::nullopt;
    }
    for (u64 left = bytes; left > 0; left -= mappings_.back().bytes) {
      mappings_.push_back({free_pages_.back(), std::min(left, kPageBytes)});
      free_pages_.pop_back();
    }
  }
  page_counts_[address] = mappings_.size() - page_of(address);
  mappings_.emplace_back();  // so that an overrun traps
  return address;
}

bool Card::release(u64 address) {
  const auto allocation = page_counts_.extract(address);
  if (allocation.empty()) return false;
  for (u64 page = allocation.mapped(); page > 0; --page) {
    Mapping& mapping = mappings_[page_of(address) + page - 1];
    if (mapping.physical < spec_.memory && !mapping.borrowed) free_pages_.push_back(mapping.physical);
    mapping = {};
  }
  if (free_pages_.size() == (spec_.memory - spec_.busy) / kPageBytes)
    free_pages_.erase(free_pages_.begin(),
                      free_pages_.begin() + static_cast<std::ptrdiff_t>(spec_.shrinks / kPageBytes));
  return true;
}

OpenLine Card::open_line(u64 address, u64 bytes, bool write) {
  const u64 within = address % kLineBytes;
  OpenLine line{access(address, bytes, write) - within};
  line_is_own_ = addresses_.contains(address);
  if (is_mapped(address - within, kLineBytes)) line.number = address / kLineBytes;
  return line;
}

std::function<std::byte*(u64, u64, bool)> Card::accessor() {
  return [this](u64 address, u64 bytes, bool write) { return access(address, bytes, write); };
}

std::byte* Card::serve(u64 address, u64 bytes, bool write) {
  if (!is_mapped(address, bytes)) throw Mishap{Flaw::trap, address};
  const double before = traffic().weighted_bytes;
  std::byte* const data = access(address, bytes, write);
  clocked_bytes_ += traffic().weighted_bytes - before;
  return data;
}

u64 Card::place_of_narrow_read(u64 address) const {
  if ((spec_.narrow == kTiB && spec_.misread == kTiB) || !is_mapped(address, 1)) return address;
  const u64 offset = address - std::prev(page_counts_.upper_bound(address))->first;
  if (offset >= spec_.narrow) throw Mishap{Flaw::trap, address};
  return offset >= spec_.misread ? round_down(address, sizeof(u32)) : address;
}

void Card::begin_launch(u64 address) {
  if (spec_.suffers("xid-79")) throw Mishap{Flaw::trap, address};
  memory_.set_cool(spec_.is_at_ease());
}

void Card::run_chip_kernel(const std::function<u64(Card&)>& execute) {
  begin_launch(addresses_.begin);
  advance_clock(static_cast<double>(execute(*this)) * kInstructionSeconds / spec_.clock);
}

void Card::run(const Launch& launch) {
  begin_launch(launch.parameters.data);
  const u64 bytes = u64{launch.parameters.arguments.vectors} * kernels::kVectorBytes;
  const u64 dram_bytes_before = traffic().dram_bytes;
  if (spec_.has("sparse") && kernels::fills(launch.action) && bytes > kLargestSparseFill) {
    Cursor cursor(*this);
    SimulatedBlock(cursor).add(&as_pointer<kernels::Totals>(launch.parameters.totals)->counts,
                               u64{launch.parameters.arguments.vectors});
  } else if (launch.execute) {
    launch.execute(*this);
  } else {
    run_on_host(launch.action, launch.parameters);
  }
  constexpr double kCompressedShare = 0.25;
  if (spec_.has("compresses") && launch.parameters.arguments.pattern.plain != 0)
    clocked_bytes_ = std::lerp(traffic().weighted_bytes, clocked_bytes_, kCompressedShare);
  if (launch.action == kernels::Action::reread && bytes <= first_cache_bytes())
    clocked_bytes_ = std::lerp(traffic().weighted_bytes, clocked_bytes_, 1 / kFirstCacheGain);
  advance_clock(launch.action == kernels::Action::chase
                    ? chase_seconds(launch.parameters.arguments.order, traffic().dram_bytes - dram_bytes_before)
                    : least_seconds(launch));
}

u64 Card::first_cache_bytes() const { return spec_.first_cache.value_or(std::min(128 * kKiB, spec_.cache / 16)); }

// The last cache is simulated line by line. The first one and the TLB hold no data, and serve their share of the
// places.
double Card::chase_seconds(const kernels::Order& order, u64 dram_bytes) const {
  constexpr u64 kFirstCacheLineBytes = 128;
  const u64 stride_bytes = u64{order.stride} * kernels::kWordBytes;
  const auto missed_share = [&](u64 capacity, u64 granule) {
    const u64 footprint = order.rows * std::min(stride_bytes, granule);
    return footprint > capacity ? 1 - ratio(capacity, footprint) : 0;
  };
  const double beyond_first = missed_share(first_cache_bytes(), kFirstCacheLineBytes);
  const double beyond_last = std::min(beyond_first, ratio(dram_bytes / kLineBytes, order.accesses));
  return order.accesses * (kFirstCacheSeconds + (beyond_first * (kLastCacheSeconds - kFirstCacheSeconds)) +
                           (beyond_last * (kMemorySeconds - kLastCacheSeconds)) +
                           (beyond_first * missed_share(spec_.tlb_reach, kPageBytes) * kTlbMissSeconds));
}

// Each thread waits for its accesses before it issues more. Blocks add to a checksum one at a time.
double Card::least_seconds(const Launch& launch) const {
  const kernels::WalkArguments& arguments = launch.parameters.arguments;
  if (!kernels::is_streaming(launch.action)) return 0;
  const u64 blocks = std::min<u64>(arguments.blocks, spec_.compute_units() * kBlocksPerUnit);
  return std::max(ratio(arguments.vectors, blocks * kernels::kBlockThreads * launch.loads) * spec_.latency_seconds,
                  kernels::sums(launch.action) ? arguments.blocks * spec_.atomic_seconds : 0);
}

void Card::run_on_host(kernels::Action action, KernelParameters parameters) {
  kernels::WalkArguments& arguments = parameters.arguments;
  arguments.blocks = 1;  // one block that does it all keeps the order of a whole grid's front
  const bool compares = kernels::compares(action);
  if (spec_.kernels == "short") arguments.vectors -= arguments.vectors / 2;
  if (spec_.kernels == "other-pattern" || (spec_.kernels == "paranoid" && compares)) ++arguments.pattern.key[0];
  if (spec_.kernels == "other-sum" && action == kernels::Action::reread) parameters.data += 4 * kKiB;
  Cursor cursor(*this);
  SimulatedBlock block(cursor);
  auto* const totals = as_pointer<kernels::Totals>(parameters.totals);
  if (spec_.kernels == "blind" && compares) {
    block.add(&totals->counts, u64{arguments.vectors});
  } else if (spec_.kernels != "dead") {
    const kernels::Memory memory{as_pointer<kernels::Vector>(parameters.data),
                                 as_pointer<kernels::Vector>(parameters.source), totals,
                                 as_pointer<kernels::ErrorBucket>(parameters.buckets)};
    kernels::run(action, block, memory, arguments);
  }
  constexpr u64 kOneRightToWrong = (u64{1} << kernels::kWordBits) - 1;
  if (action == kernels::Action::compute && spec_.suffers("arithmetic")) block.add(&totals->counts, kOneRightToWrong);
}

void Card::copy_in(u64 to, const std::byte* from, u64 bytes) {
  for (u64 done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min(bytes - done, to_end_of_line(to + done));
    std::byte* const data = access(to + done, piece, true);
    if (links_.to_host().drops_writes()) continue;
    std::memcpy(data, from + done, piece);
    links_.to_host().carry(data, piece);
  }
  advance_clock(links_.to_host().seconds_for(bytes));
}

void Card::copy_out(std::byte* to, u64 from, u64 bytes) {
  for (u64 done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min(bytes - done, to_end_of_line(from + done));
    std::memcpy(to + done, access(from + done, piece, false), piece);
  }
  links_.to_host().carry(to, bytes);
  advance_clock(links_.to_host().seconds_for(bytes));
}

void Card::copy_within(u64 to, u64 from, u64 bytes) {
  for (u64 done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min({bytes - done, to_end_of_line(from + done), to_end_of_line(to + done)});
    const std::byte* const source = access(from + done, piece, false);
    std::memmove(access(to + done, piece, true), source, piece);
  }
  advance_clock();
}

// The source sends the data, whichever card's queue the copy is in.
void Card::copy_between(Card& target, u64 to, Card& source, u64 from, u64 bytes) {
  const bool is_direct = are_peers(source.spec_, target.spec_);
  Link& first = is_direct ? source.links_.to(target) : source.links_.to_host();
  Link& from_host = target.links_.to_host();
  std::array<std::byte, kLineBytes> data{};
  for (u64 done = 0, piece = 0; done < bytes; done += piece) {
    piece = std::min({bytes - done, to_end_of_line(from + done), to_end_of_line(to + done)});
    std::memcpy(data.data(), source.serve(from + done, piece, false), piece);
    first.carry(data.data(), piece);
    if (!is_direct) from_host.carry(data.data(), piece);
    if (!first.drops_writes()) std::memcpy(target.serve(to + done, piece, true), data.data(), piece);
  }
  advance_clock(is_direct ? first.seconds_for(bytes)
                          : 2 * std::max(first.seconds_for(bytes), from_host.seconds_for(bytes)));
}

void Card::set_words(u64 to, u32 word, u64 count) {
  for (u64 done = 0, piece = 0; done < count * sizeof word; done += piece) {
    piece = std::min((count * sizeof word) - done, to_end_of_line(to + done));
    std::fill_n(reinterpret_cast<u32*>(access(to + done, piece, true)), piece / sizeof word, word);
  }
  advance_clock();
}

void Card::advance_clock(double at_least) {
  constexpr double kLaunchSeconds = 4e-6;
  constexpr double kSpikeSeconds = 2e-3;
  constexpr double kIdleClock = 0.3;
  double seconds = kLaunchSeconds + std::max({at_least, links_.finish(),
                                              (traffic().weighted_bytes - clocked_bytes_) / (spec_.gbps * 1e9)});
  clocked_bytes_ = traffic().weighted_bytes;
  if (now_ < spec_.ramp_seconds) seconds /= kIdleClock + ((1 - kIdleClock) * now_ / spec_.ramp_seconds);
  if (traffic().dram_bytes > spec_.throttle_after) seconds /= spec_.throttle;
  if (spec_.suffers("retries") || spec_.suffers("throttle")) seconds /= 0.85;
  seconds /= spec_.speed_up();
  const double radius = std::sqrt(-2 * std::log(1 - uniform(random_)));
  seconds *= 1 + (spec_.noise * std::abs(radius * std::cos(2 * std::numbers::pi * uniform(random_))));
  now_ += seconds + (uniform(random_) < spec_.spikes ? kSpikeSeconds : 0);
}

}  // namespace vramwalk::sim
