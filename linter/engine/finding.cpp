#include "engine/finding.hpp"

#include <unordered_map>

#include "source/sha256.hpp"

namespace gpulint {
namespace {

constexpr size_t fingerprint_digits = 32;

/// What is only possible is always a note.
Severity severity_of(const Fault::Parts& parts, std::string_view rule, Severity usual, const Policy& policy) {
  if (!parts.doubts.is_firm()) return Severity::note;
  if (const std::optional<Severity>* chosen = lookup(policy.rules, rule)) return chosen->value_or(usual);
  return parts.severity.value_or(usual);
}

std::string identity_with(const Finding& finding, std::string_view detail) {
  return format("{}\n{}\n{}\n{}", finding.rule, finding.object, detail, finding.policy_cluster);
}

}  // namespace

std::vector<OpenDoubt> open_doubts(const Doubts& doubts) {
  std::vector<OpenDoubt> all;
  for (const Assumption& each : doubts.assumptions()) all.push_back({each.code, each.text, locate(each.span)});
  return all;
}

std::optional<Finding> make_finding(const Fault& fault, std::string_view rule, Severity usual, const Policy& policy) {
  if (policy.switches_off(rule)) return std::nullopt;
  const Fault::Parts& parts = fault.parts;
  Finding finding{.rule = std::string(rule),
                  .severity = severity_of(parts, rule, usual, policy),
                  .confidence = parts.doubts.confidence(),
                  .object = parts.object,
                  .holder = parts.holder,
                  .detail = parts.detail,
                  .tenants = parts.tenants,
                  .owner = parts.owner,
                  .headline = parts.headline.text,
                  .label = parts.label,
                  .harm = parts.harm,
                  .help = parts.help,
                  .doubts = open_doubts(parts.doubts),
                  .location = locate(parts.headline.span),
                  .extent = parts.extent,
                  .is_covered_by_object = parts.is_covered_by_object,
                  .fix = parts.fix};
  for (const std::vector<Evidence>* list : {&parts.links, &parts.context}) {
    for (const Evidence& each : *list) finding.related.push_back({locate(each.span), each.text});
  }
  if (const Span line = template_behind(parts.headline.span)) {
    finding.in_template = locate(line);
    finding.related.push_back({finding.in_template, "the chart's template uses the value here"});
  }
  return finding;
}

void sort_findings(std::vector<Finding>& findings) {
  sort_stably(findings, [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.rule, a.location.path, a.location.line, a.location.column, a.object, a.detail) <
           std::tie(a.severity, b.rule, b.location.path, b.location.line, b.location.column, b.object, b.detail);
  });
}

std::string identity_of(const Finding& finding) { return identity_with(finding, finding.detail); }

std::string fingerprint_of(std::string identity, size_t number) {
  if (number > 1) identity += format("\n{}", number);
  return sha256(identity).substr(0, fingerprint_digits);
}

void add_fingerprints(std::vector<Finding>& findings) {
  std::unordered_map<std::string, size_t> seen(findings.size());
  for (Finding& finding : findings) {
    // Samples and overlays reuse names, and each finding still needs a fingerprint of its own.
    const std::string identity = identity_of(finding);
    finding.fingerprint = fingerprint_of(identity, ++seen[identity]);
    if (finding.is_covered_by_object) finding.object_fingerprint = fingerprint_of(identity_with(finding, ""), 1);
  }
}

}  // namespace gpulint
