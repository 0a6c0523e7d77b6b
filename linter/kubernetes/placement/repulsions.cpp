// Selectors are answered from an index, as sets of workloads, and each distinct term is answered once.
#include "kubernetes/placement/repulsions.hpp"

#include <set>

namespace gpulint::kubernetes {
namespace {

using Targets = std::shared_ptr<const WorkloadSet>;

/// Workloads by the values of one key.
class ValueIndex {
 public:
  explicit ValueIndex(size_t size) : all(size), size_(size) {}

  void add(const std::string& value, WorkloadId workload) {
    all.add(workload);
    by_value_[value].push_back(workload);
  }

  WorkloadSet with_any(const Strings& values) const {
    WorkloadSet some(size_);
    for (const std::string& value : values) {
      if (const auto* workloads = lookup(by_value_, value)) add_each(*workloads, some);
    }
    return some;
  }

  /// Those with a value that meets the requirement.
  WorkloadSet accepted_by(const Requirement& requirement) const {
    if (requirement.relation == Operator::in) return with_any(requirement.values);
    WorkloadSet some(size_);
    for (const auto& [value, workloads] : by_value_) {
      if (requirement.accepts(&value)) add_each(workloads, some);
    }
    return some;
  }

  WorkloadSet all;

 private:
  static void add_each(const std::vector<WorkloadId>& workloads, WorkloadSet& set) {
    for (const WorkloadId each : workloads) set.add(each);
  }

  size_t size_;
  std::map<std::string, std::vector<WorkloadId>> by_value_;
};

/// Answers label selectors over one set of labels for each workload.
class WorkloadLabels {
 public:
  explicit WorkloadLabels(std::vector<const Labels*> labels) : labels_(std::move(labels)) {}

  WorkloadSet select(const Selector& selector) {
    WorkloadSet chosen = WorkloadSet::all(labels_.size());
    for (const Requirement& each : selector) {
      const ValueIndex& index = index_of(each.key);
      const bool tests_presence = each.relation == Operator::exists || each.relation == Operator::does_not_exist;
      const WorkloadSet some = tests_presence ? index.all : index.with_any(each.values);
      if (each.accepts(nullptr)) {
        chosen.remove(some);
      } else {
        chosen.keep(some);
      }
    }
    return chosen;
  }

 private:
  const ValueIndex& index_of(const std::string& key) {
    if (const ValueIndex* known = lookup(by_key_, key)) return *known;
    ValueIndex& index = by_key_.try_emplace(key, labels_.size()).first->second;
    for (size_t number = 0; number < labels_.size(); ++number) {
      if (const auto* label = lookup(*labels_[number], key)) index.add(label->value, {number});
    }
    return index;
  }

  std::vector<const Labels*> labels_;
  std::map<std::string, ValueIndex> by_key_;
};

/// A pod that names its node is bound whatever runs there already.
bool skips_scheduler(const Submission& submission) {
  return submission.is_bound && !submission.pod.node_name.value.empty();
}

void add_anti_affinity(std::span<const SubmittedPod> pods, Cluster& cluster) {
  if (all_of(pods, [](const SubmittedPod& each) { return each.submission.pod.anti_affinity.empty(); })) return;
  std::vector<const Labels*> of_pods;
  std::vector<const Labels*> of_spaces;
  WorkloadSet scheduled(pods.size());
  for (const Workload& workload : cluster.workloads) {
    const SubmittedPod& each = pods[workload.index.number];
    of_pods.push_back(&each.submission.pod.labels);
    of_spaces.push_back(&each.space->labels);
    if (!skips_scheduler(each.submission)) scheduled.add(workload.index);
  }
  WorkloadLabels pod_labels(std::move(of_pods));
  WorkloadLabels space_labels(std::move(of_spaces));
  std::map<std::string, Targets> known;
  const auto targets_of = [&](const AntiAffinity& term, const Pod& pod) {
    const bool is_for_own_namespace = term.namespaces.empty() && !term.namespace_selector;
    const Strings listed = is_for_own_namespace ? Strings{pod.name_space()} : term.namespaces;
    const std::string selected = term.namespace_selector ? "+" + selector_text(*term.namespace_selector) : "";
    Targets& targets = known[format("{}|{}|{}", selector_text(term.pods), join(listed, " "), selected)];
    if (targets) return targets;
    const Requirement is_listed{std::string(dynamic::namespace_name_label), Operator::in, listed};
    WorkloadSet chosen = space_labels.select({is_listed});
    if (term.namespace_selector) chosen.add(space_labels.select(*term.namespace_selector));
    chosen.keep(pod_labels.select(term.pods));
    chosen.keep(scheduled);
    targets = std::make_shared<const WorkloadSet>(std::move(chosen));
    return targets;
  };
  for (Workload& workload : cluster.workloads) {
    if (!scheduled.has(workload.index)) continue;
    const Pod& pod = pods[workload.index.number].submission.pod;
    for (const AntiAffinity& term : pod.anti_affinity) {
      const Evidence source{term.span, format("the anti-affinity of {} keeps them off one node", workload.title)};
      workload.repulsions.push_back(
          {Repulsion::Cause::anti_affinity, targets_of(term, pod), source, term.topology_key});
    }
  }
}

/// The requirement, widened to take in the like requirement of every other alternative; nothing if one has none.
std::optional<Requirement> in_every_alternative(Requirement joined, std::span<const SchedulingAlternative> others) {
  for (const SchedulingAlternative& other : others) {
    const Requirement* same = first_where(other.needs, [&](const Requirement& each) {
      return each.key == joined.key && each.relation == joined.relation && each.doubts.empty();
    });
    if (same == nullptr || (joined.relation != Operator::in && same->values != joined.values)) return std::nullopt;
    if (joined.relation == Operator::in) append(joined.values, same->values);
  }
  sort_unique(joined.values);
  return joined;
}

/// What a pod surely requires of a node's labels, whichever alternative it takes.
Selector common_requirements(const Submission& submission) {
  const std::span<const SchedulingAlternative> all = submission.alternatives;
  if (all.empty()) return {};
  Selector common;
  for (const Requirement& first : all[0].needs) {
    if (!first.doubts.empty()) continue;
    if (std::optional<Requirement> joined = in_every_alternative(first, all.subspan(1))) common.push_back(*joined);
  }
  return common;
}

/// Who requires what of one label.
struct LabelDemands {
  /// Those that need it to be there.
  WorkloadSet present;
  /// Those that list the values that it may have.
  ValueIndex listed;

  explicit LabelDemands(size_t size) : present(size), listed(size) {}

  /// Those whose own demand no node can meet together with this one.
  WorkloadSet clashing_with(const Requirement& requirement) const {
    if (requirement.relation == Operator::does_not_exist) return present;
    WorkloadSet clashing = listed.all;
    clashing.remove(listed.accepted_by(requirement));
    return clashing;
  }
};

/// No node can carry two values of one label, or both have it and lack it.
void add_contradictions(std::span<const SubmittedPod> pods, Cluster& cluster) {
  std::vector<Selector> required;
  std::map<std::string, LabelDemands> demands;
  for (const Workload& workload : cluster.workloads) {
    required.push_back(common_requirements(pods[workload.index.number].submission));
    for (const Requirement& each : required.back()) {
      if (each.accepts(nullptr)) continue;
      LabelDemands& on_label = demands.try_emplace(each.key, pods.size()).first->second;
      on_label.present.add(workload.index);
      if (each.relation != Operator::in) continue;
      for (const std::string& value : each.values) on_label.listed.add(value, workload.index);
    }
  }
  std::map<std::string, Targets> known;
  for (Workload& workload : cluster.workloads) {
    for (const Requirement& each : required[workload.index.number]) {
      const LabelDemands* on_label = lookup(demands, each.key);
      if (each.relation == Operator::exists || on_label == nullptr) continue;
      Targets& targets = known[each.text()];
      if (!targets) targets = std::make_shared<const WorkloadSet>(on_label->clashing_with(each));
      const std::string why =
          format("{} selects {}, and no node can match the other's selector too", workload.title, each.text());
      workload.repulsions.push_back({Repulsion::Cause::contradicting_selectors, targets, {each.span, why}});
    }
  }
}

}  // namespace

void add_repulsions(std::span<const SubmittedPod> pods, Cluster& cluster) {
  add_anti_affinity(pods, cluster);
  // Where every label of every node is known, contradicting selectors already lead to different pools.
  const auto is_unsure = [&](const Reach& each) {
    return cluster.pools[each.pool].nodes.empty() || each.doubts.has(Doubt::run_time_labels);
  };
  std::set<const void*> seen;
  const auto has_unsure_reach = [&](const Workload& each) {
    return seen.insert(each.reach.identity()).second && any_of(each.reach, is_unsure);
  };
  if (any_of(cluster.workloads, has_unsure_reach)) add_contradictions(pods, cluster);
}

}  // namespace gpulint::kubernetes
