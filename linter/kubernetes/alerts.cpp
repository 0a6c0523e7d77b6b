#include "kubernetes/alerts.hpp"

#include "kubernetes/resources.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// `label="value"` or `label=~"value"` inside the braces after a metric's name.
struct Matcher {
  std::string_view label;
  bool is_pattern;
  std::string_view value;
  std::string_view whole;
};

std::vector<Matcher> positive_matchers(std::string_view inside) {
  std::vector<Matcher> matchers;
  for (size_t open = inside.find_first_of("\"'`"); open != std::string::npos; open = inside.find_first_of("\"'`")) {
    const size_t close = inside.find(inside[open], open + 1);
    if (close == std::string::npos) break;
    const std::string_view head = trim(after_last(inside.substr(0, open), ','));
    const std::string_view whole(head.data(), static_cast<size_t>(inside.data() + close + 1 - head.data()));
    if (contains(head, "=") && !contains(head, "!")) {
      matchers.push_back(
          {trim(before(head, "=")), head.ends_with('~'), inside.substr(open + 1, close - open - 1), whole});
    }
    inside.remove_prefix(close + 1);
  }
  return matchers;
}

/// Exported names hold no slash or dash, so a pattern that needs one matches none of them.
bool matches_no_export(const Matcher& matcher) {
  if (!mentions_gpus(matcher.value) || yaml::is_placeholder(matcher.value)) return false;
  if (!matcher.is_pattern) return exported_name(matcher.value) != matcher.value;
  if (contains(matcher.value, "[")) return false;
  const auto needs_punctuation = [](std::string_view part) {
    return contains_any(part, {"/", "\\.", "mig-"}) && !contains(part, "?");
  };
  // What comes before a group is part of every choice in it.
  const std::string_view start = before(matcher.value, "(");
  if (contains(matcher.value, "(") && !contains(start, "|") && needs_punctuation(start)) return true;
  return all_of(split(matcher.value, "|"), needs_punctuation);
}

/// The value of a `resource` matcher as it would have to be written.
std::string exported_value(const Matcher& matcher) {
  if (!matcher.is_pattern) return exported_name(matcher.value);
  std::string pattern(matcher.value);
  for (const auto& [from, to] : {std::pair("\\\\.", "_"), {".com/", "_com_"}, {"/", "_"}, {"-", "_"}}) {
    pattern = replace_all(pattern, from, to);
  }
  return pattern;
}

/// `matchers` is the text between the braces after a metric of kube-state-metrics.
void judge_matchers(std::string_view matchers, const Excerpt& excerpt, Alert& alert) {
  for (const Matcher& matcher : positive_matchers(matchers)) {
    if (matcher.label == "resource" && matches_no_export(matcher)) {
      alert.dead = {excerpt.span(matcher.whole), format("kube-state-metrics never exports {}", matcher.whole)};
      alert.help = format("write resource={}\"{}\"", matcher.is_pattern ? "~" : "", exported_value(matcher));
      // The value alone, so that the quotes and any escapes of them stay.
      alert.respellings.push_back({.action = Edit::Action::replace,
                                   .start = excerpt.span(matcher.value),
                                   .value = exported_value(matcher),
                                   .old = std::string(matcher.value)});
    } else if (matcher.label == "gpu" && !matcher.is_pattern && !matcher.value.empty()) {
      alert.dead = {excerpt.span(matcher.whole), "kube-state-metrics has no `gpu` label"};
      alert.help = "use DCGM Exporter's metrics to tell one GPU from another";
    }
  }
}

void judge_expression(const Node& expression, Alert& alert) {
  const Excerpt excerpt = yaml::embedded_text(expression);
  // An `or` or an `absent` can fire without the series, and what follows `unless` only takes series away.
  const Strings words = split(excerpt.text(), " \t\n()");
  if (has(words, "or") || has(words, "absent") || has(words, "absent_over_time")) return;
  const std::string_view needed = before(excerpt.text(), "unless");
  for (const std::string_view metric : {"kube_pod_container_resource_", "kube_pod_init_container_resource_",
                                        "kube_node_status_allocatable", "kube_node_status_capacity"}) {
    for (size_t at = needed.find(metric); at != std::string::npos; at = needed.find(metric, at + 1)) {
      const size_t brace = needed.find_first_not_of("abcdefghijklmnopqrstuvwxyz_ ", at);
      if (brace == std::string::npos || needed[brace] != '{') continue;
      judge_matchers(before(needed.substr(brace + 1), "}"), excerpt, alert);
    }
  }
  constexpr std::string_view invented = "nvidia_gpu_processes_count";
  if (const size_t at = needed.find(invented); at != std::string::npos && !alert.dead) {
    alert.dead = {excerpt.span(at, at + invented.size()), format("DCGM Exporter has no metric {}", invented)};
    alert.help = "use DCGM_FI_DEV_GPU_UTIL or DCGM_FI_DEV_FB_USED; `gpulint alerts` writes rules that do";
  }
}

void collect_alerts(const Node& node, const Object& object, std::vector<Alert>& alerts) {
  if (const Node& expression = node["expr"];
      node["alert"].is_scalar() && (mentions_gpus(expression.text()) || contains(expression.text(), "DCGM"))) {
    judge_expression(expression, alerts.emplace_back(Alert{object.id(), node["alert"].text(), node["alert"].span()}));
  }
  for (const Node& child : node.children()) collect_alerts(child, object, alerts);
}

void collect_embedded_alerts(const Object& config_map, std::vector<Alert>& alerts) {
  for (const Node& text : config_map.root["data"].entries()) {
    if (!contains(text.text(), "- alert:")) continue;
    try {
      collect_alerts(yaml::parse_embedded(text), config_map, alerts);
    } catch (const InputError&) {
      continue;  // Other text can hold those words too.
    }
  }
}

}  // namespace

Kinds alert_kinds() { return {"PrometheusRule", "VMRule", "Rules", "ClusterRules", "GlobalRules", "ConfigMap"}; }

std::string exported_name(std::string_view resource) {
  std::string name(resource);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !is_word(c); }, '_');
  return name;
}

std::vector<Alert> read_alerts(const Inventory& inventory) {
  const Kinds kinds = alert_kinds();
  std::vector<Alert> alerts;
  for (const Object& object : inventory.all()) {
    if (object.release) {
      collect_alerts(object.release->values, object, alerts);
    } else if (object.is("", "ConfigMap")) {
      collect_embedded_alerts(object, alerts);
    } else if (kinds.contains(object.kind)) {
      collect_alerts(object.spec(), object, alerts);
    }
  }
  return alerts;
}

}  // namespace gpulint::kubernetes
