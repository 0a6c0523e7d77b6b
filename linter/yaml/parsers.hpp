// The two parsers behind `parse`, each over its own library.
#pragma once

#include "yaml/reader.hpp"

namespace gpulint::yaml {

/// `text` is a view into `excerpt`. Both throw InputError.
Document parse_yaml(const Excerpt& excerpt, std::string_view text, Dialect dialect);
Node parse_json(const Excerpt& excerpt, std::string_view text);

/// The offset after the closing quote of the scalar that opens at `start`; npos if it never closes.
size_t quoted_end(std::string_view text, size_t start);

}  // namespace gpulint::yaml
