#include "catalog/kinds.hpp"

#include <map>
#include <stdexcept>

#include "catalog/table.hpp"
#include "source/glob.hpp"

namespace gpulint::catalog {
namespace {

/// A row of stack-components.tsv.
struct StackComponent {
  /// `image` or `chart`.
  std::string type;
  std::string pattern;
  std::string component;
};

const std::vector<StackComponent>& all_stack_components() {
  static const auto components = table_of("stack-components.tsv", [](const Strings& row) {
    return StackComponent{row[0], row[1], row[2]};
  });
  return components;
}

std::vector<StackComponent> stack_components_of(std::string_view type) {
  std::vector<StackComponent> components = all_stack_components();
  std::erase_if(components, [&](const StackComponent& each) { return each.type != type; });
  return components;
}

std::string_view stack_component(const std::vector<StackComponent>& components, std::string_view name) {
  for (const StackComponent& each : components) {
    if (glob_match(each.pattern, name)) return each.component;
  }
  return {};
}

/// `names` are those of the enumeration's values, in order.
template <typename Term>
Term column_value(const std::string& cell, std::initializer_list<std::string_view> names) {
  const auto* const found = std::find(names.begin(), names.end(), cell);
  if (found == names.end()) throw std::logic_error("workload-kinds.tsv has no such value: " + cell);
  return static_cast<Term>(found - names.begin());
}

using PlacesByKind = std::map<std::string, std::map<std::string, std::vector<PodPlace>, std::less<>>, std::less<>>;

PlacesByKind read_pod_places() {
  enum Column { group, kind, path, shape, role, replicas, trait };
  PlacesByKind places;
  for (const Strings& row : read_table("workload-kinds.tsv")) {
    places[row[group]][row[kind]].push_back({
        .group = row[group],
        .kind = row[kind],
        .path = row[path],
        .shape = column_value<PodShape>(row[shape], {"template", "loose", "none", "nim", "trainjob", "kserve", "vm"}),
        .role = row[role],
        .replicas = split(row[replicas], " "),
        .trait = column_value<PodTrait>(row[trait], {"", "training", "gang", "indexed", "daemon"}),
    });
  }
  return places;
}

}  // namespace

std::span<const PodPlace> pod_places(std::string_view group, std::string_view kind) {
  static const PlacesByKind places = read_pod_places();
  const auto* kinds = lookup(places, group);
  if (kinds == nullptr) return {};
  const std::vector<PodPlace>* found = lookup(*kinds, kind);
  if (found == nullptr) found = lookup(*kinds, "*");
  return found != nullptr ? std::span<const PodPlace>(*found) : std::span<const PodPlace>();
}

bool runs_no_pods(std::string_view group, std::string_view kind) {
  const std::span<const PodPlace> places = pod_places(group, kind);
  return !places.empty() && places[0].shape == PodShape::none;
}

std::string_view stack_component_of_image(std::string_view image) {
  image = before(image, "@");
  if (contains(after_last(image, '/'), ":")) image = image.substr(0, image.rfind(':'));
  if (image.starts_with("docker.io/")) image = after(image, "/");
  static const std::vector<StackComponent> images = stack_components_of("image");
  return stack_component(images, image);
}

bool is_rebuild_of_stack_image(std::string_view image) {
  const std::string_view name = before(after_last(before(image, "@"), '/'), ":");
  return any_of(all_stack_components(), [&](const StackComponent& each) {
    // A name of one word, such as `driver`, says nothing by itself.
    const std::string_view own = after_last(each.pattern, '/');
    return contains_any(own, {"-", "_"}) && contains(name, own);
  });
}

bool is_cuda_image(std::string_view image) {
  static const std::vector<Strings> rows = read_table("cuda-images.tsv");
  for (std::string_view rest = before(image, "@"); !rest.empty(); rest = after(rest, "/")) {
    if (any_of(rows, [&](const Strings& row) { return glob_match(row[0], rest); })) return true;
  }
  return false;
}

std::string_view stack_component_of_chart(std::string_view chart) {
  static const std::vector<StackComponent> charts = stack_components_of("chart");
  return stack_component(charts, chart);
}

}  // namespace gpulint::catalog
