#include "catalog/kinds.hpp"

#include "catalog/table.hpp"

namespace gpulint::catalog {
namespace {

std::string_view stack_component(std::string_view type, std::string_view name) {
  static const std::vector<Strings> rows = read_table("stack-components.tsv");
  const Strings* row =
      first_where(rows, [&](const Strings& each) { return each[0] == type && glob_match(each[1], name); });
  return row == nullptr ? std::string_view() : (*row)[2];
}

}  // namespace

std::vector<const PodPlace*> pod_places(std::string_view group, std::string_view kind) {
  static const auto places = table_of("workload-kinds.tsv", [](const Strings& row) {
    return PodPlace{row[0], row[1], row[2], row[3], row[4], split(row[5], " "), row[6]};
  });
  std::vector<const PodPlace*> found;
  for (const PodPlace& place : places) {
    if (place.group == group && (place.kind == kind || place.kind == "*")) found.push_back(&place);
  }
  return found;
}

std::string_view stack_component_of_image(std::string_view image) {
  image = before(image, "@");
  if (contains(after_last(image, '/'), ":")) image = image.substr(0, image.rfind(':'));
  if (image.starts_with("docker.io/")) image = after(image, "/");
  return stack_component("image", image);
}

std::string_view stack_component_of_chart(std::string_view chart) { return stack_component("chart", chart); }

}  // namespace gpulint::catalog
