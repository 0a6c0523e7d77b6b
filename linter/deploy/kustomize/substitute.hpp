// Fills in the variables of Flux, and lends its walk over a tree to those of Argo CD.
#pragma once

#include <functional>
#include <map>

#include "yaml/node.hpp"

namespace gpulint::deploy {

/// The variables that are set. One without a value is set to something that the input does not show.
using Variables = std::map<std::string, std::optional<std::string>, std::less<>>;

/// Returns the scalar unchanged to leave it alone.
using ScalarChange = std::function<yaml::Node(const yaml::Node&)>;

/// Sends each scalar and key that holds a `{`, as any variable or template does, through `change`.
yaml::Node map_scalars(const yaml::Node& node, const ScalarChange& change);

/// Flux's `${VAR}`. With `use_defaults`, a `${VAR:=4}` that is not set takes its default, and is marked.
/// One that is set but unknown stays unfilled and loses its default, so that no later pass can apply it.
yaml::Node substitute(const yaml::Node& node, const Variables& variables, bool use_defaults);

}  // namespace gpulint::deploy
