#include "objects/selector.hpp"

#include "source/format.hpp"

namespace gpulint {
namespace {

constexpr std::array operator_names{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "never"};

/// A placeholder may turn out to be any value.
Requirement requirement_on(std::string key, Operator relation, Strings values, Span span) {
  const bool unknown = yaml::is_placeholder(key) || any_of(values, yaml::is_placeholder);
  return {std::move(key), relation, std::move(values), span, doubt_if(unknown, Doubt::placeholder)};
}

/// Google's APIs spell effects NO_SCHEDULE.
std::string taint_effect(std::string_view written) {
  for (const char* effect : {"NoSchedule", "NoExecute", "PreferNoSchedule"}) {
    if (equal_ignoring_case(replace_all(written, "_", ""), effect)) return effect;
  }
  return std::string(written);
}

}  // namespace

bool Requirement::accepts(const std::string* value) const {
  switch (relation) {
    case Operator::in: return value != nullptr && has(values, *value);
    case Operator::not_in: return value == nullptr || !has(values, *value);
    case Operator::exists: return value != nullptr;
    case Operator::does_not_exist: return value == nullptr;
    case Operator::never: return false;
    default: break;
  }
  if (value == nullptr || values.size() != 1) return false;
  const std::optional<int64_t> own = parse_integer(*value);
  const std::optional<int64_t> bound = parse_integer(values[0]);
  return own && bound && (relation == Operator::greater ? *own > *bound : *own < *bound);
}

std::string Requirement::text() const {
  if (relation == Operator::never) return "a term that matches nothing";
  if (relation == Operator::in && values.size() == 1) return key + "=" + values[0];
  return format("{} {}{}", key, operator_names[static_cast<size_t>(relation)],
                values.empty() ? "" : " (" + join(values, ", ") + ")");
}

Labels read_labels(const yaml::Node& map) {
  Labels labels;
  for (const yaml::Node& entry : map.entries()) {
    if (entry.is_scalar()) labels.emplace(entry.key(), entry.located());
  }
  return labels;
}

const Located<std::string>& label(const Labels& labels, std::string_view key) {
  static const Located<std::string> absent;
  const Located<std::string>* found = lookup(labels, key);
  return found != nullptr ? *found : absent;
}

Selector read_label_map(const yaml::Node& map) {
  Selector selector;
  for (const auto& [key, value] : read_labels(map))
    selector.push_back(requirement_on(key, Operator::in, {value.value}, value.span));
  return selector;
}

Selector read_expressions(const yaml::Node& list) {
  Selector selector;
  for (const yaml::Node& item : list.items()) {
    const auto* const name = std::find(operator_names.begin(), operator_names.end() - 1, item["operator"].text());
    selector.push_back(requirement_on(item["key"].text(), static_cast<Operator>(name - operator_names.begin()),
                                      item["values"].texts(), item["key"].span().otherwise(item.span())));
  }
  return selector;
}

Selector read_label_selector(const yaml::Node& selector) {
  if (!selector) return {{.relation = Operator::never}};
  Selector all = read_label_map(selector["matchLabels"]);
  append(all, read_expressions(selector["matchExpressions"]));
  return all;
}

Selector parse_selector(const Located<std::string>& text) {
  Selector selector;
  for (std::string_view rest = trim(text.value); !rest.empty();) {
    const size_t comma = rest.find(',', rest.find('(') < rest.find(',') ? std::min(rest.find(')'), rest.size()) : 0);
    const std::string_view part = trim(rest.substr(0, comma));
    rest = comma == std::string::npos ? "" : rest.substr(comma + 1);
    const size_t key_end = std::min(part.find_first_of(" =!(", 1), part.size());
    const std::string key(part.substr(0, key_end));
    const std::string_view tail = trim(part.substr(key_end));
    if (key.empty()) continue;
    if (tail.empty()) {
      selector.push_back(key[0] == '!' ? requirement_on(key.substr(1), Operator::does_not_exist, {}, text.span)
                                       : requirement_on(key, Operator::exists, {}, text.span));
    } else {
      const Strings values =
          contains(tail, "(") ? split(after(tail, "("), ",)") : Strings{std::string(trim(after_last(tail, '=')))};
      selector.push_back(
          requirement_on(key, tail.starts_with('!') || tail.starts_with("notin") ? Operator::not_in : Operator::in,
                         values, text.span));
    }
  }
  return selector;
}

bool selects(const Selector& selector, const Labels& labels) {
  return all_of(selector, [&](const Requirement& requirement) {
    const Located<std::string>* found = lookup(labels, requirement.key);
    return requirement.accepts(found != nullptr ? &found->value : nullptr);
  });
}

bool Toleration::tolerates(const Taint& taint) const {
  if (!effect.empty() && effect != taint.effect) return false;
  if (doubts.has(Doubt::placeholder)) return key == taint.key || yaml::is_placeholder(key);
  return (key.empty() ? any_value : key == taint.key) && (any_value || value == taint.value);
}

std::vector<Toleration> read_tolerations(const yaml::Node& list) {
  std::vector<Toleration> tolerations;
  for (const yaml::Node& item : list.items()) {
    const bool any_value = item["operator"].text() == "Exists";
    tolerations.push_back(
        {item["key"].text(), item["value"].text(), item["effect"].text(), any_value,
         any_value && !item["key"] ? item["operator"].span() : item.span(),
         doubt_if(item["key"].is_placeholder() || item["value"].is_placeholder(), Doubt::placeholder)});
  }
  return tolerations;
}

std::vector<Taint> read_taints(const yaml::Node& taints) {
  std::vector<Taint> all;
  for (const yaml::Node& item : taints.children()) {
    if (item.is_map()) {
      all.push_back({item["key"].text(), item["value"].text(), taint_effect(item["effect"].text()), item.span()});
    } else {
      const std::string value = contains(item.text(), ":") ? item.text() : ":" + item.text();
      all.push_back(parse_taint({taints.is_map() ? item.key() + "=" + value : item.text(), item.span()}));
    }
  }
  return all;
}

}  // namespace gpulint
