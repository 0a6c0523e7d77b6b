// The marks on nodes and objects by which workloads are drawn to them or kept away.
#pragma once

#include <map>

#include "source/span.hpp"

namespace gpulint {

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  Span span{};

  bool excludes() const { return effect == "NoSchedule" || effect == "NoExecute"; }
  std::string text() const { return key + (value.empty() ? "" : "=" + value) + ":" + effect; }
};

/// Reads `key=value:Effect`.
Taint parse_taint(const Located<std::string>& text);

using Labels = std::map<std::string, Located<std::string>, std::less<>>;

}  // namespace gpulint
