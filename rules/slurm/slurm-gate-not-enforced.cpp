#include "rules/fixes.hpp"

namespace gpulint {
namespace {

void check_ignored_deny(const slurm::Partition& partition, const slurm::AccessList& allow,
                        const slurm::AccessList& deny, const char* kind, Findings& findings) {
  if (allow.value.empty() || deny.value.empty()) return;
  const std::string* both = first_where(deny.value, [&](const std::string& name) { return has(allow.value, name); });
  findings.add(partition.id(), partition.doubts)
      .about(format("Deny{}", kind))
      .rated(Severity::warning, both == nullptr)
      .at(deny.span, "Deny{0} on partition {1} is ignored, because Allow{0} is set", kind, partition.name)
      .because(allow.span, "only this list counts")
      .harm("{}", both != nullptr ? *both + " is in both lists, and gets in" : "whatever the Allow list covers gets in")
      .help("keep one of the two lists");
}

void check_account_gate(const slurm::Facts& facts, const slurm::Partition& partition, Findings& findings) {
  const slurm::Switch& associations = facts.controls.associations;
  const slurm::AccessList& list =
      partition.allow_accounts.value.empty() ? partition.deny_accounts : partition.allow_accounts;
  if (list.value.empty() || !associations.is_off()) return;
  const std::optional<bool> is_recent = facts.config.is_at_least(23, 2);
  const bool is_old = !is_recent.value_or(true);
  findings
      .add(partition.id(),
           partition.doubts | associations.doubts | doubt_if(!is_recent.has_value(), Doubt::recent_slurm))
      .about("accounts")
      .rated(Severity::note, is_old)
      .at(list.span,
          "from Slurm 23.02 the account list of partition {} is skipped, since associations are not enforced",
          partition.name)
      .because(facts.config.settings.span("accountingstorageenforce"), "this lacks `associations`")
      .harm("{}", is_old ? "after an upgrade every account gets in" : "every account gets in")
      .help("add `associations` to AccountingStorageEnforce")
      .fixed_by(slurm_enforcement(facts, "associations"));
}

void check_qos_gate(const slurm::Facts& facts, const slurm::Partition& partition, Findings& findings) {
  const slurm::AccessList& list = partition.allow_qos.value.empty() ? partition.deny_qos : partition.allow_qos;
  if (list.value.empty() || !facts.controls.qos.is_off()) return;
  findings.add(partition.id(), partition.doubts | facts.controls.qos.doubts)
      .about("qos")
      .at(list.span, "the QOS list of partition {} keeps nobody out, since QOS are not enforced", partition.name)
      .because(facts.config.settings.span("accountingstorageenforce"), "this lacks `qos`")
      .harm("any user can claim a QOS that was never granted")
      .help("add `qos` to AccountingStorageEnforce")
      .fixed_by(slurm_enforcement(facts, "qos"));
}

void check_authentication(const slurm::Facts& facts, Findings& findings) {
  const slurm::Switch& trusting = facts.controls.trusts_any_user;
  const slurm::Partition* gated = first_where(facts.config.partitions, [](const slurm::Partition& each) {
    return each.serves_gpus() && each.gate() != nullptr;
  });
  if (!trusting.is_on() || gated == nullptr) return;
  findings.add(facts.config.id(), trusting.doubts)
      .about("authentication")
      .at(trusting.span, "with auth/none anyone can claim to be any user, so no partition's gate holds")
      .because(gated->gate()->span, "the gate of partition {}", gated->name)
      .harm("whoever can reach the controller runs under any account, or as root")
      .help("set AuthType=auth/munge, or auth/slurm");
}

void check_qos_preemption(const slurm::Facts& facts, Findings& findings) {
  const slurm::Controls& controls = facts.controls;
  if (!facts.has_gpus || !controls.preempts_by_qos.is_on() || !controls.qos.is_off()) return;
  findings.add(facts.config.id(), controls.qos.doubts | controls.preempts_by_qos.doubts)
      .about("preemption")
      .at(controls.preempts_by_qos.span, "preemption goes by QOS, but QOS are not enforced")
      .harm("any user can claim the QOS that preempts the others")
      .help("add `qos` to AccountingStorageEnforce")
      .fixed_by(slurm_enforcement(facts, "qos"));
}

}  // namespace

void slurm_gate_not_enforced(const Scope& scope, Findings& findings) {
  const slurm::Config& config = scope.slurm.config;
  const slurm::Controls& controls = scope.slurm.controls;
  for (const slurm::Partition& partition : config.partitions) {
    if (!partition.serves_gpus() || partition.gate() == nullptr) continue;
    findings.examined(partition.id(), partition.gate()->span,
                      controls.associations.on ? "" : "AccountingStorageEnforce is not in the input");
    check_ignored_deny(partition, partition.allow_accounts, partition.deny_accounts, "Accounts", findings);
    check_ignored_deny(partition, partition.allow_qos, partition.deny_qos, "Qos", findings);
    check_account_gate(scope.slurm, partition, findings);
    check_qos_gate(scope.slurm, partition, findings);
  }
  check_authentication(scope.slurm, findings);
  check_qos_preemption(scope.slurm, findings);
}

}  // namespace gpulint
