#include "deploy/streams.hpp"

#include <array>

#include "source/glob.hpp"

namespace gpulint::deploy {
namespace {

/// The offset of the first line at or after `from` that starts with `start`; npos if there is none.
size_t line_starting(std::string_view text, std::string_view start, size_t from = 0) {
  if (from == 0 && text.starts_with(start)) return 0;
  const size_t line_end = search(text, std::string("\n").append(start), from == 0 ? 0 : from - 1);
  return line_end == std::string::npos ? line_end : line_end + 1;
}

bool has_line_starting(std::string_view text, std::string_view start) {
  return line_starting(text, start) != std::string::npos;
}

bool is_helm_warning(std::string_view line) {
  constexpr std::array starts{"WARNING:", "warning:", "level=", "time=", "Pulled: ", "Digest: "};
  // Helm 3 starts a log line with the name of its source file, and at times with the date. The Kubernetes client's
  // start with a level and the day.
  const std::string_view word = before(line, " ");
  return any_of(starts, [&](const char* start) { return line.starts_with(start); }) ||
         glob_match("[a-z]*.go:[0-9]*:", word) || glob_match("20[0-9][0-9]/*/*", word) ||
         glob_match("[IW][01][0-9][0-3][0-9]", word);
}

std::string_view without_last_warnings(std::string_view text) {
  while (!text.empty()) {
    const std::string_view rest = text.substr(0, text.find_last_not_of('\n') + 1);
    const std::string_view line = after_last(rest, '\n');
    if (!is_helm_warning(line)) break;
    text = rest.substr(0, rest.size() - line.size());
  }
  return text;
}

constexpr std::string_view first_manifest = "---\n# Source: ";

bool has_release_header(std::string_view text) {
  const std::string_view head = before(text, first_manifest);
  return has_line_starting(head, "NAME: ") && has_line_starting(head, "STATUS: ");
}

/// Where a release's header, the title of its manifests or its notes begin; npos if none does.
size_t start_of_release_talk(std::string_view text) {
  return std::min({line_starting(text, "NAME: "), line_starting(text, "MANIFEST:\n"), line_starting(text, "NOTES:\n")});
}

bool is_whole_manifest(const yaml::Piece& piece) {
  if (piece.json) return contains(piece.text, "\"apiVersion\"");
  return has_line_starting(piece.text, "apiVersion:") && has_only_plain_keys(piece.text);
}

}  // namespace

/// helm starts each manifest with a `# Source:` comment. Its talk comes before the first, and in a release also runs
/// from a title such as `NOTES:` to the next manifest, whatever separators it holds. A document that is a manifest and
/// nothing else ends the talk too, since it may have been joined on.
std::vector<std::string_view> drop_helm_chatter(std::string_view text, std::vector<yaml::Piece>& pieces) {
  std::vector<std::string_view> dropped;
  if (!contains(text, first_manifest)) return dropped;
  const bool is_release = has_release_header(text);
  bool is_talking = !pieces.empty() && !pieces[0].json && !contains(pieces[0].text, "apiVersion");
  for (yaml::Piece& piece : pieces) {
    const bool is_later = &piece != pieces.data();
    if (piece.text.starts_with("# Source: ") || is_whole_manifest(piece) || (is_later && !is_release)) {
      is_talking = false;
    }
    size_t end = is_release ? start_of_release_talk(piece.text) : std::string::npos;
    if (is_talking) end = 0;
    if (end == std::string::npos) {
      if (!piece.json) piece.text = without_last_warnings(piece.text);
      continue;
    }
    is_talking = true;
    dropped.push_back(piece.text.substr(end));
    piece.text = without_last_warnings(piece.text.substr(0, end));
  }
  std::erase_if(pieces, [](const yaml::Piece& piece) { return trim(piece.text).empty(); });
  return dropped;
}

std::string_view helm_error_in(std::string_view text) {
  const size_t at = line_starting(text, "Error: ");
  return at == std::string::npos ? std::string_view() : before(text.substr(at), "\n");
}

std::string_view helm_header_namespace(std::string_view text) {
  if (trim(text).starts_with('{')) return {};
  const size_t at = line_starting(text.substr(0, search(text, "\n---")), "NAMESPACE: ");
  if (at == std::string::npos || !has_release_header(text)) return {};
  // With several releases in one stream, the first header does not speak for all.
  if (line_starting(text, "NAMESPACE: ", at + 1) != std::string::npos) return {};
  const std::string_view name = trim(before(after(text.substr(at), ": "), "\n"));
  return name == "default" ? std::string_view() : name;
}

/// Each object starts at whichever of `apiVersion` and `kind` the first one starts with.
std::vector<yaml::Piece> split_appended(const yaml::Piece& piece) {
  const std::string_view text = piece.text;
  const auto is_repeated = [&](std::string_view key) {
    const size_t first = line_starting(text, key);
    return first != std::string::npos && line_starting(text, key, first + 1) != std::string::npos;
  };
  if (piece.json || !is_repeated("apiVersion:") || (!is_repeated("kind:") && !holds_list(text))) return {};
  const char* opening = line_starting(text, "kind:") < line_starting(text, "apiVersion:") ? "kind:" : "apiVersion:";
  std::vector<yaml::Piece> pieces;
  size_t begin = 0;
  for (size_t at = line_starting(text, opening); at != std::string::npos;) {
    at = line_starting(text, opening, at + 1);
    pieces.push_back({.text = text.substr(begin, at - begin)});
    begin = at;
  }
  return pieces.size() > 1 ? pieces : std::vector<yaml::Piece>();
}

bool has_only_plain_keys(std::string_view text) {
  bool has_key = false;
  for (size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    if (has_key && (text[at] == ' ' || text[at] == '-')) continue;
    const std::string_view line = text.substr(at, end - at);
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    if (!contains(line, ":") || !all_of(before(line, ":"), is_word)) return false;
    has_key = true;
  }
  return true;
}

bool holds_list(std::string_view text) {
  constexpr size_t json_head = 200;
  const std::string_view head = text.substr(0, json_head);
  if (trim(head).starts_with('{')) return contains(head, "\"items\"") && contains(head, "\"apiVersion\"");
  return has_line_starting(text, "items:") && has_line_starting(text, "apiVersion: v1");
}

bool is_start_of_list(std::string_view text) {
  constexpr std::string_view yaml_start = "apiVersion:v1items";
  constexpr std::string_view json_start = R"({"apiVersion":"v1","items)";
  constexpr size_t longest_with_blanks = 64;
  if (text.size() > longest_with_blanks || !contains(text, "apiVersion")) return false;
  std::string written(text);
  std::erase_if(written, is_blank);
  return yaml_start.starts_with(written) || json_start.starts_with(written);
}

}  // namespace gpulint::deploy
