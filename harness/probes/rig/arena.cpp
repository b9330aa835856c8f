#include "probes/rig/arena.h"

#include <bit>
#include <stdexcept>

namespace vramwalk {

Arena::Arena(Device& device, u64 bytes, const std::function<void()>& on_chunk) {
  constexpr u64 kSmallestChunk = 2 * kMiB;
  for (u64 chunk = kGiB; size() < bytes && chunk >= kSmallestChunk;) {
    // The last chunk takes in a short remainder, which would be too small to time.
    const u64 left = std::min(bytes - size(), kernels::kIndexWrapBytes - (size() % kernels::kIndexWrapBytes));
    const u64 asked = left < chunk + (chunk / 2) ? left : chunk;
    if (Buffer buffer = device.allocate(asked)) {
      chunks_.push_back({{size(), size() + asked}, std::move(buffer)});
    } else {
      chunk = std::bit_floor(asked / 2);  // reported free memory is only an estimate
    }
    on_chunk();
  }
}

Place Arena::place_of(u64 offset) const {
  const auto chunk = std::ranges::upper_bound(chunks_, offset, {}, [](const Chunk& each) { return each.range.end; });
  if (chunk == chunks_.end()) throw std::out_of_range("an offset lies outside the arena");
  return chunk->buffer.at(offset - chunk->range.begin);
}

std::vector<Range> Arena::stretches(Range range) const {
  std::vector<Range> parts;
  for (const Chunk& chunk : chunks_) {
    if (chunk.range.overlaps(range)) parts.push_back(chunk.range.clipped_to(range));
  }
  return parts;
}

std::vector<Range> Arena::pieces(Range range, u64 bytes) const {
  std::vector<Range> parts;
  for (const Range& stretch : stretches(range)) {
    for (u64 at = round_down(stretch.begin, bytes); at < stretch.end; at += bytes) {
      parts.push_back(stretch.clipped_to({at, at + bytes}));
    }
  }
  return parts;
}

}  // namespace vramwalk
