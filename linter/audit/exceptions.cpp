// The exceptions and inline ignores, each with its state and what an assessor would object to.
#include "audit/steps.hpp"

namespace gpulint::audit {
namespace {

ExceptionState state_of(const Exception& exception, size_t uses, const Options& options) {
  if (uses > 0) return ExceptionState::in_use;
  if (!exception.expires.value.empty() && exception.expires.value < options.date) return ExceptionState::expired;
  return options.honours_exceptions ? ExceptionState::unused : ExceptionState::ignored;
}

/// Nothing narrows it to some objects: each pattern matches all, and the path is a folder or has a wildcard.
bool is_blanket(const Exception& exception) {
  const auto narrows = [](const std::optional<Pattern>& pattern) {
    return pattern && pattern->text.find_first_not_of("*/.+") != std::string::npos;
  };
  const bool names_a_file =
      !contains(exception.path, "*") && after_last("/" + exception.path, '/').find('.', 1) != std::string::npos;
  return !narrows(exception.object) && !narrows(exception.tenant) && !names_a_file;
}

}  // namespace

std::vector<ExceptionResult> list_exceptions(const Audit& audit) {
  std::vector<ExceptionResult> all;
  for (const Exception& exception : audit.session.policy.exceptions) {
    const size_t uses = audit.options.honours_exceptions ? audit.outcome.exception_uses[all.size()] : 0;
    all.push_back({terms_of(exception), state_of(exception, uses, audit.options), uses});
    if (is_blanket(exception)) all.back().flags.emplace_back("blanket scope");
  }
  for (ExceptionTerms& terms : inline_terms(audit.outcome.suppressed)) {
    all.push_back({std::move(terms), ExceptionState::in_use, 1});
  }
  for (const IdleIgnore& ignore : audit.outcome.idle_ignores) {
    all.push_back({{.is_inline = true, .rule = ignore.rule, .reason = ignore.reason, .location = ignore.location},
                   ExceptionState::unused});
  }
  for (ExceptionResult& each : all) {
    if (trim(each.terms.approver).empty()) each.flags.emplace_back("no approver");
    if (each.terms.expires.empty()) each.flags.emplace_back("no expiry");
  }
  return all;
}

}  // namespace gpulint::audit
