#include "slurm/tools/variables.hpp"

#include "slurm/tools/tools.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

bool is_folder_of_groups(std::string_view path) { return is_one_of(file_name(path), {"group_vars", "host_vars"}); }

/// `group_vars/gpu` for gpu.yml there, and for each file in the folder gpu.
std::string variables_group_of(const std::string& path) {
  for (std::string below = path; contains(parent_path(below), "_vars"); below = parent_path(below)) {
    if (!is_folder_of_groups(parent_path(below))) continue;
    return has_yaml_suffix(below) ? below.substr(0, below.rfind('.')) : below;
  }
  return path;
}

/// Empty for a file that belongs to no inventory.
std::string inventory_of(const std::string& group) {
  return is_folder_of_groups(parent_path(group)) ? parent_path(parent_path(group)) : "";
}

/// Whether it lies in the group, or the inventory, of another cluster.
bool is_another_clusters(const Definition& definition, const VariableScope& scope) {
  if (definition.group == scope.group) return false;
  const std::string inventory = inventory_of(definition.group);
  const bool is_elsewhere = !inventory.empty() && inventory != inventory_of(scope.group);
  return any_of(scope.other_groups, [&](const std::string& other) {
    if (is_elsewhere) return inventory == inventory_of(other);
    return definition.group == other && definition.rank == Definition::Rank::particular;
  });
}

/// Those of the highest rank that can be this cluster's. Among several clusters, its own group comes first in a rank.
std::vector<const Definition*> strongest_definitions(const std::string& name, const VariableScope& scope) {
  const auto strength = [&](const Definition& each) {
    return std::pair(each.rank, each.group == scope.group && !scope.other_groups.empty());
  };
  std::vector<const Definition*> strongest;
  for (const Definition& each : scope.variables.definitions_of(name)) {
    if (is_another_clusters(each, scope)) continue;
    if (!strongest.empty() && strength(each) > strength(*strongest[0])) strongest.clear();
    if (strongest.empty() || strength(each) == strength(*strongest[0])) strongest.push_back(&each);
  }
  return strongest;
}

/// Where one inventory has several clusters, a group that defines none of them may be any one's.
bool may_be_another_clusters(const Definition& definition, const VariableScope& scope) {
  if (definition.rank != Definition::Rank::particular || definition.group == scope.group) return false;
  const std::string inventory = inventory_of(scope.group);
  return any_of(scope.other_groups, [&](const std::string& other) { return inventory_of(other) == inventory; });
}

}  // namespace

bool is_variables_path(std::string_view path) {
  const std::string_view name = file_name(path);
  const bool is_yaml = has_yaml_suffix(name);
  if (contains_any(path, {"/group_vars/", "/host_vars/"})) return is_yaml || !contains(name, ".");
  return is_yaml && is_one_of(file_name(parent_path(path)), {"defaults", "vars"});
}

yaml::Node substituted(const yaml::Node& value, const yaml::Node& written) {
  if (!value.is_scalar()) return value.keyed(written.key(), written.key_span());
  return yaml::Node::scalar(value.text(), written.value_span(), value.style()).keyed(written.key(), written.key_span());
}

void Variables::define(const yaml::Node& map, const std::string& path) {
  const std::string group = variables_group_of(path);
  auto rank = Definition::Rank::particular;
  if (group.ends_with("/group_vars/all")) rank = Definition::Rank::all;
  if (file_name(parent_path(path)) == "defaults") rank = Definition::Rank::role_default;
  for (const yaml::Node& entry : map.entries()) by_name_[entry.key()].push_back({entry, group, rank});
}

std::span<const Definition> Variables::definitions_of(std::string_view name) const {
  const std::vector<Definition>* found = lookup(by_name_, name);
  return found != nullptr ? std::span(*found) : std::span<const Definition>();
}

bool Variables::may_be_set_elsewhere(const std::string& name) const {
  return any_of(opaque_, [&](std::string_view text) {
    return contains_any(text, {" " + name + ":", "\n" + name + ":", " " + name + "="});
  });
}

/// Which hosts are in which group is not read, so the strongest definitions must agree.
yaml::Node VariableScope::find(const std::string& name) const {
  if (has(locals, name) || variables.may_be_set_elsewhere(name)) return yaml::Node::unknown({});
  const std::vector<const Definition*> strongest = strongest_definitions(name, *this);
  if (strongest.empty()) return {};
  const Definition& first = *strongest[0];
  const auto disagrees = [&](const Definition* other) { return !is_same_value(other->value, first.value); };
  if (may_be_another_clusters(first, *this) || any_of(std::span(strongest).subspan(1), disagrees)) {
    return yaml::Node::unknown(first.value.span());
  }
  return first.value;
}

}  // namespace gpulint::slurm
