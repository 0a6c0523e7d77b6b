#include "slurm/tenants.hpp"

namespace gpulint::slurm {
namespace {

using Names = std::map<std::string, Span>;

Strings lineage_of(const Facts& facts, const std::string& account) {
  return facts.accounts ? facts.accounts->lineage(account) : Strings{account};
}

Names known_accounts(const Facts& facts, const std::vector<Script>& scripts) {
  Names names;
  for (const Partition& partition : facts.config.partitions) {
    for (const AccessList* list : {&partition.allow_accounts, &partition.deny_accounts}) {
      for (const std::string& name : list->value) names.emplace(name, list->span);
    }
  }
  if (facts.accounts) {
    for (const auto& [name, record] : facts.accounts->accounts) names.emplace(name, record.span);
    // An account that only holds others submits nothing itself.
    for (const auto& [name, record] : facts.accounts->accounts) names.erase(record.parent);
    for (const Record& user : facts.accounts->users) names.emplace(user.parent, user.span);
  }
  for (const Script& script : scripts) names.emplace(script.account.value, script.account.span);
  std::erase_if(
      names, [](const auto& each) { return each.first.empty() || each.first == "root" || contains(each.first, "="); });
  return names;
}

/// Whether the tenant passes one kind of gate: surely, not at all, or unknown.
std::optional<bool> passes(const AccessList& allow, const AccessList& deny, const std::vector<Strings>& held) {
  if (allow.value.empty() && deny.value.empty()) return true;
  if (held.empty()) return allow.value.empty() ? std::optional(true) : std::nullopt;
  // An Allow list silences the Deny list of its kind.
  const Strings& list = allow.value.empty() ? deny.value : allow.value;
  return any_of(held, [&](const Strings& names) {
    return any_of(names, [&](const std::string& name) { return has(list, name); }) != allow.value.empty();
  });
}

}  // namespace

std::vector<Identity> find_tenants(const Facts& facts, const std::vector<Script>& scripts, const Policy& policy,
                                   Cluster& cluster, Diagnostics& diagnostics) {
  Names accounts = known_accounts(facts, scripts);
  Names groups;
  for (const Partition& partition : facts.config.partitions) {
    for (const std::string& name : partition.allow_groups.value) groups.emplace(name, partition.allow_groups.span);
  }
  groups.erase("root");
  std::map<std::string, Identity> identities;
  const auto identity_of = [&](const Tenant& tenant) -> Identity& {
    return identities
        .try_emplace(tenant.name, Identity{&cluster.tenants.try_emplace(tenant.name, tenant).first->second})
        .first->second;
  };
  for (const auto& [name, declared] : policy.tenants) {
    if (!declared.accounts.empty() || !declared.groups.empty()) identity_of(declared.tenant);
    for (const auto& [patterns, names] :
         {std::pair(&declared.accounts, &accounts), std::pair(&declared.groups, &groups)}) {
      for (const Pattern& each : *patterns) {
        if (each.is_literal()) names->emplace(each.text, each.span);
      }
    }
  }
  for (const auto& [name, span] : accounts) {
    const DeclaredTenant* owner = nullptr;
    for (const std::string& above : lineage_of(facts, name))
      owner = owner != nullptr ? owner : policy.claimant(&DeclaredTenant::accounts, above, diagnostics);
    identity_of(owner != nullptr ? owner->tenant : policy.tenant_of_its_own(&DeclaredTenant::accounts, {name, span}))
        .accounts.push_back(name);
  }
  for (const auto& [name, span] : groups) {
    const DeclaredTenant* owner = policy.claimant(&DeclaredTenant::groups, name, diagnostics);
    identity_of(owner != nullptr ? owner->tenant : policy.tenant_of_its_own(&DeclaredTenant::groups, {name, span}))
        .groups.push_back(name);
  }
  // Tenants that the policy puts in one domain are all there are; a lone account that a gate names is not.
  const bool all_declared =
      identities.size() > 1 && all_of(identities, [](const auto& each) { return each.second.tenant->declared; });
  const size_t known = cluster.count_domains();
  for (const char* name : known >= 2 || all_declared || cluster.pools.empty() ? std::vector<const char*>()
                          : known == 1                                        ? std::vector{"any other account"}
                                       : std::vector{"any account", "any other account"}) {
    identity_of({.name = name, .domain = name, .span = facts.config.span, .anonymous = true});
  }
  std::vector<Identity> all;
  all.reserve(identities.size());
  for (auto& [name, identity] : identities) all.push_back(std::move(identity));
  return all;
}

std::optional<Doubts> admits(const Facts& facts, const Partition& partition, const Identity& identity) {
  const std::optional<bool> recent = facts.config.is_at_least(23, 2);
  std::vector<Strings> accounts;
  std::vector<Strings> qos;
  const bool gates_qos = !partition.allow_qos.value.empty() || !partition.deny_qos.value.empty();
  for (const std::string& account : identity.accounts) {
    accounts.push_back(recent == false ? Strings{account} : lineage_of(facts, account));
    const std::optional<Strings> granted = facts.accounts && gates_qos ? facts.accounts->qos_of(account) : std::nullopt;
    for (const std::string& name : granted.value_or(Strings())) qos.push_back({name});
  }
  std::optional<bool> by_account = passes(partition.allow_accounts, partition.deny_accounts, accounts);
  const std::optional<bool> by_group =
      passes(partition.allow_groups, {},
             identity.groups.empty() ? std::vector<Strings>() : std::vector<Strings>{identity.groups});
  const std::optional<bool> by_qos =
      facts.controls.qos.is_off() ? true : passes(partition.allow_qos, partition.deny_qos, qos);
  const bool named_by_account = by_account == true && !partition.allow_accounts.value.empty();
  const bool named_by_group = by_group == true && !partition.allow_groups.value.empty();

  Doubts doubts = partition.doubts;
  // From 23.02 the account lists are skipped unless associations are enforced.
  if (by_account != true && facts.controls.associations.is_off() && recent != false) {
    by_account = true;
    doubts |= doubt_if(!recent, Doubt::recent_slurm) | facts.controls.associations.doubts;
  }
  if (by_account == false || by_group == false || by_qos == false) return std::nullopt;
  if (identity.tenant->anonymous)
    return by_account && by_group ? std::optional(doubts | Doubt::unknown_tenants) : std::nullopt;
  if (by_account && by_group && by_qos) return doubts;
  return doubts |
         (named_by_account || (named_by_group && by_account) ? Doubt::named_by_gate : Doubt::unknown_membership);
}

}  // namespace gpulint::slurm
