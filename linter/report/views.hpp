// What the commands other than `check` print.
#pragma once

#include "report/formats.hpp"

namespace gpulint::report {

/// `gpulint model`.
std::string model_json(const Model& survey, bool with_pairs, const Context& context);
std::string model_text(const Model& survey, const Context& context);
std::string model_mermaid(const Model& survey);

/// `gpulint why`. Each name is a tenant, a namespace, a workload's id or its bare name.
struct Answer {
  /// False if a name is unknown or ambiguous; the text then says so, with the nearest names.
  bool found = true;
  std::string text{};
};
Answer why(const Model& survey, const std::string& one, const std::string& other, const Context& context);

/// `gpulint init`: a commented policy for a file in `context.folder`.
std::string draft_policy(const Model& survey, const Context& context);

/// `gpulint alerts`: a PrometheusRule object, or a plain rule file.
std::string alert_rules(const Model& survey, bool as_object);

/// `gpulint report`.
struct AuditOptions {
  /// Ids from `catalog::all_frameworks`; empty for all.
  Strings frameworks{};
  std::string date{};
  /// Empty outside git.
  std::string commit{};
  /// The SHA-256 of each file's bytes on disk, the policy included, by absolute path.
  std::map<std::string, std::string> digests{};
  bool honours_exceptions = true;
};
std::string audit_html(const Model& survey, const Outcome& outcome, const AuditOptions& options,
                       const Context& context);
std::string audit_markdown(const Model& survey, const Outcome& outcome, const AuditOptions& options,
                           const Context& context);
std::string audit_json(const Model& survey, const Outcome& outcome, const AuditOptions& options,
                       const Context& context);

}  // namespace gpulint::report
