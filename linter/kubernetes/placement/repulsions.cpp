// Selectors are answered from an index, as sets of workloads, and each distinct term is answered once.
#include "kubernetes/placement/scheduler.hpp"

namespace gpulint::kubernetes {
namespace {

using Targets = std::shared_ptr<const WorkloadSet>;

/// Workloads by the values of one key.
class ValueIndex {
 public:
  explicit ValueIndex(size_t size) : all(size), size_(size) {}

  void add(const std::string& value, size_t workload) {
    all.add(workload);
    by_value_[value].push_back(workload);
  }

  WorkloadSet with_any(const Strings& values) const {
    WorkloadSet some(size_);
    for (const std::string& value : values) {
      if (const auto* workloads = lookup(by_value_, value))
        std::for_each(workloads->begin(), workloads->end(), [&](size_t each) { some.add(each); });
    }
    return some;
  }

  WorkloadSet all;

 private:
  size_t size_;
  std::map<std::string, std::vector<size_t>> by_value_;
};

class LabelIndex {
 public:
  explicit LabelIndex(std::vector<const Labels*> labels) : labels_(std::move(labels)) {}

  WorkloadSet select(const Selector& selector) {
    WorkloadSet chosen(labels_.size(), true);
    for (const Requirement& each : selector) {
      const auto [index, is_new] = by_key_.try_emplace(each.key, labels_.size());
      for (size_t i = 0; is_new && i < labels_.size(); ++i) {
        if (const auto* value = lookup(*labels_[i], each.key)) index->second.add(value->value, i);
      }
      const bool by_value = each.relation != Operator::exists && each.relation != Operator::does_not_exist;
      const WorkloadSet some = by_value ? index->second.with_any(each.values) : index->second.all;
      each.accepts(nullptr) ? chosen.remove(some) : chosen.keep(some);
    }
    return chosen;
  }

 private:
  std::vector<const Labels*> labels_;
  std::map<std::string, ValueIndex> by_key_;
};

std::string selector_text(const Selector& selector) {
  std::string text;
  for (const Requirement& each : selector) text += each.text() + "\n";
  return text;
}

void add_anti_affinity(Cluster& cluster, const std::vector<PodWorkload>& members,
                       const std::vector<Constraints>& constraints, Tenancy& tenancy) {
  if (all_of(members, [](const PodWorkload& each) { return each.pod->anti_affinity.empty(); })) return;
  std::vector<const Labels*> pod_labels;
  std::vector<const Labels*> namespace_labels;
  // A pod that names its node is bound whatever runs there already.
  const auto skips_scheduler = [&](size_t i) {
    return constraints[i].bound && !members[i].pod->node_name.value.empty();
  };
  WorkloadSet scheduled(members.size());
  for (size_t i = 0; i < members.size(); ++i) {
    pod_labels.push_back(&members[i].pod->labels);
    namespace_labels.push_back(&tenancy.name_space(members[i].name_space).labels);
    if (!skips_scheduler(i)) scheduled.add(i);
  }
  LabelIndex pods(std::move(pod_labels));
  LabelIndex spaces(std::move(namespace_labels));
  std::map<std::string, Targets> known;
  for (size_t i = 0; i < members.size(); ++i) {
    for (const AntiAffinity& term :
         skips_scheduler(i) ? std::span<const AntiAffinity>() : members[i].pod->anti_affinity) {
      const Strings listed =
          term.namespaces.empty() && !term.namespace_selector ? Strings{members[i].name_space} : term.namespaces;
      Targets& targets = known[format("{}|{}|{}", selector_text(term.pods), join(listed, " "),
                                      term.namespace_selector ? "+" + selector_text(*term.namespace_selector) : "")];
      if (!targets) {
        WorkloadSet chosen = spaces.select({{"kubernetes.io/metadata.name", Operator::in, listed}});
        if (term.namespace_selector) chosen.add(spaces.select(*term.namespace_selector));
        chosen.keep(pods.select(term.pods));
        chosen.keep(scheduled);
        targets = std::make_shared<const WorkloadSet>(std::move(chosen));
      }
      cluster.workloads[i].repulsions.push_back(
          {targets,
           {term.span, format("the anti-affinity of {} keeps them off one node", cluster.workloads[i].title)},
           term.topology_key});
    }
  }
}

/// What every way of a workload requires of one label.
std::vector<Requirement> common_requirements(const Constraints& constraints) {
  std::vector<Requirement> common;
  for (const Requirement& first : constraints.ways.empty() ? Selector() : constraints.ways[0].needs) {
    Requirement joined = first;
    const bool in_all =
        first.doubts.empty() &&
        std::all_of(constraints.ways.begin() + 1, constraints.ways.end(), [&](const SchedulingAlternative& way) {
          const Requirement* same = first_where(way.needs, [&](const Requirement& each) {
            return each.key == first.key && each.relation == first.relation && each.doubts.empty();
          });
          if (same != nullptr && first.relation == Operator::in) append(joined.values, same->values);
          return same != nullptr && (first.relation == Operator::in || same->values == first.values);
        });
    sort_unique(joined.values);
    if (in_all) common.push_back(std::move(joined));
  }
  return common;
}

/// No node can carry two values of one label, or both have it and lack it.
void add_contradictions(Cluster& cluster, const std::vector<Constraints>& constraints) {
  const size_t size = constraints.size();
  std::vector<std::vector<Requirement>> required;
  std::map<std::string, ValueIndex> allowed;
  std::map<std::string, WorkloadSet> present;
  for (size_t i = 0; i < size; ++i) {
    for (const Requirement& each : required.emplace_back(common_requirements(constraints[i]))) {
      if (!each.accepts(nullptr)) present.try_emplace(each.key, size).first->second.add(i);
      for (const std::string& value : each.relation == Operator::in ? each.values : Strings())
        allowed.try_emplace(each.key, size).first->second.add(value, i);
    }
  }
  std::map<std::string, Targets> known;
  for (size_t i = 0; i < size; ++i) {
    for (const Requirement& each : required[i]) {
      if (each.relation == Operator::exists || !present.contains(each.key)) continue;
      Targets& targets = known[each.text()];
      if (!targets) {
        const ValueIndex& values = allowed.try_emplace(each.key, size).first->second;
        WorkloadSet clashing = each.relation == Operator::does_not_exist ? present.at(each.key)
                               : each.relation == Operator::in           ? values.all
                                                                         : WorkloadSet(size);
        if (each.relation == Operator::in) clashing.remove(values.with_any(each.values));
        for (size_t other = 0; other < size && each.relation != Operator::in; ++other) {
          const auto is_ruled_out = [&](const Requirement& theirs) {
            return theirs.key == each.key && theirs.relation == Operator::in &&
                   !any_of(theirs.values, [&](const std::string& value) { return each.accepts(&value); });
          };
          if (values.all.has(other) && any_of(required[other], is_ruled_out)) clashing.add(other);
        }
        targets = std::make_shared<const WorkloadSet>(std::move(clashing));
      }
      cluster.workloads[i].repulsions.push_back(
          {targets,
           {each.span, format("{} selects {}, and no node can match the other's selector too",
                              cluster.workloads[i].title, each.text())}});
    }
  }
}

}  // namespace

void add_repulsions(Cluster& cluster, const std::vector<PodWorkload>& members,
                    const std::vector<Constraints>& constraints, Tenancy& tenancy) {
  add_anti_affinity(cluster, members, constraints, tenancy);
  // Where every label of every node is known, contradicting selectors already lead to different pools.
  const auto is_unsure = [](const Reach& each) {
    return each.pool->nodes.empty() || each.doubts.has(Doubt::run_time_labels);
  };
  if (any_of(cluster.workloads, [&](const Workload& each) { return any_of(each.reach, is_unsure); }))
    add_contradictions(cluster, constraints);
}

}  // namespace gpulint::kubernetes
