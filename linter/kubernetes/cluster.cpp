#include "kubernetes/cluster.hpp"

#include <numeric>

#include "catalog/kinds.hpp"
#include "kubernetes/alerts.hpp"
#include "kubernetes/network.hpp"
#include "kubernetes/placement/mig_requests.hpp"
#include "kubernetes/quota/quotas.hpp"
#include "kubernetes/resources.hpp"
#include "kubernetes/stack/config_faults.hpp"
#include "kubernetes/workloads/finder.hpp"
#include "kubernetes/workloads/requests.hpp"
#include "source/parallel.hpp"

namespace gpulint::kubernetes {
namespace {

std::vector<const Object*> pointers_to(const std::vector<Object>& objects) {
  std::vector<const Object*> pointers;
  pointers.reserve(objects.size());
  for (const Object& object : objects) pointers.push_back(&object);
  return pointers;
}

bool is_part_of_stack(const Object& object, const Pod& pod) {
  if (object.release && (stack_view(object) || !catalog::stack_component_of_chart(object.release->chart).empty()))
    return true;
  const auto runs_stack_image = [](const Container& each) {
    return each.phase == Container::Phase::init || !catalog::stack_component_of_image(each.image.value).empty();
  };
  return !pod.containers.empty() && all_of(pod.containers, runs_stack_image);
}

Demand demand_of(const std::vector<PodWorkload>& members, const std::vector<Constraints>& constraints) {
  Demand demand;
  for (size_t i = 0; i < members.size(); ++i) {
    for (const Request& request : members[i].workload->requests) {
      demand.resources.emplace(request.resource, request.span);
      demand.vendors.emplace(gpu_vendor(request.resource));
    }
    if (!members[i].accesses.empty()) demand.vendors.insert("nvidia");
    for (const AntiAffinity& term : members[i].pod->anti_affinity) demand.topology_keys.insert(term.topology_key);
    for (const SchedulingAlternative& way : constraints[i].ways) {
      for (const Requirement& each : way.needs) {
        auto& values = demand.selected[each.key];
        for (const std::string& value : each.relation == Operator::in ? each.values : Strings())
          values.emplace(value, each.span);
      }
    }
  }
  return demand;
}

class ClusterBuilder {
 public:
  ClusterBuilder(const Inventory& input, const Policy& policy, Cluster& cluster, Facts& facts, Diagnostics& diagnostics)
      : settings_(*input.settings),
        policy_(policy),
        cluster_(cluster),
        facts_(facts),
        diagnostics_(diagnostics),
        objects_(pointers_to(input.objects)),
        tenancy_(objects_, policy, cluster, diagnostics),
        quotas_(objects_, tenancy_, cluster),
        queues_(objects_) {}

  void build(bool all_pods) {
    facts_.stack = read_stack(objects_, diagnostics_);
    add_workloads(all_pods);
    add_stand_ins();
    put_in_order();
    add_shared_claims();
    place();
    for (size_t i = 0; i < facts_.members.size(); ++i) quotas_.judge(facts_.members[i], cluster_.workloads[i], queues_);
    queues_.add_guarantees(cluster_);
    add_priorities(objects_, queues_, facts_.members, cluster_);
    add_network_facts(objects_, facts_.members);
    facts_.jobs = coupled_jobs(objects_, queues_, facts_.members, cluster_);
    facts_.lenders = queues_.lenders();
    facts_.alerts = read_alerts(objects_);
    facts_.namespaces = tenancy_.namespaces_by_tenant();
  }

 private:
  /// A hard SLO can be declared on the workload, on its namespace or for its tenant, and none of them can undo it.
  Located<Slo> slo_of(const Pod& pod, const Namespace& space, const Tenant* tenant) const {
    for (const std::string_view key : {std::string_view("gpulint/slo"), std::string_view(policy_.slo_key)}) {
      for (const Labels* marks : {&pod.annotations, &pod.labels, &pod.owner_marks, &space.labels, &space.annotations}) {
        if (const Located<std::string>& mark = label(*marks, key); equal_ignoring_case(mark.value, "hard"))
          return {Slo::hard, mark.span};
      }
    }
    return tenant != nullptr ? tenant->promised_slo() : Located<Slo>();
  }

  void add_workload(const Object& object, std::shared_ptr<const Pod> pod, bool keeps_all) {
    const Namespace& space = tenancy_.name_space(object.name_space);
    const std::string role = pod->role.empty() ? "" : "/" + pod->role;
    PodWorkload member{.pod = std::move(pod),
                       .object = object.id(),
                       .name_space = object.name_space,
                       .has_default_memory_limit = space.has_default_memory_limit};
    Workload workload{.id = member.object + role,
                      .title = format("{} {}{}", object.kind, object.name, role),
                      .kind = object.kind,
                      .span = object.span,
                      .doubts = doubt_if(object.release.has_value(), Doubt::chart_values)};
    read_gpu_use(member, workload, space, objects_, facts_.stack, diagnostics_);
    const bool can_bypass =
        !member.pod->node_name.value.empty() ||
        any_of(member.pod->tolerations, [](const Toleration& each) { return each.tolerates_any_key(); });
    const bool names_gpus = !member.pod->pod_level_amounts.empty() ||
                            any_of(member.pod->containers, [](const Container& each) { return !each.amounts.empty(); });
    if (!keeps_all && !workload.uses_gpu() && member.accesses.empty() && !can_bypass && !names_gpus &&
        member.pod->mark("gpulint/serves").value.empty())
      return;
    workload.infrastructure = tenancy_.is_system(object.name_space) ||
                              (is_part_of_stack(object, *member.pod) && !tenancy_.is_declared(object.name_space));
    if (!workload.infrastructure) workload.tenant = tenancy_.tenant_of(object.name_space, object.span);
    workload.slo = slo_of(*member.pod, space, workload.tenant);
    cluster_.workloads.push_back(std::move(workload));
    facts_.members.push_back(std::move(member));
  }

  void add_workloads(bool all_pods) {
    const std::vector<const Object*>& all = objects_.all();
    std::vector<std::shared_ptr<const std::vector<Pod>>> found(all.size());
    for_each_parallel(all.size(), all.size() < 256 ? 1 : 0, [&](size_t i) {
      found[i] = all[i]->pods ? all[i]->pods : std::make_shared<const std::vector<Pod>>(find_pods(*all[i], objects_));
    });
    for (size_t i = 0; i < all.size(); ++i) {
      for (const Pod& pod : *found[i]) {
        if (all_pods || pod.concerns_gpus()) add_workload(*all[i], {found[i], &pod}, all_pods);
      }
    }
  }

  /// A namespace with a GPU quota and no GPU workload in the input makes them at run time.
  void add_stand_ins() {
    std::set<std::string_view> busy;
    for (size_t i = 0; i < facts_.members.size(); ++i) {
      if (cluster_.workloads[i].uses_gpu()) busy.insert(facts_.members[i].name_space);
    }
    std::vector<std::pair<std::string, const Quota*>> idle;
    for (const auto& [name, quotas] : quotas_.by_namespace()) {
      for (const Quota* quota : busy.contains(name) ? std::vector<const Quota*>() : quotas) {
        if (quota->tenant != nullptr && quota->amount > 0.0) idle.emplace_back(name, quota);
      }
    }
    for (const auto& [name, quota] : idle) {
      const bool is_one_of_several = quotas_.by_namespace().at(name).size() > 1;
      const Pod pod{.tolerations = {{std::string(nvidia_gpu), "", "", true}, {quota->resource, "", "", true}}};
      facts_.members.push_back(
          {.pod = std::make_shared<const Pod>(pod), .object = quota->object, .name_space = name, .is_stand_in = true});
      cluster_.workloads.push_back(
          {.id = format("{}/{}/{}{}", before(quota->object, "/"), name, after_last(quota->object, '/'),
                        is_one_of_several ? format("/{}", after_last(quota->resource, '/')) : ""),
           .title = format("a pod of namespace {}", name),
           .kind = std::string(before(quota->object, "/")),
           .span = quota->span,
           .tenant = quota->tenant,
           .doubts = Doubt::quota_stand_in,
           .requests = {{.resource = quota->resource, .span = quota->span}},
           .slo = slo_of(pod, tenancy_.name_space(name), quota->tenant)});
    }
  }

  void put_in_order() {
    std::vector<size_t> order(cluster_.workloads.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return precedes(cluster_.workloads[a], cluster_.workloads[b]); });
    std::vector<Workload> workloads = std::exchange(cluster_.workloads, {});
    std::vector<PodWorkload> members = std::exchange(facts_.members, {});
    cluster_.workloads.reserve(order.size());
    facts_.members.reserve(order.size());
    for (const size_t from : order) {
      Workload& workload = cluster_.workloads.emplace_back(std::move(workloads[from]));
      workload.index = facts_.members.size();
      facts_.members.emplace_back(std::move(members[from])).workload = &workload;
    }
  }

  /// Pods that name one claim take turns on its device, with or without a sharing config.
  void add_shared_claims() {
    std::map<std::string, std::set<size_t>> users;
    for (const Workload& workload : cluster_.workloads) {
      for (const Request& request : workload.requests) {
        if (!request.claim.empty()) users[request.claim].insert(workload.index);
      }
    }
    for (const auto& [claim, indices] : users) {
      for (const size_t index : indices.size() > 1 ? indices : std::set<size_t>()) {
        for (Request& request : cluster_.workloads[index].requests) {
          if (request.claim != claim ||
              any_of(request.layers, [](const Layer& each) { return is_soft(each.mechanism); }))
            continue;
          request.layers.push_back(
              {Mechanism::time_slicing, {request.span, format("{} workloads name this claim", indices.size())}, claim});
        }
      }
    }
  }

  bool shows_managed_cloud(const std::vector<NodeClass>& machines) const {
    const auto selects_cloud = [](const Selector& selector) {
      return any_of(selector, [](const Requirement& each) { return is_managed_cloud_key(each.key); });
    };
    return any_of(machines,
                  [](const NodeClass& machine) {
                    return any_of(machine.labels, [](const auto& each) { return is_managed_cloud_key(each.first); });
                  }) ||
           any_of(facts_.members, [&](const PodWorkload& each) {
             return each.workload->uses_gpu() &&
                    (selects_cloud(each.pod->node_selector) || any_of(each.pod->affinity_terms, selects_cloud));
           });
  }

  void place() {
    std::vector<PodWorkload>& members = facts_.members;
    std::vector<NodeClass> machines = described_machines(objects_, settings_, facts_.stack);
    cluster_.pools_complete = settings_.pools_complete.value_or(any_of(machines, [](const NodeClass& each) {
      return each.is_node || each.declared != nullptr;
    })) && !machines.empty();
    const bool seen_live =
        any_of(objects_.all(), [](const Object* each) { return each->shows_automatic_toleration; }) &&
        !any_of(objects_.of("RuntimeClass"),
                [](const Object* each) { return !!each->root.at("scheduling.tolerations"); });
    const Admission admission(objects_, settings_, seen_live || shows_managed_cloud(machines));
    std::vector<Constraints> constraints;
    constraints.reserve(members.size());
    for (const PodWorkload& member : members) {
      constraints.push_back(admission.admit(member, *member.workload, tenancy_.name_space(member.name_space),
                                            queues_.flavors(member, *member.workload)));
    }
    Demand demand = demand_of(members, constraints);
    for (const std::string& key : admission.pinned_keys(tenancy_)) demand.selected[key];
    if (!cluster_.pools_complete) append(machines, assumed_machines(objects_, facts_.stack, demand));
    judge_configs(machines, demand, cluster_, facts_);
    machines = group_into_pools(std::move(machines), facts_.stack, demand, cluster_);

    PodScheduler scheduler(cluster_, machines);
    for (size_t i = 0; i < members.size(); ++i) {
      scheduler.place(constraints[i], members[i], cluster_.workloads[i]);
      if (!members[i].is_stand_in)
        members[i].mig_miss = mig_miss(cluster_.workloads[i], constraints[i], facts_.stack, cluster_, scheduler);
    }
    add_repulsions(cluster_, members, constraints, tenancy_);
    for (const auto& [tenant, names] : tenancy_.namespaces_by_tenant()) {
      std::vector<const Namespace*> spaces;
      for (const std::string& name : names) spaces.push_back(&tenancy_.name_space(name));
      cluster_.tenants.at(tenant).gate = admission.gate(spaces, cluster_.pools, machines);
    }
  }

  const ClusterSettings& settings_;
  const Policy& policy_;
  Cluster& cluster_;
  Facts& facts_;
  Diagnostics& diagnostics_;
  Objects objects_;
  Tenancy tenancy_;
  Quotas quotas_;
  Queues queues_;
};

}  // namespace

void build_cluster(const Inventory& input, const Policy& policy, bool all_pods, Cluster& cluster, Facts& facts,
                   Diagnostics& diagnostics) {
  cluster.name = input.name;
  cluster.named_by_policy = !input.settings->name.empty();
  cluster.scheduler = Scheduler::kubernetes;
  cluster.guessed_files = input.guessed_files;
  ClusterBuilder(input, policy, cluster, facts, diagnostics).build(all_pods);
}

}  // namespace gpulint::kubernetes
