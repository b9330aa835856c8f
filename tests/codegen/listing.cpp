#include "codegen/listing.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <deque>
#include <set>

#include "base/text.h"

namespace vramwalk {
namespace {

// Intel's branches name two labels. A `break` leaves the loop, and the others go to the first.
void read_intel_branch(Instruction& instruction) {
  static const RE2 branch(R"(\b(if|else|while|break|cont)\(\d+\) +JIP: +(\w+))");
  std::string kind;
  if (!RE2::PartialMatch(instruction.text, branch, &kind, &instruction.target)) return;
  if (kind == "break") instruction.target.clear();
  instruction.falls_through = instruction.text.starts_with('(') || kind == "while";
}

// Wide loads, and wide stores.
using Accesses = std::pair<size_t, size_t>;

// The shortest way round from `start` that makes so many; the error path only adds to it.
Loop shortest_loop(const Listing& listing, const std::vector<Accesses>& accesses, size_t start, Accesses wanted) {
  using State = std::pair<size_t, Accesses>;
  std::map<State, State> reached_from;
  for (std::deque<State> open{{start, {}}}; !open.empty(); open.pop_front()) {
    const auto [at, before] = open.front();
    const Instruction& instruction = listing.code[at];
    const Accesses made{before.first + accesses[at].first, before.second + accesses[at].second};
    if (made.first > wanted.first || made.second > wanted.second) continue;
    std::vector<size_t> successors;
    if (instruction.falls_through) successors.push_back(at + 1);
    if (listing.labels.contains(instruction.target)) successors.push_back(listing.labels.at(instruction.target));
    for (const size_t next : successors) {
      if (next == start && made == wanted) {
        Loop loop{at};
        for (State state = open.front(); state.first != start; loop.insert(loop.begin(), state.first))
          state = reached_from.at(state);
        return loop;
      }
      if (next != start && next < listing.code.size() && reached_from.emplace(State{next, made}, open.front()).second)
        open.emplace_back(next, made);
    }
  }
  return {};
}

}  // namespace

bool Instruction::is_load() const {
  static const RE2 load(R"(\bLDG?\.E|(global|flat|buffer)_load|ugm MsgDesc: \( load|surface read, Surface = \d,)");
  return RE2::PartialMatch(text, load);
}

bool Instruction::is_store() const {
  static const RE2 store(R"(\bSTG?\.E|(global|flat|buffer)_store|ugm MsgDesc: \( store|surface write, Surface = \d,)");
  return RE2::PartialMatch(text, store);
}

bool Instruction::is_wide() const {
  static const RE2 wide(R"(\.128|dwordx4|_b128|d32, (V4|xyzw),|Mask = 0x0)");
  return RE2::PartialMatch(text, wide);
}

// LLVM reaches memory through a buffer only to spill. Mesa always does, and counts its spills itself.
bool Instruction::is_spill() const { return has("STL") || has("LDL") || has("scratch_") || has("buffer_store"); }

bool Instruction::is_vector_arithmetic() const {
  static const RE2 of_intel(R"(^(\(\S+\) )?[\w.]+\((8|16|32)\))");
  return text.starts_with("v_") || (RE2::PartialMatch(text, of_intel) && !has("MsgDesc") && !has("JIP:"));
}

// All write "label:" on a line of its own. NVIDIA and AMD end a branch with its label.
void Listing::add_line(std::string_view line) {
  line = trimmed(line.substr(0, std::min(line.find("//"), line.find(" ; "))));
  if (line.starts_with("/*")) line = trimmed(line.substr(line.find("*/") + 2));
  const auto last_word = [&] {
    std::string bare(line);
    std::erase_if(bare,
                  [](char letter) { return std::string_view("<>:`();{}").find(letter) != std::string_view::npos; });
    return std::string(split(trimmed(bare), ' ').back());
  };
  if (line.ends_with(':')) {
    labels[last_word()] = code.size();
  } else if (line.find("MsgDesc") != std::string_view::npos) {
    code.back().text += line;  // the second line of Intel's `send`
  } else if (!line.empty() && line[0] != '.' && !line.starts_with("START B") && !line.starts_with("END B")) {
    Instruction& instruction = code.emplace_back(Instruction{std::string(line)});
    if (instruction.has("BRA") || instruction.has("branch")) instruction.target = last_word();
    // Before Volta, the two sides of a branch each end with a jump to where they meet.
    static const RE2 meeting(R"re(BRANCH_TARGETS (\S+)")re");
    RE2::PartialMatch(instruction.text, meeting, &instruction.target);
    instruction.falls_through = !(line.starts_with("BRA `") || line.starts_with("EXIT") || line.starts_with("SYNC") ||
                                  line.starts_with("s_branch") || line.starts_with("s_endpgm"));
    if (instruction.has("JIP:")) read_intel_branch(instruction);
  }
}

std::vector<Loop> streaming_loops(const Listing& listing, size_t loads, size_t stores) {
  const std::vector<Accesses> accesses = transformed(listing.code, [](const Instruction& each) {
    return each.is_wide() ? Accesses(each.is_load() ? 1 : 0, each.is_store() ? 1 : 0) : Accesses();
  });
  std::vector<Loop> loops;
  std::set<size_t> seen;
  for (size_t at = 0; at < listing.code.size(); ++at) {
    if (seen.contains(at) || (loads > 0 ? accesses[at].first : accesses[at].second) == 0) continue;
    // The loop for a ragged end has one access, so it is not found here.
    const Loop loop = shortest_loop(listing, accesses, at, {loads, stores});
    seen.insert(loop.begin(), loop.end());
    if (!loop.empty()) loops.push_back(loop);
  }
  return loops;
}

// AMD's code says where it waits. NVIDIA's and Intel's wait at the first use of a loaded register.
size_t loads_in_flight(const Listing& listing, const Loop& loop) {
  static const RE2 name(R"(\b([Rg])(\d+))");
  static const RE2 intel_length(R"((?:dst_len =|rlen) (\d+))");
  std::set<std::string> pending;
  size_t loads = 0;
  for (const size_t at : loop) {
    const Instruction& instruction = listing.code[at];
    std::vector<std::pair<std::string, u64>> registers;
    re2::StringPiece rest(instruction.text);
    for (std::pair<std::string, u64> next; RE2::FindAndConsume(&rest, name, &next.first, &next.second);)
      registers.push_back(next);
    const auto is_pending = [&](const auto& each) {
      return pending.contains(each.first + std::to_string(each.second));
    };
    if (instruction.has("vmcnt") || instruction.has("s_wait_loadcnt") || std::ranges::any_of(registers, is_pending))
      break;
    if (!instruction.is_load()) continue;
    ++loads;
    u64 length = 4;
    RE2::PartialMatch(instruction.text, intel_length, &length);
    for (u64 part = 0; part < length && !registers.empty(); ++part)
      pending.insert(fmt::format("{}{}", registers.front().first, registers.front().second + part));
  }
  return loads;
}

std::vector<size_t> counts_in_inner_loops(const Listing& listing, const std::string& pattern) {
  const RE2 wanted(pattern);
  std::vector<size_t> counts;
  size_t after_last_loop = 0;
  for (size_t end = 0; end < listing.code.size(); ++end) {
    const auto label = listing.labels.find(listing.code[end].target);
    if (label == listing.labels.end() || label->second > end) continue;
    if (label->second < std::exchange(after_last_loop, end + 1)) continue;
    size_t count = 0;
    for (size_t at = label->second; at < end; ++at) {
      for (re2::StringPiece rest(listing.code[at].text); RE2::FindAndConsume(&rest, wanted);)
        count += listing.code[at].has("v_pk_fma_f32") ? 2U : 1U;
    }
    if (count > 0) counts.push_back(count);
  }
  std::ranges::sort(counts);
  return counts;
}

}  // namespace vramwalk
