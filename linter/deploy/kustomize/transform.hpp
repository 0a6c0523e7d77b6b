// The fields of a kustomization that change every object alike.
#pragma once

#include <functional>

#include "objects/object.hpp"

namespace gpulint::deploy {

/// `namespace`, `namePrefix`, `nameSuffix`, `labels`, `commonLabels` and `commonAnnotations`.
void transform_metadata(const yaml::Node& kustomization, Object& object);

/// `replicas` and `images`.
void transform_specs(const yaml::Node& kustomization, Object& object);

/// Each scalar and key through `change`, which returns it unchanged to leave it alone.
yaml::Node map_scalars(const yaml::Node& node, const std::function<yaml::Node(const yaml::Node&)>& change);

using Variables = std::map<std::string, std::string, std::less<>>;

/// Flux's `${VAR}`. With `use_defaults`, a `${VAR:=4}` that has no value takes its default, and is marked.
yaml::Node substitute(const yaml::Node& node, const Variables& variables, bool use_defaults);

}  // namespace gpulint::deploy
