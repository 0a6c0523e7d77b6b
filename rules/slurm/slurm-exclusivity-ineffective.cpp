#include "rules/fixes.hpp"

namespace gpulint {
namespace {

/// For a partition that turns out not to be exclusive.
void check_exclusive_user(const slurm::Partition& partition, Findings& findings) {
  const auto add = [&]() -> Fault& {
    return findings.add(partition.id(), partition.doubts).harm("different users share its GPU nodes");
  };
  if (partition.settings.boolean("exclusiveuser") == true) {
    add()
        .at(partition.span, "partition {} sets ExclusiveUser, but Exclusive= cancels it", partition.name)
        .because(partition.exclusivity.span, "this has the last word")
        .help("write Exclusive=USER");
  } else if (partition.lost_exclusive_user) {
    add()
        .at(partition.span, "partition {} does not inherit ExclusiveUser from the DEFAULT line", partition.name)
        .because(partition.lost_exclusive_user, "Slurm accepts this, and passes it to no partition")
        .help("repeat ExclusiveUser=YES on this line")
        .fixed_by(partition_setting(partition, "ExclusiveUser", "YES"));
  }
}

void report_mcs_flaw(const slurm::Config& config, const slurm::Controls& controls, Findings& findings) {
  Fault& fault = findings.add(config.id(), controls.mcs.doubts)
                     .about("mcs")
                     .rated(Severity::warning)
                     .at(controls.mcs_separates.span, "MCS {}", controls.mcs_flaw)
                     .because(controls.mcs.span, "the plugin is chosen here")
                     .harm("jobs of different tenants still share GPU nodes")
                     .help("set MCSParameters=enforced,select, with mcs/account, mcs/group or mcs/user");
  // Other parameters, such as a list of groups, are the site's to keep.
  const auto is_replaced = [](const std::string& each) {
    return is_one_of(each, {"ondemand", "enforced"}) || each.ends_with("select");
  };
  if (all_of(config.settings.list("mcsparameters"), is_replaced)) {
    fault.fixed_by(slurm_setting(config, "MCSParameters", "enforced,select"));
  }
}

}  // namespace

void slurm_exclusivity_ineffective(const Scope& scope, Findings& findings) {
  const slurm::Controls& controls = scope.slurm.controls;
  bool shares_nodes = false;
  for (const slurm::Partition& partition : scope.slurm.config.partitions) {
    if (!partition.serves_gpus()) continue;
    const bool is_exclusive =
        partition.exclusivity.value != slurm::Partition::Exclusivity::none && partition.exclusivity_doubts.empty();
    if (is_exclusive || partition.lost_exclusive_user) {
      findings.examined(partition.id(), partition.exclusivity.span.otherwise(partition.span));
    }
    if (is_exclusive) continue;
    shares_nodes = true;
    check_exclusive_user(partition, findings);
  }
  if (controls.mcs.is_on()) findings.examined(scope.slurm.config.id(), controls.mcs_separates.span);
  if (shares_nodes && !controls.mcs_flaw.empty()) report_mcs_flaw(scope.slurm.config, controls, findings);
}

}  // namespace gpulint
