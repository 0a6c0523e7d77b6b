// Manifests as programs print them and shells join them: with helm's own lines around them, or with no `---` between.
#pragma once

#include "yaml/reader.hpp"

namespace gpulint::deploy {

/// Takes out what helm prints besides manifests: its warnings, and a release's header and notes. Any other text stays
/// as it is. Gives what was taken out, but for warnings between manifests.
std::vector<std::string_view> drop_helm_chatter(std::string_view text, std::vector<yaml::Piece>& pieces);

/// The line in which helm says that it failed; empty if there is none.
std::string_view helm_error_in(std::string_view text);

/// The namespace in the header of `helm install --dry-run`; empty if there is none, or it is `default`.
std::string_view helm_header_namespace(std::string_view text);

/// The objects of a piece that holds several with no `---` between them, as `>>` leaves them. Empty if it holds one.
std::vector<yaml::Piece> split_appended(const yaml::Piece& piece);

/// Whether the YAML is a map whose keys are all plain words at the margin.
bool has_only_plain_keys(std::string_view text);

/// Whether the text has a List at its top level, whole or not.
bool holds_list(std::string_view text);

/// Whether the text is how kubectl starts a List, from the whole word `apiVersion` to somewhere in `items`, and no
/// more.
bool is_start_of_list(std::string_view text);

}  // namespace gpulint::deploy
