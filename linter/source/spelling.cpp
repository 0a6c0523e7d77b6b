#include "source/spelling.hpp"

#include <numeric>

namespace gpulint {

/// Levenshtein's table, of which three rows are kept: a swap of two neighbours counts as one edit, and looks two back.
size_t edit_distance(std::string_view left, std::string_view right) {
  constexpr size_t longest = 256;
  left = left.substr(0, longest);
  right = right.substr(0, longest);
  std::vector<size_t> older(right.size() + 1);
  std::vector<size_t> previous(right.size() + 1);
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

std::string nearest(std::string_view word, const Strings& choices) {
  std::string best;
  size_t least = SIZE_MAX;
  for (const std::string& choice : choices) {
    if (const size_t distance = edit_distance(lower(word), lower(choice)); distance < least) {
      least = distance;
      best = choice;
    }
  }
  return best;
}

}  // namespace gpulint
