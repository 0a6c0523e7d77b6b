// The two parsers behind `parse`, each over its own library.
#pragma once

#include <cstring>

#include "yaml/reader.hpp"

namespace gpulint::yaml {

/// `text` is a view into `excerpt`. Both throw InputError.
Document parse_yaml(const Excerpt& excerpt, std::string_view text, Dialect dialect);
Node parse_json(const Excerpt& excerpt, std::string_view text);

/// The first offset from `at` on that holds no blank.
inline size_t skip_blanks(std::string_view text, size_t at) {
  // Half of a dump is indentation.
  constexpr std::string_view indentation = "        ";
  while (at < text.size() && is_blank(text[at])) {
    const bool is_run =
        text.size() - at >= indentation.size() && std::memcmp(&text[at], indentation.data(), indentation.size()) == 0;
    at += is_run ? indentation.size() : 1;
  }
  return at;
}

/// The offset after the closing quote of the scalar that opens at `start`; npos if it never closes.
size_t quoted_end(std::string_view text, size_t start);

}  // namespace gpulint::yaml
