// schemas/findings.schema.json and schemas/baseline.schema.json describe these.
#include "catalog/table.hpp"
#include "report/formats.hpp"
#include "report/json_writer.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

void write_location(JsonWriter& out, const Location& location, const Context& context) {
  out.text("file", relative_path(location.path, context.folder))
      .number("line", location.line)
      .number("column", location.column)
      .number("end_column", location.end_column);
  if (!location.helm_template.empty()) out.text("template", location.helm_template);
}

void write_findings(JsonWriter& out, std::string_view key, const std::vector<Finding>& findings,
                    const Context& context) {
  out.array(key);
  for (const Finding& finding : findings) {
    out.object()
        .text("rule", finding.rule)
        .text("severity", name_of(finding.severity))
        .text("confidence", name_of(finding.confidence));
    out.text("message", finding.message())
        .text("help", finding.help)
        .text("object", finding.object)
        .texts("tenants", finding.tenants);
    write_location(out.object("location"), finding.location, context);
    if (!finding.label.empty()) out.text("message", finding.label);
    out.end().array("related");
    for (const Related& each : finding.related) {
      write_location(out.object(), each.location, context);
      out.text("message", each.message).end();
    }
    out.end()
        .texts("clusters", finding.clusters)
        .texts("assumptions", finding.assumptions())
        .text("fingerprint", finding.fingerprint);
    if (const std::optional<Suppression>& suppression = finding.suppression) {
      out.text("reason", suppression->reason)
          .text("suppressed_by",
                std::array{"inline-ignore", "exception", "baseline", "since"}[static_cast<size_t>(suppression->kind)]);
      if (!suppression->approver.empty()) out.text("approver", suppression->approver);
      if (!suppression->expires.empty()) out.text("expires", suppression->expires);
    }
    out.end();
  }
  out.end();
}

}  // namespace

std::string json(const Outcome& outcome, const Context& context) {
  JsonWriter out;
  out.object().number("version", 1).text("tool_version", catalog::tool_version());
  write_findings(out, "findings", outcome.findings, context);
  write_findings(out, "suppressed", outcome.suppressed, context);
  for (const auto& [key, list] :
       {std::pair("problems", &outcome.diagnostics.problems), {"skipped", &outcome.diagnostics.skipped}}) {
    out.array(key);
    for (const Diagnostic& each : *list)
      out.object()
          .text("file", relative_path(each.path, context.folder))
          .number("line", each.line)
          .text("message", each.message)
          .end();
    out.end();
  }
  out.array("guessed_clusters");
  for (const auto& [name, paths] : outcome.guessed_clusters)
    out.object().text("name", name).texts("paths", {relative_path(paths[0], context.policy.folder)}).end();
  out.end().text("advisories_complete_to", catalog::advisories_complete_to());
  out.object("examined")
      .number("files", outcome.files)
      .number("gpu_workloads", outcome.gpu_workloads)
      .number("tenants", outcome.tenants)
      .number("clusters", outcome.clusters);
  return out.finish();
}

std::string baseline(const std::vector<Finding>& findings) {
  std::vector<const Finding*> ordered;
  ordered.reserve(findings.size());
  for (const Finding& finding : findings) ordered.push_back(&finding);
  std::sort(ordered.begin(), ordered.end(), [](const Finding* a, const Finding* b) {
    return std::tie(a->rule, a->object, a->fingerprint) < std::tie(b->rule, b->object, b->fingerprint);
  });
  JsonWriter out;
  out.object().number("version", 1).array("items");
  for (const Finding* each : ordered)
    out.object()
        .text("rule", each->rule)
        .text("object", each->object)
        .text("severity", name_of(each->severity))
        .text("fingerprint", each->fingerprint)
        .end();
  return out.finish();
}

}  // namespace gpulint::report
