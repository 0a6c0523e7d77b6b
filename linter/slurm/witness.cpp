#include "slurm/witness.hpp"

#include "slurm/admission.hpp"

namespace gpulint::slurm {
namespace {

JobOptions options_for(const Facts& facts, const Partition& partition, const std::string& account, const Pool& pool) {
  JobOptions options{{"partition", partition.name}};
  if (!account.empty()) options.emplace_back("account", account);
  if (const std::string qos = qos_to_enter(facts, partition, account); !qos.empty()) options.emplace_back("qos", qos);
  if (!pool.offers.empty()) options.emplace_back("gres", format("{}:1", after(pool.offers[0].resource, "/")));
  if (partition.pools.size() > 1 && !pool.nodes.empty()) options.emplace_back("nodelist", pool.nodes[0]);
  return options;
}

}  // namespace

std::vector<const Partition*> partitions_holding(const Facts& facts, const Pool& pool) {
  std::vector<const Partition*> found;
  for (const Partition& partition : facts.config.partitions) {
    if (partition.usable && partition.holds(pool.index)) found.push_back(&partition);
  }
  return found;
}

const Strings& accounts_of(const Facts& facts, const Tenant& tenant) {
  return facts.identities[tenant.index.number].accounts;
}

std::optional<JobWitness> job_onto(const Facts& facts, const Tenant& tenant, const Pool& pool) {
  const Identity& identity = facts.identities[tenant.index.number];
  const Strings accounts = identity.accounts.empty() ? Strings{""} : identity.accounts;
  std::optional<JobWitness> best;
  Doubts least;
  for (const Partition* partition : partitions_holding(facts, pool)) {
    for (const std::string& account : accounts) {
      Identity narrowed = identity;
      if (!account.empty()) narrowed.accounts = {account};
      const std::optional<Doubts> doubts = admits(facts, *partition, narrowed);
      if (!doubts || (best && !doubts->firmer_than(least))) continue;
      best = {partition, options_for(facts, *partition, account, pool)};
      least = *doubts;
    }
  }
  return best;
}

std::vector<Evidence> gates_of(const Facts& facts, const Partition& partition) {
  std::vector<Evidence> lines;
  const auto add = [&](const AccessList& list, const char* effect) {
    if (list.value.empty()) return;
    lines.push_back({list.span, format("partition {} {} {}", partition.name, effect, prose_list(list.value, 3))});
  };
  add(partition.allow_accounts, "admits only the accounts");
  if (partition.allow_accounts.value.empty()) add(partition.deny_accounts, "refuses only the accounts");
  const Switch& enforced = facts.controls.associations;
  if (!lines.empty() && enforced.is_off() && facts.config.may_be_at_least(23, 2)) {
    lines.push_back({enforced.span, "that list is skipped, since AccountingStorageEnforce lacks `associations`"});
  }
  add(partition.allow_groups, "admits only the groups");
  add(partition.allow_qos, "admits only the QOS");
  if (partition.allow_qos.value.empty()) add(partition.deny_qos, "refuses only the QOS");
  if (!lines.empty() && facts.controls.trusts_any_user.is_on()) {
    lines.push_back({facts.controls.trusts_any_user.span, "with auth/none anyone can submit as any user"});
  }
  if (lines.empty()) lines.push_back({partition.span, format("partition {} has no gate", partition.name)});
  return lines;
}

}  // namespace gpulint::slurm
