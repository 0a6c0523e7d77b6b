#include "kubernetes/reservations.hpp"

namespace gpulint::kubernetes {
namespace {

/// A label that these nodes have, and no nodes without the taint; one with the taint's value if there is one.
std::string reserving_label(const NodeClass& nodes, const Taint& taint, const Platform& platform) {
  const auto is_it = [&](const Taint& each) { return each.key == taint.key && each.value == taint.value; };
  std::string found;
  for (const auto& entry : nodes.labels) {
    const std::string& key = entry.first;
    const Located<std::string> value = nodes.value(key);
    const auto is_outside = [&](const NodeClass& other) {
      return !other.is_assumed() && other.value(key).value == value.value && !any_of(other.known_taints(), is_it);
    };
    if (value.value.empty() || value.is_unknown || key == hostname_label || key == node_name_key) continue;
    const bool is_better = value.value == taint.value || (found.empty() && contains(lower(key), "pool"));
    if (is_better && !any_of(platform.node_classes(), is_outside)) found = key;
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
  std::vector<Reservation> all;
  for (const NodeClass& nodes : platform.node_classes()) {
    if (nodes.is_assumed() || nodes.declared != nullptr) continue;
    const auto covers_them = [&](const Reservation& each) { return nodes.value(each.label).value == each.label_value; };
    for (const Taint& taint : nodes.known_taints()) {
      const std::string* owner = lookup(owners, taint.value);
      if (!taint.excludes() || owner == nullptr || any_of(all, covers_them)) continue;
      const std::string key = reserving_label(nodes, taint, platform);
      if (!key.empty()) all.push_back({*owner, key, nodes.value(key).value, format("{}={}", taint.key, taint.value)});
    }
  }
  return all;
}

}  // namespace gpulint::kubernetes
