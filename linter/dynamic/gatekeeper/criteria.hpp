// Which requests a mutator or a constraint of Gatekeeper's is applied to.
#pragma once

#include "dynamic/resources.hpp"

namespace gpulint::dynamic {

/// What Gatekeeper is sent and does not pass over: by its webhook, or its chart's default, and by its Config.
class GatekeeperReach {
 public:
  /// Of the webhook that runs in this phase.
  GatekeeperReach(const Inventory& inventory, Step::Phase phase);

  Match match(const Request& request, bool traces_scope) const;
  /// By its labels and name alone.
  Match match_namespace(const cel::Value& name_space) const;
  /// For `Step::Description`.
  Strings assumptions() const;

 private:
  bool mutates_;
  bool fails_open_ = true;
  std::optional<ResourceMatcher> webhook_;
  Selector namespaces_;
  std::vector<yaml::Node> excluded_;
  Evidence unread_;
};

/// An object's `spec.match`, and `spec.applyTo` if it has one, within that reach.
class GatekeeperCriteria {
 public:
  GatekeeperCriteria(const yaml::Node& spec, std::shared_ptr<const GatekeeperReach> reach);

  Match match(const Request& request, bool traces_scope) const;
  bool is_relevant() const;
  std::string scope_in(const yaml::Node& namespace_object) const;
  /// For `Step::Description`.
  Requirement home() const;

 private:
  bool takes_kind(std::string_view kind, std::optional<Operation> operation = std::nullopt) const;
  Match match_namespace(const cel::Value& name_space) const;
  Match match_name(const cel::Value& metadata) const;

  std::shared_ptr<const GatekeeperReach> reach_;
  yaml::Node match_;
  yaml::Node apply_to_;
  Selector labels_;
  Selector namespaces_;
  /// Set if a placeholder hides which kinds it takes.
  Evidence unfilled_;
};

}  // namespace gpulint::dynamic
