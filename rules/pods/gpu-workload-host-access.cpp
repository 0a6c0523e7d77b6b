#include "engine/rule.hpp"

namespace gpulint {

void gpu_workload_host_access(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.members) {
    if (!member.is_tenant_gpu_pod()) continue;
    const Workload& workload = *member.workload;
    findings.examined(workload.id, workload.span, member.pod->partial ? "a chart completes its pods" : "");
    for (const auto& [key, span, unknown] : member.pod->host_namespaces) {
      findings.add(workload, workload.doubts)
          .about(key)
          .at(span, "{} sets {}", workload.title, key)
          .harm("it can reach the {} of the node and of other pods there", key == "hostPID"   ? "processes"
                                                                           : key == "hostIPC" ? "shared memory"
                                                                                              : "network ports")
          .help("remove it{}",
                key == "hostIPC" ? "; for shared memory, mount an emptyDir with `medium: Memory` at /dev/shm" : "");
    }
    for (const auto& [path, span, unknown] : member.pod->host_paths) {
      findings.add(workload, workload.doubts)
          .about("hostPath " + path)
          .at(span, "{} mounts {} from the host", workload.title, path)
          .harm("it shares those files with the node and with any other pod that mounts them")
          .help("use a PersistentVolumeClaim or an emptyDir");
    }
  }
}

}  // namespace gpulint
