// A recursive descent over the characters themselves, since what a character means depends on where it stands.
#pragma once

#include "hcl/syntax.hpp"

namespace gpulint::hcl {

class Parser {
 public:
  explicit Parser(const SourceFile& file);

  Block whole_file();
  Expression whole_template();

 private:
  /// Whether a line's end ends an expression, or is a blank as it is between brackets.
  enum class LineEnds : uint8_t { matter, are_blanks };
  /// Which steps may follow a term. The older splat `.*` reaches only over the dots after it.
  enum class Steps : uint8_t { all, only_dots };

  /// One level of nesting, for as long as it lives.
  class Level {
   public:
    Level(Parser& parser, LineEnds line_ends);
    explicit Level(Parser& parser) : Level(parser, parser.line_ends_) {}
    ~Level();
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    Parser& parser_;
    LineEnds outer_line_ends_;
  };

  /// Literal text, `${ }` or `%{ }`.
  struct Piece {
    /// `if`, `for` and so on; empty for the other two.
    std::string directive{};
    Expression expression{};
    bool is_literal = false;
  };

  // scanner.cpp
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool is_at(std::string_view token) const { return text_.substr(at_).starts_with(token); }
  Span span_from(size_t start) const;
  [[noreturn]] void fail(const std::string& message) const;
  void skip_blanks();
  void skip_line_ends();
  bool take(std::string_view token);
  void expect(std::string_view token);
  /// Empty if no name comes next.
  std::string_view peek_name();
  bool take_word(std::string_view word);
  Expression name(Form form);
  Expression number();
  void take_escape(std::string& text);
  Expression node(Form form, size_t start, std::vector<Expression> operands, std::string text = "") const;

  // parser.cpp
  void read_body(Block& block);
  void read_line(Block& parent);
  void read_item(Block& parent);
  Expression expression();
  Expression binary(size_t precedence);
  Expression unary();
  Expression with_steps(Expression subject, Steps steps);
  Expression splat(Expression subject, Steps steps);
  Expression term();
  Expression named_term();
  Expression tuple();
  Expression object();
  std::vector<Expression> loop_head();
  Expression loop(Form form, size_t start);

  // templates.cpp
  Expression quoted();
  Expression heredoc();
  std::vector<Piece> pieces(Form form, std::string_view marker);
  bool takes_end(Form form, std::string_view marker);
  Piece literal(bool is_quoted);
  Piece sequence();
  static void remove_indentation(std::vector<Piece>& pieces);
  Expression assemble(Form form, size_t start, std::vector<Piece> pieces);
  std::vector<Expression> parts(std::span<Piece>& rest);
  Expression directive(Piece& opening, std::span<Piece>& rest);

  const SourceFile& file_;
  std::string_view text_;
  size_t at_ = 0;
  /// Where the last token ended.
  size_t end_ = 0;
  size_t depth_ = 0;
  LineEnds line_ends_ = LineEnds::matter;
};

[[noreturn]] void refuse_syntax(Span span, const std::string& message);

/// A braced list would copy its expressions, and with them their whole trees.
template <typename... Expressions>
std::vector<Expression> operands_of(Expressions... each) {
  std::vector<Expression> all;
  all.reserve(sizeof...(each));
  (all.push_back(std::move(each)), ...);
  return all;
}

}  // namespace gpulint::hcl
