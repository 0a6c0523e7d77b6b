// What `gpulint guard` says beside its policies.
#include <set>

#include "report/escape.hpp"
#include "report/proof.hpp"
#include "report/prose.hpp"

namespace gpulint::report {
namespace {

std::string cited_section(const std::string& title, const std::vector<Evidence>& links, const Context& context) {
  if (links.empty()) return "";
  std::string text = terminal_text(title) + '\n';
  for (const std::string& row : cited_lines(links, context.folder)) text += terminal_text("  " + row) + '\n';
  return text + '\n';
}

/// A dedicated pool keeps its owners. Any other keeps the side of the promise that the pair's tenant is not on.
bool may_stay_on_pool(const Tenant& tenant, const Cluster& cluster, const SeparationPromise& promise,
                      const PromisedPair& pair) {
  if (pair.pool->is_dedicated()) return !cluster.is_outsider(tenant, *pair.pool);
  const bool is_of_promised_domain = tenant.domain == promise.tenant->domain;
  if (pair.tenant == promise.tenant) return !is_of_promised_domain;
  return is_of_promised_domain;
}

/// The accounts that may stay on the pool, or else a word for them.
std::string accounts_to_allow(const ClusterModel& model, const SeparationPromise& promise, const PromisedPair& pair) {
  const Cluster& cluster = model.cluster;
  Strings accounts;
  for (const Tenant& tenant : cluster.tenants) {
    if (may_stay_on_pool(tenant, cluster, promise, pair)) append(accounts, slurm::accounts_of(model.slurm, tenant));
  }
  sort_unique(accounts);
  return accounts.empty() ? "ACCOUNTS" : join(accounts, ",");
}

}  // namespace

std::string guard_notes(const Guard& guard, const Context& context) {
  const ClusterProof& trial = guard.trial();
  std::string text = cited_section("The policies would refuse these pods:", guard.plan().refusals, context);
  text += cited_section("Mind also:", guard.plan().needs, context);
  if (!guard.stale().empty()) {
    text +=
        terminal_text("No longer needed, and to be deleted with their bindings: " + join(guard.stale(), ", ")) + "\n\n";
  }
  const std::string failures = failed_promises(trial, context);
  if (!failures.empty()) text += failures + '\n';
  const std::string result =
      format("With these policies, cluster {} keeps {}.", trial.model.cluster.name, held_of_all(trial));
  return text + terminal_text(result) + '\n';
}

std::string gate_notes(const ClusterProof& proof, const Context& context) {
  const slurm::Facts& facts = proof.model.slurm;
  std::vector<Evidence> gates;
  std::set<std::pair<const slurm::Partition*, const Pool*>> advised;
  for (const SeparationPromise& promise : proof.promises) {
    if (promise.gap != ProofGap::none) gates.push_back({promise.span(), gap_in_words(promise.gap)});
    for (const PromisedPair& pair : promise.pairs) {
      if (pair.verdict == Passage::closed) break;
      const std::optional<slurm::JobWitness> job = slurm::job_onto(facts, *pair.tenant, *pair.pool);
      if (!job || !advised.emplace(job->partition, pair.pool).second) continue;
      gates.push_back(
          {job->partition->span,
           format("to keep {} off pool {}, set AllowAccounts={} on partition {}, or take those nodes out of it",
                  pair.tenant->name, pair.pool->name, accounts_to_allow(proof.model, promise, pair),
                  job->partition->name)});
    }
  }
  const slurm::Switch& enforced = facts.controls.associations;
  if (!proof.holds() && !enforced.is_on()) {
    gates.push_back({enforced.span, "set AccountingStorageEnforce=associations, without which no account gate holds"});
  }
  return cited_section(format("Cluster {} is Slurm, where gates keep the promises:", proof.model.cluster.name), gates,
                       context);
}

}  // namespace gpulint::report
