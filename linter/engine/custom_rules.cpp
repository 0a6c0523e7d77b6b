#include "engine/custom_rules.hpp"

namespace gpulint {
namespace {

struct FieldValue {
  Located<std::string> text;
  Doubts doubts{};
};

/// Every value that the field has or can have. One that is simply not set is empty; an unknown one is left out.
std::vector<FieldValue> field_values(const std::string& field, const Workload& workload,
                                     const kubernetes::PodWorkload* member) {
  std::vector<FieldValue> values;
  const auto add = [&](std::string text, Span span, Doubts doubts = {}) {
    values.push_back({{std::move(text), span.otherwise(workload.span)}, doubts});
  };
  if (field == "tenant" && workload.tenant != nullptr) add(workload.tenant->name, workload.span);
  if (field == "kind") add(workload.kind, workload.span);
  if (field == "tier") add(name_of(workload.tier.value), workload.tier.span, workload.tier_doubts);
  for (const Placement& each : workload.placements) {
    if (field == "mechanism") add(name_of(each.mechanism()), each.request->span, each.doubts);
    if (field == "model" && !each.pool->product.value.empty())
      add(each.pool->product.value, each.request->span, each.doubts);
  }
  if (field == "mechanism" && workload.unmanaged) add("unmanaged", workload.unmanaged.span);
  if (member == nullptr || member->is_stand_in) return values;
  const kubernetes::Pod& pod = *member->pod;
  const auto add_setting = [&](const Located<std::string>& setting) {
    if (setting.value.empty() ? !pod.partial : !yaml::is_placeholder(setting.value)) add(setting.value, setting.span);
  };
  if (field == "namespace" && !member->name_space.empty()) add(member->name_space, workload.span);
  if (field == "runtime-class") add_setting(pod.runtime_class);
  if (field == "priority-class") add_setting(pod.priority_class);
  if (field.starts_with("label:"))
    add_setting(label(pod.labels.contains(field.substr(6)) ? pod.labels : pod.owner_marks, field.substr(6)));
  for (const kubernetes::Container& container : pod.containers) {
    if (field == "image" && !container.image.value.empty()) add_setting(container.image);
  }
  return values;
}

bool is_match(const CustomRule::Condition& condition, const FieldValue& value) {
  const std::string& text = value.text.value;
  return any_of(condition.values, [&](const Pattern& pattern) {
    if (condition.field == "model" && pattern.is_literal())
      return contains("-" + join(split(lower(text), "-_ "), "-") + "-",
                      "-" + join(split(lower(pattern.text), "-_ "), "-") + "-");
    return !text.empty() && pattern.matches(text);
  });
}

}  // namespace

void check_custom_rule(const CustomRule& rule, const Scope& scope, Findings& findings) {
  for (const Workload& workload : scope.cluster.workloads) {
    const kubernetes::PodWorkload* member =
        scope.kubernetes.members.empty() ? nullptr : &scope.kubernetes.members[workload.index];
    const auto holds = [&](const CustomRule::Condition& condition) {
      return any_of(field_values(condition.field, workload, member),
                    [&](const FieldValue& value) { return is_match(condition, value); });
    };
    if (workload.infrastructure || (!workload.uses_gpu() && (member == nullptr || member->accesses.empty())) ||
        !all_of(rule.where, holds))
      continue;
    findings.examined(workload);
    for (const auto* conditions : {&rule.require, &rule.forbid}) {
      const bool required = conditions == &rule.require;
      for (const CustomRule::Condition& condition : *conditions) {
        Strings wanted;
        for (const Pattern& pattern : condition.values) wanted.push_back(pattern.text);
        std::vector<FieldValue> values = field_values(condition.field, workload, member);
        std::erase_if(values, [&](const FieldValue& each) { return is_match(condition, each) == required; });
        const auto worst = std::min_element(values.begin(), values.end(), [](const FieldValue& a, const FieldValue& b) {
          return a.doubts.firmer_than(b.doubts);
        });
        if (worst == values.end()) continue;
        findings.add(workload, worst->doubts)
            .about(condition.field)
            .at(worst->text.span, "{}", rule.message)
            .harm("the {} of {} is {}", condition.field, workload.title,
                  worst->text.value.empty() ? "not set" : worst->text.value)
            .because(condition.span, "the rule")
            .help("{} {} {}", condition.field, required ? "must match" : "must not match", join(wanted, " or "));
      }
    }
  }
}

}  // namespace gpulint
