// libFuzzer's side of the readers. FUZZ_READER chooses one.
#include <algorithm>
#include <array>
#include <string>

#include "base/random.h"
#include "fuzz/readers.h"
#include "os/files.h"

namespace {

// Random bytes seldom leave JSON valid, so most changes are to one number or one whole line.
void mutate(std::string& text, vramwalk::Random& random) {
  constexpr std::array kNumbers{"0",
                                "1",
                                "-1",
                                "2",
                                "31",
                                "4096",
                                "0.5",
                                "1e-300",
                                "1e300",
                                "-1e300",
                                "null",
                                "4294967295",
                                "1125899906842624",
                                "9223372036854775808",
                                "18446744073709551615"};
  const size_t at = random.below(text.size());
  if (random.below(4) > 0) {
    const size_t begin = std::min(text.find_first_of("0123456789", at), text.size());
    text.replace(begin, text.find_first_not_of("0123456789.e-", begin) - begin,
                 kNumbers.at(random.below(kNumbers.size())));
    return;
  }
  const size_t begin = text.rfind('\n', at) + 1;
  const std::string line = text.substr(begin, text.find('\n', begin) + 1 - begin);
  if (random.below(2) == 0) text.erase(begin, line.size());
  if (random.below(2) == 0) text.insert(text.rfind('\n', random.below(text.size() + 1)) + 1, line);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage): the names are libFuzzer's
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t largest_size);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t largest_size, unsigned seed) {
  vramwalk::Random random(seed);
  if (size == 0 || random.below(2) == 0) return LLVMFuzzerMutate(data, size, largest_size);
  std::string text(data, size);
  mutate(text, random);
  return text.copy(data, largest_size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const std::string reader = vramwalk::os::environment("FUZZ_READER").value_or("");
  vramwalk::test::read_as(reader, {data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)
