#include "engine/live/slurm.hpp"

#include "engine/live/slurm_settings.hpp"
#include "engine/live/weakenings.hpp"

namespace gpulint::live {
namespace {

using slurm::Config;
using slurm::Controls;
using slurm::Partition;

struct ComparedSwitch {
  slurm::Switch Controls::*control;
  const char* name;
  /// Whether a wall can fall when it goes off.
  bool holds_walls;
};

constexpr std::array<ComparedSwitch, 13> compared_switches{{
    {&Controls::associations, "AccountingStorageEnforce=associations", true},
    {&Controls::limits, "AccountingStorageEnforce=limits", false},
    {&Controls::qos, "AccountingStorageEnforce=qos", true},
    {&Controls::cgroup_tasks, "TaskPlugin=task/cgroup", true},
    {&Controls::constrains_devices, "ConstrainDevices", true},
    {&Controls::mcs_separates, "separation by MCS", true},
    {&Controls::fair_share, "fair-share priority", false},
    {&Controls::preempts_by_tier, "preemption by partition", false},
    {&Controls::preempts_by_qos, "preemption by QOS", false},
    {&Controls::tracks_by_cgroup, "ProctrackType=proctrack/cgroup", false},
    {&Controls::contains_logins, "PrologFlags=Contain", false},
    {&Controls::private_jobs, "PrivateData=jobs", false},
    {&Controls::trusts_any_user, "AuthType=auth/none", true},
}};

class SlurmComparison {
 public:
  SlurmComparison(const ClusterModel& declared, const ClusterModel& running, LiveCheck& check)
      : declared_(declared),
        running_(running),
        files_(declared.slurm.config),
        shown_(running.slurm.config),
        check_(check),
        weakenings_(find_weakenings(declared.analysis, running.analysis, check.walls)),
        is_explained_(weakenings_.size()),
        declared_nodes_(gpu_resources(files_)),
        shown_nodes_(gpu_resources(shown_)) {}

  void compare(ShownAccounts shown) {
    if (holds(&slurm::Snapshot::settings, "settings")) compare_switches();
    if (holds(&slurm::Snapshot::nodes, "nodes")) compare_nodes();
    if (holds(&slurm::Snapshot::partitions, "partitions")) compare_partitions();
    if (const std::optional<slurm::Accounts>& accounts = declared_.slurm.accounts) {
      const bool are_read = running_.slurm.accounts.has_value();
      if (note_part(are_read && shown.associations, "accounts")) compare_accounts(*accounts, *running_.slurm.accounts);
      if (!accounts->qos.empty() && note_part(are_read && shown.qos, "QOS")) {
        compare_qos(*accounts, *running_.slurm.accounts);
      }
    }
    const auto first = std::find(is_explained_.begin(), is_explained_.end(), false);
    if (first == is_explained_.end() || !check_.shows_all_walls) return;
    check_.drifts.push_back(
        unexplained(weakenings_[static_cast<size_t>(first - is_explained_.begin())], check_.drifts));
  }

 private:
  using Part = slurm::SnapshotPart slurm::Snapshot::*;

  bool is_whole(Part part) const { return shown_.snapshot ? ((*shown_.snapshot).*part).is_whole : shown_.is_complete; }

  bool note_part(bool is_there, const char* name) {
    (is_there ? check_.compared : check_.unseen).emplace_back(name);
    return is_there;
  }

  bool holds(Part part, const char* name) {
    if (!is_whole(part)) check_.shows_all_walls = false;
    return note_part(!shown_.snapshot || ((*shown_.snapshot).*part).span, name);
  }

  /// `pools` are those on which the difference can let tenants meet. It is blamed for the walls that fell there.
  void add(Fault fault, const std::vector<PoolId>& pools) {
    for (size_t i = 0; i < weakenings_.size(); ++i) {
      if (!any_of(pools, [&](PoolId pool) { return happens_on(weakenings_[i], running_.cluster.pools[pool]); })) {
        continue;
      }
      blame(fault, weakenings_[i]);
      is_explained_[i] = true;
    }
    check_.drifts.push_back(std::move(fault));
  }

  bool happens_on(const Weakening& weakening, const Pool& pool) const {
    const auto gets_there = [&](const Tenant& tenant) {
      return running_.analysis.entries.passage(tenant, pool) != Passage::closed;
    };
    if (!weakening.tenants.empty()) {
      return all_of(weakening.tenants,
                    [&](const std::string& name) { return gets_there(*running_.cluster.find_tenant(name)); });
    }
    return pool.dedicated_to.span == weakening.span || any_of(running_.cluster.tenants, [&](const Tenant& each) {
             return each.required_tier().span == weakening.span && gets_there(each);
           });
  }

  std::vector<PoolId> pools_with(const std::string& node) const {
    std::vector<PoolId> pools;
    for (const Pool& pool : running_.cluster.pools) {
      if (node.empty() || has(pool.nodes, node)) pools.push_back(pool.index);
    }
    return pools;
  }

  void compare_switches() {
    const Counterparts subject{files_.id(), "Slurm", files_.span, shown_.span};
    check_.examined.push_back({shown_.span, subject.id});
    for (const ComparedSwitch& each : compared_switches) {
      const slurm::Switch& declared = declared_.slurm.controls.*each.control;
      const slurm::Switch& running = running_.slurm.controls.*each.control;
      if (!declared.on || !running.on || declared.on == running.on || !declared.doubts.empty()) continue;
      const bool opens = each.holds_walls && running.is_on() == (each.control == &Controls::trusts_any_user);
      add(changed(subject, format("the setting {}", each.name), {declared.is_on() ? "on" : "off", declared.span},
                  {running.is_on() ? "on" : "off", running.span}),
          opens ? pools_with("") : std::vector<PoolId>());
    }
  }

  /// Nodes that differ alike are one finding.
  void compare_nodes() {
    std::map<std::pair<std::string, std::string>, Strings> groups;
    constexpr const char* absent = "-";
    for (const auto& [node, running] : shown_nodes_) {
      const Stated* declared = lookup(declared_nodes_, node);
      if (declared != nullptr && declared->value != running.value) {
        groups[{declared->value, running.value}].push_back(node);
      }
      const bool is_undeclared = declared == nullptr && declared_.cluster.pools_complete && !running.value.empty();
      if (is_undeclared) groups[{absent, running.value}].push_back(node);
    }
    for (const auto& [node, declared] : declared_nodes_) {
      const bool is_gone = is_whole(&slurm::Snapshot::nodes) && !shown_nodes_.contains(node);
      if (is_gone && !declared.value.empty()) groups[{declared.value, absent}].push_back(node);
    }
    for (const auto& [values, nodes] : groups) {
      const Stated declared = values.first == absent ? Stated() : declared_nodes_.at(nodes[0]);
      const Stated running = values.second == absent ? Stated{"", shown_.span} : shown_nodes_.at(nodes[0]);
      const std::string others = nodes.size() > 1 ? format(" (and {} like it)", nodes.size() - 1) : "";
      const Counterparts subject{"Node/" + nodes[0], "GPU node " + nodes[0] + others, declared.span, running.span};
      if (values.second == absent) {
        add(missing_from_cluster(subject).rated(Severity::note), {});
      } else {
        add(values.first == absent ? undeclared(subject) : changed(subject, "the Gres", declared, running),
            pools_with(nodes[0]));
      }
    }
  }

  /// Those that both sides have, since the others are findings already.
  Stated gpu_nodes_of(const Partition& partition, const Config& config) const {
    Strings names;
    for (size_t i = 0; i < partition.nodes.size(); ++i) {
      const Stated* running = lookup(shown_nodes_, config.nodes[i]);
      const bool is_shared = running != nullptr && !running->value.empty() && declared_nodes_.contains(config.nodes[i]);
      if (partition.nodes[i] && is_shared) names.push_back(config.nodes[i]);
    }
    return names_stated(std::move(names), partition.settings.span("nodes"));
  }

  void compare_partition(const Partition& declared, const Partition& running) {
    const Counterparts subject{declared.id(), "partition " + declared.name, declared.span, running.span};
    check_.examined.push_back({running.span, subject.id});
    if (!declared.doubts.empty()) return;
    const bool with_exclusivity = running.doubts.empty() && is_whole(&slurm::Snapshot::settings) &&
                                  declared.exclusivity_doubts.empty() && running.exclusivity_doubts.empty();
    StatedSettings written = partition_settings(declared, with_exclusivity);
    StatedSettings shown = partition_settings(running, with_exclusivity);
    written["the list of GPU nodes"] = gpu_nodes_of(declared, files_);
    shown["the list of GPU nodes"] = gpu_nodes_of(running, shown_);
    // Taking a partition down for a while is no drift, but opening one is.
    if (!declared.usable && running.usable && running.doubts.empty()) {
      written["the state"] = {"closed to ordinary jobs"};
      shown["the state"] = {"open"};
    }
    for (Fault& fault : changed_settings(subject, written, shown)) {
      const bool can_open = !is_one_of(fault.parts.detail, {"PriorityTier", "the QOS"});
      add(std::move(fault), can_open ? running.pools : std::vector<PoolId>());
    }
    for (Fault& fault : job_limit_differences(subject, declared, running)) add(std::move(fault), {});
  }

  void compare_partitions() {
    const auto called = [](const Config& config, const std::string& name) {
      return first_where(config.partitions, [&](const Partition& each) { return each.name == name; });
    };
    for (const Partition& running : shown_.partitions) {
      const Partition* declared = called(files_, running.name);
      if (declared != nullptr && (!declared->pools.empty() || !running.pools.empty())) {
        compare_partition(*declared, running);
      } else if (declared == nullptr && files_.is_complete && !running.pools.empty()) {
        add(undeclared({running.id(), "GPU partition " + running.name, {}, running.span}), running.pools);
      }
    }
    if (!is_whole(&slurm::Snapshot::partitions)) return;
    for (const Partition& declared : files_.partitions) {
      if (declared.pools.empty() || !declared.doubts.empty() || called(shown_, declared.name) != nullptr) continue;
      add(missing_from_cluster({declared.id(), "GPU partition " + declared.name, declared.span, shown_.span}), {});
    }
  }

  Counterparts compare_limits(const char* kind, const std::string& name, const slurm::Record& declared,
                              const slurm::Record& running) {
    Counterparts subject{format("{}/{}", kind, name), format("{} {}", kind, name), declared.span, running.span};
    check_.examined.push_back({running.span, subject.id});
    const bool lists_all_caps = running_.slurm.accounts->lists_all_caps;
    for (Fault& fault : gpu_limit_differences(subject, declared, running, lists_all_caps)) add(std::move(fault), {});
    return subject;
  }

  /// An account's parent and its QOS decide which gates it passes.
  void compare_accounts(const slurm::Accounts& declared, const slurm::Accounts& shown) {
    for (const auto& [name, account] : declared.accounts) {
      const slurm::Record* running = lookup(shown.accounts, name);
      if (running == nullptr) continue;
      const Counterparts subject = compare_limits("Account", name, account, *running);
      if (declared.lists_all_caps && shown.lists_all_caps && account.parent != running->parent) {
        add(changed(subject, "the parent", {account.parent}, {running->parent}), pools_with(""));
      }
      const std::optional<Strings> granted = declared.qos_of(name);
      const std::optional<Strings> usable = shown.qos_of(name);
      if (granted && usable && granted != usable) {
        add(changed(subject, "the list of QOS", names_stated(*granted, {}), names_stated(*usable, {})), pools_with(""));
      }
    }
    std::map<std::string, const slurm::Record*> users;
    for (const slurm::Record& user : shown.users) users.try_emplace(user.parent + "/" + user.name, &user);
    for (const slurm::Record& user : declared.users) {
      const auto running = users.extract(user.parent + "/" + user.name);
      if (running) compare_limits("User", running.key(), user, *running.mapped());
    }
  }

  void compare_qos(const slurm::Accounts& declared, const slurm::Accounts& shown) {
    for (const auto& [name, qos] : declared.qos) {
      if (const slurm::Record* running = lookup(shown.qos, name)) compare_limits("QOS", name, qos, *running);
    }
  }

  const ClusterModel& declared_;
  const ClusterModel& running_;
  const Config& files_;
  const Config& shown_;
  LiveCheck& check_;
  std::vector<Weakening> weakenings_;
  std::vector<bool> is_explained_;
  std::map<std::string, Stated> declared_nodes_;
  std::map<std::string, Stated> shown_nodes_;
};

}  // namespace

Likeness slurm_likeness(const Config& shown, const Config& declared) {
  Likeness likeness;
  const std::set<std::string_view> nodes(declared.nodes.begin(), declared.nodes.end());
  for (const std::string& node : shown.nodes) likeness.nodes += nodes.count(node);
  const bool are_named = !shown.name.empty() && !declared.name.empty();
  if (are_named && !equal_ignoring_case(shown.name, declared.name)) {
    likeness.mismatch = format("its ClusterName is {}", shown.name);
  } else if (!are_named && likeness.nodes == 0 && !shown.nodes.empty() && !nodes.empty()) {
    likeness.mismatch = "none of its nodes is in the files";
  }
  likeness.others = are_named ? 1 : 0;
  return likeness;
}

void compare_slurm(const ClusterModel& declared, const ClusterModel& running, ShownAccounts shown, LiveCheck& check) {
  check.walls = compare_walls(&declared.analysis, &running.analysis);
  SlurmComparison(declared, running, check).compare(shown);
}

}  // namespace gpulint::live
