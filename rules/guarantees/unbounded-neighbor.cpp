#include "rules/queries.hpp"

namespace gpulint {

void unbounded_neighbor(const Scope& scope, Findings& findings) {
  if (scope.cluster.count_declared_tenants() == 0) return findings.not_applicable("the policy declares no tenants");
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    const Workload& workload = *member.workload;
    if (!is_declared_gpu_work(workload) || member.is_stand_in) continue;
    findings.examined_landing(workload, false);
    const Placement* shared = workload.placement_on(is_soft);
    if (shared == nullptr || member.pod->partial) continue;
    const Layer* hand_run =
        first_where(shared->request->layers, [](const Layer& each) { return each.channel.starts_with("host:"); });
    for (const kubernetes::Container& container : member.pod->containers) {
      if (container.phase == kubernetes::Container::Phase::init) continue;
      Strings missing;
      if (!container.has_memory_limit && !member.has_default_memory_limit)
        missing.emplace_back("resources.limits.memory");
      for (const char* cap : {"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT"}) {
        const bool is_client = hand_run != nullptr && is_one_of(shared->request->container, {"", container.name});
        if (is_client && !container.environment.contains(cap)) missing.emplace_back(cap);
      }
      if (missing.empty()) continue;
      findings.add(workload, shared->doubts)
          .about(container.name)
          .at(container.span, "container {} of {} shares a GPU and sets no {}", container.name, workload.title,
              join(missing, " or "))
          .because(shared->weakest_layer()->source)
          .harm("it can take what its neighbours need")
          .help("set {}", prose_list(missing));
    }
  }
}

}  // namespace gpulint
