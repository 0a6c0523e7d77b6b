#include "kyverno/conditions.hpp"

#include "kyverno/pattern.hpp"
#include "kyverno/scalars.hpp"

namespace gpulint::kyverno {
namespace {

bool is_measure(const Value& value) { return cel::quantity_nanos(value.text()) || parse_duration(value.text()); }

/// `0` is no duration here.
std::optional<double> stated_duration(const Value& value) {
  return value.text() == "0" ? std::nullopt : parse_duration(value.text());
}

std::optional<double> as_double(const Value& value) {
  return value.is_number() ? std::optional(static_cast<double>(value.as_number())) : parse_number(value.text());
}

/// `key` less `value`: as durations, where a number means seconds, or as quantities, or as numbers.
std::optional<long double> excess_of(const Value& key, const Value& value) {
  const auto seconds = [](const Value& each) { return each.is_number() ? as_double(each) : stated_duration(each); };
  if (seconds(key) && seconds(value)) return *seconds(key) - *seconds(value);
  const auto amount = cel::quantity_nanos(key.text());
  const auto limit = cel::quantity_nanos(value.text());
  if (amount && limit) return *amount - *limit;
  if (as_double(key) && as_double(value)) return *as_double(key) - *as_double(value);
  return std::nullopt;
}

Value is_ordered(const Value& key, const Value& value, std::string_view relation, const void* site) {
  const std::optional<long double> excess = excess_of(key, value);
  const auto is_version = [](const Value& each) { return split(each.text(), ".").size() > 2; };
  if (!excess && is_version(value)) throw NotUnderstood("gpulint does not compare versions");
  bool outcome = excess && (*excess < 0) == relation.starts_with("less");
  if (excess == 0) outcome = relation.ends_with("orequals");
  return cel::test(outcome, key, "order", value, site);
}

/// A key that is a quantity equals only another quantity, so it fits no wildcard.
Value equal_texts(const Value& key, const Value& value, const void* site) {
  if (key.is_constant() && !is_measure(key)) return matches_wildcard(key, value, site);
  if (!value.is_constant()) {
    const Value fixed = cel::frozen(value, site);
    return equal_texts(key, fixed, site).resting_on(fixed.trail() | cel::equals(key, value, site).trail());
  }
  if (is_measure(value)) return cel::test(excess_of(key, value) == 0, key, "order", value, site);
  Value matches = matches_wildcard(key, value, site);
  const bool could_be_quantity = value.text().find_first_not_of("*?0123456789.+-eEinumkKMGTP") == std::string::npos;
  if (!has_wildcard(value.text()) || !could_be_quantity) return matches;
  return both(matches, negated(cel::test(cel::quantity_nanos(key.text()).has_value(), key, "other", {}, site)));
}

Value is_equal(const Value& key, const Value& value, const void* site) {
  if (key.is(Type::string) && value.is(Type::string)) return equal_texts(key, value, site);
  if (key.is(Type::string) && value.is_number()) {
    return cel::test(stated_duration(key) && excess_of(key, value) == 0, key, "order", value, site);
  }
  if (key.is_number() && value.is(Type::string)) {
    return cel::test(as_double(key) == as_double(value), key, "order", value, site);
  }
  return known(cel::equals(key, value, site));
}

/// `AnyIn`, `AllNotIn` and the like. The old `In` is `AllIn`, and `NotIn` is `AnyNotIn`, with fewer conversions.
class Membership {
 public:
  Membership(const Value& key, std::string_view relation, const void* site)
      : key_(key),
        is_list_(key.is(Type::list)),
        is_old_(relation == "in" || relation == "notin"),
        is_negated_(relation.ends_with("notin")),
        needs_all_(relation == "in" || relation.starts_with("all")),
        site_(site) {}

  Value in(const Value& value) const {
    if (is_nothing(key_) || key_.is(Type::map)) return Value::boolean(false);
    if (value.is(Type::list)) return among(value, is_old_ && is_list_);
    if (value.is(Type::string)) {
      const Value text = cel::frozen(value, site_);
      return in_text(text).resting_on(text.trail());
    }
    const bool takes_scalar = is_list_ && !is_old_ && !needs_all_ && !is_nothing(value) && !value.is_collection();
    return takes_scalar ? among(Value::list({value}), /*is_exact=*/false) : Value::boolean(false);
  }

 private:
  template <typename Test>
  Value quantified(Test is_member) const {
    const auto is_wanted = [&](const Value& each) { return is_negated_ ? negated(is_member(each)) : is_member(each); };
    if (!is_list_) return is_wanted(key_);
    const std::vector<Value> keys = known_items(key_);
    return needs_all_ ? every(keys, is_wanted, key_.extent(site_)) : some(keys, is_wanted, key_.extent(site_));
  }

  /// Unless it is exact, a wildcard on either side counts.
  Value among(const Value& list, bool is_exact) const {
    const std::vector<Value> members = known_items(list);
    return quantified([&](const Value& key) {
      const auto matches = [&](const Value& member) {
        if (!is_exact) return either(matches_wildcard(key, member, site_), matches_wildcard(member, key, site_));
        if (is_list_ && !member.is(Type::string)) throw NotUnderstood("`In` and `NotIn` take only strings");
        return cel::equals(key, member, site_);
      };
      return some(members, matches, list.extent(site_)).resting_on(key.trail());
    });
  }

  /// The text is a range, or a JSON list of strings, or one wildcard. Any other JSON makes the condition false, unless
  /// the key fits it as a wildcard.
  Value in_text(const Value& text) const {
    const std::optional<Range> range = parse_range(text.text());
    if (range && !range->is_outside && !is_old_) return in_range(text);
    const yaml::Node json = parse_json(text.text());
    const auto is_string = [](const yaml::Node& item) { return item.type() == yaml::Type::string; };
    if (json.is_list() && all_of(json.items(), is_string)) return in_json_list(json, text);
    if (is_list_ && (json.exists() || is_old_)) throw NotUnderstood("it tests a list against text that is no list");
    if (is_list_) return among(Value::list({text}), /*is_exact=*/false);
    if (!is_negated_) return fits(text);
    return json.exists() || is_old_ ? Value::boolean(false) : negated(fits(text));
  }

  Value in_range(const Value& text) const {
    if (is_list_ && is_negated_ && !needs_all_) {
      // `AnyNotIn` asks for a key outside the range, which one that is no number is not.
      const Value outside = Value::string(std::string(text.text()).insert(text.text().find('-'), "!"));
      return quantified([&](const Value& key) { return negated(fits_scalar(key, outside, site_)); });
    }
    return quantified([&](const Value& key) { return fits_scalar(key, text, site_); });
  }

  /// `json` is the list of strings that the text spells.
  Value in_json_list(const yaml::Node& json, const Value& text) const {
    if (is_list_) return among(Value::of(json), is_old_);
    if (!key_.is(Type::string)) {
      return cel::test(has(json.texts(), printed(key_)) != is_negated_, key_, "other", text, site_);
    }
    const Value listed = among(Value::of(json), /*is_exact=*/true);
    return is_negated_ ? both(listed, negated(fits(text))) : either(listed, fits(text));
  }

  Value fits(const Value& text) const { return matches_wildcard(key_, text, site_); }

  const Value& key_;
  bool is_list_;
  bool is_old_;
  bool is_negated_;
  bool needs_all_;
  const void* site_;
};

Value is_related(const Value& key, const Value& value, const std::string& relation, const void* site) {
  if (is_one_of(relation, {"equal", "equals", "notequal", "notequals"})) {
    // Null is neither equal nor unequal to anything.
    if (is_nothing(key)) return Value::boolean(false);
    return relation.starts_with("not") ? negated(is_equal(key, value, site)) : is_equal(key, value, site);
  }
  if (is_one_of(relation, {"in", "notin", "anyin", "allin", "anynotin", "allnotin"})) {
    return Membership(key, relation, site).in(value);
  }
  if (is_one_of(relation, {"lessthan", "lessthanorequals", "greaterthan", "greaterthanorequals"})) {
    return is_ordered(key, value, relation, site);
  }
  throw NotUnderstood("the condition has no operator that gpulint evaluates");
}

}  // namespace

Conditions::Condition::Condition(const yaml::Node& entry)
    : key(entry["key"]), value(entry["value"]), relation(lower(entry["operator"].text())), span(entry.span()) {}

Value Conditions::Condition::evaluate(Scope& scope) const {
  scope.place = span;
  Value left = key.fill(scope.names);
  if (left.is_failure()) return left;
  const Value right = value.fill(scope.names);
  const Value result = right.is_failure() ? right : is_related(left, right, relation, this);
  return result.resting_on(left.trail() | right.trail());
}

Conditions::Conditions(const yaml::Node& node) : has_any_(node["any"]) {
  // Text in the place of a list becomes a condition with no operator, which is not understood.
  const auto entries = [](const yaml::Node& list) { return list.is_scalar() ? list.items_or_self() : list.items(); };
  for (const yaml::Node& entry : entries(node["any"])) any_.emplace_back(entry);
  for (const yaml::Node& entry : entries(node["all"].otherwise(node))) all_.emplace_back(entry);
}

// `all` is evaluated even where `any` has come out false, so an error in it still counts.
Value Conditions::evaluate(Scope& scope, bool errors_count) const {
  Trail trail;
  bool has_choice = !has_any_;
  for (const Condition& condition : any_) {
    const Value result = condition.evaluate(scope);
    if (result.is_failure()) return result.resting_on(trail);
    has_choice = holds(result);
    trail = has_choice && errors_count ? result.trail() : trail | result.trail();
    if (has_choice) break;
  }
  for (const Condition& condition : all_) {
    const Value result = condition.evaluate(scope);
    if (!holds(result)) return result.resting_on(trail);
    trail |= result.trail();
  }
  return truth(has_choice, trail);
}

}  // namespace gpulint::kyverno
