#include "kubernetes/platform/node_class.hpp"

#include "kubernetes/platform/hardware.hpp"

namespace gpulint::kubernetes {
namespace {

/// Labels that kubelets, clouds and feature discovery add, but not those by which an administrator sets up sharing.
bool is_run_time_label(std::string_view key) {
  if (is_one_of(key, {profile_label, mig_config_label, gke_strategy_label, gke_clients_label, gke_partition_label}) ||
      key.starts_with("node-role.")) {
    return false;
  }
  return key == node_name_key || contains_any(key, {"kubernetes.io/", "k8s.io/", "nvidia.com/", "karpenter.",
                                                    "cloud.google.com/", "amazonaws.com/", "azure.com/", "eksctl.io/",
                                                    "amd.com/", "intel.com/", "k8s.aws/", "openshift.io/"});
}

bool overlap(const catalog::GpuModels& one, const catalog::GpuModels& other) {
  return one.empty() || other.empty() || any_of(one, [&](const catalog::GpuModel* each) { return has(other, each); });
}

Match meets_listed(const LabelValues& label, const Requirement& requirement) {
  bool holds = label.or_absent && requirement.accepts(nullptr);
  if (!label.inverted) {
    holds = holds || any_of(label.values, [&](const std::string& value) { return requirement.accepts(&value); });
    if (!holds && label.is_unknown) return Match::unsure;
  } else if (requirement.relation == Operator::in) {
    holds = any_of(requirement.values, [&](const std::string& value) { return !has(label.values, value); });
  } else {
    holds = holds || requirement.relation != Operator::does_not_exist;
  }
  return holds ? Match::yes : Match::no;
}

}  // namespace

Located<std::string> NodeClass::value(std::string_view key) const {
  const LabelValues* label = lookup(labels, key);
  if (label == nullptr || label->inverted || label->values.size() != 1) return {};
  return {label->values[0], label->span, label->is_unknown};
}

bool NodeClass::may_have(std::string_view key) const {
  return absent != Absent::all && !labels.contains(key) && (absent == Absent::none || is_run_time_label(key));
}

Match NodeClass::meets(const Requirement& requirement) const {
  if (requirement.relation == Operator::never) return Match::no;
  if (const LabelValues* label = lookup(labels, requirement.key)) return meets_listed(*label, requirement);
  if (!may_have(requirement.key)) return requirement.accepts(nullptr) ? Match::yes : Match::no;
  if (requirement.relation != Operator::in) return Match::unsure;
  const bool can_hold = any_of(requirement.values, [&](const std::string& wanted) {
    if (requirement.key == product_label && has_shared_product && wanted.ends_with("-SHARED") != *has_shared_product) {
      return false;
    }
    return overlap(models, models_in_label(requirement.key, wanted));
  });
  return can_hold ? Match::unsure : Match::no;
}

const Plugin* plugin_on(const NodeClass& nodes, const Stack& stack) {
  return nodes.plugin ? &stack.plugins[*nodes.plugin] : nullptr;
}

const Profile* profile_of(const NodeClass& nodes, const Stack& stack) {
  const Plugin* plugin = plugin_on(nodes, stack);
  if (plugin == nullptr) return nullptr;
  const std::string name = nodes.value(profile_label).value;
  if (nodes.doubts.has(Doubt::unwired_config)) {
    return first_where(plugin->unwired, [&](const Profile& each) { return each.name == name; });
  }
  return name.empty() ? plugin->default_profile() : plugin->profile_named(name);
}

bool is_fence(const Taint& taint) {
  return taint.excludes() && !taint.key.starts_with("node.kubernetes.io/") &&
         !taint.key.starts_with("node.cloudprovider.");
}

bool is_spot_label(std::string_view key, const Strings& values) {
  const auto is = [&](const char* wanted) {
    return any_of(values, [&](const std::string& each) { return lower(each) == wanted; });
  };
  if (is_one_of(key, {"cloud.google.com/gke-spot", "cloud.google.com/gke-preemptible"})) return is("true");
  return is_one_of(key, {"karpenter.sh/capacity-type", "eks.amazonaws.com/capacityType",
                         "kubernetes.azure.com/scalesetpriority", "cloud.google.com/gke-provisioning"}) &&
         is("spot");
}

}  // namespace gpulint::kubernetes
