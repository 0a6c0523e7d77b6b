#include "engine/exceptions.hpp"

#include "source/path.hpp"

namespace gpulint {
namespace {

/// `# gpulint: ignore[RULE] reason`, for one rule.
struct InlineIgnore {
  std::string rule;
  std::string reason;
  Span span;
  /// The lines that it covers: its own and, if it stands alone, the next.
  int first_line;
  int last_line;
  bool used = false;
};

std::vector<InlineIgnore> read_ignores(const SourceFile& file) {
  constexpr std::string_view marker = "gpulint:";
  const std::string_view text = file.text;
  std::vector<InlineIgnore> ignores;
  for (size_t at = search(text, marker); at != std::string::npos; at = search(text, marker, at + 1)) {
    const std::string_view line = file.line_at(at);
    const std::string_view lead = trim(text.substr(static_cast<size_t>(line.data() - text.data()),
                                                   at - static_cast<size_t>(line.data() - text.data())));
    const std::string_view rest = trim(before(text.substr(at + marker.size(), 2000), "\n"));
    if (!lead.ends_with('#') || !rest.starts_with("ignore[") || !contains(rest, "]")) continue;
    const int number = file.position(at).line;
    const Span span =
        Excerpt(file).span(at, at + static_cast<size_t>(rest.data() - text.data()) - at + rest.find(']') + 1);
    // Several comments may stand above one line.
    for (auto above = ignores.rbegin();
         lead == "#" && above != ignores.rend() && above->last_line == number && above->first_line < number; ++above)
      above->last_line = number + 1;
    for (const std::string& rule : split(before(after(rest, "["), "]"), ", ")) {
      ignores.push_back(
          {rule, std::string(trim(after(rest, "]"))), span, number, lead.starts_with('#') ? number + 1 : number});
    }
  }
  return ignores;
}

}  // namespace

bool covers(const Exception& exception, const Finding& finding, const Policy& policy) {
  if (exception.rule != finding.rule) return false;
  // An object's id covers each of its templates.
  const std::string& id = finding.object;
  const bool has_role = std::count(id.begin(), id.end(), '/') > 2;
  if (exception.object && !exception.object->matches(id) &&
      !(has_role && exception.object->matches(id.substr(0, id.rfind('/')))))
    return false;
  if (exception.tenant && (finding.owner.empty() || !exception.tenant->matches(finding.owner))) return false;
  return exception.path.empty() || path_matches(exception.path, relative_path(finding.location.path, policy.folder));
}

namespace {

bool has_expired(const Exception& exception, const std::string& date) {
  return !exception.expires.value.empty() && exception.expires.value < date;
}

Fault stale_exception(const Exception& exception, const std::string& date) {
  const std::string subject = exception.object   ? exception.object->text
                              : exception.tenant ? exception.tenant->text
                                                 : exception.path;
  Fault fault("Exception/" + exception.rule);
  fault.about(subject);
  if (!has_expired(exception, date))
    return fault.at(exception.span, "the exception from {} for {} matches no finding", exception.rule, subject)
        .help("remove it");
  return fault
      .at(exception.expires.span, "the exception from {} for {} expired on {}", exception.rule, subject,
          exception.expires.value)
      .harm("it suppresses nothing any more")
      .help("mend the finding, or have the exception renewed");
}

Fault stale_ignore(const InlineIgnore& ignore, const Policy& policy, Rules rules) {
  Strings ids = ids_of(rules);
  for (const CustomRule& rule : policy.custom_rules) ids.push_back(rule.id);
  Fault fault("Ignore/" + ignore.rule);
  if (!policy.inline_ignores)
    return fault.at(ignore.span, "the policy allows no inline ignores, so this one has no effect")
        .help("remove it, or add an exception to the policy");
  if (!has(ids, ignore.rule))
    return fault.at(ignore.span, "this ignore names no rule").help("did you mean {}?", nearest(ignore.rule, ids));
  return fault.at(ignore.span, "this ignore of {} matches no finding", ignore.rule)
      .help("remove it, or put it on the finding's line or the line above");
}

}  // namespace

std::vector<Fault> apply_exceptions(std::vector<Finding>& findings, const Model& survey, const Policy& policy,
                                    Rules rules, const std::string& date) {
  std::map<std::string, std::vector<InlineIgnore>> ignores;
  for (const auto& [path, file] : survey.files) {
    if (file->has_directive) ignores[path] = read_ignores(*file);
  }
  if (policy.file != nullptr) ignores[policy.file->path] = read_ignores(*policy.file);
  std::vector<bool> used(policy.exceptions.size());
  for (Finding& finding : findings) {
    for (size_t i = 0; i < policy.exceptions.size(); ++i) {
      const Exception& exception = policy.exceptions[i];
      if (has_expired(exception, date) || !covers(exception, finding, policy)) continue;
      finding.suppression = {Suppression::Kind::exception, exception.reason, exception.approver,
                             exception.expires.value};
      used[i] = true;
    }
    auto* own = policy.inline_ignores ? lookup(ignores, finding.location.path) : nullptr;
    for (InlineIgnore& ignore : own != nullptr ? std::span(*own) : std::span<InlineIgnore>()) {
      if (ignore.rule != finding.rule || finding.location.line < ignore.first_line ||
          finding.location.line > ignore.last_line)
        continue;
      finding.suppression = {Suppression::Kind::inline_ignore,
                             ignore.reason.empty() ? "no reason given" : ignore.reason};
      ignore.used = true;
    }
  }
  const auto is_off = [&](const std::string& rule) { return policy.rules.contains(rule) && !policy.rules.at(rule); };
  std::vector<Fault> stale;
  for (size_t i = 0; i < used.size(); ++i) {
    if (!used[i] && !is_off(policy.exceptions[i].rule)) stale.push_back(stale_exception(policy.exceptions[i], date));
  }
  for (const auto& [path, list] : ignores) {
    // Nothing in a file that was skipped could have matched.
    if (any_of(survey.diagnostics.skipped, [&name = path](const Diagnostic& each) { return each.path == name; }))
      continue;
    for (const InlineIgnore& ignore : list) {
      if (!ignore.used && !is_off(ignore.rule)) stale.push_back(stale_ignore(ignore, policy, rules));
    }
  }
  return stale;
}

}  // namespace gpulint
