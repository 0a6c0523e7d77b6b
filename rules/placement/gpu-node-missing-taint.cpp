#include "engine/rule.hpp"

namespace gpulint {

void gpu_node_missing_taint(const Scope& scope, Findings& findings) {
  for (const Pool& pool : scope.cluster.pools) {
    for (const PoolSource& source : pool.sources) {
      findings.examined(source.object, source.span, pool.fenced ? "" : "its taints are not stated");
      if (pool.fenced != false) continue;
      findings.add(source.object)
          .at(source.span, "GPU {} has no NoSchedule or NoExecute taint", source.title)
          .harm("any pod can run there, taking CPU and memory from GPU work and sharing its kernel")
          .help("add a taint such as {}:NoSchedule", pool.vendor == "amd"     ? "amd.com/gpu=true"
                                                     : pool.vendor == "intel" ? "gpu.intel.com/i915=true"
                                                                              : "nvidia.com/gpu=true");
    }
  }
}

}  // namespace gpulint
