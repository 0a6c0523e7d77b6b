#include "cel/lexer.hpp"

#include <charconv>
#include <cmath>

#include "source/decode.hpp"
#include "source/diagnostics.hpp"
#include "source/format.hpp"

namespace gpulint::cel {
namespace {

constexpr int octal_base = 8;
constexpr int decimal_base = 10;
constexpr int hexadecimal_base = 16;

std::optional<uint64_t> digits_value(std::string_view digits, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

/// How many digits follow the letter of an escape such as `\x41`; 0 if there is no such escape.
size_t hexadecimal_digits_after(char letter, bool is_bytes) {
  if (letter == 'x' || letter == 'X') return 2;
  if (is_bytes) return 0;
  if (letter == 'u') return 4;
  return letter == 'U' ? 8 : 0;
}

bool is_code_point(uint64_t number) {
  const bool is_surrogate = number >= 0xD800 && number <= 0xDFFF;
  return number <= 0x10FFFF && !is_surrogate;
}

class Lexer {
 public:
  Lexer(std::string_view text, Span span) : rest_(text), span_(span) {}

  Token next() {
    skip_blanks();
    if (rest_.empty()) return {};
    const std::string_view start = rest_;
    Token token = read();
    if (token.text.empty()) token.text = start.substr(0, start.size() - rest_.size());
    return token;
  }

 private:
  [[noreturn]] void fail(const std::string& message) const { throw InputError(Unread::syntax, span_, message); }
  char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  size_t run_end(size_t from, bool (*belongs)(char)) const {
    while (belongs(peek(from))) ++from;
    return from;
  }

  void skip_blanks() {
    take(run_end(0, is_blank));
    while (rest_.starts_with("//")) {
      take(rest_.find('\n'));
      take(run_end(0, is_blank));
    }
  }

  Token read() {
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    const size_t word_end = run_end(0, is_word);
    if (peek(word_end) == '"' || peek(word_end) == '\'') {
      const std::string prefix = lower(rest_.substr(0, word_end));
      if (is_one_of(prefix, {"", "r", "b", "br"})) {
        take(word_end);
        return quoted(prefix);
      }
    }
    if (word_end > 0) return {Token::Kind::word, take(word_end)};
    if (peek() == '`') {
      const size_t close = rest_.find('`', 1);
      if (close == std::string::npos || close == 1) fail("a name between backticks is empty or has no end");
      return {Token::Kind::quoted_word, take(close + 1).substr(1, close - 1)};
    }
    if (is_one_of(rest_.substr(0, 2), {"&&", "||", "==", "!=", "<=", ">="})) return {Token::Kind::symbol, take(2)};
    if (!contains("()[]{}.,?:+-*/%!<>", rest_.substr(0, 1))) {
      fail(format("`{}` is no part of CEL", printable(rest_.substr(0, 1))));
    }
    return {Token::Kind::symbol, take(1)};
  }

  Token number() {
    if (rest_.starts_with("0x") || rest_.starts_with("0X")) {
      take(2);
      return whole_number(take(rest_.find_first_not_of("0123456789abcdefABCDEF")), hexadecimal_base);
    }
    const size_t whole = run_end(0, is_digit);
    size_t end = peek(whole) == '.' && is_digit(peek(whole + 1)) ? run_end(whole + 1, is_digit) : whole;
    if (peek(end) == 'e' || peek(end) == 'E') {
      const size_t exponent = end + (peek(end + 1) == '+' || peek(end + 1) == '-' ? 2 : 1);
      if (is_digit(peek(exponent))) end = run_end(exponent, is_digit);
    }
    if (end == whole) return whole_number(take(whole), decimal_base);
    const double value = std::strtod(std::string(take(end)).c_str(), nullptr);
    if (std::isinf(value)) fail("a number is too large for a double");
    return {Token::Kind::literal, {}, Value::real(value)};
  }

  Token whole_number(std::string_view digits, int base) {
    const std::optional<uint64_t> value = digits_value(digits, base);
    if (!value) fail("a number has no digits, or does not fit 64 bits");
    const bool is_unsigned = peek() == 'u' || peek() == 'U';
    if (is_unsigned) take(1);
    return {is_unsigned ? Token::Kind::literal : Token::Kind::magnitude, {}, Value::unsigned_integer(*value)};
  }

  Token quoted(std::string_view prefix) {
    const bool is_bytes = prefix.starts_with('b');
    const bool is_raw = prefix.ends_with('r');
    const std::string_view quote = take(peek(1) == peek() && peek(2) == peek() ? 3 : 1);
    std::string text;
    while (!rest_.starts_with(quote)) {
      const bool ends_line = peek() == '\n' || peek() == '\r';
      if (rest_.empty() || (ends_line && quote.size() == 1)) fail("a string has no end");
      const char each = take(1)[0];
      if (each == '\\' && !is_raw) {
        escape(text, is_bytes);
      } else if (each != '\r') {
        text += each;
      } else if (peek() != '\n') {
        text += '\n';
      }
    }
    take(quote.size());
    return {Token::Kind::literal, {}, is_bytes ? Value::bytes(text) : Value::string(text)};
  }

  /// Reads what follows a backslash. A numbered escape is a byte in bytes, and a code point in a string.
  void escape(std::string& text, bool is_bytes) {
    constexpr std::string_view letters = "abfnrtv\\?\"'`";
    constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\?\"'`";
    const char mark = peek();
    if (const size_t place = letters.find(mark); place != std::string::npos) {
      take(1);
      text += meanings[place];
      return;
    }
    const bool is_octal = mark >= '0' && mark <= '3';
    const size_t length = is_octal ? 3 : hexadecimal_digits_after(mark, is_bytes);
    if (!is_octal) take(1);
    const std::string_view digits = take(length);
    const std::optional<uint64_t> point = digits_value(digits, is_octal ? octal_base : hexadecimal_base);
    if (!point || digits.size() < length || !is_code_point(*point)) {
      fail("a string has an escape that CEL does not know");
    }
    if (is_bytes) {
      text += static_cast<char>(*point);
    } else {
      append_utf8(text, static_cast<char32_t>(*point));
    }
  }

  std::string_view rest_;
  Span span_;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text, Span span) {
  Lexer lexer(text, span);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace gpulint::cel
