#include "rules/queries.hpp"

namespace gpulint {
namespace {

/// The device plugin caps the clients of its own MPS server. Those of a server that is run by hand must cap themselves.
bool is_hand_run_mps_client(const kubernetes::Container& container, const Request& request) {
  const auto is_hand_run = [](const Layer& each) { return each.channel.kind == Channel::Kind::host_directory; };
  return any_of(request.layers, is_hand_run) && is_one_of(request.container, {"", container.name});
}

Strings missing_bounds(const kubernetes::Container& container, const Request& request) {
  Strings missing;
  if (container.phase == kubernetes::Container::Phase::init) return missing;
  if (!container.has_memory_limit) missing.emplace_back("resources.limits.memory");
  if (!is_hand_run_mps_client(container, request)) return missing;
  for (const char* cap : {"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT"}) {
    if (!container.environment.contains(cap)) missing.emplace_back(cap);
  }
  return missing;
}

}  // namespace

void unbounded_neighbor(const Scope& scope, Findings& findings) {
  if (scope.cluster.count_declared_tenants() == 0) return findings.not_applicable("the policy declares no tenants");
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    if (declared_gpu_tenant(scope.cluster, workload) == nullptr || workload.is_hypothetical()) continue;
    findings.examined_landing(workload);
    const std::optional<Placement> shared = scope.cluster.placement_on(workload, is_soft);
    if (!shared || member.pod.origin.partial) continue;
    for (const kubernetes::Container& container : member.pod.containers) {
      const Strings missing = missing_bounds(container, *shared->request);
      if (missing.empty()) continue;
      findings.add(workload, shared->doubts)
          .about(container.name)
          .facets(missing)
          .at(container.span, "container {} of {} shares a GPU and sets no {}", container.name, workload.title,
              join(missing, " or "))
          .because(shared->weakest_layer()->source)
          .harm("it can take what its neighbours need")
          .help("set {}", prose_list(missing));
    }
  }
}

}  // namespace gpulint
