// The compliance controls that rule pages may cite.
#pragma once

#include "source/text.hpp"

namespace gpulint::catalog {

struct Framework {
  std::string id;
  std::string title;
};

struct Control {
  std::string framework;
  std::string id;
  std::string title;
};

const std::vector<Framework>& all_frameworks();
const std::vector<Control>& all_controls();

}  // namespace gpulint::catalog
