// Where things end in YAML text, which its parser does not say.
#pragma once

#include "edit/splice.hpp"

namespace gpulint::edit {

/// Past blanks and comments, and any anchor or tag.
size_t content_at(std::string_view text, size_t at);

/// The end of the last line of a block collection that holds `from`, and whose keys or dashes stand at `column`.
size_t collection_end(std::string_view text, size_t from, size_t column, bool is_list);
/// The end of the last line of the one entry or item whose key or dash is at `start`.
size_t member_end(std::string_view text, size_t start);

/// The dash of the item of a block list that starts at `item`. Throws Refusal if there is none.
size_t dash_before(std::string_view text, size_t item);

/// The text between a pair of brackets.
struct FlowParts {
  /// Where each entry or item begins and ends.
  std::vector<std::pair<size_t, size_t>> members{};
  /// The comma after each of them that has one.
  std::vector<size_t> commas{};
  size_t close = 0;
};

/// Throws Refusal if the bracket at `open` is never closed.
FlowParts flow_parts(std::string_view text, size_t open);

/// How the text indents a map within a map, and a list within a map.
struct Indents {
  size_t map = 2;
  size_t list = 2;
};

Indents indents_of(std::string_view text);

}  // namespace gpulint::edit
