#include "engine/fix/removals.hpp"

#include "engine/live/live.hpp"
#include "source/format.hpp"

namespace gpulint {
namespace {

/// What only a dump shows is also drift, so a policy that excuses such things speaks of that rule too.
bool serves_live_runs(const Policy& policy) {
  return policy.rules.contains(drift_rule) ||
         any_of(policy.exceptions, [](const Exception& each) { return each.rule == drift_rule; });
}

}  // namespace

Fix removal_of_expired(const Exception& exception, const std::string& target) {
  return {.title = format("remove the exception from {} for {}", exception.rule, target),
          .edits = {{Edit::Action::remove, exception.span, {step_up}}}};
}

Fix removal_of_unmatched(const Exception& exception, const std::string& target, const Policy& policy) {
  Fix fix = removal_of_expired(exception, target);
  fix.needs_whole_input = true;
  if (serves_live_runs(policy)) fix.obstacle = "the policy serves runs with --live, in which it may match a finding";
  return fix;
}

Fix removal_of_ignore(const InlineIgnore& ignore) {
  const std::string written = ignore.span.file->text.substr(ignore.span.begin, ignore.span.end - ignore.span.begin);
  const std::string listed(before(after(written, "["), "]"));
  Strings others = split(listed, ", ");
  std::erase(others, ignore.rule);
  Edit edit{Edit::Action::remove_comment, ignore.span};
  if (!others.empty()) edit = {Edit::Action::replace, ignore.span, {}, "[" + join(others, ", "), "[" + listed};
  return {.title = format("remove the ignore of {}", ignore.rule), .edits = {edit}, .needs_whole_input = true};
}

}  // namespace gpulint
