#include "kubernetes/guard/plan.hpp"

#include <set>
#include <tuple>

#include "kubernetes/guard/expression.hpp"
#include "kubernetes/guard/marks.hpp"
#include "kubernetes/platform/platform.hpp"
#include "kubernetes/trees.hpp"
#include "kubernetes/witness.hpp"
#include "objects/stacks.hpp"

namespace gpulint::kubernetes {
namespace {

/// Fit for part of an object's name, and for a taint's value.
std::string dns_label(std::string_view name) {
  constexpr size_t longest = 40;
  const std::string label = dashed_name(name.substr(0, longest));
  return label.empty() ? "unnamed" : label;
}

/// The fields that a fence reads, less those that the API server drops. The DaemonSet controller puts the name of one
/// node in place of the template's affinity.
yaml::Node placing_part_of(const Pod& pod) {
  yaml::Node spec = yaml::Node::map({}, {});
  for (const char* key : {"nodeName", "nodeSelector", "affinity", "tolerations", "runtimeClassName"}) {
    const yaml::Node& field = pod.spec[key];
    if (!field.text().empty() || !field.children().empty()) spec = spec.with(field);
  }
  return pod.origin.trait == PodTrait::daemon ? spec.without("affinity") : spec;
}

/// Kueue writes a flavor's labels and tolerations into the job before its pods meet admission.
yaml::Node with_flavor(yaml::Node spec, const yaml::Node& flavor) {
  if (flavor["nodeLabels"]) spec = spec.with("nodeSelector", merge_values(spec["nodeSelector"], flavor["nodeLabels"]));
  std::vector<yaml::Node> tolerations = copy_of_items(spec["tolerations"]);
  append(tolerations, copy_of_items(flavor["tolerations"]));
  return spec.with("tolerations", yaml::Node::list(std::move(tolerations), {}));
}

using Simplification = void (*)(Fence&);

void drop_labels(Fence& fence) { fence.labels.clear(); }
void drop_taints(Fence& fence) { fence.taints.clear(); }
void drop_classes(Fence& fence) { fence.runtime_classes.clear(); }
void drop_affinity(Fence& fence) { fence.takes_affinity = false; }
void drop_affinity_beside_taints(Fence& fence) { fence.takes_affinity = fence.taints.empty(); }
void drop_labels_beside_taints(Fence& fence) {
  if (!fence.taints.empty()) fence.labels.clear();
}

/// Pools that are for some domains only.
struct KeptPool {
  std::string name;
  Span span;
  Strings owners;
  std::set<std::string> domains;
  std::vector<PoolId> pools{};
};

/// Tenants that one fence can keep in.
struct Enclosure {
  std::vector<PoolId> home;
  Strings runtime_classes;

  bool operator<(const Enclosure& other) const {
    return std::tie(home, runtime_classes) < std::tie(other.home, other.runtime_classes);
  }
};

class GuardPlanner {
 public:
  GuardPlanner(const Inventory& inventory, const Policy& policy, const Cluster& cluster, const Facts& facts)
      : policy_(policy), cluster_(cluster), facts_(facts), platform_(inventory, policy, {}) {
    find_nodes();
    find_trusted(inventory);
    for (const Workload& workload : cluster.workloads) {
      if (workload.source != WorkloadSource::written || !workload.tenant) continue;
      written_.push_back(&workload);
      specs_[workload.index] = specs_of(workload);
    }
  }

  /// Each dedicated pool is reserved for its owners, and so is any other that is a promised tenant's alone. Then the
  /// rest are kept off each reservation, and each promised tenant is kept on those of its own domain.
  GuardPlan plan(const std::vector<KeptTenant>& kept) && {
    reserve_dedicated_pools();
    for (const KeptTenant& each : kept) reserve_own_pools(each);
    for (const KeptPool& reservation : reservations_) keep_out(reservation);
    std::map<Enclosure, std::vector<const Tenant*>> enclosures;
    for (const KeptTenant& each : kept) {
      enclosures[{home_of(*each.tenant), strong_classes_of(*each.tenant)}].push_back(each.tenant);
    }
    for (const auto& [enclosure, tenants] : enclosures) keep_in(enclosure, tenants);
    list_consequences();
    if (!plan_.fences.empty()) note_trusted_tenants();
    return std::move(plan_);
  }

 private:
  const Pod& pod_of(const Workload& workload) const { return facts_.pod_of(workload)->pod; }
  void need(Span span, std::string text) { plan_.needs.push_back({span, std::move(text)}); }

  /// What admission would be shown of the workload's pods: one spec for each flavor that Kueue may give it.
  std::vector<yaml::Node> specs_of(const Workload& workload) const {
    const Pod& pod = pod_of(workload);
    const yaml::Node spec = placing_part_of(pod);
    if (!workload.uses_gpu()) return {spec};
    std::vector<yaml::Node> specs;
    for (const Object* flavor : platform_.queues().flavors(pod, workload.requests[0].resource)) {
      specs.push_back(flavor != nullptr ? with_flavor(spec, flavor->spec()) : spec);
    }
    if (specs.empty()) specs.push_back(spec);
    return specs;
  }

  bool is_refused(const Workload& workload, const FenceTest& test) const {
    return test.holds_for(pod_of(workload).name_space()) &&
           !all_of(specs_.at(workload.index), [&](const yaml::Node& spec) { return test.passes(spec); });
  }

  void find_nodes() {
    std::map<std::string_view, NodeSet> by_object;
    for (const NodeClass& nodes : platform_.node_classes()) by_object[nodes.source.object].push_back(&nodes);
    for (const Pool& pool : cluster_.pools) {
      NodeSet& members = nodes_.emplace_back(pool.is_assumed() ? by_object[""] : NodeSet());
      for (const PoolSource& source : pool.sources) {
        for (const NodeClass* nodes : by_object[source.object]) {
          if (nodes->source.span == source.span) members.push_back(nodes);
        }
      }
    }
  }

  /// The GPU stack makes its pods at run time, so its namespace counts though no workload shows it.
  void find_trusted(const Inventory& inventory) {
    Strings names = platform_.tenancy().described();
    for (const Pattern& pattern : policy_.system_namespaces) {
      if (pattern.is_literal()) names.push_back(pattern.text);
    }
    names.emplace_back("kube-system");
    Diagnostics known_already;
    const auto space_of = [&](const std::string& name) {
      return platform_.tenancy().name_space(name, {}, known_already);
    };
    std::erase_if(names, [&](const std::string& name) { return !space_of(name).is_system; });
    for (const Workload& workload : cluster_.workloads) {
      if (workload.infrastructure) names.push_back(pod_of(workload).name_space());
    }
    for (const Object& object : inventory.all()) {
      const bool is_stack = stack_view(object) && object.kind != "ClusterPolicy" && object.name_space != "default";
      if (is_stack && !space_of(object.name_space).is_declared()) names.push_back(object.name_space);
    }
    std::erase(names, "");
    sort_unique(names);
    plan_.trusted = std::move(names);
  }

  /// The nodes of the pools that `accept` takes.
  template <typename Accept>
  NodeSet nodes_where(Accept accept) const {
    NodeSet set;
    for (const Pool& pool : cluster_.pools) {
      if (accept(pool.index)) append(set, nodes_[pool.index.number]);
    }
    return set;
  }

  void reserve_dedicated_pools() {
    for (const Pool& pool : cluster_.pools) {
      if (!pool.is_dedicated()) continue;
      // One pool of the policy is several of the model where its nodes differ.
      const Span span = pool.dedicated_to.span;
      KeptPool* reservation = first_where(reservations_, [&](const KeptPool& each) { return each.span == span; });
      if (reservation == nullptr) {
        reservation = &reservations_.emplace_back(KeptPool{pool.name, span, pool.dedicated_to.value, {}});
      }
      reservation->pools.push_back(pool.index);
      for (const std::string& name : pool.dedicated_to.value) {
        const Tenant* owner = cluster_.find_tenant(name);
        reservation->domains.insert(owner != nullptr ? owner->domain : name);
      }
    }
  }

  std::vector<PoolId> home_of(const Tenant& tenant) const {
    std::vector<PoolId> home;
    for (const KeptPool& each : reservations_) {
      if (each.domains.size() == 1 && each.domains.contains(tenant.domain)) append(home, each.pools);
    }
    return home;
  }

  /// Whether the tenant's GPU pods run there below its tier, and no other domain's pods do.
  bool is_sole_user(const Tenant& tenant, const Pool& pool) const {
    const auto lands_there = [&](const Workload& workload) {
      return any_of(workload.reach,
                    [&](const Reach& each) { return each.pool == pool.index && each.doubts.is_firm(); });
    };
    const auto needs_it = [&](const Workload& each) {
      return !each.is_hypothetical() && each.uses_gpu() && each.isolation.tier.value < tenant.required_tier().value &&
             lands_there(each);
    };
    const auto intrudes = [&](const Workload* each) {
      return lands_there(*each) && cluster_.tenant_of(*each)->domain != tenant.domain;
    };
    return any_of(cluster_.workloads_of(tenant), needs_it) && !any_of(written_, intrudes);
  }

  void reserve_own_pools(const KeptTenant& kept) {
    const Tenant& tenant = *kept.tenant;
    const bool has_home = !home_of(tenant).empty();
    for (const Pool& pool : cluster_.pools) {
      const bool is_taken = any_of(reservations_, [&](const KeptPool& each) { return has(each.pools, pool.index); });
      if (is_taken || pool.is_assumed()) continue;
      const bool is_its_own = has(kept.own_pools, &pool) || (!has_home && is_sole_user(tenant, pool));
      if (!is_its_own) continue;
      reservations_.push_back({pool.name, pool.span, {tenant.name}, {tenant.domain}, {pool.index}});
      need(pool.span,
           format("only {} uses pool {}, so it is kept for it; say so with `dedicated-to`", tenant.name, pool.name));
    }
  }

  /// The runtime classes by which its written pods reach its tier.
  Strings strong_classes_of(const Tenant& tenant) const {
    Strings classes;
    for (const Workload& workload : cluster_.workloads_of(tenant)) {
      const Pod& pod = pod_of(workload);
      const bool is_strong =
          workload.isolation.tier.value >= tenant.required_tier().value && workload.isolation.doubts.empty();
      if (is_strong && !pod.origin.machine_tier && !pod.runtime_class.value.empty()) {
        classes.push_back(pod.runtime_class.value);
      }
    }
    sort_unique(classes);
    return classes;
  }

  std::ptrdiff_t count_refused(const Fence& fence) const {
    const FenceTest test(fence);
    return std::count_if(written_.begin(), written_.end(),
                         [&](const Workload* each) { return is_refused(*each, test); });
  }

  /// The fence with each of its ways through taken away in turn, wherever that refuses no more pods. It is then the
  /// plainest of those that refuse the fewest.
  Fence pared(Fence fence, std::initializer_list<Simplification> simplifications) const {
    const std::ptrdiff_t fewest = count_refused(fence);
    for (const Simplification simplify : simplifications) {
      Fence plainer = fence;
      simplify(plainer);
      if (plainer.has_way_through() && count_refused(plainer) == fewest) fence = std::move(plainer);
    }
    return fence;
  }

  void add_fence(Fence fence) {
    if (const size_t uses = ++name_uses_[fence.name]; uses > 1) fence.name += format(".{}", uses);
    plan_.fences.push_back(std::move(fence));
  }

  /// A taint of the pool's own asks nothing of pods that go elsewhere. Without one they must select other nodes, if
  /// they tolerate what taints the pool has; and where a written pod does not, a new taint is the lesser change.
  void keep_out(const KeptPool& reservation) {
    Fence fence{.name = "pool-" + dns_label(reservation.name),
                .purpose = format("pool {} is kept for others", reservation.name),
                .namespaces = plan_.trusted,
                .is_by_exclusion = true};
    for (const Tenant& tenant : cluster_.tenants) {
      if (reservation.domains.contains(tenant.domain)) append(fence.namespaces, tenant.namespaces());
    }
    sort_unique(fence.namespaces);
    const NodeSet closed = nodes_where([&](PoolId pool) { return has(reservation.pools, pool); });
    const NodeSet others = nodes_where([&](PoolId pool) {
      return !any_of(reservations_, [&](const KeptPool& each) {
        return each.domains == reservation.domains && has(each.pools, pool);
      });
    });
    const TaintChoice choice = taints_of(closed, others);
    fence.taints = choice.taints;
    fence.labels = labels_away_from(closed, others);
    fence.takes_affinity = true;
    if (choice.is_own) return add_fence(pared(fence, {drop_labels, drop_affinity_beside_taints}));
    if (!fence.labels.empty() && count_refused(fence) == 0) {
      if (fence.taints.empty()) {
        need(reservation.span, format("pool {} has no taint, so every pod of the other tenants must {}",
                                      reservation.name, fence.demand()));
      }
      return add_fence(pared(fence, {drop_affinity_beside_taints}));
    }
    fence.taints = {{"dedicated", dns_label(reservation.name), "NoSchedule"}};
    need(reservation.span, format("the nodes of pool {} need the taint {}, and the pods of {} a toleration for it",
                                  reservation.name, fence.taints[0].text(), prose_list(reservation.owners, 3)));
    add_fence(pared(fence, {drop_labels, drop_affinity_beside_taints}));
  }

  /// A forced selector also holds against pools that are added later, so it is the last way through to be dropped.
  void keep_in(const Enclosure& enclosure, const std::vector<const Tenant*>& tenants) {
    Fence fence{.name = "tenant-" + dns_label(tenants[0]->name),
                .takes_affinity = true,
                .runtime_classes = enclosure.runtime_classes};
    Strings names;
    for (const Tenant* tenant : tenants) {
      names.push_back(tenant->name);
      append(fence.namespaces, tenant->namespaces());
      note_unlisted_namespaces(*tenant);
    }
    sort_unique(fence.namespaces);
    // A refused tenant reads this, and must not learn who else is held by the same policy.
    fence.purpose = "this tenant may share no GPU machine with another below its tier";
    const NodeSet home = nodes_where([&](PoolId pool) { return has(enclosure.home, pool); });
    const NodeSet others = nodes_where([&](PoolId pool) { return !has(enclosure.home, pool); });
    if (fence.namespaces.empty() || (home.empty() && others.empty())) return;
    fence.labels = labels_into(home, others);
    if (fence.labels.empty()) fence.labels = labels_away_from(others, home);
    fence.taints = taints_of(others, home).taints;

    const Span span = tenants[0]->required_tier().span;
    if (!fence.has_way_through()) {
      return need(span,
                  format("no label or taint sets apart the GPU nodes that {} must be kept off", prose_list(names, 3)));
    }
    if (home.empty() && fence.runtime_classes.empty()) {
      need(span, format("no pool is dedicated to {} alone, so no GPU node is left open to it", prose_list(names, 3)));
    }
    // With no pool of its own, a tenant's pods that want no GPU node must still have a way through.
    if (!fence.is_inward()) return add_fence(pared(fence, {drop_labels_beside_taints}));
    add_fence(pared(fence, {drop_classes, drop_affinity, drop_taints}));
  }

  void note_unlisted_namespaces(const Tenant& tenant) {
    const DeclaredTenant* declared = lookup(policy_.tenants, tenant.name);
    const auto is_literal = [](const Pattern& each) { return each.is_literal(); };
    if (tenant.namespaces().empty()) {
      need(tenant.span, format("no namespace of {} is known, so nothing keeps it in", tenant.name));
    } else if (declared != nullptr && (declared->namespaces.empty() || !all_of(declared->namespaces, is_literal))) {
      need(tenant.span, format("only the namespaces that {} has now are kept in; run guard again when it gets another",
                               tenant.name));
    }
  }

  void list_consequences() {
    const bool bans_binding = any_of(plan_.fences, [](const Fence& each) { return !each.taints.empty(); });
    std::set<std::string> schedulers{"", "default-scheduler"};
    const std::vector<FenceTest> tests(plan_.fences.begin(), plan_.fences.end());
    for (const Workload* workload : written_) {
      const Pod& pod = pod_of(*workload);
      const auto refuses_it = [&](const FenceTest& each) { return is_refused(*workload, each); };
      if (const FenceTest* test = first_where(tests, refuses_it)) {
        plan_.refusals.push_back({workload->span, format("{} must {}", workload->id, test->fence().demand())});
      }
      if (!bans_binding || !schedulers.insert(pod.scheduler.value).second) continue;
      need(pod.scheduler.span,
           format("the scheduler {} can bind pods only from a system namespace", pod.scheduler.value));
    }
  }

  /// No fence holds in a trusted namespace, so a tenant that has one is not kept in or out there.
  void note_trusted_tenants() {
    for (const Tenant& tenant : cluster_.tenants) {
      for (const TenantSpace& space : tenant.spaces) {
        if (space.borrowed || !has(plan_.trusted, space.name)) continue;
        need(space.span, format("namespace {} is left out for its infrastructure; move its other pods, or list it in "
                                "`system-namespaces`",
                                space.name));
      }
    }
  }

  const Policy& policy_;
  const Cluster& cluster_;
  const Facts& facts_;
  const Platform platform_;
  /// By pool.
  std::vector<NodeSet> nodes_;
  std::vector<const Workload*> written_;
  std::map<WorkloadId, std::vector<yaml::Node>> specs_;
  std::vector<KeptPool> reservations_;
  std::map<std::string, size_t> name_uses_;
  GuardPlan plan_;
};

}  // namespace

GuardPlan plan_guard(const Inventory& inventory, const Policy& policy, const Cluster& cluster, const Facts& facts,
                     const std::vector<KeptTenant>& kept) {
  return GuardPlanner(inventory, policy, cluster, facts).plan(kept);
}

}  // namespace gpulint::kubernetes
