// The line grammar that slurm.conf, gres.conf, cgroup.conf and job_container.conf share.
#pragma once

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
};

struct Line {
  Span span;
  std::vector<Pair> pairs{};
  Located<std::string> include{};
  /// Why Slurm would refuse it; empty if it would not.
  Located<std::string> error{};
  /// A `#` inside quotes, at which Slurm starts a comment.
  Span cut_quote{};
  /// A placeholder stands where more pairs may come.
  bool is_open = false;
};

struct Text {
  std::vector<Line> lines{};
  bool is_template = false;
};

Text read_text(const Excerpt& excerpt);

/// Stands for each byte of a placeholder in masked text.
constexpr char placeholder_mark = '\x01';

/// A template with its tags blanked and its placeholders marked, byte for byte as long as the original.
struct Masked {
  std::string text;
  /// For each byte, whether it lies inside a branch or a loop. Empty if the text is no template.
  std::vector<bool> conditional{};
};

Masked mask_template(std::string_view text);

}  // namespace gpulint::slurm
