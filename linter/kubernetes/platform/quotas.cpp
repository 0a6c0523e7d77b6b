#include "kubernetes/platform/quotas.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr std::string_view device_class_suffix = ".deviceclass.resource.k8s.io/";

/// Only `requests.<resource>` counts an extended resource, and `<class>.deviceclass...` a claim.
std::optional<Quota> read_quota_entry(const Node& entry, const Object& object) {
  const std::string& key = entry.key();
  std::string_view resource = before(key, device_class_suffix);
  const bool works = key.starts_with("requests.") || resource.size() < key.size();
  if (key.starts_with("requests.") || key.starts_with("limits.")) resource = after(key, ".");
  if (resource.starts_with(class_resource_prefix)) resource = after(resource, "/");
  if (!gpu_vendor(resource)) return std::nullopt;
  return Quota{.object = object.kind == "ResourceQuota" ? object.id() : object.cluster_id(),
               .key = key,
               .resource = std::string(resource),
               .amount = parse_quantity(entry.text()),
               .span = entry.span(),
               .working_key = works ? "" : format("requests.{}", resource)};
}

/// Unknown for a scope that is not modelled. `expression` is missing for an entry of `scopes`.
std::optional<bool> matches_scope(const std::string& scope, const Node& expression, const Pod& pod) {
  if (scope.ends_with("BestEffort")) return is_best_effort(pod) == (scope == "BestEffort");
  if (scope != "PriorityClass" || !expression) return std::nullopt;
  return is_in_priority_scope(pod.priority_class.value, expression);
}

/// Whether the quota counts the pod. Every scope must match.
std::optional<bool> counts_pod(const NamespaceQuota& quota, const Pod& pod) {
  if (!quota.scopes) return true;
  if (pod.origin.partial || pod.origin.source == WorkloadSource::possible) return std::nullopt;
  std::vector<std::optional<bool>> matches;
  for (const std::string& scope : quota.scopes["scopes"].texts()) matches.push_back(matches_scope(scope, {}, pod));
  for (const Node& expression : quota.scopes.at("scopeSelector.matchExpressions").items()) {
    matches.push_back(matches_scope(expression["scopeName"].text(), expression, pod));
  }
  if (has(matches, false)) return false;
  if (has(matches, std::nullopt)) return std::nullopt;
  return true;
}

/// A request that no ResourceQuota can count: a fraction in an annotation, or a hand-run MPS client.
bool is_unmetered(const Request& request) {
  return request.amount == 0.0 ||
         any_of(request.layers, [](const Layer& each) { return each.channel.kind == Channel::Kind::annotation; });
}

/// HAMi counts the memory of every GPU that it gives, and cores only where a container names them.
bool is_capped_by_size(const Strings& sizes, const Pod& pod, const Request& request) {
  if (request.resource != nvidia_gpu) return false;
  const auto counts_cores = [](const Container& each) {
    const Amount* cores = each.amount("nvidia.com/gpucores");
    return each.amount(nvidia_gpu) == nullptr || (cores != nullptr && cores->value != 0.0);
  };
  return has(sizes, "nvidia.com/gpumem") || all_of(pod.containers, counts_cores);
}

}  // namespace

bool is_best_effort(const Pod& pod) {
  return !any_of(pod.containers, [](const Container& each) { return each.asks_for_compute; });
}

bool is_in_priority_scope(const std::string& priority_class, const Node& expression) {
  const Requirement wanted = read_expressions(Node::list({expression}, {}))[0];
  return wanted.accepts(priority_class.empty() ? nullptr : &priority_class);
}

Quotas::Quotas(const Inventory& inventory) {
  for (const Object* object : inventory.of("ResourceQuota", "")) {
    add(object->spec(), {.object = object, .name_space = object->name_space});
    for (const std::string size : {"nvidia.com/gpumem", "nvidia.com/gpucores"}) {
      if (object->spec()["hard"]["limits." + size]) capped_sizes_[object->name_space].push_back(size);
    }
  }
  for (const Object* object : inventory.of("Profile", "kubeflow.org")) {
    add(object->spec()["resourceQuotaSpec"], {.object = object, .name_space = object->name});
  }
  for (const Object* object : inventory.of("Tenant", "capsule.clastix.io")) {
    for (const Node& item : object->spec().at("resourceQuotas.items").items()) {
      add(item, {.object = object, .spans_tenant = true});
    }
  }
  for (const auto& [name, quotas] : by_namespace_) drop_outdone(quotas);
}

void Quotas::add(const Node& spec, const NamespaceQuota& holder) {
  for (const Node& entry : spec["hard"].entries()) {
    std::optional<Quota> quota = read_quota_entry(entry, *holder.object);
    if (!quota || (!quota->working_key.empty() && spec["hard"][quota->working_key].exists())) continue;
    const QuotaId id{all_.size()};
    NamespaceQuota& added = all_.emplace_back(holder);
    added.quota = std::move(*quota);
    added.quota.index = id;
    if (has_scopes(spec)) added.scopes = spec;
    if (holder.spans_tenant) by_tenant_[holder.object->name].push_back(id);
    if (!holder.name_space.empty()) by_namespace_[holder.name_space].push_back(id);
  }
}

/// All the quotas of a namespace apply at once, so the tightest working key is the one that counts. The others lose
/// their amount, and are no fault.
void Quotas::drop_outdone(const std::vector<QuotaId>& of_one_namespace) {
  std::vector<QuotaId> outdone;
  for (const QuotaId id : of_one_namespace) {
    const Quota& quota = all_[id.number].quota;
    const auto outdoes_it = [&](QuotaId other_id) {
      const Quota& other = all_[other_id.number].quota;
      if (!quota.working_key.empty()) return other.key == quota.working_key;
      const bool is_comparable = other.key == quota.key && other.amount && !all_[other_id.number].scopes;
      return is_comparable && std::tie(other.amount, other.object) < std::tie(quota.amount, quota.object);
    };
    if (any_of(of_one_namespace, outdoes_it)) outdone.push_back(id);
  }
  for (const QuotaId id : outdone) {
    all_[id.number].quota.working_key.clear();
    all_[id.number].quota.amount.reset();
  }
}

const Quota* Quotas::tightest(const std::string& name_space, const std::string& resource) const {
  const std::vector<QuotaId>* own = lookup(by_namespace_, name_space);
  if (own == nullptr) return nullptr;
  const Quota* least = nullptr;
  for (const QuotaId id : *own) {
    const Quota& quota = all_[id.number].quota;
    if (quota.resource != resource || !quota.amount || !quota.working_key.empty() || all_[id.number].scopes) continue;
    if (least == nullptr || quota.amount < least->amount) least = &quota;
  }
  return least;
}

Cap Quotas::cap_on(const Pod& pod, const Request& request, const Namespace& space, const Queues& queues) const {
  Cap cap{.holds = queues.caps(pod, request.resource)};
  if (is_unmetered(request)) return cap;
  cap.key = is_device_class(request.resource) ? format("{}{}devices", request.resource, device_class_suffix)
                                              : "requests." + request.resource;
  const Strings* sizes = space.name.empty() ? nullptr : lookup(capped_sizes_, space.name);
  if (sizes != nullptr && is_capped_by_size(*sizes, pod, request)) cap.holds = true;
  std::vector<QuotaId> candidates;
  if (const auto* own = lookup(by_namespace_, space.name)) candidates = *own;
  if (space.owner) {
    if (const auto* shared = lookup(by_tenant_, space.owner->name)) append(candidates, *shared);
  }
  for (const QuotaId id : candidates) {
    const Quota& quota = all_[id.number].quota;
    const std::optional<bool> counts = counts_pod(all_[id.number], pod);
    if (counts == false || gpu_vendor(quota.resource) != gpu_vendor(request.resource)) continue;
    const bool is_same = quota.resource == request.resource;
    if (is_same && quota.working_key.empty() && cap.holds != true) cap.holds = counts;
    if (is_same || !cap.missed_quota) cap.missed_quota = id;
  }
  if (cap.holds != false) cap.missed_quota.reset();
  return cap;
}

}  // namespace gpulint::kubernetes
