#include "kubernetes/platform/undoable.hpp"

#include "kyverno/delegation.hpp"

namespace gpulint::kubernetes {
namespace {

Evidence with_use(const Evidence& grant, const std::string& use) {
  if (!grant) return {};
  return {grant.span, format("{}, with which it can {}", grant.text, use)};
}

class Undoer {
 public:
  Undoer(const Platform& platform, const Namespace& space) : platform_(platform), space_(space) {}

  /// Empty if the step is beyond the tenant's reach.
  Evidence means_against(const dynamic::Step& step) {
    if (Evidence means = by_editing(step.description)) return means;
    if (Evidence means = by_kyverno(step)) return means;
    return by_params(step.description);
  }

 private:
  /// `place` is the object's namespace; empty if its kind has none.
  Evidence grant_over(const Object& object, const std::string& place) {
    const Access& access = platform_.access();
    const auto [held, is_new] = by_place_.try_emplace(place);
    if (is_new) held->second = access.bindings_held(place, space_.name, *space_.owner);
    for (const HeldBinding& each : held->second) {
      if (access.roles().lets_write(*each.binding, object)) return each.line;
    }
    return {};
  }

  Evidence by_editing(const dynamic::Step::Description& step) {
    std::vector<const Object*> objects = step.sources;
    objects.push_back(step.object);
    for (const Object* object : objects) {
      // Kustomize and Helm give a namespace even to kinds that have none.
      const bool has_place =
          is_one_of(object->kind, {"Policy", "PolicyException"}) || object->kind.starts_with("Namespaced");
      if (const Evidence grant = grant_over(*object, has_place ? object->name_space : "")) {
        return with_use(grant, format("change {} {}", object->kind, object->name));
      }
    }
    return {};
  }

  /// Kyverno runs a namespace's own policies after the cluster's, and after the API server's.
  Evidence by_kyverno(const dynamic::Step& step) const {
    const Policies& policies = platform_.policies();
    const std::string& title = step.description.title;
    const Evidence adds_policy = space_.rights.grant_of(Right::add_policies);
    if (adds_policy && policies.has_kyverno() && is_mutating(step)) {
      return with_use(adds_policy, format("add a Kyverno Policy that changes a pod after {} has", title));
    }
    if (!kyverno::is_of_kyverno(*step.description.object) || !policies.takes_exceptions_from(space_.name)) return {};
    return with_use(space_.rights.grant_of(Right::add_exceptions), format("add an exception to {}", title));
  }

  /// The search itself edits a ConfigMap in the namespace, but does not delete it. A step that has params there reads
  /// none of those in other namespaces that it lists.
  Evidence by_params(const dynamic::Step::Description& step) {
    const std::string& tenant = space_.owner->name;
    const bool has_own = any_of(step.params, [&](const Object* each) { return each->name_space == space_.name; });
    for (const Object* params : step.params) {
      if (has_own && params->name_space != space_.name) continue;
      if (has_own && params->kind == "ConfigMap" && !step.lapses_without_params) continue;
      const bool is_for_editors = params->is("", "ConfigMap") || params->is("", "Secret");
      if (is_for_editors && platform_.tenancy().owner_of(params->name_space) == tenant) {
        return {params->span, format("{} can change or delete {}, which {} reads", tenant, params->id(), step.title)};
      }
      if (const Evidence grant = grant_over(*params, params->name_space)) {
        return with_use(grant, format("change the params of {}", step.title));
      }
    }
    return {};
  }

  const Platform& platform_;
  const Namespace& space_;
  std::map<std::string, std::vector<HeldBinding>> by_place_;
};

}  // namespace

std::vector<UndoableStep> undoable_steps(const Platform& platform, const Namespace& space) {
  std::vector<UndoableStep> all;
  if (!space.owner) return all;
  Undoer undoer(platform, space);
  for (const dynamic::Step* step : space.steps) {
    if (Evidence means = undoer.means_against(*step)) all.push_back({step, std::move(means)});
  }
  return all;
}

}  // namespace gpulint::kubernetes
