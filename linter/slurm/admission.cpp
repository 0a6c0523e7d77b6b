#include "slurm/admission.hpp"

namespace gpulint::slurm {
namespace {

enum class Passes : uint8_t { no, unknown, yes };

/// One kind of gate. Each entry of `held` is one way to submit, with all the names that it answers to; none means
/// that the tenant's names are unknown. An Allow list silences the Deny list of its kind.
Passes passes(const AccessList& allow, const AccessList& deny, const std::vector<Strings>& held) {
  const bool allows = !allow.value.empty();
  if (!allows && deny.value.empty()) return Passes::yes;
  if (held.empty()) return allows ? Passes::unknown : Passes::yes;
  const Strings& list = allows ? allow.value : deny.value;
  for (const Strings& names : held) {
    const bool is_listed = any_of(names, [&](const std::string& name) { return has(list, name); });
    if (is_listed == allows) return Passes::yes;
  }
  return Passes::no;
}

/// From 23.02 a list also names the accounts below those in it.
Passes passes_accounts(const Facts& facts, const Partition& partition, const Identity& identity) {
  const bool is_inherited = facts.config.may_be_at_least(23, 2);
  std::vector<Strings> held;
  held.reserve(identity.accounts.size());
  for (const std::string& account : identity.accounts) {
    held.push_back(is_inherited ? lineage_of(facts, account) : Strings{account});
  }
  const Passes by_known = passes(partition.allow_accounts, partition.deny_accounts, held);
  // An Allow list names all who pass, but an account that the input never names gets past any Deny list.
  const bool may_have_other = identity.has_unseen_accounts && partition.allow_accounts.value.empty();
  return by_known == Passes::no && may_have_other ? Passes::unknown : by_known;
}

Passes passes_groups(const Partition& partition, const Identity& identity) {
  std::vector<Strings> held;
  if (!identity.groups.empty()) held.push_back(identity.groups);
  return passes(partition.allow_groups, {}, held);
}

Passes passes_qos(const Facts& facts, const Partition& partition, const Identity& identity) {
  const bool has_gate = !partition.allow_qos.value.empty() || !partition.deny_qos.value.empty();
  if (!has_gate || facts.controls.qos.is_off()) return Passes::yes;
  std::vector<Strings> held;
  if (facts.accounts) {
    for (const std::string& account : identity.accounts) {
      for (const std::string& name : facts.accounts->qos_of(account).value_or(Strings())) held.push_back({name});
    }
  }
  return passes(partition.allow_qos, partition.deny_qos, held);
}

}  // namespace

std::string qos_to_enter(const Facts& facts, const Partition& partition, const std::string& account) {
  const Strings& allowed = partition.allow_qos.value;
  if (allowed.empty() && partition.deny_qos.value.empty()) return "";
  const Strings candidates = facts.accounts ? facts.accounts->qos_of(account).value_or(allowed) : allowed;
  for (const std::string& name : candidates) {
    if (passes(partition.allow_qos, partition.deny_qos, {{name}}) == Passes::yes) return name;
  }
  return "";
}

/// A job must pass the gates of accounts, groups and QOS. Where one is unknown, the tenant is still likely to pass if
/// another gate names it, since nobody lists a tenant in order to keep it out.
std::optional<Doubts> admits(const Facts& facts, const Partition& partition, const Identity& identity) {
  // Whoever can claim to be any user passes as one whom the gates admit.
  if (facts.controls.trusts_any_user.is_on()) {
    return partition.doubts | identity.doubts | facts.controls.trusts_any_user.doubts |
           doubt_if(identity.is_anonymous, Doubt::unknown_tenants);
  }
  Passes by_account = passes_accounts(facts, partition, identity);
  const Passes by_group = passes_groups(partition, identity);
  const Passes by_qos = passes_qos(facts, partition, identity);
  const bool is_account_named = by_account == Passes::yes && !partition.allow_accounts.value.empty();
  const bool is_group_named = by_group == Passes::yes && !partition.allow_groups.value.empty();
  Doubts doubts = partition.doubts | identity.doubts;

  // From 23.02 the account lists are skipped unless associations are enforced.
  const std::optional<bool> is_recent = facts.config.is_at_least(23, 2);
  if (by_account != Passes::yes && facts.controls.associations.is_off() && is_recent.value_or(true)) {
    by_account = Passes::yes;
    doubts |= doubt_if(!is_recent.has_value(), Doubt::recent_slurm) | facts.controls.associations.doubts;
  }

  const Passes by_all = std::min({by_account, by_group, by_qos});
  if (by_all == Passes::no) return std::nullopt;
  if (identity.is_anonymous) {
    if (by_account != Passes::yes || by_group != Passes::yes) return std::nullopt;
    return doubts | Doubt::unknown_tenants;
  }
  if (by_all == Passes::yes) return doubts;
  const bool is_named = is_account_named || (is_group_named && by_account == Passes::yes);
  const Span gate = partition.gate() != nullptr ? partition.gate()->span : partition.span;
  return doubts | Doubts(is_named ? Doubt::named_by_gate : Doubt::unknown_membership, gate);
}

}  // namespace gpulint::slurm
