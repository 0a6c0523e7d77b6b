// Amazon's provider, and the module terraform-aws-modules/eks.
#include "terraform/readers/pool.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

/// The comma-separated values of each use of a kubelet flag.
Strings kubelet_flag(std::string_view text, std::string_view flag) {
  Strings values;
  while (contains(text, flag)) {
    text = after(text, flag);
    text.remove_prefix(std::min(text.find_first_not_of("= \"'\\"), text.size()));
    append(values, split(text.substr(0, text.find_first_of(" \t\n\"'\\")), ","));
  }
  return values;
}

/// One word of some user data. With a `$` in it, it has a hole or a variable of the shell.
Value word_value(std::string_view word, const Value& user_data) {
  if (!contains(word, "$")) return Value::string(std::string(word), user_data.span());
  if (user_data.is_unknown()) return hcl::unknown_like(user_data);
  return Value::unknown("the node's script fills it in", user_data.span());
}

/// Reads the kubelet's flags. Labels, taints or sharing in any other form make the pool's labels and taints unknown.
void read_user_data(const Value& given, PoolDraft& pool) {
  if (given.written().source && given.text().empty()) {
    read_user_data(*given.written().source, pool);
    return;
  }
  for (const Value& part : children_of(given)) read_user_data(part, pool);
  if (given.is_opaque()) {
    pool.labels.push_back(given);
    pool.taints.push_back(given);
    return;
  }
  const std::string& text = given.text();
  for (const std::string& pair : kubelet_flag(text, "--node-labels")) {
    const Value key = word_value(before(pair, "="), given);
    const Value value = word_value(after(pair, "="), given);
    pool.labels.push_back(key.is_unknown() ? key : Value::map({{key.text(), value}}, key.span()));
  }
  for (const std::string& taint : kubelet_flag(text, "--register-with-taints")) {
    pool.taints.push_back(Value::list({word_value(taint, given)}, given.span()));
  }
  const Value unread = Value::unknown("gpulint does not read this form of user data", given.span());
  if (contains_any(text, {"node-taints", "registerWithTaints"})) pool.taints.push_back(unread);
  if (contains(text, "kubernetes.node-labels")) pool.labels.push_back(unread);
  if (contains_any(text, {"device-sharing-strategy", "device-partitioning-strategy"})) pool.accelerator = unread;
}

void set_capacity_and_image(const Value& capacity, const Value& image, PoolDraft& pool) {
  pool.label("eks.amazonaws.com/capacityType", capacity.otherwise(Value::string("ON_DEMAND", pool.span)));
  pool.has_gpus = pool.machine.first_unknown() != nullptr && contains_any(known_text(image), {"NVIDIA", "GPU"});
}

/// The `id` of a launch template in the same configuration has that template's members.
void follow_launch_template(const Value& id, PoolDraft& pool, Yield& yield) {
  const auto member = [&](const char* key) {
    Value value = id.is_unknown() ? id[key] : Value::unknown("its launch template is not in the input", pool.span);
    if (!value.is_unknown() || value.written().source || value.has_holes()) yield.followed.push_back(value.span());
    return value;
  };
  if (is_left_out(pool.machine)) pool.machine = member("instance_type");
  // What a template does not set is unknown for a reason of its own, at the place of the reference.
  const Value user_data = member("user_data");
  const bool is_unset = id.is_unknown() && user_data.span() == id.span() && user_data.reason() != id.reason();
  if (!is_unset) read_user_data(user_data, pool);
}

/// A group's own value replaces the default, key by key.
class GroupSettings {
 public:
  GroupSettings(Value own, Value defaults) : own_(std::move(own)), defaults_(std::move(defaults)) {}
  Value operator[](const std::string& key) const {
    return own_.find(key) != nullptr || own_.is_unknown() ? own_[key] : defaults_[key];
  }

 private:
  Value own_;
  Value defaults_;
};

Value overridden_types(const GroupSettings& group) {
  const Value policy = group["mixed_instances_policy"];
  Value overrides = policy["override"].otherwise(policy["launch_template"]["override"]);
  if (overrides.is_null() || overrides.is_unknown()) return overrides;
  hcl::Values types;
  for (const Value& each : children_of(overrides)) {
    types.push_back(each["instance_type"].otherwise(Value::unknown("requirements choose the type", each.span())));
  }
  return Value::list(std::move(types), overrides.span());
}

enum class Manager : uint8_t { eks, self };

void add_module_group(const Resource& module, const GroupSettings& group, Manager manager, PoolDraft pool,
                      Yield& yield) {
  if (flag_of(group["create"]) == false) return;
  constexpr double default_most = 3;
  pool.name = name_or(group["name"], pool.name);
  pool.count = group["max_size"].otherwise(Value::number(default_most, pool.span));
  if (manager == Manager::eks) {
    pool.machine = group["instance_types"];
    const bool is_exact = flag_of(group["use_name_prefix"]) == false;
    pool.label("eks.amazonaws.com/nodegroup", is_exact ? group["name"].otherwise(Value::string(pool.name, pool.span))
                                                       : Value::unknown("the name gets a suffix", pool.span));
    pool.labels.push_back(group["labels"]);
    pool.taints.push_back(group["taints"]);
    set_capacity_and_image(group["capacity_type"], group["ami_type"], pool);
  } else {
    pool.machine = overridden_types(group).otherwise(group["instance_type"]);
  }
  for (const char* key :
       {"bootstrap_extra_args", "pre_bootstrap_user_data", "cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"}) {
    read_user_data(group[key], pool);
  }
  if (const Value path = group["user_data_template_path"]; !known_text(path).empty()) {
    read_user_data(Value::unknown("gpulint does not read this template of user data", path.span()), pool);
  }
  if (const Value id = group["launch_template_id"]; !id.is_null()) follow_launch_template(id, pool, yield);
  add_pool(module, pool, yield);
}

}  // namespace

void read_eks_group(const Resource& resource, Yield& yield) {
  const Value name = resource["node_group_name"];
  // With a prefix, as the module sets one, the name ends in a suffix that changes whenever the group is replaced.
  std::string prefix = known_text(resource["node_group_name_prefix"]);
  if (prefix.ends_with('-')) prefix.pop_back();
  PoolDraft pool{.noun = "node group",
                 .name = prefix.empty() ? name_or(name, resource.name) : prefix,
                 .span = resource.span,
                 .cluster = resource["cluster_name"],
                 .machine = resource["instance_types"],
                 .labels = {resource["labels"]},
                 .taints = {resource["taint"]},
                 .count = first_of(resource["scaling_config"])["max_size"]};
  pool.label("eks.amazonaws.com/nodegroup", name.otherwise(Value::unknown("Terraform names it", pool.span)));
  if (const Value launch = first_of(resource["launch_template"]); !launch.is_null()) {
    follow_launch_template(launch["id"], pool, yield);
  }
  set_capacity_and_image(resource["capacity_type"], resource["ami_type"], pool);
  add_pool(resource, pool, yield);
}

void read_eks_module(const Resource& resource, Yield& yield) {
  if (flag_of(resource["create"]) == false) return;
  const Value cluster = resource["cluster_name"].otherwise(resource["name"]);
  yield.add_cluster(resource, cluster);
  for (const Manager manager : {Manager::eks, Manager::self}) {
    const std::string prefix = manager == Manager::eks ? "eks_managed_node_group" : "self_managed_node_group";
    const Value groups = resource[prefix + "s"];
    yield.list_unseen_pools(resource, groups, "node groups");
    for (const hcl::Entry& each : groups.entries()) {
      const PoolDraft pool{"node group", each.key, each.span.otherwise(resource.span), cluster};
      add_module_group(resource, {each.value, resource[prefix + "_defaults"]}, manager, pool, yield);
    }
  }
  // Releases before 18 had other names for the groups.
  list_if_it_bears(resource,
                   without(resource.values, {"source", "eks_managed_node_groups", "eks_managed_node_group_defaults",
                                             "self_managed_node_groups", "self_managed_node_group_defaults"}),
                   yield);
}

void read_eks_group_module(const Resource& resource, Yield& yield) {
  const Manager manager = contains(resource.type, "eks-managed") ? Manager::eks : Manager::self;
  const PoolDraft pool{"node group", resource.name, resource.span, resource["cluster_name"]};
  add_module_group(resource, {resource.values, {}}, manager, pool, yield);
}

}  // namespace gpulint::terraform
