// The machine code of a kernel, as the disassemblers of NVIDIA, LLVM and Mesa print it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace vramwalk {

struct Instruction {
  std::string text;
  std::string target{};  // of a branch
  bool falls_through = true;

  [[nodiscard]] bool has(std::string_view part) const { return text.find(part) != std::string::npos; }
  // Of global memory.
  [[nodiscard]] bool is_load() const;
  [[nodiscard]] bool is_store() const;
  // Of an access: each lane moves 128 bits.
  [[nodiscard]] bool is_wide() const;
  [[nodiscard]] bool is_spill() const;
  // Whether it computes for each lane, in the code of AMD or Intel.
  [[nodiscard]] bool is_vector_arithmetic() const;
};

struct Listing {
  std::vector<Instruction> code;
  std::map<std::string, size_t> labels;
  size_t registers = 0;  // of each thread

  // Takes the next line of a disassembler's output.
  void add_line(std::string_view line);
};

// Places in a listing, in the order in which they run.
using Loop = std::vector<size_t>;

// The loops that make so many wide accesses in a round, each on the way that right data takes through it.
std::vector<Loop> streaming_loops(const Listing& listing, size_t loads, size_t stores);

// Those that the loop issues before it first waits for one.
size_t loads_in_flight(const Listing& listing, const Loop& loop);

// How often the regular expression matches in each innermost loop that has it at all, in ascending order.
// AMD's packed product of two fp32 counts twice.
std::vector<size_t> counts_in_inner_loops(const Listing& listing, const std::string& pattern);

}  // namespace vramwalk
