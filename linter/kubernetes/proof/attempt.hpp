// An attempt is all that a tenant writes to get one pod somewhere, as one tree. Its roots are:
//
//   pod         the Pod that it creates
//   later       the labels and annotations that it then gives that Pod, and the tolerations that it adds
//   binding     the Binding that it creates
//   namespace   its Namespace, and `params` its params, as it leaves them
//   quota       `hard` is there unless it has deleted its quotas
//
// An item that is taken out of a list leaves a null behind, so that the paths of the others stay the same.
#pragma once

#include "kubernetes/proof/fields.hpp"

namespace gpulint::kubernetes {

/// Missing or null if it is not there.
const yaml::Node& field_of(const yaml::Node& attempt, const Path& path);

/// With `value` there, and a sample of each collection on the way that is not yet. A missing value takes it out.
yaml::Node with_field(const yaml::Node& attempt, const Path& path, const yaml::Node& value);

/// The path of a field of a request's object, as that of the same field of the attempt's `pod`.
Path in_pod(Path path);

/// A part of an attempt as the API server would get it: with no holes, and each slot as the entry that it stands for.
yaml::Node as_sent(const yaml::Node& part);

}  // namespace gpulint::kubernetes
