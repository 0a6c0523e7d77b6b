#include "slurm/facts.hpp"

namespace gpulint::slurm {
namespace {

/// Slurm searches the text before the first colon for `noselect`, `ondemandselect` and `select`, in that order.
void read_mcs(const Config& config, Controls& controls) {
  controls.mcs = config.lists("mcsplugin", {"user", "account", "group", "label"});
  controls.mcs_separates = {controls.mcs.is_on() ? std::nullopt : controls.mcs.on,
                            config.settings.span("mcsparameters").otherwise(controls.mcs.span), controls.mcs.doubts};
  const Pair* parameters = config.settings.find("mcsparameters");
  if (!controls.mcs.is_on() || (parameters == nullptr ? !config.is_complete : parameters->unknown)) return;
  const std::string text(before(config.settings.value("mcsparameters"), ":"));
  const bool selects = contains(text, "select") && !contains_any(text, {"noselect", "ondemandselect"});
  if (!contains(text, "enforced"))
    controls.mcs_flaw = "labels only the jobs that ask, since MCSParameters lacks `enforced`";
  if (!selects) controls.mcs_flaw = "does not keep labels on different nodes, since MCSParameters lacks `select`";
  if (controls.mcs_flaw.empty() && config.lists("mcsplugin", {"label"}).is_on()) {
    if (config.settings.find("jobsubmitplugins") != nullptr || !config.is_complete) return;
    controls.mcs_flaw = "takes any label that a user types, and no job submit plugin checks it";
  }
  controls.mcs_separates.on = controls.mcs_flaw.empty();
  // Labels that only hide jobs from each other were never meant to part them.
  if (contains(text, "privatedata") && (!contains(text, "select") || contains(text, "noselect")))
    controls.mcs_flaw.clear();
}

Switch device_constraint(const Config& config) {
  if (config.cgroup.value("cgroupplugin") == "disabled") return {false, config.cgroup.span("cgroupplugin")};
  const Pair* pair = config.cgroup.find("constraindevices");
  if (pair != nullptr)
    return {config.cgroup.boolean("constraindevices"), pair->span, doubt_if(pair->conditional, Doubt::template_branch)};
  return {config.is_cgroup_complete ? std::optional(false) : std::nullopt, config.cgroup_file};
}

}  // namespace

Controls read_controls(const Config& config) {
  Controls controls;
  controls.associations =
      config.lists("accountingstorageenforce", {"associations", "1", "limits", "2", "qos", "safe", "wckeys", "all"});
  controls.limits = config.lists("accountingstorageenforce", {"limits", "2", "safe", "all"});
  controls.qos = config.lists("accountingstorageenforce", {"qos", "all"});
  controls.database = config.lists("accountingstoragetype", {"slurmdbd"});
  controls.cgroup_tasks = config.lists("taskplugin", {"cgroup"});
  controls.constrains_devices = device_constraint(config);
  read_mcs(config, controls);

  const std::optional<bool> recent = config.is_at_least(23, 11);
  controls.linear = config.lists("selecttype", {"linear", "cons_res"}, recent ? std::optional(!*recent) : std::nullopt);
  controls.multifactor = config.lists("prioritytype", {"multifactor"}, recent);
  const bool is_weighted = config.settings.number("priorityweightfairshare") > 0;
  controls.fair_share = {is_weighted && !controls.multifactor.is_off() && !controls.database.is_off(),
                         config.settings.span("priorityweightfairshare")};
  controls.preempts_by_tier = config.lists("preempttype", {"partition_prio"});
  controls.preempts_by_qos = config.lists("preempttype", {"qos"});
  controls.gang = config.lists("preemptmode", {"gang"});

  controls.tracks_by_cgroup = config.lists("proctracktype", {"cgroup", "cray_aries"}, true);
  controls.contains_logins = config.lists("prologflags", {"contain", "x11", "runinjob"});
  controls.private_tmp = config.lists(
      config.settings.find("namespacetype") != nullptr ? "namespacetype" : "jobcontainertype", {"tmpfs", "linux"});
  if (controls.private_tmp.is_on() && config.shared_tmp) controls.private_tmp = {false, config.shared_tmp};
  controls.private_jobs = config.lists("privatedata", {"all"});
  if (contains(config.settings.value("privatedata"), "job")) controls.private_jobs.on = true;
  return controls;
}

std::vector<Fault> unmet_needs(const Config& config, const Controls& controls) {
  std::vector<Fault> faults;
  const auto need = [&](bool is_unmet, const Pair* pair, const char* needed) {
    if (!is_unmet || pair == nullptr || !config.is_complete) return;
    faults.emplace_back(config.id())
        .about(pair->key)
        .at(pair->span, "this {} needs {}", pair->written_key, needed)
        .harm("slurmctld does not start")
        .help("set {}", needed);
  };
  const Settings& settings = config.settings;
  const bool tracks_gpus = contains(settings.value("accountingstoragetres"), "gres/gpu");
  need(tracks_gpus && controls.database.is_off(), settings.find("accountingstoragetres"),
       "AccountingStorageType=accounting_storage/slurmdbd");
  need(controls.private_tmp.is_on() && controls.contains_logins.is_off(), settings.find("jobcontainertype"),
       "PrologFlags=Contain");
  const bool has_type = controls.preempts_by_tier.is_on() || controls.preempts_by_qos.is_on();
  need(has_type && is_one_of(settings.value("preemptmode"), {"", "off"}), settings.find("preempttype"),
       "a PreemptMode such as REQUEUE");
  const Partition* billed = first_where(config.partitions, [](const Partition& each) {
    return contains(each.settings.value("tresbillingweights"), "gres/gpu");
  });
  need(!tracks_gpus, billed != nullptr ? billed->settings.find("tresbillingweights") : nullptr,
       "gres/gpu in AccountingStorageTRES");
  return faults;
}

std::optional<bool> Facts::bills_gpus(const Partition& partition) const {
  const Pair* weights = partition.settings.find("tresbillingweights");
  if (weights == nullptr) return config.is_complete ? std::optional(false) : std::nullopt;
  if (weights->unknown) return std::nullopt;
  Strings priced;
  for (const std::string& term : partition.settings.list("tresbillingweights")) {
    if (after(term, "=").find_first_of("123456789") != std::string::npos) priced.emplace_back(trim(before(term, "=")));
  }
  return priced.empty() || all_of(partition.pools, [&](const Pool* pool) {
           return all_of(pool->offers, [&](const Offer& offer) {
             return !offer.serves("gres/gpu") || any_of(priced, [&](const std::string& each) {
               return each == "gres/gpu" || equal_ignoring_case(each, offer.resource);
             });
           });
         });
}

const Partition* Facts::preemptor(const Partition& victim) const {
  if (!controls.preempts_by_tier.is_on() || victim.preempt_mode.value == "off") return nullptr;
  return first_where(config.partitions, [&](const Partition& other) {
    return other.usable && other.tier.value > victim.tier.value && any_of(other.pools, [&](const Pool* pool) {
             return std::binary_search(victim.pools.begin(), victim.pools.end(), pool);
           });
  });
}

}  // namespace gpulint::slurm
