// The runtime's own disassembler, comgr, turns each instruction into text, and the text is parsed. So there are no
// encoding tables here, and one set of operations serves every chip.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "mock_kfd/shader/instruction.h"

namespace vramwalk::mock_kfd {

// Enough for the longest instruction.
using Encoding = std::array<char, 12>;

// Decodes as its chip would, whatever the code was built for.
class Decoder {
 public:
  explicit Decoder(std::string chip) : chip_(std::move(chip)) {}

  // Throws IllegalInstruction. The result lives as long as the decoder.
  const Instruction& decode(const Encoding& encoding);

 private:
  std::string chip_;
  std::mutex mutex_;
  u64 disassembler_ = 0;  // comgr's handle
  std::map<Encoding, Instruction> known_;
};

}  // namespace vramwalk::mock_kfd
