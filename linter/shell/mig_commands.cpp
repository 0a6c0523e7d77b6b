#include "shell/mig_commands.hpp"

namespace gpulint::shell {
namespace {

/// The profiles of `9,3g.20gb,MIG 1g.5gb:0`; nothing if one of them is not plain.
catalog::MigCut read_profile_list(std::string_view list) {
  catalog::MigCut cut;
  for (const std::string& item : split(list, ",")) {
    const std::string profile =
        parse_integer(before(item, ":")) ? std::string(before(item, ":")) : catalog::mig_profile_in(item);
    if (profile.empty() || contains(item, "$")) return {};
    catalog::MigInstances* same =
        first_where(cut, [&](const catalog::MigInstances& each) { return each.profile == profile; });
    ++(same != nullptr ? *same : cut.emplace_back(catalog::MigInstances{profile, 0})).count;
  }
  return cut;
}

/// The start of the command that holds `offset`, which may be some continued lines above.
size_t command_start(std::string_view text, size_t offset) {
  constexpr size_t longest = 2000;
  size_t start = offset;
  while (start > 0 && offset - start < longest && (text[start - 1] != '\n' || (start > 1 && text[start - 2] == '\\')))
    --start;
  return start;
}

}  // namespace

std::vector<MigLayout> read_mig_commands(const SourceFile& file) {
  const std::string_view text = file.text;
  std::vector<MigLayout> layouts;
  for (const std::string_view flag : {"-cgi", "--create-gpu-instance"}) {
    for (size_t at = search(text, flag); at != std::string::npos; at = search(text, flag, at + 1)) {
      const size_t start = command_start(text, at);
      const std::string_view lead = text.substr(start, at - start);
      const size_t program = lead.rfind("nvidia-smi");
      if (program == std::string::npos || contains_any(lead.substr(0, program), {"# ", "echo "}) ||
          trim(lead).starts_with('#'))
        continue;
      const size_t first = text.find_first_not_of(" \t=\\\n\"'", at + flag.size());
      if (first == std::string::npos) continue;
      const char opener = text[first - 1];
      const std::string_view list = text.substr(
          first, text.find_first_of(opener == '"' || opener == '\'' ? "\"'\n" : " \t\n;&|)\"'\\", first) - first);
      if (catalog::MigCut cut = read_profile_list(list); !cut.empty()) {
        layouts.push_back({"Command/nvidia-smi", std::string(list), Excerpt(file).span(list), std::move(cut)});
      }
    }
  }
  return layouts;
}

}  // namespace gpulint::shell
