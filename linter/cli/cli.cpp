// The command line. This is the only file that includes CLI11.
#include "cli/cli.hpp"

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "catalog/advisories.hpp"
#include "catalog/table.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "source/format.hpp"

namespace gpulint::cli {
namespace {

/// Choices are checked here, and kept in the option's type name for help and completion.
void add_choice(CLI::App& command, const std::string& name, std::string& value, const std::string& description,
                const Strings& choices) {
  command.add_option(name, value, description)
      ->type_name(join(choices, "|"))
      ->check([choices](const std::string& given) {
        return has(choices, given) ? std::string() : format("`{}` is not one of {}", given, join(choices, ", "));
      });
}

/// Each use of it takes one value, so that a path can follow.
void add_repeatable(CLI::App& command, const std::string& name, Strings& values, const std::string& description,
                    const std::string& type) {
  command.add_option(name, values, description)->type_name(type)->allow_extra_args(false);
}

void add_input_options(CLI::App& command, Options& options) {
  command.add_option("paths", options.paths, "Files and folders; - is standard input (default: .)")->type_name("PATH");
  command.add_option("--policy", options.policy, "The policy (default: the nearest .gpulint.yaml)")->type_name("FILE");
  add_repeatable(command, "--namespace", options.namespaces,
                 "The namespace of objects that have none; NS=PATH for one input. Repeatable", "NS");
  CLI::Option* render =
      command.add_flag("--render", options.render, "Run helm and kustomize on what cannot be read statically");
  command.add_flag("--no-render", options.no_render, "Run no helm, whatever the policy's `render` says")
      ->excludes(render);
  command.add_flag("--no-screen", options.no_screen, "Parse every document, even of kinds that no reader looks at");
  command.add_option("--threads", options.threads, "How many threads to use (default: one a core)")->type_name("N");
}

void add_live(CLI::App& app, Options& options) {
  for (const char* command : {"check", "model", "why", "prove", "report"}) {
    add_repeatable(*app.get_subcommand(command), "--live", options.live,
                   "Judge this `kubectl get` or `scontrol show` output, and compare it with the files. Repeatable",
                   "[CLUSTER=]PATH");
  }
}

void add_date(CLI::App& command, Options& options) {
  command.add_option("--date", options.date, "Today, for expiry dates and reports")->type_name("YYYY-MM-DD");
}

void add_output(CLI::App& command, Options& options) {
  command.add_option("-o,--output", options.output, "Write to this file, not to standard output")->type_name("FILE");
}

void add_fail_on(CLI::App& command, Options& options) {
  add_choice(command, "--fail-on", options.fail_on,
             "The lowest severity that makes the exit status 1 (default: warning)",
             {"error", "warning", "note", "never"});
}

void add_check(CLI::App& app, Options& options) {
  CLI::App& check = *app.add_subcommand("check", "Lint manifests, Helm output and Slurm files");
  add_input_options(check, options);
  add_repeatable(check, "--format", options.formats, "The output format (default: text). Repeatable as FORMAT=FILE",
                 join(check_formats(), "|"));
  add_fail_on(check, options);
  check.add_option("--baseline", options.baseline, "Report only findings that this file does not hold")
      ->type_name("FILE");
  check.add_option("--write-baseline", options.write_baseline, "Accept today's findings by writing them to this file")
      ->type_name("FILE");
  check.add_option("--since", options.since, "Report only what is new since the merge base with this git ref")
      ->type_name("REF");
  check.add_flag("--require-complete", options.require_complete,
                 "Exit with status 2 if anything is skipped or only possible");
  check.add_flag("--no-exceptions", options.no_exceptions, "Ignore exceptions and inline ignores");
  check.add_option("--category", options.category, "What code scanning files the SARIF under (default: gpulint)")
      ->type_name("NAME");
  add_date(check, options);
}

void add_fix(CLI::App& app, Options& options) {
  CLI::App& fix = *app.add_subcommand("fix", "Edit the files to mend findings, and keep only edits that do no harm");
  add_input_options(fix, options);
  fix.add_flag("--diff", options.diff, "Print the edits as a patch, and write nothing");
  fix.add_flag("--unsafe", options.unsafe, "Also make the edits that change how a workload or a node runs");
  add_repeatable(fix, "--rule", options.rules, "Only this rule's findings. Repeatable", "ID");
  add_fail_on(fix, options);
  add_date(fix, options);
}

void add_prove(CLI::App& app, Options& options) {
  CLI::App& prove =
      *app.add_subcommand("prove", "Judge each promise of the policy against all that tenants could submit");
  add_input_options(prove, options);
  prove.add_option("--tenant", options.tenant, "Only this tenant's promises, and each pool that it can reach")
      ->type_name("NAME");
  add_choice(prove, "--format", options.format, "The output format (default: text)", {"text", "json"});
  prove.add_option("--witness", options.witness, "Write the requests that break each promise into this folder")
      ->type_name("FOLDER");
}

void add_guard(CLI::App& app, Options& options) {
  CLI::App& guard = *app.add_subcommand("guard", "Write the admission policies that make the promises hold");
  add_input_options(guard, options);
  guard.add_option("--cluster", options.cluster, "The cluster to write them for, if there are several")
      ->type_name("NAME");
  add_output(guard, options);
}

void add_model(CLI::App& app, Options& options) {
  CLI::App& model = *app.add_subcommand("model", "Show tenants, pools and who shares what");
  add_input_options(model, options);
  add_choice(model, "--format", options.format, "The output format (default: text)", {"text", "json", "mermaid"});
  model.add_flag("--pairs", options.pairs,
                 "In JSON, also list the workloads that can share a node, and the wall between each two tenants");
}

void add_why(CLI::App& app, Options& options) {
  CLI::App& why = *app.add_subcommand("why", "Show where a workload can run, or how two tenants or workloads can meet");
  why.add_option("A", options.first, "A tenant, a namespace or a workload")->required();
  why.add_option("B", options.second, "Another; without it, say where A can run");
  add_input_options(why, options);
}

void add_report(CLI::App& app, Options& options) {
  CLI::App& report = *app.add_subcommand("report", "Write an audit report");
  add_input_options(report, options);
  add_choice(report, "--format", options.format, "The output format (default: html)",
             {"html", "markdown", "json", "csv"});
  add_repeatable(report, "--framework", options.frameworks, "Only this framework's controls. Repeatable", "NAME");
  report.add_flag("--no-exceptions", options.no_exceptions, "Ignore exceptions and inline ignores");
  add_date(report, options);
  add_output(report, options);
  report.add_option("--since", options.since, "Add what has changed since the merge base with this git ref")
      ->type_name("REF");
}

void add_alerts(CLI::App& app, Options& options) {
  CLI::App& alerts = *app.add_subcommand("alerts", "Write Prometheus rules that watch what the model promises");
  add_input_options(alerts, options);
  add_choice(alerts, "--format", options.format, "A PrometheusRule object (default), or a plain rule file",
             {"prometheus-rule", "rules"});
  add_output(alerts, options);
}

/// The commands that read no input.
void add_manuals(CLI::App& app, Options& options) {
  add_choice(*app.add_subcommand("rules", "List the rules"), "--format", options.format,
             "The output format (default: text)", {"text", "markdown"});
  app.add_subcommand("explain", "Print one rule's page")
      ->add_option("RULE", options.first, "The rule's id")
      ->required();
  app.add_subcommand("completion", "Print a completion script for bash, zsh or fish")
      ->add_option("SHELL", options.first, "bash, zsh or fish")
      ->required();
  app.add_subcommand("man", "Print the manual page");
}

/// In the order in which help lists them.
void add_commands(CLI::App& app, Options& options) {
  add_check(app, options);
  add_fix(app, options);
  add_model(app, options);
  add_why(app, options);
  add_prove(app, options);
  add_guard(app, options);
  add_report(app, options);
  add_live(app, options);
  add_input_options(*app.add_subcommand("init", "Draft a .gpulint.yaml from what is found here"), options);
  add_alerts(app, options);
  add_manuals(app, options);
}

std::vector<CommandHelp> describe(const CLI::App& app) {
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : app.get_subcommands([](const CLI::App* /*any*/) { return true; })) {
    CommandHelp& help = commands.emplace_back(CommandHelp{command->get_name(), command->get_description(), {}});
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_lnames().empty()) continue;
      const std::string type = option->get_type_name();
      help.flags.push_back({option->get_lnames()[0], option->get_description(), option->get_expected_min() > 0,
                            contains(type, "|") ? split(type, "|") : Strings()});
    }
  }
  return commands;
}

ExitStatus dispatch(const CLI::App& app, const Options& options, Input& input) {
  const std::string& name = app.get_subcommands()[0]->get_name();
  if (name == "completion") return run_completion(options, describe(app));
  if (name == "man") return run_man(describe(app));
  if (name == "rules") return run_rules(options);
  if (name == "explain") return run_explain(options);
  const std::map<std::string, ExitStatus (*)(const Options&, Input&)> commands{
      {"check", run_check}, {"fix", run_fix},       {"model", run_model}, {"why", run_why},      {"prove", run_prove},
      {"guard", run_guard}, {"report", run_report}, {"init", run_init},   {"alerts", run_alerts}};
  return commands.at(name)(options, input);
}

int complain(const std::string& message) {
  tell_line("gpulint: " + message);
  return trouble;
}

/// Gives the exit status. What it reads is left in `input`.
int run(int count, const char* const* arguments, Input& input) {
  try {
    Options options;
    CLI::App app(
        "Shows who can share a GPU with whom in Kubernetes and Slurm configuration, and which promises cannot be kept.",
        "gpulint");
    app.set_version_flag("--version", [] {
      return format("gpulint {} (advisories complete to {})", catalog::tool_version(),
                    catalog::advisories_complete_to());
    });
    app.footer("Exit status: 0 nothing to fail on, 1 findings, 2 wrong usage or unreadable input.");
    app.require_subcommand(0, 1);
    add_commands(app, options);
    try {
      app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return error.get_exit_code() == 0 ? app.exit(error) : complain(format("{}; see `gpulint --help`", error.what()));
    }
    if (app.get_subcommands().empty()) {
      tell(app.help());
      return trouble;
    }
    return dispatch(app, options, input);
  } catch (const std::bad_alloc&) {
    return complain("out of memory");
  } catch (const std::exception& error) {
    return complain(error.what());
  }
}

}  // namespace

void run_and_exit(int count, const char* const* arguments) {
  Input input;
  // Unlike a return, `exit` does not destroy it.
  std::exit(run(count, arguments, input));
}

}  // namespace gpulint::cli
