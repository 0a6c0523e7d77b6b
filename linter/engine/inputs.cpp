#include "engine/inputs.hpp"

#include <atomic>

#include "shell/mig_commands.hpp"
#include "source/parallel.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

using deploy::Screen;

/// What one file gave.
struct Reading {
  const SourceFile* manifest = nullptr;
  Inputs found{};
  Diagnostics diagnostics{};
};

std::string extension_of(std::string_view path) {
  return contains(file_name(path), ".") ? lower(after_last(path, '.')) : "";
}

bool is_manifest_name(std::string_view path) {
  return is_one_of(extension_of(path), {"yaml", "yml", "json"}) || file_name(path) == "Kustomization";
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

namespace {

bool is_batch_script(std::string_view text) {
  return text.starts_with("#SBATCH") || (text.starts_with('#') && contains_any(text, {"\n#SBATCH", "\n#SLURM "}));
}

/// Why a file that is neither YAML nor Slurm's may hold something that the run misses; null if it holds nothing.
const char* unread_reason(std::string_view path, std::string_view text) {
  const std::string extension = extension_of(path);
  if (is_one_of(extension, {"tf", "tfvars", "jsonnet", "libsonnet", "cue", "bicep"}) &&
      contains_any(text, {"nvidia", "gpu_sharing", "guest_accelerator"})) {
    return "this names GPUs in a language that gpulint does not read; describe its node pools under `pools` in "
           ".gpulint.yaml";
  }
  const bool is_template =
      contains_any(file_name(path), {".yaml.", ".yml."}) &&
      is_one_of(extension, {"j2", "jinja", "jinja2", "tpl", "tmpl", "gotmpl", "template", "erb", "tftpl"});
  return is_template && contains_any(text, {"nvidia", "amd.com/gpu"})
             ? "this is a template; render it, and check the result"
             : nullptr;
}

void read_other(const SourceFile& file, bool named, Reading& reading) {
  const slurm::Role role = slurm::role_by_name(file_name(file.path));
  if (role != slurm::Role::none && role != slurm::Role::other && file.path.ends_with(".conf") &&
      file.text.find('\0') != std::string::npos) {
    reading.diagnostics.problems.push_back({file.path, 1, "this is a binary file, and no Slurm configuration"});
  } else if (is_batch_script(file.text)) {
    reading.found.scripts = slurm::read_scripts(file);
  } else if (slurm::is_account_dump(file.text)) {
    reading.found.account_dumps.push_back(slurm::read_accounts(Excerpt(file), reading.diagnostics));
  } else if (std::optional<slurm::Source> source = is_one_of(extension_of(file.path), {"py", "sh", "rb"})
                                                       ? std::nullopt
                                                       : slurm::read_source(file.path, Excerpt(file))) {
    reading.found.slurm_sources.push_back(std::move(*source));
  } else if (const char* reason = unread_reason(file.path, file.text)) {
    reading.diagnostics.skipped.push_back({file.path, 1, reason});
  } else if (named && !file.text.starts_with("#!") && extension_of(file.path) != "sh" && role != slurm::Role::other) {
    reading.manifest = &file;
  }
  if (contains(file.text, "nvidia-smi")) reading.found.mig_commands = shell::read_mig_commands(file);
}

/// A file of unknown kind is read whole only if its start shows something of ours.
bool looks_relevant(const Workspace& workspace, const std::string& path) {
  std::string start = workspace.files.read(path, size_t{64} << 10U);
  decode(start);
  if (contains(start, std::string_view("\0", 1))) return false;
  return is_batch_script(start) || slurm::is_account_dump(start) || slurm::has_slurm_word(start) ||
         contains(start, "nvidia-smi") || unread_reason(path, start) != nullptr;
}

void read_input(Workspace& workspace, const InputPath& input, std::string_view piped, Reading& reading) {
  const std::string& path = input.path;
  const bool is_ours =
      input.named || is_manifest_name(path) || slurm::role_by_name(file_name(path)) != slurm::Role::none;
  try {
    if (!is_ours && (is_never_input(path) || !looks_relevant(workspace, path))) return;
    const SourceFile& file =
        path == standard_input
            ? workspace.keep(std::make_unique<SourceFile>(path, std::string(piped)))
            : workspace.keep(std::make_unique<SourceFile>(path, workspace.files.read(path, whole_file)));
    if (is_manifest_name(path) ||
        (input.named && contains_any(file.text, {"apiVersion:", "\"apiVersion\""}) && !file.text.starts_with("#!"))) {
      reading.manifest = &file;
    } else {
      read_other(file, input.named, reading);
    }
  } catch (const FileError& error) {
    if (is_ours || extension_of(path) == "conf")
      reading.diagnostics.problems.push_back({path, 1, format("cannot be read: {}", error.what())});
  }
}

/// A LimitRange or a ConfigMap can give GPUs to pods that name none, and a shared server is judged by what stands in
/// front of it.
void widen_for(const deploy::Manifest& manifest, deploy::ReadOptions& options) {
  const auto gives_gpus = [](const Object& each) {
    return each.kind == "LimitRange" ? mentions_gpus(to_json(each.spec()))
                                     : each.kind == "ConfigMap" && each.root["data"]["NVIDIA_VISIBLE_DEVICES"].exists();
  };
  options.all_pods = options.all_pods || any_of(manifest.objects, gives_gpus);
  const bool serves = !manifest.objects.empty() && contains(manifest.file->text, "gpulint/serves");
  if (options.screen == Screen::narrow && (options.all_pods || serves)) options.screen = Screen::wide;
}

}  // namespace

Inputs read_inputs(Workspace& workspace, const Policy& policy, const ModelOptions& options, Diagnostics& diagnostics) {
  std::vector<InputPath> paths = find_files(
      workspace, options.paths, [&](const std::string& path) { return policy.excludes(path); }, diagnostics);
  std::erase_if(paths, [&](const InputPath& each) { return policy.file != nullptr && each.path == policy.file->path; });
  std::vector<Reading> readings(paths.size());
  for_each_parallel(paths.size(), options.threads,
                    [&](size_t i) { read_input(workspace, paths[i], options.standard_input, readings[i]); });

  // Parsing a small input whole costs nothing, and then every syntax error is reported.
  constexpr size_t small = size_t{256} << 10U;
  size_t bytes = 0;
  for (const Reading& reading : readings) bytes += reading.manifest != nullptr ? reading.manifest->text.size() : 0;
  const bool all_pods = options.all_pods || policy.concerns_all_pods();
  Inputs inputs{{!options.screens || bytes <= small ? Screen::off
                 : all_pods                         ? Screen::wide
                                                    : Screen::narrow,
                 all_pods, options.threads}};
  std::vector<deploy::Manifest> manifests(paths.size());
  for (bool settled = false; !settled;) {
    const deploy::ReadOptions tried = inputs.read_options;
    std::atomic<size_t> done = 0;
    for_each_parallel(paths.size(), options.threads, [&](size_t i) {
      if (const SourceFile* file = readings[i].manifest) {
        manifests[i] = deploy::read_manifest(*file, paths[i].named, tried);
        if (!manifests[i].objects.empty() && contains(file->text, "nvidia-smi"))
          readings[i].found.mig_commands = shell::read_mig_commands(*file);
      }
      if (options.progress) options.progress(++done, paths.size());
    });
    for (const deploy::Manifest& manifest : manifests) widen_for(manifest, inputs.read_options);
    settled = tried.screen == inputs.read_options.screen && tried.all_pods == inputs.read_options.all_pods;
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    Inputs& found = readings[i].found;
    if (manifests[i].file != nullptr) inputs.manifests.push_back(std::move(manifests[i]));
    std::move(found.slurm_sources.begin(), found.slurm_sources.end(), std::back_inserter(inputs.slurm_sources));
    append(inputs.account_dumps, found.account_dumps);
    append(inputs.scripts, found.scripts);
    append(inputs.mig_commands, found.mig_commands);
    diagnostics.take(readings[i].diagnostics);
  }
  return inputs;
}

}  // namespace gpulint
