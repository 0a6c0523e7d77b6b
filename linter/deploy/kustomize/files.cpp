// How a kustomization finds and reads the files that it names.
#include "deploy/kustomize/kustomize.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

constexpr std::array kustomization_names{"kustomization.yaml", "kustomization.yml", "Kustomization"};

bool is_remote(std::string_view reference) {
  const std::string_view host = before(reference, "/");
  return contains_any(reference, {"://", "?ref="}) || reference.starts_with("git@") ||
         (host != reference && (host.ends_with(".com") || host.ends_with(".org")));
}

}  // namespace

bool is_kustomization_file(std::string_view path) { return has(kustomization_names, file_name(path)); }

std::string Kustomize::file_in(const std::string& folder) const {
  for (const char* name : kustomization_names) {
    std::string path = resolve_path(folder, name);
    if (manifests_.known(path) != nullptr || workspace_.files.type(path) == FileType::file) return path;
  }
  return "";
}

/// A deploy step writes a file that git ignores, or that has a template beside it: `a.env.in`, or `a.example.env`.
bool Kustomize::is_written_on_deploy(const std::string& path) {
  if (workspace_.ignore_rules.cover(workspace_.root_of(path), path)) return true;
  const std::string_view name = file_name(path);
  const std::string stem = path.substr(0, path.size() - name.size() + std::min(name.rfind('.'), name.size()));
  for (const char* word :
       {"in", "tpl", "tmpl", "template", "example", "sample", "dist", "j2", "jinja", "erb", "gotmpl", "envsubst"}) {
    for (const std::string& candidate :
         {format("{}.{}", path, word), format("{}-{}", path, word), format("{}.{}", stem, word),
          format("{}.{}{}", stem, word, path.substr(stem.size()))}) {
      if (workspace_.files.type(candidate) == FileType::file) return true;
    }
  }
  return false;
}

/// The path that a reference leads to, if that exists inside the repository. Otherwise it is empty, a gap is counted,
/// and the reason is reported: as a problem only if Kustomize itself would fail.
std::string Kustomize::locate_path(const std::string& folder, const Node& reference) {
  const std::string& written = reference.text();
  std::string path = resolve_path(folder, written);
  if (policy_.excludes(path)) workspace_.excluded_targets.try_emplace(path, locate(reference.span()));
  if (manifests_.known(path) != nullptr ||
      (manifests_.known(path + "/kustomization.yaml") != nullptr && !written.empty())) {
    return path;
  }
  const bool exists = !written.empty() && workspace_.files.type(path) != FileType::missing;
  if (exists && !workspace_.escapes(path)) {
    return workspace_.files.type(path) == FileType::folder ? workspace_.files.real_path(path) : path;
  }
  ++record_.gaps;
  if (!exists && is_remote(written)) {
    record_.diagnostics.skip_unseen(
        Unread::needs_render, reference.span(),
        format("{} is remote, and is not fetched; --render lets kustomize fetch it", written));
  } else if (!exists && reference.is_placeholder()) {
    record_.diagnostics.skip_unseen(Unread::unfilled_template, reference.span(),
                                    format("{} holds a placeholder", written));
  } else if (workspace_.escapes(path)) {
    record_.diagnostics.skip_unseen(Unread::not_in_input, reference.span(),
                                    format("{} leads out of the repository, and is not followed", written));
  } else if (written.empty()) {
    record_.diagnostics.problem(Unread::invalid, reference.span(), "this must be the path of a file or folder");
  } else if (is_written_on_deploy(path)) {
    record_.diagnostics.skip(Unread::not_in_input, reference.span(),
                             format("{} is not in the input; a deploy step seems to write it", written));
  } else if (workspace_.is_left_out(path)) {
    record_.diagnostics.skip_unseen(Unread::not_in_input, reference.span(), format("{} is not checked out", written));
  } else {
    record_.diagnostics.problem(Unread::not_in_input, reference.span(), format("{} does not exist", written));
  }
  return "";
}

const SourceFile* Kustomize::open(const std::string& folder, const Node& reference) {
  const std::string path = locate_path(folder, reference);
  if (path.empty()) return nullptr;
  record_.files.insert(path);
  try {
    return &workspace_.open(path);
  } catch (const FileError& error) {
    record_.diagnostics.problem(error.code, reference.span(),
                                format("{} cannot be read: {}", reference.text(), error.what()));
    return nullptr;
  }
}

Node Kustomize::read_kustomization(const std::string& path) {
  record_.files.insert(path);
  try {
    if (manifests_.known(path) == nullptr && workspace_.escapes(path)) {
      throw FileError("it leads out of the repository", Unread::not_in_input);
    }
    Manifest& manifest = manifests_.open(path);
    manifests_.parse_deferred(manifest, {"*"});
    manifest.report(true, record_.diagnostics);
    record_.gaps += manifest.failures.size();
    return manifest.objects.empty() ? Node() : manifest.objects[0].root;
  } catch (const FileError& error) {
    report_unreadable(path, error, record_.diagnostics);
    return {};
  }
}

std::vector<Node> Kustomize::documents(const std::string& folder, const Node& entry,
                                       std::optional<std::string_view> inline_key) {
  Node written;
  if (entry.is_map() && inline_key) written = entry[*inline_key];
  if (contains(entry.text(), "\n")) written = entry;
  try {
    if (written.is_scalar()) return manifests_.documents_in(written);
    if (written) return {written};
    if (entry.is_map() && !entry["path"]) return {entry};
    const SourceFile* file = open(folder, entry.is_map() ? entry["path"] : entry);
    return file != nullptr ? manifests_.documents_in(*file) : std::vector<Node>();
  } catch (const InputError& error) {
    record_.diagnostics.problem(error);
    return {};
  }
}

std::vector<Kustomize::Patch> Kustomize::patches(const std::string& folder, const Node& list, std::string_view field) {
  std::vector<Patch> all;
  for (const Node& entry : list[field].items()) {
    for (Node& body : documents(folder, entry, "patch")) {
      all.push_back({std::move(body), entry["target"], entry["path"].otherwise(entry["target"]).otherwise(entry).span(),
                     entry["options"]});
    }
  }
  return all;
}

/// The kinds that a kustomization or its components may patch, or `*` where that cannot be told.
/// A patch can give GPUs to an object that names none, so the screen's verdict on these does not hold.
Strings Kustomize::kinds_changed_by(const std::string& folder, const Node& kustomization, size_t depth) {
  if (!manifests_.options().screens) return {};
  constexpr size_t deepest_component = 4;
  if (kustomization["replacements"] || depth > deepest_component) return {"*"};
  Strings kinds;
  for (const char* field : {"patches", "patchesStrategicMerge", "patchesJson6902"}) {
    for (const Patch& patch : patches(folder, kustomization, field)) {
      const std::string& kind = patch.target.otherwise(patch.body)["kind"].text();
      kinds.push_back(!kind.empty() && all_of(kind, is_word) ? kind : "*");
    }
  }
  if (kustomization["configMapGenerator"]) kinds.emplace_back("ConfigMap");
  for (const Node& component : kustomization["components"].items()) {
    const std::string path = locate_path(folder, component);
    if (path.empty()) continue;
    const std::string file = file_in(path);
    if (!file.empty()) append(kinds, kinds_changed_by(path, read_kustomization(file), depth + 1));
  }
  sort_unique(kinds);
  return kinds;
}

void Kustomize::include_file(const std::string& path, bool is_ours, const Strings& kinds_to_parse,
                             std::vector<Object>& objects) {
  record_.files.insert(path);
  if (policy_.excludes(path)) {
    ++record_.gaps;
    return;
  }
  try {
    Manifest& manifest = manifests_.open(path);
    manifests_.parse_deferred(manifest, kinds_to_parse);
    if (is_ours) manifests_.parse_deferred(manifest, {""});
    manifest.report(is_ours, record_.diagnostics);
    record_.gaps += manifest.failures.size();
    for (const Object& object : manifest.objects) {
      if (!object.is_values()) objects.push_back(object);
    }
    // A large file counts as several includes, so that the limit also bounds the objects that are copied.
    constexpr size_t objects_per_include = 100;
    record_.includes += manifest.objects.size() / objects_per_include;
  } catch (const FileError& error) {
    report_unreadable(path, error, record_.diagnostics);
  }
}

void Kustomize::include_manifests(const std::string& folder, const FolderFilter& filter, const Strings& kinds_to_parse,
                                  std::vector<Object>& objects) {
  std::vector<FolderEntry> entries;
  try {
    entries = workspace_.files.list(folder);
  } catch (const FileError& error) {
    record_.diagnostics.problem(error.code, folder, format("the folder cannot be read: {}", error.what()));
  }
  for (const FolderEntry& entry : entries) {
    const std::string path = resolve_path(folder, entry.name);
    // Flux takes hidden files and folders too, all but those of git and CI.
    if (is_one_of(entry.name, {".git", ".github", ".circleci"}) || policy_.excludes(path)) continue;
    if (filter.takes && !filter.takes(path)) {
      record_.passed_over.insert(path);
    } else if (entry.type == FileType::folder) {
      if (!filter.recurses) continue;
      if (file_in(path).empty()) {
        include_manifests(path, filter, kinds_to_parse, objects);
      } else {
        include_folder(path, {}, kinds_to_parse, objects);
      }
    } else if (has_manifest_suffix(entry.name)) {
      const bool is_safe_link = entry.type == FileType::link && !workspace_.escapes(path);
      if (entry.type == FileType::file || is_safe_link) include_file(path, /*is_ours=*/false, kinds_to_parse, objects);
    }
  }
}

/// A component works on the objects gathered so far. Any other kustomization starts with none, and adds its own.
void Kustomize::include_folder(const std::string& folder, Span reference, const Strings& kinds_to_parse,
                               std::vector<Object>& objects) {
  const std::string file = file_in(folder);
  const auto refuse = [&](Unread code, const char* why) {
    ++record_.gaps;
    if (reference) record_.diagnostics.problem(code, reference, why);
  };
  if (file.empty()) {
    refuse(Unread::invalid, "this folder has no kustomization.yaml");
    return;
  }
  if (has(open_folders_, folder)) {
    refuse(Unread::invalid, "this closes a cycle of kustomizations that include each other");
    return;
  }
  if (open_folders_.size() >= limits::include_depth) {
    refuse(Unread::limit, limits::included_too_deep);
    return;
  }
  if (++record_.includes > limits::includes) {
    refuse(Unread::limit, limits::too_many_includes);
    return;
  }
  const Node kustomization = read_kustomization(file);
  open_folders_.push_back(folder);
  if (kustomization["kind"].text() == "Component") {
    apply(folder, kustomization, kinds_to_parse, objects);
  } else {
    std::vector<Object> own;
    apply(folder, kustomization, kinds_to_parse, own);
    append(objects, std::move(own));
  }
  open_folders_.pop_back();
}

}  // namespace gpulint::deploy
