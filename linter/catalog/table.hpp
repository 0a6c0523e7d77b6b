// The tables of rules/data/, which are compiled into the binary and read on first use.
#pragma once

#include "source/text.hpp"

namespace gpulint::catalog {

std::string_view tool_version();

/// The text of a compiled-in file; empty if there is none of that name.
std::string_view embedded_file(std::string_view name);

/// The rows of a tab-separated file, without its comments and its header. A `-` is an empty cell.
std::vector<Strings> read_table(std::string_view name);

/// Every row of a table, made into a value.
template <typename Make>
auto table_of(std::string_view name, Make make) {
  std::vector<decltype(make(Strings()))> values;
  for (const Strings& row : read_table(name)) values.push_back(make(row));
  return values;
}

}  // namespace gpulint::catalog
