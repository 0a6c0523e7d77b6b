#include "kubernetes/pod.hpp"

#include "kubernetes/resources.hpp"
#include "source/glob.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

void read_amounts(const Node& map, bool is_limit, std::vector<Amount>& amounts) {
  for (const Node& entry : map.entries()) {
    if (!entry.is_scalar() || is_one_of(entry.key(), {"cpu", "memory", "ephemeral-storage"})) continue;
    const bool is_known =
        gpu_vendor(entry.key()) || is_share_size(entry.key()) || entry.key().starts_with(class_resource_prefix);
    if (!is_known && intended_resource(entry.key()).empty()) continue;
    const bool is_number = entry.type() == yaml::Type::number;
    const std::optional<double> value =
        parse_quantity(is_number ? format("{}", entry.number().value_or(0)) : entry.text());
    // Samples write counts to be replaced by hand as NUM_GPUS.
    const bool placeholder = !value && (entry.is_placeholder() || contains_any(entry.text(), {"_", "%", "{"}) ||
                                        glob_match("[A-Z][A-Z]*", entry.text()));
    const Doubts doubts = doubt_if(placeholder, Doubt::placeholder, entry.span()) |
                          doubt_if(entry.is_defaulted(), Doubt::placeholder_default, entry.span());
    amounts.push_back({entry.key(), entry.text(), value, entry.key_span(), entry.span(), is_limit, doubts});
  }
}

/// HAMi gives one GPU to a container that names only a size, and so does Volcano for a size of memory.
void add_implied_count(Container& container) {
  const Amount* size = first_where(container.amounts, [](const Amount& each) {
    return is_share_size(each.resource) && each.resource != "volcano.sh/vgpu-cores" && each.value != 0.0;
  });
  const auto is_count = [](const Amount& each) { return gpu_vendor(each.resource).has_value(); };
  if (size == nullptr || any_of(container.amounts, is_count)) return;
  const std::string_view count = size->resource.starts_with("volcano.sh/") ? "volcano.sh/vgpu-number" : nvidia_gpu;
  container.amounts.push_back({std::string(count), "1", 1.0, size->key_span, size->span});
}

/// Kubernetes takes the user and the seccomp profile from the pod, and the other settings from the container alone.
std::vector<MissingSetting> missing_settings(const Node& own, const Node& pod) {
  std::vector<MissingSetting> missing;
  const auto inherited = [&](std::string_view key) -> const Node& { return own[key].otherwise(pod[key]); };
  const auto is = [](const Node& value, bool wanted) { return value.boolean() == wanted || value.is_placeholder(); };
  if (inherited("runAsUser").integer() == 0) {
    missing.push_back({"runAsUser", "a runAsUser other than 0", inherited("runAsUser").span()});
  } else if (!is(inherited("runAsNonRoot"), true)) {
    missing.push_back({"runAsNonRoot", "runAsNonRoot: true", inherited("runAsNonRoot").span()});
  }
  const auto lacks_own = [&](const char* key, const char* setting) {
    missing.push_back({key, setting, inherited(key).span(), !own[key] && pod[key]});
  };
  // The API server refuses a privileged container that forbids escalation, so there the privilege is the one fault.
  if (!is(own["allowPrivilegeEscalation"], false) && own["privileged"].boolean() != true) {
    lacks_own("allowPrivilegeEscalation", "allowPrivilegeEscalation: false");
  }
  if (!is(own["readOnlyRootFilesystem"], true)) lacks_own("readOnlyRootFilesystem", "readOnlyRootFilesystem: true");
  if (!has(own.at("capabilities.drop").texts(), "ALL")) lacks_own("capabilities", "capabilities.drop: [ALL]");
  if (const Node& type = inherited("seccompProfile")["type"]; !type || type.text() == "Unconfined") {
    missing.push_back({"seccompProfile", "a seccompProfile", type.span()});
  }
  return missing;
}

Evidence privilege_in(const Node& context) {
  if (context["privileged"].boolean() == true) return {context["privileged"].span(), "is privileged"};
  for (const Node& added : context.at("capabilities.add").items()) {
    if (is_one_of(lower(added.text()), {"sys_admin", "cap_sys_admin", "all"})) {
      return {added.span(), "adds the capability " + added.text()};
    }
  }
  return {};
}

Container read_container(const Node& node, const Node& spec, Container::Phase phase) {
  Container container{.name = node["name"].text_or("main"),
                      .span = node["name"].span().otherwise(node.span()),
                      .phase = phase,
                      .image = node["image"].located()};
  read_amounts(node.at("resources.limits"), /*is_limit=*/true, container.amounts);
  read_amounts(node.at("resources.requests"), /*is_limit=*/false, container.amounts);
  add_implied_count(container);
  container.has_memory_limit = node.at("resources.limits.memory") || spec.at("resources.limits.memory");
  container.asks_for_compute =
      any_of(node["resources"].entries(), [](const Node& each) { return each["cpu"] || each["memory"]; });
  for (const Node& variable : node["env"].items()) {
    const std::string& name = variable["name"].text();
    if (!contains_any(name, {"NVIDIA", "CUDA", "KEY", "AUTH", "RATE"})) continue;
    const Node& value = variable["value"];
    container.environment[name] = {value.text(), variable["name"].span().otherwise(variable.span()),
                                   variable["valueFrom"] || value.is_placeholder()};
  }
  for (const Node& source : node["envFrom"].items()) {
    if (source["configMapRef"] && !source["prefix"]) {
      container.environment_sources.push_back(source.at("configMapRef.name").located());
    }
  }
  container.command = node["command"].texts();
  append(container.command, node["args"].texts());
  const Node& context = node["securityContext"];
  container.privileged = privilege_in(context);
  container.is_fully_privileged = context["privileged"].boolean() == true;
  container.security_context = context.span();
  container.missing_settings = missing_settings(context, spec["securityContext"]);
  return container;
}

AntiAffinity read_anti_affinity(const Node& term, const Labels& own) {
  AntiAffinity read{read_label_selector(term["labelSelector"]), term["namespaces"].texts(), std::nullopt,
                    term["topologyKey"].text(), term.span()};
  if (term["namespaceSelector"]) read.namespace_selector = read_label_selector(term["namespaceSelector"]);
  for (const auto& [field, relation] :
       {std::pair("matchLabelKeys", Operator::in), {"mismatchLabelKeys", Operator::not_in}}) {
    for (const std::string& key : term[field].texts()) {
      if (const auto* value = lookup(own, key)) read.pods.push_back({key, relation, {value->value}});
    }
  }
  return read;
}

void read_containers(const Node& spec, Pod& pod) {
  using Phase = Container::Phase;
  pod.containers.clear();
  for (const Node& container : spec["containers"].items()) {
    pod.containers.push_back(read_container(container, spec, Phase::main));
  }
  for (const Node& container : spec["initContainers"].items()) {
    const Phase phase = container["restartPolicy"].text() == "Always" ? Phase::sidecar : Phase::init;
    pod.containers.push_back(read_container(container, spec, phase));
  }
  // A debugging container can be privileged. It asks for no resources, and is not held to the hardening of the rest.
  for (const Node& container : spec["ephemeralContainers"].items()) {
    pod.containers.push_back(read_container(container, spec, Phase::init));
    pod.containers.back().missing_settings.clear();
  }
  pod.pod_level_amounts.clear();
  const Node& own = spec.at("resources.limits").otherwise(spec.at("resources.requests"));
  read_amounts(own, /*is_limit=*/true, pod.pod_level_amounts);
}

void read_affinity(const Node& affinity, Pod& pod) {
  constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
  pod.affinity_terms.clear();
  for (const Node& term : affinity["nodeAffinity"][required]["nodeSelectorTerms"].items()) {
    Selector& all = pod.affinity_terms.emplace_back(read_expressions(term["matchExpressions"]));
    append(all, read_expressions(term["matchFields"]));
    if (all.empty()) all.push_back({.relation = Operator::never, .span = term.span()});
  }
  pod.anti_affinity.clear();
  for (const Node& term : affinity["podAntiAffinity"][required].items()) {
    pod.anti_affinity.push_back(read_anti_affinity(term, pod.labels));
  }
}

void read_host_access(const Node& spec, Pod& pod) {
  pod.host_namespaces.clear();
  for (const char* key : {"hostPID", "hostIPC", "hostNetwork"}) {
    if (spec[key].boolean() == true) pod.host_namespaces.push_back({key, spec[key].span()});
  }
  pod.host_paths.clear();
  for (const Node& volume : spec["volumes"].items()) {
    const Node& host = volume["hostPath"];
    if (host) pod.host_paths.push_back({host["path"].text(), host["path"].otherwise(host).span()});
  }
}

std::vector<ClaimReference> read_claims(const Node& list) {
  std::vector<ClaimReference> claims;
  for (const Node& item : list.items()) {
    const Node& claim = item["source"].otherwise(item);
    const Node& name = claim["resourceClaimName"].otherwise(claim["resourceClaimTemplateName"]);
    if (name) claims.push_back({name.text(), !claim["resourceClaimName"], name.span()});
  }
  return claims;
}

}  // namespace

const Amount* Container::amount(std::string_view resource) const {
  return first_where(amounts, [&](const Amount& each) { return each.resource == resource; });
}

/// Trees share the parts that an edit leaves alone, so those are told by their address, and are not read again.
void Pod::set_spec(Node tree) {
  const auto differs = [&](std::string_view key) { return tree[key].children().data() != spec[key].children().data(); };
  constexpr std::array container_fields{"containers", "initContainers", "ephemeralContainers", "securityContext",
                                        "resources"};
  if (any_of(container_fields, differs)) read_containers(tree, *this);
  if (differs("nodeSelector")) node_selector = read_label_map(tree["nodeSelector"]);
  if (differs("affinity")) read_affinity(tree["affinity"], *this);
  if (differs("tolerations")) tolerations = read_tolerations(tree["tolerations"]);
  if (differs("resourceClaims")) claims = read_claims(tree["resourceClaims"]);
  read_host_access(tree, *this);
  node_name = tree["nodeName"].is_placeholder() ? Located<std::string>() : tree["nodeName"].located();
  runtime_class = tree["runtimeClassName"].located();
  priority_class = tree["priorityClassName"].located();
  priority = {tree["priority"].integer(), tree["priority"].span()};
  scheduler = tree["schedulerName"].located();
  spec = std::move(tree);
}

const Located<std::string>& Pod::mark(std::string_view key) const {
  if (annotations.contains(key)) return label(annotations, key);
  return label(labels.contains(key) ? labels : origin.holder_marks, key);
}

std::string Pod::title() const {
  if (origin.source == WorkloadSource::possible) return "a pod of namespace " + name_space();
  const bool differs_from_template =
      origin.holder != nullptr && origin.holder->is("", "Pod") && !origin.name.role.empty();
  if (differs_from_template) return format("a live Pod of {} {}", origin.name.kind, origin.name.name);
  return origin.name.kind + " " + origin.name.with_role();
}

bool Pod::asks_for_gpus() const {
  const auto asks = [](const Container& each) { return !each.amounts.empty(); };
  return any_of(containers, asks) || !pod_level_amounts.empty() || !claims.empty() || asks_for_fraction();
}

bool Pod::asks_for_fraction() const {
  return annotations.contains("gpu-fraction") || annotations.contains("gpu-memory");
}

const Container* Pod::privileged_container() const {
  return first_where(containers, [](const Container& each) { return !!each.privileged; });
}

Pod read_pod(const Node& metadata, const Node& spec) {
  Pod pod{.origin = {.spec = spec}, .labels = read_labels(metadata["labels"])};
  for (const Node& entry : metadata["annotations"].entries()) {
    const bool is_of_use = entry.is_scalar() && !entry.key().starts_with("kubectl.kubernetes.io/");
    if (is_of_use) pod.annotations.emplace(entry.key(), entry.located());
  }
  pod.set_spec(spec);
  return pod;
}

Pod read_possible_pod(const std::string& name_space, const Node& metadata, const Node& spec) {
  Pod pod = read_pod(metadata, spec);
  pod.origin.source = WorkloadSource::possible;
  pod.origin.name = {"Pod", name_space, "-"};
  return pod;
}

std::string selector_text(const Selector& selector) {
  std::string text;
  for (const Requirement& each : selector) text += each.text() + "\n";
  return text;
}

}  // namespace gpulint::kubernetes
