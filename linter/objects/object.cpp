#include "objects/object.hpp"

#include <tuple>

#include "source/path.hpp"

namespace gpulint {

bool is_slurm_release(const Release& release) {
  const yaml::Node& values = release.values;
  return values["nodesets"] || values.at("compute.nodesets") || values["partitionConfiguration"] ||
         values["customSlurmConfig"] || values.at("controller.extraConf") || values.at("controller.extraConfMap") ||
         release.chart == "slurm";
}

bool mentions_gpus(std::string_view text) {
  return contains_any(text, {"gpu", "GPU", "Gpu", "GPu", "vidia", "VIDIA", "amd.com/", "mig-"});
}

void Object::set_root(yaml::Node tree) {
  root = std::move(tree);
  const yaml::Node& metadata = root["metadata"];
  const std::string& api_version = root["apiVersion"].text();
  if (api_version.empty() || !root["kind"].is_scalar()) {
    kind = "Values";
    span = root.span().otherwise(root.value_span());
    name = before(file_name(path()), ".y");
    return;
  }
  group = contains(api_version, "/") ? before(api_version, "/") : "";
  kind = root["kind"].text();
  const yaml::Node& written = metadata["name"].otherwise(metadata["generateName"]);
  name = written.text_or("-");
  name_space = metadata["namespace"].is_placeholder() ? "" : metadata["namespace"].text();
  span = span.otherwise(written.otherwise(root["kind"]).span());
}

Object make_object(yaml::Node root) {
  Object object;
  object.set_root(std::move(root));
  return object;
}

Objects::Objects(std::vector<const Object*> objects) : all_(std::move(objects)) {
  // Where two objects could answer one question, the answer must not depend on the order of files or documents.
  std::stable_sort(all_.begin(), all_.end(), [](const Object* a, const Object* b) {
    return std::tie(a->kind, a->name_space, a->name, a->path()) < std::tie(b->kind, b->name_space, b->name, b->path());
  });
  for (const Object* object : all_) {
    by_kind_[object->kind].push_back(object);
    if (object->pods) continue;
    by_name_[{object->kind, object->name}].push_back(object);
    for (const std::string& name : object->former_names) by_name_[{object->kind, name}].push_back(object);
  }
}

std::vector<const Object*> Objects::of(std::string_view kind, std::optional<std::string_view> group) const {
  const auto* found = lookup(by_kind_, kind);
  std::vector<const Object*> some = found != nullptr ? *found : std::vector<const Object*>();
  std::erase_if(some, [&](const Object* object) { return group && object->group != *group; });
  return some;
}

const Object* Objects::find(std::string_view kind, std::string_view name, std::string_view name_space) const {
  const auto* named = lookup(by_name_, std::pair(kind, name));
  if (named == nullptr) return nullptr;
  const Object* const* found = first_where(*named, [&](const Object* each) { return each->name_space == name_space; });
  if (found == nullptr)
    found = first_where(*named, [&](const Object* each) { return each->name_space.empty() || name_space.empty(); });
  return found != nullptr ? *found : nullptr;
}

}  // namespace gpulint
