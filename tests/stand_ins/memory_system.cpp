#include "stand_ins/memory_system.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "stand_ins/system.h"

namespace vramwalk::sim {
namespace {

u32& word_in(const os::HostPages& memory, u64 address) { return *reinterpret_cast<u32*>(memory.get() + address); }

bool is_mishap(Flaw flaw) { return flaw >= Flaw::trap; }

bool acts_on_writes(Flaw flaw) {
  return flaw == Flaw::norise || flaw == Flaw::couple || flaw == Flaw::decay || flaw == Flaw::alias;
}

}  // namespace

MemorySystem::MemorySystem(const CardSpec& spec, u64 bytes)
    : visible_(lazy_zeros(bytes)),
      cells_(lazy_zeros(bytes)),
      directory_(lazy_zeros(bytes / kLineBytes * sizeof(u32))),
      pages_(bytes / kPageBytes),
      slots_(spec.cache / kLineBytes),
      random_(spec.seed) {
  const auto pages_of = [&](Range range) {
    const u64 first = range.begin / kPageBytes;
    return std::span(pages_).subspan(first, std::min<u64>(((range.end - 1) / kPageBytes) + 1, pages_.size()) - first);
  };
  for (const Defect& defect : spec.defects) {
    for (Page& page : pages_of(defect.where)) {
      if (defect.flaw == Flaw::slow) {
        page.cost /= defect.amount;
        continue;
      }
      page.defects.push_back(defect);
      page.has_cells = page.has_cells || !is_mishap(defect.flaw);
    }
    if (defect.flaw != Flaw::couple && defect.flaw != Flaw::alias) continue;
    for (Page& page : pages_of({defect.other, defect.other + defect.where.size()})) page.has_cells = true;
  }
}

u32& MemorySystem::directory(u64 line) { return word_in(directory_, line * sizeof(u32)); }

u32& MemorySystem::cell(u64 address, const Page& page) {
  for (const Defect& defect : page.defects) {
    if (defect.flaw == Flaw::alias && defect.where.contains(address)) {
      return word_in(cells_, address - defect.where.begin + defect.other);
    }
  }
  return word_in(cells_, address);
}

void MemorySystem::enter(u64 line, bool write) {
  const Page& page = pages_[line * kLineBytes / kPageBytes];
  for (const Defect& defect : page.defects) {
    const bool is_spared = write && defect.amount != 0;
    if (is_mishap(defect.flaw) && !is_spared && defect.where.overlaps({line * kLineBytes, (line + 1) * kLineBytes})) {
      throw Mishap{defect.flaw, line * kLineBytes};
    }
  }
  u32& entry = directory(line);
  if ((entry & ~kEverFetched) == 0) {
    write_back(slots_[oldest_]);
    slots_[oldest_] = {line, 0};
    entry |= static_cast<u32>(oldest_ + 1);
    oldest_ = oldest_ + 1 == slots_.size() ? 0 : oldest_ + 1;
    fetch(line, page, write);
  } else {
    traffic_.weighted_bytes += kLineBytes / 4.0;
  }
  current_line_ = line;
  current_dirty_ = &slots_[(entry & ~kEverFetched) - 1].dirty_words;
}

void MemorySystem::fetch(u64 line, const Page& page, bool write) {
  if (!write) {
    traffic_.dram_bytes += kLineBytes;
    traffic_.weighted_bytes += kLineBytes * page.cost;
    traffic_.bytes_ever_fetched += (directory(line) & kEverFetched) == 0 ? kLineBytes : 0;
    directory(line) |= kEverFetched;
  }
  if (!page.has_cells) return;
  const Range bytes{line * kLineBytes, (line + 1) * kLineBytes};
  std::memcpy(visible_.get() + bytes.begin, &cell(bytes.begin, page), kLineBytes);
  for (const Defect& defect : page.defects) {
    if (!write) spoil_read(defect, bytes);
  }
}

void MemorySystem::spoil_read(const Defect& defect, Range line) {
  const Range hit = defect.where.clipped_to(line);
  if (hit.begin >= hit.end) return;
  const std::span words(&word_in(visible_, hit.begin), (hit.size() + 3) / sizeof(u32));
  const u32 mask = defect.mask;
  // A channel's stripes are one line wide.
  const bool in_channel = defect.flaw == Flaw::channel && line.begin / kLineBytes % defect.other == 1;
  if (defect.flaw == Flaw::stuck) {
    const u32 ones = defect.amount == 0 ? 0 : mask;
    for (u32& word : words) word = (word & ~mask) | ones;
  } else if (defect.flaw == Flaw::decay) {
    for (u64 at = hit.begin; at < hit.end; at += sizeof(u32)) {
      if (since_written_[at].seconds() > defect.amount) word_in(visible_, at) &= ~mask;
    }
  } else if ((defect.flaw == Flaw::flaky || in_channel) && !cool_) {
    for (u32& word : words) {
      if (uniform(random_) < defect.amount) word ^= mask;
    }
  }
}

void MemorySystem::write_back(const Slot& slot) {
  if (slot.line == kNoLine) return;
  directory(slot.line) &= kEverFetched;
  if (slot.dirty_words == 0) return;
  const u64 begin = slot.line * kLineBytes;
  const Page& page = pages_[begin / kPageBytes];
  traffic_.dram_bytes += kLineBytes;
  traffic_.weighted_bytes += kLineBytes * page.cost;
  if (!page.has_cells) return;
  const auto watches_writes = [&](const Defect& defect) {
    return acts_on_writes(defect.flaw) && defect.where.overlaps({begin, begin + kLineBytes});
  };
  if (slot.dirty_words == ~u64{0} && std::ranges::none_of(page.defects, watches_writes)) {
    std::memcpy(&cell(begin, page), visible_.get() + begin, kLineBytes);
  } else {
    write_words(slot, page);
  }
}

void MemorySystem::write_words(const Slot& slot, const Page& page) {
  const u64 begin = slot.line * kLineBytes;
  for (u64 at = begin; at < begin + kLineBytes; at += sizeof(u32)) {
    if (((slot.dirty_words >> ((at - begin) / sizeof(u32))) & 1U) == 0) continue;
    u32& stored = cell(at, page);
    const u32 rising = ~stored & word_in(visible_, at);
    stored = word_in(visible_, at);
    for (const Defect& defect : page.defects) {
      if (!defect.where.contains(at)) continue;
      if (defect.flaw == Flaw::decay) since_written_[at] = {};
      if ((rising & defect.mask) == 0) continue;
      if (defect.flaw == Flaw::norise) stored &= ~defect.mask;
      if (defect.flaw == Flaw::couple) word_in(cells_, defect.other) |= defect.mask;
    }
  }
}

}  // namespace vramwalk::sim
