#include "stand_ins/links.h"

#include <bit>
#include <cstring>
#include <new>
#include <utility>

#include "stand_ins/card.h"

namespace vramwalk::sim {
namespace {

constexpr std::align_val_t kPinnedAlignment{4 * kKiB};
constexpr u64 kPacketWords = 32;

// Each end of each link has its own, or a flip on the way back would undo the one on the way there.
u64 seed_of_link(const CardSpec& card, u64 to) {
  return Random(Random(Random(card.seed).next() + card.number).next() + to).next();
}

}  // namespace

void* PinnedHeap::allocate(u64 bytes) {
  void* const memory = ::operator new(bytes, kPinnedAlignment);
  sizes_[reinterpret_cast<u64>(memory)] = bytes;
  return memory;
}

bool PinnedHeap::release(void* memory) {
  if (sizes_.erase(reinterpret_cast<u64>(memory)) == 0) return false;
  ::operator delete(memory, kPinnedAlignment);
  return true;
}

bool PinnedHeap::holds(u64 address, u64 bytes) const {
  const auto next = sizes_.upper_bound(address);
  return next != sizes_.begin() && address - std::prev(next)->first + bytes <= std::prev(next)->second;
}

Link::Link(const CardSpec& card, const CardSpec* peer)
    : bytes_per_second_(1e9 * (peer == nullptr ? card.host_gbps : std::min(card.peer_gbps, peer->peer_gbps))),
      random_(seed_of_link(card, peer == nullptr ? kToHost : peer->number)) {
  if (peer == nullptr) {
    take_defects(card, kToHost);
    drops_writes_ = card.drops.contains(kToHost);
    stalls_ = card.stalls.contains(kToHost);
    return;
  }
  take_defects(card, peer->number);
  take_defects(*peer, card.number);
  drops_writes_ = card.drops.contains(peer->number);
  stalls_ = card.stalls.contains(peer->number) || peer->stalls.contains(card.number);
}

void Link::take_defects(const CardSpec& card, u64 to) {
  for (const LinkDefect& defect : card.link_defects) {
    if (defect.to != to) continue;
    bytes_per_second_ *= defect.share;
    if (defect.mask != 0) flips_.push_back({defect.mask, defect.chance});
  }
}

void Link::carry(std::byte* data, u64 bytes) {
  if (stalls_) throw Mishap{Flaw::hang, 0};
  if (flips_.empty()) return;
  for (u64 at = 0; at < bytes; at += sizeof(u32), word_ = (word_ + 1) % kPacketWords) {
    for (Flip& flip : flips_) {
      if (word_ == 0) flip.word = uniform(random_) < flip.chance ? random_.below(kPacketWords) : kPacketWords;
      if (word_ != flip.word) continue;
      const auto mask = std::bit_cast<std::array<std::byte, sizeof(u32)>>(flip.mask);
      for (u64 byte = 0; byte < mask.size() && at + byte < bytes; ++byte) data[at + byte] ^= mask[byte];
    }
  }
}

Link& Links::to(const Card& peer) {
  return to_peers_.try_emplace(peer.spec().number, spec_, &peer.spec()).first->second;
}

bool Links::enable(Card& peer) {
  if (std::ranges::count(enabled_, &peer) > 0) return false;
  enabled_.push_back(&peer);
  return true;
}

std::byte* Links::access(u64 address, u64 bytes, bool write) {
  deliver_write();
  const Access access = route(address, bytes);
  seconds_ += access.link->seconds_for(bytes);
  if (write) {
    write_ = access;
    return &outgoing_[address % kLineBytes];
  }
  std::byte* const data = &incoming_[address % kLineBytes];
  std::memcpy(data, far_end(access, false), bytes);
  access.link->carry(data, bytes);
  return data;
}

double Links::finish() {
  deliver_write();
  return std::exchange(seconds_, 0);
}

Links::Access Links::route(u64 address, u64 bytes) {
  for (Card* const peer : enabled_) {
    if (peer->addresses().contains(address)) return {peer, &to(*peer), address, bytes};
  }
  if (!pinned_.holds(address, bytes)) throw Mishap{Flaw::trap, address};
  return {nullptr, &host_, address, bytes};
}

std::byte* Links::far_end(const Access& access, bool write) {
  if (access.peer == nullptr) return std::bit_cast<std::byte*>(access.address);
  return access.peer->serve(access.address, access.bytes, write);
}

void Links::deliver_write() {
  if (write_.link == nullptr) return;
  const Access access = std::exchange(write_, {});
  std::byte* const data = &outgoing_[access.address % kLineBytes];
  access.link->carry(data, access.bytes);
  if (!access.link->drops_writes()) std::memcpy(far_end(access, true), data, access.bytes);
}

}  // namespace vramwalk::sim
