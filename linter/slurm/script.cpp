#include "slurm/script.hpp"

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
    default: return "";
  }
}

/// `gpu`, `gpu:2`, `gpu:a100:2`, `gres/gpu:a100=2`.
void add_gres_request(std::string_view item, bool per_node, Span span, Script& script) {
  if (item.starts_with("gres/") || item.starts_with("gres:")) item.remove_prefix(5);
  Strings fields = split(item, ":=");
  if (fields.empty() || !is_one_of(fields[0], {"gpu", "shard", "mps"})) return;
  const bool unknown = fields.back().find_first_of("${<") != std::string::npos;
  const std::optional<int64_t> count = fields.size() > 1 ? parse_integer(fields.back()) : std::nullopt;
  if (count || (unknown && fields.size() > 1)) fields.pop_back();
  if (count == 0) return;
  const std::string type =
      fields.size() > 1 && fields[1].find_first_of("${<") == std::string::npos ? ":" + fields[1] : "";
  script.requests.push_back(
      {"gres/" + fields[0] + type,
       per_node && !unknown ? std::optional(static_cast<double>(count.value_or(1))) : std::nullopt, span});
}

void read_option(std::string_view name, std::string_view written, Span span, Script& script) {
  const std::string value = join(split(written, "\"'"), "");
  const Located<std::string> known{value.find_first_of("${<") == std::string::npos ? value : "", span};
  if (name == "account") script.account = {lower(known.value), span};
  if (name == "qos") script.qos = {lower(known.value), span};
  if (name == "partition") script.partitions = known;
  if (name == "exclusive" && value != "mcs") script.exclusive = span;
  if (name == "nodes") script.nodes = {parse_integer(before(value, "-")).value_or(1), span};
  if (name == "gres") {
    std::erase_if(script.requests, [&](const Request& earlier) { return earlier.span == script.gres; });
    script.gres = span;
  }
  const bool counts_gpus = is_one_of(name, {"gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task"});
  for (const std::string& item :
       counts_gpus || name == "gres" || name == "tres-per-task" ? split(value, ",") : Strings()) {
    add_gres_request(counts_gpus ? "gpu:" + item : item, name == "gres" || name == "gpus-per-node", span, script);
  }
}

void read_directive(std::string_view rest, const Excerpt& excerpt, std::vector<Script>& scripts) {
  const auto next_word = [&] {
    rest = trim(rest);
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t"));
    rest.remove_prefix(word.size());
    return word;
  };
  for (std::string_view word = next_word(); !word.empty() && word[0] != '#'; word = next_word()) {
    if (is_one_of(lower(word), {"hetjob", "packjob"}))
      scripts.push_back({scripts[0].file_name, excerpt.span(word), {}, scripts[0].account, scripts[0].qos});
    if (word.size() < 2 || word[0] != '-') continue;
    const std::string_view name = word[1] == '-' ? before(word.substr(2), "=") : long_name(word[1]);
    std::string_view value = word[1] == '-' ? after(word, "=") : word.substr(2);
    if (value.empty() && name != "exclusive" && !trim(rest).starts_with('-')) value = next_word();
    const size_t end = value.empty() ? excerpt.offset(word) + word.size() : excerpt.offset(value) + value.size();
    read_option(name, value, excerpt.span(excerpt.offset(word), end), scripts.back());
  }
}

}  // namespace

std::vector<Script> read_scripts(const SourceFile& file) {
  const Excerpt excerpt(file);
  std::vector<Script> scripts{{std::string(file_name(file.path)), excerpt.span(file.line_at(0))}};
  for (const std::string_view line : lines_of(file.text)) {
    // sbatch stops at the first command.
    if (!trim(line).empty() && !trim(line).starts_with('#')) break;
    if (line.starts_with("#SBATCH") || line.starts_with("#SLURM"))
      read_directive(line.substr(line[2] == 'B' ? 7 : 6), excerpt, scripts);
  }
  std::erase_if(scripts, [](const Script& script) { return script.requests.empty(); });
  return scripts;
}

}  // namespace gpulint::slurm
