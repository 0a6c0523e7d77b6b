#include "slurm/files/syntax.hpp"

#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::slurm {
namespace {

/// A logical line, with comments and escapes gone, and the offset in the excerpt of each of its bytes.
struct Joined {
  std::string text;
  std::vector<uint32_t> offsets;
  size_t cut_quote = std::string::npos;
};

/// A comment starts at a `#` with an even number of backslashes before it, even inside quotes.
size_t comment_start(std::string_view line) {
  for (size_t at = 0; at < line.size(); at += line[at] == '\\' ? 2 : 1) {
    if (line[at] == '#') return at;
  }
  return line.size();
}

/// Adds one physical line, and says whether the next continues it.
bool add_physical_line(std::string_view line, size_t offset, Joined& joined) {
  const size_t comment = comment_start(line);
  std::string_view kept = line.substr(0, comment);
  if (std::count(kept.begin(), kept.end(), '"') % 2 == 1 && contains(line.substr(comment), "\""))
    joined.cut_quote = offset + comment;
  while (!kept.empty() && is_blank(kept.back())) kept.remove_suffix(1);
  for (size_t at = 0; at < kept.size(); ++at) {
    if (kept[at] == '\\' && ++at == kept.size()) return true;
    joined.text += kept[at];
    joined.offsets.push_back(static_cast<uint32_t>(offset + at));
  }
  return false;
}

class LineReader {
 public:
  LineReader(const Excerpt& excerpt, const Masked& masked, const Joined& joined)
      : excerpt_(excerpt), masked_(masked), joined_(joined), text_(joined.text) {}

  Line read() {
    Line line{span(skip_blanks(0), text_.size())};
    if (joined_.cut_quote != std::string::npos)
      line.cut_quote = excerpt_.span(joined_.cut_quote, joined_.cut_quote + 1);
    constexpr std::string_view word = "include";
    const size_t first = masked_.conditional.empty() ? 0 : skip_blanks(0);
    if (equal_ignoring_case(text_.substr(first, word.size()), word) && text_.size() > first + word.size() &&
        is_blank(text_[first + word.size()])) {
      const size_t start = skip_blanks(first + word.size());
      line.include = {original(start, word_end(start)), line.span};
      if (word_end(start) < text_.size()) line.error = {"Include takes one path, with no quotes or blanks", line.span};
      return line;
    }
    for (size_t at = skip_blanks(0); at < text_.size() && line.error.value.empty(); at = skip_blanks(at))
      at = read_pair(at, line);
    if (!line.error.value.empty() && contains(text_, "\xC2\xA0"))
      line.error.value = "a no-break space is no blank to Slurm; replace it with a plain one";
    return line;
  }

 private:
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

  size_t read_pair(size_t start, Line& line) const {
    size_t at = start;
    while (at < text_.size() && (is_word(text_[at]) || text_[at] == '.')) ++at;
    Pair pair{lower(text_.substr(start, at - start)), std::string(text_.substr(start, at - start)), ""};
    at = skip_blanks(at);
    if (at + 1 < text_.size() && has(std::string_view("+-*/"), text_[at]) && text_[at + 1] == '=')
      pair.sign = text_[at++];
    if (pair.key.empty() || at == text_.size() || text_[at] != '=') return leftover(start, line);
    const size_t value_start = skip_blanks(at + 1);
    pair.spaced = value_start > at + 1;
    if (value_start == text_.size()) {
      line.error = {format("`{}=` has no value", pair.written_key), span(start, at + 1)};
      return value_start;
    }
    const size_t quote = text_[value_start] == '"' ? text_.find('"', value_start + 1) : std::string::npos;
    const bool quoted = quote != std::string::npos && word_end(quote) == quote + 1;
    const size_t end = quoted ? quote + 1 : word_end(value_start);
    pair.value = quoted ? original(value_start + 1, quote) : original(value_start, end);
    pair.unknown = has(text_.substr(value_start, end - value_start), placeholder_mark);
    pair.conditional = !masked_.conditional.empty() && masked_.conditional[joined_.offsets[start]];
    pair.span = span(start, end);
    pair.value_span = span(value_start, end);
    line.pairs.push_back(std::move(pair));
    return end;
  }

  size_t leftover(size_t start, Line& line) const {
    const std::string word = original(start, std::min(word_end(start), start + 60));
    if (!masked_.conditional.empty()) {
      line.is_open = true;
    } else if (equal_ignoring_case(word, "include")) {
      line.error = {"Include must start in the first column", span(start, word_end(start))};
    } else {
      line.error = {format("`{}` is no Key=value pair{}", word,
                           line.pairs.empty() ? "" : "; a value cannot hold blanks unless it is in double quotes"),
                    span(start, word_end(start))};
    }
    return word_end(start);
  }

  const Excerpt& excerpt_;
  const Masked& masked_;
  const Joined& joined_;
  std::string_view text_;
};

}  // namespace

Text read_text(const Excerpt& excerpt) {
  if (excerpt.text().size() > limits::document_bytes)
    return {{{.span = excerpt.span(0, 1), .error = {limits::document_too_large, excerpt.span(0, 1)}}}};
  const Masked masked = mask_template(excerpt.text());
  Text text{.is_template = !masked.conditional.empty()};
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
