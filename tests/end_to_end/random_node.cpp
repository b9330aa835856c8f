#include "end_to_end/random_node.h"

#include <fmt/core.h>

#include "base/random.h"
#include "base/text.h"

namespace vramwalk::test {
namespace {

// A command, and what it tests.
struct NodeCommand {
  const char* text;
  bool tests_memory = false;
  bool tests_host_links = false;
  bool tests_peer_links = false;
};

constexpr auto kNodeCommands = std::to_array<NodeCommand>({
    {"check", true, true},
    {"check", true, true},
    {"check --passive"},
    {"run links --set time=20ms", false, true, true},
    {"run links --set time=20ms", false, true, true},
    {"run links --set time=20ms --test peer-link", false, false, true},
});

class NodeDraw {
 public:
  explicit NodeDraw(u64 seed)
      : random_(seed),
        cards_(2 + random_.below(3)),
        bad_(random_.below(cards_.size())),
        other_((bad_ + 1 + random_.below(cards_.size() - 1)) % cards_.size()),
        command_(kNodeCommands[random_.below(kNodeCommands.size())]),
        peer_gbps_(std::to_array<u64>({0, 50, 300})[random_.below(3)]) {}

  RandomNode node(bool seeks_failure) {
    // The HIP stand-in has no sensors or counters, so a passive check can read nothing there.
    const bool is_cuda = random_.below(4) > 0 || command_.text == std::string_view("check --passive");
    RandomNode node{is_cuda ? "cuda" : "hip6", "", command_.text};
    for (std::string& card : cards_) {
      card = fmt::format("memory=32MiB,cache=128KiB,noise=0.03,peak=220,seed={},gbps={},peer={}", random_.below(1000),
                         195 + random_.below(10), peer_gbps_);
      if (is_cuda && random_.below(5) == 0) card += ",drawing";
    }
    if (seeks_failure || random_.below(6) > 0) {
      node.suspects = {bad_};
      if (is_cuda && random_.below(3) == 0) {
        add_trouble(node);
      } else if (peer_gbps_ > 0 && random_.below(3) == 0) {
        add_bad_link(node);
      } else {
        add_defect(node);
      }
    }
    node.cards = joined(cards_, ";");
    return node;
  }

 private:
  void plant(RandomNode& node, const std::string& kind, const std::string& key, bool is_tested, const char* gap) {
    node.defect = kind;
    node.gap = is_tested ? "" : gap;
    cards_[bad_] += "," + key;
  }

  // What the card tells of itself, which every command reads.
  void add_trouble(RandomNode& node) {
    std::vector<std::string> keys{"trouble=uncorrected", "trouble=xid-79",      "trouble=remap-pending",
                                  "trouble=tpc-repair",  "trouble=power-brake", "trouble=lanes,host=3"};
    if (peer_gbps_ >= 100) keys.emplace_back("nvlinks=17");
    plant(node, "reported trouble", keys[random_.below(keys.size())], true, "");
  }

  void add_defect(RandomNode& node) {
    // A test of the links uses the first 512 KiB of each card.
    const u64 word = 4 * random_.below((random_.below(2) == 0 ? 512 * kKiB : 30 * kMiB) / 4);
    const u64 bit = random_.below(32);
    switch (random_.below(4)) {
      case 0:
        plant(node, "stuck bit", fmt::format("stuck={}:{}:{}", word, bit, random_.below(2)), command_.tests_memory,
              "memory");
        break;
      case 1: plant(node, "fault", fmt::format("trap={}", word), command_.tests_memory, "memory"); break;
      case 2:
        plant(node, "slow card", fmt::format("gbps={}", 20 + random_.below(80)), command_.tests_memory, "speed");
        break;
      default:
        plant(node, "bad host link", fmt::format("link=host:1:{}:0.002", u64{1} << bit), command_.tests_host_links,
              "memory");
    }
  }

  void add_bad_link(RandomNode& node) {
    // One pair has no other to be slower than.
    const std::vector<std::string> keys{fmt::format("link={}:1:{}:0.001", other_, u64{1} << random_.below(32)),
                                        fmt::format("drops={}", other_), fmt::format("link={}:0.3:0:0", other_)};
    plant(node, "bad link to a card", keys[random_.below(cards_.size() > 2 ? 3 : 2)], command_.tests_peer_links,
          "links");
    node.suspects.insert(other_);
  }

  Random random_;
  std::vector<std::string> cards_;
  size_t bad_;
  size_t other_;
  NodeCommand command_;
  u64 peer_gbps_;
};

}  // namespace

RandomNode draw_node(u64 seed, bool seeks_failure) { return NodeDraw(seed).node(seeks_failure); }

}  // namespace vramwalk::test
