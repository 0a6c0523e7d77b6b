#include "slurm/files/generated_files.hpp"

#include "yaml/reader.hpp"

namespace gpulint::slurm {
namespace {

const char* generated_file_name(Role role) {
  switch (role) {
    case Role::config: return "slurm.conf";
    case Role::gres: return "gres.conf";
    case Role::namespaces: return "namespace.yaml";
    default: return "cgroup.conf";
  }
}

}  // namespace

Pair generated_pair(const std::string& key, std::string value, Span span) {
  const bool unknown = yaml::is_placeholder(value) || contains(value, "{%");
  return {.key = lower(key),
          .written_key = key,
          .value = std::move(value),
          .span = span,
          .value_span = span,
          .unknown = unknown};
}

Pair generated_pair(const std::string& key, const yaml::Node& scalar) {
  return generated_pair(key, scalar.text(), scalar.span());
}

void add_if_absent(Pair own, std::vector<Pair>& pairs) {
  if (find_pair(pairs, own.key) == nullptr) pairs.push_back(std::move(own));
}

std::string numbered_hosts(const std::string& prefix, int64_t first, int64_t count) {
  if (count <= 0) return "";
  return format("{}-[{}-{}]", prefix, first, first + std::min(count, most_generated_nodes) - 1);
}

Source& GeneratedFiles::file_for(Role role, Span span) {
  return files_.try_emplace(role, Source{.role = role, .span = span}).first->second;
}

void GeneratedFiles::add_text(Role role, const yaml::Node& text) {
  if (text.text().empty()) return;
  file_for(role, text.span()).text.add(read_text(yaml::embedded_text(text)));
}

void GeneratedFiles::add_line(Role role, Pair first, const std::vector<Pair>& more) {
  Line line{first.span, {std::move(first)}};
  append(line.pairs, more);
  Source& file = file_for(role, line.span);
  file.text.lines.push_back(std::move(line));
}

void GeneratedFiles::add_line_of(Role role, const std::vector<Pair>& pairs) {
  if (!pairs.empty()) add_line(role, pairs[0], {pairs.begin() + 1, pairs.end()});
}

void GeneratedFiles::add_default(Role role, std::string_view setting, Span span) {
  Pair pair = generated_pair(std::string(before(setting, "=")), std::string(after(setting, "=")), span);
  const auto sets_it = [&](const Line& line) { return line.key() == pair.key; };
  if (!any_of(file_for(role, span).text.lines, sets_it)) add_line(role, std::move(pair));
}

void GeneratedFiles::add_files(const yaml::Node& files) {
  for (const yaml::Node& file : files.entries()) {
    const Role role = role_by_name(file.key());
    if (role == Role::gres || role == Role::cgroup) add_text(role, file);
    if (file.key() != "namespace.yaml") continue;
    if (std::optional<Source> source = read_namespace_yaml("", yaml::embedded_text(file))) {
      files_.insert_or_assign(Role::namespaces, std::move(*source));
    }
  }
}

std::string GeneratedFiles::add_named_nodes(const std::string& name, Span span, int64_t count,
                                            const std::vector<Pair>& pairs) {
  std::string hosts = numbered_hosts(name, 0, std::max<int64_t>(count, 1));
  add_line(Role::config, generated_pair("NodeName", hosts, span), pairs);
  add_line(Role::config, generated_pair("NodeSet", name, span), {generated_pair("Nodes", hosts, span)});
  return hosts;
}

std::string GeneratedFiles::add_node_set(const std::string& name, const yaml::Node& set, std::vector<Pair> pairs) {
  const yaml::Node& resources = set.at("slurmd.resources").otherwise(set["resources"]);
  const yaml::Node& gpus = resources["limits"]["nvidia.com/gpu"].otherwise(resources["gpu"]);
  if (gpus.integer() > 0) add_if_absent(generated_pair("Gres", "gpu:" + gpus.text(), gpus.span()), pairs);
  return add_named_nodes(name, set.span(), set["replicas"].integer().value_or(1), pairs);
}

void GeneratedFiles::add_partition(const std::string& name, Span span, const Strings& node_sets,
                                   std::vector<Pair> pairs) {
  if (!node_sets.empty()) {
    const std::string nodes = has(node_sets, "ALL") ? "ALL" : join(node_sets, ",");
    pairs.insert(pairs.begin(), generated_pair("Nodes", nodes, span));
  }
  add_line(Role::config, generated_pair("PartitionName", name, span), pairs);
}

std::vector<Source> GeneratedFiles::take(const std::string& folder) {
  std::vector<Source> sources;
  for (auto& [role, file] : files_) {
    file.path = folder + "/" + generated_file_name(role);
    // The operator adds nothing to the lines of a gres.conf.
    file.is_snippet = role != Role::gres;
    sources.push_back(std::move(file));
  }
  files_.clear();
  return sources;
}

}  // namespace gpulint::slurm
