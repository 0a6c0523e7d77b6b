#include "hcl/parser.hpp"

#include <array>
#include <set>
#include <utility>

#include "source/format.hpp"

namespace gpulint::hcl {
namespace {

struct Infix {
  std::string_view token;
  size_t precedence;
};

/// An operator comes before any that starts it.
constexpr std::array<Infix, 13> infixes{{{"||", 0},
                                         {"&&", 1},
                                         {"==", 2},
                                         {"!=", 2},
                                         {"<=", 3},
                                         {">=", 3},
                                         {"<", 3},
                                         {">", 3},
                                         {"+", 4},
                                         {"-", 4},
                                         {"*", 5},
                                         {"/", 5},
                                         {"%", 5}}};

Expression not_written() { return {.text = "true"}; }

void refuse_repeated_attributes(const Block& block) {
  std::set<std::string_view> names;
  for (const Attribute& each : block.attributes) {
    if (!names.insert(each.name).second) refuse_syntax(each.span, format("`{}` is already set", each.name));
  }
}

}  // namespace

Block parse_file(const SourceFile& file) { return Parser(file).whole_file(); }
Expression parse_template(const SourceFile& file) { return Parser(file).whole_template(); }

std::string literal_text(const Expression* expression) {
  if (expression == nullptr || expression->form != Form::quoted || expression->operands.size() != 1) return "";
  return expression->operands[0].form == Form::text ? expression->operands[0].text : "";
}

Block Parser::whole_file() {
  Block root{.span = {&file_}, .text = text_};
  const Level level(*this, LineEnds::matter);
  for (skip_line_ends(); at_ < text_.size(); skip_line_ends()) read_line(root);
  refuse_repeated_attributes(root);
  return root;
}

/// Reads what follows a block's `{`.
void Parser::read_body(Block& block) {
  const Level level(*this, LineEnds::matter);
  for (skip_line_ends(); !take("}"); skip_line_ends()) {
    if (at_ == text_.size()) refuse_syntax(block.span, "this block is never closed");
    read_line(block);
  }
  refuse_repeated_attributes(block);
}

void Parser::read_line(Block& parent) {
  read_item(parent);
  skip_blanks();
  if (at_ < text_.size() && peek() != '\n' && peek() != '}') fail("expected the end of the line");
}

void Parser::read_item(Block& parent) {
  if (peek_name().empty()) fail("expected an argument or a block");
  Expression first = name(Form::text);
  if (take("=")) {
    parent.attributes.push_back({std::move(first.text), first.span, expression()});
    return;
  }
  Block block{.type = std::move(first.text), .span = first.span};
  while (!take("{")) {
    if (peek() == '"') {
      const Expression label = quoted();
      block.labels.push_back(literal_text(&label));
    } else if (peek_name().empty()) {
      fail("expected `=` or `{`");
    } else {
      block.labels.push_back(name(Form::text).text);
    }
    block.span = span_from(first.span.begin);
  }
  read_body(block);
  block.text = text_.substr(first.span.begin, end_ - first.span.begin);
  parent.blocks.push_back(std::move(block));
}

Expression Parser::expression() {
  Expression condition = binary(0);
  if (!take("?")) return condition;
  const Level level(*this);
  const size_t start = condition.span.begin;
  Expression if_true = expression();
  expect(":");
  Expression if_false = expression();
  return node(Form::conditional, start, operands_of(std::move(condition), std::move(if_true), std::move(if_false)));
}

Expression Parser::binary(size_t precedence) {
  Expression left = unary();
  while (true) {
    skip_blanks();
    const Infix* infix =
        first_where(infixes, [&](const Infix& each) { return peek() == each.token[0] && is_at(each.token); });
    if (infix == nullptr || infix->precedence < precedence) return left;
    take(infix->token);
    const size_t start = left.span.begin;
    Expression right = binary(infix->precedence + 1);
    left = node(Form::binary, start, operands_of(std::move(left), std::move(right)), std::string(infix->token));
  }
}

Expression Parser::unary() {
  if (!take("-") && !take("!")) return with_steps(term(), Steps::all);
  const Level level(*this);
  const size_t start = at_ - 1;
  Expression operand = unary();
  return node(Form::unary, start, operands_of(std::move(operand)), std::string(1, text_[start]));
}

/// Adds each `.name`, `[key]` and splat that follows.
Expression Parser::with_steps(Expression subject, Steps steps) {
  const size_t start = subject.span.begin;
  while (true) {
    if (steps == Steps::all && take("[")) {
      if (take("*")) {
        expect("]");
        return splat(std::move(subject), Steps::all);
      }
      const Level level(*this, LineEnds::are_blanks);
      Expression key = expression();
      expect("]");
      subject = node(Form::index, start, operands_of(std::move(subject), std::move(key)));
      continue;
    }
    skip_blanks();
    if (is_at("...") || !take(".")) return subject;
    if (take("*")) {
      subject = splat(std::move(subject), Steps::only_dots);
    } else if (is_digit(peek())) {
      Expression key = number();
      subject = node(Form::index, start, operands_of(std::move(subject), std::move(key)));
    } else {
      std::string member = name(Form::text).text;
      subject = node(Form::attribute, start, operands_of(std::move(subject)), std::move(member));
    }
  }
}

Expression Parser::splat(Expression subject, Steps steps) {
  const Level level(*this);
  const size_t start = subject.span.begin;
  Expression each = with_steps(node(Form::variable, start, {}, "*"), steps);
  return node(Form::splat, start, operands_of(std::move(subject), std::move(each)));
}

Expression Parser::term() {
  skip_blanks();
  if (peek() == '"') return quoted();
  if (peek() == '[') return tuple();
  if (peek() == '{') return object();
  if (is_digit(peek())) return number();
  if (is_at("<<")) return heredoc();
  if (!take("(")) return named_term();
  const Level level(*this, LineEnds::are_blanks);
  Expression inner = expression();
  expect(")");
  return inner;
}

Expression Parser::named_term() {
  if (peek_name().empty()) fail("expected an expression");
  Expression word = name(Form::variable);
  while (take("::")) word.text += "::" + name(Form::text).text;
  if (!take("(")) {
    if (is_one_of(word.text, {"true", "false", "null"})) word.form = Form::constant;
    return word;
  }
  const Level level(*this, LineEnds::are_blanks);
  std::vector<Expression> arguments;
  bool expands = false;
  while (!take(")")) {
    arguments.push_back(expression());
    expands = take("...");
    if (!expands && take(",")) continue;
    expect(")");
    break;
  }
  Expression call = node(Form::call, word.span.begin, std::move(arguments), std::move(word.text));
  call.has_ellipsis = expands;
  return call;
}

Expression Parser::tuple() {
  const size_t start = at_;
  const Level level(*this, LineEnds::are_blanks);
  expect("[");
  if (take_word("for")) return loop(Form::for_tuple, start);
  std::vector<Expression> items;
  while (!take("]")) {
    items.push_back(expression());
    if (take(",")) continue;
    if (!take("]")) fail("expected `,` or `]`");
    break;
  }
  return node(Form::tuple, start, std::move(items));
}

Expression Parser::object() {
  const size_t start = at_;
  const Level level(*this, LineEnds::matter);
  expect("{");
  skip_line_ends();
  if (take_word("for")) {
    line_ends_ = LineEnds::are_blanks;
    return loop(Form::for_object, start);
  }
  std::vector<Expression> entries;
  for (; !take("}"); skip_line_ends()) {
    const std::string_view bare = peek_name();
    Expression& key = entries.emplace_back(expression());
    // A name alone is the key itself, and no variable.
    if (!bare.empty() && key.operands.empty() && key.text == bare) key.form = Form::text;
    if (!take("=") && !take(":")) fail("expected `=` after this key");
    entries.push_back(expression());
    if (!take(",") && peek() != '\n' && peek() != '}') fail("expected `,`, `}` or the end of the line");
  }
  return node(Form::object, start, std::move(entries));
}

/// Reads `key, value in collection`, and gives all the operands of a `for`.
std::vector<Expression> Parser::loop_head() {
  std::vector<Expression> operands(loop_condition + 1, not_written());
  operands[loop_value_name] = name(Form::text);
  if (take(",")) operands[loop_key_name] = std::exchange(operands[loop_value_name], name(Form::text));
  if (!take_word("in")) fail("expected `in`");
  operands[loop_collection] = expression();
  return operands;
}

Expression Parser::loop(Form form, size_t start) {
  std::vector<Expression> operands = loop_head();
  expect(":");
  if (form == Form::for_object) {
    operands[loop_key] = expression();
    expect("=>");
  }
  operands[loop_value] = expression();
  const bool groups = form == Form::for_object && take("...");
  if (take_word("if")) operands[loop_condition] = expression();
  expect(form == Form::for_object ? "}" : "]");
  Expression made = node(form, start, std::move(operands));
  made.has_ellipsis = groups;
  return made;
}

}  // namespace gpulint::hcl
