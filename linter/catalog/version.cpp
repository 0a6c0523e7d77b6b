#include "catalog/version.hpp"

namespace gpulint::catalog {
namespace {

/// The numbers before any wildcard. Nothing if the text is no version.
std::optional<Version> version_stem(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  Version stem;
  for (const std::string& part : split(text.substr(0, text.find_first_of("-+")), ".")) {
    if (is_one_of(part, {"x", "X", "*"})) break;
    const std::optional<int64_t> number = parse_integer(part);
    if (!number) return std::nullopt;
    stem.push_back(*number);
  }
  return stem;
}

Version first_numbers(Version version, size_t count) {
  version.resize(count);
  return version;
}

/// A bound with fewer numbers stands for every version that starts with them.
bool fits_bound(const Version& version, std::string_view sign, std::string_view bound) {
  const std::optional<Version> stem = version_stem(bound);
  if (!stem) return false;
  const Version own = first_numbers(version, stem->size());
  if (sign == "^" || sign.starts_with('~')) {
    // `^1.2` holds the major number still. `~1.2` and `^0.2` hold the minor one too.
    const bool frees_minor = sign == "^" && !stem->empty() && stem->front() > 0;
    const size_t held = std::min<size_t>(frees_minor ? 1 : 2, stem->size());
    return own >= *stem && first_numbers(own, held) == first_numbers(*stem, held);
  }
  if (own == *stem) return is_one_of(sign, {"", "=", ">=", "<="});
  return sign == "!=" || sign.starts_with(own > *stem ? '>' : '<');
}

/// A sign may stand apart from its bound, as in `>= 1.2`.
bool fits_every_bound(const Version& version, const Strings& words) {
  if (words.size() == 3 && words[1] == "-") {
    return fits_bound(version, ">=", words[0]) && fits_bound(version, "<=", words[2]);
  }
  std::string sign;
  for (const std::string& word : words) {
    const size_t start = std::min(word.find_first_not_of("<>=!~^"), word.size());
    sign += word.substr(0, start);
    if (start == word.size()) continue;
    if (!fits_bound(version, sign, word.substr(start))) return false;
    sign.clear();
  }
  return true;
}

}  // namespace

Version parse_version(std::string_view text) {
  if (contains(text, " - ")) return {};
  if (text.starts_with('v')) text.remove_prefix(1);
  Version version;
  for (const std::string& part : split(text.substr(0, text.find_first_of("-+@")), ".")) {
    const std::optional<int64_t> number = parse_integer(part);
    if (!number) return {};
    version.push_back(*number);
  }
  return version;
}

bool fits_range(const Version& version, std::string_view range) {
  const Strings choices = split(range, "|");
  return choices.empty() ||
         any_of(choices, [&](const std::string& each) { return fits_every_bound(version, split(each, ", ")); });
}

Version first_bound_of(std::string_view range) {
  const Strings words = split(range, "<>=~^, |");
  return words.empty() ? Version() : version_stem(words[0]).value_or(Version());
}

}  // namespace gpulint::catalog
