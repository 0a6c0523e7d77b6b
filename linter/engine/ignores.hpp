// `# gpulint: ignore[RULE, ...] reason` comments.
#pragma once

#include "source/span.hpp"
#include "source/text.hpp"

namespace gpulint {

/// For one rule.
struct InlineIgnore {
  std::string rule;
  std::string reason;
  Span span;
  /// The lines that it covers: its own and, if it stands alone, the next that is not another such comment.
  int first_line;
  int last_line;
};

std::vector<InlineIgnore> read_ignores(const SourceFile& file);

}  // namespace gpulint
