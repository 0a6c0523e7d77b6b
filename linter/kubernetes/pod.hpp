// What a pod template says, apart from any cluster.
#pragma once

#include "catalog/kinds.hpp"
#include "model/workload.hpp"
#include "objects/object.hpp"

namespace gpulint::kubernetes {

using catalog::PodTrait;

/// Where a pod's spec holds the terms of its required node affinity.
constexpr std::string_view required_terms_path =
    "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

/// An entry under `limits` or `requests` that concerns GPUs.
struct Amount {
  std::string resource;
  std::string text;
  /// Unknown for a placeholder, and for what is no quantity.
  std::optional<double> value;
  Span key_span;
  Span span;
  bool is_limit = true;
  Doubts doubts{};
};

/// A hardening setting that a container lacks.
struct MissingSetting {
  /// The field, and what to write.
  const char* field;
  const char* setting;
  /// The value that undoes it, or the place where it has no effect; nowhere if it is just absent.
  Span span{};
  bool misplaced = false;
};

struct Container {
  enum class Phase : uint8_t { main, init, sidecar };

  std::string name;
  Span span{};
  Phase phase = Phase::main;
  Located<std::string> image{};
  std::vector<Amount> amounts{};
  bool has_memory_limit = false;
  /// It names CPU or memory, which keeps its pod from being BestEffort.
  bool asks_for_compute = false;
  /// The variables that rules read. One whose value comes from elsewhere is unknown.
  Labels environment{};
  /// The ConfigMaps of its `envFrom`.
  std::vector<Located<std::string>> environment_sources{};
  Strings command{};
  /// By `privileged: true`, which is the full form, or by a capability that gives as much in the end.
  Evidence privileged{};
  bool is_fully_privileged = false;
  Span security_context{};
  std::vector<MissingSetting> missing_settings{};

  /// The limit of this resource, or else its request.
  const Amount* amount(std::string_view resource) const;
};

/// A required pod anti-affinity term.
struct AntiAffinity {
  Selector pods;
  Strings namespaces;
  std::optional<Selector> namespace_selector;
  std::string topology_key;
  Span span;
};

struct ClaimReference {
  std::string name;
  bool is_template = false;
  Span span{};
};

/// Where a pod comes from. Admission changes none of it.
struct PodOrigin {
  WorkloadName name{};
  WorkloadSource source = WorkloadSource::written;
  /// The object of the inventory that holds the template; null for a possible pod.
  const Object* holder = nullptr;
  Span span{};
  /// The labels and annotations of the holder.
  Labels holder_marks{};
  /// The spec before admission.
  yaml::Node spec{};

  Located<int64_t> replicas{1};
  PodTrait trait = PodTrait::none;
  /// Set for a virtual machine.
  std::optional<Tier> machine_tier{};
  /// Helm values or a patch: what is absent may be stated elsewhere.
  bool partial = false;
  /// Set if it asks for GPUs under a chart's own key, which is only taken for a request.
  Span guessed_key{};
  /// An operator builds the real pod, and may harden it.
  bool completed_elsewhere = false;

  /// The nodes on which a dump shows it running.
  std::vector<Located<std::string>> running_on{};
  /// A live Pod that has a node: its spec is what admission made of it.
  bool is_admitted = false;
  /// Such a Pod with no controller, which stays on its node.
  bool is_settled = false;
  /// A possible pod whose `nodeName` is that of whichever node it is tried on.
  bool names_any_node = false;
  /// For a possible pod: it stands for whatever RBAC lets people create in its namespace.
  bool is_self_service = false;
};

struct Pod {
  PodOrigin origin{};
  Labels labels{};
  Labels annotations{};

  /// The fields below are all read from this, by `set_spec`.
  yaml::Node spec{};
  std::vector<Container> containers{};
  /// GPUs in the pod's own `resources`, where the API server takes none.
  std::vector<Amount> pod_level_amounts{};

  Selector node_selector{};
  /// Required node affinity: one of these must hold, if there are any.
  std::vector<Selector> affinity_terms{};
  std::vector<Toleration> tolerations{};
  std::vector<AntiAffinity> anti_affinity{};
  /// Empty for a placeholder.
  Located<std::string> node_name{};
  Located<std::string> runtime_class{};
  Located<std::string> priority_class{};
  Located<std::optional<int64_t>> priority{};
  Located<std::string> scheduler{};

  /// `hostPID`, `hostIPC` and `hostNetwork`, where true.
  std::vector<Located<std::string>> host_namespaces{};
  std::vector<Located<std::string>> host_paths{};
  std::vector<ClaimReference> claims{};

  void set_spec(yaml::Node tree);

  /// Empty if unknown.
  const std::string& name_space() const { return origin.name.scope; }
  /// How a sentence names it: "Deployment chat".
  std::string title() const;
  /// A label or annotation of the template or of its holder.
  const Located<std::string>& mark(std::string_view key) const;
  /// Whether it names a GPU resource, a claim or a share.
  bool asks_for_gpus() const;
  /// Whether an annotation asks KAI or Run:ai for part of a GPU.
  bool asks_for_fraction() const;
  /// The first container that is privileged, or has a capability that gives as much; null if there is none.
  const Container* privileged_container() const;
};

Pod read_pod(const yaml::Node& metadata, const yaml::Node& spec);
/// The same for a pod that is in no file, and that someone could send to this namespace.
Pod read_possible_pod(const std::string& name_space, const yaml::Node& metadata, const yaml::Node& spec);

/// Equal for selectors that have the same requirements in the same order.
std::string selector_text(const Selector& selector);

}  // namespace gpulint::kubernetes
