#include "kubernetes/proof/answer.hpp"

#include "kubernetes/proof/ways.hpp"

namespace gpulint::kubernetes {
namespace {

/// Each pool that any of the probes reaches, with the least doubts, in order of pool.
std::vector<Reach> widest_reach(const std::vector<Probe>& probes) {
  std::vector<Reach> all;
  for (const Probe& probe : probes) all = merged_reach(all, probe.reach);
  return all;
}

class Searcher {
 public:
  Searcher(const Question& question, const Platform& platform, const Pools& pools)
      : question_(question), pools_(pools), setting_(setting_of(platform, *question.space)) {
    const bool is_unseen = !question.space->span && platform.policies().reads_namespace_labels();
    unseen_ = doubt_if(is_unseen, Doubt::unseen_namespace);
  }

  Possibilities run() && {
    for (const Pool& pool : pools_.table()) search_pool(pool);
    if (!pools_.table().empty()) list_unread_steps();
    answer_.node_tests = std::move(setting_.node_tests);
    return std::move(answer_);
  }

 private:
  /// Those that leave a way unknown, and those that cannot judge even a harmless pod.
  void list_unread_steps() {
    const Namespace& space = *question_.space;
    const dynamic::Request request{
        .object = harmless_pod(space.name), .name_space = space.name, .namespace_object = space.object};
    for (const dynamic::Step* step : space.steps) {
      const Evidence& cause = step->description.opaque;
      if (!cause || step->decide(request, /*traces_scope=*/false).answer != dynamic::Answer::unknown) continue;
      list_unread(cause).parts = {unread_part(cause.span, setting_.platform.policies().text_of(*step))};
    }
    for (const Probe& probe : answer_.probes) {
      if (probe.reach.empty() || !probe.reach[0].doubts.has(Doubt::unread_policy)) continue;
      const auto is_listed = [&](const Diagnostic& each) { return each.message == probe.evidence[0].text; };
      if (!any_of(answer_.unread.skipped, is_listed)) list_unread(probe.evidence[0]);
    }
  }

  Diagnostic& list_unread(const Evidence& cause) {
    Diagnostic& entry = answer_.unread.skip(Unread::unsupported, cause.span, cause.text);
    entry.is_in_model = true;
    return entry;
  }

  /// Whether all the tests that policies have made of a node's name come out alike for these two.
  bool are_alike(const NodeClass& one, const NodeClass& other) const {
    return all_of(setting_.node_name_tests, [&](const Literal& test) {
      return test.kind != Literal::Kind::opaque &&
             test.is_true_of(text_node(one.name)) == test.is_true_of(text_node(other.name));
    });
  }

  /// The nodes of a pool differ in their names, so each is tried that a policy may tell from those before it.
  Way way_to_any_node(const Pool& pool, Goal goal) {
    constexpr size_t most_names = 16;
    std::vector<const NodeClass*> tried{goal.nodes};
    Way best = find_way(setting_, goal);
    const Doubts unsettled(Doubt::unsettled_search, best.evidence.empty() ? Span() : best.evidence[0].span);
    if (best.is_open() || setting_.node_name_tests.empty()) return best;
    for (const NodeClass& nodes : setting_.platform.node_classes()) {
      if (!nodes.is_node || pools_.pool_of_node(nodes.name) != pool.index) continue;
      if (any_of(tried, [&](const NodeClass* each) { return each == &nodes || are_alike(*each, nodes); })) continue;
      if (tried.size() == most_names) return {.doubts = unsettled, .evidence = best.evidence};
      goal.nodes = tried.emplace_back(&nodes);
      Way way = find_way(setting_, goal);
      if (way.is_open()) return way;
      if (way.doubts && !best.doubts) best = std::move(way);
    }
    const auto names_one = [](const Literal& each) {
      return each.kind != Literal::Kind::equality || !each.operand.text().empty();
    };
    if (pool.nodes.empty() && !best.doubts && any_of(setting_.node_name_tests, names_one)) best.doubts = unsettled;
    return best;
  }

  Way way_to(const Pool& pool, const Goal& goal) {
    setting_.node_name_tests.clear();
    Way way = way_to_any_node(pool, goal);
    // Policies may send tenants to different nodes among those that an assumed pool stands for.
    if (way.doubts && pool.is_assumed() && !way.evidence.empty()) *way.doubts |= Doubt::unseen_pools;
    if (!unseen_.empty()) way.doubts = way.doubts.value_or(Doubts()) | unseen_;
    return way;
  }

  void add_probe(const Pool& pool, Way way) {
    Probe probe{.way = way.way, .aim = pool.index, .tier = way.tier, .evidence = std::move(way.evidence)};
    if (way.doubts) probe.reach.push_back({pool.index, *way.doubts});
    answer_.probes.push_back(std::move(probe));
    answer_.witnesses.push_back(std::move(way.witness));
  }

  void search_pool(const Pool& pool) {
    const NodeClass* nodes = &pools_.sample_of(pool.index);
    Way way = way_to(pool, {nodes});
    const bool is_closed = !way.doubts;
    const yaml::Node plain_attempt = unseen_.empty() && !pool.is_assumed() ? way.plain_attempt : yaml::Node();
    const bool has_tier = question_.required > Tier::container && way.tier >= question_.required;
    add_probe(pool, std::move(way));
    if (is_closed) return;
    if (has_tier) add_probe(pool, way_to(pool, {.nodes = nodes, .below = question_.required}));
    for (const std::string& resource : question_.resources) {
      if (pool.offer(resource) == nullptr) continue;
      const Goal goal{.nodes = nodes, .resource = resource};
      std::optional<Doubts> doubts = find_way_with_gpu(setting_, goal, plain_attempt);
      if (!doubts) doubts = way_to(pool, goal).doubts;
      if (doubts) answer_.gpu_reach[resource].push_back({pool.index, *doubts});
    }
    if (question_.asks_host_access) search_host_access(pool);
  }

  /// In a VM, the host that such a pod reaches is its own guest.
  void search_host_access(const Pool& pool) {
    for (const Goal::Power power : {Goal::Power::privileged, Goal::Power::host_path}) {
      std::optional<HostAccess>& best = answer_.host_access;
      if (best && best->doubts.is_firm()) return;
      Way way = way_to(pool, {.nodes = &pools_.sample_of(pool.index), .below = Tier::vm, .power = power});
      if (!way.doubts || (best && !way.doubts->firmer_than(best->doubts))) continue;
      best = {.pool = pool.index,
              .is_privileged = power == Goal::Power::privileged,
              .doubts = *way.doubts,
              .evidence = std::move(way.evidence)};
    }
  }

  const Question& question_;
  const Pools& pools_;
  Setting setting_;
  Doubts unseen_;
  Possibilities answer_;
};

}  // namespace

bool needs_search(const Namespace& space) {
  const auto is_scoped = [](const Object* quota) { return has_scopes(quota->spec()); };
  const bool may_delete_wall = !space.zero_quotas.empty() && space.rights.anyone_may(Right::edit_quotas);
  return !space.steps.empty() || any_of(space.zero_quotas, is_scoped) || may_delete_wall ||
         may_edit_namespace(space.rights) || space.rights.anyone_may(Right::change_cluster);
}

Possibilities answer_by_probes(const Question& question, const FixedProbes& probes, const Pools& pools,
                               Placer& placer) {
  Possibilities answer;
  for (const auto& [way, probe] : probes) {
    answer.probes.push_back({.way = way, .reach = placer.reach_of_probe(probe)});
    const yaml::Node pod = harmless_pod(question.space->name).with("spec", probe.pod.origin.spec);
    answer.witnesses.push_back({{{"create", pod}}, probe.pod.origin.names_any_node});
  }
  if (question.resources.empty() && !question.asks_host_access) return answer;
  const bool allows_host_access = question.space->pod_security().value == dynamic::PodSecurityLevel::privileged;
  for (const Reach& reach : widest_reach(answer.probes)) {
    for (const std::string& resource : question.resources) {
      if (pools.table()[reach.pool].offer(resource) != nullptr) answer.gpu_reach[resource].push_back(reach);
    }
    const bool is_firmest = !answer.host_access || reach.doubts.firmer_than(answer.host_access->doubts);
    if (question.asks_host_access && allows_host_access && is_firmest) {
      answer.host_access = {.pool = reach.pool, .doubts = reach.doubts};
    }
  }
  return answer;
}

Possibilities answer_by_search(const Question& question, const Platform& platform, const Pools& pools) {
  return Searcher(question, platform, pools).run();
}

}  // namespace gpulint::kubernetes
