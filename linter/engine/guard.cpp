#include "engine/guard.hpp"

#include "kubernetes/cluster.hpp"
#include "yaml/reader.hpp"

namespace gpulint {
namespace {

bool is_guard_output(const Object& object) {
  return object.kind.starts_with("ValidatingAdmissionPolicy") && object.name.starts_with(kubernetes::guard_prefix);
}

ClusterParts rebuild(const Inventory& inventory, const Cluster& original, const Policy& policy, unsigned threads) {
  kubernetes::BuiltCluster built = kubernetes::build_cluster(inventory, policy, threads);
  const size_t unread = built.diagnostics.problems.size() + built.diagnostics.count_bearing_skips();
  built.cluster.unread_inputs = std::max(original.unread_inputs, unread);
  return {std::move(built.cluster), std::move(built.facts)};
}

std::vector<kubernetes::KeptTenant> tenants_to_keep_in(const Analysis& analysis) {
  std::vector<kubernetes::KeptTenant> kept;
  for (const SeparationPromise& promise : judge_promises(analysis)) {
    if (promise.tenant == nullptr) continue;
    // A pool that nobody else can use is no home to a tenant that may be kept off it as well.
    kubernetes::KeptTenant& each = kept.emplace_back(kubernetes::KeptTenant{promise.tenant, promise.own_pools});
    std::erase_if(each.own_pools, [&](const Pool* pool) {
      return analysis.entries.passage(*promise.tenant, *pool, Pods::below_tier) != Passage::open;
    });
  }
  return kept;
}

std::string guard_text(const kubernetes::GuardPlan& plan) {
  if (plan.fences.empty()) return "";
  std::string text =
      format("{} from the promises in .gpulint.yaml. Run that again rather than edit this.\n", guard_mark);
  for (const yaml::Node& object : kubernetes::guard_objects(plan.fences, plan.trusted)) {
    text += "---\n" + yaml::to_yaml(object);
  }
  return text;
}

}  // namespace

Guard::Variant::Variant(Inventory objects, const Cluster& original, const Policy& policy, unsigned threads)
    : inventory(std::move(objects)), model(rebuild(inventory, original, policy, threads)) {}

Guard::Guard(const Model& model, const ClusterModel& cluster, const Policy& policy, unsigned threads) {
  const Inventory* inventory = model.inventory_named(cluster.cluster.name);
  const Inventory::Identity& identity = inventory->identity();
  std::vector<Object> objects;
  for (const Object& object : inventory->all()) {
    if (is_guard_output(object)) {
      stale_.push_back(object.name);
    } else {
      objects.push_back(object);
    }
  }
  const ClusterModel* bare = &cluster;
  if (!stale_.empty()) {
    unguarded_.emplace(Inventory(identity, objects), cluster.cluster, policy, threads);
    inventory = &unguarded_->inventory;
    bare = &unguarded_->model;
  }
  plan_ =
      kubernetes::plan_guard(*inventory, policy, bare->cluster, bare->kubernetes, tenants_to_keep_in(bare->analysis));

  output_.emplace("<guard>", guard_text(plan_));
  for (const yaml::Node& root : yaml::parse_all(Excerpt(*output_))) {
    objects.push_back(make_object(root));
    std::erase(stale_, objects.back().name);
  }
  sort_unique(stale_);
  guarded_.emplace(Inventory(identity, std::move(objects)), cluster.cluster, policy, threads);
  trial_.emplace(guarded_->model, nullptr);
}

}  // namespace gpulint
