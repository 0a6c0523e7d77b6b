// Works out the Controls of a configuration, and the settings that lack another one.
#include "slurm/facts.hpp"

namespace gpulint::slurm {
namespace {

/// Whether MCSParameters keeps labels on different nodes. Slurm searches the text before the first colon for
/// `noselect`, `ondemandselect` and `select`, in that order.
bool selects_nodes(std::string_view parameters) {
  return contains(parameters, "select") && !contains_any(parameters, {"noselect", "ondemandselect"});
}

/// Labels that only hide jobs from each other were never meant to part them.
bool only_hides_jobs(std::string_view parameters) {
  return contains(parameters, "privatedata") && (!contains(parameters, "select") || contains(parameters, "noselect"));
}

void read_mcs(const Config& config, Controls& controls) {
  controls.mcs = config.lists("mcsplugin", {"user", "account", "group", "label"});
  controls.mcs_separates = controls.mcs;
  controls.mcs_separates.span = config.settings.span("mcsparameters").otherwise(controls.mcs.span);
  if (!controls.mcs.is_on()) return;

  controls.mcs_separates.on = std::nullopt;
  const Pair* written = config.settings.find("mcsparameters");
  const bool is_unknown = written != nullptr ? written->unknown : !config.is_complete;
  if (is_unknown) return;

  const std::string parameters(before(config.settings.value("mcsparameters"), ":"));
  std::string flaw;
  if (!selects_nodes(parameters)) {
    flaw = "does not keep labels on different nodes, since MCSParameters lacks `select`";
  } else if (!contains(parameters, "enforced")) {
    flaw = "labels only the jobs that ask, since MCSParameters lacks `enforced`";
  } else if (config.lists("mcsplugin", {"label"}).is_on()) {
    const bool may_check_labels = config.settings.has("jobsubmitplugins") || !config.is_complete;
    if (may_check_labels) return;
    flaw = "takes any label that a user types, and no job submit plugin checks it";
  }
  controls.mcs_separates.on = flaw.empty();
  if (!only_hides_jobs(parameters)) controls.mcs_flaw = flaw;
}

/// The newer key wins.
const char* namespace_key(const Config& config) {
  return config.settings.has("namespacetype") ? "namespacetype" : "jobcontainertype";
}

Switch device_constraint(const Config& config) {
  if (config.cgroup.value("cgroupplugin") == "disabled") return {false, config.cgroup.span("cgroupplugin")};
  const Pair* pair = config.cgroup.find("constraindevices");
  if (pair == nullptr) return {config.is_cgroup_complete ? std::optional(false) : std::nullopt, config.cgroup_file};
  return {config.cgroup.boolean("constraindevices"), pair->span, doubt_if(pair->conditional, Doubt::template_branch)};
}

Switch namespace_plugin(const Config& config) { return config.lists(namespace_key(config), {"tmpfs", "linux"}); }

/// The first `TRESBillingWeights` that names GPUs; null if there is none.
const Pair* gpu_billing_weights(const Config& config) {
  for (const Partition& partition : config.partitions) {
    const Settings& settings = partition.settings;
    if (contains(settings.value("tresbillingweights"), "gres/gpu")) return settings.find("tresbillingweights");
  }
  return nullptr;
}

}  // namespace

Controls read_controls(const Config& config) {
  Controls controls;
  controls.associations =
      config.lists("accountingstorageenforce", {"associations", "1", "limits", "2", "qos", "safe", "wckeys", "all"});
  controls.limits = config.lists("accountingstorageenforce", {"limits", "2", "safe", "all"});
  controls.qos = config.lists("accountingstorageenforce", {"qos", "all"});
  controls.database = config.lists("accountingstoragetype", {"slurmdbd"});
  controls.trusts_any_user = config.lists("authtype", {"none"});
  controls.cgroup_tasks = config.lists("taskplugin", {"cgroup"});
  controls.constrains_devices = device_constraint(config);
  read_mcs(config, controls);

  // Both defaults changed in 23.11.
  const std::optional<bool> is_recent = config.is_at_least(23, 11);
  const std::optional<bool> is_older = is_recent ? std::optional(!*is_recent) : std::nullopt;
  controls.linear = config.lists("selecttype", {"linear", "cons_res"}, /*by_default=*/is_older);
  controls.multifactor = config.lists("prioritytype", {"multifactor"}, /*by_default=*/is_recent);
  const bool is_weighted = config.settings.number("priorityweightfairshare") > 0;
  controls.fair_share = {is_weighted && !controls.multifactor.is_off() && !controls.database.is_off(),
                         config.settings.span("priorityweightfairshare")};
  controls.preempts_by_tier = config.lists("preempttype", {"partition_prio"});
  controls.preempts_by_qos = config.lists("preempttype", {"qos"});
  controls.gang = config.lists("preemptmode", {"gang"});

  controls.tracks_by_cgroup = config.lists("proctracktype", {"cgroup", "cray_aries"}, /*by_default=*/true);
  controls.contains_logins = config.lists("prologflags", {"contain", "x11", "runinjob"});
  controls.private_tmp = namespace_plugin(config);
  if (controls.private_tmp.is_on() && config.shared_tmp) controls.private_tmp = {false, config.shared_tmp};
  controls.private_jobs = config.lists("privatedata", {"all"});
  if (contains(config.settings.value("privatedata"), "job")) controls.private_jobs.on = true;
  return controls;
}

std::vector<Fault> unmet_needs(const Config& config, const Controls& controls) {
  std::vector<Fault> faults;
  if (!config.is_complete || config.snapshot) return faults;
  const auto needs = [&](const Pair* pair, const char* needed) {
    if (pair == nullptr) return;
    faults.emplace_back(config.id())
        .about(pair->key)
        .at(pair->span, "this {} needs {}", pair->written_key, needed)
        .harm("slurmctld does not start")
        .help("set {}", needed);
  };
  const Settings& settings = config.settings;
  const Pair* tracked = settings.find("accountingstoragetres");
  const bool tracks_gpus = contains(settings.value("accountingstoragetres"), "gres/gpu");
  if (tracks_gpus && controls.database.is_off()) needs(tracked, "AccountingStorageType=accounting_storage/slurmdbd");

  if (namespace_plugin(config).is_on() && controls.contains_logins.is_off()) {
    needs(settings.find(namespace_key(config)), "PrologFlags=Contain");
  }

  const bool has_type = controls.preempts_by_tier.is_on() || controls.preempts_by_qos.is_on();
  const Pair* mode = settings.find("preemptmode");
  const bool has_mode = mode != nullptr && !equal_ignoring_case(mode->value, "off");
  if (has_type && !has_mode) needs(settings.find("preempttype"), "a PreemptMode such as REQUEUE");

  const bool may_track_gpus = tracks_gpus || (tracked != nullptr && tracked->unknown);
  if (!may_track_gpus) needs(gpu_billing_weights(config), "gres/gpu in AccountingStorageTRES");
  return faults;
}

}  // namespace gpulint::slurm
