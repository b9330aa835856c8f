#pragma once

#include <utility>
#include <vector>

#include "base/range.h"

namespace vramwalk {

// SplitMix64. Unlike the standard distributions and std::shuffle, it gives one seed the same run on every platform.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  u64 next() {
    u64 mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31U);
  }

  u64 below(u64 bound) { return next() % bound; }

  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (size_t count = items.size(); count > 1; --count) std::swap(items[count - 1], items[below(count)]);
  }

 private:
  u64 state_;
};

}  // namespace vramwalk
