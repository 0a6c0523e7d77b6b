// SARIF 2.1.0, kept to the subset and the limits of GitHub code scanning.
#include "catalog/table.hpp"
#include "report/json_stream.hpp"
#include "report/prose.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

/// GitHub keeps the 5,000 most severe results of a run, and refuses a file far past that.
constexpr size_t most_results = 5000;
constexpr size_t most_notifications = 1000;
constexpr size_t longest_description = 1000;

/// The place of each rule in the run's list of rules, by id.
using RuleIndices = std::map<std::string_view, size_t>;

std::string uri_of(const std::string& path, const Context& context) {
  std::string uri;
  for (const char c : relative_path(path, context.root)) {
    if (is_word(c) || has(std::string_view("/.-~"), c)) {
      uri += c;
    } else {
      uri += format("%{:02X}", static_cast<uint8_t>(c));
    }
  }
  return uri;
}

/// Brackets would make a link, and braces a placeholder.
std::string sarif_text(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    switch (c) {
      case '\\': safe += "\\\\"; break;
      case '[': safe += "\\["; break;
      case ']': safe += "\\]"; break;
      case '{': safe += '('; break;
      case '}': safe += ')'; break;
      default: safe += c;
    }
  }
  return safe;
}

Json physical_location(const Location& location, const Context& context) {
  Json region = json_object();
  region["startLine"] = location.line;
  if (location.column > 0) {
    region["startColumn"] = location.column;
    region["endLine"] = location.line;
    region["endColumn"] = location.end_column;
  }
  Json place = json_object();
  place["artifactLocation"]["uri"] = uri_of(location.path, context);
  place["region"] = std::move(region);
  return place;
}

/// `mps-across-tenants` is `MpsAcrossTenants`.
std::string pascal_case(std::string_view id) {
  std::string name;
  for (const std::string& word : split(id, "-/")) {
    name += static_cast<char>(std::toupper(static_cast<unsigned char>(word[0])));
    name += word.substr(1);
  }
  return name;
}

/// GitHub ranks a rule that is tagged `security` by its score, and any other by `problem.severity`.
Json rule_properties(std::string_view family, const RulePage& page) {
  Json properties = json_object();
  properties["precision"] = "high";
  if (page.security_severity.empty()) {
    properties["tags"] = Strings{std::string(family)};
    properties["problem.severity"] = page.severity == Severity::note ? "recommendation" : name_of(page.severity);
  } else {
    properties["tags"] = Strings{"security", std::string(family)};
    properties["security-severity"] = page.security_severity;
  }
  return properties;
}

Json rule_descriptor(std::string_view id, std::string_view family, const RulePage& page, std::string_view markdown) {
  const std::string summary = page.summary.substr(0, longest_description);
  const std::string why = replace_all(before(page.why, "\n\n"), "\n", " ");
  Json rule = json_object();
  rule["id"] = id;
  rule["name"] = pascal_case(id);
  rule["shortDescription"]["text"] = summary;
  rule["fullDescription"]["text"] = why.empty() || why.size() > longest_description ? summary : why;
  rule["help"]["text"] = page.fix.empty() ? page.summary : page.why + "\n\n" + page.fix;
  if (!markdown.empty()) rule["help"]["markdown"] = markdown;
  rule["defaultConfiguration"]["level"] = name_of(page.severity);
  rule["properties"] = rule_properties(family, page);
  return rule;
}

RuleIndices write_tool(JsonStream& out, const Context& context) {
  RuleIndices indices;
  out.open_object("tool");
  out.open_object("driver");
  out.field("name", "gpulint");
  out.field("version", catalog::tool_version());
  out.field("semanticVersion", catalog::tool_version());
  out.open_list("rules");
  for (const Rule& rule : context.rules) {
    indices.emplace(rule.id, indices.size());
    out.item(rule_descriptor(rule.id, rule.family, read_page(rule), rule.page));
  }
  for (const CustomRule& rule : context.policy.custom_rules) {
    indices.emplace(rule.id, indices.size());
    out.item(rule_descriptor(rule.id, "custom", {.summary = sarif_text(rule.message), .severity = rule.severity}, ""));
  }
  out.close();  // rules
  out.close();  // driver
  out.close();  // tool
  return indices;
}

/// The whole proof in one paragraph. `[text](2)` links to the related location whose id is 2.
std::string result_message(const Finding& finding) {
  std::string message = sarif_text(finding.headline) + ".";
  if (!finding.harm.empty()) message += format(" Effect: {}.", sarif_text(finding.harm));
  Strings links;
  for (const Related& related : finding.related) {
    links.push_back(format("[{}]({})", sarif_text(related.message), links.size() + 1));
  }
  if (!links.empty()) message += format(" See: {}.", join(links, "; "));
  const char* confidence = finding.confidence == Confidence::likely ? "Likely" : "Possible";
  for (const OpenDoubt& doubt : finding.doubts) message += format(" {}: {}.", confidence, sarif_text(doubt.text));
  if (!finding.help.empty()) message += format(" Fix: {}.", sarif_text(finding.help));
  return message;
}

Json related_locations(const Finding& finding, const Context& context) {
  Json list = Json::array();
  for (const Related& related : finding.related) {
    Json entry = json_object();
    entry["id"] = list.size() + 1;
    entry["physicalLocation"] = physical_location(related.location, context);
    entry["message"]["text"] = sarif_text(related.message);
    list.push_back(std::move(entry));
  }
  return list;
}

Json sarif_fix(const FixOffer& offer, const Context& context) {
  Json fix = json_object();
  fix["description"]["text"] = sarif_text(offer.title);
  for (const auto& [path, replacements] : offer.files) {
    Json change = json_object();
    change["artifactLocation"]["uri"] = uri_of(path, context);
    for (const TextReplacement& each : replacements) {
      Json replacement = json_object();
      Json& region = replacement["deletedRegion"];
      region["startLine"] = each.begin.line;
      region["startColumn"] = each.begin.column;
      region["endLine"] = each.end.line;
      region["endColumn"] = each.end.column;
      if (!each.text.empty()) replacement["insertedContent"]["text"] = each.text;
      change["replacements"].push_back(std::move(replacement));
    }
    fix["artifactChanges"].push_back(std::move(change));
  }
  return fix;
}

Json sarif_result(const Finding& finding, size_t rule_index, const Context& context) {
  Json properties = json_object();
  properties["confidence"] = name_of(finding.confidence);
  properties["object"] = finding.object;
  properties["tenants"] = finding.tenants;
  if (!finding.location.helm_template.empty()) properties["template"] = finding.location.helm_template;

  Json result = json_object();
  result["ruleId"] = finding.rule;
  result["ruleIndex"] = rule_index;
  result["level"] = name_of(finding.severity);
  result["message"]["text"] = result_message(finding);
  result["locations"][0]["physicalLocation"] = physical_location(finding.location, context);
  result["relatedLocations"] = related_locations(finding, context);
  if (context.fixes != nullptr) {
    const FixOffer* offer = lookup(*context.fixes, finding.fingerprint);
    if (offer != nullptr) result["fixes"][0] = sarif_fix(*offer, context);
  }
  // GitHub's own key is left to upload-sarif, which fills it in.
  result["partialFingerprints"]["gpulint/v1"] = finding.fingerprint;
  result["properties"] = std::move(properties);
  return result;
}

Json notification(const char* level, const std::string& text) {
  Json entry = json_object();
  entry["level"] = level;
  entry["message"]["text"] = text;
  return entry;
}

void write_notifications(JsonStream& out, const char* level, const std::vector<Diagnostic>& diagnostics,
                         const Context& context) {
  for (const Diagnostic& each : at_most(most_notifications, diagnostics)) {
    Json entry = notification(level, sarif_text(each.message));
    entry["locations"][0]["physicalLocation"] = physical_location({.path = each.path, .line = each.line}, context);
    out.item(entry);
  }
}

void write_invocation(JsonStream& out, const Outcome& outcome, const Context& context) {
  out.open_object();
  out.field("executionSuccessful", outcome.diagnostics.problems.empty());
  out.open_list("toolExecutionNotifications");
  write_notifications(out, "error", outcome.diagnostics.problems, context);
  write_notifications(out, "warning", outcome.diagnostics.skipped, context);
  if (const size_t count = outcome.findings.size(); count > most_results) {
    out.item(notification("warning", format("Only the {} most severe of {} findings are here.", most_results, count)));
  }
  out.close();  // toolExecutionNotifications
  out.close();
}

void write_run(JsonStream& out, const Outcome& outcome, const Context& context) {
  out.open_object();
  const RuleIndices indices = write_tool(out, context);
  out.open_object("automationDetails");
  // Code scanning takes the text before the last slash as the category.
  const std::string category = context.category.empty() ? "gpulint" : context.category;
  out.field("id", category.ends_with('/') ? category : category + "/");
  out.close();
  out.field("columnKind", "unicodeCodePoints");
  out.open_list("invocations");
  write_invocation(out, outcome, context);
  out.close();
  out.list("results", at_most(most_results, outcome.findings),
           [&](const Finding& finding) { return sarif_result(finding, indices.at(finding.rule), context); });
  out.open_object("properties");
  out.field("advisoriesCompleteTo", catalog::advisories_complete_to());
  out.close();  // properties
  out.close();
}

}  // namespace

std::string sarif(const Outcome& outcome, const Context& context) {
  JsonStream out;
  out.open_object();
  out.field("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  out.field("version", "2.1.0");
  out.open_list("runs");
  write_run(out, outcome, context);
  out.close();  // runs
  out.close();
  return out.finish();
}

}  // namespace gpulint::report
