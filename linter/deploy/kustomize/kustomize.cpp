#include "deploy/kustomize/kustomize.hpp"

#include "deploy/kustomize/patch.hpp"
#include "deploy/kustomize/transform.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// A patch with no `target` names its own.
Node implied_target(const Node& body) {
  const Node target = Node().with("kind", body["kind"]).with("name", body.at("metadata.name"));
  return body.at("metadata.namespace") ? target.with("namespace", body.at("metadata.namespace")) : target;
}

Node literal_entry(std::string_view pair, Span span, bool unquotes) {
  std::string_view value = after(pair, "=");
  if (unquotes && value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0])
    value = value.substr(1, value.size() - 2);
  return Node::scalar(std::string(value), span).keyed(std::string(before(pair, "=")), span);
}

/// Kustomize reads such an object, as the source of a replacement for instance, but does not print it.
bool is_local_config(const Object& object) {
  const Node& mark = object.root.at("metadata.annotations")["config.kubernetes.io/local-config"];
  return mark && mark.text() != "false";
}

Node with_options(Node metadata, const Node& options) {
  for (const char* key : {"labels", "annotations"}) {
    if (options[key]) metadata = metadata.with(key, merge_values(metadata[key], options[key]));
  }
  return metadata;
}

}  // namespace

std::vector<Object> Kustomize::build(const std::string& folder, const Node& overrides, bool recurses) {
  const Strings wake = kinds_changed_by(folder, overrides, 0);
  std::vector<Object> objects;
  file_in(folder).empty() ? include_manifests(folder, recurses, wake, objects)
                          : include_folder(folder, {}, wake, objects);
  if (overrides) apply(folder, overrides, {}, objects);
  std::erase_if(objects, is_local_config);
  return objects;
}

void Kustomize::touch(const std::string& folder) {
  BuildRecord scratch;
  Kustomize(workspace_, manifests_, policy_, scratch).build(folder);
  record_.files.merge(scratch.files);
}

void Kustomize::fail(Span span, std::string message) {
  if (record_.gaps == 0) return record_.diagnostics.problem(span, std::move(message));
  record_.diagnostics.skip(span, message + ", perhaps because something above was not read");
}

void Kustomize::apply(const std::string& folder, const Node& kustomization, Strings wake,
                      std::vector<Object>& objects) {
  append(wake, kinds_changed_by(folder, kustomization, 0));
  sort_unique(wake);
  for (const char* field : {"resources", "bases"}) {
    for (const Node& reference : kustomization[field].items()) {
      const std::string path = locate_path(folder, reference);
      if (path.empty()) continue;
      const bool is_folder = !manifests_.all().contains(path) && workspace_.files.type(path) == FileType::folder;
      is_folder ? include_folder(path, reference.span(), wake, objects) : include_file(path, true, wake, objects);
    }
  }
  for (const Node& generator : kustomization["configMapGenerator"].items())
    generate(folder, generator, kustomization["generatorOptions"], "ConfigMap", objects);
  for (const Node& generator : kustomization["secretGenerator"].items())
    generate(folder, generator, kustomization["generatorOptions"], "Secret", objects);
  for (const Node& reference : kustomization["components"].items()) {
    if (const std::string path = locate_path(folder, reference); !path.empty())
      include_folder(path, reference.span(), wake, objects);
  }
  skip_unsupported(folder, kustomization, objects);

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

void Kustomize::generate(const std::string& folder, const Node& generator, const Node& defaults, const char* kind,
                         std::vector<Object>& objects) {
  const bool is_secret = std::string_view(kind) == "Secret";
  const auto open_source = [&](const Node& reference) {
    // The files behind a Secret are often kept out of the repository on purpose.
    return is_secret && workspace_.files.type(resolve_path(folder, reference.text())) == FileType::missing
               ? nullptr
               : open(folder, reference);
  };
  Node data = Node::map({}, generator.span());
  for (const Node& literal : generator["literals"].items())
    data = data.with(literal_entry(literal.text(), literal.span(), true));
  for (const Node& source : generator["files"].items()) {
    const bool keyed = contains(source.text(), "=");
    const SourceFile* file = open_source(keyed ? source.with_text(std::string(after(source.text(), "="))) : source);
    if (file == nullptr) continue;
    const std::string key(keyed ? before(source.text(), "=") : file_name(source.text()));
    data = data.with(Node::scalar(file->text, {file, 0, 1}, yaml::Style::verbatim).keyed(key, source.span()));
  }
  for (const Node& source : generator["env"] ? std::span(&generator["env"], 1) : generator["envs"].items()) {
    const SourceFile* file = open_source(source);
    for (const std::string_view line : file != nullptr ? lines_of(file->text) : std::vector<std::string_view>()) {
      if (contains(line, "=") && !trim(line).starts_with('#'))
        data = data.with(literal_entry(trim(line), Excerpt(*file).span(line), false));
    }
  }
  const Node options = merge_values(defaults, generator["options"]);
  const char* data_key = is_secret ? "stringData" : "data";
  const std::string& behavior = generator["behavior"].text();
  if (behavior == "merge" || behavior == "replace") {
    Object* old = first_where(
        objects, [&](const Object& each) { return each.is("", kind) && each.is_called(generator["name"].text()); });
    if (old != nullptr) {
      const Node root = old->root.with("metadata", with_options(old->root["metadata"], options));
      return old->set_root(root.with(data_key, behavior == "merge" ? merge_values(root[data_key], data) : data));
    }
    if (!is_secret) fail(generator.span(), format("there is no {} {} to {}", kind, generator["name"].text(), behavior));
  }
  Node metadata = with_options(Node().with("name", generator["name"]), options);
  if (generator["namespace"]) metadata = metadata.with(generator["namespace"]);
  const Span span = generator.span().otherwise(generator.value_span());
  objects.push_back(make_object(Node()
                                    .with("apiVersion", Node::scalar("v1", span))
                                    .with("kind", Node::scalar(kind, span))
                                    .with("metadata", metadata)
                                    .with(data_key, data)));
}

void Kustomize::apply_patch(const Patch& patch, std::vector<Object>& objects) {
  const Node target = patch.target.otherwise(implied_target(patch.body));
  if (!patch.target && (!patch.body["kind"] || !patch.body.at("metadata.name"))) {
    return record_.diagnostics.problem(patch.span,
                                       "this patch has no target: give it a `target`, or a kind and a name");
  }
  bool matched = false;
  for (Object& object : objects) {
    try {
      if (!object.root || object.is_values() || !is_target(target, object)) continue;
      matched = true;
      const std::string name = object.name;
      Node patched = patch.body.is_list() ? json_patch(object.root, patch.body) : strategic_merge(object, patch.body);
      if (!patched.exists()) {
        object.kind.clear();
        continue;
      }
      if (const Node& renamed = patch.body.at("metadata.name");
          renamed && patch.options["allowNameChange"].boolean() == true)
        patched = patched.with_at("metadata.name", renamed);
      if (patch.body["kind"] && patch.options["allowKindChange"].boolean() == true)
        patched = patched.with(patch.body["kind"]);
      object.set_root(std::move(patched));
      if (object.name != name) add_once(object.former_names, name);
    } catch (const InputError& error) {
      fail(error.span, error.what());
      object.partial = true;
    }
  }
  std::erase_if(objects, [](const Object& object) { return object.kind.empty(); });
  if (matched || is_inert_kind(target["kind"].text()) || target["name"].text().empty()) return;
  const std::string message = format("this patch has no target: {} {} is not among the resources",
                                     target["kind"].text_or("an object called"), target["name"].text());
  // Kustomize refuses a patch that names an absent object, but lets a `target` select nothing.
  if (!patch.target) return fail(patch.span, message);
  if (all_of(target["name"].text(), [](char c) { return is_word(c) || c == '-'; }))
    record_.diagnostics.skip(patch.span, message);
}

void Kustomize::apply_replacements(const std::string& folder, const Node& list, std::vector<Object>& objects) {
  for (const Node& entry : list.items()) {
    for (const Node& document : documents(folder, entry, "none")) {
      for (const Node& replacement : document.is_list() ? document.items() : std::span(&document, 1)) {
        try {
          apply_replacement(replacement, objects);
        } catch (const InputError& error) {
          if (!is_inert_kind(replacement.at("source.kind").text())) fail(error.span, error.what());
        }
      }
    }
  }
}

void Kustomize::skip_unsupported(const std::string& folder, const Node& kustomization, std::vector<Object>& objects) {
  for (const char* field :
       {"transformers", "generators", "helmCharts", "helmChartInflationGenerator", "vars", "configurations"}) {
    const Node& list = kustomization[field];
    if (list.items().empty()) continue;
    ++record_.gaps;
    record_.diagnostics.skip(list.span(), format("`{}` is not applied; --render runs the real kustomize", field));
    for (const Node& entry : list.items()) {
      if (entry.is_scalar()) record_.files.insert(resolve_path(folder, entry.text()));
    }
    for (Object& object : objects) object.partial = object.partial || list.key() == "transformers";
  }
  for (const auto& [list, field] : {std::pair("labels", "fields"), {"images", "tagSuffix"}}) {
    for (const Node& item : kustomization[list].items()) {
      if (item[field])
        record_.diagnostics.skip(item[field].span(),
                                 format("`{}` is not applied; --render runs the real kustomize", field));
    }
  }
  // The chart cannot be rendered, but its values can be read.
  for (const Node& chart : kustomization["helmCharts"].items()) {
    const std::vector<Node> file =
        chart["valuesFile"] ? documents(folder, chart["valuesFile"], "none") : std::vector<Node>();
    Object& object = objects.emplace_back(make_object(chart));
    object.name = chart["releaseName"].otherwise(chart["name"]).text();
    object.name_space = chart["namespace"].otherwise(kustomization["namespace"]).text();
    object.release = {chart["name"].text(), chart["version"].located(),
                      merge_values(file.empty() ? Node() : file[0], chart["valuesInline"])};
  }
}

}  // namespace gpulint::deploy
