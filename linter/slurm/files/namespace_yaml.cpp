// `namespace/linux` keeps in YAML what `namespace/tmpfs` keeps in job_container.conf.
#include "slurm/files/generated_files.hpp"
#include "yaml/reader.hpp"

namespace gpulint::slurm {
namespace {

/// `dir_confs` supersedes `dirs`.
void add_namespace_options(const yaml::Node& options, Line line, Text& text) {
  if (const yaml::Node& path = options["base_path"]) {
    line.pairs.push_back(generated_pair("BasePath", path));
  }
  const yaml::Node& newer = options["dir_confs"];
  const yaml::Node& older = options["dirs"];
  Strings folders = newer ? Strings() : older.texts();
  for (const yaml::Node& folder : newer.items()) folders.push_back(folder["path"].text());
  if (!folders.empty()) line.pairs.push_back(generated_pair("Dirs", join(folders, ","), newer.otherwise(older).span()));
  text.lines.push_back(std::move(line));
}

}  // namespace

std::optional<Source> read_namespace_yaml(std::string path, const Excerpt& excerpt) {
  if (!contains_any(excerpt.text(), {"defaults:", "node_confs:"})) return std::nullopt;
  std::vector<yaml::Node> documents;
  try {
    documents = yaml::parse_all(excerpt);
  } catch (const InputError&) {
    return std::nullopt;
  }
  if (documents.empty() || documents[0]["kind"]) return std::nullopt;
  const yaml::Node& root = documents[0];
  const Span span = root["defaults"].otherwise(root["node_confs"]).span();
  if (!span) return std::nullopt;

  Source source{std::move(path), Role::namespaces, span};
  add_namespace_options(root["defaults"], {span}, source.text);
  for (const yaml::Node& entry : root["node_confs"].items()) {
    const Pair nodes = generated_pair("NodeName", join(entry["nodes"].texts(), ","), entry.span());
    add_namespace_options(entry["options"], {entry.span(), {nodes}}, source.text);
  }
  return source;
}

}  // namespace gpulint::slurm
