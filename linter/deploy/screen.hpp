// Decides from a document's text, without parsing it, whether it can matter. When in doubt, it can.
#pragma once

#include "yaml/reader.hpp"

namespace gpulint::deploy {

enum class Screen : uint8_t {
  /// Only what can concern GPUs.
  narrow,
  /// Every object but those that never matter, such as CRDs.
  wide,
  off,
};

/// The kind, if the text states exactly one in the usual way; else empty.
std::string_view kind_in(const yaml::Piece& piece);

/// Kinds that neither run nor place nor configure anything on a GPU.
bool is_inert_kind(std::string_view kind);

bool can_matter(const yaml::Piece& piece, std::string_view kind, Screen screen);

}  // namespace gpulint::deploy
