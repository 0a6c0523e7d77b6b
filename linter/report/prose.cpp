#include "report/prose.hpp"

#include "source/path.hpp"

namespace gpulint::report {

std::string file_and_line(std::string_view path, int line, std::string_view base) {
  return format("{}:{}", relative_path(path, base), std::max(1, line));
}

Strings supporting_lines(const Finding& finding, std::string_view base) {
  Strings lines;
  for (const Related& link : finding.related) {
    lines.push_back(format("{}: {}", file_and_line(link.location.path, link.location.line, base), link.message));
  }
  for (const std::string& assumption : finding.assumptions()) {
    lines.push_back(format("{}: {}", name_of(finding.confidence), assumption));
  }
  if (!finding.help.empty()) lines.push_back("help: " + finding.help);
  return lines;
}

std::string severity_tally(const std::vector<Finding>& findings) {
  Strings parts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const auto count = std::ranges::count(findings, severity, &Finding::severity);
    if (count > 0) parts.push_back(counted(static_cast<size_t>(count), name_of(severity)));
  }
  return prose_list(parts);
}

std::string shortened(std::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  size_t end = most - 3;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return std::string(text.substr(0, end)) + "...";
}

std::string double_quoted(std::string_view text) {
  std::string written = "\"";
  while (!text.empty()) {
    const auto [code, length] = first_code_point(text);
    if (code == '"' || code == '\\') written += '\\';
    if (code >= ' ' && code <= '~') {
      written += text[0];
    } else {
      written += code > 0xFFFF ? format("\\U{:08x}", uint32_t{code}) : format("\\u{:04x}", uint32_t{code});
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
