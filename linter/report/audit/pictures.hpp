// The two pictures of a cluster: first as a grid of words and colours, then drawn.
#pragma once

#include "report/audit/words.hpp"

namespace gpulint::report::pages {

struct Grid {
  struct Square {
    Wording words = no_wording;
    Confidence confidence = Confidence::proven;
    std::string text() const { return std::string(words.brief) + doubt_mark(confidence); }
  };
  struct Head {
    std::string name;
    std::string detail{};
  };

  /// How many columns fit the width of a page, with words in their squares and with letters.
  static constexpr size_t most_worded_columns = 9;
  static constexpr size_t most_named_columns = 36;

  std::string title;
  std::vector<Head> columns{};
  std::vector<Head> rows{};
  std::vector<std::vector<Square>> squares{};
  /// The wordings that occur, weakest first.
  std::vector<Wording> legend{};
  /// What the marks mean, and who is in each group.
  Strings notes{};

  bool has_room_for_words() const { return columns.size() <= most_worded_columns; }
  bool has_room_for_names() const { return columns.size() <= most_named_columns; }
};

Grid wall_grid(const ClusterResult& cluster);
Grid reach_grid(const ClusterResult& cluster);

/// An HTML figure: a table while its names fit a page, and past that a map of colours.
std::string draw(const Grid& grid);

}  // namespace gpulint::report::pages
