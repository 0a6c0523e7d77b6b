#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/proof.hpp"

namespace gpulint::cli {
namespace {

/// Leaves the clusters that have promises and, if one is named, that name. At most one of them is Kubernetes.
Proof narrowed_to(const Proof& proof, const std::string& name) {
  Proof narrowed{.unplaced = name.empty() ? proof.unplaced : std::vector<Evidence>()};
  Strings known;
  Strings kubernetes_names;
  for (const ClusterProof& each : proof.clusters) {
    const Cluster& cluster = each.model.cluster;
    known.push_back(cluster.name);
    if (each.promises.empty() || (!name.empty() && cluster.name != name)) continue;
    narrowed.clusters.push_back(each);
    if (cluster.scheduler == Scheduler::kubernetes) kubernetes_names.push_back(cluster.name);
  }
  if (!name.empty() && !has(known, name)) {
    throw UsageError(
        format("no cluster is called `{}`; the input has {}", name, known.empty() ? "none" : prose_list(known)));
  }
  if (kubernetes_names.size() > 1) {
    throw UsageError(format("{} each have promises; choose one with --cluster", prose_list(kubernetes_names)));
  }
  return narrowed;
}

}  // namespace

ExitStatus run_guard(const Options& options, Input& input) {
  const Reading& reading = input.read(options);
  reading.refuse_to_overwrite(options.output, guard_mark);
  // Policies made from part of the input could shut a tenant out of its own pool.
  if (reading.report_problems() == trouble) return trouble;
  const Proof proof = narrowed_to(prove(reading.model(), reading.policy(), ""), options.cluster);
  if (!proof.has_promises()) tell(report::how_to_promise);
  if (!proof.unplaced.empty()) tell(report::proof_text({.unplaced = proof.unplaced}, {}, reading.context()));
  bool holds = proof.unplaced.empty();
  for (const ClusterProof& each : proof.clusters) {
    if (each.model.cluster.scheduler == Scheduler::slurm) {
      tell(report::gate_notes(each, reading.context()));
      holds = holds && each.holds();
      continue;
    }
    const Guard guard(reading.model(), each.model, reading.policy(), reading.session_options.model.threads);
    write_output(options.output, guard.text());
    tell(report::guard_notes(guard, reading.context()));
    holds = holds && guard.trial().holds();
  }
  return holds ? clean : found;
}

}  // namespace gpulint::cli
