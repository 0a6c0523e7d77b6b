#include "kubernetes/proof/landing.hpp"

#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/proof/fields.hpp"

namespace gpulint::kubernetes {
namespace {

using cel::below;
using cel::Trail;
using yaml::Node;

/// Their addresses stand for the scheduler and the API server among the places that look through a list.
constexpr char scheduler_site = 0;
constexpr char is_empty_site = 1;

Trail compared(const Path& path, const std::string& text) { return cel::equality_of(path, text_node(text)); }

/// That a value is none of those that the nodes have, or is one that they cannot have.
Trail value_miss(const Path& path, const Node& value, const LabelValues& label) {
  if (label.inverted) return compared(path, value.text());
  Trail trail = cel::presence_of(path);
  for (const std::string& each : label.values) trail |= compared(path, each);
  return trail;
}

/// That a key of the node selector is none of those that the nodes have.
Trail key_miss(const Path& path, const NodeClass& nodes) {
  Trail trail = cel::presence_of(path);
  for (const auto& [name, values] : nodes.labels) {
    trail |= Trail(
        {.kind = cel::Read::Kind::equality, .path = path, .is_of_key = true, .operand = to_json(text_node(name))});
  }
  return trail;
}

Trail expression_miss(const Path& path, const Node& expression, const NodeClass& nodes) {
  const std::string& key = expression["key"].text();
  Trail trail = compared(below(path, "operator"), expression["operator"].text());
  const LabelValues* label = lookup(nodes.labels, key);
  if (label == nullptr) {
    for (const auto& [name, values] : nodes.labels) trail |= compared(below(path, "key"), name);
    return trail;
  }
  trail |= compared(below(path, "key"), key);
  if (!is_one_of(expression["operator"].text(), {"In", "NotIn"})) return trail;
  const Path values = below(path, "values");
  for (size_t i = 0; i < expression["values"].items().size(); ++i) {
    trail |= value_miss(below(values, i), expression["values"].items()[i], *label);
  }
  return expression["operator"].text() == "In" ? trail | cel::end_of(values, &scheduler_site) : trail;
}

/// Nothing if the term can match. One with no test matches no node.
std::optional<Trail> term_miss(const Path& path, const Node& term, const NodeClass& nodes) {
  Trail ends;
  bool has_test = false;
  for (const char* key : {"matchExpressions", "matchFields"}) {
    const Selector tests = read_expressions(term[key]);
    for (size_t i = 0; i < tests.size(); ++i) {
      if (nodes.meets(tests[i]) == Match::no) {
        return expression_miss(below(below(path, key), i), term[key].items()[i], nodes);
      }
      has_test = true;
    }
    ends |= cel::end_of(below(path, key), &scheduler_site);
  }
  return has_test ? std::nullopt : std::optional(ends);
}

Path terms_path() {
  return below(below(below(in_spec("affinity"), "nodeAffinity"), "requiredDuringSchedulingIgnoredDuringExecution"),
               "nodeSelectorTerms");
}

std::optional<Trail> malformed_toleration(const Path& path, const Node& toleration) {
  const Trail is_any_value = compared(below(path, "operator"), "Exists");
  const bool takes_any_value = toleration["operator"].text() == "Exists";
  if (!toleration["key"] && !takes_any_value) return cel::presence_of(below(path, "key")) | is_any_value;
  if (toleration["value"] && takes_any_value) return is_any_value | cel::presence_of(below(path, "value"));
  if (toleration["tolerationSeconds"] && toleration["effect"].text() != "NoExecute") {
    return cel::presence_of(below(path, "tolerationSeconds")) | compared(below(path, "effect"), "NoExecute");
  }
  return std::nullopt;
}

/// `parent` is the key of the list or map that holds the node.
std::optional<Trail> malformed_node(const Path& path, const Node& node, std::string_view parent) {
  if (parent == "tolerations") return malformed_toleration(path, node);
  if (parent == "matchExpressions") {
    const std::string& relation = node["operator"].text();
    const bool has_values = !!node["values"];
    const bool needs_values = is_one_of(relation, {"In", "NotIn"});
    if (has_values != needs_values) {
      return compared(below(path, "operator"), relation) | cel::presence_of(below(path, "values"));
    }
  }
  if (parent == "matchFields" && node["values"].items().size() > 1) {
    return cel::presence_of(below(below(path, "values"), size_t{1}));
  }
  if (node["privileged"].boolean() == true && node["allowPrivilegeEscalation"].boolean() == false) {
    return cel::equality_of(below(path, "privileged"), node["privileged"]) |
           cel::equality_of(below(path, "allowPrivilegeEscalation"), node["allowPrivilegeEscalation"]);
  }
  if (parent == "volumes" && node["emptyDir"] && node["hostPath"]) {
    return cel::presence_of(below(path, "hostPath")) | cel::presence_of(below(path, "emptyDir"));
  }
  // An extended resource is asked for by its limit, which the server copies.
  if (parent == "requests" && contains(node.key(), "/")) return cel::presence_of(path);
  return std::nullopt;
}

std::optional<Trail> first_malformed(Path& path, const Node& node, bool counts_empty) {
  const bool is_empty = (node.is_list() || node.is_map()) && node.children().empty();
  if (counts_empty && is_empty && node.key() != "tolerations" && field_at(path).type != Field::Type::record) {
    return cel::end_of(path, &is_empty_site);
  }
  size_t index = 0;
  for (const Node& child : node.children()) {
    if (child.is_scalar() && node.key() != "requests") continue;
    path = node.is_list() ? below(std::move(path), index++) : below(std::move(path), child.key());
    std::optional<Trail> found = malformed_node(path, child, node.key());
    if (!found) found = first_malformed(path, child, counts_empty);
    if (found) return found;
    path.pop_back();
  }
  return std::nullopt;
}

}  // namespace

std::optional<Trail> selector_miss(const Pod& pod, const NodeClass& nodes) {
  for (const Requirement& each : pod.node_selector) {
    if (nodes.meets(each) != Match::no) continue;
    const Path path = below(in_spec("nodeSelector"), each.key);
    const LabelValues* label = lookup(nodes.labels, each.key);
    if (label == nullptr) return key_miss(path, nodes);
    return value_miss(path, pod.spec["nodeSelector"][each.key], *label);
  }
  if (pod.affinity_terms.empty()) return std::nullopt;
  const Path path = terms_path();
  const Node& terms = pod.spec.at(required_terms_path);
  Trail trail = cel::end_of(path, &scheduler_site);
  for (size_t i = 0; i < terms.items().size(); ++i) {
    const std::optional<Trail> miss = term_miss(below(path, i), terms.items()[i], nodes);
    if (!miss) return std::nullopt;
    trail |= *miss;
  }
  return trail;
}

/// The end comes last, since a search tries the last read first, and one more toleration is the plainest way.
Trail toleration_miss(const Pod& pod, const Taint& taint) {
  Trail trail;
  for (size_t i = 0; i < pod.tolerations.size(); ++i) {
    const Toleration& each = pod.tolerations[i];
    const Path item = below(in_spec("tolerations"), i);
    if (!each.key.empty() && each.key != taint.key) {
      trail |= compared(below(item, "key"), taint.key);
    } else if (!each.effect.empty() && each.effect != taint.effect) {
      trail |= compared(below(item, "effect"), taint.effect);
    } else {
      trail |= compared(below(item, "operator"), "Exists") | compared(below(item, "value"), taint.value);
    }
  }
  return trail | cel::end_of(in_spec("tolerations"), &taint);
}

Node exact_toleration(const Taint& taint) {
  return toleration_tree(
      {.key = taint.key, .value = taint.value, .effect = taint.effect, .any_value = taint.value.empty()});
}

std::optional<Trail> malformed_part(const Node& pod) {
  Path path{"object"};
  return first_malformed(path, pod, /*counts_empty=*/false);
}

std::optional<Trail> malformed_or_empty_part(const Node& pod) {
  Path path{"object"};
  return first_malformed(path, pod, /*counts_empty=*/true);
}

}  // namespace gpulint::kubernetes
