// Whether a policy applies to a request, and what that rests on.
#pragma once

#include "cel/value.hpp"
#include "dynamic/step.hpp"

namespace gpulint::dynamic {

enum class Fit : uint8_t { no, unknown, yes };

struct Match {
  Fit fit = Fit::yes;
  /// If it is unknown: why. If it does not fit, though the policy is meant for such requests: the line that lets it by.
  Evidence cause{};
  cel::Trail trail{};
};

/// Of a constant boolean. A failure is unknown, and its cause is put at `span`.
Match match_of(const cel::Value& truth, Span span);
/// One that does not fit rests on one side alone, as does an `either` that fits.
Match both(const Match& first, const Match& second);
Match either(const Match& first, const Match& second);
Match opposite(const Match& match);
/// `match`, with this as its cause if it does not fit.
Match excused(Match match, Span span, std::string_view why);

/// What a step decides that would decide `decision` if it matched. A cause of `match` is made to name `title`.
Decision under(const Match& match, Decision decision, std::string_view title);
/// What a step that does not enforce makes of what it would have decided.
Decision waived(const Decision& decision, const Evidence& waiver);

/// A field of a request as a value, traced from `root` if `is_traced` is set. A missing one is null.
cel::Value input_value(const yaml::Node& node, const char* root, bool is_traced);
/// The same for what the tenant cannot change, and so leaves no reads.
cel::Value untraced_value(const yaml::Node& node);
cel::Value object_of(const Request& request);
/// The Namespace whose labels selectors see. That is the object itself, if the request is to change one.
cel::Value selected_namespace(const Request& request, bool traces_scope);
std::string_view name_of(Operation operation);

/// The first key or scalar in the tree that holds an unfilled placeholder, as a cause; empty if there is none.
Evidence first_unfilled(const yaml::Node& tree);

/// An absent selector gives one that takes everything.
Selector optional_selector(const yaml::Node& selector);
/// For `Step::Description::home`: one that lists values, and is on the namespace's name if any is.
Requirement home_in(const Selector& namespaces);
/// The same for a list of names, none of which may be a wildcard.
Requirement home_among(const yaml::Node& names);
/// Whether the selector takes the `metadata.labels` of `object`.
Match match_labels(const Selector& selector, const cel::Value& object);

}  // namespace gpulint::dynamic
