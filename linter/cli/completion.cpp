#include "cli/output.hpp"
#include "rules/rules.hpp"

namespace gpulint::cli {
namespace {

std::string bash_completion(const std::vector<CommandHelp>& commands) {
  Strings names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name);
    Strings flags;
    for (const CommandHelp::Flag& flag : command.flags) {
      flags.push_back("--" + flag.name);
      if (!flag.choices.empty()) {
        cases += format("    {}:--{}:*) words='{}' ;;\n", command.name, flag.name, join(flag.choices, " "));
      }
    }
    cases += format("    {}:*:-*) words='{}' ;;\n", command.name, join(flags, " "));
  }
  return format(R"(_gpulint() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$current in
{}    explain:explain:*) words='{}' ;;
    completion:completion:*) words='bash zsh fish' ;;
  esac
  [ "$COMP_CWORD" -ne 1 ] || words='{} --help --version'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _gpulint gpulint
)",
                cases, join(ids_of(all_rules()), " "), join(names, " "));
}

std::string zsh_value(const CommandHelp::Flag& flag) {
  if (!flag.takes_value) return "";
  if (flag.choices.empty()) return ":value:_files";
  return format(":value:({})", join(flag.choices, " "));
}

std::string zsh_operands(const CommandHelp& command) {
  if (command.name == "explain") return format("*:rule:({})", join(ids_of(all_rules()), " "));
  return "*:path:_files";
}

std::string zsh_completion(const std::vector<CommandHelp>& commands) {
  Strings names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name);
    cases += format("  {}) _arguments", command.name);
    for (const CommandHelp::Flag& flag : command.flags) {
      cases += format(" '*--{}{}'", flag.name, zsh_value(flag));
    }
    cases += format(" '{}' ;;\n", zsh_operands(command));
  }
  return format(R"(#compdef gpulint
if (( CURRENT == 2 )); then
  compadd -- {}
  return
fi
case $words[2] in
{}esac
)",
                join(names, " "), cases);
}

std::string fish_quoted(const std::string& text) { return "'" + replace_all(text, "'", "\\'") + "'"; }

/// `-r` requires a value, and `-x` also leaves file names out of the choices.
std::string fish_value(const CommandHelp::Flag& flag) {
  if (!flag.takes_value) return "";
  if (flag.choices.empty()) return " -r";
  return " -x -a " + fish_quoted(join(flag.choices, " "));
}

std::string fish_completion(const std::vector<CommandHelp>& commands) {
  std::string text = format("complete -c gpulint -n '__fish_seen_subcommand_from explain' -f -a '{}'\n",
                            join(ids_of(all_rules()), " "));
  for (const CommandHelp& command : commands) {
    text += format("complete -c gpulint -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                   fish_quoted(command.description));
    for (const CommandHelp::Flag& flag : command.flags) {
      text += format("complete -c gpulint -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n", command.name, flag.name,
                     fish_value(flag), fish_quoted(flag.description));
    }
  }
  return text;
}

std::string completion_for(const std::string& shell, const std::vector<CommandHelp>& commands) {
  if (shell == "bash") return bash_completion(commands);
  if (shell == "zsh") return zsh_completion(commands);
  if (shell == "fish") return fish_completion(commands);
  throw UsageError(format("`{}` is not one of bash, zsh, fish", shell));
}

}  // namespace

ExitStatus run_completion(const Options& options, const std::vector<CommandHelp>& commands) {
  write_output("", completion_for(options.first, commands));
  return clean;
}

}  // namespace gpulint::cli
