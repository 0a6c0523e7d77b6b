#include "deploy/deployed_objects.hpp"

#include "source/path.hpp"

namespace gpulint::deploy {

const Object* DeployedObjects::find(const std::string& kind, const std::string& name, const Object& from) {
  for (; indexed_ < objects_.size(); ++indexed_) {
    const Object& object = objects_[indexed_];
    numbers_[{object.kind, object.name}].push_back(indexed_);
    for (const std::string& former : object.former_names) numbers_[{object.kind, former}].push_back(indexed_);
  }
  const auto rank = [&](const Object& each) {
    return std::pair(each.name_space == from.name_space, shared_depth(each.path(), from.path()));
  };
  const Object* best = nullptr;
  for (const size_t number : numbers_[{kind, name}]) {
    if (best == nullptr || rank(objects_[number]) > rank(*best)) best = &objects_[number];
  }
  return best;
}

}  // namespace gpulint::deploy
