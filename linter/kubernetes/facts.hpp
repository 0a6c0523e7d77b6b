// What rules may know about a Kubernetes cluster beyond the common model.
#pragma once

#include "kubernetes/stack/stack.hpp"
#include "model/cluster.hpp"

namespace gpulint::kubernetes {

/// A way in which a pod takes GPUs past the scheduler.
struct Access {
  /// The container or volume.
  std::string detail;
  /// Completes "the workload ...".
  Evidence how;
  Doubts doubts{};
  /// It rests on what the image sets, and not on the manifest.
  bool by_runtime_class = false;
};

/// Why a MIG request cannot be met.
struct MigMiss {
  enum class Cause : uint8_t { not_enabled, unavailable, unsupported };
  Cause cause;
  const Request* request;
  /// Completes "but ...".
  Evidence reason;
  std::string help;
  Doubts doubts{};
};

/// A pod that is marked `gpulint/serves`.
struct Server {
  Located<Strings> tenants;
  bool has_key = false;
  bool has_rate_limit = false;
};

/// The Kubernetes side of a workload.
struct PodWorkload {
  const Workload* workload = nullptr;
  std::shared_ptr<const Pod> pod;
  /// The id of the object that holds the template.
  std::string object{};
  /// Empty if unknown.
  std::string name_space{};
  /// It stands for the pods that a namespace with a GPU quota makes at run time.
  bool is_stand_in = false;

  std::vector<Access> accesses{};
  /// Set if it gets onto `bypassed` only by tolerating everything, or by naming a node.
  Evidence taint_bypass{};
  const Pool* bypassed = nullptr;
  std::optional<MigMiss> mig_miss{};
  /// The class or queue that gives it its priority.
  std::string priority_class{};
  bool has_default_memory_limit = false;
  bool has_ingress_policy = false;
  std::optional<Server> server{};

  /// Whether the rules about tenants' GPU pods apply.
  bool is_tenant_gpu_pod() const {
    return !workload->infrastructure && !is_stand_in && (workload->uses_gpu() || !accesses.empty());
  }
};

/// A job whose GPU pods are of use only together.
struct CoupledJob {
  const PodWorkload* member;
  int64_t pods = 0;
  Span pods_span{};
  /// Whether a gang scheduler or a queue admits it, and the size of the gang if that is stated.
  bool is_ganged = false;
  Located<std::optional<int64_t>> gang_size{};
};

/// A queue that lends or borrows GPUs.
struct Lender {
  std::string object;
  Span span;
  /// Set if lent GPUs cannot be taken back.
  Evidence no_reclaim{};
  Evidence borrower{};
  std::string help{};
};

struct Alert {
  std::string object;
  std::string name;
  Span span;
  /// Set if it can never fire.
  Evidence dead{};
  std::string help{};
};

struct Facts {
  /// One for each workload, in the same order.
  std::vector<PodWorkload> members{};
  Stack stack{};
  /// Sharing configs that the plugin would refuse, and settings that have no effect.
  std::vector<Fault> refused_configs{};
  std::vector<Fault> ignored_settings{};
  std::vector<CoupledJob> jobs{};
  std::vector<Lender> lenders{};
  /// Only alerts about GPUs.
  std::vector<Alert> alerts{};
  /// The namespaces of each tenant, as far as they are known.
  std::map<std::string, Strings> namespaces{};
};

}  // namespace gpulint::kubernetes
