#include "deploy/argo/generators.hpp"

#include "deploy/templates/flat_template.hpp"
#include "deploy/templates/functions.hpp"
#include "source/limits.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// One map for each Application. Without `goTemplate` it is flat, with keys such as `path.basename`.
using ParameterSets = std::vector<Node>;

Node parameter(std::string key, std::string_view text) {
  return Node::scalar(std::string(text), {}).keyed(std::move(key), {});
}

/// Stands for the clusters that a selector picks, where the input has none of their Secrets.
Node unseen_cluster(const Selector& selector, const Node& labels) {
  Strings terms;
  for (const Requirement& each : selector) terms.push_back(each.text());
  return Node::map({Node::unknown({}).keyed("name", {}), Node::unknown({}).keyed("nameNormalized", {}),
                    parameter("server", join(terms, ","))},
                   {})
      .with_at("metadata.labels", labels);
}

Node cluster_parameters(const KnownCluster& cluster) {
  return Node::map({parameter("name", cluster.name), parameter("nameNormalized", normalized_name(cluster.name)),
                    parameter("server", cluster.server), parameter("project", cluster.project)},
                   {})
      .with_at("metadata.labels", cluster.metadata["labels"])
      .with_at("metadata.annotations", cluster.metadata["annotations"]);
}

class Generation {
 public:
  Generation(const Object& set, const std::vector<KnownCluster>& clusters, const Strings& bases, Sources& sources,
             BuildRecord& record)
      : set_(set),
        clusters_(clusters),
        bases_(bases),
        sources_(sources),
        record_(record),
        is_go_(set.spec()["goTemplate"].boolean() == true) {}

  /// Throws InputError past a limit.
  std::vector<Object> applications() {
    std::vector<std::pair<Node, ParameterSets>> generated;
    for (const Node& generator : set_.spec()["generators"].items()) {
      Node pattern = set_.spec()["template"];
      for (const Node& settings : generator.entries()) pattern = merge_values(pattern, settings["template"]);
      generated.emplace_back(std::move(pattern), generate(generator));
    }
    std::vector<Object> all;
    for (const auto& [pattern, sets] : generated) {
      for (const Node& parameters : sets) all.push_back(application(pattern, parameters));
    }
    return all;
  }

 private:
  void skip(Unread code, Span span, std::string message) {
    record_.is_blind = true;
    record_.diagnostics.skip_unseen(code, span.otherwise(set_.span), std::move(message));
  }

  void count(size_t sets, Span span) {
    generated_ += sets;
    if (generated_ > limits::generated) throw InputError(Unread::limit, span, limits::too_many_generated);
  }

  /// A scalar that is one parameter and nothing else takes that parameter's place, so that findings point there.
  Node fill_scalar(const Node& scalar, const Node& parameters) {
    constexpr size_t bytes_per_step = 8;
    if (!contains(scalar.text(), "{{")) return scalar;
    const Span place = scalar.span().otherwise(set_.span);
    try {
      FilledTemplate filled = is_go_ ? fill_go_template(scalar.text(), parameters, place)
                                     : fill_flat_template(scalar.text(), parameters, place);
      filled_bytes_ += filled.text.size() + filled.steps * bytes_per_step;
      if (filled_bytes_ > limits::document_bytes) throw InputError(Unread::limit, place, limits::document_too_large);
      const Node& origin = filled.printed;
      if (!origin.value_span() || origin.text() != filled.text || scalar.key() == "name") {
        return scalar.with_text(std::move(filled.text));
      }
      const yaml::Style style = origin.style() == yaml::Style::plain ? yaml::Style::single_quoted : origin.style();
      return Node::scalar(std::move(filled.text), origin.value_span(), style).keyed(scalar.key(), origin.key_span());
    } catch (const InputError& error) {
      if (error.code == Unread::limit) throw;
      skip(error.code, error.span, error.what());
      return scalar;
    }
  }

  Node fill(const Node& tree, const Node& parameters) {
    return map_scalars(tree, [&](const Node& scalar) { return fill_scalar(scalar, parameters); });
  }

  Node parsed(const Node& text) {
    try {
      return text.is_scalar() ? yaml::parse_embedded(text) : Node();
    } catch (const InputError& error) {
      skip(error.code, text.span(), format("this cannot be read: {}", error.what()));
      return {};
    }
  }

  Object application(const Node& pattern, const Node& parameters) {
    const Node patch = parsed(fill_scalar(set_.spec()["templatePatch"], parameters));
    const Node root = merge_values(fill(pattern, parameters), patch.is_map() ? patch : Node());
    return make_object(
        root.with("apiVersion", set_.root["apiVersion"]).with("kind", set_.root["kind"].with_text("Application")));
  }

  ParameterSets generate(const Node& generator) {
    ParameterSets sets = unfiltered(generator);
    if (!generator["selector"]) return sets;
    const Selector selector = read_label_selector(generator["selector"]);
    std::erase_if(sets, [&](const Node& each) { return !selects(selector, read_labels(flat_parameters(each))); });
    return sets;
  }

  ParameterSets unfiltered(const Node& generator) {
    if (generator["matrix"]) return matrix(generator["matrix"]);
    if (generator["merge"]) return merge(generator["merge"]);
    if (generator["list"]) return list(generator["list"]);
    if (generator["clusters"].exists()) return clusters(generator["clusters"]);
    if (generator.at("git.directories")) return directories(generator["git"]);
    if (generator.at("git.files")) return files(generator["git"]);
    skip(Unread::unsupported, generator.span(),
         "only the `list`, `clusters`, `git`, `matrix` and `merge` generators of an ApplicationSet are followed");
    return {};
  }

  Node in_own_style(const Node& parameters) const { return is_go_ ? parameters : flat_parameters(parameters); }

  /// Brings the parameters into the set's style, and adds the generator's `values`, which may use them.
  void add(ParameterSets& sets, const Node& parameters, const Node& generator) {
    count(1, generator.span());
    const Node styled = in_own_style(parameters);
    if (!generator["values"]) {
      sets.push_back(styled);
      return;
    }
    const Node values = Node().with("values", fill(generator["values"], styled));
    sets.push_back(merge_values(styled, in_own_style(values)));
  }

  ParameterSets list(const Node& generator) {
    ParameterSets sets;
    for (const Node& elements : {generator["elements"], parsed(generator["elementsYaml"])}) {
      for (const Node& element : elements.items()) add(sets, element, generator);
    }
    return sets;
  }

  /// With no selector, the cluster that Argo CD runs in is among them, though it has no Secret.
  ParameterSets clusters(const Node& generator) {
    ParameterSets sets;
    if (generator["flatList"].boolean() == true) {
      skip(Unread::unsupported, generator["flatList"].span(), "a `flatList` of clusters is not followed");
      return sets;
    }
    const Selector selector = generator["selector"] ? read_label_selector(generator["selector"]) : Selector();
    for (const KnownCluster& cluster : clusters_) {
      if (selects(selector, read_labels(cluster.metadata["labels"]))) add(sets, cluster_parameters(cluster), generator);
    }
    if (selector.empty() && !any_of(clusters_, std::mem_fn(&KnownCluster::is_local))) {
      add(sets, cluster_parameters({"in-cluster", "https://kubernetes.default.svc"}), generator);
    }
    if (!selector.empty() && clusters_.empty()) {
      skip(Unread::not_in_input, generator.span(),
           "no cluster Secret is in the input, so this selector is taken to pick one cluster, of unknown name");
      add(sets, unseen_cluster(selector, generator.at("selector.matchLabels")), generator);
    }
    return sets;
  }

  /// The first root under which a glob finds anything becomes the `base` for the others.
  Strings find_one(const std::string& glob, bool wants_files, std::string& base) {
    const Strings roots = base.empty() ? bases_ : Strings{base};
    for (const std::string& root : roots) {
      // Argo CD asks `git ls-files`, whose `*` takes slashes too.
      Strings found = wants_files ? sources_.finder.files(root, glob, PathGlob::Star::across_folders)
                                  : sources_.finder.folders(root, glob);
      if (found.empty()) continue;
      for (std::string& path : found) path = relative_path(path, root);
      base = root;
      return found;
    }
    return {};
  }

  /// What the entries take and do not exclude, as paths from `base`, which is set to the repository's root.
  Strings find(const Node& entries, std::string& base) {
    std::set<std::string> taken;
    std::set<std::string> excluded;
    for (const Node& entry : entries.items()) {
      const Strings found = find_one(entry["path"].text(), entries.key() == "files", base);
      if (entry["exclude"].boolean() == true) {
        excluded.insert(found.begin(), found.end());
      } else {
        taken.insert(found.begin(), found.end());
        list_if_elsewhere(entry["path"]);
      }
    }
    Strings paths;
    std::ranges::set_difference(taken, excluded, std::back_inserter(paths));
    return paths;
  }

  void list_if_elsewhere(const Node& glob) {
    const std::string_view top = before(glob.text(), "/");
    const auto holds_it = [&](const std::string& base) {
      return sources_.workspace.files.type(format("{}/{}", base, top)) != FileType::missing;
    };
    if (glob.is_placeholder()) {
      skip(Unread::unfilled_template, glob.span(), format("the path {} holds a placeholder", glob.text()));
    } else if (!is_glob(top) && !any_of(bases_, holds_it)) {
      record_.diagnostics.skip_unseen(Unread::not_in_input, glob.span(),
                                      format("the path {} is not in this repository", glob.text()));
    }
  }

  /// `file` is empty for a folder.
  Node path_parameters(const std::string& folder, std::string_view file, const Node& generator) const {
    const std::string_view base = after_last(folder, '/');
    std::vector<Node> path{parameter("basename", base), parameter("basenameNormalized", normalized_name(base))};
    if (!file.empty()) {
      append(path, {parameter("filename", file), parameter("filenameNormalized", normalized_name(file))});
    }
    const Strings names = split(folder, "/");
    std::vector<Node> segments;
    for (size_t i = 0; i < names.size(); ++i) segments.push_back(parameter(format("path[{}]", i), names[i]));

    Node all;
    if (is_go_) {
      append(path, {parameter("path", folder), Node::list(segments, {}).keyed("segments", {})});
      all = Node().with("path", Node::map(path, {}));
    } else {
      all = flat_parameters(Node().with("path", Node::map(path, {})));
      all = merge_values(all, Node::map(segments, {})).with(parameter("path", folder));
    }
    const std::string& prefix = generator["pathParamPrefix"].text();
    return prefix.empty() ? all : Node().with(prefix, all);
  }

  ParameterSets directories(const Node& generator) {
    ParameterSets sets;
    std::string base;
    for (const std::string& folder : find(generator["directories"], base)) {
      add(sets, path_parameters(folder, "", generator), generator);
    }
    return sets;
  }

  /// A file holds one set of parameters, or a list of them.
  ParameterSets files(const Node& generator) {
    ParameterSets sets;
    std::string base;
    for (const std::string& file : find(generator["files"], base)) {
      const std::string folder = contains(file, "/") ? file.substr(0, file.rfind('/')) : ".";
      const Node path = path_parameters(folder, after_last(file, '/'), generator);
      const Node content = read_file(resolve_path(base, file));
      if (!content.exists()) continue;
      for (const Node& each : content.items_or_self()) {
        Node parameters = in_own_style(each);
        for (const Node& entry : path.entries()) parameters = parameters.with(entry);
        add(sets, parameters, generator);
      }
    }
    return sets;
  }

  /// Missing, with a problem, if it cannot be read.
  Node read_file(const std::string& path) {
    record_.files.insert(path);
    try {
      const std::vector<Node> documents = yaml::parse_all(Excerpt(sources_.workspace.open(path)));
      return documents.empty() ? Node::map({}, {}) : documents[0];
    } catch (const InputError& error) {
      record_.diagnostics.problem(error);
    } catch (const FileError& error) {
      report_unreadable(path, error, record_.diagnostics);
    }
    return {};
  }

  /// The second generator may use the first one's parameters, which win over its own.
  ParameterSets matrix(const Node& generator) {
    const std::span<const Node> pair = generator["generators"].items();
    if (pair.size() != 2) {
      record_.diagnostics.problem(Unread::invalid, generator.span(), "a `matrix` takes exactly two generators");
      return {};
    }
    ParameterSets sets;
    for (const Node& first : generate(pair[0])) {
      for (const Node& second : generate(filled_generator(pair[1], first))) sets.push_back(merge_values(second, first));
    }
    return sets;
  }

  /// Its `values` may name its own parameters too, so they wait for those. Only plain references are filled in now.
  Node filled_generator(const Node& generator, const Node& parameters) {
    std::vector<Node> kinds;
    for (const Node& settings : generator.entries()) {
      const Node values = map_scalars(settings["values"], [&](const Node& scalar) {
        const Node filled = fill_scalar(scalar, parameters);
        return is_go_ && filled.is_placeholder() ? scalar : filled;
      });
      const Node rest = fill(settings.without("values"), parameters);
      kinds.push_back(values ? rest.with(values) : rest);
    }
    return generator.with_children(std::move(kinds));
  }

  /// Later generators override the sets of the first that have the same `mergeKeys`.
  ParameterSets merge(const Node& generator) {
    const std::span<const Node> all = generator["generators"].items();
    if (all.size() < 2 || generator["mergeKeys"].items().empty()) {
      record_.diagnostics.problem(Unread::invalid, generator.span(),
                                  "a `merge` takes `mergeKeys` and at least two generators");
      return {};
    }
    const auto key_of = [&](const Node& parameters) {
      Strings key;
      for (const std::string& name : generator["mergeKeys"].texts()) key.push_back(to_json(parameters[name]));
      return key;
    };
    ParameterSets sets = generate(all[0]);
    for (const Node& later : all.subspan(1)) {
      std::map<Strings, Node> overrides;
      for (const Node& each : generate(later)) overrides.emplace(key_of(each), each);
      for (Node& each : sets) {
        if (const Node* over = lookup(overrides, key_of(each))) each = merge_values(each, *over);
      }
    }
    return sets;
  }

  const Object& set_;
  const std::vector<KnownCluster>& clusters_;
  const Strings& bases_;
  Sources& sources_;
  BuildRecord& record_;
  bool is_go_;
  size_t generated_ = 0;
  size_t filled_bytes_ = 0;
};

}  // namespace

std::vector<Object> generate_applications(const Object& set, const std::vector<KnownCluster>& clusters,
                                          const Strings& bases, Sources& sources, BuildRecord& record) {
  try {
    return Generation(set, clusters, bases, sources, record).applications();
  } catch (const InputError& error) {
    record.is_blind = true;
    record.diagnostics.problem(error.code, error.span.otherwise(set.span), error.what());
    return {};
  }
}

}  // namespace gpulint::deploy
