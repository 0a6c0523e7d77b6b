#include "shell/mig_commands.hpp"

namespace gpulint::shell {
namespace {

/// The profiles of `9,3g.20gb,MIG 1g.5gb:0`; nothing if one of them is not plain.
catalog::MigCut read_profile_list(std::string_view list) {
  catalog::MigCut cut;
  for (const std::string& item : split(list, ",")) {
    // A placement may follow the colon.
    const std::string id(before(item, ":"));
    const std::string profile = parse_integer(id) ? id : catalog::mig_profile_in(item);
    if (profile.empty() || contains(item, "$")) return {};
    catalog::add_instances(cut, profile, 1);
  }
  return cut;
}

/// The start of the command that holds `offset`, which may be some continued lines above.
size_t command_start(std::string_view text, size_t offset) {
  constexpr size_t longest = 2000;
  size_t start = offset;
  for (; start > 0 && offset - start < longest; --start) {
    const std::string_view above = text.substr(0, start);
    if (above.ends_with('\n') && !above.ends_with("\\\n")) break;
  }
  return start;
}

/// Whether the flag at `offset` is given to an nvidia-smi that is run, and not one in a comment or an `echo`.
bool is_given_to_nvidia_smi(std::string_view text, size_t offset) {
  const size_t start = command_start(text, offset);
  const std::string_view lead = text.substr(start, offset - start);
  if (!contains(lead, "nvidia-smi") || lead.starts_with('#')) return false;
  return !contains_any(lead, {"# ", " #", "\t#", "echo "});
}

/// The value after a flag that ends at `offset`, without its quotes; empty if there is none.
std::string_view flag_value(std::string_view text, size_t offset) {
  const size_t first = text.find_first_not_of(" \t=\\\n\"'", offset);
  if (first == std::string::npos) return {};
  const bool quoted = text[first - 1] == '"' || text[first - 1] == '\'';
  const size_t end = text.find_first_of(quoted ? "\"'\n" : " \t\n;&|)\"'\\", first);
  return text.substr(first, end - first);
}

}  // namespace

std::vector<MigLayout> read_mig_commands(const SourceFile& file) {
  const std::string_view text = file.text;
  std::vector<MigLayout> layouts;
  for (const std::string_view flag : {"-cgi", "--create-gpu-instance"}) {
    for (size_t at = search(text, flag); at != std::string::npos; at = search(text, flag, at + 1)) {
      if (!is_given_to_nvidia_smi(text, at)) continue;
      const std::string_view list = flag_value(text, at + flag.size());
      if (catalog::MigCut cut = read_profile_list(list); !cut.empty()) {
        layouts.push_back({"Command/nvidia-smi", std::string(list), Excerpt(file).span(list), std::move(cut)});
      }
    }
  }
  return layouts;
}

}  // namespace gpulint::shell
