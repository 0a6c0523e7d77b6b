#include "engine/live/dump.hpp"

#include "deploy/dumps.hpp"
#include "kubernetes/cluster.hpp"
#include "source/path.hpp"

namespace gpulint::live {
namespace {

/// A folder's own files are taken even if git ignores them, as it should.
Strings files_of_dump(const FileSystem& files, const std::string& path) {
  if (path == standard_input || files.type(path) != FileType::folder) return {path};
  Strings paths;
  for (const FolderEntry& entry : files.list(path)) {
    if (entry.type != FileType::folder && !entry.name.starts_with('.')) paths.push_back(resolve_path(path, entry.name));
  }
  return paths;
}

/// Writes over every scalar, and leaves the quotes, escapes and line ends that make it parse.
void write_over(const yaml::Node& node, std::string& text) {
  for (const yaml::Node& child : node.children()) write_over(child, text);
  if (!node.is_scalar()) return;
  const size_t end = std::min<size_t>(node.value_span().end, text.size());
  for (size_t at = node.value_span().begin; at < end; ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (!is_blank(text[at]) && !contains("\"'|>", std::string_view(&text[at], 1))) {
      text[at] = 'a';  // A hex digit, in case this is part of an escape.
    }
  }
}

/// Findings quote lines, and in compact JSON a Secret shares its line with other objects. So the manifest is read again
/// from text that no longer holds what its Secrets do.
void conceal_secrets(Workspace& workspace, const deploy::ReadOptions& options, deploy::Manifest& manifest) {
  const auto is_secret = [](const Object& each) { return each.is("", "Secret"); };
  if (!any_of(manifest.objects, is_secret)) return;
  std::string text = manifest.file->text;
  for (const Object& object : manifest.objects) {
    if (!is_secret(object)) continue;
    for (const char* path : {"data", "stringData", "metadata.annotations"}) write_over(object.root.at(path), text);
  }
  const SourceFile& file = workspace.keep(std::make_unique<SourceFile>(manifest.file->path, std::move(text)));
  manifest = deploy::read_manifest(file, true, options);
}

/// A parser's complaint can quote the text at which it stopped.
void report_damage(const deploy::Manifest& manifest, Diagnostics& diagnostics) {
  const bool may_hold_secrets = contains(manifest.file->text, "Secret");
  for (const InputError& failure : manifest.failures) {
    if (may_hold_secrets && failure.code == Unread::syntax) {
      diagnostics.problem(failure.code, failure.span, "the dump is damaged or cut short here");
    } else {
      diagnostics.problem(failure);
    }
  }
}

}  // namespace

void Dump::add(Dump more) {
  append(objects, std::move(more.objects));
  deploy::drop_repeated_objects(objects);
  append(slurm.shown, std::move(more.slurm.shown));
  append(slurm.sources, std::move(more.slurm.sources));
  append(slurm.account_dumps, std::move(more.slurm.account_dumps));
  is_whole = is_whole && more.is_whole;
}

Dump read_dump(Workspace& workspace, const Policy& policy, const ModelOptions& options, const LiveOption& option,
               Diagnostics& diagnostics) {
  Dump dump{option};
  Diagnostics own;
  ModelOptions wanted{.standard_input = options.standard_input, .threads = options.threads};
  try {
    wanted.paths = files_of_dump(workspace.files, option.path);
  } catch (const FileError& error) {
    report_unreadable(option.path, error, own);
  }
  if (option.path != standard_input) workspace.admit(option.path);
  const deploy::ReadOptions read_options{kubernetes::kinds_read(), options.screens, options.threads};
  Inputs inputs = read_inputs(workspace, Policy{.folder = policy.folder}, wanted, read_options, own);
  dump.slurm = std::move(inputs.slurm);

  // What GitOps would deploy is in the dump already.
  const Kinds deployers = deploy::deployment_kinds();
  bool holds_list = false;
  for (deploy::Manifest& manifest : inputs.manifests) {
    conceal_secrets(workspace, read_options, manifest);
    report_damage(manifest, own);
    holds_list = holds_list || !manifest.objects.empty() || contains(manifest.file->text, "List");
    std::erase_if(manifest.objects, [&](const Object& each) {
      return each.is_values() || deployers.contains(each.kind) ||
             !deploy::is_read(each.group, each.kind, read_options.declared);
    });
    append(dump.objects, std::move(manifest.objects));
  }
  deploy::drop_repeated_objects(dump.objects);
  if (!holds_list && !dump.is_of_slurm() && own.problems.empty()) {
    own.skipped.clear();
    own.problem(Unread::invalid, option.path,
                "--live needs the output of `kubectl get -o yaml` or of `scontrol show`; did that command fail?");
  }
  dump.is_whole = own.problems.empty();
  diagnostics.take(own);
  return dump;
}

}  // namespace gpulint::live
