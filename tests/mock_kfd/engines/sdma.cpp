#include "mock_kfd/engines/sdma.h"

#include <fmt/core.h>

#include <cstring>

#include "mock_kfd/shader/bits.h"

namespace vramwalk::mock_kfd {
namespace {

enum class Opcode : u8 {
  nop = 0,
  copy = 1,
  fence = 5,
  trap = 6,
  poll = 8,
  atomic_add = 10,
  timestamp = 13,
  cache_control = 17,
};

// Before gfx9, a queue's indices have 32 bits and wrap, and a count is not stored as one less.
bool has_old_sdma(Engine& engine) { return engine.card().chip.major < 9; }

// Each operation returns its packet's length in words.
class SdmaPacket {
 public:
  SdmaPacket(Engine& engine, u64 address) : engine_(engine), bus_(engine.bus()), address_(address) {}

  u64 run() {
    const auto opcode = static_cast<u8>(word(0));
    switch (Opcode{opcode}) {
      case Opcode::nop: return 1 + bit_field(word(0), 16, 14);
      case Opcode::copy: return copy();
      case Opcode::fence: bus_.shared<u32>(pair(1)) = word(3); return 4;
      // Older runtimes name no event in a trap, and a needless wake-up is harmless.
      case Opcode::trap: engine_.card().events.set_all(KFD_IOC_EVENT_SIGNAL); return 2;
      case Opcode::poll: return poll();
      case Opcode::atomic_add: bus_.shared<u64>(pair(1)) += pair(3); return 8;
      case Opcode::timestamp: bus_.shared<u64>(pair(1)) = engine_.card().clock.ticks(); return 3;
      case Opcode::cache_control:
        if (engine_.card().chip.major < 10) throw IllegalInstruction{"an SDMA packet of gfx10 and later"};
        return 5;
    }
    throw IllegalInstruction{fmt::format("not implemented: SDMA packet {}", opcode)};
  }

 private:
  u32 word(u64 index) { return bus_.at<u32>(address_ + (index * sizeof(u32))); }
  u64 pair(u64 index) { return join_words(word(index), word(index + 1)); }

  // Page by page, since one copy may span several allocations.
  u64 copy() {
    u64 left = bit_field(word(1), 0, 30) + (has_old_sdma(engine_) ? 0 : 1);
    for (u64 from = pair(3), to = pair(5); left > 0;) {
      const u64 bytes = std::min({left, kPageBytes - (from % kPageBytes), kPageBytes - (to % kPageBytes)});
      const u8* const source = bus_.reach(from, bytes, Access::read);
      std::memmove(bus_.reach(to, bytes, Access::write), source, bytes);
      from += bytes;
      to += bytes;
      left -= bytes;
    }
    engine_.card().clock.pass_packet(bus_.take_traffic());
    return 7;
  }

  // The other kind polls a register, to flush the host's data path.
  u64 poll() {
    const bool polls_memory = is_bit_set(word(0), 31);
    if (polls_memory) engine_.await([&] { return (bus_.shared<u32>(pair(1)) & word(4)) == word(3); });
    return 6;
  }

  Engine& engine_;
  Bus& bus_;
  u64 address_;
};

template <class Index>
void serve_with_index(Engine& engine) {
  const auto& queue = engine.queue();
  auto& read_index = engine.bus().shared<Index>(queue.read_pointer_address);
  engine.await([&] { return engine.bus().shared<Index>(queue.write_pointer_address) != read_index; });
  const u64 words = SdmaPacket(engine, queue.ring_base_address + (read_index % queue.ring_size)).run();
  const u64 next = read_index + (words * sizeof(u32));
  read_index = static_cast<Index>(has_old_sdma(engine) ? next % queue.ring_size : next);
}

}  // namespace

void serve_sdma_packet(Engine& engine) {
  has_old_sdma(engine) ? serve_with_index<u32>(engine) : serve_with_index<u64>(engine);
}

}  // namespace vramwalk::mock_kfd
