// Whether two function types are called in the same way, though one spells its handles and enums differently.
#pragma once

#include <type_traits>

namespace vramwalk::test {

template <class Type>
constexpr bool kIsInteger = std::is_integral_v<Type> || std::is_enum_v<Type> || std::is_pointer_v<Type>;

template <class Ours, class Theirs>
constexpr bool same_value() {
  if constexpr (std::is_pointer_v<Ours> && !std::is_void_v<std::remove_pointer_t<Ours>>) {
    // The callee writes through it, so what it points to must match as well.
    return std::is_pointer_v<Theirs> && same_value<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers, and their size is the point
    return sizeof(Ours) == sizeof(Theirs) && kIsInteger<Ours> == kIsInteger<Theirs> &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  }
}

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool same_abi(OurResult (* /*ours*/)(Ours...), TheirResult (* /*theirs*/)(Theirs...)) {
  if constexpr (sizeof...(Ours) != sizeof...(Theirs)) {
    return false;
  } else {
    return same_value<OurResult, TheirResult>() && (same_value<Ours, Theirs>() && ...);
  }
}

// Only the declaration is used, so nothing is linked.
#define EXPECT_SAME_ABI(entry, function) \
  EXPECT_TRUE(vramwalk::test::same_abi((entry).call, static_cast<decltype(&(function))>(nullptr))) << #function;

}  // namespace vramwalk::test
