// Quoted strings, heredocs and template files. They are read into a flat row of pieces, whose blanks are trimmed, and
// then the directives are paired into a tree.
#include <utility>

#include "hcl/parser.hpp"
#include "source/format.hpp"

namespace gpulint::hcl {
namespace {

size_t leading_blanks(std::string_view text) {
  return static_cast<size_t>(std::ranges::find_if_not(text, is_blank) - text.begin());
}

void remove_start(Expression& literal, size_t length) {
  literal.text.erase(0, length);
  literal.span.begin = std::min(literal.span.begin + static_cast<uint32_t>(length), literal.span.end);
}

void remove_trailing_blanks(std::string& text) {
  while (!text.empty() && is_blank(text.back())) text.pop_back();
}

}  // namespace

Expression Parser::whole_template() { return assemble(Form::bare_template, 0, pieces(Form::bare_template, "")); }

Expression Parser::quoted() {
  const size_t start = at_++;
  return assemble(Form::quoted, start, pieces(Form::quoted, ""));
}

Expression Parser::heredoc() {
  const size_t start = at_;
  expect("<<");
  const bool is_indented = take("-");
  const std::string marker = name(Form::text).text;
  if (peek() != '\n') fail("a heredoc starts on the next line");
  if (!contains(text_.substr(at_), marker)) fail("this heredoc is never closed");
  ++at_;
  std::vector<Piece> all = pieces(Form::heredoc, marker);
  if (is_indented) remove_indentation(all);
  return assemble(Form::heredoc, start, std::move(all));
}

bool Parser::takes_end(Form form, std::string_view marker) {
  if (form == Form::bare_template) return at_ == text_.size();
  if (at_ == text_.size() || (form == Form::quoted && peek() == '\n')) fail("this string is never closed");
  if (form == Form::quoted) return peek() == '"' && take("\"");
  if (text_[at_ - 1] != '\n') return false;
  const std::string_view line = before(text_.substr(at_), "\n");
  if (trim(line) != marker) return false;
  at_ += line.size();
  end_ = at_;
  return true;
}

/// A `~` trims only the one piece beside it, so it never reaches past a line.
std::vector<Parser::Piece> Parser::pieces(Form form, std::string_view marker) {
  std::vector<Piece> all;
  bool trims_next = false;
  while (!takes_end(form, marker)) {
    if (!is_at("${") && !is_at("%{")) {
      Expression& text = all.emplace_back(literal(form == Form::quoted)).expression;
      if (std::exchange(trims_next, false)) remove_start(text, leading_blanks(text.text));
      continue;
    }
    if (peek(2) == '~' && !all.empty() && all.back().is_literal) remove_trailing_blanks(all.back().expression.text);
    all.push_back(sequence());
    trims_next = text_[at_ - 2] == '~';
  }
  return all;
}

Parser::Piece Parser::literal(bool is_quoted) {
  const size_t start = at_;
  std::string text;
  while (at_ < text_.size()) {
    const char c = peek();
    const bool is_mark = c == '$' || c == '%';
    if ((is_mark && peek(1) == '{') || (is_quoted && (c == '"' || c == '\n'))) break;
    if (is_mark && peek(1) == c && peek(2) == '{') {
      text += {c, '{'};
      at_ += 3;
    } else if (is_quoted && c == '\\') {
      take_escape(text);
    } else {
      text += text_[at_++];
      if (c == '\n') break;
    }
  }
  end_ = at_;
  return {.expression = node(Form::text, start, {}, std::move(text)), .is_literal = true};
}

Parser::Piece Parser::sequence() {
  const Level level(*this, LineEnds::are_blanks);
  const bool is_directive = peek() == '%';
  at_ += peek(2) == '~' ? 3 : 2;
  Piece piece;
  if (is_directive) {
    piece.expression = name(Form::text);
    piece.directive = piece.expression.text;
  }
  if (!is_directive || piece.directive == "if") {
    piece.expression = expression();
  } else if (piece.directive == "for") {
    piece.expression.operands = loop_head();
  } else if (!is_one_of(piece.directive, {"else", "endif", "endfor"})) {
    fail("expected `if`, `else`, `endif`, `for` or `endfor`");
  }
  if (!take("~}")) expect("}");
  return piece;
}

/// Takes the least indentation off every line. Blank lines neither count nor change.
void Parser::remove_indentation(std::vector<Piece>& pieces) {
  size_t least = std::string::npos;
  std::vector<Expression*> line_starts;
  bool starts_line = true;
  for (Piece& piece : pieces) {
    const std::string_view text = piece.is_literal ? std::string_view(piece.expression.text) : std::string_view();
    const bool ends_line = text.ends_with('\n');
    const bool is_blank_line = ends_line && trim(text).empty();
    if (starts_line && !is_blank_line) {
      least = std::min(least, leading_blanks(text));
      if (piece.is_literal) line_starts.push_back(&piece.expression);
    }
    starts_line = ends_line;
  }
  for (Expression* each : line_starts) remove_start(*each, least);
}

/// A template that is one interpolation and nothing else gives that value as it is, of whatever type.
Expression Parser::assemble(Form form, size_t start, std::vector<Piece> pieces) {
  if (pieces.size() == 1 && !pieces[0].is_literal && pieces[0].directive.empty()) {
    return std::move(pieces[0].expression);
  }
  std::span<Piece> rest = pieces;
  std::vector<Expression> all = parts(rest);
  if (!rest.empty()) refuse_syntax(rest[0].expression.span, format("nothing opens this `{}`", rest[0].directive));
  return node(form, start, std::move(all));
}

/// Takes pieces off `rest`, up to a directive that closes something.
std::vector<Expression> Parser::parts(std::span<Piece>& rest) {
  std::vector<Expression> all;
  while (!rest.empty() && is_one_of(rest[0].directive, {"", "if", "for"})) {
    Piece& piece = rest[0];
    rest = rest.subspan(1);
    all.push_back(piece.directive.empty() ? std::move(piece.expression) : directive(piece, rest));
  }
  return all;
}

Expression Parser::directive(Piece& opening, std::span<Piece>& rest) {
  const Level level(*this, LineEnds::are_blanks);
  const Span span = opening.expression.span;
  const auto takes = [&](const std::string& word) {
    if (rest.empty() || rest[0].directive != word) return false;
    rest = rest.subspan(1);
    return true;
  };
  Expression body = node(Form::bare_template, span.begin, parts(rest));
  Expression other = node(Form::bare_template, span.begin, {});
  if (opening.directive == "if" && takes("else")) other = node(Form::bare_template, span.begin, parts(rest));
  if (!takes("end" + opening.directive)) refuse_syntax(span, format("this `{0}` has no `end{0}`", opening.directive));
  if (opening.directive == "if") {
    return node(Form::conditional, span.begin,
                operands_of(std::move(opening.expression), std::move(body), std::move(other)));
  }
  opening.expression.operands[loop_value] = std::move(body);
  return node(Form::for_text, span.begin, std::move(opening.expression.operands));
}

}  // namespace gpulint::hcl
