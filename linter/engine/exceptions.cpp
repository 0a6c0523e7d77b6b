#include "engine/exceptions.hpp"

#include "engine/fix/removals.hpp"
#include "engine/ignores.hpp"
#include "source/path.hpp"
#include "source/spelling.hpp"

namespace gpulint {
namespace {

constexpr const char* stale_rule = "stale-exception";

/// Whether the exception names the finding, whatever its date. An object's id covers each of its templates.
bool covers(const Exception& exception, const Finding& finding, const Policy& policy) {
  if (exception.rule != finding.rule) return false;
  if (exception.object) {
    const bool names_holder = !finding.holder.empty() && exception.object->matches(finding.holder);
    if (!names_holder && !exception.object->matches(finding.object)) return false;
  }
  if (exception.tenant && (finding.owner.empty() || !exception.tenant->matches(finding.owner))) return false;
  const auto is_at = [&](const Location& place) {
    return !place.path.empty() && path_matches(exception.path, relative_path(place.path, policy.folder));
  };
  return exception.path.empty() || is_at(finding.location) || is_at(finding.in_template);
}

bool has_expired(const Exception& exception, const std::string& date) {
  return !exception.expires.value.empty() && exception.expires.value < date;
}

std::string target_of(const Exception& exception) {
  if (exception.object) return exception.object->text;
  return exception.tenant ? exception.tenant->text : exception.path;
}

Fault stale_exception(const Exception& exception, const Policy& policy, const std::string& date) {
  const std::string target = target_of(exception);
  Fault fault("Exception/" + exception.rule);
  fault.about(target);
  if (!has_expired(exception, date)) {
    return fault.at(exception.span, "the exception from {} for {} matches no finding", exception.rule, target)
        .help("remove it")
        .fixed_by(removal_of_unmatched(exception, target, policy));
  }
  return fault
      .at(exception.expires.span, "the exception from {} for {} expired on {}", exception.rule, target,
          exception.expires.value)
      .harm("it suppresses nothing any more")
      .help("mend the finding, or have the exception renewed")
      .fixed_by(removal_of_expired(exception, target));
}

/// Whether only `--live` or `--since` raises the rule, so that an ordinary run has nothing to match.
bool waits_for_another_run(const std::string& id, Rules rules) {
  const Rule* rule = find_rule(rules, id);
  return rule != nullptr && !read_page(*rule).runs_only.empty();
}

Fault stale_ignore(const InlineIgnore& ignore, const Policy& policy, Rules rules) {
  Strings ids = ids_of(rules);
  for (const CustomRule& rule : policy.custom_rules) ids.push_back(rule.id);
  Fault fault("Ignore/" + ignore.rule);
  if (!policy.inline_ignores) {
    return fault.at(ignore.span, "the policy allows no inline ignores, so this one has no effect")
        .help("remove it, or add an exception to the policy");
  }
  if (!has(ids, ignore.rule)) {
    return fault.at(ignore.span, "this ignore names no rule").help("did you mean {}?", nearest(ignore.rule, ids));
  }
  return fault.at(ignore.span, "this ignore of {} matches no finding", ignore.rule)
      .help("remove it, or put it on the finding's line or the line above")
      .fixed_by(removal_of_ignore(ignore));
}

/// Gives how many findings the exception covers.
size_t grant(const Exception& exception, const Policy& policy, std::vector<Finding>& findings) {
  size_t count = 0;
  for (Finding& finding : findings) {
    if (!covers(exception, finding, policy)) continue;
    finding.suppression = {Suppression::Kind::exception, exception.reason, exception.approver, exception.expires.value};
    ++count;
  }
  return count;
}

/// `findings` are those in the comment's file. Gives whether it covers any.
bool grant(const InlineIgnore& ignore, const std::vector<Finding*>& findings) {
  bool is_used = false;
  for (Finding* finding : findings) {
    const int line = (finding->location.path == ignore.span.file->path ? finding->location : finding->in_template).line;
    if (finding->rule != ignore.rule || line < ignore.first_line || line > ignore.last_line) continue;
    finding->suppression = {Suppression::Kind::inline_ignore,
                            ignore.reason.empty() ? "no reason given" : ignore.reason};
    is_used = true;
  }
  return is_used;
}

/// Applies the inline ignores, and gives those that are stale.
std::vector<InlineIgnore> apply_ignores(const Model& model, const Policy& policy, std::vector<Finding>& findings) {
  std::map<std::string, const SourceFile*> files = model.files;
  if (policy.file != nullptr) files[policy.file->path] = policy.file;
  std::map<std::string_view, std::vector<Finding*>> by_path;
  for (Finding& finding : findings) {
    by_path[finding.location.path].push_back(&finding);
    if (!finding.in_template.path.empty()) by_path[finding.in_template.path].push_back(&finding);
  }

  std::vector<InlineIgnore> stale;
  for (const auto& [path, file] : files) {
    for (InlineIgnore& ignore : read_ignores(*file)) {
      if (policy.inline_ignores && grant(ignore, by_path[path])) continue;
      // Nothing in a file that was skipped could have matched.
      const auto is_here = [&](const Diagnostic& each) { return each.path == ignore.span.file->path; };
      if (any_of(model.diagnostics.skipped, is_here) || policy.switches_off(ignore.rule)) continue;
      stale.push_back(std::move(ignore));
    }
  }
  return stale;
}

}  // namespace

void apply_exceptions(const Model& model, const Policy& policy, Rules rules, const std::string& date,
                      Outcome& outcome) {
  std::vector<Fault> stale;
  for (const Exception& exception : policy.exceptions) {
    const size_t uses = has_expired(exception, date) ? 0 : grant(exception, policy, outcome.findings);
    outcome.exception_uses.push_back(uses);
    if (uses > 0 || policy.switches_off(exception.rule)) continue;
    if (!has_expired(exception, date) && waits_for_another_run(exception.rule, rules)) continue;
    stale.push_back(stale_exception(exception, policy, date));
  }
  for (const InlineIgnore& ignore : apply_ignores(model, policy, outcome.findings)) {
    outcome.idle_ignores.push_back({ignore.rule, ignore.reason, locate(ignore.span)});
    if (policy.inline_ignores && waits_for_another_run(ignore.rule, rules)) continue;
    stale.push_back(stale_ignore(ignore, policy, rules));
  }
  for (const Fault& fault : stale) {
    std::optional<Finding> finding = make_finding(fault, stale_rule, Severity::note, policy);
    if (finding) outcome.findings.push_back(std::move(*finding));
  }
}

void grant_exceptions(const Policy& policy, const std::string& date, std::vector<Finding>& findings) {
  for (const Exception& exception : policy.exceptions) {
    if (!has_expired(exception, date)) grant(exception, policy, findings);
  }
}

void cover_exceptions(const Policy& policy, Outcome& outcome) {
  Coverage& coverage = outcome.coverage[stale_rule];
  for (const Exception& exception : policy.exceptions) {
    coverage.subjects.push_back({"Exception/" + exception.rule, exception.span});
  }
  if (policy.exceptions.empty()) coverage.inapplicable = "the policy has no exceptions";
}

}  // namespace gpulint
