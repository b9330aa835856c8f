#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace vramwalk {

// These need at least one value.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The standard deviation as the median absolute deviation estimates it, which a few outliers do not widen.
inline double robust_deviation(std::vector<double> values) {
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  return 1.4826 * median(values);
}

// Its standard error.
inline double error_of_median(const std::vector<double>& values) {
  return 1.25 * robust_deviation(values) / std::sqrt(values.size());
}

}  // namespace vramwalk
