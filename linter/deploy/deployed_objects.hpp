// Finds by name, among the objects that are deployed together, what a Kustomization or a release refers to.
#pragma once

#include <map>

#include "objects/object.hpp"

namespace gpulint::deploy {

class DeployedObjects {
 public:
  /// The list may grow while this is in use, but must not otherwise change.
  explicit DeployedObjects(const std::vector<Object>& objects) : objects_(objects) {}

  /// The one in the namespace of `from`, and of those the nearest to its file. Null if there is none.
  const Object* find(const std::string& kind, const std::string& name, const Object& from);

 private:
  const std::vector<Object>& objects_;
  /// By kind and name, former names too. It covers the first `indexed_` objects.
  std::map<std::pair<std::string, std::string>, std::vector<size_t>> numbers_;
  size_t indexed_ = 0;
};

}  // namespace gpulint::deploy
