#include "catalog/advisories.hpp"
#include "rules/fixes.hpp"

namespace gpulint {
namespace {

/// The version that mends the last advisory to affect this one; empty if none does. Conditions are taken to hold, since
/// an upgrade can change them.
std::string later_fix_of(std::string_view component, const std::string& written) {
  const catalog::Version version = catalog::parse_version(written);
  std::string latest;
  for (const catalog::Advisory& advisory : catalog::all_advisories()) {
    const catalog::Version fixed = catalog::parse_version(advisory.fixed);
    if (advisory.component != component || version < advisory.introduced || version >= fixed) continue;
    if (fixed > catalog::parse_version(latest)) latest = advisory.fixed;
  }
  return latest;
}

std::string first_safe_version(std::string_view component, std::string version) {
  while (true) {
    std::string next = later_fix_of(component, version);
    if (next.empty()) return version;
    version = std::move(next);
  }
}

/// One release for all the components that it ships here, so that their findings have one fix. Empty if none is safe.
std::string first_safe_operator(const std::string& present, const kubernetes::Stack& stack) {
  for (const std::string& release : catalog::operator_releases()) {
    const catalog::Version version = catalog::parse_version(release);
    const auto is_safe = [&](const kubernetes::Component& part) {
      return part.shipped_by != present ||
             later_fix_of(part.name, catalog::shipped_with_operator(version, part.name)).empty();
    };
    const bool is_later = version > catalog::parse_version(present);
    if (is_later && all_of(stack.components, is_safe)) return release;
  }
  return "";
}

/// The version as `written` spells one: with its `v`, and with a suffix such as `-ubuntu22.04`.
std::string tag_like(const std::string& written, const std::string& version, std::string_view component) {
  std::string tag = written.starts_with('v') ? "v" + version : version;
  const size_t suffix = written.find_first_of("-+");
  // The toolkit's later images have no variant for each operating system, and so no suffix.
  if (suffix != std::string::npos && component != "toolkit") tag += written.substr(suffix);
  return tag;
}

}  // namespace

Fix upgrade_of(const kubernetes::Component& component, const kubernetes::Stack& stack) {
  const bool is_shipped = !component.shipped_by.empty();
  const std::string& written = is_shipped ? component.shipped_by : component.version.value;
  const std::string safe =
      is_shipped ? first_safe_operator(written, stack) : first_safe_version(component.name, written);
  const std::string tag = tag_like(written, safe, component.name);
  Fix fix{.title = format("upgrade the {} to {}", is_shipped ? "operator" : component.name, tag),
          .edits = {{.action = Edit::Action::replace, .start = component.version.span, .value = tag, .old = written}},
          .is_unsafe = true};
  const Span span = component.version.span;
  if (safe.empty()) fix.obstacle = "no release of the operator ships a safe version";
  if (component.is_only_reported) fix.obstacle = "that line reports the release, and does not choose it";
  if (span && contains(span.file->line_at(span.begin), "@sha256:")) fix.obstacle = "a digest pins the image";
  return fix;
}

}  // namespace gpulint
