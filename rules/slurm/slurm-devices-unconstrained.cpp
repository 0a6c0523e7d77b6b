#include "engine/rule.hpp"

namespace gpulint {

void slurm_devices_unconstrained(const Scope& scope, Findings& findings) {
  const slurm::Config& config = scope.slurm.config;
  const slurm::Controls& controls = scope.slurm.controls;
  const slurm::Partition* shared = first_where(config.partitions, [](const slurm::Partition& each) {
    return each.serves_gpus() &&
           (each.exclusivity.value != slurm::Partition::Exclusivity::node || !each.exclusivity_doubts.empty());
  });
  const bool knows_partitions =
      any_of(config.partitions, [](const slurm::Partition& each) { return each.serves_gpus(); });
  if (!scope.slurm.has_gpus || (shared == nullptr && (knows_partitions || config.is_complete)))
    return findings.not_applicable("no GPU node runs two jobs at once");
  const slurm::Switch& broken = controls.cgroup_tasks.is_off() ? controls.cgroup_tasks : controls.constrains_devices;
  const bool is_known = broken.is_off() || (controls.cgroup_tasks.is_on() && broken.is_on());
  findings.examined(config.id(), broken.span.otherwise(config.span),
                    is_known ? "" : "TaskPlugin or cgroup.conf is not in the input");
  if (!broken.is_off()) return;
  Strings fixes;
  if (!controls.cgroup_tasks.is_on()) fixes.emplace_back("add task/cgroup to TaskPlugin");
  if (!controls.constrains_devices.is_on())
    fixes.emplace_back(config.cgroup.value("cgroupplugin") == "disabled" ? "remove CgroupPlugin=disabled"
                                                                         : "set ConstrainDevices=yes in cgroup.conf");
  Fault& fault = findings
                     .add(config.id(), broken.doubts | (shared == nullptr ? Doubt::partial_config
                                                                          : shared->exclusivity_doubts |
                                                                                shared->pools[0]->offers[0].doubts))
                     .rated(Severity::warning, scope.cluster.count_domains() < 2)
                     .at(broken.span, "any job can open any GPU on its node, since {}",
                         controls.cgroup_tasks.is_off() ? "TaskPlugin lacks task/cgroup"
                                                        : "cgroup.conf does not constrain devices")
                     .harm("only CUDA_VISIBLE_DEVICES steers jobs, and users can change it")
                     .help("{}", join(fixes, ", and "));
  if (shared != nullptr) fault.because(shared->span, "partition {} runs several jobs on one GPU node", shared->name);
  if (controls.cgroup_tasks.is_off())
    fault.see(controls.constrains_devices.span, "{}",
              controls.constrains_devices.is_on() ? "this does nothing without the task plugin"
                                                  : "devices are not constrained here either");
  Strings tenants;
  for (const auto& [name, tenant] : scope.cluster.tenants) {
    if (!tenant.anonymous && tenants.size() < Exposures::most_tenants) tenants.push_back(name);
  }
  fault.tenants(tenants);
}

}  // namespace gpulint
