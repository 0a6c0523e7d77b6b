#include "objects/inventory.hpp"

#include <tuple>

namespace gpulint {
namespace {

bool is_listed_before(const Object& left, const Object& right) {
  return std::tie(left.kind, left.name_space, left.name, left.path()) <
         std::tie(right.kind, right.name_space, right.name, right.path());
}

std::string name_key(std::string_view kind, std::string_view name) {
  return std::string(kind).append("/").append(name);
}

}  // namespace

Inventory::Inventory(Identity identity, std::vector<Object> objects)
    : identity_(std::move(identity)), objects_(std::move(objects)) {
  sort_stably(objects_, is_listed_before);
  by_name_.reserve(objects_.size());
  for (size_t number = 0; number < objects_.size(); ++number) {
    const Object& object = objects_[number];
    by_name_.emplace_back(name_key(object.kind, object.name), number);
    for (const std::string& name : object.former_names) by_name_.emplace_back(name_key(object.kind, name), number);
  }
  std::sort(by_name_.begin(), by_name_.end());
}

std::span<const Object> Inventory::of_kind(std::string_view kind) const {
  const auto first =
      std::partition_point(objects_.begin(), objects_.end(), [&](const Object& each) { return each.kind < kind; });
  return {first, std::partition_point(first, objects_.end(), [&](const Object& each) { return each.kind == kind; })};
}

std::vector<const Object*> Inventory::of(std::string_view kind, std::optional<std::string_view> group) const {
  std::vector<const Object*> found;
  for (const Object& object : of_kind(kind)) {
    if (!group || object.group == *group) found.push_back(&object);
  }
  return found;
}

const Object* Inventory::find(std::string_view kind, std::string_view name, std::string_view name_space) const {
  if (name.empty()) return nullptr;
  const std::string key = name_key(kind, name);
  const auto first =
      std::partition_point(by_name_.begin(), by_name_.end(), [&](const auto& each) { return each.first < key; });
  const auto last = std::partition_point(first, by_name_.end(), [&](const auto& each) { return each.first == key; });
  if (first == last) return nullptr;
  // Those of one name are in order of namespace, with the unknown one first.
  const auto exact = std::partition_point(
      first, last, [&](const auto& each) { return objects_[each.second].name_space < name_space; });
  if (exact != last && objects_[exact->second].name_space == name_space) return &objects_[exact->second];
  const Object& any = objects_[first->second];
  return any.name_space.empty() || name_space.empty() ? &any : nullptr;
}

}  // namespace gpulint
