#include "cli/fix.hpp"
#include "cli/output.hpp"
#include "engine/baseline.hpp"
#include "engine/since/since.hpp"
#include "rules/rules.hpp"
#include "source/path.hpp"

namespace gpulint::cli {
namespace {

using Writer = std::string (*)(const Outcome&, const report::Context&);

struct OutputFormat {
  std::string_view name;
  Writer write;
};

constexpr std::array output_formats{OutputFormat{"text", report::text},        OutputFormat{"json", report::json},
                                    OutputFormat{"sarif", report::sarif},      OutputFormat{"github", report::github},
                                    OutputFormat{"gitlab", report::gitlab},    OutputFormat{"junit", report::junit},
                                    OutputFormat{"markdown", report::markdown}};

struct Output {
  Writer write;
  /// Empty for standard output.
  std::string path;
};

/// Reads `FORMAT` or `FORMAT=FILE`.
Output output_of(const std::string& option) {
  const std::string_view name = before(option, "=");
  const OutputFormat* known = first_where(output_formats, [&](const OutputFormat& each) { return each.name == name; });
  if (known == nullptr) throw UsageError(format("--format: `{}` is not one of {}", name, join(check_formats(), ", ")));
  if (option.ends_with('=')) throw UsageError(format("--format {} needs a file after the `=`", option));
  const std::string path(after(option, "="));
  return {known->write, path == "-" ? "" : path};
}

/// Text goes to standard output, unless another format does.
std::vector<Output> outputs_of(const Strings& formats) {
  std::vector<Output> outputs;
  for (const std::string& option : formats) {
    const Output output = output_of(option);
    if (any_of(outputs, [&](const Output& each) { return each.path == output.path; })) {
      throw UsageError(format("two formats would be written to {}; send one elsewhere with FORMAT=FILE",
                              output.path.empty() ? "standard output" : output.path));
    }
    outputs.push_back(output);
  }
  if (all_of(outputs, [](const Output& each) { return !each.path.empty(); })) outputs.push_back({report::text, ""});
  return outputs;
}

/// `of_base` takes the file's place under --since. The file must still open.
void use_baseline(const Reading& reading, const std::string& path, const std::optional<Baseline>& of_base,
                  Outcome& outcome) {
  try {
    const SourceFile file(reading.absolute(path), reading.disk.read(reading.absolute(path), whole_file));
    try {
      const Baseline own = read_baseline(file);
      apply_baseline(of_base ? *of_base : own, {Suppression::Kind::baseline, "accepted in " + path}, outcome);
    } catch (const InputError& error) {
      outcome.diagnostics.problem(error.code, error.span.otherwise({&file}), error.what());
    }
  } catch (const FileError& error) {
    outcome.diagnostics.problem(error.code, reading.absolute(path),
                                format("the baseline cannot be read: {}; --write-baseline makes one", error.what()));
  }
}

/// A run with a problem has not seen everything, so it must not replace a baseline that did.
void save_baseline(const Reading& reading, const std::string& path, Outcome& outcome) {
  if (!outcome.diagnostics.problems.empty()) {
    tell_line("gpulint: the baseline is not written, because the run has problems");
    return;
  }
  std::vector<Finding> accepted = outcome.findings;
  for (const Finding& finding : outcome.suppressed) {
    if (finding.suppression && finding.suppression->kind >= Suppression::Kind::baseline) accepted.push_back(finding);
  }
  write_output(path, report::baseline(accepted, parent_path(reading.absolute(path))));
  apply_baseline(baseline_of(accepted), {Suppression::Kind::baseline, "accepted in " + path}, outcome);
}

/// Throws UsageError if an output would replace an input, a baseline or another output.
void check_output_paths(const Reading& reading, const Options& options, const std::vector<Output>& outputs) {
  Strings taken;
  for (const std::string& path : {options.baseline, options.write_baseline}) {
    if (!path.empty()) taken.push_back(reading.absolute(path));
  }
  for (const Output& output : outputs) {
    if (output.path.empty()) continue;
    reading.refuse_to_overwrite(output.path);
    if (has(taken, reading.absolute(output.path))) {
      throw UsageError(format("{} is named for two purposes; give each its own file", output.path));
    }
    taken.push_back(reading.absolute(output.path));
  }
  reading.refuse_to_overwrite(options.write_baseline);
}

/// Text only counts them. SARIF hands them to others to apply, so there they are first tried on an overlay.
FixOffers fixes_for(const std::vector<Output>& outputs, const Reading& reading, const Options& options,
                    const Outcome& outcome) {
  const bool has_sarif = any_of(outputs, [](const Output& each) { return each.write == report::sarif; });
  const bool has_text = any_of(outputs, [](const Output& each) { return each.write == report::text; });
  // `fix` takes neither of those flags, and so would see other findings.
  if ((!has_sarif && !has_text) || !options.live.empty() || options.no_exceptions) return {};
  return offer_fixes(reading.session(), outcome, fix_request(reading, options), has_sarif);
}

/// An output that cannot be written does not cost the others.
void write_outputs(const std::vector<Output>& outputs, const Reading& reading, const Options& options,
                   const Outcome& outcome, const FixOffers& fixes) {
  std::string failure;
  for (const Output& output : outputs) {
    report::Context context = reading.context(output.path.empty() && wants_colour());
    context.since = options.since;
    context.category = options.category;
    context.fixes = &fixes;
    try {
      write_output(output.path, output.write(outcome, context));
    } catch (const UsageError& error) {
      failure = error.what();
    }
  }
  if (!failure.empty()) throw UsageError(failure);
}

bool is_partial(const Outcome& outcome) {
  const auto is_possible = [](const Finding& each) { return each.confidence == Confidence::possible; };
  return !outcome.diagnostics.skipped.empty() || any_of(outcome.findings, is_possible);
}

}  // namespace

ExitStatus status_of(const Outcome& outcome, const Options& options, const Policy& policy) {
  if (options.require_complete && is_partial(outcome)) {
    tell_line("gpulint: --require-complete: something is skipped, or only possible");
    return trouble;
  }
  if (!outcome.diagnostics.problems.empty()) return trouble;
  const std::optional<FailOn> by_flag = term_named<FailOn>(options.fail_on);
  const FailOn by_policy = policy.fail_on.value_or(default_fail_on);
  for (const Finding& finding : outcome.findings) {
    if (fails(finding.severity, by_flag.value_or(finding.fail_on.value_or(by_policy)))) return found;
  }
  return clean;
}

Strings check_formats() {
  Strings names;
  for (const OutputFormat& each : output_formats) names.emplace_back(each.name);
  return names;
}

ExitStatus run_check(const Options& options, Input& input) {
  const std::vector<Output> outputs = outputs_of(options.formats);
  const Reading& reading = input.read(options);
  check_output_paths(reading, options, outputs);

  Outcome& outcome = input.keep(check(reading.model(), reading.policy(), all_rules(), reading.check_options));
  const FixOffers fixes = fixes_for(outputs, reading, options, outcome);
  std::optional<Baseline> baseline_of_base;
  if (!options.since.empty()) {
    const Comparison comparison{options.since,
                                all_rules(),
                                reading.session_options,
                                reading.check_options,
                                reading.as_written(options.policy),
                                reading.as_written(options.baseline)};
    baseline_of_base = keep_what_is_new(reading.session(), comparison, outcome);
  }
  if (!options.baseline.empty()) use_baseline(reading, options.baseline, baseline_of_base, outcome);
  if (!options.write_baseline.empty()) save_baseline(reading, options.write_baseline, outcome);
  write_outputs(outputs, reading, options, outcome, fixes);
  return status_of(outcome, options, reading.policy());
}

}  // namespace gpulint::cli
