// The parser's dealings with characters: blanks, comments, names, numbers and escapes.
#include <charconv>
#include <utility>

#include "hcl/parser.hpp"
#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::hcl {
namespace {

bool starts_name(char c) { return is_letter(c) || c == '_' || static_cast<signed char>(c) < 0; }
bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '-'; }

}  // namespace

void refuse_syntax(Span span, const std::string& message) {
  throw InputError(Unread::syntax, span, "this is no valid HCL: " + message);
}

Parser::Parser(const SourceFile& file) : file_(file), text_(file.text) {
  if (text_.size() > limits::document_bytes) throw InputError(Unread::limit, {&file}, limits::document_too_large);
}

Parser::Level::Level(Parser& parser, LineEnds line_ends)
    : parser_(parser), outer_line_ends_(std::exchange(parser.line_ends_, line_ends)) {
  if (++parser.depth_ > limits::nesting) {
    throw InputError(Unread::limit, parser.span_from(parser.at_), limits::expression_too_deep);
  }
}

Parser::Level::~Level() {
  --parser_.depth_;
  parser_.line_ends_ = outer_line_ends_;
}

Span Parser::span_from(size_t start) const {
  return {&file_, static_cast<uint32_t>(start), static_cast<uint32_t>(std::max(start, end_))};
}

void Parser::fail(const std::string& message) const {
  const size_t place = at_ < text_.size() || text_.empty() ? at_ : text_.size() - 1;
  refuse_syntax(span_from(place), message);
}

void Parser::skip_blanks() {
  while (true) {
    const char c = peek();
    if (c == ' ' || c == '\t' || (c == '\n' && line_ends_ == LineEnds::are_blanks)) {
      ++at_;
    } else if (c == '#' || (c == '/' && peek(1) == '/')) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (c == '/' && peek(1) == '*') {
      const size_t close = text_.find("*/", at_ + 2);
      if (close == std::string::npos) fail("this comment is never closed");
      at_ = close + 2;
    } else {
      return;
    }
  }
}

void Parser::skip_line_ends() {
  for (skip_blanks(); peek() == '\n'; skip_blanks()) ++at_;
}

bool Parser::take(std::string_view token) {
  skip_blanks();
  if (peek() != token[0] || !is_at(token)) return false;
  at_ += token.size();
  end_ = at_;
  return true;
}

void Parser::expect(std::string_view token) {
  if (!take(token)) fail(format("expected `{}`", token));
}

std::string_view Parser::peek_name() {
  skip_blanks();
  if (!starts_name(peek())) return {};
  size_t length = 1;
  while (continues_name(peek(length))) ++length;
  return text_.substr(at_, length);
}

bool Parser::take_word(std::string_view word) { return peek_name() == word && take(word); }

Expression Parser::name(Form form) {
  const std::string_view word = peek_name();
  if (word.empty()) fail("expected a name");
  const size_t start = at_;
  take(word);
  return node(form, start, {}, std::string(word));
}

Expression Parser::number() {
  const size_t start = at_;
  const auto take_digits_after = [&](size_t lead) {
    if (!is_digit(peek(lead))) return;
    at_ += lead;
    while (is_digit(peek())) ++at_;
  };
  take_digits_after(0);
  // After a dot it is an index, as in `list.0.name`.
  const bool is_index = start > 0 && text_[start - 1] == '.';
  if (peek() == '.' && !is_index) take_digits_after(1);
  if (peek() == 'e' || peek() == 'E') take_digits_after(peek(1) == '+' || peek(1) == '-' ? 2 : 1);
  end_ = at_;
  return node(Form::constant, start, {}, std::string(text_.substr(start, at_ - start)));
}

void Parser::take_escape(std::string& text) {
  constexpr std::string_view letters = "nrt\"\\";
  constexpr std::string_view meanings = "\n\r\t\"\\";
  if (const size_t known = letters.find(peek(1)); known != std::string::npos) {
    text += meanings[known];
    at_ += 2;
    return;
  }
  if (peek(1) != 'u' && peek(1) != 'U') fail("this escape does not exist; a backslash is written `\\\\`");
  constexpr int hexadecimal = 16;
  constexpr uint32_t last_code_point = 0x10FFFF;
  constexpr uint32_t first_surrogate = 0xD800;
  constexpr uint32_t last_surrogate = 0xDFFF;
  const size_t length = peek(1) == 'u' ? 4 : 8;
  const std::string_view digits = text_.substr(at_ + 2, length);
  uint32_t code = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, hexadecimal).ptr;
  const bool is_character = code <= last_code_point && (code < first_surrogate || code > last_surrogate);
  if (static_cast<size_t>(end - digits.data()) != length || !is_character) fail("this escape names no character");
  append_utf8(text, code);
  at_ += 2 + length;
}

/// A chain such as `a + b + c` nests in the tree though not in the text, so the tree's height has a limit too.
Expression Parser::node(Form form, size_t start, std::vector<Expression> operands, std::string text) const {
  Expression made{.form = form, .span = span_from(start), .text = std::move(text), .operands = std::move(operands)};
  for (const Expression& each : made.operands) made.height = std::max<uint16_t>(made.height, each.height + 1);
  if (made.height > limits::nesting) throw InputError(Unread::limit, made.span, limits::expression_too_deep);
  return made;
}

}  // namespace gpulint::hcl
