#include "kubernetes/proof/values.hpp"

#include "kubernetes/admission/steps.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;
using LiteralKind = Literal::Kind;

/// The second is for where the first, which reads better, happens to hold a part that a policy tests for.
constexpr std::array fresh_words{"probe", "zq7"};

bool lies_along(const Path& one, const Path& other) {
  const auto shared = static_cast<ptrdiff_t>(std::min(one.size(), other.size()));
  return std::equal(one.begin(), one.begin() + shared, other.begin());
}

/// The most general text with the longest prefix, each part, and the longest suffix that must hold. If it fails a
/// statement of those three sorts, any other text would.
std::string general_text(const std::vector<const Literal*>& statements, const std::string& filler) {
  std::string prefix;
  std::string middle = filler;
  std::string suffix;
  for (const Literal* each : statements) {
    const std::string& text = each->operand.text();
    if (each->kind != LiteralKind::test || !each->truth) continue;
    if (each->operation == "startsWith" && text.size() > prefix.size()) prefix = text;
    if (each->operation == "endsWith" && text.size() > suffix.size()) suffix = text;
    if (each->operation == "contains" && !contains(middle, text)) middle += text + filler;
  }
  return prefix + middle + suffix;
}

/// What may turn an opaque test round: its operand, alone or as a part, and for a number its neighbours.
Strings guesses_for(const Literal& test) {
  const std::string& operand = test.operand.text();
  Strings guesses;
  if (const std::optional<double> number = parse_quantity(operand)) {
    for (const double each : {*number, *number + 1, *number - 1, 0.0, 1.0, *number * 2}) {
      const auto whole = static_cast<int64_t>(std::clamp(each, 0.0, 1e15));
      constexpr int64_t longest = 250;
      guesses.push_back(test.operation == "size" ? std::string(static_cast<size_t>(std::min(whole, longest)), 'p')
                                                 : std::to_string(whole));
    }
  }
  guesses.push_back(operand);
  for (const char* separator : {"-", "/", ":", "."}) {
    guesses.push_back(format("{}{}probe", operand, operand.ends_with(separator) ? "" : separator));
    guesses.push_back(format("probe{}{}", separator, operand));
  }
  return guesses;
}

Strings texts_for(const Literal& wanted, const std::vector<const Literal*>& statements, const Node& current) {
  Strings texts;
  if (wanted.kind == LiteralKind::opaque) texts = guesses_for(wanted);
  if (current) texts.push_back(general_text(statements, std::string(after_last(current.text(), '/'))));
  for (const char* word : fresh_words) texts.push_back(general_text(statements, word));
  for (const Literal* each : statements) {
    if (!each->truth) continue;
    const std::string& pattern = each->operand.text();
    if (each->operation == "glob") {
      texts.push_back(replace_all(replace_all(pattern, "*", "probe"), "?", "p"));
      texts.push_back(replace_all(pattern, "*", "pause:3.10"));
    } else if (each->operation == "matches") {
      for (const std::string& sample : samples_of_pattern(pattern)) append(texts, {sample, sample + "probe"});
    }
  }
  return texts;
}

/// In the order in which they are tried. The last is absence, if the field can be left out.
std::vector<Node> candidates_for(const Field& field, const Literal& wanted,
                                 const std::vector<const Literal*>& statements, const Node& current,
                                 const Vocabulary& vocabulary) {
  std::vector<Node> values;
  const auto add_texts = [&](const Strings& texts) {
    const yaml::Style style = field.type == Field::Type::integer ? yaml::Style::plain : yaml::Style::single_quoted;
    for (const std::string& text : texts) values.push_back(Node::scalar(text, {}, style));
  };
  if (field.type == Field::Type::object_name) add_texts(existing_names(wanted.path.back(), vocabulary.inventory));
  for (const Literal* each : statements) {
    if (each->kind == LiteralKind::equality && each->truth) values.push_back(each->operand);
  }
  if (field.type == Field::Type::choice) {
    add_texts(field.sample.texts());
  } else if (field.type == Field::Type::boolean || field.type == Field::Type::flag) {
    append(values, {json_node("true"), json_node("false")});
  } else if (field.type != Field::Type::object_name) {
    if (wanted.kind != LiteralKind::opaque) values.push_back(wanted.sample.otherwise(field.sample));
    if (wanted.operation == "other") add_texts(vocabulary.hints);
    add_texts(texts_for(wanted, statements, current));
    if (field.type == Field::Type::integer || field.type == Field::Type::amount) {
      add_texts({"1", "0", "2", "1000", "65533"});
    }
  }
  std::erase_if(values, [](const Node& each) { return !each; });
  if (!field.is_required) values.emplace_back();
  return values;
}

/// Equality, prefixes, suffixes and parts are decided by the candidates, as is any test of a field with few values.
bool are_decidable(const Field& field, const std::vector<const Literal*>& statements) {
  const auto settles = [](const Literal* each) {
    if (each->kind == LiteralKind::equality) return each->truth;
    return each->kind == LiteralKind::presence && !each->truth;
  };
  const auto is_beyond = [](const Literal* each) {
    return each->kind == LiteralKind::opaque || is_one_of(each->operation, {"matches", "glob"});
  };
  return field.type >= Field::Type::boolean || any_of(statements, settles) || !any_of(statements, is_beyond);
}

/// An opaque test cannot be checked, so any value may do that has not been tried.
bool may_bear_out(const Node& value, const Literal& wanted, const Strings& tried) {
  if (wanted.kind == LiteralKind::opaque) return value && !has(tried, value.text());
  return wanted.is_true_of(value) == wanted.truth;
}

}  // namespace

Strings existing_names(const std::string& field, const Inventory& inventory) {
  if (field == "schedulerName") return {"default-scheduler"};
  const char* kind = field == "runtimeClassName" ? "RuntimeClass" : "PriorityClass";
  Strings names;
  for (const Object* each : inventory.of(kind)) names.push_back(each->name);
  if (field == "priorityClassName") {
    names.insert(names.end(), system_priority_classes.begin(), system_priority_classes.end());
  }
  return names;
}

/// Tries each candidate that makes `wanted` come out as it should, and takes the first that breaks no constraint. Each
/// constraint that rules one out joins the conflict.
Rewrite rewrite(const Node& attempt, const Literal& wanted, const Literals& constraints, const Strings& tried,
                const Vocabulary& vocabulary) {
  const Field field = field_at(wanted.path);
  if (field.type == Field::Type::unknown) return {.is_exhaustive = false};
  std::vector<const Literal*> statements{&wanted};
  for (const Literal& each : constraints) {
    if (each.path == wanted.path && each.kind != LiteralKind::opaque) statements.push_back(&each);
  }
  std::vector<Node> values{wanted.truth ? wanted.sample.otherwise(field.sample) : Node()};
  if (field.is_scalar()) values = candidates_for(field, wanted, statements, field_of(attempt, wanted.path), vocabulary);

  Rewrite result{.is_exhaustive = !field.is_scalar() || are_decidable(field, statements)};
  for (const Node& value : values) {
    if (!may_bear_out(value, wanted, tried)) continue;
    if (field.is_scalar() && value && !field.accepts(value)) continue;
    Node changed = with_field(attempt, wanted.path, value);
    const auto broken = std::find_if(constraints.begin(), constraints.end(), [&](const Literal& each) {
      return each.kind != LiteralKind::opaque && lies_along(each.path, wanted.path) &&
             each.is_true_of(field_of(changed, each.path)) != each.truth;
    });
    if (broken == constraints.end()) return {std::move(changed)};
    result.conflict.insert(static_cast<size_t>(broken - constraints.begin()));
  }
  // What shaped the candidates has ruled values out too.
  for (size_t number = 0; number < constraints.size(); ++number) {
    if (constraints[number].path == wanted.path && constraints[number].truth) result.conflict.insert(number);
  }
  return result;
}

}  // namespace gpulint::kubernetes
