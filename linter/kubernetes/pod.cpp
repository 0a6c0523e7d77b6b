#include "kubernetes/pod.hpp"

#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

void read_amounts(const Node& map, bool is_limit, std::vector<Amount>& amounts) {
  for (const Node& entry : map.entries()) {
    if (!entry.is_scalar() || is_one_of(entry.key(), {"cpu", "memory", "ephemeral-storage"})) continue;
    if (gpu_vendor(entry.key()).empty() && !is_share_size(entry.key()) && intended_resource(entry.key()).empty())
      continue;
    const std::optional<double> value = entry.type() == yaml::Type::number
                                            ? parse_quantity(format("{}", entry.number().value_or(0)))
                                            : parse_quantity(entry.text());
    // Samples write counts to be replaced by hand as NUM_GPUS.
    const bool placeholder = !value && (entry.is_placeholder() || contains_any(entry.text(), {"_", "%", "{"}) ||
                                        glob_match("[A-Z][A-Z]*", entry.text()));
    amounts.push_back(
        {entry.key(), entry.text(), value, entry.key_span(), entry.span(), is_limit,
         doubt_if(placeholder, Doubt::placeholder) | doubt_if(entry.is_defaulted(), Doubt::placeholder_default)});
  }
}

/// Kubernetes takes the user and the seccomp profile from the pod, and the other settings from the container alone.
std::vector<Gap> hardening_gaps(const Node& own, const Node& pod) {
  std::vector<Gap> gaps;
  const auto inherited = [&](std::string_view key) -> const Node& { return own[key].otherwise(pod[key]); };
  const auto is = [](const Node& value, bool wanted) { return value.boolean() == wanted || value.is_placeholder(); };
  if (inherited("runAsUser").integer() == 0) {
    gaps.push_back({"a runAsUser other than 0", inherited("runAsUser").span()});
  } else if (!is(inherited("runAsNonRoot"), true)) {
    gaps.push_back({"runAsNonRoot: true", inherited("runAsNonRoot").span()});
  }
  const auto require_own = [&](const char* key, bool holds, const char* setting) {
    if (!holds) gaps.push_back({setting, own[key].otherwise(pod[key]).span(), !own[key] && pod[key]});
  };
  // The API server refuses a privileged container that forbids escalation, so there the privilege is the one fault.
  require_own("allowPrivilegeEscalation",
              is(own["allowPrivilegeEscalation"], false) || own["privileged"].boolean() == true,
              "allowPrivilegeEscalation: false");
  require_own("readOnlyRootFilesystem", is(own["readOnlyRootFilesystem"], true), "readOnlyRootFilesystem: true");
  require_own("capabilities", has(own.at("capabilities.drop").texts(), "ALL"), "capabilities.drop: [ALL]");
  if (const Node& type = inherited("seccompProfile")["type"]; !type || type.text() == "Unconfined")
    gaps.push_back({"a seccompProfile", type.span()});
  return gaps;
}

Evidence privilege_in(const Node& context) {
  if (context["privileged"].boolean() == true) return {context["privileged"].span(), "is privileged"};
  for (const Node& added : context.at("capabilities.add").items()) {
    if (is_one_of(lower(added.text()), {"sys_admin", "cap_sys_admin", "all"}))
      return {added.span(), "adds the capability " + added.text()};
  }
  return {};
}

Container read_container(const Node& node, const Node& spec, bool is_init) {
  using Phase = Container::Phase;
  Container container{.name = node["name"].text_or("main"),
                      .span = node["name"].span().otherwise(node.span()),
                      .phase = !is_init                                   ? Phase::main
                               : node["restartPolicy"].text() == "Always" ? Phase::sidecar
                                                                          : Phase::init,
                      .image = node["image"].located()};
  read_amounts(node.at("resources.limits"), true, container.amounts);
  read_amounts(node.at("resources.requests"), false, container.amounts);
  container.has_memory_limit = node.at("resources.limits.memory") || spec.at("resources.limits.memory");
  container.asks_for_compute =
      any_of(node["resources"].entries(), [](const Node& each) { return each["cpu"] || each["memory"]; });
  for (const Node& variable : node["env"].items()) {
    const std::string& name = variable["name"].text();
    if (!contains_any(name, {"NVIDIA", "CUDA", "KEY", "AUTH", "RATE"})) continue;
    container.environment[name] = {variable["valueFrom"] ? "$" : variable["value"].text(),
                                   variable["name"].span().otherwise(variable.span())};
  }
  for (const Node& source : node["envFrom"].items()) {
    if (source["configMapRef"] && !source["prefix"])
      container.environment_sources.push_back(source.at("configMapRef.name").located());
  }
  container.command = node["command"].texts();
  append(container.command, node["args"].texts());
  const Node& context = node["securityContext"];
  container.privileged = privilege_in(context);
  container.security_context = context.span();
  container.gaps = hardening_gaps(context, spec["securityContext"]);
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

void read_scheduling(const Node& spec, Pod& pod) {
  constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
  pod.node_selector = read_label_map(spec["nodeSelector"]);
  for (const Node& term : spec.at("affinity.nodeAffinity")[required]["nodeSelectorTerms"].items()) {
    Selector& all = pod.affinity_terms.emplace_back(read_expressions(term["matchExpressions"]));
    append(all, read_expressions(term["matchFields"]));
    if (all.empty()) all.push_back({.relation = Operator::never, .span = term.span()});
  }
  for (const Node& term : spec.at("affinity.podAntiAffinity")[required].items())
    pod.anti_affinity.push_back(read_anti_affinity(term, pod.labels));
  pod.tolerations = read_tolerations(spec["tolerations"]);
  if (!spec["nodeName"].is_placeholder()) pod.node_name = spec["nodeName"].located();
  pod.runtime_class = spec["runtimeClassName"].located();
  pod.priority_class = spec["priorityClassName"].located();
  pod.priority = {spec["priority"].integer(), spec["priority"].span()};
  pod.scheduler = spec["schedulerName"].located();
}

}  // namespace

const Amount* Container::amount(std::string_view resource) const {
  return first_where(amounts, [&](const Amount& each) { return each.resource == resource; });
}

const Located<std::string>& Pod::mark(std::string_view key) const {
  return label(annotations.contains(key) ? annotations : labels.contains(key) ? labels : owner_marks, key);
}

bool Pod::concerns_gpus() const {
  const auto asks = [](const Container& each) {
    return !each.amounts.empty() || each.environment.contains("NVIDIA_VISIBLE_DEVICES");
  };
  return any_of(containers, asks) || !pod_level_amounts.empty() || !claims.empty() ||
         annotations.contains("gpu-fraction") || annotations.contains("gpu-memory") || !runtime_class.value.empty() ||
         !node_name.value.empty() || !mark("gpulint/serves").value.empty() ||
         any_of(tolerations, [](const Toleration& each) { return each.tolerates_any_key(); }) ||
         any_of(host_paths, [](const auto& path) { return contains(path.value, "nvidia"); });
}

Pod read_pod(const Node& metadata, const Node& spec) {
  Pod pod{.span = spec.span(),
          .labels = read_labels(metadata["labels"]),
          .annotations = read_labels(metadata["annotations"])};
  std::erase_if(pod.annotations, [](const auto& each) { return each.first.starts_with("kubectl.kubernetes.io/"); });
  for (const Node& container : spec["containers"].items())
    pod.containers.push_back(read_container(container, spec, false));
  for (const Node& container : spec["initContainers"].items())
    pod.containers.push_back(read_container(container, spec, true));
  read_scheduling(spec, pod);
  read_amounts(spec.at("resources.limits").otherwise(spec.at("resources.requests")), true, pod.pod_level_amounts);
  for (const char* key : {"hostPID", "hostIPC", "hostNetwork"}) {
    if (spec[key].boolean() == true) pod.host_namespaces.push_back({key, spec[key].span()});
  }
  for (const Node& volume : spec["volumes"].items()) {
    if (const Node& host = volume["hostPath"])
      pod.host_paths.push_back({host["path"].text(), host["path"].otherwise(host).span()});
  }
  for (const Node& item : spec["resourceClaims"].items()) {
    const Node& claim = item["source"].otherwise(item);
    const Node& name = claim["resourceClaimName"].otherwise(claim["resourceClaimTemplateName"]);
    if (name) pod.claims.push_back({name.text(), !claim["resourceClaimName"], name.span()});
  }
  return pod;
}

}  // namespace gpulint::kubernetes
