// SARIF 2.1.0, kept to the subset and the limits of GitHub code scanning.
#include "catalog/table.hpp"
#include "report/formats.hpp"
#include "report/json_writer.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

/// GitHub keeps the 5,000 most severe results of a run, and refuses a file far past that.
constexpr size_t most_results = 5000;
constexpr size_t most_notifications = 1000;

std::string uri_of(const std::string& path, const Context& context) {
  std::string uri;
  for (const char c : relative_path(path, context.root))
    uri +=
        is_word(c) || has(std::string_view("/.-~"), c) ? std::string(1, c) : format("%{:02X}", static_cast<uint8_t>(c));
  return uri;
}

/// Brackets would make a link, and braces a placeholder.
std::string sarif_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (c == '\\' || c == '[' || c == ']') safe += '\\';
    safe += c == '{' ? '(' : c == '}' ? ')' : c;
  }
  return safe;
}

void write_place(JsonWriter& out, const Location& location, const Context& context) {
  out.object("physicalLocation")
      .object("artifactLocation")
      .text("uri", uri_of(location.path, context))
      .end()
      .object("region")
      .number("startLine", location.line);
  if (location.column > 0)
    out.number("startColumn", location.column)
        .number("endLine", location.line)
        .number("endColumn", location.end_column);
  out.end().end();
}

void write_rule(JsonWriter& out, std::string_view id, std::string_view family, const RulePage& page,
                std::string_view markdown) {
  constexpr size_t longest = 1000;
  std::string name;
  for (const std::string& word : split(id, "-/"))
    name += static_cast<char>(std::toupper(static_cast<unsigned char>(word[0]))) + word.substr(1);
  const std::string why = replace_all(before(page.why, "\n\n"), "\n", " ");
  out.object().text("id", id).text("name", name);
  out.object("shortDescription").text("text", page.summary.substr(0, longest)).end();
  out.object("fullDescription")
      .text("text", why.empty() || why.size() > longest ? page.summary.substr(0, longest) : why)
      .end();
  out.object("help").text("text", page.fix.empty() ? page.summary : page.why + "\n\n" + page.fix);
  if (!markdown.empty()) out.text("markdown", markdown);
  out.end()
      .object("defaultConfiguration")
      .text("level", name_of(page.severity))
      .end()
      .object("properties")
      .text("precision", "high");
  if (page.security_severity.empty()) {
    out.texts("tags", {std::string(family)})
        .text("problem.severity", page.severity == Severity::note ? "recommendation" : name_of(page.severity));
  } else {
    out.texts("tags", {"security", std::string(family)}).text("security-severity", page.security_severity);
  }
  out.end().end();
}

void write_result(JsonWriter& out, const Finding& finding, size_t rule_index, const Context& context) {
  std::string message = sarif_text(finding.headline) + ".";
  if (!finding.harm.empty()) message += format(" Effect: {}.", sarif_text(finding.harm));
  for (size_t i = 0; i < finding.related.size(); ++i)
    message += format("{}[{}]({}){}", i == 0 ? " See: " : "; ", sarif_text(finding.related[i].message), i + 1,
                      i + 1 == finding.related.size() ? "." : "");
  for (const std::string& assumption : finding.assumptions())
    message +=
        format(" {}: {}.", finding.confidence == Confidence::likely ? "Likely" : "Possible", sarif_text(assumption));
  if (!finding.help.empty()) message += format(" Fix: {}.", sarif_text(finding.help));
  out.object()
      .text("ruleId", finding.rule)
      .number("ruleIndex", rule_index)
      .text("level", name_of(finding.severity))
      .object("message")
      .text("text", message)
      .end();
  write_place(out.array("locations").object(), finding.location, context);
  out.end().end().array("relatedLocations");
  for (size_t i = 0; i < finding.related.size(); ++i) {
    write_place(out.object().number("id", i + 1), finding.related[i].location, context);
    out.object("message").text("text", sarif_text(finding.related[i].message)).end().end();
  }
  // GitHub's own key is left to upload-sarif, which fills it in.
  out.end().object("partialFingerprints").text("gpulint/v1", finding.fingerprint).end();
  out.object("properties")
      .text("confidence", name_of(finding.confidence))
      .text("object", finding.object)
      .texts("tenants", finding.tenants);
  if (!finding.location.helm_template.empty()) out.text("template", finding.location.helm_template);
  out.end().end();
}

void write_invocation(JsonWriter& out, const Outcome& outcome, const Context& context) {
  out.array("invocations")
      .object()
      .boolean("executionSuccessful", outcome.diagnostics.problems.empty())
      .array("toolExecutionNotifications");
  for (const auto& [level, list] :
       {std::pair("error", &outcome.diagnostics.problems), {"warning", &outcome.diagnostics.skipped}}) {
    for (const Diagnostic& each : std::span(*list).first(std::min(list->size(), most_notifications))) {
      out.object().text("level", level).object("message").text("text", sarif_text(each.message)).end();
      write_place(out.array("locations").object(), {.path = each.path, .line = each.line}, context);
      out.end().end().end();
    }
  }
  if (outcome.findings.size() > most_results) {
    out.object()
        .text("level", "warning")
        .object("message")
        .text("text", format("Only the {} most severe of {} findings are here.", most_results, outcome.findings.size()))
        .end()
        .end();
  }
  out.end().end().end();
}

}  // namespace

std::string sarif(const Outcome& outcome, const Context& context) {
  JsonWriter out;
  out.object()
      .text("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
      .text("version", "2.1.0")
      .array("runs")
      .object();
  out.object("tool")
      .object("driver")
      .text("name", "gpulint")
      .text("version", catalog::tool_version())
      .text("semanticVersion", catalog::tool_version())
      .array("rules");
  std::map<std::string_view, size_t> indices;
  for (const Rule& rule : context.rules) {
    indices.emplace(rule.id, indices.size());
    write_rule(out, rule.id, rule.family, read_page(rule), rule.page);
  }
  for (const CustomRule& rule : context.policy.custom_rules) {
    indices.emplace(rule.id, indices.size());
    write_rule(out, rule.id, "custom", {.summary = sarif_text(rule.message), .severity = rule.severity}, "");
  }
  out.end()
      .end()
      .end()
      .object("automationDetails")
      .text("id", "gpulint/")
      .end()
      .text("columnKind", "unicodeCodePoints");
  write_invocation(out, outcome, context);
  out.array("results");
  for (const Finding& finding : std::span(outcome.findings).first(std::min(outcome.findings.size(), most_results)))
    write_result(out, finding, indices.at(finding.rule), context);
  out.end().object("properties").text("advisoriesCompleteTo", catalog::advisories_complete_to());
  return out.finish();
}

}  // namespace gpulint::report
