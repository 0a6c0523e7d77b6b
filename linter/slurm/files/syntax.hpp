// The line grammar that slurm.conf, gres.conf, cgroup.conf and job_container.conf share.
#pragma once

#include "source/diagnostics.hpp"
#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint::slurm {

struct Pair {
  /// In lower case, and as written.
  std::string key;
  std::string written_key;
  std::string value;
  Span span{};
  Span value_span{};
  /// The `+` of `+=`, which Slurm reads and ignores; 0 if there is none.
  char sign = 0;
  /// Blanks follow the `=`, so that an empty value would take the next pair for its own.
  bool spaced = false;
  /// It holds a placeholder, or a template gives it several values.
  bool unknown = false;
  /// It stands in a branch or a loop of a template.
  bool conditional = false;
  /// It comes from a DEFAULT line.
  bool inherited = false;

  /// Whether a template leaves open what it says, or whether it is there at all.
  bool is_templated() const { return unknown || conditional; }
};

/// The first pair with this key; null if there is none.
inline const Pair* find_pair(const std::vector<Pair>& pairs, std::string_view key) {
  return first_where(pairs, [&](const Pair& each) { return each.key == key; });
}

struct Line {
  Span span;
  std::vector<Pair> pairs{};
  Located<std::string> include{};
  /// Why Slurm would refuse it; empty if it would not.
  Located<std::string> error{};
  Unread error_code = Unread::syntax;
  /// A `#` inside quotes, at which Slurm starts a comment.
  Span cut_quote{};
  /// A placeholder stands where more pairs may come.
  bool is_open = false;
  /// It comes from a snapshot that shows only some of its pairs.
  bool is_partial = false;

  /// The key of its first pair, which tells what the line is; empty if it has no pairs.
  std::string_view key() const { return pairs.empty() ? std::string_view() : std::string_view(pairs[0].key); }
  bool is_include() const { return !include.value.empty(); }
};

struct Text {
  std::vector<Line> lines{};
  bool is_template = false;

  /// Pastes more text below this one.
  void add(const Text& more) {
    append(lines, more.lines);
    if (more.is_template) is_template = true;
  }
};

/// Never throws: a line that Slurm would refuse carries its error, and the pairs before it.
Text read_text(const Excerpt& excerpt);

/// Reports a line with which Slurm would not start, or which is past one of gpulint's own limits.
void report_refusal(Unread code, Span span, const std::string& cause, Diagnostics& diagnostics);

/// Stands for each byte of a placeholder in masked text.
constexpr char placeholder_mark = '\x01';

/// A template with its tags blanked and its placeholders marked, byte for byte as long as the original.
struct Masked {
  std::string text;
  /// For each byte, whether it lies inside a branch or a loop. Empty if the text is no template.
  std::vector<bool> conditional{};
  /// For each byte, whether it is a blank that stands for part of a tag.
  std::vector<bool> blanked{};

  bool is_template() const { return !conditional.empty(); }
};

Masked mask_template(std::string_view text);
/// Whether it holds a character with which a placeholder starts.
bool has_placeholder_sign(std::string_view text);

}  // namespace gpulint::slurm
