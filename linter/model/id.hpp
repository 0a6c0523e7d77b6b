// The parts of a model name each other by id, so that a list can grow, and a model can be moved or copied.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gpulint {

/// An item's place in its Table.
template <typename Item>
struct Id {
  size_t number = 0;

  auto operator<=>(const Id&) const = default;
};

/// Items that each know their own id, as the member `index`.
template <typename Item>
class Table {
 public:
  Id<Item> add(Item item) {
    item.index = {items_.size()};
    return items_.emplace_back(std::move(item)).index;
  }
  void reserve(size_t count) { items_.reserve(count); }

  const Item& operator[](Id<Item> id) const { return items_[id.number]; }
  Item& operator[](Id<Item> id) { return items_[id.number]; }

  size_t size() const { return items_.size(); }
  bool empty() const { return items_.empty(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }

 private:
  std::vector<Item> items_;
};

/// Ids of one table, 64 to a word. It lets one step stand for many pairs.
template <typename Item>
class IdSet {
 public:
  static constexpr size_t word_bits = 64;

  /// `size` is that of the table.
  explicit IdSet(size_t size) : words_(size / word_bits + 1) {}
  static IdSet all(size_t size) {
    IdSet set(size);
    std::fill(set.words_.begin(), set.words_.end(), ~uint64_t{0});
    set.words_.back() = bit({size}) - 1;
    return set;
  }

  bool has(Id<Item> id) const { return (words_[word_of(id)] & bit(id)) != 0; }
  void add(Id<Item> id) { words_[word_of(id)] |= bit(id); }
  void remove(Id<Item> id) { words_[word_of(id)] &= ~bit(id); }

  void add(const IdSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  void keep(const IdSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  }
  void remove(const IdSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
  }
  bool overlaps(const IdSet& other) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  uint64_t word(size_t number) const { return words_[number]; }
  static constexpr size_t word_of(Id<Item> id) { return id.number / word_bits; }
  static constexpr uint64_t bit(Id<Item> id) { return uint64_t{1} << (id.number % word_bits); }

 private:
  std::vector<uint64_t> words_;
};

struct Pool;
struct Probe;
struct Quota;
struct Tenant;
struct Workload;

using PoolId = Id<Pool>;
using ProbeId = Id<Probe>;
using QuotaId = Id<Quota>;
using TenantId = Id<Tenant>;
using WorkloadId = Id<Workload>;
using PoolSet = IdSet<Pool>;
using WorkloadSet = IdSet<Workload>;

}  // namespace gpulint
