#include "terraform/environments.hpp"

#include "deploy/manifests.hpp"
#include "objects/signs.hpp"
#include "source/path.hpp"

namespace gpulint::terraform {
namespace {

bool is_default_variables(std::string_view path) {
  return is_one_of(file_name(path), {"terraform.tfvars", "terraform.tfvars.json"});
}

bool is_automatic_variables(std::string_view path) {
  return path.ends_with(".auto.tfvars") || path.ends_with(".auto.tfvars.json");
}

class EnvironmentFinder {
 public:
  EnvironmentFinder(Modules& modules, const Workspace& workspace, Diagnostics& diagnostics)
      : modules_(modules), workspace_(workspace), diagnostics_(diagnostics), roots_(modules.roots()) {}

  void add_declared(const DeclaredTerraform& declared, const std::string& cluster, const std::string& policy_folder) {
    const bool is_there =
        workspace_.files.type(declared.path) == FileType::folder && !workspace_.escapes(declared.path);
    if (!is_there || modules_.load(declared.path).files.empty()) {
      diagnostics_.problem(Unread::not_in_input, declared.span, "there is no .tf file at this path in the repository");
      return;
    }
    Strings paths;
    for (const Located<std::string>& written : declared.var_files) {
      std::string path = resolve_path(declared.path, written.value);
      if (workspace_.files.type(path) != FileType::file) path = resolve_path(policy_folder, written.value);
      if (workspace_.files.type(path) != FileType::file || workspace_.escapes(path)) {
        diagnostics_.problem(Unread::not_in_input, written.span,
                             format("the file {} is not in the repository", written.value));
        return;
      }
      paths.push_back(std::move(path));
    }
    declared_files_.insert(paths.begin(), paths.end());
    add(modules_.load(declared.path), paths, cluster);
  }

  void add_variables(const std::string& path) {
    if (declared_files_.contains(path)) return;
    const ParsedFile& file = modules_.file(path);
    const std::vector<const Module*> owners = owners_of(path, file);
    const bool loads_itself = is_default_variables(path) || is_automatic_variables(path);
    for (const Module* root : owners) {
      if (!loads_itself || parent_path(path) != root->folder) add(*root, {path}, "");
    }
    if (!owners.empty() || !file.has_sign || file.is_broken) return;
    diagnostics_.skip_file(Unread::unattached, Excerpt(*file.source).span(*find_setting_sign(file.source->text)),
                           "no root module in the input takes these variables; if one does, name both under the "
                           "cluster's `terraform` in .gpulint.yaml");
  }

  std::vector<Environment> finish() {
    for (const Module* root : roots_) {
      if (!applied_.contains(root)) add(*root, {}, "");
    }
    return std::move(found_);
  }

 private:
  /// The root in the file's own folder. Or else the nearest of those that declare most of its variables, and of those
  /// the one above it, or the ones that declare the most.
  std::vector<const Module*> owners_of(const std::string& path, const ParsedFile& file) const {
    std::vector<const Module*> owners;
    std::tuple<size_t, bool, std::ptrdiff_t> best;
    for (const Module* root : roots_) {
      if (root->folder == parent_path(path)) return {root};
      const auto is_declared = [&](const hcl::Attribute& each) { return root->blocks.contains("var." + each.name); };
      const std::ptrdiff_t declared = std::ranges::count_if(file.body.attributes, is_declared);
      const bool is_above = is_within(path, root->folder);
      const bool declares_most = 2 * declared > std::ssize(file.body.attributes);
      const bool fits = declares_most || (is_above && (declared > 0 || file.is_broken));
      const std::tuple rank(shared_depth(path, root->folder + "/"), is_above, declared);
      if (!fits || rank < best) continue;
      if (rank > best) owners.clear();
      best = rank;
      owners.push_back(root);
    }
    return owners;
  }

  void add(const Module& root, const Strings& named, const std::string& cluster) {
    Environment environment{.root = &root, .declared = cluster};
    const Strings beside = modules_.files_in(root.folder);
    for (const auto loads : {is_default_variables, is_automatic_variables}) {
      for (const std::string& path : beside) {
        if (loads(path)) environment.variables.push_back(&modules_.file(path, root.has_read_block));
      }
    }
    for (const ParsedFile* each : root.files) {
      if (environment.file == nullptr) environment.file = each->source;
      // Only now is it known whether a broken file of the root was needed.
      if (each->is_broken && each->source != nullptr) modules_.file(each->source->path, root.has_read_block);
    }
    for (const std::string& path : named) {
      const ParsedFile& file = modules_.file(path, root.has_read_block);
      if (file.is_broken) return;
      environment.variables.push_back(&file);
      environment.file = file.source;
    }
    applied_.insert(&root);
    if (environment.file != nullptr) found_.push_back(std::move(environment));
  }

  Modules& modules_;
  const Workspace& workspace_;
  Diagnostics& diagnostics_;
  std::vector<const Module*> roots_;
  std::set<const Module*> applied_;
  std::set<std::string> declared_files_;
  std::vector<Environment> found_;
};

}  // namespace

std::vector<Environment> find_environments(Modules& modules, const Workspace& workspace, const Policy& policy,
                                           const std::vector<InputPath>& paths, Diagnostics& diagnostics) {
  EnvironmentFinder finder(modules, workspace, diagnostics);
  for (const ClusterSettings& cluster : policy.clusters) {
    for (const DeclaredTerraform& each : cluster.terraform) finder.add_declared(each, cluster.name, policy.folder);
  }
  for (const InputPath& each : paths) {
    if (is_variables_name(each.path)) finder.add_variables(each.path);
  }
  return finder.finish();
}

}  // namespace gpulint::terraform
