#include "deploy/kustomize/kustomize.hpp"

#include "deploy/kustomize/patch.hpp"
#include "deploy/kustomize/transform.hpp"
#include "objects/signs.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// A patch with no `target` names its own.
Node implied_target(const Node& body) {
  const Node target = Node().with("kind", body["kind"]).with("name", body.at("metadata.name"));
  return body.at("metadata.namespace") ? target.with("namespace", body.at("metadata.namespace")) : target;
}

/// Whether a patch that is not applied could itself have changed the answer.
Bearing bearing_of(const Node& target, const Node& body) {
  return find_any_sign(to_json(target) + to_json(body)) ? Bearing::shown : Bearing::none;
}

/// Kustomize keeps annotations of its own on each object while it builds, so a patch always finds the map there.
Node json_patched(const Node& root, const Node& operations) {
  if (root.at("metadata.annotations")) return json_patch(root, operations);
  Node patched = json_patch(root.with_at("metadata.annotations", Node::map({}, operations.span())), operations);
  if (!patched["metadata"].is_map() || !patched.at("metadata.annotations").children().empty()) return patched;
  return patched.with("metadata", patched["metadata"].without("annotations"));
}

/// Kustomize reads such an object, as the source of a replacement for instance, but does not print it.
bool is_local_config(const Object& object) {
  const Node& mark = object.root.at("metadata.annotations")["config.kubernetes.io/local-config"];
  return mark && mark.text() != "false";
}

std::string not_applied(std::string_view field) {
  return format("`{}` is not applied; --render runs the real kustomize", field);
}

}  // namespace

std::vector<Object> Kustomize::build(const std::string& folder, const Node& overrides, const FolderFilter& filter) {
  const Strings kinds_to_parse = kinds_changed_by(folder, overrides, 0);
  std::vector<Object> objects;
  if (file_in(folder).empty()) {
    include_manifests(folder, filter, kinds_to_parse, objects);
  } else {
    include_folder(folder, {}, kinds_to_parse, objects);
  }
  if (overrides) apply(folder, overrides, {}, objects);
  std::erase_if(objects, is_local_config);
  return objects;
}

void Kustomize::touch(const std::string& folder) {
  BuildRecord scratch;
  Kustomize(workspace_, manifests_, policy_, scratch).build(folder);
  record_.files.merge(scratch.files);
}

void Kustomize::fail(Unread code, Span span, std::string message, Bearing bearing) {
  if (record_.gaps == 0) {
    record_.diagnostics.problem(code, span, std::move(message));
    record_.diagnostics.problems.back().bearing = bearing;
  } else {
    record_.diagnostics.skip(code, span, message + ", perhaps because something above was not read").bearing = bearing;
  }
}

void Kustomize::include_resources(const std::string& folder, const Node& kustomization, const Strings& kinds_to_parse,
                                  std::vector<Object>& objects) {
  for (const char* field : {"resources", "bases"}) {
    for (const Node& reference : kustomization[field].items()) {
      const std::string path = locate_path(folder, reference);
      if (path.empty()) continue;
      const bool is_folder = manifests_.known(path) == nullptr && workspace_.files.type(path) == FileType::folder;
      if (is_folder) {
        include_folder(path, reference.span(), kinds_to_parse, objects);
      } else {
        include_file(path, /*is_ours=*/true, kinds_to_parse, objects);
      }
    }
  }
}

/// Runs a kustomization's fields over `objects` in Kustomize's own order: resources, generators and components add to
/// them, and then come patches, names and labels, JSON patches, replicas and images, and replacements.
/// What cannot be applied is reported, and the rest still is.
void Kustomize::apply(const std::string& folder, const Node& kustomization, Strings kinds_to_parse,
                      std::vector<Object>& objects) {
  append(kinds_to_parse, kinds_changed_by(folder, kustomization, 0));
  sort_unique(kinds_to_parse);
  include_resources(folder, kustomization, kinds_to_parse, objects);
  for (const Node& generator : kustomization["configMapGenerator"].items()) {
    generate(folder, generator, kustomization["generatorOptions"], "ConfigMap", objects);
  }
  for (const Node& generator : kustomization["secretGenerator"].items()) {
    generate(folder, generator, kustomization["generatorOptions"], "Secret", objects);
  }
  for (const Node& reference : kustomization["components"].items()) {
    if (const std::string path = locate_path(folder, reference); !path.empty()) {
      include_folder(path, reference.span(), kinds_to_parse, objects);
    }
  }
  skip_unsupported(folder, kustomization, objects);
  add_chart_values(folder, kustomization, objects);

  for (const char* field : {"patchesStrategicMerge", "patches"}) {
    for (const Patch& patch : patches(folder, kustomization, field)) apply_patch(patch, objects);
  }
  const bool renames = any_of(kustomization.entries(), [](const Node& entry) {
    return is_one_of(entry.key(),
                     {"namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations"});
  });
  for (Object& object : objects) {
    if (renames && object.root && !object.is_values()) transform_metadata(kustomization, object);
  }
  for (const Patch& patch : patches(folder, kustomization, "patchesJson6902")) apply_patch(patch, objects);
  for (Object& object : objects) transform_specs(kustomization, object);
  apply_replacements(folder, kustomization["replacements"], objects);
}

bool Kustomize::patch_object(const Patch& patch, Object& object) {
  Node patched = patch.body.is_list() ? json_patched(object.root, patch.body) : strategic_merge(object, patch.body);
  if (!patched.exists()) return false;
  const Node& new_name = patch.body.at("metadata.name");
  if (new_name && patch.options["allowNameChange"].boolean() == true) {
    patched = patched.with_at("metadata.name", new_name);
  }
  if (patch.body["kind"] && patch.options["allowKindChange"].boolean() == true) {
    patched = patched.with(patch.body["kind"]);
  }
  const std::string old_name = object.name;
  object.set_root(std::move(patched));
  if (object.name != old_name) add_once(object.former_names, old_name);
  return true;
}

/// Afterwards the objects that the patch deletes are gone, and one that it fails on is unchanged but `partial`.
void Kustomize::apply_patch(const Patch& patch, std::vector<Object>& objects) {
  if (!patch.target && (!patch.body["kind"] || !patch.body.at("metadata.name"))) {
    record_.diagnostics.problem(Unread::invalid, patch.span,
                                "this patch has no target: give it a `target`, or a kind and a name");
    return;
  }
  const Node target = patch.target.otherwise(implied_target(patch.body));
  bool matched = false;
  std::set<const Object*> deleted;
  for (Object& object : objects) {
    try {
      if (!object.root || object.is_values() || !is_target(target, object)) continue;
      matched = true;
      if (!patch_object(patch, object)) deleted.insert(&object);
    } catch (const InputError& error) {
      fail(error.code, error.span, error.what(), bearing_of(target, patch.body));
      object.partial = true;
    }
  }
  // Each object is tested where it stands, before any is moved into its place.
  std::erase_if(objects, [&](const Object& object) { return deleted.contains(&object); });
  if (!matched) report_missing_target(patch, target);
}

/// Kustomize refuses a patch that names an absent object, but lets a `target` select nothing.
void Kustomize::report_missing_target(const Patch& patch, const Node& target) {
  const std::string& name = target["name"].text();
  if (is_inert_kind(target["kind"].text()) || name.empty()) return;
  const std::string message = format("this patch has no target: {} {} is not among the resources",
                                     target["kind"].text_or("an object called"), name);
  // Past a gap, the target most likely lies in what went unread, which has an entry of its own.
  const bool is_told = record_.gaps > 0 && !find_gpu_sign(to_json(target) + to_json(patch.body));
  const Bearing bearing = is_told ? Bearing::none : bearing_of(target, patch.body);
  if (!patch.target) {
    fail(Unread::not_in_input, patch.span, message, bearing);
  } else if (all_of(name, [](char c) { return is_word(c) || c == '-'; })) {
    record_.diagnostics.skip(Unread::not_in_input, patch.span, message).bearing = bearing;
  }
}

void Kustomize::apply_replacements(const std::string& folder, const Node& list, std::vector<Object>& objects) {
  for (const Node& entry : list.items()) {
    for (const Node& document : documents(folder, entry)) {
      for (const Node& replacement : document.items_or_self()) {
        try {
          apply_replacement(replacement, objects);
        } catch (const InputError& error) {
          if (!is_inert_kind(replacement.at("source.kind").text())) fail(error.code, error.span, error.what());
        }
      }
    }
  }
}

/// The entries of a field that is not applied, and the files that they name. A chart's values are read all the same.
std::vector<UnreadPart> Kustomize::unapplied_parts(const std::string& folder, const Node& list) {
  std::vector<UnreadPart> parts;
  for (const Node& entry : list.items()) {
    const std::string path = resolve_path(folder, entry.text());
    if (entry.is_scalar()) record_.files.insert(path);
    if (const Manifest* named = manifests_.known(path)) {
      parts.push_back(unread_part({named->file}, named->file->text));
    } else {
      parts.push_back(unread_part(list.span(), to_json(list.key() == "helmCharts" ? entry["name"] : entry)));
    }
  }
  return parts;
}

void Kustomize::skip_unsupported(const std::string& folder, const Node& kustomization, std::vector<Object>& objects) {
  for (const char* field :
       {"transformers", "generators", "helmCharts", "helmChartInflationGenerator", "vars", "configurations"}) {
    const Node& list = kustomization[field];
    if (list.items().empty()) continue;
    ++record_.gaps;
    Diagnostic& skipped = record_.diagnostics.skip(Unread::needs_render, list.span(), not_applied(field));
    skipped.parts = unapplied_parts(folder, list);
    if (list.key() == "generators" || list.key().starts_with("helm")) skipped.bearing = Bearing::unseen;
    if (list.key() == "transformers") {
      for (Object& object : objects) object.partial = true;
    }
  }
  for (const auto& [list, field] : {std::pair("labels", "fields"), {"images", "tagSuffix"}}) {
    for (const Node& item : kustomization[list].items()) {
      if (item[field]) {
        record_.diagnostics.skip(Unread::needs_render, item[field].span(), not_applied(field));
      }
    }
  }
}

/// A chart of `helmCharts` cannot be rendered, but its values can be read. helm is given
/// `valuesFile` with `valuesInline`, and then each of `additionalValuesFiles`.
void Kustomize::add_chart_values(const std::string& folder, const Node& kustomization, std::vector<Object>& objects) {
  for (const Node& chart : kustomization["helmCharts"].items()) {
    const auto read = [&](const Node& reference) {
      const std::vector<Node> file = reference ? documents(folder, reference) : std::vector<Node>();
      return file.empty() ? Node() : file[0];
    };
    const Node& inline_values = chart["valuesInline"];
    Node values = read(chart["valuesFile"]);
    const std::string& mode = chart["valuesMerge"].text();
    if (mode == "replace") values = inline_values.otherwise(values);
    values = mode == "merge" ? merge_values(inline_values, values) : merge_values(values, inline_values);
    for (const Node& file : chart["additionalValuesFiles"].items()) values = merge_values(values, read(file));
    Object& object = objects.emplace_back(make_object(chart));
    object.name = chart["releaseName"].otherwise(chart["name"]).text();
    object.name_space = chart["namespace"].otherwise(kustomization["namespace"]).text();
    object.release = {chart["name"].text(), chart["version"].located(), values};
  }
}

}  // namespace gpulint::deploy
