// The steps: read each dump; find the cluster that it is of; build that cluster again from its dumps, under the same
// settings; compare the two; and only then count what the dumps lack as unread, so that no wall is called enforced on
// the word of the files alone.
#include "engine/live/live.hpp"

#include "engine/live/kubernetes.hpp"
#include "engine/live/slurm.hpp"
#include "engine/slurm_clusters.hpp"
#include "kubernetes/cluster.hpp"

namespace gpulint::live {
namespace {

constexpr size_t most_kinds_named = 24;

/// The dumps of one cluster.
struct Target {
  Scheduler scheduler;
  std::string name;
  /// Null if the files hold nothing of it.
  const ClusterModel* declared = nullptr;
  Dump dump{};
  Strings paths{};
};

class LiveModelBuilder {
 public:
  LiveModelBuilder(Workspace& workspace, const Policy& policy, const ModelOptions& options, Live& live, Model& model)
      : workspace_(workspace), policy_(policy), options_(options), live_(live), model_(model) {}

  void read(const std::vector<LiveOption>& options) {
    // Slurm's commands print one part each, which say together whose they are.
    std::map<std::string, std::vector<Dump>> snapshots;
    for (const LiveOption& option : options) {
      Diagnostics own;
      Dump dump = read_dump(workspace_, policy_, options_, option, own);
      unread_in_dumps_ += own.count_blinding();
      model_.diagnostics.take(own);
      if (!dump.objects.empty()) {
        assign_objects(std::move(dump));
      } else if (dump.is_of_slurm()) {
        if (option.path != standard_input) live_.snapshots->admit(option.path);
        snapshots[option.cluster].push_back(std::move(dump));
      } else if (dump.is_whole) {
        set_aside(option, "this dump holds nothing that gpulint reads, so nothing is compared");
      } else {
        doubted_.insert(option.cluster);
      }
    }
    for (auto& [name, dumps] : snapshots) assign_snapshot(std::move(dumps));
  }

  /// In the order of scheduler and name, as any model is.
  void build() {
    std::map<std::pair<Scheduler, std::string>, std::vector<const ClusterModel*>> clusters;
    for (const ClusterModel& each : live_.declared.clusters) clusters[key_of(each.cluster)].push_back(&each);
    for (const auto& [key, target] : targets_) clusters[key].clear();
    model_.inventories.reserve(targets_.size());
    for (const auto& [key, untouched] : clusters) {
      for (const ClusterModel* each : untouched) {
        Cluster& cluster = model_.clusters.emplace_back(static_cast<const ClusterParts&>(*each)).cluster;
        if (doubted_.contains("") || doubted_.contains(cluster.name)) ++cluster.unread_inputs;
      }
      Target* target = lookup(targets_, key);
      if (target != nullptr && target->scheduler == Scheduler::slurm) build_slurm(*target);
      if (target != nullptr && target->scheduler == Scheduler::kubernetes) build_kubernetes(*target);
    }
  }

 private:
  static std::pair<Scheduler, std::string> key_of(const Cluster& cluster) { return {cluster.scheduler, cluster.name}; }

  void remark(const std::string& path, Unread code, std::string message) {
    live_.remarks.push_back(model_.diagnostics.skip(code, path, std::move(message)));
  }

  /// The cluster that the dump was meant for has then not been seen.
  void set_aside(const LiveOption& option, std::string message) {
    remark(option.path, Unread::unattached, std::move(message));
    doubted_.insert(option.cluster);
  }

  void refuse(const LiveOption& option, std::string message) {
    model_.diagnostics.problem(Unread::unattached, option.path, std::move(message));
    doubted_.insert("");
  }

  const ClusterSettings* settings_named(const std::string& name) const {
    return first_where(policy_.clusters, [&](const ClusterSettings& each) { return each.name == name; });
  }

  /// Null, with the reason said, if the dump is of no cluster here or could be of several.
  Target* choose(const LiveOption& option, Scheduler scheduler, const std::string& own_name,
                 const std::function<Likeness(const ClusterModel&)>& likeness_to) {
    Strings names;
    std::vector<std::pair<Likeness, const ClusterModel*>> candidates;
    for (const ClusterModel& each : live_.declared.clusters) {
      if (each.cluster.scheduler != scheduler) continue;
      names.push_back(each.cluster.name);
      if (option.cluster.empty() || option.cluster == each.cluster.name) {
        candidates.emplace_back(likeness_to(each), &each);
      }
    }
    if (candidates.empty() && !names.empty() && settings_named(option.cluster) == nullptr) {
      refuse(option,
             format("--live names the cluster {}, and the files have only {}", option.cluster, prose_list(names)));
      return nullptr;
    }
    if (candidates.empty()) {
      return &target_called(scheduler, option.cluster.empty() ? own_name : option.cluster, nullptr);
    }

    const auto rank = [](const auto& each) {
      return std::tuple(each.first.mismatch.empty(), each.first.nodes, each.first.others);
    };
    sort_stably(candidates, [&](const auto& left, const auto& right) { return rank(left) > rank(right); });
    const auto& [likeness, best] = candidates[0];
    if (!likeness.mismatch.empty()) {
      set_aside(option, format("this dump is of another cluster, since {}; it is neither judged nor compared",
                               likeness.mismatch));
      return nullptr;
    }
    if (candidates.size() > 1 && rank(candidates[1]) == rank(candidates[0])) {
      refuse(option, format("this dump could be of cluster {} or {}; name it with --live CLUSTER=PATH",
                            best->cluster.name, candidates[1].second->cluster.name));
      return nullptr;
    }
    return &target_called(scheduler, best->cluster.name, best);
  }

  Target& target_called(Scheduler scheduler, const std::string& name, const ClusterModel* declared) {
    return targets_.try_emplace({scheduler, name}, Target{scheduler, name, declared}).first->second;
  }

  void assign_objects(Dump dump) {
    Target* target = choose(dump.option, Scheduler::kubernetes, "default", [&](const ClusterModel& each) {
      return kubernetes_likeness(dump, each, *live_.declared.inventory_named(each.cluster.name));
    });
    if (target == nullptr) return;
    target->paths.push_back(dump.option.path);
    target->dump.add(std::move(dump));
  }

  void assign_snapshot(std::vector<Dump> dumps) {
    Dump whole{dumps[0].option};
    Strings paths;
    for (Dump& each : dumps) {
      paths.push_back(each.option.path);
      whole.add(std::move(each));
    }
    Diagnostics reported_later;
    const std::vector<slurm::BuiltCluster> shown =
        build_slurm_clusters(*live_.snapshots, policy_, whole.slurm, reported_later);
    if (shown.empty()) {
      set_aside(whole.option, "accounts are compared only beside the output of `scontrol show`");
      return;
    }
    if (shown.size() > 1) {
      refuse(whole.option, "these are snapshots of several clusters; name each with --live CLUSTER=PATH");
      return;
    }
    Target* target = choose(whole.option, Scheduler::slurm, shown[0].cluster.name, [&](const ClusterModel& each) {
      return slurm_likeness(shown[0].facts.config, each.slurm.config);
    });
    if (target == nullptr) return;
    append(target->paths, paths);
    target->dump.add(std::move(whole));
  }

  ClusterModel& add_cluster(const Target& target, ClusterParts parts, const Diagnostics& own) {
    model_.diagnostics.take(own);
    parts.cluster.name = target.name;
    parts.cluster.named_by_policy = settings_named(target.name) != nullptr;
    parts.cluster.unread_inputs = live_.declared.diagnostics.count_blinding();
    if (target.declared != nullptr) parts.inferred_paths = target.declared->inferred_paths;
    return model_.clusters.emplace_back(std::move(parts));
  }

  /// `unread` counts what went unread in building the cluster.
  void finish(const Target& target, LiveCheck check, size_t unread, Cluster& cluster) {
    if (target.declared == nullptr) {
      check.shows_all_walls = false;
      remark(target.paths[0], Unread::unattached, "the files declare nothing of this cluster, so nothing is compared");
      live_.remarks.back().bearing = model_.diagnostics.skipped.back().bearing = Bearing::none;
    }
    sort_unique(check.compared);
    sort_unique(check.unseen);
    if (!check.unseen.empty()) {
      remark(target.paths[0], Unread::not_in_input,
             format("this dump of cluster {} lacks {}; that is unknown there, and is not compared", target.name,
                    prose_list(check.unseen, most_kinds_named)));
    }
    cluster.unread_inputs += unread + unread_in_dumps_;
    if (target.declared != nullptr && !check.shows_all_walls) ++cluster.unread_inputs;
    if (unread + unread_in_dumps_ > 0) check.shows_all_walls = false;
    live_.checks.push_back(std::move(check));
  }

  void build_kubernetes(Target& target) {
    const ClusterSettings* named = settings_named(target.name);
    const Inventory no_files({target.name, named != nullptr ? named : &policy_.defaults}, {});
    const Inventory* declared = live_.declared.inventory_named(target.name);
    const Inventory& files = declared != nullptr ? *declared : no_files;
    const Overlay overlay(files, std::move(target.dump));
    const Inventory& inventory = model_.inventories.emplace_back(files.identity(), overlay.objects());
    kubernetes::BuiltCluster built = kubernetes::build_cluster(inventory, policy_, options_.threads);
    ClusterModel& running = add_cluster(target, {std::move(built.cluster), std::move(built.facts)}, built.diagnostics);
    LiveCheck check{target.name, target.scheduler, target.paths};
    if (target.declared != nullptr) {
      compare_kubernetes({*target.declared, files, running, inventory, overlay}, policy_, options_.threads, check);
    }
    finish(target, std::move(check), built.diagnostics.count_blinding(), running.cluster);
  }

  /// A snapshot lies anywhere, so it gets a policy in which the settings of its cluster are those of all.
  void build_slurm(Target& target) {
    Policy own = policy_;
    own.clusters.clear();
    if (const ClusterSettings* named = settings_named(target.name)) own.defaults = *named;
    SlurmInputs& inputs = target.dump.slurm;
    inputs.is_beside_kubernetes = any_of(live_.declared.clusters, [](const ClusterModel& each) {
      return each.cluster.scheduler == Scheduler::kubernetes;
    });
    const ShownAccounts shown{
        any_of(inputs.account_dumps, [](const slurm::Accounts& each) { return !each.accounts.empty(); }),
        any_of(inputs.account_dumps, [](const slurm::Accounts& each) { return !each.qos.empty(); })};
    if (!shown.associations && target.declared != nullptr && target.declared->slurm.accounts) {
      // A table of QOS joins the account dump that comes before it, if that has none.
      inputs.account_dumps.insert(inputs.account_dumps.begin(), *target.declared->slurm.accounts);
      if (shown.qos) inputs.account_dumps[0].qos.clear();
    }
    Diagnostics diagnostics;
    std::vector<slurm::BuiltCluster> built =
        build_slurm_clusters(*live_.snapshots, own, std::move(inputs), diagnostics);
    ClusterModel& running =
        add_cluster(target, {.cluster = std::move(built[0].cluster), .slurm = std::move(built[0].facts)}, diagnostics);
    LiveCheck check{target.name, target.scheduler, target.paths};
    if (target.declared != nullptr) {
      compare_slurm(*target.declared, running, shown, check);
    }
    finish(target, std::move(check), diagnostics.count_blinding(), running.cluster);
  }

  Workspace& workspace_;
  const Policy& policy_;
  const ModelOptions& options_;
  Live& live_;
  Model& model_;
  std::map<std::pair<Scheduler, std::string>, Target> targets_;
  /// The clusters whose dump was of no use. An empty name stands for all that have no other.
  std::set<std::string> doubted_;
  size_t unread_in_dumps_ = 0;
};

}  // namespace
}  // namespace gpulint::live

namespace gpulint {

Model with_live_clusters(Workspace& workspace, const Policy& policy, const ModelOptions& options,
                         const std::vector<LiveOption>& dumps, Model declared) {
  const auto comparison = std::make_shared<Live>();
  comparison->declared = std::move(declared);
  comparison->snapshots = std::make_unique<Workspace>(workspace.files, workspace.folder);
  Model model{.diagnostics = comparison->declared.diagnostics};
  live::LiveModelBuilder builder(workspace, policy, options, *comparison, model);
  builder.read(dumps);
  builder.build();
  model.diagnostics.settle();
  model.files = files_read(workspace, policy);
  model.uses_helm = comparison->declared.uses_helm;
  model.live = comparison;
  return model;
}

}  // namespace gpulint
