#include "catalog/controls.hpp"

#include "catalog/table.hpp"

namespace gpulint::catalog {

const std::vector<Framework>& all_frameworks() {
  static const auto frameworks = table_of("frameworks.tsv", [](const Strings& row) {
    return Framework{row[0], row[1], row[2]};
  });
  return frameworks;
}

const std::vector<Control>& all_controls() {
  static const auto controls = table_of("controls.tsv", [](const Strings& row) {
    enum Column { framework, id, title, needs, also, ask };
    std::vector<Strings> choices;
    for (const std::string& choice : split(row[needs], " ")) choices.push_back(split(choice, "|"));
    return Control{row[framework], row[id], row[title], choices, split(row[also], " "), row[ask]};
  });
  return controls;
}

}  // namespace gpulint::catalog
