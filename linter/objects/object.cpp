#include "objects/object.hpp"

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
  has_kind = !api_version.empty() && root["kind"].is_scalar();
  if (!has_kind) {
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

}  // namespace gpulint
