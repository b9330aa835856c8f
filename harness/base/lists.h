// Short forms for work on lists, which the standard library has only from C++23 on.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <vector>

namespace vramwalk {

template <class List, class Value, class Field = std::identity>
constexpr bool includes(const List& list, const Value& value, Field field = {}) {
  return std::ranges::find(list, value, field) != std::ranges::end(list);
}

// `convert` is a function or a member, and is called in the list's order.
template <class List, class Convert>
auto transformed(const List& list, Convert convert) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Convert, decltype(*std::begin(list))>>> results;
  std::ranges::transform(list, std::back_inserter(results), convert);
  return results;
}

template <class Item, class Predicate>
std::vector<Item> filtered(std::vector<Item> list, const Predicate& keep) {
  std::erase_if(list, std::not_fn(keep));
  return list;
}

template <class List, class Field>
auto sum_of(const List& list, Field field) {
  std::remove_cvref_t<std::invoke_result_t<Field, decltype(*std::begin(list))>> sum = 0;
  for (const auto& item : list) sum += std::invoke(field, item);
  return sum;
}

template <class Item>
void add_once(std::vector<Item>& list, const std::type_identity_t<Item>& item) {
  if (!includes(list, item)) list.push_back(item);
}

template <class Item>
void extend(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace vramwalk
