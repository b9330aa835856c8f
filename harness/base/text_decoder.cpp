#include "base/text_decoder.h"

#include <boost/nowide/utf/convert.hpp>
#include <cstring>
#include <utility>

namespace vramwalk {

std::string_view TextDecoder::decode(std::string_view bytes) {
  using boost::endian::order;
  if (!std::exchange(has_begun_, true)) {
    if (bytes.starts_with("\xff\xfe")) utf16_order_ = order::little;
    if (bytes.starts_with("\xfe\xff")) utf16_order_ = order::big;
    if (utf16_order_) bytes.remove_prefix(2);
    if (!utf16_order_ && bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  }
  if (!utf16_order_) return bytes;

  rest_ += bytes;
  std::u16string units(rest_.size() / 2, 0);
  std::memcpy(units.data(), rest_.data(), 2 * units.size());
  for (char16_t& unit : units) unit = boost::endian::conditional_reverse(unit, *utf16_order_, order::native);
  if (!units.empty() && boost::nowide::utf::utf_traits<char16_t>::is_first_surrogate(units.back())) units.pop_back();
  rest_.erase(0, 2 * units.size());
  text_ = boost::nowide::utf::convert_string<char>(units.data(), units.data() + units.size());
  return text_;
}

}  // namespace vramwalk
