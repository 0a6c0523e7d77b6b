// Recursive descent over CEL's grammar. Macros, locals and functions are resolved on the way.
#include <array>

#include "cel/expression.hpp"
#include "cel/lexer.hpp"
#include "cel/library/function.hpp"
#include "source/diagnostics.hpp"
#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::cel {
namespace {

struct Macro {
  std::string_view name;
  Expression::Kind kind;
  size_t fewest_variables;
  size_t most_variables;
  /// A predicate may come before the body.
  bool may_filter = false;
};

constexpr std::array macros{
    Macro{"all", Expression::Kind::all, 1, 2},
    Macro{"exists", Expression::Kind::exists, 1, 2},
    Macro{"exists_one", Expression::Kind::exists_one, 1, 2},
    Macro{"existsOne", Expression::Kind::exists_one, 1, 2},
    Macro{"filter", Expression::Kind::filter, 1, 1},
    Macro{"map", Expression::Kind::transform_list, 1, 1, true},
    Macro{"transformList", Expression::Kind::transform_list, 2, 2, true},
    Macro{"transformMap", Expression::Kind::transform_map, 2, 2, true},
    Macro{"transformMapEntry", Expression::Kind::transform_entries, 2, 2, true},
    Macro{"optMap", Expression::Kind::optional_map, 1, 1},
    Macro{"optFlatMap", Expression::Kind::optional_flat_map, 1, 1},
};

bool is_reserved(std::string_view word) {
  return is_one_of(
      word, {"true", "false",  "null", "in",   "as",      "break",     "const",  "continue", "else", "for",  "function",
             "if",   "import", "let",  "loop", "package", "namespace", "return", "var",      "void", "while"});
}

/// How tightly a binary operator binds; 0 for any other token.
int precedence_of(const Token& token) {
  if (token.kind != Token::Kind::symbol && token.kind != Token::Kind::word) return 0;
  if (is_one_of(token.text, {"<", "<=", ">", ">=", "==", "!=", "in"})) return 1;
  if (is_one_of(token.text, {"+", "-"})) return 2;
  return is_one_of(token.text, {"*", "/", "%"}) ? 3 : 0;
}

/// `a.b.c`, if it is only that and `a` is no local; else empty.
std::string qualified_name(const Expression& expression) {
  if (expression.kind == Expression::Kind::variable) return expression.name;
  if (expression.kind != Expression::Kind::select || expression.is_optional) return "";
  const std::string start = qualified_name(expression.operands[0]);
  return start.empty() ? "" : start + "." + expression.name;
}

class Parser {
 public:
  Parser(std::string_view text, Span span, Placeholders placeholders)
      : tokens_(tokens_of(text, span)), span_(span), placeholders_(placeholders) {}

  Expression whole() {
    Expression root = expression();
    if (peek().kind != Token::Kind::end) expected("an operator");
    return root;
  }

 private:
  using Kind = Expression::Kind;

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  bool sees(std::string_view symbol, size_t ahead = 0) const {
    return peek(ahead).kind == Token::Kind::symbol && peek(ahead).text == symbol;
  }
  bool accept(std::string_view symbol) {
    if (!sees(symbol)) return false;
    ++next_;
    return true;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) expected(format("`{}`", symbol));
  }

  [[noreturn]] void fail(const std::string& message) const { throw InputError(Unread::syntax, span_, message); }
  [[noreturn]] void expected(std::string_view what) const {
    constexpr size_t shown = 40;
    if (peek().kind == Token::Kind::end) fail(format("it ends where {} should follow", what));
    fail(format("`{}` stands where {} should", printable(peek().text.substr(0, shown)), what));
  }
  void check_depth(size_t depth) const {
    if (depth > limits::nesting) throw InputError(Unread::limit, span_, limits::expression_too_deep);
  }

  void adopt(Expression& parent, Expression operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    check_depth(parent.height);
    parent.operands.push_back(std::move(operand));
  }
  /// Puts `operand` under a new expression, which takes its place.
  void wrap(Expression& operand, Kind kind, std::string_view name = "") const {
    Expression parent{.kind = kind, .name = std::string(name)};
    adopt(parent, std::move(operand));
    operand = std::move(parent);
  }

  static void resolve(Expression& call, Style style) {
    call.overloads = overloads_of(call.name, style, call.operands.size());
    if (is_one_of(call.name, {"matches", "find", "findAll"})) call.regexes = make_regexes();
  }

  Expression expression() {
    check_depth(++depth_);
    Expression result = logic(Kind::disjunction);
    if (accept("?")) {
      wrap(result, Kind::choice);
      adopt(result, logic(Kind::disjunction));
      expect(":");
      adopt(result, expression());
    }
    --depth_;
    return result;
  }

  Expression logic(Kind kind) {
    const std::string_view symbol = kind == Kind::disjunction ? "||" : "&&";
    const auto operand = [&] { return kind == Kind::disjunction ? logic(Kind::conjunction) : binary(1); };
    Expression result = operand();
    if (sees(symbol)) wrap(result, kind);
    while (accept(symbol)) adopt(result, operand());
    return result;
  }

  Expression binary(int loosest) {
    Expression result = unary();
    for (int precedence = precedence_of(peek()); precedence >= loosest; precedence = precedence_of(peek())) {
      wrap(result, Kind::call, tokens_[next_++].text);
      adopt(result, binary(precedence + 1));
      resolve(result, Style::global);
    }
    return result;
  }

  Expression unary() {
    const std::string_view symbol = sees("!") ? "!" : "-";
    size_t count = 0;
    while (sees(symbol) && !sees_negative_integer()) {
      ++next_;
      ++count;
    }
    Expression result = primary();
    while (sees(".") || sees("[")) suffix(result);
    // A pair of signs cancels out, whatever the type of what follows.
    if (count % 2 == 1) {
      wrap(result, Kind::call, symbol);
      resolve(result, Style::global);
    }
    return result;
  }

  bool sees_negative_integer() const { return sees("-") && peek(1).kind == Token::Kind::magnitude; }

  void suffix(Expression& target) {
    const bool is_index = sees("[");
    ++next_;
    const bool is_optional = accept("?");
    if (is_index) {
      wrap(target, Kind::index);
      adopt(target, expression());
      expect("]");
    } else if (!is_optional && peek().kind == Token::Kind::word && sees("(", 1)) {
      next_ += 2;
      member_call(target, tokens_[next_ - 2].text);
    } else {
      wrap(target, Kind::select, field_name());
    }
    target.is_optional = is_optional;
    if (sees("{") && !qualified_name(target).empty()) target = entries(qualified_name(target));
  }

  /// The escapes of a CRD's rules, such as `__namespace__`, mean nothing in an admission policy.
  std::string field_name() {
    if (peek().kind == Token::Kind::quoted_word) return std::string(tokens_[next_++].text);
    if (peek().kind != Token::Kind::word || is_one_of(peek().text, {"true", "false", "null", "in"})) {
      expected("a field's name");
    }
    return std::string(tokens_[next_++].text);
  }

  std::string variable_name() {
    if (peek().kind != Token::Kind::word || is_reserved(peek().text)) expected("a name or a value");
    return std::string(tokens_[next_++].text);
  }

  void arguments(Expression& call) {
    if (accept(")")) return;
    do {
      adopt(call, expression());
    } while (accept(","));
    expect(")");
  }

  void member_call(Expression& target, std::string_view name) {
    const std::string qualified = qualified_name(target) + "." + std::string(name);
    if (qualified == "cel.bind") {
      target = binding();
    } else if (const Macro* macro = first_where(macros, [&](const Macro& each) { return each.name == name; })) {
      wrap(target, macro->kind, name);
      macro_arguments(target, *macro);
    } else if (is_function(qualified)) {
      target = {.kind = Kind::call, .name = qualified};
      arguments(target);
      resolve(target, Style::global);
    } else {
      wrap(target, Kind::call, name);
      arguments(target);
      resolve(target, Style::member);
      if (is_one_of(name, {"or", "orValue"}) && target.operands.size() == 2) target.kind = Kind::fallback;
    }
  }

  void macro_arguments(Expression& call, const Macro& macro) {
    size_t& count = call.variable_count;
    while (count < macro.fewest_variables || (count < macro.most_variables && sees(",", 1))) {
      locals_.push_back(variable_name());
      expect(",");
      ++count;
    }
    adopt(call, expression());
    if (macro.may_filter && accept(",")) adopt(call, expression());
    expect(")");
    locals_.resize(locals_.size() - count);
  }

  Expression binding() {
    Expression call{.kind = Kind::bind};
    std::string name = variable_name();
    expect(",");
    adopt(call, expression());
    expect(",");
    locals_.push_back(std::move(name));
    adopt(call, expression());
    locals_.pop_back();
    expect(")");
    return call;
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = expression();
      expect(")");
      return inner;
    }
    if (sees("[")) return items();
    if (sees("{")) return entries("");
    if (Value value = literal(); value.exists()) return {.constant = std::move(value)};
    return named();
  }

  /// Absent if none is next.
  Value literal() {
    const bool is_negative = sees_negative_integer();
    if (is_negative) expect("-");
    const Token& token = peek();
    Value value = token.value;
    if (token.kind == Token::Kind::magnitude) {
      const uint64_t size = value.as_unsigned();
      if (size > uint64_t{INT64_MAX} + (is_negative ? 1 : 0)) fail("a number is too large for an int");
      value = Value::integer(static_cast<int64_t>(is_negative ? 0 - size : size));
    } else if (token.kind == Token::Kind::word && is_one_of(token.text, {"true", "false", "null"})) {
      value = token.text == "null" ? Value::null() : Value::boolean(token.text == "true");
    } else if (placeholders_ == Placeholders::are_unknown && is_unfilled(value.text())) {
      value = Value::unknown(format("nothing fills in {}", value.text()));
    }
    if (value.exists()) ++next_;
    return value;
  }

  Expression named() {
    const bool is_global = accept(".");
    Expression result{.kind = Kind::variable, .name = variable_name()};
    if (sees("{")) return entries(result.name);
    if (accept("(")) {
      result.kind = Kind::call;
      arguments(result);
      if (result.name == "has") return presence_test(std::move(result));
      resolve(result, Style::global);
      return result;
    }
    const auto local = std::find(locals_.rbegin(), locals_.rend(), result.name);
    if (local != locals_.rend() && !is_global) {
      result.kind = Kind::local;
      result.slot = static_cast<size_t>(locals_.rend() - local) - 1;
    }
    return result;
  }

  Expression presence_test(Expression call) const {
    if (call.operands.size() != 1 || call.operands[0].kind != Kind::select || call.operands[0].is_optional) {
      fail("`has` takes one selection of a field, such as `a.b`");
    }
    call.operands[0].kind = Kind::has;
    return std::move(call.operands[0]);
  }

  Expression items() {
    Expression list{.kind = Kind::list};
    expect("[");
    while (!accept("]")) {
      const bool is_omissible = accept("?");
      adopt(list, expression());
      list.operands.back().is_omissible = is_omissible;
      if (!sees("]")) expect(",");
    }
    return list;
  }

  /// A map, or an object of `type`.
  Expression entries(const std::string& type) {
    Expression map{.kind = Kind::map, .name = type};
    expect("{");
    while (!accept("}")) {
      const bool is_omissible = accept("?");
      adopt(map, type.empty() ? expression() : Expression{.constant = Value::string(field_name())});
      expect(":");
      adopt(map, expression());
      map.operands.back().is_omissible = is_omissible;
      if (!sees("}")) expect(",");
    }
    return map;
  }

  std::vector<Token> tokens_;
  Span span_;
  Placeholders placeholders_;
  size_t next_ = 0;
  size_t depth_ = 0;
  Strings locals_;
};

}  // namespace

Expression parse(std::string_view text, Span span, Placeholders placeholders) {
  if (text.size() > limits::expression_bytes) throw InputError(Unread::limit, span, limits::expression_too_long);
  return Parser(text, span, placeholders).whole();
}

}  // namespace gpulint::cel
