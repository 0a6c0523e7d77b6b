// The functions of JMESPath, and those that Kyverno adds, as far as policies on pods use them.
#include <re2/re2.h>

#include "kyverno/jmespath.hpp"
#include "kyverno/scalars.hpp"
#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::kyverno {
namespace {

struct Call {
  const Value& operator[](size_t index) const { return arguments[index]; }
  const std::string& text(size_t index) const { return arguments[index].text(); }
  const void* site() const { return &expression; }
  Value derived(Value result) const { return cel::derive(std::move(result), arguments, site()); }
  Value derived(std::string result) const {
    if (result.size() > limits::document_bytes) throw NotUnderstood("it makes a string of more than 8 MiB");
    return derived(Value::string(std::move(result)));
  }
  Value tested(bool outcome, std::string_view operation) const {
    return cel::test(outcome, arguments[0], operation, arguments[1], site());
  }

  const Expression& expression;
  const std::vector<Value>& arguments;
};

Value call_contains(const Call& call) {
  if (call[0].is(Type::list)) return known(cel::has_item(call[0], call[1], call.site()));
  if (!call[1].is(Type::string)) return Value::boolean(false);
  return call.tested(contains(call.text(0), call.text(1)), "contains");
}

Value call_starts_with(const Call& call) { return call.tested(call.text(0).starts_with(call.text(1)), "startsWith"); }
Value call_ends_with(const Call& call) { return call.tested(call.text(0).ends_with(call.text(1)), "endsWith"); }
Value call_pattern_match(const Call& call) { return matches_wildcard(call[1], call[0], call.site()); }

Value call_length(const Call& call) { return cel::size_of(call[0], call.site()); }
Value call_keys(const Call& call) { return Value::list(call[0].keys(), call[0].extent(call.site())); }
Value call_values(const Call& call) { return Value::list(known_items(call[0]), call[0].extent(call.site())); }

Value call_to_string(const Call& call) { return call[0].is(Type::string) ? call[0] : call.derived(as_text(call[0])); }
Value call_to_lower(const Call& call) { return call.derived(lower(call.text(0))); }

Value call_to_number(const Call& call) {
  if (call[0].is_number()) return call[0];
  if (!call[0].is(Type::string)) return Value::null();
  const std::optional<double> number = parse_number(call.text(0));
  const Trail parses = cel::test(number.has_value(), call[0], "other", {}, call.site()).trail();
  return (number ? call.derived(Value::real(*number)) : Value::null()).resting_on(parses);
}

Value call_to_upper(const Call& call) {
  std::string text = call.text(0);
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter += 'A' - 'a';
  }
  return call.derived(std::move(text));
}

Value call_split(const Call& call) {
  if (call.text(1).empty()) throw NotUnderstood("gpulint does not split at an empty string");
  std::vector<Value> pieces;
  std::string_view rest = call.text(0);
  for (; contains(rest, call.text(1)); rest = after(rest, call.text(1))) {
    pieces.push_back(Value::string(std::string(before(rest, call.text(1)))));
  }
  pieces.push_back(Value::string(std::string(rest)));
  return call.derived(Value::list(std::move(pieces)));
}

Value call_join(const Call& call) {
  Strings parts;
  for (const Value& item : known_items(call[1])) {
    if (!item.is(Type::string)) return Value::error("join() takes strings").resting_on(item.trail());
    parts.push_back(item.text());
  }
  return call.derived(join(parts, call.text(0)));
}

Value call_replace_all(const Call& call) {
  if (call.text(1).empty()) throw NotUnderstood("gpulint does not replace an empty string");
  return call.derived(replace_all(call.text(0), call.text(1), call.text(2)));
}

std::shared_ptr<const RE2> regex_of(const Call& call) {
  std::shared_ptr<const RE2> regex = call.expression.regex;
  if (!regex) regex = std::make_shared<const RE2>(call.text(0), RE2::Quiet);
  if (!regex->ok()) throw NotUnderstood(format("gpulint cannot compile the regular expression {}", call.text(0)));
  return regex;
}

Value call_regex_match(const Call& call) {
  return cel::test(RE2::PartialMatch(printed(call[1]), *regex_of(call)), call[1], "matches", call[0], call.site());
}

/// Go writes a group as `$1` or `${1}`, and RE2 as `\1`.
Value call_regex_replace(const Call& call) {
  std::string rewrite = replace_all(printed(call[2]), "\\", "\\\\");
  if (!call.expression.text.ends_with("_literal")) {
    const RE2 group(R"(\$(?:\{(\d)\}|(\d)\b))");
    RE2::GlobalReplace(&rewrite, group, R"(\\\1\2)");
    if (contains(rewrite, "$")) throw NotUnderstood("gpulint replaces only numbered groups");
  }
  const std::shared_ptr<const RE2> regex = regex_of(call);
  std::string problem;
  if (!regex->CheckRewriteString(rewrite, &problem)) throw NotUnderstood("it names a group that is not there");
  std::string text = printed(call[1]);
  RE2::GlobalReplace(&text, *regex, rewrite);
  return call.derived(std::move(text));
}

Value call_parse(const Call& call) {
  const yaml::Node tree =
      call.expression.text == "parse_json" ? parse_json(call.text(0)) : parse_document(call.text(0));
  if (!tree.exists()) return call.derived(Value::error("the text cannot be parsed"));
  const Value result = call.derived(Value::of(tree));
  return result.resting_on(cel::success_of(result, call.site()));
}

Value call_merge(const Call& call) {
  std::vector<Value> keys;
  std::vector<Value> items;
  Trail extent;
  for (auto map = call.arguments.rbegin(); map != call.arguments.rend(); ++map) {
    extent |= map->extent(call.site());
    for (const Value& key : map->keys()) {
      if (any_of(keys, [&](const Value& each) { return each.text() == key.text(); })) continue;
      keys.push_back(Value::string(key.text()));
      items.push_back(map->select(key.text()));
    }
  }
  return Value::map(std::move(keys), std::move(items)).resting_on(extent);
}

Value call_not_null(const Call& call) {
  const Value* found = first_where(call.arguments, [](const Value& each) { return !is_nothing(each); });
  return found != nullptr ? *found : Value::null();
}

Value call_map(const Call& call) {
  if (call.expression.children[0].kind != Expression::Kind::reference) return Value::error("map() takes &expression");
  std::vector<Value> results;
  Trail extent = call[1].extent(call.site());
  for (const Value& item : known_items(call[1])) {
    const Value result = query(call.expression.children[0].children[0], item);
    extent |= result.trail();
    if (result.is_failure()) return result.resting_on(extent);
    if (!result.exists()) throw NotUnderstood("gpulint does not evaluate map() of a key that is not there");
    results.push_back(result);
  }
  return Value::list(std::move(results)).resting_on(extent);
}

/// Strings are added as quantities, whose sum is a string again. From 1000 on it may be written with a suffix.
Value call_sum(const Call& call) {
  constexpr double first_with_suffix = 1000;
  const std::vector<Value> terms = call.expression.text == "add" ? call.arguments : known_items(call[0]);
  if (terms.empty()) return Value::error("sum() takes at least one item").resting_on(call[0].extent(call.site()));
  if (terms.size() == 1) return terms[0].resting_on(call[0].extent(call.site()));
  const bool are_numbers = all_of(terms, [](const Value& each) { return each.is_number(); });
  double sum = 0;
  for (const Value& term : terms) {
    const std::optional<int64_t> count = parse_integer(term.text());
    sum += are_numbers ? static_cast<double>(term.as_number()) : static_cast<double>(count.value_or(0));
    if (!are_numbers && (!count || std::abs(sum) >= first_with_suffix)) {
      throw NotUnderstood("gpulint adds only numbers, and small whole quantities");
    }
  }
  return are_numbers ? call.derived(Value::real(sum)) : call.derived(format("{}", sum));
}

struct Function {
  std::string_view name;
  /// For each argument, the types that it may have: string, number, boolean, list, map or `0` for null. A last `+`
  /// repeats the one before.
  std::vector<std::string_view> parameters;
  Value (*apply)(const Call&);
};

const Function* function_named(std::string_view name) {
  constexpr std::string_view any = "snblm0";
  static const std::vector<Function> functions = {
      {"add", {any, any}, call_sum},
      {"contains", {"sl", any}, call_contains},
      {"ends_with", {"s", "s"}, call_ends_with},
      {"join", {"s", "l"}, call_join},
      {"keys", {"m"}, call_keys},
      {"length", {"slm"}, call_length},
      {"map", {"0", "l"}, call_map},
      {"merge", {"m", "+"}, call_merge},
      {"not_null", {any, "+"}, call_not_null},
      {"parse_json", {"s"}, call_parse},
      {"parse_yaml", {"s"}, call_parse},
      {"pattern_match", {"s", "sn"}, call_pattern_match},
      {"regex_match", {"s", "sn"}, call_regex_match},
      {"regex_replace_all", {"s", "sn", "sn"}, call_regex_replace},
      {"regex_replace_all_literal", {"s", "sn", "sn"}, call_regex_replace},
      {"replace_all", {"s", "s", "s"}, call_replace_all},
      {"split", {"s", "s"}, call_split},
      {"starts_with", {"s", "s"}, call_starts_with},
      {"sum", {"l"}, call_sum},
      {"to_lower", {"s"}, call_to_lower},
      {"to_number", {any}, call_to_number},
      {"to_string", {any}, call_to_string},
      {"to_upper", {"s"}, call_to_upper},
      {"values", {"m"}, call_values},
  };
  return first_where(functions, [&](const Function& each) { return each.name == name; });
}

char type_letter(const Value& value) {
  switch (value.type()) {
    case Type::string: return 's';
    case Type::boolean: return 'b';
    case Type::list: return 'l';
    case Type::map: return 'm';
    default: return value.is_number() ? 'n' : '0';
  }
}

bool takes(const Function& function, const std::vector<Value>& arguments) {
  const bool repeats = function.parameters.back() == "+";
  const bool has_right_count = repeats ? !arguments.empty() : arguments.size() == function.parameters.size();
  if (!has_right_count) return false;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (!has(function.parameters[repeats ? 0 : index], type_letter(arguments[index]))) return false;
  }
  return true;
}

}  // namespace

Value call_function(const Expression& call, const std::vector<Value>& arguments) {
  const Function* function = function_named(call.text);
  if (function == nullptr) throw NotUnderstood(format("gpulint does not evaluate {}()", call.text));
  if (!takes(*function, arguments)) return Value::error(format("{}() is given the wrong arguments", call.text));
  return function->apply({call, arguments});
}

}  // namespace gpulint::kyverno
