#include "engine/inputs.hpp"

#include <atomic>
#include <utility>

#include "deploy/helmfile.hpp"
#include "engine/unread_files.hpp"
#include "objects/signs.hpp"
#include "shell/mig_commands.hpp"
#include "slurm/tools/tools.hpp"
#include "source/parallel.hpp"
#include "source/path.hpp"
#include "source/walk.hpp"

namespace gpulint {
namespace {

/// How much of a file of unknown kind is looked at before it is read whole: for Slurm's text, and for any other sign.
constexpr size_t slurm_sample_bytes = size_t{64} << 10U;
constexpr size_t sample_bytes = size_t{1} << 20U;

bool is_manifest_name(std::string_view path) {
  return is_one_of(extension_of(path), {"yaml", "yml", "json"}) || file_name(path) == "Kustomization" ||
         deploy::is_helmfile(std::string(path));
}

bool is_batch_script(std::string_view text) {
  return text.starts_with("#SBATCH") || (text.starts_with('#') && contains_any(text, {"\n#SBATCH", "\n#SLURM "}));
}

bool is_binary(std::string_view text) { return text.find('\0') != std::string::npos; }

bool starts_relevant(const Workspace& workspace, const std::string& path) {
  std::string sample = workspace.files.read(path, slurm_sample_bytes);
  const bool is_longer = sample.size() == slurm_sample_bytes;
  decode(sample);
  if (is_binary(sample)) return false;
  if (is_batch_script(sample) || slurm::is_account_dump(sample) || slurm::has_slurm_word(sample) ||
      slurm::is_shown_text(sample) || slurm::is_shown_json(sample) || slurm::is_variables_path(path) ||
      contains(sample, "nvidia-smi")) {
    return true;
  }
  if (is_longer) {
    sample = workspace.files.read(path, sample_bytes);
    decode(sample);
  }
  return sign_in_file(path, sample) || (is_longer && contains(sample, "apiVersion"));
}

/// Whether the file holds something that no reader of objects or values will see.
bool has_unclaimed_text(const deploy::Manifest& manifest) {
  if (!manifest.failures.empty()) return false;
  if (manifest.has_other_documents) return true;
  return !manifest.named && manifest.file->path.ends_with(".json") &&
         all_of(manifest.objects, std::mem_fn(&Object::is_values));
}

/// Whether it is what a command that failed, or that printed a table, leaves.
bool holds_nothing(const deploy::Manifest& manifest) {
  return manifest.failures.empty() && manifest.unparsed.empty() &&
         all_of(manifest.objects, std::mem_fn(&Object::is_values)) &&
         !find_sign(manifest.objects.empty() ? "" : std::string_view(manifest.file->text),
                    {Sign::gpu_setting, Sign::gpu_count, Sign::slurm_setting});
}

/// Whether a script bears on the answer by more than its `nvidia-smi` commands, which are read.
bool has_sign_beside_commands(const SourceFile& file) {
  std::string rest;
  for (const std::string_view line : lines_of(file.text)) {
    if (!contains(line, "nvidia-smi")) rest.append(line).append("\n");
  }
  return sign_in_file(file.path, rest).has_value();
}

/// Reads one file. Each has a reader of its own, so that files can be read side by side.
class FileReader {
 public:
  void read(Workspace& workspace, const InputPath& input, std::string_view piped, const deploy::ReadOptions& options) {
    const std::string& path = input.path;
    if (!input.hidden && terraform::is_configuration_name(path)) {
      found.terraform.paths.push_back(input);
      return;
    }
    const bool is_ours =
        input.named || is_manifest_name(path) || slurm::role_by_name(file_name(path)) != slurm::Role::none;
    try {
      if (!is_ours && !starts_relevant(workspace, path)) return;
      std::string bytes = path == standard_input ? std::string(piped) : workspace.files.read(path, whole_file);
      if (input.hidden) {
        list_if_it_bears(SourceFile(path, std::move(bytes)), true, found.unclaimed);
        return;
      }
      const SourceFile& file = workspace.keep(path, std::move(bytes));
      read_text(file, input.named, options);
      if (input.named) list_if_empty(file, workspace.files);
    } catch (const FileError& error) {
      if (is_ours || extension_of(path) == "conf") report(error, input);
    }
  }

  Inputs found;
  Diagnostics diagnostics;

 private:
  /// JSON past the limit is some program's data, and a hidden file is not ours unless something deploys it.
  void report(const FileError& error, const InputPath& input) {
    const std::string message = format("cannot be read: {}", error.what());
    const bool is_large_data = !input.named && error.code == Unread::limit && extension_of(input.path) == "json";
    if (input.hidden || is_large_data) {
      diagnostics.skip(error.code, input.path, message).bearing = Bearing::unseen;
    } else {
      diagnostics.problem(error.code, input.path, message);
    }
  }

  void list_if_empty(const SourceFile& file, const FileSystem& files) {
    if (found.manifests.empty()) return;
    const deploy::Manifest& manifest = found.manifests[0];
    const bool is_pipe = file.path == standard_input || files.type(file.path) == FileType::special;
    const bool is_only_words = manifest.has_bare_text && manifest.objects.empty() && found.unclaimed.skipped.empty();
    const bool may_be_output = is_pipe || trim(file.text).empty() || (is_only_words && has_manifest_suffix(file.path));
    if (!may_be_output || !holds_nothing(manifest)) return;
    diagnostics.skip_unseen(Unread::not_in_input, {&file},
                            "this holds no Kubernetes object; did the command that wrote it fail, or lack `-o yaml`?");
  }

  void read_text(const SourceFile& file, bool is_named, const deploy::ReadOptions& options) {
    if (file.text.starts_with("version https://git-lfs.github.com/spec/")) {
      diagnostics
          .skip_file(Unread::not_in_input, {&file}, "this stands for a file in Git LFS; `git lfs pull` brings it")
          .bearing = Bearing::unseen;
      return;
    }
    if (terraform::is_plan_or_state(file.text)) {
      found.terraform.plans.push_back({&file, is_named});
      return;
    }
    if (read_shown(file)) return;
    const bool may_be_manifest = is_named && !file.text.starts_with("#!");
    const bool is_manifest =
        is_manifest_name(file.path) || (may_be_manifest && contains_any(file.text, {"apiVersion:", "\"apiVersion\""}));
    const bool is_other = !is_manifest && read_other(file);
    // A file that the user names, and that nothing else takes, must get YAML's errors rather than silence.
    if (is_manifest || (may_be_manifest && !is_other)) {
      found.manifests.push_back(deploy::read_manifest(file, is_named, options));
      if (has_unclaimed_text(found.manifests[0])) list_if_it_bears(file, false, found.unclaimed);
    }
    const bool may_hold_commands = !is_manifest || !found.manifests[0].objects.empty();
    if (may_hold_commands && contains(file.text, "nvidia-smi")) found.mig_commands = shell::read_mig_commands(file);
    if (!found.mig_commands.empty() && !has_sign_beside_commands(file)) found.unclaimed = {};
  }

  /// Whether the file is what `scontrol show` or `sacctmgr show` printed.
  bool read_shown(const SourceFile& file) {
    if (is_one_of(extension_of(file.path), {"py", "sh", "rb", "yaml", "yml"})) return false;
    std::optional<slurm::Shown> shown = slurm::read_shown(file, diagnostics);
    if (!shown) return false;
    found.slurm.account_dumps = std::exchange(shown->accounts, {});
    found.slurm.shown.push_back(std::move(*shown));
    return true;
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
    if (file.path == standard_input) return false;
    list_if_it_bears(file, false, found.unclaimed);
    return !found.unclaimed.skipped.empty() || extension == "sh" || role == slurm::Role::other;
  }
};

/// Takes out the files that are not worth opening.
void drop_by_name(std::vector<InputPath>& paths, const Policy& policy) {
  Strings projects;
  for (const InputPath& each : paths) {
    if (marks_infrastructure_project(file_name(each.path))) projects.push_back(parent_path(each.path));
  }
  std::erase_if(paths, [&](const InputPath& each) {
    if (policy.file != nullptr && each.path == policy.file->path) return true;
    if (each.named) return false;
    if (!is_program_source(each.path)) return is_never_input(each.path);
    return !any_of(projects, [&](const std::string& project) { return is_within(each.path, project); });
  });
}

}  // namespace

Inputs read_inputs(Workspace& workspace, const Policy& policy, const ModelOptions& options,
                   const deploy::ReadOptions& read_options, Diagnostics& diagnostics) {
  const WalkOptions walk{
      .is_excluded = [&](const std::string& path) { return policy.excludes(path); },
      .may_be_input = [](const std::string& path) { return !is_never_input(path) && !is_program_source(path); },
      .threads = options.threads};
  std::vector<InputPath> paths = find_files(workspace, options.paths, walk, diagnostics);
  drop_by_name(paths, policy);
  std::erase_if(paths, [&](const InputPath& each) {
    return any_of(options.dumps,
                  [&](const std::string& dump) { return each.path == dump || parent_path(each.path) == dump; });
  });
  std::vector<FileReader> readers(paths.size());
  std::atomic<size_t> done = 0;
  for_each_parallel(paths.size(), options.threads, [&](size_t i) {
    readers[i].read(workspace, paths[i], options.standard_input, read_options);
    if (options.progress) options.progress(++done, paths.size());
  });

  Inputs inputs;
  for (FileReader& reader : readers) {
    append(inputs.manifests, std::move(reader.found.manifests));
    append(inputs.slurm.sources, std::move(reader.found.slurm.sources));
    append(inputs.slurm.shown, std::move(reader.found.slurm.shown));
    append(inputs.slurm.account_dumps, std::move(reader.found.slurm.account_dumps));
    append(inputs.slurm.scripts, std::move(reader.found.slurm.scripts));
    append(inputs.terraform.paths, std::move(reader.found.terraform.paths));
    append(inputs.terraform.plans, std::move(reader.found.terraform.plans));
    append(inputs.mig_commands, std::move(reader.found.mig_commands));
    inputs.unclaimed.take(reader.found.unclaimed);
    diagnostics.take(reader.diagnostics);
  }
  return inputs;
}

}  // namespace gpulint
