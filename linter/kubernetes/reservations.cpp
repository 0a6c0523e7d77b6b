#include "kubernetes/reservations.hpp"

#include <set>

namespace gpulint::kubernetes {
namespace {

/// The described node classes, by each label that has one value on them.
using ClassesByLabel = std::map<std::pair<std::string_view, std::string>, std::vector<const NodeClass*>>;

ClassesByLabel classes_by_label(const Platform& platform) {
  ClassesByLabel classes;
  for (const NodeClass& nodes : platform.node_classes()) {
    if (nodes.is_assumed()) continue;
    for (const auto& [key, label] : nodes.labels) classes[{key, nodes.value(key).value}].push_back(&nodes);
  }
  return classes;
}

/// A label that these nodes have, and no nodes without the taint; one with the taint's value if there is one.
std::string reserving_label(const NodeClass& nodes, const Taint& taint, const ClassesByLabel& classes) {
  const auto is_it = [&](const Taint& each) { return each.key == taint.key && each.value == taint.value; };
  const auto has_taint = [&](const NodeClass* each) { return any_of(each->known_taints(), is_it); };
  std::string found;
  for (const auto& [key, label] : nodes.labels) {
    const Located<std::string> value = nodes.value(key);
    if (value.value.empty() || value.is_unknown || key == hostname_label || key == node_name_key) continue;
    const bool is_better = value.value == taint.value || (found.empty() && contains(lower(key), "pool"));
    if (is_better && all_of(classes.at({key, value.value}), has_taint)) found = key;
  }
  return found;
}

}  // namespace

std::vector<Reservation> find_reservations(const Platform& platform, const Cluster& cluster) {
  std::map<std::string, std::string> owners;
  for (const Tenant& tenant : cluster.tenants) {
    owners[tenant.name] = tenant.name;
    for (const std::string& name : tenant.namespaces()) owners.try_emplace(name, tenant.name);
  }
  const auto reserves = [&](const Taint& taint) { return taint.excludes() && owners.contains(taint.value); };
  std::optional<ClassesByLabel> classes;
  std::set<const NodeClass*> covered;
  std::vector<Reservation> all;
  for (const NodeClass& nodes : platform.node_classes()) {
    if (nodes.is_assumed() || nodes.declared != nullptr) continue;
    for (const Taint& taint : nodes.known_taints()) {
      if (!reserves(taint) || covered.contains(&nodes)) continue;
      if (!classes) classes = classes_by_label(platform);
      const std::string key = reserving_label(nodes, taint, *classes);
      if (key.empty()) continue;
      const std::string value = nodes.value(key).value;
      all.push_back({owners[taint.value], key, value, format("{}={}", taint.key, taint.value)});
      for (const NodeClass* each : classes->at({key, value})) covered.insert(each);
    }
  }
  return all;
}

}  // namespace gpulint::kubernetes
