#include "slurm/tools/tools.hpp"

#include "objects/signs.hpp"
#include "slurm/tools/jinja.hpp"
#include "slurm/tools/sites.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"
#include "yaml/reader.hpp"

namespace gpulint::slurm {
namespace {

/// Missing if it does not parse. The reader of manifests has said so.
yaml::Node first_document_of(const SourceFile& file) {
  try {
    const std::vector<yaml::Node> documents = yaml::parse_all(Excerpt(file));
    return documents.empty() ? yaml::Node() : documents[0];
  } catch (const InputError&) {
    return {};
  }
}

bool names_role_variables(std::string_view text) {
  return contains_any(text, {"slurm_nodes:", "slurm_partitions:", "slurm_config:", "openhpc_nodegroups:",
                             "slurm_manage_gpus:", "slurm_autodetect_nvml:", "slurm_contain_ssh:",
                             "slurm_enable_prolog_epilog:", "slurm_restrict_node_access:", "slurm_login_on_compute:"});
}

/// A file of variables is a map. A playbook is a list, whose plays and roles may have `vars`.
void add_file_variables(const SourceFile& file, Variables& variables) {
  const bool is_variables = is_variables_path(file.path) || names_role_variables(file.text);
  const bool sets_facts = contains(file.text, "set_fact");
  if (!is_variables && !sets_facts && !contains(file.text, "vars:")) return;
  const bool is_worth_parsing = is_variables || contains(file.text, "hosts:");
  const yaml::Node root = is_worth_parsing ? first_document_of(file) : yaml::Node();
  if (root["apiVersion"]) return;
  if (root.is_map() && is_variables) variables.define(root, file.path);
  if (root["all"]["vars"]) variables.define(root["all"]["vars"], file.path);
  bool is_all_read = root.is_map() ? is_variables : root.is_list();
  for (const yaml::Node& play : root.items()) {
    variables.define(play["vars"], file.path);
    for (const yaml::Node& role : play["roles"].items()) variables.define(role["vars"], file.path);
    if (!play["hosts"]) is_all_read = false;
  }
  if (sets_facts || !is_all_read) variables.add_opaque(file.text);
}

bool is_jinja_file(const Source& source) {
  if (!source.text.is_template || !source.span || source.span.file->path != source.path) return false;
  return contains_any(source.span.file->text, {"{{", "{%"});
}

void fill_source(Source& source, const Variables& variables) {
  const SourceFile& file = *source.span.file;
  Jinja jinja({variables});
  FilledText filled = fill_template(file.text, jinja);
  source.text = read_text(Excerpt(filled.text, &file, std::move(filled.anchors)));
  // Slurm is not blamed for a line that gpulint may have put together wrongly.
  const auto has_error = [](const Line& each) { return !each.error.value.empty(); };
  if (any_of(source.text.lines, has_error)) source.text.is_template = true;
}

/// The galaxyproject role's own template does not count, as it adds nothing to what its variables say.
bool is_own_config_template(const Source& source) {
  if (source.role != Role::config || !is_jinja_file(source)) return false;
  return !contains(source.span.file->text, "__slurm_config_merged");
}

/// Whether it is a file of variables in which something other than Slurm's can bear on the answer.
bool has_other_gpu_settings(const SourceFile& file) {
  if (!is_variables_path(file.path)) return false;
  const yaml::Node root = first_document_of(file);
  return any_of(root.entries(), [](const yaml::Node& entry) {
    if (entry.key().starts_with("slurm") || entry.key().starts_with("openhpc")) return false;
    return find_sign(entry.key() + ": " + to_json(entry), {Sign::gpu_setting}).has_value();
  });
}

void add_site_sources(ToolSite site, size_t number, std::vector<Source>& sources, Diagnostics& diagnostics) {
  if (!site.is_config_whole) {
    diagnostics.skip_file(
        Unread::unfilled_template, site.span,
        format("{} makes slurm.conf of more than this, so only what this states is judged; the output "
               "of `scontrol show` has it all",
               site.tool));
  }
  // A folder of its own keeps its files from going with another cluster's.
  for (Source& source : site.files.take(format("{}/{}", site.span.file->path, number))) {
    source.is_snippet = !site.is_config_whole;
    if (source.role == Role::gres) source.is_snippet = !site.is_gres_whole;
    if (source.role == Role::cgroup) source.is_snippet = !site.is_cgroup_whole;
    sources.push_back(std::move(source));
  }
}

/// The files of the run that may be YAML.
std::vector<const SourceFile*> yaml_files_of(const Workspace& workspace) {
  std::vector<const SourceFile*> files;
  for (const auto& [path, file] : workspace.opened()) {
    const bool is_yaml = has_yaml_suffix(path) || path == standard_input;
    if ((is_yaml || is_variables_path(path)) && file->text.size() <= limits::document_bytes) files.push_back(file);
  }
  return files;
}

void add_cloud_sites(const SourceFile& file, std::vector<ToolSite>& sites) {
  if (!contains_any(file.text, {"SlurmQueues", "schedmd-slurm-gcp"})) return;
  const yaml::Node root = first_document_of(file);
  if (std::optional<ToolSite> site = parallelcluster_site(root)) sites.push_back(std::move(*site));
  if (std::optional<ToolSite> site = cluster_toolkit_site(root)) sites.push_back(std::move(*site));
}

}  // namespace

/// Variables are parsed only if there is a template to fill or a role's variable in sight.
std::set<std::string> add_tool_sources(const Workspace& workspace, std::vector<Source>& sources,
                                       Diagnostics& diagnostics) {
  const std::vector<const SourceFile*> files = yaml_files_of(workspace);
  bool needs_variables = any_of(sources, is_jinja_file);
  std::vector<ToolSite> sites;
  for (const SourceFile* file : files) {
    if (file_name(file->path) == "namespace.yaml") {
      if (std::optional<Source> source = read_namespace_yaml(file->path, Excerpt(*file))) sources.push_back(*source);
    }
    if (!contains_any(file->text, {"slurm", "SlurmQueues", "openhpc_"})) continue;
    if (names_role_variables(file->text)) needs_variables = true;
    add_cloud_sites(*file, sites);
  }

  Variables variables;
  if (needs_variables) {
    for (const SourceFile* file : files) add_file_variables(*file, variables);
  }
  const bool has_templates = any_of(sources, is_own_config_template);
  for (Source& source : sources) {
    if (!variables.empty() && is_jinja_file(source)) fill_source(source, variables);
  }
  for (ToolSite& site : ansible_sites(variables, has_templates)) sites.push_back(std::move(site));

  std::set<const SourceFile*> read;
  std::map<const SourceFile*, size_t> sites_in_file;
  for (ToolSite& site : sites) {
    read.insert(site.span.file);
    for (const Span span : site.read) read.insert(span.file);
    const size_t number = ++sites_in_file[site.span.file];
    add_site_sources(std::move(site), number, sources, diagnostics);
  }
  std::set<std::string> paths;
  for (const SourceFile* file : read) {
    if (file != nullptr && !has_other_gpu_settings(*file)) paths.insert(file->path);
  }
  return paths;
}

}  // namespace gpulint::slurm
