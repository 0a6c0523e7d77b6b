#include "engine/rule.hpp"

namespace gpulint {
namespace {

const char* shared_through(std::string_view host_namespace) {
  if (host_namespace == "hostPID") return "processes";
  return host_namespace == "hostIPC" ? "shared memory" : "network ports";
}

}  // namespace

void gpu_workload_host_access(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    if (!member.is_tenant_gpu_pod) continue;
    const Workload& workload = scope.workload_of(member);
    findings.examined(workload.id, workload.span, member.pod.origin.partial ? "a chart completes its pods" : "");
    for (const Located<std::string>& setting : member.pod.host_namespaces) {
      const std::string& key = setting.value;
      findings.add(workload, workload.doubts)
          .about(key)
          .at(setting.span, "{} sets {}", workload.title, key)
          .harm("it can reach the {} of the node and of other pods there", shared_through(key))
          .help("remove it{}",
                key == "hostIPC" ? "; for shared memory, mount an emptyDir with `medium: Memory` at /dev/shm" : "");
    }
    for (const Located<std::string>& path : member.pod.host_paths) {
      findings.add(workload, workload.doubts)
          .about("hostPath " + path.value)
          .at(path.span, "{} mounts {} from the host", workload.title, path.value)
          .harm("it shares those files with the node and with any other pod that mounts them")
          .help("use a PersistentVolumeClaim or an emptyDir");
    }
  }
}

}  // namespace gpulint
