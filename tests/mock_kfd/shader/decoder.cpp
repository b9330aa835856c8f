#include "mock_kfd/shader/decoder.h"

#include <dlfcn.h>

#include "base/text.h"
#include "mock_kfd/shader/parser.h"

namespace vramwalk::mock_kfd {
namespace {

struct Disassembly {
  std::string_view bytes;
  std::string text{};
  u64 size = 0;
};

u64 read_code(u64 from, char* to, u64 size, Disassembly* job) {
  return from < job->bytes.size() ? job->bytes.copy(to, size, from) : 0;
}
void keep_text(const char* text, Disassembly* job) { job->text = trimmed(text); }
void ignore_address(u64 /*address*/, Disassembly* /*job*/) {}

// Not linked, since it must be the one that belongs to the runtime in use.
template <class Function>
Function* from_comgr(const char* name) {
  for (const char* library : {"libamd_comgr.so.2", "libamd_comgr.so.3"}) {
    if (void* const handle = ::dlopen(library, RTLD_LAZY)) return reinterpret_cast<Function*>(::dlsym(handle, name));
  }
  die("libamd_comgr does not load");
}

u64 create_disassembler(const std::string& chip) {
  using Create = int(const char*, decltype(read_code), decltype(keep_text), decltype(ignore_address), u64*);
  const std::string isa = "amdgcn-amd-amdhsa--" + chip;
  u64 handle = 0;
  if (from_comgr<Create>("amd_comgr_create_disassembly_info")(isa.c_str(), read_code, keep_text, ignore_address,
                                                              &handle) != 0)
    die("this runtime's comgr cannot disassemble for " + chip);
  return handle;
}

}  // namespace

const Instruction& Decoder::decode(const Encoding& encoding) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = known_.find(encoding); known != known_.end()) return known->second;

  static auto* const disassemble = from_comgr<int(u64, u64, Disassembly*, u64*)>("amd_comgr_disassemble_instruction");
  if (disassembler_ == 0) disassembler_ = create_disassembler(chip_);
  Disassembly job{{encoding.data(), encoding.size()}};
  if (disassemble(disassembler_, 0, &job, &job.size) != 0)
    throw IllegalInstruction{"bytes that are no instruction of " + chip_};

  auto instruction = parse_instruction(job.text);
  if (!instruction) throw IllegalInstruction{"not implemented: " + job.text};
  instruction->size = job.size;
  return known_[encoding] = std::move(*instruction);
}

}  // namespace vramwalk::mock_kfd
