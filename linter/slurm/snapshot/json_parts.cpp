#include "slurm/snapshot/json_parts.hpp"

#include "source/text.hpp"

namespace gpulint::slurm {
namespace {

/// The offset of the quote that ends the string at `start`, or the size.
size_t json_string_end(std::string_view text, size_t start) {
  for (size_t at = start + 1; at < text.size(); ++at) {
    if (text[at] == '"') return at;
    if (text[at] == '\\') ++at;
  }
  return text.size();
}

void add_json_part(std::string_view member, bool has_key, bool is_closed, JsonParts& found) {
  member = trim(member);
  if (member.empty()) return;
  JsonPart part{.member = member, .value = member, .is_closed = is_closed};
  if (has_key) {
    const size_t key_end = json_string_end(member, 0);
    part.key = member.substr(1, key_end - 1);
    part.value = trim(after(member.substr(key_end), ":"));
  }
  if (!part.value.empty()) found.parts.push_back(part);
}

}  // namespace

JsonParts json_parts(std::string_view text) {
  JsonParts found;
  const bool has_keys = text.starts_with('{');
  if (!has_keys && !text.starts_with('[')) return found;
  size_t start = 1;
  size_t depth = 0;
  for (size_t at = 1; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      at = json_string_end(text, at);
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == ',' && depth == 0) {
      add_json_part(text.substr(start, at - start), has_keys, /*is_closed=*/true, found);
      start = at + 1;
    } else if ((c == '}' || c == ']') && depth > 0) {
      --depth;
    } else if (c == '}' || c == ']') {
      add_json_part(text.substr(start, at - start), has_keys, /*is_closed=*/true, found);
      found.is_closed = true;
      found.rest = trim(text.substr(at + 1));
      return found;
    }
  }
  add_json_part(text.substr(start), has_keys, /*is_closed=*/false, found);
  return found;
}

}  // namespace gpulint::slurm
