#include "slurm/files/syntax.hpp"

#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::slurm {
namespace {

/// How much of a stray word a message repeats.
constexpr size_t longest_quoted_word = 60;
constexpr std::string_view no_break_space = "\xC2\xA0";

/// A logical line, with comments and escapes gone, and the offset in the excerpt of each of its bytes.
struct Joined {
  std::string text;
  std::vector<uint32_t> offsets;
  size_t cut_quote = std::string::npos;
};

/// A comment starts at a `#` with an even number of backslashes before it, even inside quotes.
size_t comment_start(std::string_view line) {
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '#') return at;
    if (line[at] == '\\') ++at;
  }
  return line.size();
}

/// Adds one physical line, and says whether the next continues it.
bool add_physical_line(std::string_view line, size_t offset, Joined& joined) {
  const size_t comment = comment_start(line);
  std::string_view kept = line.substr(0, comment);
  const bool is_quote_open = std::count(kept.begin(), kept.end(), '"') % 2 == 1;
  if (is_quote_open && contains(line.substr(comment), "\"")) joined.cut_quote = offset + comment;
  while (!kept.empty() && is_blank(kept.back())) kept.remove_suffix(1);
  for (size_t at = 0; at < kept.size(); ++at) {
    // A backslash is dropped, and the byte after it kept. If there is none, the line goes on.
    if (kept[at] == '\\') ++at;
    if (at == kept.size()) return true;
    joined.text += kept[at];
    joined.offsets.push_back(static_cast<uint32_t>(offset + at));
  }
  return false;
}

/// Reads one logical line as an Include or as pairs, up to the first thing that Slurm would refuse. It finds its way in
/// the masked text, but takes values from the original, so that a placeholder is kept as it is written.
class LineReader {
 public:
  LineReader(const Excerpt& excerpt, const Masked& masked, const Joined& joined)
      : excerpt_(excerpt), masked_(masked), joined_(joined), text_(joined.text) {}

  Line read() {
    Line line{span(skip_blanks(0), text_.size())};
    if (joined_.cut_quote != std::string::npos) {
      line.cut_quote = excerpt_.span(joined_.cut_quote, joined_.cut_quote + 1);
    }
    if (const std::optional<size_t> path_start = include_path_start()) {
      read_include(*path_start, line);
    } else {
      read_pairs(line);
    }
    return line;
  }

 private:
  /// Nothing if the line is no Include.
  std::optional<size_t> include_path_start() const {
    // Slurm wants the word in the first column. In a template, the blanks before it may be a masked tag.
    const size_t start = masked_.is_template() ? skip_blanks(0) : 0;
    const size_t end = word_end(start);
    if (end == text_.size() || !equal_ignoring_case(text_.substr(start, end - start), "include")) return std::nullopt;
    return skip_blanks(end);
  }

  void read_include(size_t path_start, Line& line) const {
    const size_t path_end = word_end(path_start);
    line.include = {original(path_start, path_end), line.span};
    if (path_end < text_.size()) line.error = {"Include takes one path, with no quotes or blanks", line.span};
  }

  void read_pairs(Line& line) const {
    size_t at = skip_blanks(0);
    while (at < text_.size()) {
      at = skip_blanks(read_pair(at, line));
      if (line.error.value.empty()) continue;
      if (contains(text_, no_break_space)) {
        line.error.value = "a no-break space is no blank to Slurm; replace it with a plain one";
      }
      return;
    }
  }

  size_t skip_blanks(size_t at) const {
    while (at < text_.size() && is_blank(text_[at])) ++at;
    return at;
  }
  size_t word_end(size_t at) const {
    while (at < text_.size() && !is_blank(text_[at])) ++at;
    return at;
  }
  Span span(size_t begin, size_t end) const {
    return excerpt_.span(joined_.offsets[std::min(begin, end - 1)], joined_.offsets[end - 1] + 1);
  }
  std::string original(size_t begin, size_t end) const {
    std::string part;
    for (size_t at = begin; at < end; ++at) part += excerpt_.text()[joined_.offsets[at]];
    return part;
  }

  /// Adds the `Key=value` at `start` to the line, or notes why it is none. Gives the offset after what it read.
  size_t read_pair(size_t start, Line& line) const {
    size_t at = start;
    while (at < text_.size() && (is_word(text_[at]) || text_[at] == '.')) ++at;
    const std::string_view key = text_.substr(start, at - start);
    Pair pair{.key = lower(key), .written_key = std::string(key), .value = ""};
    at = skip_blanks(at);
    if (is_one_of(text_.substr(at, 2), {"+=", "-=", "*=", "/="})) {
      pair.sign = text_[at];
      ++at;
    }
    if (key.empty() || !text_.substr(at).starts_with('=')) return read_stray_word(start, line);

    const size_t value_start = skip_blanks(at + 1);
    pair.spaced = value_start > at + 1;
    if (value_start == text_.size()) {
      line.error = {format("`{}=` has no value", pair.written_key), span(start, at + 1)};
      return value_start;
    }
    const std::optional<size_t> quote = closing_quote(value_start);
    const size_t end = quote ? *quote + 1 : word_end(value_start);
    pair.value = quote ? original(value_start + 1, *quote) : original(value_start, end);
    pair.unknown = has(text_.substr(value_start, end - value_start), placeholder_mark);
    pair.conditional = masked_.is_template() && masked_.conditional[joined_.offsets[start]];

    const size_t last = end_of_branches(end);
    const bool starts_in_branch = is_blanked(value_start - 1);
    if (last > end || starts_in_branch) {
      // The first branch is no likelier than the others.
      if (starts_in_branch) pair.value.clear();
      pair.value += branches_as_placeholder(starts_in_branch ? value_start : end, last);
      pair.unknown = true;
      pair.spaced = false;
    }
    pair.span = span(start, last);
    pair.value_span = span(value_start, last);
    line.pairs.push_back(std::move(pair));
    return last;
  }

  /// In braces and without commas, so that it is one unknown item of a list.
  std::string branches_as_placeholder(size_t begin, size_t end) const {
    return "{" + replace_all(original(begin, end), ",", ";") + "}";
  }

  bool is_blanked(size_t at) const { return masked_.is_template() && masked_.blanked[joined_.offsets[at]]; }

  /// A value that ends at `end` goes on if a tag follows it at once, and then more text that is no pair.
  size_t end_of_branches(size_t end) const {
    while (true) {
      size_t next = end;
      while (next < text_.size() && is_blanked(next)) ++next;
      const std::string_view word = text_.substr(next, word_end(next) - next);
      const bool is_pair = contains(word, "=") && all_of(before(word, "="), is_word);
      if (next == end || word.empty() || is_pair) return end;
      end = next + word.size();
    }
  }

  /// Nothing unless the value starts with a double quote, and the next one ends a word.
  std::optional<size_t> closing_quote(size_t value_start) const {
    if (text_[value_start] != '"') return std::nullopt;
    const size_t quote = text_.find('"', value_start + 1);
    if (quote == std::string::npos || word_end(quote) != quote + 1) return std::nullopt;
    return quote;
  }

  /// A word that is no pair is an error, except in a template, where it may stand for more pairs.
  size_t read_stray_word(size_t start, Line& line) const {
    const size_t end = word_end(start);
    if (masked_.is_template()) {
      line.is_open = true;
      return end;
    }
    const std::string word = original(start, std::min(end, start + longest_quoted_word));
    if (equal_ignoring_case(word, "include")) {
      line.error = {"Include must start in the first column", span(start, end)};
      return end;
    }
    const char* hint = line.pairs.empty() ? "" : "; a value cannot hold blanks unless it is in double quotes";
    line.error = {format("`{}` is no Key=value pair{}", word, hint), span(start, end)};
    return end;
  }

  const Excerpt& excerpt_;
  const Masked& masked_;
  const Joined& joined_;
  std::string_view text_;
};

}  // namespace

void report_refusal(Unread code, Span span, const std::string& cause, Diagnostics& diagnostics) {
  const bool is_slurms_refusal = code != Unread::limit;
  diagnostics.problem(code, span, is_slurms_refusal ? "Slurm refuses this line: " + cause : cause);
}

Text read_text(const Excerpt& excerpt) {
  if (excerpt.text().size() > limits::document_bytes) {
    const Span start = excerpt.span(0, 1);
    const Line refused{.span = start, .error = {limits::document_too_large, start}, .error_code = Unread::limit};
    return {.lines = {refused}};
  }
  const Masked masked = mask_template(excerpt.text());
  Text text{.is_template = masked.is_template()};
  Joined joined;
  for (size_t offset = 0; offset < masked.text.size();) {
    const std::string_view line = before(std::string_view(masked.text).substr(offset), "\n");
    const bool continues = add_physical_line(line, offset, joined);
    offset += line.size() + 1;
    if (continues && offset < masked.text.size()) continue;
    if (!trim(joined.text).empty()) text.lines.push_back(LineReader(excerpt, masked, joined).read());
    joined = {};
  }
  return text;
}

}  // namespace gpulint::slurm
