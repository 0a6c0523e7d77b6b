#include "report/escape.hpp"

namespace gpulint::report {

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&#39;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += markup_text({&c, 1});
      continue;
    }
    if (has(std::string_view("\\`*_[]|~#!$"), c)) escaped += '\\';
    escaped += c;
    // A zero-width space after these keeps GitHub from making a mention or a link.
    if (c == '@' || escaped.ends_with("://") || escaped.ends_with("www")) escaped += "&#8203;";
  }
  return escaped;
}

std::string terminal_text(std::string_view text) {
  std::string safe = printable(text);
  // GitHub's runner, Azure Pipelines and TeamCity obey `##[`, `##vso[` and `##teamcity[` anywhere in a line.
  for (size_t at = safe.find("##"); at != std::string::npos; at = safe.find("##", at + 1)) {
    size_t end = at + 2;
    while (end < safe.size() && is_letter(safe[end])) ++end;
    if (safe[end] == '[') safe.insert(at + 2, " ");
  }
  if (trim(safe).starts_with("::")) safe.replace(safe.find("::"), 2, ": :");
  return safe;
}

}  // namespace gpulint::report
