#include "cli/reading.hpp"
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
      if (!flag.choices.empty())
        cases += format("    {}:--{}:*) words='{}' ;;\n", command.name, flag.name, join(flag.choices, " "));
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

std::string zsh_completion(const std::vector<CommandHelp>& commands) {
  Strings names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names.push_back(command.name);
    cases += format("  {}) _arguments", command.name);
    for (const CommandHelp::Flag& flag : command.flags) {
      cases += format(" '*--{}{}'", flag.name,
                      !flag.takes_value      ? ""
                      : flag.choices.empty() ? ":value:_files"
                                             : format(":value:({})", join(flag.choices, " ")));
    }
    cases += command.name == "explain" ? format(" '*:rule:({})' ;;\n", join(ids_of(all_rules()), " "))
                                       : " '*:path:_files' ;;\n";
  }
  return format(
      "#compdef gpulint\nif (( CURRENT == 2 )); then\n  compadd -- {}\n  return\nfi\ncase $words[2] in\n{}esac\n",
      join(names, " "), cases);
}

std::string fish_completion(const std::vector<CommandHelp>& commands) {
  const auto quoted = [](const std::string& text) { return "'" + replace_all(text, "'", "\\'") + "'"; };
  std::string text = format("complete -c gpulint -n '__fish_seen_subcommand_from explain' -f -a '{}'\n",
                            join(ids_of(all_rules()), " "));
  for (const CommandHelp& command : commands) {
    text += format("complete -c gpulint -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                   quoted(command.description));
    for (const CommandHelp::Flag& flag : command.flags) {
      text += format("complete -c gpulint -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n", command.name, flag.name,
                     !flag.takes_value      ? ""
                     : flag.choices.empty() ? " -r"
                                            : " -x -a " + quoted(join(flag.choices, " ")),
                     quoted(flag.description));
    }
  }
  return text;
}

}  // namespace

Status run_completion(const Options& options, const std::vector<CommandHelp>& commands) {
  if (!is_one_of(options.first, {"bash", "zsh", "fish"}))
    throw UsageError(format("`{}` is not one of bash, zsh, fish", options.first));
  write_output("", options.first == "bash"  ? bash_completion(commands)
                   : options.first == "zsh" ? zsh_completion(commands)
                                            : fish_completion(commands));
  return clean;
}

}  // namespace gpulint::cli
