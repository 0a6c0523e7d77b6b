#include "report/prose.hpp"

#include "source/path.hpp"

namespace gpulint::report {
namespace {

/// In UTF-8, every byte of a character but the first is 10xxxxxx.
bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

std::string file_and_line(std::string_view path, int line, std::string_view base) {
  return format("{}:{}", relative_path(path, base), std::max(1, line));
}

std::string doubt_with_place(const OpenDoubt& doubt, std::string_view base) {
  if (doubt.location.path.empty()) return doubt.text;
  return format("{} ({})", doubt.text, file_and_line(doubt.location.path, doubt.location.line, base));
}

Strings cited_lines(std::span<const Evidence> links, std::string_view base) {
  std::vector<std::pair<std::string, std::string>> rows;
  size_t width = 0;
  for (const Evidence& link : links) {
    if (!link) continue;
    const Location location = locate(link.span);
    add_once(rows, {link.span ? file_and_line(location.path, location.line, base) : "(not in the input)", link.text});
    width = std::max(width, count_code_points(rows.back().first));
  }
  Strings lines;
  for (const auto& [place, words] : rows) {
    lines.push_back(format("{}{}  {}", place, std::string(width - count_code_points(place), ' '), words));
  }
  return lines;
}

Strings supporting_lines(const Finding& finding, std::string_view base) {
  Strings lines;
  for (const Related& link : finding.related) {
    lines.push_back(format("{}: {}", file_and_line(link.location.path, link.location.line, base), link.message));
  }
  for (const OpenDoubt& doubt : finding.doubts) {
    lines.push_back(format("{}: {}", name_of(finding.confidence), doubt_with_place(doubt, base)));
  }
  if (!finding.help.empty()) lines.push_back("help: " + finding.help);
  return lines;
}

Strings severity_counts(const std::vector<Finding>& findings) {
  Strings parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const auto count = std::ranges::count(findings, severity, &Finding::severity);
    if (count > 0) parts.push_back(counted(static_cast<size_t>(count), name_of(severity)));
  }
  return parts;
}

std::string severity_tally(const std::vector<Finding>& findings) { return prose_list(severity_counts(findings)); }

std::string cluster_label(const Cluster& cluster) {
  return format("{} ({})", cluster.name, name_of(cluster.scheduler));
}

Strings mechanism_names(const std::vector<Mechanism>& mechanisms) {
  Strings names;
  for (const Mechanism mechanism : mechanisms) add_once(names, std::string(name_of(mechanism)));
  return names;
}

std::string shared_thing(Mechanism mechanism) {
  if (mechanism == Mechanism::unmanaged) return "any GPU of a node, past the scheduler";
  return mechanism == Mechanism::whole ? "a node" : format("a GPU through {}", in_words(mechanism));
}

std::string offer_in_brief(const Offer& offer) {
  const std::string count = offer.count ? format(" x{}", *offer.count) : "";
  const std::string division = offer.is_presumed ? "presumed whole" : join(mechanism_names(offer.mechanisms()), " + ");
  return format("{}{} ({})", offer.resource, count, division);
}

std::string shortened(std::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  constexpr std::string_view ellipsis = "...";
  size_t end = most - ellipsis.size();
  while (end > 0 && continues_character(text[end])) --end;
  return std::string(text.substr(0, end)).append(ellipsis);
}

std::string double_quoted(std::string_view text) {
  constexpr char32_t largest_in_four_digits = 0xFFFF;
  std::string written = "\"";
  while (!text.empty()) {
    const auto [code, length] = first_code_point(text);
    if (code == '"' || code == '\\') written += '\\';
    if (code >= ' ' && code <= '~') {
      written += text[0];
    } else if (code <= largest_in_four_digits) {
      written += format("\\u{:04x}", uint32_t{code});
    } else {
      written += format("\\U{:08x}", uint32_t{code});
    }
    text.remove_prefix(length);
  }
  return written + '"';
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (has(std::string_view("\\.+*?()|[]{}^$"), c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace gpulint::report
