// Follows `Include` lines, as slurmctld would if the input were its configuration folder.
#include "slurm/files/includes.hpp"

#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::slurm {
namespace {

void check_source_encoding(const Source& source, Diagnostics& diagnostics) {
  // Embedded text is decoded before Slurm sees it.
  const bool is_own_file = source.span && source.span.file->path == source.path;
  if (!is_own_file || source.snapshot || source.role == Role::namespaces) return;
  if (source.span.file->encoding == Encoding::utf8) return;
  diagnostics.problem(
      Unread::invalid, source.path,
      "Slurm refuses a file that starts with a byte order mark (BOM) or is in UTF-16; save it as plain UTF-8");
}

}  // namespace

/// The state of one walk from a root through its includes.
struct IncludeResolver::Expansion {
  const Source& root;
  /// Up to 22.05 a relative include starts at the including file, and since then at the main one.
  bool from_including_file;
  Diagnostics& diagnostics;
  Expanded result{};
  /// What `%c` stands for: the last ClusterName so far.
  std::string cluster_name{};
  /// The chain of sources from the root to the one being read.
  std::vector<const Source*> open{};
  std::set<const Source*> included{};
  /// Only repeats can multiply the input, so only they count towards the limit.
  size_t lines_repeated = 0;
};

IncludeResolver::IncludeResolver(Workspace& workspace, std::vector<Source> sources) : workspace_(workspace) {
  for (Source& source : sources) {
    const std::string path = source.path;
    by_path_.emplace(path, std::move(source));
  }
}

/// A file that was not recognised as Slurm's is read now, unless it lies outside the repository.
const Source* IncludeResolver::find(const std::string& path) {
  if (const Source* known = lookup(by_path_, path)) return known;
  if (workspace_.files.type(path) != FileType::file || workspace_.escapes(path)) return nullptr;
  try {
    const Excerpt excerpt(workspace_.open(path));
    Source source{path, Role::other, excerpt.span(0, 0), read_text(excerpt)};
    return &by_path_.emplace(path, std::move(source)).first->second;
  } catch (const FileError&) {
    return nullptr;
  }
}

/// Finds the source that an Include means. A relative path is tried from the folder at which this release of Slurm
/// starts, and then from the other. A path on the cluster, such as /etc/slurm/conf.d/nodes.conf, or one with a
/// placeholder, is looked for by its longest tail that is here. Beside slurm.conf.j2, nodes.conf may be nodes.conf.j2.
const Source* IncludeResolver::resolve(const std::string& written, const Source& from, const Expansion& expansion) {
  Strings folders{parent_path(expansion.root.path), parent_path(from.path)};
  if (expansion.from_including_file) std::swap(folders[0], folders[1]);
  const std::string name = replace_all(written, "%c", expansion.cluster_name);
  const std::string template_suffix(after(file_name(expansion.root.path), ".conf"));
  const bool is_elsewhere = name.starts_with('/') || has_placeholder_sign(name);
  for (std::string_view tail = name; !tail.empty(); tail = after(tail, "/")) {
    for (const std::string& folder : folders) {
      const std::string path = resolve_path(folder, tail);
      if (const Source* found = find(path)) return found;
      if (const Source* found = find(path + template_suffix)) return found;
    }
    if (!is_elsewhere) break;
  }
  return nullptr;
}

/// The source to read in place of an Include line. Null, with a problem or a skip that says why, if there is none.
const Source* IncludeResolver::follow(const Line& line, const Source& from, Expansion& expansion) {
  Diagnostics& diagnostics = expansion.diagnostics;
  const std::string& written = line.include.value;
  if (contains_any(written, {"*", "?"})) {
    report_refusal(Unread::invalid, line.span, "Include takes no wildcards", diagnostics);
    return nullptr;
  }
  const Source* target = resolve(written, from, expansion);
  if (target == nullptr) {
    diagnostics.skip(
        Unread::not_in_input, line.span,
        format("the included file {} is not in the input, so settings that seem absent are unknown", written));
    return nullptr;
  }
  if (has(expansion.open, target)) {
    diagnostics.problem(Unread::invalid, line.span, "this closes a cycle of files that include each other");
    return nullptr;
  }
  if (expansion.open.size() > limits::include_depth) {
    diagnostics.problem(Unread::limit, line.span, limits::included_too_deep);
    return nullptr;
  }
  const bool is_first_time = expansion.included.insert(target).second;
  if (is_first_time) return target;

  // The Include line counts too, so that repeats of an empty file are bounded.
  expansion.lines_repeated += target->text.lines.size() + 1;
  if (expansion.lines_repeated > limits::includes) {
    diagnostics.problem(Unread::limit, line.span, limits::too_many_includes);
    return nullptr;
  }
  return target;
}

/// Appends the source's lines to the result, depth first, with each Include replaced by the lines that it names. An
/// Include that cannot be followed is reported and left out, and the lines after it still count. Afterwards `open` is
/// as it was before, and the result is whole only if every Include was followed and no source was a template or a
/// snippet.
void IncludeResolver::expand_into(const Source& source, Expansion& expansion) {
  if (source.text.is_template || source.is_snippet) expansion.result.is_whole = false;
  check_source_encoding(source, expansion.diagnostics);
  expansion.open.push_back(&source);
  for (const Line& line : source.text.lines) {
    // A template's line may be sound once it is filled in.
    if (!source.text.is_template && !line.error.value.empty()) {
      report_refusal(line.error_code, line.error.span, line.error.value, expansion.diagnostics);
    }
    if (line.key() == "clustername") expansion.cluster_name = lower(line.pairs[0].value);
    if (!line.is_include()) {
      expansion.result.lines.push_back(&line);
    } else if (const Source* target = follow(line, source, expansion)) {
      expand_into(*target, expansion);
    } else {
      expansion.result.is_whole = false;
    }
  }
  expansion.open.pop_back();
}

Expanded IncludeResolver::expand(const Source& source, const catalog::Version& version, Diagnostics& diagnostics) {
  const bool is_before_23_02 = !version.empty() && version < catalog::Version{23, 2};
  Expansion expansion{.root = source, .from_including_file = is_before_23_02, .diagnostics = diagnostics};
  expand_into(source, expansion);
  return std::move(expansion.result);
}

std::set<const Source*> IncludeResolver::included_by(const Source& root) {
  if (!any_of(root.text.lines, [](const Line& line) { return line.is_include(); })) return {};
  // Whatever is wrong is reported when the root's set is read.
  Diagnostics ignored;
  Expansion expansion{.root = root, .from_including_file = false, .diagnostics = ignored};
  expand_into(root, expansion);
  return std::move(expansion.included);
}

}  // namespace gpulint::slurm
