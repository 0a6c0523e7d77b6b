// Small helpers for ranges, vectors and maps. They are plain loops because they are used a thousand times, and the
// standard algorithms, with their layers and unrolling, take far longer to compile.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

namespace gpulint {

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  for (const auto& each : range) {
    if (each == value) return true;
  }
  return false;
}

template <typename Range, typename Predicate>
bool any_of(const Range& range, Predicate predicate) {
  for (const auto& each : range) {
    if (predicate(each)) return true;
  }
  return false;
}

template <typename Range, typename Predicate>
bool all_of(const Range& range, Predicate predicate) {
  for (const auto& each : range) {
    if (!predicate(each)) return false;
  }
  return true;
}

/// The first element that satisfies `predicate`, or null.
template <typename Range, typename Predicate>
auto first_where(Range& range, Predicate predicate) -> decltype(&*std::begin(range)) {
  for (auto& each : range) {
    if (predicate(each)) return &each;
  }
  return nullptr;
}

/// The value that `map` holds for `key`, or null.
template <typename Map, typename Key>
auto* lookup(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

template <typename T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  for (const T& each : more) to.push_back(each);
}

template <typename T>
void append(std::vector<T>& to, std::vector<T>&& more) {
  for (T& each : more) to.push_back(std::move(each));
}

template <typename T>
void add_once(std::vector<T>& to, const T& value) {
  if (!has(to, value)) to.push_back(value);
}

/// Moves the values that satisfy `predicate` before the others. Both keep their order.
template <typename T, typename Predicate>
void put_first(std::vector<T>& values, Predicate predicate) {
  std::vector<T> rest;
  for (T& each : std::exchange(values, {})) {
    std::vector<T>& home = predicate(each) ? values : rest;
    home.push_back(std::move(each));
  }
  append(values, std::move(rest));
}

template <typename T>
void sort_unique(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// The same, compiled once.
void sort_unique(std::vector<std::string>& values);

/// The numbers below `count`, sorted by `precedes`. Those that it does not tell apart stay in order.
std::vector<size_t> stable_order(size_t count, const std::function<bool(size_t, size_t)>& precedes);

/// A stable sort that moves each value at most once, since many of ours are large. It follows each cycle of the order.
template <typename T, typename Precedes>
void sort_stably(std::vector<T>& values, Precedes precedes) {
  if (values.size() < 2) return;
  std::vector<size_t> order =
      stable_order(values.size(), [&](size_t left, size_t right) { return precedes(values[left], values[right]); });
  for (size_t start = 0; start < order.size(); ++start) {
    if (order[start] == start) continue;
    T first = std::move(values[start]);
    size_t place = start;
    while (order[place] != start) {
      const size_t source = std::exchange(order[place], place);
      values[place] = std::move(values[source]);
      place = source;
    }
    order[place] = place;
    values[place] = std::move(first);
  }
}

}  // namespace gpulint
