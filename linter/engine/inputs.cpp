#include "engine/inputs.hpp"

#include <atomic>

#include "shell/mig_commands.hpp"
#include "source/parallel.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

/// How much of a file of unknown kind is looked at before it is read whole.
constexpr size_t sample_bytes = size_t{64} << 10U;

std::string extension_of(std::string_view path) {
  return contains(file_name(path), ".") ? lower(after_last(path, '.')) : "";
}

bool is_manifest_name(std::string_view path) {
  return is_one_of(extension_of(path), {"yaml", "yml", "json"}) || file_name(path) == "Kustomization";
}

bool is_batch_script(std::string_view text) {
  return text.starts_with("#SBATCH") || (text.starts_with('#') && contains_any(text, {"\n#SBATCH", "\n#SLURM "}));
}

bool is_binary(std::string_view text) { return text.find('\0') != std::string::npos; }

/// Set if a file that is neither YAML nor Slurm's may hold something that the run misses.
std::optional<Diagnostic> why_unread(const std::string& path, std::string_view text) {
  const std::string extension = extension_of(path);
  if (is_one_of(extension, {"tf", "tfvars", "jsonnet", "libsonnet", "cue", "bicep"}) &&
      contains_any(text, {"nvidia", "gpu_sharing", "guest_accelerator"})) {
    return Diagnostic{path, 1,
                      "this names GPUs in a language that gpulint does not read; describe its node pools under `pools` "
                      "in .gpulint.yaml",
                      Unread::unsupported};
  }
  const bool is_template =
      contains_any(file_name(path), {".yaml.", ".yml."}) &&
      is_one_of(extension, {"j2", "jinja", "jinja2", "tpl", "tmpl", "gotmpl", "template", "erb", "tftpl"});
  if (is_template && contains_any(text, {"nvidia", "amd.com/gpu"})) {
    return Diagnostic{path, 1, "this is a template; render it, and check the result", Unread::unfilled_template};
  }
  return std::nullopt;
}

bool starts_relevant(const Workspace& workspace, const std::string& path) {
  std::string start = workspace.files.read(path, sample_bytes);
  decode(start);
  if (is_binary(start)) return false;
  return is_batch_script(start) || slurm::is_account_dump(start) || slurm::has_slurm_word(start) ||
         contains(start, "nvidia-smi") || why_unread(path, start).has_value();
}

/// Reads one file. Each has a reader of its own, so that files can be read side by side.
class FileReader {
 public:
  void read(Workspace& workspace, const InputPath& input, std::string_view piped, const deploy::ReadOptions& options) {
    const std::string& path = input.path;
    const bool is_ours =
        input.named || is_manifest_name(path) || slurm::role_by_name(file_name(path)) != slurm::Role::none;
    try {
      if (!is_ours && (is_never_input(path) || !starts_relevant(workspace, path))) return;
      std::string bytes = path == standard_input ? std::string(piped) : workspace.files.read(path, whole_file);
      read_text(workspace.keep(path, std::move(bytes)), input.named, options);
    } catch (const FileError& error) {
      if (!is_ours && extension_of(path) != "conf") return;
      diagnostics.problem(error.code, path, format("cannot be read: {}", error.what()));
    }
  }

  Inputs found;
  Diagnostics diagnostics;

 private:
  void read_text(const SourceFile& file, bool is_named, const deploy::ReadOptions& options) {
    const bool may_be_manifest = is_named && !file.text.starts_with("#!");
    const bool is_manifest =
        is_manifest_name(file.path) || (may_be_manifest && contains_any(file.text, {"apiVersion:", "\"apiVersion\""}));
    const bool is_other = !is_manifest && read_other(file);
    // A file that the user names, and that nothing else takes, must get YAML's errors rather than silence.
    if (is_manifest || (may_be_manifest && !is_other)) {
      found.manifests.push_back(deploy::read_manifest(file, is_named, options));
    }
    const bool may_hold_commands = !is_manifest || !found.manifests[0].objects.empty();
    if (may_hold_commands && contains(file.text, "nvidia-smi")) found.mig_commands = shell::read_mig_commands(file);
  }

  /// Whether the file is known to be something other than a manifest.
  bool read_other(const SourceFile& file) {
    const slurm::Role role = slurm::role_by_name(file_name(file.path));
    const std::string extension = extension_of(file.path);
    if (role != slurm::Role::none && role != slurm::Role::other && extension == "conf" && is_binary(file.text)) {
      diagnostics.problem(Unread::inaccessible, file.path, "this is a binary file, and no Slurm configuration");
      return true;
    }
    if (is_batch_script(file.text)) {
      found.slurm.scripts = slurm::read_scripts(file);
      return true;
    }
    if (slurm::is_account_dump(file.text)) {
      found.slurm.account_dumps.push_back(slurm::read_accounts(Excerpt(file), diagnostics));
      return true;
    }
    if (!is_one_of(extension, {"py", "sh", "rb"})) {
      if (std::optional<slurm::Source> source = slurm::read_source(file.path, Excerpt(file))) {
        found.slurm.sources.push_back(std::move(*source));
        return true;
      }
    }
    if (std::optional<Diagnostic> skipped = why_unread(file.path, file.text)) {
      diagnostics.skipped.push_back(std::move(*skipped));
      return true;
    }
    return extension == "sh" || role == slurm::Role::other;
  }
};

template <typename Item>
void move_to_end(std::vector<Item>& all, std::vector<Item>& more) {
  std::move(more.begin(), more.end(), std::back_inserter(all));
}

}  // namespace

bool is_never_input(std::string_view path) {
  return is_one_of(
      extension_of(path),
      {"md",   "mdx",  "rst", "adoc",  "html",  "shtml", "htm",   "css",  "svg",  "png",   "jpg", "jpeg", "gif", "ico",
       "webp", "pdf",  "zip", "gz",    "tgz",   "xz",    "tar",   "go",   "rs",   "c",     "h",   "cc",   "cpp", "hpp",
       "cu",   "java", "js",  "jsx",   "ts",    "tsx",   "ipynb", "lock", "sum",  "mod",   "so",  "o",    "a",   "bin",
       "csv",  "tsv",  "xml", "proto", "patch", "diff",  "log",   "out",  "woff", "woff2", "ttf", "1",    "5",   "8"});
}

Inputs read_inputs(Workspace& workspace, const Policy& policy, const ModelOptions& options,
                   const deploy::ReadOptions& read_options, Diagnostics& diagnostics) {
  const auto is_excluded = [&](const std::string& path) { return policy.excludes(path); };
  std::vector<InputPath> paths = find_files(workspace, options.paths, is_excluded, diagnostics);
  std::erase_if(paths, [&](const InputPath& each) { return policy.file != nullptr && each.path == policy.file->path; });

  std::vector<FileReader> readers(paths.size());
  std::atomic<size_t> done = 0;
  for_each_parallel(paths.size(), options.threads, [&](size_t i) {
    readers[i].read(workspace, paths[i], options.standard_input, read_options);
    if (options.progress) options.progress(++done, paths.size());
  });

  Inputs inputs;
  for (FileReader& reader : readers) {
    move_to_end(inputs.manifests, reader.found.manifests);
    move_to_end(inputs.slurm.sources, reader.found.slurm.sources);
    move_to_end(inputs.slurm.account_dumps, reader.found.slurm.account_dumps);
    move_to_end(inputs.slurm.scripts, reader.found.slurm.scripts);
    move_to_end(inputs.mig_commands, reader.found.mig_commands);
    diagnostics.take(reader.diagnostics);
  }
  return inputs;
}

}  // namespace gpulint
