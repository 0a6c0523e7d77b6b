// A witness as files that kubectl or sbatch takes, and in brief.
#include "report/escape.hpp"
#include "report/proof.hpp"
#include "report/prose.hpp"

namespace gpulint::report {
namespace {

using kubernetes::WitnessStep;

constexpr std::string_view witness_mark = "# A witness written by gpulint prove";
constexpr std::string_view script_start = "#!/bin/sh\n";

bool needs_no_quotes(std::string_view text) {
  return !text.empty() && all_of(text, [](char c) { return is_word(c) || has(std::string_view("-.:/=@+,"), c); });
}

std::string shell_word(std::string_view text) {
  if (needs_no_quotes(text)) return std::string(text);
  return "'" + replace_all(printable(text), "'", "'\\''") + "'";
}

/// sbatch splits a directive at blanks, and honours double quotes and backslashes.
std::string sbatch_option(const std::pair<std::string, std::string>& option) {
  const auto& [name, value] = option;
  if (needs_no_quotes(value)) return format("--{}={}", name, value);
  return format("--{}=\"{}\"", name, replace_all(replace_all(terminal_text(value), "\\", "\\\\"), "\"", "\\\""));
}

/// One line of ASCII, since YAML also ends a line at some characters beyond it.
std::string comment_line(std::string_view words) {
  std::string line = terminal_text(words);
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return line + '\n';
}

std::string witness_heading(const ProvenPair& pair) {
  return comment_line(format("{}: how {} gets onto pool {}.", witness_mark, pair.tenant->name, pair.pool->name));
}

/// Creates a pod's subresource, by its address.
std::string raw_create_command(const WitnessStep& step, const std::string& file) {
  const yaml::Node& metadata = step.object["metadata"];
  const std::string path = format("/api/v1/namespaces/{}/pods/{}/{}", metadata["namespace"].text_or("default"),
                                  metadata["name"].text(), step.subresource);
  return format("kubectl create --dry-run=client -o json -f {} | kubectl create --raw {} -f -", file, shell_word(path));
}

/// A dry run is of use only where no later step needs what this one makes.
std::string kubectl_command(const WitnessStep& step, const std::string& file, bool is_dry) {
  const std::string user = step.as.empty() ? "" : " --as=" + shell_word(step.as);
  if (step.verb == "create" && !step.subresource.empty()) return raw_create_command(step, file) + user;
  std::string command = format("kubectl {}{} -f {}", step.verb, is_dry ? " --dry-run=server" : "", file);
  if (step.verb == "patch") command += " --type=merge --patch-file " + file;
  if (!step.subresource.empty()) command += " --subresource=" + shell_word(step.subresource);
  return command + user;
}

/// What a pod says of where it goes.
Strings placement_words(const yaml::Node& spec) {
  Strings words;
  for (const char* key : {"nodeName", "runtimeClassName", "schedulerName"}) {
    if (spec[key]) words.push_back(format("{} {}", key, spec[key].text()));
  }
  for (const yaml::Node& each : spec["nodeSelector"].entries()) {
    words.push_back(format("selector {}={}", each.key(), each.text()));
  }
  if (spec["affinity"]) words.emplace_back("an affinity");
  Strings keys;
  for (const yaml::Node& each : spec["tolerations"].items()) add_once(keys, each["key"].text_or("any taint"));
  if (!keys.empty()) words.push_back("a toleration of " + prose_list(keys, 3));
  return words;
}

std::string step_in_brief(const WitnessStep& step) {
  const yaml::Node& object = step.object;
  const std::string& space = object.at("metadata.namespace").text();
  std::string words = format("{} {} {}{}", step.verb, object["kind"].text(), space.empty() ? "" : space + "/",
                             object.at("metadata.name").text());
  const Strings placement = placement_words(object.at("spec.template.spec").otherwise(object["spec"]));
  if (!placement.empty()) words += " with " + join(placement, ", ");
  return step.as.empty() ? words : words + " as " + step.as;
}

}  // namespace

bool is_witness_file(std::string_view start) {
  if (start.starts_with(script_start)) start.remove_prefix(script_start.size());
  return start.starts_with(witness_mark);
}

std::string witness_stem(const Cluster& cluster, const ProvenPair& pair) {
  constexpr size_t longest_part = 60;
  Strings parts{cluster.name, pair.tenant->name, pair.pool->name};
  for (std::string& part : parts) {
    part.resize(std::min(part.size(), longest_part));
    std::replace_if(
        part.begin(), part.end(), [](char c) { return !is_word(c) && c != '-'; }, '_');
    if (part.empty() || part[0] == '-') part.insert(0, "_");
  }
  return join(parts, ".");
}

std::string batch_script(const ProvenPair& pair) {
  std::string script = std::string(script_start) + witness_heading(pair);
  for (const auto& option : pair.job->options) script += format("#SBATCH {}\n", sbatch_option(option));
  return script + "#SBATCH --time=1\nsleep 30\n";
}

std::vector<WitnessFile> witness_files(const ProvenPair& pair, const std::string& stem) {
  if (pair.job) return {{stem + ".sbatch", batch_script(pair)}};
  if (pair.steps.empty()) return {};
  const auto is_plain_create = [&](const WitnessStep& each) {
    return each.verb == "create" && each.subresource.empty() && each.as == pair.steps[0].as;
  };
  if (all_of(pair.steps, is_plain_create)) {
    WitnessFile file{stem + ".yaml", witness_heading(pair)};
    file.text += comment_line("# " + kubectl_command(pair.steps[0], file.name, /*is_dry=*/true));
    for (const WitnessStep& step : pair.steps) file.text += "---\n" + yaml::to_yaml(step.object);
    return {file};
  }
  std::vector<WitnessFile> files;
  for (const WitnessStep& step : pair.steps) {
    const size_t number = files.size() + 1;
    WitnessFile& file = files.emplace_back(WitnessFile{format("{}.{}.yaml", stem, number), witness_heading(pair)});
    file.text += format("# Step {} of {}. This is no dry run: it changes the cluster.\n", number, pair.steps.size());
    file.text += comment_line("# " + kubectl_command(step, file.name, /*is_dry=*/false)) + yaml::to_yaml(step.object);
  }
  return files;
}

std::string witness_in_brief(const ProvenPair& pair) {
  Strings parts;
  if (pair.job) {
    for (const auto& option : pair.job->options) parts.push_back(sbatch_option(option));
    return "sbatch " + join(parts, " ");
  }
  for (const WitnessStep& step : pair.steps) parts.push_back(step_in_brief(step));
  return join(parts, "; then ");
}

}  // namespace gpulint::report
