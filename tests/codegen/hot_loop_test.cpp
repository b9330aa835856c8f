// The machine code of the streaming kernels, on the way that right data takes through their loops.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <deque>
#include <map>
#include <set>

#include "base/text.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

struct Instruction {
  std::string text;
  std::string target{};  // of a branch
  bool falls_through = true;

  [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
  [[nodiscard]] bool is_load() const { return has("LDG") || has("global_load") || has("flat_load"); }
  [[nodiscard]] bool is_store() const { return has("STG") || has("global_store") || has("flat_store"); }
  [[nodiscard]] bool is_wide() const { return has(".128") || has("dwordx4") || has("_b128"); }
};

struct Listing {
  std::vector<Instruction> code;
  std::map<std::string, size_t> labels;
};

// Both disassemblers write "label:" on a line of its own, and end a branch with its label.
Listing read_kernel(const std::string& assembly, const std::string& name) {
  Listing listing;
  bool inside = false;
  for (std::string_view line : split(assembly, '\n')) {
    line = trimmed(line.substr(0, line.find("//")));
    if (line.starts_with("/*")) line = trimmed(line.substr(line.find("*/") + 2));
    std::string bare(line);
    std::erase_if(bare, [](char letter) { return std::string_view("<>:`();").find(letter) != std::string_view::npos; });
    if (line.ends_with(':')) {
      if (bare.starts_with("vramwalk_")) inside = bare == name;
      if (inside) listing.labels[bare] = listing.code.size();
    } else if (inside && !line.empty() && line[0] != '.') {
      Instruction& instruction = listing.code.emplace_back(Instruction{std::string(line)});
      if (instruction.has("BRA ") || instruction.has("branch ") || instruction.has("s_cbranch"))
        instruction.target = split(trimmed(bare), ' ').back();
      instruction.falls_through = !(line.starts_with("BRA `") || line.starts_with("EXIT") ||
                                    line.starts_with("s_branch") || line.starts_with("s_endpgm"));
    }
  }
  return listing;
}

// The shortest way round from `start` that makes so many wide loads and stores; the error path only adds to it.
std::vector<size_t> shortest_loop(const Listing& listing, size_t start, size_t accesses) {
  using State = std::pair<size_t, size_t>;
  std::map<State, State> reached_from;
  for (std::deque<State> open{{start, 0}}; !open.empty(); open.pop_front()) {
    const auto [at, made] = open.front();
    const Instruction& instruction = listing.code[at];
    const size_t now_made = made + ((instruction.is_load() || instruction.is_store()) && instruction.is_wide() ? 1 : 0);
    std::vector<size_t> successors;
    if (instruction.falls_through) successors.push_back(at + 1);
    if (listing.labels.contains(instruction.target)) successors.push_back(listing.labels.at(instruction.target));
    for (const size_t next : successors) {
      if (next == start && now_made == accesses) {
        std::vector<size_t> loop{at};
        for (State state = open.front(); state.first != start; loop.insert(loop.begin(), state.first))
          state = reached_from.at(state);
        return loop;
      }
      if (next != start && next < listing.code.size() && now_made <= accesses &&
          reached_from.emplace(State{next, now_made}, open.front()).second)
        open.emplace_back(next, now_made);
    }
  }
  return {};
}

// Until the code first waits for one: AMD says so, and NVIDIA waits at the first use of a loaded register.
size_t loads_in_flight(const Listing& listing, const std::vector<size_t>& loop) {
  std::vector<std::string> pending;
  size_t loads = 0;
  for (const size_t at : loop) {
    const Instruction& instruction = listing.code[at];
    std::string text = instruction.text;
    std::ranges::replace_if(text, [](char letter) { return std::isalnum(letter) == 0; }, ' ');
    const auto words = split(text, ' ');
    const bool uses_loaded =
        std::ranges::any_of(words, [&](std::string_view word) { return std::ranges::count(pending, word) > 0; });
    if (instruction.has("vmcnt") || uses_loaded) break;
    loads += instruction.is_load() ? 1U : 0U;
    if (!instruction.has("LDG")) continue;
    const u64 first =
        whole_number(
            std::ranges::find_if(words, [](std::string_view word) { return word.starts_with('R'); })->substr(1))
            .value_or(0);
    for (u64 part = 0; part < 4; ++part) pending.push_back(fmt::format("R{}", first + part));
  }
  return loads;
}

class HotLoop : public ::testing::TestWithParam<const char*> {
 protected:
  std::string output_of(const std::string& command) {
    EXPECT_EQ(std::system(fmt::format("({}) >'{}' 2>&1", command, folder.path("out")).c_str()), 0) << command;
    return folder.read("out");
  }

  // Empty where a tool is missing.
  std::string disassemble(const std::string& target) {
    const auto is_missing = [](std::string_view tool) { return tool.ends_with("NOTFOUND"); };
    if (target.starts_with("gfx")) {
      return is_missing(OBJDUMP)
                 ? ""
                 : output_of(OBJDUMP " -d --symbolize-operands --no-leading-addr '" KERNELS "/" + target + ".hsaco'");
    }
    if (is_missing(NVDISASM) || is_missing(PTXAS)) return "";
    if (target == "sm_90") return output_of(NVDISASM " -c '" KERNELS "/sm_90.cubin'");
    const std::string report = output_of(PTXAS " -v -arch=sm_90 '" KERNELS "/ptx.ptx' -o " + folder.path("cubin"));
    EXPECT_THAT(report, ::testing::Not(::testing::ContainsRegex("[1-9][0-9]* bytes (stack|spill)")));
    return output_of(NVDISASM " -c " + folder.path("cubin"));
  }

  static void check_kernel(const Listing& listing, const std::string& name, size_t loads, size_t stores) {
    const size_t words_per_round = 4 * std::max(loads, stores);
    std::set<size_t> seen;
    size_t longest = 0;
    for (size_t at = 0; at < listing.code.size(); ++at) {
      const Instruction& instruction = listing.code[at];
      EXPECT_FALSE(instruction.has("STL") || instruction.has("LDL") || instruction.has("scratch_") ||
                   instruction.has("buffer_store"))
          << name << " spills: " << instruction.text;
      if (seen.contains(at) || !instruction.is_wide() || !(loads > 0 ? instruction.is_load() : instruction.is_store()))
        continue;
      // The loop for a ragged end has one access, so it is not found here.
      const std::vector<size_t> loop = shortest_loop(listing, at, loads + stores);
      if (loop.empty()) continue;
      seen.insert(loop.begin(), loop.end());
      longest = std::max(longest, loop.size());
      EXPECT_GE(loads_in_flight(listing, loop), loads) << name;
      for (const size_t step : loop) {
        const Instruction& each = listing.code[step];
        EXPECT_TRUE(each.is_wide() || !(each.is_load() || each.is_store())) << name << ": " << each.text;
      }
    }
    fmt::print("Hot loop: {} {} {:.1f} instructions a word\n", GetParam(), name, ratio(longest, words_per_round));
    EXPECT_GT(longest, 0) << name << " has no loop of so many wide accesses";
    EXPECT_LE(longest, 10 * words_per_round) << name;
  }

  test::Scratch folder;
};

TEST_P(HotLoop, IsWideDeepAndShort) {
  const std::string assembly = disassemble(GetParam());
  if (assembly.empty()) GTEST_SKIP() << "there is no disassembler";
  for (const auto& [name, loads, stores] :
       {std::tuple{"fill", 0U, 4U}, {"check", 4U, 0U}, {"rewrite", 4U, 4U}, {"checksum", 4U, 0U}, {"copy", 4U, 4U}}) {
    check_kernel(read_kernel(assembly, std::string("vramwalk_") + name), name, loads, stores);
    check_kernel(read_kernel(assembly, fmt::format("vramwalk_{}_8", name)), fmt::format("{}_8", name),
                 size_t{2} * loads, size_t{2} * stores);
  }
}

INSTANTIATE_TEST_SUITE_P(Target, HotLoop, ::testing::Values("sm_90", "ptx", "gfx906", "gfx942", "gfx1100"),
                         [](const auto& target) { return std::string(target.param); });

}  // namespace
}  // namespace vramwalk
