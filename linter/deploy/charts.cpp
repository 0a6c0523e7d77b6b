#include "deploy/charts.hpp"

#include "objects/signs.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::deploy {
namespace {

constexpr std::array test_folders{"tests", "test", "unittests", "unittest", "ci"};

struct ChartFile {
  std::string path;
  std::string text;
  bool is_template;
};

void gather_chart_files(const Workspace& workspace, const Policy& policy, const std::string& folder, bool in_templates,
                        std::vector<ChartFile>& files) {
  for (const FolderEntry& entry : workspace.files.list(folder)) {
    const std::string path = resolve_path(folder, entry.name);
    const bool is_for_tests = !in_templates && has(test_folders, entry.name);
    if (entry.name.starts_with('.') || entry.name == "NOTES.txt" || is_for_tests || policy.excludes(path)) continue;
    if (entry.type == FileType::folder) {
      gather_chart_files(workspace, policy, path, in_templates || entry.name == "templates", files);
    } else if (entry.type == FileType::file && entry.name.ends_with(".tgz") && file_name(folder) == "charts") {
      // A packed subchart is not opened. Its digest stands for its text, in which chance could spell a sign.
      files.push_back({path, sha256(workspace.files.read(path, whole_file)), true});
    } else if (in_templates || (contains(entry.name, "values") && contains(entry.name, ".y"))) {
      if (!workspace.holds_file(path)) continue;
      std::string text = workspace.files.read(path, whole_file);
      decode(text);
      // A YAML file with nothing to fill in is read as any manifest is.
      const bool is_plain = in_templates && !contains(text, "{{") && has_yaml_suffix(path);
      if (!is_plain) files.push_back({path, std::move(text), in_templates});
    }
  }
}

}  // namespace

bool is_chart_test(const Object& values, const std::string& chart) {
  const auto is_unit_test = [](const yaml::Node& each) { return each["it"] || each["asserts"]; };
  if (any_of(values.root["tests"].items(), is_unit_test) || contains(values.path(), "/__snapshot__/")) return true;
  if (chart.empty()) return false;
  return any_of(split(relative_path(parent_path(values.path()), chart), "/"),
                [](const std::string& name) { return has(test_folders, name); });
}

/// If any of its values or templates names GPUs, every template can bear on the answer, since any may hold the pod.
/// Otherwise only those do that hold a kind of the platform.
void skip_chart(const Workspace& workspace, const Policy& policy, const std::string& folder, bool is_given_gpus,
                Diagnostics& diagnostics) {
  std::vector<ChartFile> files;
  try {
    gather_chart_files(workspace, policy, folder, false, files);
  } catch (const FileError& error) {
    diagnostics.problem(error.code, folder, format("this chart cannot be read: {}", error.what()));
    return;
  }
  const auto names_gpus = [](const ChartFile& each) {
    return find_gpu_sign(each.text) || find_sign(each.text, {Sign::slurm_setting});
  };
  const bool concerns_gpus = is_given_gpus || any_of(files, names_gpus);
  std::erase_if(files, [](const ChartFile& each) { return !each.is_template; });
  if (files.empty()) return;
  // The entry stands at a template that yields objects, rather than at a file of helpers.
  put_first(files, [](const ChartFile& each) { return !file_name(each.path).starts_with('_'); });

  const ChartFile* shown = first_where(files, names_gpus);
  std::vector<UnreadPart> parts;
  for (const ChartFile& file : files) {
    if (!concerns_gpus && !find_sign(file.text, {Sign::platform_kind})) continue;
    parts.push_back({file.path, 1, sha256(file.text)});
    if (shown == nullptr && contains(file.text, concerns_gpus ? "containers:" : "kind:")) shown = &file;
  }
  if (shown == nullptr) shown = first_where(files, [](const ChartFile& each) { return contains(each.text, "kind:"); });
  Diagnostic& entry = diagnostics.skip(Unread::needs_render, shown != nullptr ? shown->path : files[0].path,
                                       "this Helm template and the rest of its chart are not rendered; set `render: "
                                       "true` in the policy, use --render, or pipe in `helm template`");
  entry.bearing = parts.empty() ? Bearing::none : Bearing::shown;
  entry.parts = std::move(parts);
}

}  // namespace gpulint::deploy
