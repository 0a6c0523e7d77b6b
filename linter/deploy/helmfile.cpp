#include "deploy/helmfile.hpp"

#include "deploy/templates/go_template.hpp"
#include "source/limits.hpp"
#include "source/path.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// Takes out the items from `first` up to `end`, if any have been added after them.
void drop_replaced(std::vector<Node>& items, size_t first, size_t end) {
  if (items.size() == end) return;
  items.erase(items.begin() + static_cast<ptrdiff_t>(first), items.begin() + static_cast<ptrdiff_t>(end));
}

/// As a release takes on a template: its fields win, and its lists come after the template's.
Node over_template(const Node& base, const Node& release) {
  Node result = merge_values(base, release);
  for (const Node& list : base.entries()) {
    if (!list.is_list() || !release[list.key()].is_list()) continue;
    std::vector<Node> items(list.items().begin(), list.items().end());
    items.insert(items.end(), release[list.key()].items().begin(), release[list.key()].items().end());
    result = result.with(list.with_children(std::move(items)));
  }
  return result;
}

/// A `condition` names a value such as `chat.enabled`, and holds only if that is `true`. If the values lack even the
/// map around it, the command line must give it, and so it may hold.
bool is_switched_off(const Node& release, const Node& values) {
  if (release["installedTemplate"].otherwise(release["installed"]).flag() == false) return true;
  const Node& condition = release["conditionTemplate"].otherwise(release["condition"]);
  if (condition.flag() == false) return true;
  if (!condition.text().ends_with(".enabled")) return false;
  const Node& around = values.at(condition.text().substr(0, condition.text().rfind('.')));
  return around.is_map() && !around["enabled"].is_placeholder() && around["enabled"].boolean() != true;
}

/// Reads helmfiles for one environment.
class HelmfileRun {
 public:
  HelmfileRun(std::string environment, Deployer& deployer, Sources& sources, BuildRecord& record)
      : environment_(std::move(environment)), deployer_(deployer), sources_(sources), record_(record) {}

  /// One file with its `bases`. Each part between `---` lines is filled in with the values of those before it.
  struct State {
    std::string folder;
    /// What the including file passes down, which wins.
    Node overrides{};
    Node settings{};
    Node values{};
    std::vector<Node> releases{};
    std::vector<Node> helmfiles{};
  };

  /// Adds the state of each helmfile that the file includes, and then its own.
  void read(const std::string& path, const Node& overrides, std::vector<State>& states) {
    State state{parent_path(path), overrides};
    read_into(path, {}, state);
    open_.push_back(path);
    for (const Node& entry : state.helmfiles) {
      const Node& written = entry["path"].otherwise(entry);
      const Strings found = sources_.finder.files(state.folder, written.text(), PathGlob::Star::within_folder);
      if (found.empty()) skip(Unread::not_in_input, written.span(), "this helmfile is not in the repository");
      for (const std::string& each : found) {
        if (may_include(each, written.span())) read(each, merged(entry["values"], state, {}), states);
      }
    }
    open_.pop_back();
    states.push_back(std::move(state));
  }

  std::vector<Object> deploy(const std::string& path) {
    std::vector<State> states;
    read(path, {}, states);
    std::vector<Object> objects;
    for (const State& state : states) {
      for (const Node& release : state.releases) append(objects, install(release, state));
    }
    return objects;
  }

  /// Whether a template or a `condition` was met.
  bool depends_on_environment = false;

 private:
  void skip(Unread code, Span span, std::string message) {
    record_.is_blind = true;
    record_.diagnostics.skip_unseen(code, span, std::move(message));
  }

  bool may_include(const std::string& path, Span reference) {
    if (has(open_, path)) {
      record_.diagnostics.problem(Unread::invalid, reference, "this closes a cycle of helmfiles");
      return false;
    }
    if (open_.size() > limits::include_depth) {
      record_.diagnostics.problem(Unread::limit, reference, limits::included_too_deep);
      return false;
    }
    record_.includes += include_cost;
    if (record_.includes > limits::includes) {
      record_.diagnostics.problem(Unread::limit, reference, limits::too_many_includes);
      return false;
    }
    return true;
  }

  /// Before a release is known, its fields stand for themselves, and are filled in later.
  Node template_data(const State& state, const Node& release) const {
    Node own;
    for (const auto& [field, key] : {std::pair("Name", "name"), {"Namespace", "namespace"}, {"Chart", "chart"}}) {
      own = own.with(field, release ? release[key] : Node::scalar(format("{{{{ .Release.{} }}}}", field), {}));
    }
    const Node values = merge_values(state.values, state.overrides).otherwise(Node::map({}, {}));
    return Node()
        .with("Values", values)
        .with("StateValues", values)
        .with("Release", own.with("Labels", release["labels"]))
        .with_at("Environment.Name", Node::scalar(environment_, {}))
        .with_at("Environment.Values", values);
  }

  /// The first document of the text, which is part of the file. Missing, and listed, if it cannot be read.
  Node parse(const SourceFile& file, std::string_view text, const Node& data) {
    const Excerpt whole(file);
    const bool is_template = contains(text, "{{");
    if (is_template) depends_on_environment = true;
    try {
      FilledTemplate filled = fill_go_template(text, data, whole.span(before(trim(text), "\n")));
      if (filled.text.empty()) return {};
      for (Excerpt::Anchor& anchor : filled.anchors) anchor.outer += static_cast<uint32_t>(whole.offset(text));
      const std::vector<Node> documents = yaml::parse_all(Excerpt(filled.text, &file, filled.anchors));
      return documents.empty() ? Node() : documents[0];
    } catch (const InputError& error) {
      record_.is_blind = true;
      if (is_template && error.code != Unread::limit) {
        record_.diagnostics.skip_file(Unread::unfilled_template, error.span, error.what());
      } else {
        record_.diagnostics.problem(error);
      }
      return {};
    }
  }

  const SourceFile* open(const std::string& path, Span reference) {
    const SourceFile* file = deployer_.open(path, reference);
    if (file == nullptr && reference) record_.is_blind = true;
    return file;
  }

  /// Bases add to the lists of releases and helmfiles, but a later part of a file replaces those of an earlier one.
  void read_into(const std::string& path, Span reference, State& state) {
    const SourceFile* file = open(path, reference);
    if (file == nullptr) return;
    open_.push_back(path);
    const size_t outer_releases = state.releases.size();
    const size_t outer_helmfiles = state.helmfiles.size();
    for (const yaml::Piece& piece : yaml::split_documents(file->text)) {
      const size_t earlier_releases = state.releases.size();
      const size_t earlier_helmfiles = state.helmfiles.size();
      const Node part = parse(*file, piece.text, template_data(state, {}));
      for (const Node& base : part["bases"].items()) {
        const std::string target = resolve_path(parent_path(path), base.text());
        if (may_include(target, base.span())) read_into(target, base.span(), state);
      }
      if (!part.is_map()) continue;
      state.settings = merge_values(state.settings, part);
      for (const Node* list : {&part["values"], &part["environments"][environment_]["values"]}) {
        state.values = merge_values(state.values, merged(*list, state, {}));
      }
      state.releases.insert(state.releases.end(), part["releases"].items().begin(), part["releases"].items().end());
      state.helmfiles.insert(state.helmfiles.end(), part["helmfiles"].items().begin(), part["helmfiles"].items().end());
      drop_replaced(state.releases, outer_releases, earlier_releases);
      drop_replaced(state.helmfiles, outer_helmfiles, earlier_helmfiles);
    }
    open_.pop_back();
  }

  /// A list of maps and of files, in order.
  Node merged(const Node& list, const State& state, const Node& release) {
    const Node& handler = release["missingFileHandler"].otherwise(state.settings["missingFileHandler"]);
    Node values;
    for (const Node& entry : list.items()) {
      if (entry.is_map()) values = merge_values(values, entry);
      if (!entry.is_scalar()) continue;
      Strings paths{resolve_path(state.folder, entry.text())};
      if (is_glob(entry.text())) {
        paths = sources_.finder.files(state.folder, entry.text(), PathGlob::Star::within_folder);
      }
      const bool may_be_missing = handler && handler.text() != "Error" && !entry.is_placeholder();
      for (const std::string& path : paths) {
        values = merge_values(values, values_file(path, may_be_missing ? Span() : entry.span(), state, release));
      }
    }
    return values;
  }

  Node values_file(const std::string& path, Span reference, const State& state, const Node& release) {
    if (!path.ends_with(".gotmpl")) return deployer_.read_values(path, reference);
    const SourceFile* file = open(path, reference);
    return file != nullptr ? parse(*file, file->text, template_data(state, release)) : Node();
  }

  /// Later templates win over earlier ones, and may inherit in their turn. `budget` ends a cycle.
  static Node with_inherited(const Node& release, const std::vector<Node>& parents, const Node& templates,
                             size_t& budget) {
    Node inherited;
    for (const Node& parent : parents) {
      if (budget == 0) break;
      --budget;
      const Node& written = templates[parent["template"].otherwise(parent).text()];
      const std::span<const Node> above = written["inherit"].items();
      Node base = with_inherited(written, {above.begin(), above.end()}, templates, budget);
      for (const std::string& key : parent["except"].texts()) base = base.without(key);
      if (base) inherited = over_template(inherited, base);
    }
    return inherited ? over_template(inherited, release.without("inherit")) : release;
  }

  /// With what it inherits, and with its own fields filled in.
  Node completed(const Node& written, const State& state) {
    std::vector<Node> parents;
    const std::span<const Node> own = written["inherit"].items();
    for (const Node& name : state.settings["defaultInherit"].items_or_self()) {
      const auto names_it = [&](const Node& each) { return each["template"].text() == name.text(); };
      if (name && !any_of(own, names_it)) parents.push_back(name);
    }
    parents.insert(parents.end(), own.begin(), own.end());
    size_t budget = limits::include_depth;
    const Node release = with_inherited(written, parents, state.settings["templates"], budget);
    const Node data = template_data(state, release);
    return map_scalars(release, [&](const Node& scalar) {
      if (!contains(scalar.text(), "{{")) return scalar;
      try {
        return scalar.with_text(fill_go_template(scalar.text(), data, {}).text);
      } catch (const InputError&) {
        return scalar;  // It stays a placeholder.
      }
    });
  }

  /// helm gives the text of `--set` its type, however the helmfile quotes it.
  Node set_value(const Node& entry, bool is_string, const State& state) {
    const Node& value = entry["value"];
    if (value.is_scalar()) {
      if (!value.flag().has_value() && !value.integer().has_value()) return value;
      return Node::scalar(value.text(), value.span(), is_string ? yaml::Style::single_quoted : yaml::Style::plain);
    }
    if (const Node& file = entry["file"]) {
      return deployer_.file_as_value(resolve_path(state.folder, file.text()), file.span());
    }
    return entry["values"].otherwise(Node::unknown(entry.span()));
  }

  Node release_values(const Node& release, const State& state) {
    Node values =
        merge_values(merged(release["valuesTemplate"], state, release), merged(release["values"], state, release));
    for (const char* field : {"setTemplate", "set", "setString"}) {
      const bool is_string = field == std::string_view("setString");
      for (const Node& each : release[field].items()) {
        values = with_parameter(values, each["name"].text(), set_value(each, is_string, state));
      }
    }
    for (const char* field : {"secrets", "strategicMergePatches", "jsonPatches", "transformers", "postRenderer"}) {
      if (!release[field]) continue;
      record_.diagnostics.skip_unseen(Unread::unsupported, release[field].span(),
                                      format("a release's `{}` is not applied", field));
    }
    return values;
  }

  std::vector<Object> install(const Node& written, const State& state) {
    if (!written["name"]) return {};
    const Node release = completed(written, state);
    if (release["condition"]) depends_on_environment = true;
    if (is_switched_off(release, merge_values(state.values, state.overrides))) return {};

    // A helmfile's own `namespace` and `kubeContext` override those of its releases.
    const Node& name_space = state.settings["namespace"].otherwise(release["namespace"]);
    const std::string folder = resolve_path(state.folder, release["chart"].text());
    const Release chart = release_of(release["chart"], release["version"], release_values(release, state));
    Object object = as_release(make_object(Node().with(written["name"])), chart, name_space);
    object.name = release["name"].text();

    std::vector<Object> objects{object};
    const Workspace& workspace = sources_.workspace;
    if (deployer_.is_chart_folder(folder)) {
      objects = deployer_.install(folder, std::move(object));
    } else if (release["chart"] && workspace.holds_folder(folder)) {
      objects = deployer_.build(folder);
    }
    const Node& context = state.settings["kubeContext"]
                              .otherwise(release["kubeContext"])
                              .otherwise(state.settings["environments"][environment_]["kubeContext"])
                              .otherwise(state.settings.at("helmDefaults.kubeContext"));
    for (Object& each : objects) {
      if (each.name_space.empty() && !name_space.is_placeholder()) each.name_space = name_space.text();
      if (!context.is_placeholder()) each.destination = context.text();
    }
    return objects;
  }

  /// A helmfile is parsed anew each time that it is included, so it counts as several includes.
  static constexpr size_t include_cost = 25;

  std::string environment_;
  Deployer& deployer_;
  Sources& sources_;
  BuildRecord& record_;
  Strings open_;
};

/// Those that the file and the helmfiles that it includes declare, or else `default`.
Strings helmfile_environments(const std::string& path, Sources& sources) {
  BuildRecord scratch;
  Deployer deployer(sources, scratch);
  std::vector<HelmfileRun::State> states;
  HelmfileRun("default", deployer, sources, scratch).read(path, {}, states);
  Strings names;
  for (const HelmfileRun::State& state : states) {
    for (const Node& entry : state.settings["environments"].entries()) add_once(names, entry.key());
  }
  return names.empty() ? Strings{"default"} : names;
}

}  // namespace

bool is_helmfile(const std::string& path) {
  const std::string_view name = before(file_name(path), ".gotmpl");
  return is_one_of(name, {"helmfile.yaml", "helmfile.yml"}) ||
         (has_yaml_suffix(name) && file_name(parent_path(path)) == "helmfile.d");
}

std::vector<Object> helmfile_releases(const std::string& path, Deployer& deployer, Sources& sources,
                                      BuildRecord& record) {
  const Strings environments = helmfile_environments(path, sources);
  std::vector<Object> all;
  for (const std::string& environment : environments) {
    HelmfileRun run(environment, deployer, sources, record);
    std::vector<Object> objects = run.deploy(path);
    const bool can_differ = environments.size() > 1 && run.depends_on_environment;
    for (Object& each : objects) {
      if (can_differ && each.destination.empty()) each.destination = environment;
    }
    append(all, objects);
  }
  drop_earlier_copies(all);
  return all;
}

}  // namespace gpulint::deploy
