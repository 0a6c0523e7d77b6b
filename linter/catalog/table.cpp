#include "catalog/table.hpp"

namespace gpulint::catalog {

std::vector<Strings> read_table(std::string_view name) {
  std::vector<Strings> rows;
  size_t columns = 0;
  for (const std::string_view line : lines_of(embedded_file(name))) {
    if (line.empty() || line[0] == '#') continue;
    Strings cells = split(line, "\t");
    if (columns == 0) {
      columns = cells.size();
      continue;
    }
    cells.resize(columns);
    std::replace(cells.begin(), cells.end(), std::string("-"), std::string());
    rows.push_back(std::move(cells));
  }
  return rows;
}

}  // namespace gpulint::catalog
