#include "catalog/table.hpp"
#include "cli/reading.hpp"
#include "rules/rules.hpp"

namespace gpulint::cli {
namespace {

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "`", "");
}

}  // namespace

Status run_man(const std::vector<CommandHelp>& commands) {
  std::string page = format(R"(.TH GPULINT 1 "" "gpulint {}" "User Commands"
.SH NAME
gpulint \- show who can share a GPU with whom in Kubernetes and Slurm configuration
.SH SYNOPSIS
.B gpulint
.I COMMAND
.RI [ OPTION ]...\& [ PATH ]...
.SH DESCRIPTION
gpulint reads manifests, Helm output and Slurm files, builds a model of tenants and trust domains, and reports who can
meet whom on a GPU or node, and which promises the hardware cannot keep. It opens no network connection.
.SH COMMANDS
)",
                            catalog::tool_version());
  for (const CommandHelp& command : commands) {
    page += format(".SS {}\n{}.\n", command.name, roff(command.description));
    for (const CommandHelp::Flag& flag : command.flags) {
      if (flag.name == "help") continue;
      page += format(
          ".TP\n\\fB{}\\fR{}\n{}.\n", roff("--" + flag.name),
          !flag.takes_value ? "" : " \\fI" + roff(flag.choices.empty() ? "VALUE" : join(flag.choices, "|")) + "\\fR",
          roff(flag.description));
    }
  }
  page += ".SH RULES\n";
  for (const Rule& rule : all_rules()) page += format(".TP\n.B {}\n{}\n", roff(rule.id), roff(read_page(rule).summary));
  write_output("", page + R"(.SH EXIT STATUS
0 if nothing is at or above the level of \fB\-\-fail\-on\fR, 1 if a finding is, and 2 for wrong usage, a bad policy, or
input that cannot be read.
.SH FILES
.TP
.I .gpulint.yaml
The policy: the nearest one from the working folder up to the repository's root.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
)");
  return clean;
}

}  // namespace gpulint::cli
