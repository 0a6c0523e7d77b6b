#include "rules/queries.hpp"

namespace gpulint {
namespace {

bool may_cover_shared_memory(const yaml::Node& mount) {
  const yaml::Node& path = mount["mountPath"];
  return path.is_placeholder() || is_one_of(join(split(path.text(), "/"), "/"), {"dev/shm", "dev"});
}

bool has_own_shared_memory(const kubernetes::Pod& pod) {
  if (pod.spec["hostIPC"].boolean() == true) return true;
  return any_of(pod.spec["containers"].items(), [](const yaml::Node& container) {
    if (container["env"].named("NCCL_SHM_DISABLE")["value"].text() == "1") return true;
    return any_of(container["volumeMounts"].items(), may_cover_shared_memory);
  });
}

/// KubeRay mounts /dev/shm itself.
bool may_get_it_elsewhere(const kubernetes::Pod& pod) {
  const Object* holder = pod.origin.holder;
  return !is_written_whole(pod) || (holder != nullptr && holder->group == "ray.io");
}

bool is_for_several_whole_gpus(const Request& request) {
  return request.amount >= 2 && request.layers.empty() && !contains_any(request.resource, {"mig", ".shared", "mem"});
}

}  // namespace

void missing_shared_memory(const Scope& scope, Findings& findings) {
  bool has_any = false;
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    const Workload& workload = scope.workload_of(member);
    const Request* several = first_where(workload.requests, is_for_several_whole_gpus);
    if (!member.is_tenant_gpu_pod || several == nullptr || member.pod.origin.machine_tier) continue;
    has_any = true;
    const bool is_settled = has_own_shared_memory(member.pod);
    const bool is_open = !is_settled && may_get_it_elsewhere(member.pod);
    findings.examined(workload.id, several->span, is_open ? "a chart or an operator completes its pods" : "");
    if (is_settled || is_open) continue;
    findings.add(workload, Doubt::shared_memory_use)
        .at(several->span, "{} has {} GPUs in a pod, and the default 64 MiB of /dev/shm", workload.title,
            several->amount.value_or(0))
        .harm("NCCL and PyTorch's data loaders fail when that runs out")
        .help("mount an `emptyDir` with `medium: Memory` at /dev/shm");
  }
  if (!has_any) findings.not_applicable("no pod asks for several GPUs");
}

}  // namespace gpulint
