// Works out what each tenant could submit, once for each class of namespaces that admission treats alike.
#pragma once

#include "kubernetes/cluster.hpp"
#include "kubernetes/proof/answer.hpp"
#include "kubernetes/submissions.hpp"

namespace gpulint::kubernetes {

class Prover {
 public:
  /// It sorts the tenants' namespaces into classes. A tenant that has none is given one without a name.
  Prover(const Platform& platform, Roster& roster, std::span<const SubmittedPod> pods, Cluster& cluster);

  void add_tests(NodeTests& tests) const;
  /// Runs the searches. It is false if they read node labels by which these pools were not grouped; those are then in
  /// `tests`, and the pools must be made again.
  bool search(const Pools& pools, NodeTests& tests, unsigned threads);
  /// Gives each space of each tenant its probes, and the facts their witnesses.
  void record(const Pools& pools, Placer& placer, BuiltCluster& built);

  /// Where a pod can land, given where it would as it stands. One that is not wholly known may be refused by a policy
  /// or may be made to pass it, so the searches have the last word.
  SharedList<Reach> reach_of(const SubmittedPod& pod, const SharedList<Reach>& as_it_stands) const;

 private:
  struct Class {
    Question question;
    /// Empty if it is searched.
    FixedProbes probes{};
    Possibilities answer{};

    bool is_searched() const { return probes.empty(); }
  };

  /// The number of the namespace's class, which is added if it is new.
  size_t classify(const Tenant& tenant, const Namespace& space);

  const Platform& platform_;
  std::vector<Class> classes_;
  std::map<std::string, size_t> by_key_;
  /// The namespace that each space of each tenant is taken for, and its class, in the cluster's order.
  std::vector<std::pair<const Namespace*, size_t>> members_;
  /// By a namespace of which the tenant is the owner.
  std::map<const Namespace*, size_t> by_namespace_;
};

}  // namespace gpulint::kubernetes
