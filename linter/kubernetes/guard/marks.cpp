#include "kubernetes/guard/marks.hpp"

#include "kubernetes/resources.hpp"
#include "policy/policy.hpp"

namespace gpulint::kubernetes {
namespace {

/// The label with each value that it has on these nodes; nothing unless it is surely on all of them.
std::optional<Requirement> common_label(const NodeSet& set, const std::string& key, Operator relation) {
  Requirement requirement{key, relation};
  for (const NodeClass* nodes : set) {
    const LabelValues* known = lookup(nodes->labels, key);
    if (known == nullptr || known->inverted || known->or_absent || known->is_unknown) return std::nullopt;
    append(requirement.values, known->values);
  }
  sort_unique(requirement.values);
  return requirement.values.empty() ? std::nullopt : std::optional(requirement);
}

/// The labels by which the policy names the nodes' pools, as far as all of them have those.
Selector declared_labels(const NodeSet& set, Operator relation) {
  Strings keys;
  for (const NodeClass* nodes : set) {
    if (nodes->declared == nullptr) continue;
    for (const auto& [key, value] : nodes->declared->labels) add_once(keys, key);
  }
  Selector labels;
  for (const std::string& key : keys) {
    if (const std::optional<Requirement> common = common_label(set, key, relation)) labels.push_back(*common);
  }
  return labels;
}

bool shuts_out(const Selector& labels, const NodeSet& others) {
  return all_of(others, [&](const NodeClass* nodes) {
    return any_of(labels, [&](const Requirement& each) { return nodes->meets(each) == Match::no; });
  });
}

/// One label that only these nodes have with these values. A node's name would miss the next node of the pool, and
/// one that speaks of a pool is likeliest to be on that node.
Selector telling_label(const NodeSet& set, const NodeSet& others, Operator relation) {
  Selector best;
  for (const auto& [key, values] : set[0]->labels) {
    if (key == node_name_key || key == hostname_label) continue;
    const std::optional<Requirement> common = common_label(set, key, Operator::in);
    if (!common || !shuts_out({*common}, others)) continue;
    if (best.empty() || contains_any(key, {"pool", "nodegroup"})) best = {{key, relation, common->values}};
  }
  return best;
}

/// Whether a policy can count on the taint: it stays on the nodes, and its key and value are known.
bool lasts(const Taint& taint) { return is_fence(taint) && !taint.key.empty() && !yaml::is_placeholder(taint.text()); }

/// With the same key and value, whatever its effect.
bool has_one_like(std::span<const Taint> taints, const Taint& taint) {
  return any_of(taints, [&](const Taint& each) { return each.key == taint.key && each.value == taint.value; });
}

/// Whether a pod for these nodes has a toleration that covers the taint. That of a GPU resource takes any value.
bool calls_for(const NodeClass& nodes, const Taint& taint) {
  if (const std::optional<Vendor> vendor = gpu_vendor(taint.key)) return vendor == nodes.vendor;
  return has_one_like(nodes.known_taints(), taint);
}

}  // namespace

Selector labels_away_from(const NodeSet& closed, const NodeSet& others) {
  if (closed.empty()) return {};
  Selector declared = declared_labels(closed, Operator::not_in);
  return declared.empty() ? telling_label(closed, others, Operator::not_in) : declared;
}

Selector labels_into(const NodeSet& home, const NodeSet& others) {
  if (home.empty()) return {};
  Selector declared = declared_labels(home, Operator::in);
  if (!declared.empty() && shuts_out(declared, others)) return declared;
  Selector telling = telling_label(home, others, Operator::in);
  // Nodes that the input only implies may have any label, and the policy's own are then the best there are.
  return telling.empty() ? declared : telling;
}

TaintChoice taints_of(const NodeSet& closed, const NodeSet& others) {
  TaintChoice choice{.is_own = true};
  const auto is_own = [&](const Taint& taint) {
    return lasts(taint) && !any_of(others, [&](const NodeClass* nodes) { return calls_for(*nodes, taint); });
  };
  const auto is_chosen = [&](const Taint& taint) { return lasts(taint) && has_one_like(choice.taints, taint); };
  for (const NodeClass* nodes : closed) {
    const std::span<const Taint> taints = nodes->known_taints();
    if (any_of(taints, is_chosen)) continue;
    const Taint* taint = first_where(taints, is_own);
    if (taint == nullptr) {
      choice.is_own = false;
      taint = first_where(taints, lasts);
    }
    if (taint == nullptr) return {};
    choice.taints.push_back(*taint);
  }
  return choice;
}

}  // namespace gpulint::kubernetes
