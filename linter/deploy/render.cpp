// Asks for the real helm and kustomize, and ties their output back to the files of the repository.
#include "catalog/kinds.hpp"
#include "deploy/clearance.hpp"
#include "deploy/deployer.hpp"
#include "objects/signs.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"

namespace gpulint::deploy {

using yaml::Node;

namespace {

/// Helm names a template by its charts' names, which need not be those of their folders.
std::string template_path(Workspace& workspace, const std::string& chart, std::string_view name) {
  const std::string subcharts = chart + "/charts";
  std::string path = resolve_path(chart, name);
  if (!name.starts_with("charts/") || workspace.files.type(path) == FileType::file ||
      workspace.files.type(subcharts) != FileType::folder) {
    return path;
  }
  const std::string_view rest = after(name, "/");
  const auto names_it = [&](std::string_view line) {
    return split(line, ": \"'\r") == Strings{"name", std::string(before(rest, "/"))} && line.starts_with("name");
  };
  for (const FolderEntry& entry : workspace.files.list(subcharts)) {
    const std::string folder = resolve_path(subcharts, entry.name);
    const std::string description = folder + "/Chart.yaml";
    if (!workspace.holds_file(description)) continue;
    if (any_of(lines_of(workspace.open(description).text), names_it)) {
      return template_path(workspace, folder, after(rest, "/"));
    }
  }
  return path;
}

/// The nearest name that Helm accepts for a release.
std::string helm_release_name(std::string_view name) {
  constexpr size_t longest = 53;
  std::string accepted = lower(name.substr(0, longest));
  for (char& c : accepted) {
    if (!is_letter(c) && !is_digit(c)) c = '-';
  }
  accepted = join(split(accepted, "-"), "-");
  return accepted.empty() ? "release" : accepted;
}

/// All but the chart's folder, which comes last. The values go to standard input.
Strings helm_command(const Object& release, const ChartSummary& summary, const Renderer& renderer) {
  Strings command{"helm", "template", "--skip-tests", "--values=-"};
  if (summary.may_have_schema && !renderer.runs_kustomize()) command.emplace_back("--skip-schema-validation");
  if (!release.name_space.empty()) command.push_back("--namespace=" + release.name_space);
  const std::string& name = release.release->name.empty() ? release.name : release.release->name;
  append(command, {"--", helm_release_name(name)});
  return command;
}

void place_with_release(Object& object, const Object& release) {
  object.destination = release.destination;
  // With no namespace given, `.Release.Namespace` renders as "default", which says nothing.
  const bool is_stand_in = release.name_space.empty() && object.name_space == "default";
  if (object.name_space.empty() || is_stand_in) object.name_space = release.name_space;
}

void gather_chart_values(const Node& node, const std::string& path, std::vector<ChartValue>& values) {
  if (node.is_scalar() && node.span()) values.push_back({path, node.key(), node.text(), node.span()});
  for (const Node& child : node.children()) {
    gather_chart_values(child, node.is_map() ? format("{}.{}", path, child.key()) : path, values);
  }
}

/// Those that the release sets, and then the defaults that it leaves.
std::vector<ChartValue> chart_values(const Node& defaults, const Node& given) {
  std::vector<ChartValue> values;
  gather_chart_values(merge_values(defaults, given), ".Values", values);
  put_first(values, [&](const ChartValue& each) { return each.span.file != defaults.value_span().file; });
  return values;
}

/// Runs a check of clearance.hpp. False, with a problem, if it refuses.
bool is_cleared(const std::string& anchor, Diagnostics& diagnostics, const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const InputError& error) {
    if (error.span) {
      diagnostics.problem(error);
    } else {
      diagnostics.problem(error.code, anchor, error.what());
    }
  } catch (const FileError& error) {
    report_unreadable(anchor, error, diagnostics);
  }
  return false;
}

}  // namespace

/// Reads a program's output as a manifest. Each document is tied to the template that its `# Source:` comment names,
/// or else to the file `anchor`. Nothing, with a problem, if the program failed.
std::optional<std::vector<Object>> Deployer::read_rendered(const ProcessResult& result, const std::string& folder,
                                                           const std::string& anchor, std::vector<ChartValue> values) {
  if (!result.failure.empty()) {
    const char* way_out = sources_.renderer.runs_kustomize() ? "without --render" : "with --no-render";
    const std::string advice = result.missing_program ? format("; install it, or run {}", way_out) : "";
    record_.diagnostics.problem(Unread::program_failed, anchor, result.failure + advice);
    return std::nullopt;
  }
  auto text = std::make_unique<SourceFile>(anchor, result.output);
  text->chart_values = std::move(values);
  try {
    text->rendered_from[""] = &workspace_.open(anchor);
    for (const std::string_view line : lines_of(text->text)) {
      if (!line.starts_with("# Source: ")) continue;
      const std::string name(trim(after(line, ": ")));
      const std::string path = template_path(workspace_, folder, after(name, "/"));
      if (workspace_.holds_file(path)) {
        text->rendered_from[name] = &workspace_.open(path);
      }
    }
  } catch (const FileError& error) {
    report_unreadable(anchor, error, record_.diagnostics);
    return std::nullopt;
  }
  Manifest manifest = read_manifest(workspace_.keep(std::move(text)), true, manifests_.options());
  manifest.report(true, record_.diagnostics);
  std::erase_if(manifest.objects, [](const Object& each) { return each.is_values(); });
  return std::move(manifest.objects);
}

/// Our own build comes first, since it keeps every line. Only if it left out something that the real kustomize can do
/// does that one's output take its place, and the place of what it skipped.
std::vector<Object> Deployer::build(const std::string& folder, const Node& overrides, const FolderFilter& filter) {
  BuildRecord own{.gaps = record_.gaps, .includes = record_.includes};
  std::vector<Object> objects = Kustomize(workspace_, manifests_, policy_, own).build(folder, overrides, filter);
  weigh(own);
  record_.files.merge(own.files);
  record_.passed_over.merge(own.passed_over);
  record_.includes = own.includes;
  const auto needs_render = [](const Diagnostic& gap) { return gap.code == Unread::needs_render; };
  const bool falls_short = sources_.renderer.runs_kustomize() && any_of(own.diagnostics.skipped, needs_render);
  std::optional<std::vector<Object>> rendered;
  if (falls_short) rendered = render_kustomization(folder);
  if (rendered) {
    own.diagnostics.skipped.clear();
    objects = std::move(*rendered);
    kustomize_.adjust(folder, overrides, objects);
  }
  record_.diagnostics.take(own.diagnostics);
  return objects;
}

/// Nothing if the folder has no kustomization, or that is not rendered.
std::optional<std::vector<Object>> Deployer::render_kustomization(const std::string& folder) {
  const std::string file = kustomize_.file_in(folder);
  if (file.empty()) return std::nullopt;
  Clearance clearance;
  if (!is_cleared(file, record_.diagnostics, [&] { clearance = clear_kustomization(workspace_, folder); })) {
    return std::nullopt;
  }
  if (clearance.chart && clearance.unseen) {
    record_.diagnostics.skip(Unread::unsupported, clearance.unseen,
                             "kustomize is not run on this beside a Helm chart, since it could pass helm anything; "
                             "pipe in `kustomize build --enable-helm` if you trust it");
    return std::nullopt;
  }
  Strings command{"kustomize", "build", workspace_.files.disk_path(folder)};
  if (clearance.chart) command.emplace_back("--enable-helm");
  // It may pull charts into the repository, so no two run at once.
  const ProcessResult& result = sources_.renderer.run_now(join(command, "\n"), [&] { return Renderer::Job{command}; });
  return read_rendered(result, folder, file);
}

/// helm refuses a chart whose dependencies are not in its `charts` folder. Such a chart is listed.
bool Deployer::has_dependencies(const std::string& folder, const Node& description) {
  const Strings present = sources_.finder.files(folder, "charts/{*.tgz,*/Chart.yaml}", PathGlob::Star::within_folder);
  for (const Node& dependency : description["dependencies"].items()) {
    const std::string& name = dependency["name"].text();
    const auto is_it = [&](const std::string& path) {
      return path.ends_with(".tgz") ? file_name(path).starts_with(name) : read_values(path, {})["name"].text() == name;
    };
    if (is_chart_folder(format("{}/charts/{}", folder, name)) || any_of(present, is_it)) continue;
    const std::string shown = folder == workspace_.folder ? "." : relative_path(folder, workspace_.folder);
    record_.diagnostics.skip_unseen(
        Unread::not_in_input, dependency["name"].span(),
        format("this chart is not rendered, since it lacks {}; run `helm dependency build {}` first", name, shown));
    return false;
  }
  return true;
}

/// Nothing if it is not rendered. No objects while it waits for the renderer.
std::optional<std::vector<Object>> Deployer::render_chart(const std::string& folder, const Object& release,
                                                          Install reason) {
  const std::string anchor = folder + "/Chart.yaml";
  Renderer& renderer = sources_.renderer;
  const Kinds& declared = manifests_.options().declared;
  const ChartSummary* summary = nullptr;
  const auto look_through = [&] {
    clear_chart(workspace_, folder, {});
    summary = &renderer.summary(workspace_, folder, declared);
  };
  if (!is_cleared(anchor, record_.diagnostics, look_through) || summary == nullptr) return std::nullopt;
  const Node& values = release.release->values;
  const std::string input = values.is_map() ? to_json(values) : "{}";
  if (reason != Install::declared && !summary->can_bear && !can_bear_when_rendered(input, declared)) {
    record_.rendered_charts.insert(folder);
    return std::nullopt;
  }
  if (!has_dependencies(folder, read_values(anchor, {}))) return std::nullopt;

  Strings command = helm_command(release, *summary, renderer);
  const ProcessResult* result = renderer.request(sha256(summary->digest + join(command, "\n")) + sha256(input), [&] {
    command.push_back(workspace_.files.disk_path(folder));
    return Renderer::Job{command, input};
  });
  if (result == nullptr) return std::vector<Object>();
  const bool is_refused = !result->failure.empty() && !result->missing_program;
  if (is_refused && reason == Install::by_default && !renderer.runs_kustomize()) {
    record_.diagnostics.skip(Unread::program_failed, anchor,
                             format("{}; give the chart its values under `charts` in the policy", result->failure));
    return std::nullopt;
  }
  std::optional<std::vector<Object>> objects =
      read_rendered(*result, folder, anchor, chart_values(read_values(folder + "/values.yaml", {}), values));
  if (!objects) return std::nullopt;
  record_.rendered_charts.insert(folder);
  for (auto file = manifests_.all().lower_bound(folder + "/"); file != manifests_.all().end(); ++file) {
    if (!is_within(file->first, folder)) break;
    record_.files.insert(file->first);
  }
  for (Object& object : *objects) place_with_release(object, release);
  return objects;
}

std::vector<Object> Deployer::install(const std::string& folder, Object release, Install reason) {
  Release& chart = *release.release;
  const Node defaults = read_values(folder + "/values.yaml", {});
  const Node description = read_values(folder + "/Chart.yaml", release.span);
  if (sources_.renderer.renders_charts() && description) {
    if (std::optional<std::vector<Object>> objects = render_chart(folder, release, reason)) return std::move(*objects);
  }
  if (find_gpu_sign(to_json(chart.values))) record_.gpu_charts.insert(folder);
  chart.chart = description["name"].text_or(chart.chart);
  chart.values = merge_values(defaults, chart.values);
  // An umbrella chart hands each dependency the values under its name.
  std::vector<Object> objects;
  for (const Node& dependency : description["dependencies"].items()) {
    const std::string& key = dependency["alias"].otherwise(dependency["name"]).text();
    if (catalog::stack_component_of_chart(dependency["name"].text()).empty() ||
        chart.values[key]["enabled"].boolean() == false) {
      continue;
    }
    objects.push_back(
        as_release(release, {dependency["name"].text(), dependency["version"].located(), chart.values[key]}, {}));
    objects.back().name = key;
    chart.values = chart.values.without(key);
    if (key == chart.chart) chart.chart.clear();
  }
  objects.push_back(std::move(release));
  return objects;
}

}  // namespace gpulint::deploy
