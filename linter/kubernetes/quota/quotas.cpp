#include "kubernetes/quota/quotas.hpp"

#include "kubernetes/resources.hpp"
#include "kubernetes/workloads/requests.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// Only `requests.<resource>` counts an extended resource, and `<class>.deviceclass...` a claim.
std::optional<Quota> read_quota_entry(const Node& entry, const Object& object) {
  const std::string& key = entry.key();
  std::string_view resource = before(key, ".deviceclass.resource.k8s.io/");
  const bool works = key.starts_with("requests.") || resource.size() < key.size();
  if (key.starts_with("requests.") || key.starts_with("limits.")) resource = after(key, ".");
  if (gpu_vendor(resource).empty()) return std::nullopt;
  return Quota{.object = object.kind == "ResourceQuota" ? object.id() : object.cluster_id(),
               .key = key,
               .resource = std::string(resource),
               .amount = parse_quantity(entry.text()),
               .span = entry.span(),
               .working_key = works ? "" : format("requests.{}", resource)};
}

/// Whether a quota with scopes counts the pod; unknown for a scope that is not modelled.
std::optional<bool> is_in_scope(const Node& spec, const PodWorkload& member) {
  const Pod& pod = *member.pod;
  if (pod.partial || member.is_stand_in) return std::nullopt;
  std::optional<bool> counts = true;
  const auto judge = [&](const std::string& scope, const Node& expression) {
    std::optional<bool> holds;
    const bool best_effort = !member.has_default_memory_limit &&
                             !any_of(pod.containers, [](const Container& each) { return each.asks_for_compute; });
    if (scope.ends_with("BestEffort")) holds = best_effort == (scope == "BestEffort");
    if (scope == "PriorityClass" && expression)
      holds = read_expressions(Node::list({expression}, {}))[0].accepts(
          pod.priority_class.value.empty() ? nullptr : &pod.priority_class.value);
    if (counts != false && holds != true) counts = holds;
  };
  for (const std::string& scope : spec["scopes"].texts()) judge(scope, {});
  for (const Node& expression : spec.at("scopeSelector.matchExpressions").items())
    judge(expression["scopeName"].text(), expression);
  return counts;
}

}  // namespace

Quotas::Quotas(const Objects& objects, Tenancy& tenancy, Cluster& cluster) {
  const auto add = [&](const Node& spec, const Object& object, const std::function<const Tenant*()>& tenant,
                       std::vector<const Quota*>& list) {
    for (const Node& entry : spec["hard"].entries()) {
      std::optional<Quota> quota = read_quota_entry(entry, object);
      if (!quota || (!quota->working_key.empty() && spec["hard"][quota->working_key].exists())) continue;
      quota->tenant = tenant();
      list.push_back(&cluster.quotas.emplace_back(std::move(*quota)));
      if (spec["scopes"] || spec["scopeSelector"]) scoped_[list.back()] = spec;
    }
  };
  for (const Object* object : objects.of("ResourceQuota", "")) {
    add(
        object->spec(), *object, [&] { return tenancy.tenant_of(object->name_space, object->span); },
        by_namespace_[object->name_space]);
  }
  for (const Object* object : objects.of("Profile", "kubeflow.org")) {
    add(
        object->spec()["resourceQuotaSpec"], *object, [&] { return tenancy.tenant_of(object->name, object->span); },
        by_namespace_[object->name]);
  }
  for (const Object* object : objects.of("Tenant", "capsule.clastix.io")) {
    for (const Node& item : object->spec().at("resourceQuotas.items").items()) {
      const Tenant* tenant = &tenancy.named_tenant({object->name, object->span});
      add(
          item, *object, [&] { return tenant; }, by_tenant_[tenant]);
    }
  }
  // All the quotas of a namespace apply at once, so the tightest working key is the one that counts.
  std::map<const Quota*, const Quota*> outdone;
  for (const auto& [name, quotas] : by_namespace_) {
    for (const Quota* quota : name.empty() ? std::span<const Quota* const>() : quotas) {
      for (const Quota* other : quotas) {
        const bool is_tighter = other->key == quota->key && quota->working_key.empty() && !scoped_.contains(other) &&
                                other->amount &&
                                std::tie(other->amount, other->object) < std::tie(quota->amount, quota->object);
        if (is_tighter || other->key == quota->working_key) outdone[quota] = other;
      }
    }
  }
  for (Quota& quota : cluster.quotas) {
    if (!outdone.contains(&quota)) continue;
    quota.working_key.clear();
    quota.amount.reset();
  }
}

void Quotas::judge(const PodWorkload& member, Workload& workload, const Queues& queues) const {
  std::vector<const Quota*> quotas;
  if (const auto* own = lookup(by_namespace_, member.name_space); own != nullptr && !member.name_space.empty())
    quotas = *own;
  if (const auto* shared = lookup(by_tenant_, workload.tenant)) append(quotas, *shared);
  for (Request& request : workload.requests) {
    request.capped = queues.caps(member, request.resource);
    for (const Quota* quota : is_unmetered(request) ? std::vector<const Quota*>() : quotas) {
      const std::optional<bool> counts = scoped_.contains(quota) ? is_in_scope(scoped_.at(quota), member) : true;
      if (counts == false) continue;
      const bool same = quota->resource == request.resource;
      if (same && quota->working_key.empty() && request.capped != true) request.capped = counts;
      if (gpu_vendor(quota->resource) == gpu_vendor(request.resource) && (same || request.missed_quota == nullptr))
        request.missed_quota = quota;
    }
    request.quota_key = is_unmetered(request)               ? ""
                        : is_device_class(request.resource) ? request.resource + ".deviceclass.resource.k8s.io/devices"
                                                            : "requests." + request.resource;
    if (request.capped != false) request.missed_quota = nullptr;
  }
}

}  // namespace gpulint::kubernetes
