#include "catalog/advisories.hpp"

#include "catalog/table.hpp"

namespace gpulint::catalog {

Version parse_version(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  Version version;
  for (const std::string& part : split(text.substr(0, text.find_first_of("-+@")), ".")) {
    const std::optional<int64_t> number = parse_integer(part);
    if (!number) return {};
    version.push_back(*number);
  }
  return version;
}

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

std::string shipped_with_operator(const Version& release, std::string_view component) {
  static const std::vector<Strings> rows = read_table("operator-releases.tsv");
  const Strings* row = first_where(rows, [&](const Strings& each) { return parse_version(each[0]) == release; });
  if (row == nullptr) return "";
  enum Column { operator_release, toolkit, device_plugin, mig_manager };
  if (component == "toolkit") return (*row)[toolkit];
  if (component == "device-plugin") return (*row)[device_plugin];
  return (*row)[mig_manager];
}

}  // namespace gpulint::catalog
