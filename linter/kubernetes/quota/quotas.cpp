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
               .working_key = works ? "" : say("requests.{}", resource)};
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
      if (spec["scopes"] || spec["scopeSelector"]) scoped_.push_back(list.back());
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
  // A working key in another quota of the namespace does as well as one in the same.
  for (auto& [name, quotas] : by_namespace_) {
    for (const Quota* quota : name.empty() ? std::vector<const Quota*>() : quotas) {
      if (quota->working_key.empty() ||
          !any_of(quotas, [&](const Quota* other) { return other->key == quota->working_key; }))
        continue;
      Quota& own = *first_where(cluster.quotas, [&](const Quota& each) { return &each == quota; });
      own.working_key.clear();
      own.amount.reset();
    }
  }
}

void Quotas::judge(const Member& member, Workload& workload, const Queues& queues) const {
  std::vector<const Quota*> quotas;
  if (const auto* own = lookup(by_namespace_, member.name_space); own != nullptr && !member.name_space.empty())
    quotas = *own;
  if (const auto* shared = lookup(by_tenant_, workload.tenant)) append(quotas, *shared);
  for (Request& request : workload.requests) {
    request.capped = queues.caps(member, request.resource);
    for (const Quota* quota : is_unmetered(request) ? std::vector<const Quota*>() : quotas) {
      const bool same = quota->resource == request.resource;
      if (same && quota->working_key.empty() && request.capped != true)
        request.capped = has(scoped_, quota) ? std::nullopt : std::optional(true);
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
