// What a pod template says, apart from any cluster.
#pragma once

#include "model/pool.hpp"
#include "objects/object.hpp"

namespace gpulint::kubernetes {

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
struct Gap {
  std::string setting;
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
  /// Variables with a literal value, or with `$` for one that comes from elsewhere.
  Labels environment{};
  /// The ConfigMaps of its `envFrom`.
  std::vector<Located<std::string>> environment_sources{};
  Strings command{};
  Evidence privileged{};
  Span security_context{};
  std::vector<Gap> gaps{};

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

struct Pod {
  /// What tells it from the object's other templates.
  std::string role{};
  Span span{};
  Labels labels{};
  Labels annotations{};
  /// The labels and annotations of the object that holds the template.
  Labels owner_marks{};
  std::vector<Container> containers{};
  /// GPUs in the pod's own `resources`, where the API server takes none.
  std::vector<Amount> pod_level_amounts{};

  Selector node_selector{};
  /// Required node affinity: one of these must hold, if there are any.
  std::vector<Selector> affinity_terms{};
  std::vector<Toleration> tolerations{};
  std::vector<AntiAffinity> anti_affinity{};
  Located<std::string> node_name{};
  /// Where the scheduler put a live Pod.
  Located<std::string> running_on{};
  Located<std::string> runtime_class{};
  Located<std::string> priority_class{};
  Located<std::optional<int64_t>> priority{};
  Located<std::string> scheduler{};

  /// `hostPID`, `hostIPC` and `hostNetwork`, where true.
  std::vector<Located<std::string>> host_namespaces{};
  std::vector<Located<std::string>> host_paths{};
  std::vector<ClaimReference> claims{};

  Located<int64_t> replicas{1};
  /// As in rules/data/workload-kinds.tsv.
  std::string trait{};
  /// Set for a virtual machine.
  std::optional<Tier> machine_tier{};
  /// Helm values or a patch: what is absent may be stated elsewhere.
  bool partial = false;
  /// An operator builds the real pod, and may harden it.
  bool completed_elsewhere = false;

  /// A label or annotation of the template or of its owner.
  const Located<std::string>& mark(std::string_view key) const;
  /// Whether it has anything that a rule about GPUs can report. The screen parses at least every such pod.
  bool concerns_gpus() const;
};

Pod read_pod(const yaml::Node& metadata, const yaml::Node& spec);

}  // namespace gpulint::kubernetes
