#include "probes/memory/rig/arena.h"

#include <bit>
#include <stdexcept>

namespace vramwalk {
namespace {

void cut_at_multiples(Range range, u64 bytes, std::vector<Range>& parts) {
  if (range.empty()) return;
  for (u64 at = round_down(range.begin, bytes); at < range.end; at += bytes)
    parts.push_back(range.clipped_to({at, at + bytes}));
}

}  // namespace

Arena::Arena(Device& device, const Recovery& recovery, std::function<void()> on_chunk)
    : device_(device), avoid_(recovery.avoid), suspect_(recovery.suspect), on_chunk_(std::move(on_chunk)) {}

u64 Arena::grow_to(u64 bytes) {
  // A launch lies within one chunk.
  const u64 largest = std::max({std::bit_floor(std::min(kGiB, margin_.step_bytes())), kDriverPageBytes,
                                plan_launch_sizes(device_.info(), kMaxSize).launch_bytes});
  for (u64 chunk = largest; size() < bytes && chunk >= kDriverPageBytes;) {
    // The last chunk takes in a short remainder, which would be too small to time.
    const u64 left = bytes - size();
    const u64 asked = left < chunk + (chunk / 2) ? left : chunk;
    if (!append(asked)) chunk = std::bit_floor(asked / 2);  // reported free memory is only an estimate
  }
  return size();
}

u64 Arena::grow_leaving_room(const Budget& budget) {
  const u64 taken = grow_to(budget.held_bytes);
  const u64 kept = std::max(round_up(budget.asked_bytes, kGranuleBytes), subtract_or_zero(taken, budget.sliver_bytes));
  if (taken >= budget.held_bytes || kept == 0 || kept >= taken) return taken;
  while (size() > kept) chunks_.pop_back();
  return grow_to(kept);
}

bool Arena::append(u64 bytes) { return retake({size(), size() + bytes}); }

bool Arena::retake(Range range) {
  Buffer buffer = margin_.allocate(device_, range.size());
  on_chunk_();
  if (!buffer) return false;
  const auto next =
      std::ranges::upper_bound(chunks_, range.begin, {}, [](const Chunk& each) { return each.range.begin; });
  chunks_.insert(next, {range, std::move(buffer)});
  return true;
}

void Arena::release(Range range) {
  std::erase_if(chunks_, [&](const Chunk& chunk) { return chunk.range.clipped_to(range) == chunk.range; });
}

// Last first, which gives an allocator the best chance of handing out the same pages at the same offsets again.
void Arena::clear() {
  while (!chunks_.empty()) chunks_.pop_back();
}

Place Arena::place_of(u64 offset) const {
  const auto chunk = std::ranges::upper_bound(chunks_, offset, {}, [](const Chunk& each) { return each.range.end; });
  if (chunk == chunks_.end() || !chunk->range.contains(offset))
    throw std::out_of_range("an offset lies outside the arena");
  return chunk->buffer.at(offset - chunk->range.begin);
}

std::vector<Range> Arena::stretches(Range range) const {
  std::vector<Range> parts;
  for (const Chunk& chunk : chunks_) cut_at_multiples(chunk.range.clipped_to(range), kernels::kIndexWrapBytes, parts);
  return without(parts, avoid_);
}

std::vector<Range> Arena::pieces(Range range, u64 bytes) const {
  std::vector<Range> parts;
  for (const Range& stretch : stretches(range)) cut_at_multiples(stretch, bytes, parts);
  std::vector<Range> finer;
  for (const Range& part : parts) cut_at_multiples(part, is_suspect(part) ? kNarrowBytes : bytes, finer);
  return finer;
}

}  // namespace vramwalk
