#include "deploy/deployer.hpp"

#include "deploy/argo/generators.hpp"
#include "deploy/streams.hpp"
#include "objects/signs.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {

using yaml::Node;

namespace {

bool is_release_object(const Object& object) {
  return object.is("helm.toolkit.fluxcd.io", "HelmRelease") || object.is("helm.cattle.io", "HelmChart");
}

bool is_managed_policy(const Object& object) {
  return object.group == "policy.open-cluster-management.io" &&
         is_one_of(object.kind, {"Policy", "ConfigurationPolicy"});
}

/// The spec of each deployer that has been followed, by its name and destination.
using Followed = std::multimap<std::string, Node>;

/// Enters the deployer, unless one just like it is there. Flux manages the folder that holds its own Kustomization, so
/// meeting one again is usual, and no cycle.
bool is_first_of_its_sort(const Object& deployer, Followed& followed) {
  // Flux looks for a Kustomization's Secrets and ConfigMaps in its own namespace.
  const std::string name = deployer.kind == "Kustomization" ? deployer.id() : deployer.cluster_id();
  const std::string key = name + " " + deployer.destination;
  const auto [first, last] = followed.equal_range(key);
  for (auto each = first; each != last; ++each) {
    if (is_same_value(each->second, deployer.spec())) return false;
  }
  followed.emplace_hint(last, key, deployer.spec());
  return true;
}

}  // namespace

void drop_earlier_copies(std::vector<Object>& objects) {
  std::set<std::tuple<const SourceFile*, uint32_t, std::string, std::string>> seen;
  std::reverse(objects.begin(), objects.end());
  std::erase_if(objects, [&](const Object& each) {
    return !seen.emplace(each.span.file, each.span.begin, each.id(), each.destination).second;
  });
  std::reverse(objects.begin(), objects.end());
}

bool is_deployer(const Object& object) {
  return object.is("kustomize.toolkit.fluxcd.io", "Kustomization") || object.is("argoproj.io", "Application") ||
         object.is("argoproj.io", "ApplicationSet") || is_managed_policy(object);
}

Release release_of(const Node& chart, const Node& version, const Node& values) {
  const std::string_view name = after_last(chart.text(), '/');
  if (!name.ends_with(".tgz")) return {std::string(name), version.located(), values};
  const std::string_view stem = before(name, ".tgz");
  const size_t dash = stem.rfind('-', stem.find('.'));
  if (dash == std::string::npos || !contains(stem, ".")) return {std::string(stem), version.located(), values};
  return {std::string(stem.substr(0, dash)), {std::string(stem.substr(dash + 1)), chart.span()}, values};
}

Object as_release(Object object, Release release, const Node& name_space) {
  object.release = std::move(release);
  if (name_space) object.name_space = name_space.is_placeholder() ? "" : name_space.text();
  return object;
}

/// Takes the first key off the path and recurses for the rest. A key such as `name[2]` sets an item of a list, which
/// grows to hold it.
Node with_parameter(const Node& values, std::string_view path, const Node& value) {
  size_t dot = path.find('.');
  while (dot != std::string::npos && dot > 0 && path[dot - 1] == '\\') dot = path.find('.', dot + 1);
  const std::string key = replace_all(path.substr(0, dot), "\\.", ".");
  const auto set_in = [&](const Node& old) {
    if (dot == std::string::npos || path.size() > limits::nesting) return value;
    return with_parameter(old, path.substr(dot + 1), value);
  };
  const std::optional<int64_t> index = key.ends_with(']') ? parse_integer(before(after(key, "["), "]")) : std::nullopt;
  constexpr int64_t longest_list = 1000;
  if (!index || *index < 0 || *index > longest_list) return values.with(key, set_in(values[key]));
  const std::string name(before(key, "["));
  std::vector<Node> items(values[name].items().begin(), values[name].items().end());
  items.resize(std::max(items.size(), static_cast<size_t>(*index) + 1));
  items[static_cast<size_t>(*index)] = set_in(items[static_cast<size_t>(*index)]).keyed("", {});
  return values.with(name, Node::list(std::move(items), value.span()));
}

Node Deployer::embedded_values(const Node& text) {
  try {
    return text.is_scalar() ? yaml::parse_embedded(text) : text;
  } catch (const InputError& error) {
    Diagnostic& entry =
        record_.diagnostics.skip(error.code, error.span, format("these values cannot be read: {}", error.what()));
    entry.parts.push_back(unread_part(error.span, text.text()));
    if (!find_any_sign(text.text()) && concern_of(entry.path) == Concern::none) entry.bearing = Bearing::none;
    return {};
  }
}

Deployer::Concern Deployer::concern_of(const std::string& path) const {
  const Manifest* manifest = manifests_.known(path);
  const bool is_damaged_dump = manifest != nullptr && !manifest->failures.empty() && holds_list(manifest->file->text);
  if (is_damaged_dump || (manifest != nullptr && manifest->named)) return Concern::gpus;
  if (mentions_gpus(relative_path(path, workspace_.root_of(path)))) return Concern::gpus;
  const SourceFile* const* file = lookup(workspace_.opened(), path);
  if (file == nullptr || !find_any_sign((*file)->text)) return Concern::none;
  const std::string_view text = (*file)->text;
  if (find_gpu_sign(text) || find_sign(text, {Sign::slurm_name})) return Concern::gpus;
  return Concern::platform;
}

void Deployer::weigh(BuildRecord& build) const {
  auto& [problems, skipped] = build.diagnostics;
  if (problems.empty() && skipped.empty()) return;
  Concern concern = Concern::none;
  for (const std::string& path : build.files) {
    if (concern != Concern::gpus) concern = std::max(concern, concern_of(path));
  }
  const auto bears = [&](const Diagnostic& each) {
    // What lies past a limit on includes was never seen.
    const bool hides_more =
        each.code == Unread::inaccessible || (each.code == Unread::limit && is_kustomization_file(each.path));
    return hides_more || mentions_gpus(each.message) || concern_of(each.path) != Concern::none;
  };
  for (Diagnostic& each : skipped) {
    if (concern == Concern::none && each.bearing == Bearing::shown && !bears(each)) each.bearing = Bearing::none;
  }
  for (Diagnostic& each : std::exchange(problems, {})) {
    const bool stands = concern == Concern::gpus || (concern == Concern::platform && each.can_bear()) || bears(each);
    each.bearing = stands ? Bearing::shown : Bearing::none;
    if (stands) {
      problems.push_back(std::move(each));
    } else {
      skipped.push_back(std::move(each));
    }
  }
}

const SourceFile* Deployer::open(const std::string& path, Span reference) {
  if (!workspace_.holds_file(path)) {
    if (reference) {
      record_.diagnostics.skip_unseen(Unread::not_in_input, reference, "this file is not in the repository");
    }
    return nullptr;
  }
  record_.files.insert(path);
  try {
    return &workspace_.open(path);
  } catch (const FileError& error) {
    report_unreadable(path, error, record_.diagnostics);
    return nullptr;
  }
}

Node Deployer::file_as_value(const std::string& path, Span reference) {
  const SourceFile* file = open(path, reference);
  if (file == nullptr) return Node::unknown(reference);
  return Node::scalar(file->text, Excerpt(*file).span(file->text), yaml::Style::verbatim);
}

Node Deployer::read_values(const std::string& path, Span reference, bool is_needed) {
  if (!workspace_.holds_file(path)) {
    if (reference) {
      record_.diagnostics.skip_unseen(Unread::not_in_input, reference, "this values file is not in the repository");
    }
    return {};
  }
  record_.files.insert(path);
  try {
    Manifest& manifest = manifests_.open(path);
    manifests_.parse_deferred(manifest, {"*"});
    BuildRecord own{.files = {path}};
    manifest.report(true, own.diagnostics);
    if (!is_needed) weigh(own);
    record_.diagnostics.take(own.diagnostics);
    return manifest.objects.empty() ? Node() : manifest.objects[0].root;
  } catch (const FileError& error) {
    report_unreadable(path, error, record_.diagnostics);
    return {};
  }
}

/// Paths start at the repository's root. A checkout inside another folder has its root further down.
Strings Deployer::possible_roots(const Object& from) const {
  const std::string root = workspace_.root_of(from.path());
  Strings bases;
  for (std::string base = parent_path(from.path()); base != root && is_within(base, root); base = parent_path(base)) {
    bases.insert(bases.begin(), base);
  }
  bases.insert(bases.begin(), root);
  return bases;
}

bool Deployer::is_chart_folder(const std::string& folder) const {
  return workspace_.files.type(folder + "/Chart.yaml") == FileType::file && !workspace_.escapes(folder);
}

std::string Deployer::local_folder(const Object& from, const Node& path) {
  const std::string relative = "./" + path.text();
  record_.is_blind = record_.is_blind || path.is_placeholder();
  Unread code = path.is_placeholder() ? Unread::unfilled_template : Unread::not_in_input;
  const char* why = path.is_placeholder() ? "holds a placeholder" : "is not in this repository";
  for (const std::string& base : possible_roots(from)) {
    const std::string folder = resolve_path(base, relative);
    if (workspace_.files.type(folder) != FileType::folder) continue;
    if (policy_.excludes(folder)) workspace_.excluded_targets.try_emplace(folder, locate(path.span()));
    if (std::string real = workspace_.files.real_path(folder); workspace_.is_inside(real)) return real;
    code = Unread::not_in_input;
    why = "leads out of the repository, and is not followed";
  }
  record_.diagnostics.skip_unseen(code, path.span().otherwise(from.span), format("the path {} {}", path.text(), why));
  return "";
}

const Object* Deployer::source_object(const std::string& kind, const std::string& name, const Object& from,
                                      DeployedObjects& deployed) {
  const Object* best = deployed.find(kind, name, from);
  return best != nullptr ? best : manifests_.find(kind, name, from.path());
}

std::vector<Object> Deployer::deployed_by(const Object& deployer, DeployedObjects& deployed) {
  if (deployer.kind == "Kustomization") return flux_kustomization(deployer, deployed);
  if (deployer.kind == "Application") return argo_application(deployer);
  if (is_managed_policy(deployer)) return managed_policy(deployer);
  return generate_applications(deployer, known_clusters(), possible_roots(deployer), sources_, record_);
}

/// `objects` is its own work list: what a deployer yields goes on the end, and is followed in its turn.
/// Afterwards no deployer is left in it, and each object that stood for a chart is a release with its values.
void Deployer::follow(std::vector<Object>& objects) {
  constexpr size_t most_deployers = limits::includes / 10;
  Followed followed;
  DeployedObjects deployed(objects);
  std::set<std::string> own_files = std::exchange(record_.files, {});
  size_t searched = 0;
  for (size_t i = 0; i < objects.size(); ++i) {
    if (!is_deployer(objects[i])) continue;
    const Object object = objects[i];
    if (!is_first_of_its_sort(object, followed)) continue;
    if (++record_.includes > limits::includes || followed.size() > most_deployers) {
      record_.diagnostics.problem(Unread::limit, object.span, limits::too_many_includes);
      break;
    }
    for (; searched < objects.size(); ++searched) {
      if (objects[searched].kind == "Secret") made_secrets_.push_back(objects[searched]);
    }
    record_.gaps = 0;
    for (Object& each : deployed_by(object, deployed)) {
      if (each.destination.empty()) each.destination = object.destination;
      objects.push_back(std::move(each));
    }
  }
  if (!followed.empty()) drop_earlier_copies(objects);
  record_.deploys = record_.deploys || !followed.empty();
  record_.deployed_files.insert(record_.files.begin(), record_.files.end());
  record_.files.merge(own_files);
  resolve_releases(objects);
}

/// This comes last, because a release's values may be in any object that is deployed with it.
void Deployer::resolve_releases(std::vector<Object>& objects) {
  DeployedObjects deployed(objects);
  std::vector<Object> releases;
  for (const Object& object : objects) {
    if (!is_release_object(object)) continue;
    append(releases, object.kind == "HelmRelease" ? flux_release(object, deployed) : k3s_chart(object));
  }
  std::erase_if(objects,
                [](const Object& each) { return is_release_object(each) || (is_deployer(each) && !each.release); });
  append(objects, std::move(releases));
}

std::vector<Object> Deployer::k3s_chart(const Object& object) {
  const Node& spec = object.spec();
  Node values = merge_values(embedded_values(spec["valuesContent"]), spec["values"]);
  for (const Node& parameter : spec["set"].entries()) values = with_parameter(values, parameter.key(), parameter);
  return {as_release(object, release_of(spec["chart"], spec["version"], values), spec["targetNamespace"])};
}

}  // namespace gpulint::deploy
