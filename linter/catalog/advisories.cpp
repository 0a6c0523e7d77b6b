#include "catalog/advisories.hpp"

#include "catalog/table.hpp"

namespace gpulint::catalog {
namespace {

/// A row of operator-releases.tsv.
struct OperatorRelease {
  std::string name;
  std::string toolkit;
  std::string device_plugin;
  std::string mig_manager;
  std::string driver;
};

const std::vector<OperatorRelease>& all_operator_releases() {
  static const auto releases = table_of("operator-releases.tsv", [](const Strings& row) {
    return OperatorRelease{row[0], row[1], row[2], row[3], row[4]};
  });
  return releases;
}

}  // namespace

const std::vector<Advisory>& all_advisories() {
  static const auto advisories = table_of("advisories.tsv", [](const Strings& row) {
    enum Column { component, cves, bulletin, from, fixed, condition, effect };
    return Advisory{row[component], split(row[cves], " "), row[bulletin], parse_version(row[from]),
                    row[fixed],     row[condition],        row[effect]};
  });
  return advisories;
}

std::string_view advisories_complete_to() {
  return before(after(embedded_file("advisories.tsv"), "# Complete to: "), "\n");
}

Strings operator_releases() {
  Strings names;
  for (const OperatorRelease& release : all_operator_releases()) names.push_back(release.name);
  return names;
}

Version operator_release_for(std::string_view range) {
  Version newest;
  for (const OperatorRelease& release : all_operator_releases()) {
    const Version version = parse_version(release.name);
    if (fits_range(version, range)) newest = std::max(newest, version);
  }
  // If no listed release fits, it is about the one that the text names.
  return newest.empty() ? first_bound_of(range) : newest;
}

std::string shipped_with_operator(const Version& release, std::string_view component) {
  const OperatorRelease* listed = first_where(
      all_operator_releases(), [&](const OperatorRelease& each) { return parse_version(each.name) == release; });
  if (listed == nullptr) return "";
  if (component == "toolkit") return listed->toolkit;
  if (component == "device-plugin") return listed->device_plugin;
  if (component == "driver") return listed->driver;
  return listed->mig_manager;
}

}  // namespace gpulint::catalog
