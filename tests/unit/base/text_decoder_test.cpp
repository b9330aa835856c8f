#include "base/text_decoder.h"

#include <gtest/gtest.h>

namespace vramwalk {
namespace {

using namespace std::string_view_literals;

TEST(TextDecoder, GoesByTheMarkWhereverThePiecesEnd) {
  for (const std::string_view bytes :
       {"a\u00e9\U0001f600"sv, "\ufeffa\u00e9\U0001f600"sv, "\xff\xfe\x61\0\xe9\0\x3d\xd8\0\xde"sv,
        "\xfe\xff\0\x61\0\xe9\xd8\x3d\xde\0"sv}) {
    for (size_t cut = 3; cut <= bytes.size(); ++cut) {
      TextDecoder decoder;
      std::string text(decoder.decode(bytes.substr(0, cut)));
      text += decoder.decode(bytes.substr(cut));
      EXPECT_EQ(text, "a\u00e9\U0001f600") << cut;
    }
  }
}

}  // namespace
}  // namespace vramwalk
