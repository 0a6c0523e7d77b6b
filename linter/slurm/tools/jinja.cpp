#include "slurm/tools/jinja.hpp"

namespace gpulint::slurm {
namespace {

constexpr size_t most_jinja_steps = 200'000;
constexpr size_t most_jinja_depth = 40;
constexpr size_t longest_jinja_expression = 1000;
constexpr size_t longest_jinja_string = 20'000;

/// The pieces between each `separator` that stands outside quotes and brackets.
std::vector<std::string_view> split_expression(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else if (depth == 0 && at >= start && text.substr(at).starts_with(separator)) {
      pieces.push_back(trim(text.substr(start, at - start)));
      start = at + separator.size();
    }
  }
  pieces.push_back(trim(text.substr(start)));
  return pieces;
}

bool is_settled(const yaml::Node& value) { return value.exists() && !value.is_placeholder(); }

std::optional<bool> truth_of(const yaml::Node& value) {
  if (!is_settled(value)) return std::nullopt;
  if (value.type() == yaml::Type::boolean) return value.boolean();
  if (value.type() == yaml::Type::number) return value.number() != 0;
  if (!value) return false;
  return !value.text().empty() || !value.children().empty();
}

yaml::Node plain_scalar(std::string_view text, Span span) {
  return yaml::Node::scalar(std::string(text), span, yaml::Style::plain);
}

/// Missing if the text is no literal.
yaml::Node jinja_literal(std::string_view text) {
  if (text == "{}") return yaml::Node::map({}, {});
  if (text == "[]") return yaml::Node::list({}, {});
  if (text == "omit") return yaml::Node::scalar("omit", {});
  if (is_one_of(text, {"true", "false", "True", "False"}) || parse_integer(text)) return plain_scalar(text, {});
  const bool is_quoted = text.size() > 1 && (text[0] == '\'' || text[0] == '"') &&
                         text.find(text[0], 1) == text.size() - 1 && !contains(text, "\\");
  return is_quoted ? yaml::Node::scalar(std::string(text.substr(1, text.size() - 2)), {}) : yaml::Node();
}

yaml::Node joined_list(const yaml::Node& list, const yaml::Node& separator) {
  const auto is_known = [](const yaml::Node& each) { return each.is_scalar() && !each.is_placeholder(); };
  if (!list.is_list() || !separator.is_scalar() || !all_of(list.items(), is_known)) {
    return yaml::Node::unknown(list.value_span());
  }
  return yaml::Node::scalar(join(list.texts(), separator.text()), list.value_span());
}

/// The filters that turn one scalar into another.
yaml::Node converted(const yaml::Node& value, std::string_view name) {
  const Span span = value.value_span();
  if (!value.is_scalar()) return yaml::Node::unknown(span);
  if (name == "bool") {
    const bool is_true = is_one_of(lower(value.text()), {"yes", "on", "true", "1"});
    return plain_scalar(is_true ? "true" : "false", span);
  }
  if (name == "int" && value.integer()) return plain_scalar(value.text(), span);
  if (name == "string") return yaml::Node::scalar(value.text(), span);
  if (name == "lower") return yaml::Node::scalar(lower(value.text()), span);
  return yaml::Node::unknown(span);
}

/// What stands between the brackets of a filter, if it has any.
std::vector<std::string_view> filter_arguments(std::string_view filter) {
  if (!filter.ends_with(')')) return {};
  const std::string_view inside = after(filter, "(");
  std::vector<std::string_view> arguments = split_expression(inside.substr(0, inside.size() - 1), ",");
  // Slurm's settings are flat, so this changes nothing.
  std::erase_if(arguments, [](std::string_view each) { return each.starts_with("recursive"); });
  return arguments;
}

yaml::Node unknown_in_place_of(const yaml::Node& written) {
  return yaml::Node::unknown(written.value_span()).keyed(written.key(), written.key_span());
}

/// Nothing for values of different types, where Python's answer may surprise.
std::optional<bool> are_equal_values(const yaml::Node& left, const yaml::Node& right) {
  if (!is_settled(left) || !is_settled(right) || !left.is_scalar() || left.type() != right.type()) return std::nullopt;
  if (left.type() == yaml::Type::boolean) return left.boolean() == right.boolean();
  return left.text() == right.text();
}

std::optional<bool> negated(std::optional<bool> truth) { return truth ? std::optional(!*truth) : std::nullopt; }

}  // namespace

yaml::Node Jinja::evaluate(std::string_view expression) {
  if (++steps_ > most_jinja_steps || depth_ > most_jinja_depth || expression.size() > longest_jinja_expression) {
    return yaml::Node::unknown({});
  }
  ++depth_;
  const std::vector<std::string_view> stages = split_expression(expression, "|");
  yaml::Node value = operand(stages[0]);
  for (const std::string_view filter : std::span(stages).subspan(1)) value = filtered(value, filter);
  --depth_;
  return value;
}

/// A literal, or a name with any `.key` after it.
yaml::Node Jinja::operand(std::string_view text) {
  if (yaml::Node literal = jinja_literal(text); literal.exists()) return literal;
  const bool is_name = !text.empty() && is_word(text[0]) && all_of(text, [](char c) { return is_word(c) || c == '.'; });
  if (!is_name) return yaml::Node::unknown({});
  const std::string name(before(text, "."));
  yaml::Node value = resolve(scope.find(name));
  // Facts, inventories and the command line define variables too. So an undefined name is unknown, except
  // where one variable of a site names another.
  const bool is_fact = name.starts_with("ansible_") || name.starts_with("inventory_") || contains(text, ".");
  if (!value.exists() && (scope.group.empty() || is_fact)) return yaml::Node::unknown({});
  if (!contains(text, ".") || value.is_placeholder()) return value;
  return value.at(after(text, "."));
}

yaml::Node Jinja::filtered(const yaml::Node& value, std::string_view filter) {
  const std::string_view name = trim(before(filter, "("));
  const std::vector<std::string_view> arguments = filter_arguments(filter);
  const bool is_call = split_expression(filter, " ").size() == 1 && (name == filter || filter.ends_with(')'));
  if (!is_call || value.is_placeholder()) return yaml::Node::unknown(value.value_span());
  const bool has_one_argument = arguments.size() == 1;
  if (is_one_of(name, {"default", "d"}) && has_one_argument) return value.exists() ? value : evaluate(arguments[0]);
  if (name == "join" && has_one_argument) return joined_list(value, jinja_literal(arguments[0]));
  if (name != "combine") return converted(value, name);

  yaml::Node combined = value;
  for (const std::string_view argument : arguments) {
    const yaml::Node more = evaluate(argument);
    if (!combined.is_map() || !more.is_map()) return yaml::Node::unknown(value.value_span());
    for (const yaml::Node& entry : more.entries()) combined = combined.with(entry);
  }
  return combined;
}

/// Ansible evaluates the strings inside a variable when it is used. One that is a single `{{ }}` keeps its value's
/// type. A string that stays unknown keeps its text, so that two uses of one host name still match.
yaml::Node Jinja::resolve(const yaml::Node& written) {
  if (++steps_ > most_jinja_steps) return unknown_in_place_of(written);
  if (written.is_map() || written.is_list()) {
    std::vector<yaml::Node> children;
    for (const yaml::Node& child : written.children()) children.push_back(resolve(child));
    return written.with_children(std::move(children));
  }
  const std::string_view text = trim(written.text());
  if (!contains_any(text, {"{{", "{%"})) return written;
  if (text.starts_with("{{") && text.find("}}") == text.size() - 2) {
    const yaml::Node value = evaluate(trim(text.substr(2, text.size() - 4)));
    return is_settled(value) ? substituted(value, written) : written;
  }
  const std::string filled = fill_template(text, *this).text;
  if (contains(filled, "{%") || filled.size() > longest_jinja_string) return unknown_in_place_of(written);
  return written.with_text(filled);
}

std::optional<bool> Jinja::test(std::string_view condition) {
  if (condition.size() > longest_jinja_expression) return std::nullopt;
  for (const std::string_view joint : {" or ", " and "}) {
    const std::vector<std::string_view> terms = split_expression(condition, joint);
    if (terms.size() == 1) continue;
    const bool deciding = joint == " or ";
    std::optional<bool> result = !deciding;
    for (const std::string_view term : terms) {
      const std::optional<bool> truth = test(term);
      if (truth == deciding) return deciding;
      if (!truth) result.reset();
    }
    return result;
  }
  if (condition.starts_with("not ")) return negated(test(trim(after(condition, " "))));
  if (const auto sides = split_expression(condition, " is "); sides.size() == 2) {
    const yaml::Node value = evaluate(sides[0]);
    if (value.is_placeholder() || !is_one_of(sides[1], {"defined", "not defined", "undefined"})) return std::nullopt;
    return value.exists() == (sides[1] == "defined");
  }
  if (const auto sides = split_expression(condition, "=="); sides.size() == 2) {
    return are_equal_values(evaluate(sides[0]), evaluate(sides[1]));
  }
  if (const auto sides = split_expression(condition, "!="); sides.size() == 2) {
    return negated(are_equal_values(evaluate(sides[0]), evaluate(sides[1])));
  }
  return truth_of(evaluate(condition));
}

}  // namespace gpulint::slurm
