#include "source/collections.hpp"

#include <numeric>

namespace gpulint {

void sort_unique(std::vector<std::string>& values) { sort_unique<std::string>(values); }

std::vector<size_t> stable_order(size_t count, const std::function<bool(size_t, size_t)>& precedes) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  // The algorithms copy their comparison at each step, which a std::function makes costly.
  const auto compare = [&](size_t left, size_t right) { return precedes(left, right); };
  if (!std::is_sorted(order.begin(), order.end(), compare)) std::stable_sort(order.begin(), order.end(), compare);
  return order;
}

}  // namespace gpulint
