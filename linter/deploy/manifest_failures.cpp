// Decides what a file that does not parse is: a problem, a template, or nothing to do with us.
#include "deploy/manifest.hpp"
#include "deploy/streams.hpp"
#include "objects/signs.hpp"

namespace gpulint::deploy {
namespace {

bool states_key(std::string_view text, std::string_view key) {
  constexpr size_t searched_by_line = size_t{1} << 20U;
  const auto starts_with_key = [&](std::string_view line) {
    return line.starts_with(key) && trim(line.substr(key.size())).starts_with(':');
  };
  return any_of(lines_of(text.substr(0, searched_by_line)), starts_with_key) ||
         contains_any(text, {format("\"{}\":", key), format("\n{}:", key)});
}

/// Valid manifests hold `{{` too, inside strings. A template has it, or its like, where YAML cannot.
bool has_template_syntax(std::string_view text) {
  return any_of(lines_of(text), [](std::string_view line) {
    line = trim(line);
    if (line.starts_with("- ")) line = trim(line.substr(2));
    const auto opens = [](std::string_view part) {
      return part.starts_with("{{") || part.starts_with("{%") || part.starts_with("<%") || part.starts_with("%{") ||
             part.starts_with("#@");
    };
    return opens(line) || opens(trim(after(line, ": "))) || (line.starts_with("${") && !contains(line, ": "));
  });
}

/// Whether a List is as kubectl prints it: with uids, with its `metadata` after its items and kind, or cut before
/// those.
bool is_printed_list(std::string_view text) {
  const std::string_view tail = after(text, "\nkind: List\n");
  return contains(text, " uid: ") || !states_key(text, "kind") || (!trim(tail).empty() && !contains(tail, "items:"));
}

/// A dump has templates inside its strings, which must not make damage to it pass for a placeholder.
bool is_template(std::string_view text) {
  return !(holds_list(text) && is_printed_list(text)) && has_template_syntax(text);
}

}  // namespace

void Manifest::report(bool is_ours, Diagnostics& diagnostics) const {
  if (failures.empty()) return;
  const std::string_view text = file->text;
  // So few words could also start something that is no dump.
  if (!is_ours && is_start_of_list(text)) {
    diagnostics.skip_file(failures[0].code, failures[0].span, failures[0].what()).bearing = Bearing::unseen;
    return;
  }
  const bool is_dump = holds_list(text);
  const bool is_manifest = is_dump || (states_key(text, "apiVersion") && states_key(text, "kind"));
  // What a damaged dump lacks could be anything.
  const bool can_bear = named || is_dump || (is_manifest || is_ours ? find_any_sign(text) : find_setting_sign(text));
  const auto skip = [&](Unread code, Span span, std::string message) -> Diagnostic& {
    Diagnostic& entry = diagnostics.skip_file(code, span, std::move(message));
    if (!can_bear) entry.bearing = Bearing::none;
    return entry;
  };
  if (failures[0].code != Unread::limit && is_template(text)) {
    if (is_manifest || is_ours || can_bear) {
      Diagnostic& entry =
          skip(Unread::unfilled_template, failures[0].span, "this is a template; render it, and check the result");
      // A placeholder may stand for the very name of the GPU resource.
      if (is_manifest && find_sign(text, {Sign::gpu_word})) entry.bearing = Bearing::shown;
    }
  } else if (is_ours || (is_manifest && can_bear)) {
    for (const InputError& failure : failures) diagnostics.problem(failure);
  } else if (is_manifest) {
    skip(failures[0].code, failures[0].span, failures[0].what());
  } else if (can_bear) {
    skip(failures[0].code, failures[0].span, format("this is not valid YAML: {}", failures[0].what()));
  }
}

}  // namespace gpulint::deploy
