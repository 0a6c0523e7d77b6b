// Helm's provider, and the module aws-ia/eks-data-addons.
#include "catalog/kinds.hpp"
#include "deploy/deployer.hpp"
#include "hcl/documents.hpp"
#include "objects/signs.hpp"
#include "terraform/readers/readers.hpp"

namespace gpulint::terraform {

using hcl::Value;
using yaml::Node;

namespace {

/// The values of one release, with the keys that lead to each part of them that is unknown. Such a path is written
/// `a.b.`, and an empty one stands for all the values.
struct ReleaseValues {
  Node tree;
  std::vector<std::pair<std::string, Value>> unknowns;

  void note_holes(const std::string& path, const Node& node, const Value& cause) {
    if (contains(node.text(), hcl::hole) || contains(node.key(), hcl::hole) ||
        node.text() == Node::unknown({}).text()) {
      unknowns.emplace_back(path, cause);
    }
    for (const Node& child : node.children()) note_holes(path + child.key() + ".", child, cause);
  }

  void add_document(const Value& text) {
    if (text.is_opaque()) unknowns.emplace_back("", text);
    if (text.text().empty()) return;
    try {
      const std::vector<Node> documents = hcl::documents_in(text);
      if (documents.empty()) return;
      if (text.is_unknown()) note_holes("", documents[0], text);
      if (documents[0].is_map()) tree = merge_values(tree, documents[0]);
    } catch (const InputError& error) {
      const Value broken = Value::unknown(format("they are no valid YAML: {}", error.what()), error.span);
      unknowns.emplace_back("", text.is_unknown() ? text : broken);
    }
  }

  void add_documents(const Value& texts) {
    if (texts.is_unknown()) unknowns.emplace_back("", texts);
    for (const Value& each : texts.items()) add_document(each);
  }

  void add_parameters(const Value& parameters);
  void add_secret_parameters(const Value& parameters);
};

/// Helm gives integers, booleans and null their types, and leaves `1.5` a string.
Node parameter_scalar(const std::string& text, Span span, bool is_string) {
  const bool is_integer = parse_integer(text) && (text == "0" || !text.starts_with('0'));
  const bool is_typed = !is_string && (is_integer || is_one_of(lower(text), {"true", "false", "null"}));
  if (is_typed) return Node::scalar(lower(text), span, yaml::Style::plain);
  return Node::scalar(replace_all(replace_all(text, "\\,", ","), "\\.", "."), span, yaml::Style::double_quoted);
}

Node parameter_node(const Value& value, bool is_string) {
  const std::string text = known_text(value);
  if (value.is_unknown() || value.is_collection() || contains(text, "\n")) return hcl::to_node(value);
  if (!text.starts_with('{') || !text.ends_with('}')) return parameter_scalar(text, value.span(), is_string);
  std::vector<Node> items;
  for (const std::string& each : split(text, "{},")) items.push_back(parameter_scalar(each, value.span(), is_string));
  return Node::list(std::move(items), value.span());
}

void ReleaseValues::add_parameters(const Value& parameters) {
  if (parameters.is_unknown()) unknowns.emplace_back("", parameters);
  for (const Value& each : parameters.items()) {
    const Value name = each["name"];
    if (name.is_unknown()) {
      unknowns.emplace_back("", name);
      continue;
    }
    if (each["value"].first_unknown() != nullptr) unknowns.emplace_back(name.text() + ".", each["value"]);
    tree = deploy::with_parameter(tree, name.text(), parameter_node(each["value"], each["type"].text() == "string"));
  }
}

/// Only their names are taken, since no finding may quote a secret.
void ReleaseValues::add_secret_parameters(const Value& parameters) {
  if (parameters.is_unknown()) unknowns.emplace_back("", parameters);
  for (const Value& each : children_of(parameters)) {
    const Value secret = Value::unknown("it is sensitive", each["name"].span());
    add_parameters(Value::list({Value::map({{"name", each["name"]}, {"value", secret}}, {})}, {}));
  }
}

/// Whether the GPU stack's readers look at what is under this path.
bool steers_stack(std::string_view path) {
  return is_one_of(before(path, "."), {"", "config", "devicePlugin", "mig", "migManager", "migStrategy", "nodeSelector",
                                       "deviceListStrategy", "sandboxWorkloads", "toolkit", "cdi"});
}

/// A chart in the repository is given as the Argo CD Application that would install it, and is rendered as one is.
Object local_release(const Object& named, const std::string& folder, const Node& values, const Workspace& workspace) {
  const Span span = named.span;
  const Node source = Node()
                          .with("path", Node::scalar(relative_path(folder, workspace.root_of(folder)), span))
                          .with_at("helm.releaseName", Node::scalar(named.name, span))
                          .with_at("helm.valuesObject", values.otherwise(Node::map({}, span)));
  Object application = named_object("argoproj.io/v1alpha1", "Application", named.name, span);
  application.root = application.root.with_at("spec.source", source)
                         .with_at("spec.destination.namespace", Node::scalar(named.name_space, span));
  return application;
}

bool is_chart_folder(const std::string& folder, const Workspace& workspace) {
  return !workspace.escapes(folder) && workspace.files.type(folder + "/Chart.yaml") == FileType::file;
}

/// `settings` has the release's `name`, `namespace` and `version`.
void add_release(const Resource& resource, const Value& settings, const Value& chart, const ReleaseValues& values,
                 const std::string& default_namespace, Yield& yield) {
  const std::string name = name_or(settings["name"], resource.name);
  const Release release =
      deploy::release_of(Node::scalar(known_text(chart), chart.span()), hcl::to_node(settings["version"]), values.tree);
  const std::string& chart_name = release.chart;
  const bool is_stack = !catalog::stack_component_of_chart(chart_name).empty();
  const bool names_gpus = is_stack || mentions_gpus(chart_name) || find_any_sign(to_json(values.tree)).has_value();
  for (const auto& [path, unknown] : values.unknowns) {
    if (path.empty()) {
      const Bearing bearing = names_gpus ? Bearing::shown : Bearing::none;
      yield.list_unknown(resource, unknown, "all the values of release " + name, bearing);
    } else if (is_stack ? steers_stack(path) : mentions_gpus(path)) {
      yield.list_unknown(resource, unknown, format("`{}` of release {}", path.substr(0, path.size() - 1), name));
    }
  }
  if (names_gpus) yield.list_unknown(resource, resource.doubt, format("whether release {} exists", name));
  Object object = named_object("terraform.gpulint/v1", "HelmRelease", name, resource.span);
  object.name_space = settings["namespace"].is_null() ? default_namespace : known_text(settings["namespace"]);
  object.partial = any_of(values.unknowns, [](const auto& each) { return each.first.empty(); });
  const std::string folder = resolve_path(resource.folder, known_text(chart));
  const bool is_local = !resource.folder.empty() && !chart_name.empty() && settings["repository"].is_null() &&
                        is_chart_folder(folder, yield.workspace);
  object.release = release;
  yield.add(resource, is_local ? local_release(object, folder, values.tree, yield.workspace) : object);
}

/// The module's chart for Karpenter takes a pool's labels as a list of maps, each of one key.
void add_karpenter_pool(const Resource& resource, const hcl::Entry& entry, Yield& yield) {
  ReleaseValues values;
  values.add_documents(entry.value["values"]);
  const Node& given = values.tree["nodePool"];
  const std::string name = values.tree["name"].text_or(entry.key);
  for (const auto& [path, unknown] : values.unknowns) {
    if (!path.empty() && !path.starts_with("nodePool.") && !contains(path, "userData")) continue;
    yield.list_unknown(resource, unknown, "all of node pool " + name, Bearing::unseen);
  }
  if (!given) return;
  const Span span = entry.span.otherwise(resource.span);
  Node labels;
  for (const Node& item : given["labels"].items_or_self()) labels = merge_values(labels, item);
  const Node spec = Node()
                        .with("taints", given["taints"])
                        .with("requirements", given["requirements"])
                        .with_at("nodeClassRef.name", Node::scalar(name, span));
  Object pool = named_object("karpenter.sh/v1", "NodePool", name, span);
  pool.root = pool.root.with_at("spec.template.metadata.labels", labels).with_at("spec.template.spec", spec);
  yield.add(resource, std::move(pool));
  Object node_class = named_object("karpenter.k8s.aws/v1", "EC2NodeClass", name, span);
  node_class.root = node_class.root.with("spec", values.tree["ec2NodeClass"]);
  yield.add(resource, std::move(node_class));
}

}  // namespace

void read_helm_release(const Resource& resource, Yield& yield) {
  ReleaseValues values;
  values.add_documents(resource["values"]);
  values.add_parameters(resource["set"]);
  values.add_parameters(resource["set_list"]);
  values.add_secret_parameters(resource["set_sensitive"]);
  add_release(resource, resource.values, resource["chart"], values, "default", yield);
}

void read_data_addons(const Resource& resource, Yield& yield) {
  const auto is_on = [&](const char* key) {
    yield.list_unknown(resource, resource[key], format("{} of {}", key, resource.address));
    return resource[key].is_unknown() || flag_of(resource[key]) == true;
  };
  if (is_on("enable_nvidia_device_plugin")) {
    const Value settings = resource["nvidia_device_plugin_helm_config"];
    const Value chart = Value::string("nvidia-device-plugin", resource.span);
    ReleaseValues values;
    values.add_document(first_of(settings["values"]));
    values.add_parameters(settings["set"]);
    add_release(resource, settings, chart, values, chart.text(), yield);
  }
  if (is_on("enable_karpenter_resources")) {
    const Value pools = resource["karpenter_resources_helm_config"];
    yield.list_unseen_pools(resource, pools, "node pools");
    for (const hcl::Entry& each : pools.entries()) add_karpenter_pool(resource, each, yield);
  }
  list_if_it_bears(
      resource,
      without(resource.values, {"source", "nvidia_device_plugin_helm_config", "karpenter_resources_helm_config"}),
      yield);
}

}  // namespace gpulint::terraform
