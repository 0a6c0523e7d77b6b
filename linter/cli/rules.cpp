#include "rules/rules.hpp"

#include "cli/reading.hpp"

namespace gpulint::cli {

Status run_rules(const Options& options) {
  const bool as_markdown = options.format == "markdown";
  std::string text = as_markdown ? "| Rule | Family | Severity | Schedulers | Summary |\n|---|---|---|---|---|\n" : "";
  std::string_view family;
  for (const Rule& rule : all_rules()) {
    const RulePage page = read_page(rule);
    Strings schedulers;
    for (const Scheduler each : page.schedulers)
      schedulers.emplace_back(each == Scheduler::slurm ? "Slurm" : "Kubernetes");
    if (as_markdown) {
      text += format("| [{0}](../rules/{1}/{0}.md) | {1} | {2} | {3} | {4} |\n", rule.id, rule.family,
                     name_of(page.severity), join(schedulers, ", "), page.summary);
      continue;
    }
    if (family != rule.family) text += format("{}{}\n", family.empty() ? "" : "\n", rule.family);
    family = rule.family;
    text += format("  {:31} {:7} {}\n", rule.id, name_of(page.severity), page.summary);
  }
  write_output("", as_markdown ? text : text + "\n`gpulint explain RULE` prints a rule's page.\n");
  return clean;
}

}  // namespace gpulint::cli
