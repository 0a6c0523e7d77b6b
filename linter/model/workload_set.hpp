#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpulint {

/// Workloads of one cluster, by index, 64 to a word. It lets one step stand for many pairs.
class WorkloadSet {
 public:
  static constexpr size_t word_bits = 64;

  explicit WorkloadSet(size_t size, bool full = false) : words_(size / word_bits + 1, full ? ~uint64_t{0} : 0) {}

  bool has(size_t index) const { return (words_[index / word_bits] & bit(index)) != 0; }
  void add(size_t index) { words_[index / word_bits] |= bit(index); }
  void remove(size_t index) { words_[index / word_bits] &= ~bit(index); }
  uint64_t word(size_t number) const { return words_[number]; }

  void add(const WorkloadSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  void keep(const WorkloadSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  }
  void remove(const WorkloadSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
  }

  static constexpr uint64_t bit(size_t index) { return uint64_t{1} << (index % word_bits); }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace gpulint
