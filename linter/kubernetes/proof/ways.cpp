#include "kubernetes/proof/ways.hpp"

#include <utility>

namespace gpulint::kubernetes {
namespace {

using Steps = std::vector<const dynamic::Step*>;

bool changes_pods(const dynamic::Step* step) { return is_mutating(*step); }

/// A way that may be open, since the tenant holds a right whose use is not followed.
Way way_by_right(const Evidence& grant) {
  return {.doubts = Doubts(Doubt::wide_rights, grant.span), .way = WayIn::wide_rights, .evidence = {grant}};
}

/// Searches with only these of the setting's steps. The setting keeps the order that the search has learnt.
SearchResult search_among(Steps steps, Setting& setting, const Goal& goal, const Route& route) {
  Steps others = std::exchange(setting.steps, std::move(steps));
  SearchResult result = search(setting, goal, route);
  // The validating steps that it asked come first, and then all the others as they were.
  std::erase_if(setting.steps, changes_pods);
  std::erase_if(others, [&](const dynamic::Step* each) { return has(setting.steps, each); });
  append(setting.steps, others);
  return result;
}

/// Searches with these steps. If one of them leaves a gap and validates, the route may be closed without it all the
/// same.
SearchResult search_round_gaps(Steps steps, Setting& setting, const Goal& goal, const Route& route) {
  const SearchResult first = search_among(steps, setting, goal, route);
  SearchResult result = first;
  while (!result.attempt && result.gap && has(steps, result.gap->step) && !is_mutating(*result.gap->step)) {
    std::erase(steps, result.gap->step);
    result = search_among(steps, setting, goal, route);
  }
  return result.attempt || result.gap ? first : result;
}

/// A policy can change a pod only into one that the tenant could have written. So a route that the validating steps
/// close by themselves is closed, whatever mutates, and whether or not that is understood.
SearchResult search_route(Setting& setting, const Goal& goal, const Route& route) {
  Steps validating = setting.steps;
  const bool has_mutation = std::erase_if(validating, changes_pods) > 0;
  SearchResult result = search_round_gaps(std::move(validating), setting, goal, route);
  if (!has_mutation || (!result.attempt && !result.gap)) return result;
  // What the validating steps ask of a pod besides its placement need not be found a second time.
  if (result.attempt && !result.is_exempted) {
    const yaml::Node first = first_attempt(setting, goal, route);
    const yaml::Node start = with_placement_of(result.attempt, first);
    if (!is_same_value(with_placement_of(first, first), start)) {
      if (SearchResult near = search_near(setting, goal, route, start); near.attempt) return near;
    }
  }
  return search_round_gaps(setting.steps, setting, goal, route);
}

WayIn way_of(const Route& route, const SearchResult& found, bool is_first_creator) {
  const auto has_sent = [&](const char* root) { return found.trial.senders.contains(root); };
  if (has_sent("quota")) return WayIn::quota_edit;
  if (has_sent("namespace")) return WayIn::namespace_edit;
  if (has_sent("params")) return WayIn::params_edit;
  if (route.binds_pod) return WayIn::binding;
  if (!is_first_creator) return WayIn::other_creator;
  if (route.updates_pod) return WayIn::late_toleration;
  if (found.is_exempted) return WayIn::exemption;
  if (route.names_node) return WayIn::node_name;
  return as_sent(found.attempt["pod"]).at("spec.tolerations").children().empty() ? WayIn::plain_pod : WayIn::toleration;
}

class WayFinder {
 public:
  WayFinder(Setting& setting, const Goal& goal) : setting_(setting), goal_(goal), rights_(setting.space.rights) {}

  Way find() && {
    if (try_creator({rights_.actors[0]}) || (rests_on_.user && try_other_creators())) return std::move(best_);
    if (best_.doubts) return std::move(best_);
    if (rights_.anyone_may(Right::change_cluster)) return way_by_right(rights_.grant_of(Right::change_cluster));
    best_.evidence = std::move(walls_);
    return std::move(best_);
  }

 private:
  /// The other routes only skip the scheduler or put a toleration off, so they help only where a taint was in the way.
  bool try_creator(const Route& route) {
    if (try_route(route)) return true;
    if (!rests_on_.scheduling && !best_.doubts) return false;
    const Actor& creator = route.creator;
    const bool may_name_node = route.controller != "DaemonSet";
    if (may_name_node && try_route({.creator = creator, .controller = route.controller, .names_node = true})) {
      return true;
    }
    if (!route.controller.empty()) return false;
    if (try_route({.creator = creator, .updates_pod = true})) return true;
    if (!rights_.anyone_may(Right::bind_by_subresource) && !rights_.anyone_may(Right::bind_by_resource)) return false;
    return try_route({.creator = creator, .binds_pod = true}) ||
           try_route({.creator = creator, .updates_pod = true, .binds_pod = true});
  }

  bool try_other_creators() {
    is_first_creator_ = false;
    for (const Actor& actor : std::span(rights_.actors).subspan(1)) {
      if (actor.may(Right::create_pods) && try_creator({actor})) return true;
    }
    for (const auto& [kind, account] : {std::pair("ReplicaSet", "replicaset-controller"),
                                        {"DaemonSet", "daemon-set-controller"},
                                        {"Job", "job-controller"},
                                        {"StatefulSet", "statefulset-controller"}}) {
      Actor controller = account_called("kube-system", account);
      // The tenant creates the controller's object, and impersonates nobody.
      controller.is_account = false;
      if (try_creator({controller, kind})) return true;
    }
    if (!rights_.anyone_may(Right::grant_roles)) return false;
    // Whoever may bind roles can let any account of the namespace create pods, which takes requests that no witness
    // has.
    extra_doubts_ = Doubts(Doubt::unseen_class, rights_.grant_of(Right::grant_roles).span);
    std::set<std::string> names = setting_.accounts_named;
    names.insert("default");
    return any_of(names,
                  [&](const std::string& name) { return try_creator({account_called(setting_.space.name, name)}); });
  }

  /// Whether it surely gets through.
  bool try_route(const Route& route) {
    const SearchResult result = search_route(setting_, goal_, route);
    if (result.attempt) return keep(route, result);
    rests_on_.add(result.rests_on);
    for (const Evidence& each : result.refusals) cite(walls_, each);
    if (result.gap && !best_.doubts) {
      best_ = {.doubts = Doubts(result.gap->doubt, result.gap->cause.span), .evidence = {result.gap->cause}};
    }
    if (!result.rests_on.default_tolerations || route.defaults != Route::Defaults::given) return false;
    for (const Route::Defaults defaults : {Route::Defaults::keyless, Route::Defaults::own}) {
      Route other = route;
      other.defaults = defaults;
      if (try_route(other)) return true;
    }
    return false;
  }

  bool keep(const Route& route, const SearchResult& found) {
    Way way{found.trial.doubts | extra_doubts_, way_of(route, found, is_first_creator_), found.trial.tier};
    if (!way.is_open() && best_.doubts) return false;
    for (const auto& [root, sender] : found.trial.senders) cite(way.evidence, sender.grant);
    if (!is_first_creator_) cite(way.evidence, route.creator.grant(Right::create_pods));
    for (const Evidence& each : found.trial.remarks) cite(way.evidence, each);
    std::vector<Evidence> passed = found.refusals;
    append(passed, walls_);
    for (const Evidence& each : passed) {
      cite(way.evidence, {each.span, "this stops other pods, but not that one: " + each.text});
    }
    way.witness = witness_of(setting_, route, found);
    if (is_first_creator_ && !route.names_node && !route.updates_pod && !route.binds_pod) {
      way.plain_attempt = found.attempt;
    }
    best_ = std::move(way);
    return best_.is_open();
  }

  Setting& setting_;
  const Goal& goal_;
  const Rights& rights_;
  Way best_;
  /// What has closed the routes so far, and what that rests on.
  std::vector<Evidence> walls_;
  RouteGrounds rests_on_;
  bool is_first_creator_ = true;
  Doubts extra_doubts_;
};

}  // namespace

/// A namespace that can be edited can be brought under any policy that does not go by its name.
Setting setting_of(const Platform& platform, const Namespace& space) {
  Setting setting{platform, space,
                  may_edit_namespace(space.rights) ? platform.policies().within_reach_of(space) : space.steps};
  for (const dynamic::Step* step : setting.steps) {
    for (const Object* params : step->description.params) {
      if (params->name_space == space.name) add_once(setting.own_params, params);
    }
  }
  return setting;
}

/// What the tenant would do to undo a step is not followed, so a way that only such a step closes is unknown.
Way find_way(Setting& setting, const Goal& goal) {
  Way way = WayFinder(setting, goal).find();
  const Steps all = setting.steps;
  for (const UndoableStep& each : setting.space.undoable) {
    if (way.doubts) break;
    std::erase(setting.steps, each.step);
    way = WayFinder(setting, goal).find();
    if (way.doubts) way = way_by_right(each.means);
  }
  setting.steps = all;
  return way;
}

std::optional<Doubts> find_way_with_gpu(Setting& setting, const Goal& goal, const yaml::Node& plain_attempt) {
  if (!plain_attempt) return std::nullopt;
  const Route route{setting.space.rights.actors[0]};
  const SearchResult near = search_near(setting, goal, route, with_one_gpu(plain_attempt, goal.resource));
  if (!near.attempt || !near.trial.doubts.is_firm()) return std::nullopt;
  return near.trial.doubts;
}

}  // namespace gpulint::kubernetes
