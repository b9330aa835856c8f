// Takes a file's bytes all the way to every output. Any exception but a refusal gets out.
#pragma once

#include <string_view>

namespace vramwalk::test {

// `reader` is suite, journal, result, benchmarks, records, log, library or kpack. Says whether the bytes were accepted.
bool read_as(std::string_view reader, std::string_view bytes);

}  // namespace vramwalk::test
