#include "slurm/script.hpp"

#include <map>

#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

std::string_view long_name(char letter) {
  switch (letter) {
    case 'A': return "account";
    case 'p': return "partition";
    case 'q': return "qos";
    case 'G': return "gpus";
    case 'N': return "nodes";
    case 'M': return "clusters";
    default: return "";
  }
}

/// sbatch takes any start of a name that no other option shares.
std::string_view completed_name(std::string_view written) {
  constexpr std::pair<std::string_view, std::string_view> shortest[] = {{"account", "acco"},
                                                                        {"partition", "part"},
                                                                        {"qos", "qo"},
                                                                        {"exclusive", "exclus"},
                                                                        {"gpus-per-node", "gpus-per-n"},
                                                                        {"gpus-per-socket", "gpus-per-s"},
                                                                        {"gpus-per-task", "gpus-per-t"},
                                                                        {"tres-per-task", "tres-p"}};
  for (const auto& [name, start] : shortest) {
    if (written.starts_with(start) && name.starts_with(written)) return name;
  }
  return written;
}

/// A shell variable or a template's placeholder.
bool has_script_variable(std::string_view text) { return text.find_first_of("${<") != std::string::npos; }

/// `gpu`, `gpu:2`, `gpu:a100:2`, `gres/gpu:a100=2`. The amount is known only if the option counts for each node.
void add_gres_request(std::string_view item, bool per_node, Span span, Script& script) {
  if (item.starts_with("gres/") || item.starts_with("gres:")) item.remove_prefix(std::string_view("gres/").size());
  Strings fields = split(item, ":=");
  if (fields.empty() || !is_one_of(fields[0], {"gpu", "shard", "mps"})) return;

  // Nothing if a variable stands for it.
  std::optional<int64_t> count = 1;
  if (has_script_variable(fields.back())) {
    count.reset();
    fields.pop_back();
  } else if (const std::optional<int64_t> written = parse_integer(fields.back())) {
    count = written;
    fields.pop_back();
  }
  if (count == 0) return;

  std::string resource = "gres/" + fields[0];
  if (fields.size() > 1 && !has_script_variable(fields[1])) resource += ":" + fields[1];
  std::optional<double> amount;
  if (per_node && count) amount = static_cast<double>(*count);
  script.requests.push_back({resource, amount, span});
}

void read_gpus_option(std::string_view name, const std::string& value, Span span, Script& script) {
  const bool per_node = name == "gpus-per-node";
  const Strings items = split(value, ",");
  for (const std::string& item : items) add_gres_request("gpu:" + item, per_node, span, script);
  const std::optional<int64_t> count = parse_integer(after_last(value, ':'));
  if (per_node || items.size() != 1 || !count) return;
  if (name == "gpus") {
    script.total_gpus = {*count, span};
  } else {
    script.gpus_together = {*count, span};
  }
}

void read_option(std::string_view name, std::string_view written, Span span, Script& script) {
  const std::string value = join(split(written, "\"'"), "");
  const std::string known = has_script_variable(value) ? "" : value;
  if (name == "account") {
    script.account = {lower(known), span};
  } else if (name == "qos") {
    script.qos = {lower(known), span};
  } else if (name == "partition") {
    script.partitions = {known, span};
  } else if (name == "exclusive" && value != "mcs") {
    script.exclusive = span;
    script.is_exclusive_by_user = value == "user";
  } else if (name == "clusters" || name == "cluster") {
    script.clusters = span;
  } else if (name == "nodes") {
    script.nodes = {parse_integer(before(value, "-")).value_or(1), span};
    script.most_nodes = parse_integer(after_last(value, '-'));
  } else if (name == "gres") {
    for (const std::string& item : split(value, ",")) add_gres_request(item, /*per_node=*/true, span, script);
  } else if (name == "tres-per-task") {
    for (const std::string& item : split(value, ",")) add_gres_request(item, /*per_node=*/false, span, script);
  } else if (is_one_of(name, {"gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task"})) {
    read_gpus_option(name, value, span, script);
  }
}

/// Takes the next word from the front of `rest`; empty if there is none. A blank in quotes or after a backslash is
/// part of it.
std::string_view take_directive_word(std::string_view& rest) {
  rest = trim(rest);
  char quote = 0;
  size_t end = 0;
  for (; end < rest.size() && (quote != 0 || !is_blank(rest[end])); ++end) {
    if (rest[end] == '\\') {
      ++end;
    } else if (rest[end] == quote) {
      quote = 0;
    } else if (quote == 0 && (rest[end] == '"' || rest[end] == '\'')) {
      quote = rest[end];
    }
  }
  const std::string_view word = rest.substr(0, end);
  rest.remove_prefix(word.size());
  return word;
}

struct SbatchOption {
  /// The long name; empty for a letter that says nothing about GPUs.
  std::string_view name;
  std::string_view value;
};

/// `--name=value` or `-Xvalue`.
SbatchOption split_sbatch_option(std::string_view word) {
  const std::string_view tail = word.substr(2);
  if (word.starts_with("--")) return {completed_name(before(tail, "=")), after(tail, "=")};
  return {long_name(word[1]), tail};
}

/// The options of one component of a job. Of those with one name, only the last counts.
struct JobComponent {
  Span span;
  std::map<std::string_view, Located<std::string_view>> options{};
};

/// Reads the options after one `#SBATCH` into the last of `components`. An option without a value takes the next word
/// for one, unless that is an option too. `hetjob` starts another component.
void read_directive(std::string_view rest, const Excerpt& excerpt, std::vector<JobComponent>& components) {
  while (true) {
    const std::string_view word = take_directive_word(rest);
    if (word.empty() || word.starts_with('#')) return;
    if (is_one_of(lower(word), {"hetjob", "packjob"})) components.push_back({excerpt.span(word)});
    if (!word.starts_with('-') || word == "-") continue;

    SbatchOption option = split_sbatch_option(word);
    // The value of `--exclusive` is optional, and so can only follow a `=`.
    if (option.value.empty() && option.name != "exclusive" && !trim(rest).starts_with('-')) {
      option.value = take_directive_word(rest);
    }
    const std::string_view last = option.value.empty() ? word : option.value;
    const Span span = excerpt.span(excerpt.offset(word), excerpt.offset(last) + last.size());
    components.back().options[option.name] = {option.value, span};
  }
}

}  // namespace

std::vector<Script> read_scripts(const SourceFile& file) {
  const Excerpt excerpt(file);
  std::vector<JobComponent> components{{excerpt.span(file.line_at(0))}};
  for (const std::string_view line : lines_of(file.text)) {
    // sbatch stops at the first command.
    if (!trim(line).empty() && !trim(line).starts_with('#')) break;
    for (const std::string_view marker : {"#SBATCH", "#SLURM"}) {
      if (line.starts_with(marker)) read_directive(line.substr(marker.size()), excerpt, components);
    }
  }
  std::vector<Script> scripts;
  for (const JobComponent& component : components) {
    Script script{std::string(file_name(file.path)), component.span};
    // Later components have the account and the QOS of the first.
    if (!scripts.empty()) {
      script.account = scripts[0].account;
      script.qos = scripts[0].qos;
    }
    for (const auto& [name, option] : component.options) read_option(name, option.value, option.span, script);
    sort_stably(script.requests,
                [](const Request& left, const Request& right) { return left.span.begin < right.span.begin; });
    scripts.push_back(std::move(script));
  }
  std::erase_if(scripts, [](const Script& script) { return script.requests.empty(); });
  return scripts;
}

}  // namespace gpulint::slurm
