#include "rules/rules.hpp"

#include "cli/output.hpp"

namespace gpulint::cli {
namespace {

std::string rules_as_markdown() {
  std::string text = "| Rule | Family | Severity | Schedulers | Summary |\n|---|---|---|---|---|\n";
  for (const Rule& rule : all_rules()) {
    const RulePage page = read_page(rule);
    Strings schedulers;
    for (const Scheduler each : page.schedulers) {
      schedulers.emplace_back(each == Scheduler::slurm ? "Slurm" : "Kubernetes");
    }
    text += format("| [{0}](../rules/{1}/{0}.md) | {1} | {2} | {3} | {4} |\n", rule.id, rule.family,
                   name_of(page.severity), join(schedulers, ", "), page.summary);
  }
  return text;
}

std::string rules_by_family() {
  std::string text;
  std::string_view family;
  for (const Rule& rule : all_rules()) {
    if (rule.family != family) {
      family = rule.family;
      if (!text.empty()) text += '\n';
      text += format("{}\n", family);
    }
    const RulePage page = read_page(rule);
    text += format("  {:31} {:7} {}\n", rule.id, name_of(page.severity), page.summary);
  }
  return text + "\n`gpulint explain RULE` prints a rule's page.\n";
}

}  // namespace

ExitStatus run_rules(const Options& options) {
  write_output("", options.format == "markdown" ? rules_as_markdown() : rules_by_family());
  return clean;
}

}  // namespace gpulint::cli
