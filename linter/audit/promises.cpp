// The policy's promises as `gpulint prove` judges them, each with a few lines of its proof.
#include "audit/steps.hpp"

namespace gpulint::audit {
namespace {

constexpr size_t most_cited_pairs = 3;

PromiseResult promise_result(const ClusterProof& proof, const SeparationPromise& promise) {
  PromiseResult result{
      &proof.model.cluster, {promise.pool, promise.tenant, promise.verdict, promise.gap}, promise.pairs.size()};
  for (const PromisedPair& pair : std::span(promise.pairs).first(std::min(result.pairs, most_cited_pairs))) {
    ProvenPair proven = proof.prove(pair);
    for (const Evidence& line : proven.evidence) {
      const auto is_same = [&](const Evidence& each) { return each.span == line.span; };
      if (!any_of(result.evidence, is_same)) result.evidence.push_back(line);
    }
    if (pair.verdict == Passage::closed) continue;
    proven.verdict = pair.verdict;
    result.failure = std::move(proven);
    break;
  }
  return result;
}

}  // namespace

void add_promises(Audit& audit) {
  Proof proof = prove(audit.session.model, audit.session.policy, "");
  for (const ClusterProof& cluster : proof.clusters) {
    for (const SeparationPromise& promise : cluster.promises) {
      audit.promises.push_back(promise_result(cluster, promise));
    }
    for (const std::string& each : cluster.model.cluster.assumptions) add_once(audit.assumptions, each);
  }
  sort_stably(audit.promises, [](const PromiseResult& left, const PromiseResult& right) {
    return left.promise.verdict > right.promise.verdict;
  });
  audit.unplaced_promises = std::move(proof.unplaced);
}

}  // namespace gpulint::audit
