#include "kubernetes/proof/prover.hpp"

#include "source/parallel.hpp"

namespace gpulint::kubernetes {
namespace {

/// It stands in for the namespace of a tenant of which the input shows none.
constexpr const char* unnamed_namespace = "a-new-namespace";

/// Rights beyond `edit` are cited by their bindings, which no two namespaces share.
std::string search_key(const Platform& platform, const Namespace& space, Tier required) {
  const auto is_held = [&](Right right) { return space.rights.anyone_may(right); };
  const std::array wider{Right::bind_by_subresource,   Right::bind_by_resource, Right::edit_namespace,
                         Right::edit_namespace_status, Right::edit_quotas,      Right::change_cluster};
  const bool stands_alone = any_of(wider, is_held) || !space.undoable.empty();
  const std::string view = stands_alone ? "only " + space.name : platform.policies().view_of(space);
  std::string key = format("\n{} {} {}", name_of(required), !!space.span, view);
  for (const Object* quota : space.zero_quotas) {
    const yaml::Node& spec = quota->spec();
    key += to_json(spec.without("hard"));
    for (const yaml::Node& entry : spec["hard"].entries()) {
      if (entry.text() == "0") key += entry.key();
    }
  }
  return space.no_pods ? key + space.name : key;
}

/// Several classes may meet one step that is not understood. It is listed once.
void add_new_entries(const Diagnostics& unread, Diagnostics& all) {
  for (const Diagnostic& entry : unread.skipped) {
    const auto is_same = [&](const Diagnostic& known) { return known.line == entry.line && known.path == entry.path; };
    if (!any_of(all.skipped, is_same)) all.skipped.push_back(entry);
  }
}

}  // namespace

Prover::Prover(const Platform& platform, Roster& roster, std::span<const SubmittedPod> pods, Cluster& cluster)
    : platform_(platform) {
  const bool has_policies = !platform.policies().all().empty();
  for (Tenant& tenant : cluster.tenants) {
    if (tenant.spaces.empty()) tenant.spaces.emplace_back();
    for (const TenantSpace& each : tenant.spaces) {
      const Namespace& space = roster.name_space(each.name.empty() && has_policies ? unnamed_namespace : each.name);
      const size_t number = classify(tenant, space);
      members_.emplace_back(&space, number);
      if (each.borrowed) continue;
      by_namespace_[&space] = number;
      if (tenant.declared && each.self_service && !platform.is_openshift()) {
        classes_[number].question.asks_host_access = true;
      }
    }
  }
  for (const SubmittedPod& pod : pods) {
    if (!pod.submission.pod.origin.is_self_service) continue;
    Question& question = classes_[by_namespace_.at(pod.space)].question;
    for (const Request& request : pod.submission.use.requests) question.resources.insert(request.resource);
  }
}

size_t Prover::classify(const Tenant& tenant, const Namespace& space) {
  const Tier required = tenant.required_tier().value;
  const bool is_searched = needs_search(space);
  std::string key = name_of(space.pod_security().value) + admission_class(space);
  if (is_searched) key += search_key(platform_, space, required);
  const auto [known, is_new] = by_key_.try_emplace(std::move(key), classes_.size());
  if (!is_new) return known->second;
  Class& added = classes_.emplace_back(Class{{&space, required}});
  if (is_searched) return known->second;
  for (ProbePod& probe : probe_pods(space)) {
    added.probes.emplace_back(probe.way, submit(platform_, space, std::move(probe.pod)));
  }
  return known->second;
}

void Prover::add_tests(NodeTests& tests) const {
  for (const Class& each : classes_) {
    for (const auto& [way, probe] : each.probes) tests.add(probe);
    for (const Requirement& pin : each.question.space->node_selector) tests.add(pin);
  }
  if (platform_.policies().all().empty()) return;
  for (const Object* runtime : platform_.inventory().of("RuntimeClass")) {
    for (const Requirement& each : read_label_map(runtime->root.at("scheduling.nodeSelector"))) tests.add(each);
  }
}

bool Prover::search(const Pools& pools, NodeTests& tests, unsigned threads) {
  for_each_parallel(classes_.size(), threads, [&](size_t i) {
    if (classes_[i].is_searched()) classes_[i].answer = answer_by_search(classes_[i].question, platform_, pools);
  });
  const size_t known = tests.labels.size() + tests.node_names.size();
  bool reads_hostnames = false;
  for (Class& each : classes_) {
    reads_hostnames = reads_hostnames || each.answer.node_tests.labels.contains(hostname_label);
    tests.labels.merge(each.answer.node_tests.labels);
    tests.node_names.merge(each.answer.node_tests.node_names);
  }
  // A policy may test a selector's hostname in any way, so no two nodes are alike to it.
  for (const NodeClass& nodes : platform_.node_classes()) {
    if (reads_hostnames && nodes.is_node) tests.node_names.insert(nodes.value(hostname_label).value);
  }
  if (tests.labels.size() + tests.node_names.size() == known) return true;
  return Pools(platform_, tests).table().size() == pools.table().size();
}

void Prover::record(const Pools& pools, Placer& placer, BuiltCluster& built) {
  Cluster& cluster = built.cluster;
  Facts& facts = built.facts;
  std::vector<std::vector<ProbeId>> ids;
  for (Class& each : classes_) {
    if (!each.is_searched()) each.answer = answer_by_probes(each.question, each.probes, pools, placer);
    add_new_entries(each.answer.unread, built.diagnostics);
    ids.emplace_back();
    for (const Probe& probe : each.answer.probes) ids.back().push_back(cluster.probes.add(probe));
    for (Witness& witness : each.answer.witnesses) facts.witnesses.push_back(std::move(witness));
  }
  auto member = members_.begin();
  for (Tenant& tenant : cluster.tenants) {
    for (TenantSpace& each : tenant.spaces) {
      const auto [space, number] = *member++;
      each.probes = ids[number];
      const Class& its_class = classes_[number];
      if (!its_class.question.asks_host_access || !tenant.declared || !each.self_service) continue;
      facts.self_service.push_back(
          {tenant.index, each.name, space->span, space->pod_security().span, its_class.answer.host_access});
    }
  }
}

SharedList<Reach> Prover::reach_of(const SubmittedPod& pod, const SharedList<Reach>& as_it_stands) const {
  const PodOrigin& origin = pod.submission.pod.origin;
  const bool is_wholly_known = origin.is_admitted || (!origin.partial && !origin.completed_elsewhere);
  if (is_wholly_known) return as_it_stands;
  const size_t* number = lookup(by_namespace_, pod.space);
  if (number == nullptr) return as_it_stands;
  const Class& its_class = classes_[*number];
  // A policy may have taken its request away.
  const std::vector<Request>& requests = pod.submission.use.requests;
  if (origin.is_self_service && !requests.empty()) {
    std::vector<Reach> own;
    if (!its_class.is_searched()) own = as_it_stands.items();
    const std::vector<Reach>* widest = lookup(its_class.answer.gpu_reach, requests[0].resource);
    return merged_reach(own, widest != nullptr ? *widest : std::vector<Reach>());
  }
  if (!its_class.is_searched()) return as_it_stands;
  std::vector<Reach> reach = as_it_stands.items();
  std::erase_if(reach, [&](const Reach& each) {
    return !any_of(its_class.answer.probes,
                   [&](const Probe& probe) { return probe.aim == each.pool && !probe.reach.empty(); });
  });
  return reach;
}

}  // namespace gpulint::kubernetes
