// The commands, and the options that the command line gives them.
#pragma once

#include <stdexcept>

#include "source/text.hpp"

namespace gpulint::cli {

enum ExitStatus : uint8_t { clean = 0, found = 1, trouble = 2 };

struct Options {
  Strings paths;
  std::string policy;
  Strings live;
  Strings namespaces;
  bool render = false;
  bool no_render = false;
  /// Set by `init`, which has no policy to say so.
  bool renders_charts = false;
  bool no_screen = false;
  unsigned threads = 0;
  std::string date;

  /// `check` takes several, each `F` or `F=FILE`.
  Strings formats;
  std::string format;
  std::string output;
  std::string fail_on;
  std::string baseline;
  std::string write_baseline;
  std::string since;
  std::string category;
  bool require_complete = false;
  bool no_exceptions = false;
  bool pairs = false;
  bool diff = false;
  bool unsafe = false;
  Strings rules;
  Strings frameworks;
  std::string tenant;
  std::string witness;
  std::string cluster;
  /// A rule, a shell, or the two names of `why`.
  std::string first;
  std::string second;
};

/// Ends the run with status 2 and this message.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What the man page and the shell completions are made from.
struct CommandHelp {
  struct Flag {
    std::string name;
    std::string description;
    bool takes_value;
    Strings choices;
  };
  std::string name;
  std::string description;
  std::vector<Flag> flags;
};

class Input;

ExitStatus run_check(const Options& options, Input& input);
ExitStatus run_fix(const Options& options, Input& input);
ExitStatus run_model(const Options& options, Input& input);
ExitStatus run_why(const Options& options, Input& input);
ExitStatus run_prove(const Options& options, Input& input);
ExitStatus run_guard(const Options& options, Input& input);
ExitStatus run_report(const Options& options, Input& input);
ExitStatus run_init(const Options& options, Input& input);
ExitStatus run_alerts(const Options& options, Input& input);
ExitStatus run_rules(const Options& options);
ExitStatus run_explain(const Options& options);
ExitStatus run_completion(const Options& options, const std::vector<CommandHelp>& commands);
ExitStatus run_man(const std::vector<CommandHelp>& commands);

Strings check_formats();

}  // namespace gpulint::cli
