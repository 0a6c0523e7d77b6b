#include "source/collections.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <random>

namespace gpulint::collections_test {
namespace {

TEST_CASE("collections: a stable sort gives what the standard one does") {
  using Entry = std::pair<unsigned, size_t>;
  const auto by_key = [](const Entry& left, const Entry& right) { return left.first < right.first; };
  std::mt19937 dice(1);
  for (size_t size = 0; size < 60; ++size) {
    std::vector<Entry> ours;
    for (size_t i = 0; i < size; ++i) ours.emplace_back(dice() % 8, i);
    std::vector<Entry> theirs = ours;
    sort_stably(ours, by_key);
    std::stable_sort(theirs.begin(), theirs.end(), by_key);
    CHECK(ours == theirs);
  }
}

TEST_CASE("collections: values that are put first keep their order, as do the rest") {
  std::vector<int> numbers{1, 2, 3, 4, 5, 6};
  put_first(numbers, [](int each) { return each % 3 == 0; });
  CHECK(numbers == std::vector{3, 6, 1, 2, 4, 5});
}

TEST_CASE("collections: a temporary is appended without a copy") {
  std::vector<std::unique_ptr<int>> all;
  std::vector<std::unique_ptr<int>> more;
  more.push_back(std::make_unique<int>(7));
  append(all, std::move(more));
  CHECK(*all.at(0) == 7);
}

}  // namespace
}  // namespace gpulint::collections_test
