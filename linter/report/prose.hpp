// Wording that several formats share. Nothing here is escaped: each format does that its own way.
#pragma once

#include "report/formats.hpp"

namespace gpulint::report {

/// The first items, up to `most` of them.
template <typename Item>
std::span<const Item> at_most(size_t most, const std::vector<Item>& items) {
  return std::span(items).first(std::min(items.size(), most));
}

/// `file:line`, with the file as seen from `base`.
std::string file_and_line(std::string_view path, int line, std::string_view base);

/// The doubt's text, and then ` (file:line)` if a line raises it.
std::string doubt_with_place(const OpenDoubt& doubt, std::string_view base);

/// `file:line  words` for each, once, with the words in one column.
Strings cited_lines(std::span<const Evidence> links, std::string_view base);

/// What follows a finding's message, a line each: its proof, what it assumes, and the fix.
Strings supporting_lines(const Finding& finding, std::string_view base);

/// "2 errors", "1 note": one for each severity that occurs, the worst first.
Strings severity_counts(const std::vector<Finding>& findings);
/// "2 errors and 1 note"; empty if there is no finding.
std::string severity_tally(const std::vector<Finding>& findings);

/// "prod (kubernetes)".
std::string cluster_label(const Cluster& cluster);
Strings mechanism_names(const std::vector<Mechanism>& mechanisms);
/// "a node", "a GPU through MPS".
std::string shared_thing(Mechanism mechanism);
/// "nvidia.com/gpu x8 (mps)".
std::string offer_in_brief(const Offer& offer);

/// At most `most` bytes of the text, ending in "..." if it was cut. No character is split.
std::string shortened(std::string_view text, size_t most);

/// A string in double quotes, of printable ASCII only, which YAML and PromQL both read back as the text.
std::string double_quoted(std::string_view text);

/// An RE2 pattern that matches just this text.
std::string literal_pattern(std::string_view text);

}  // namespace gpulint::report
