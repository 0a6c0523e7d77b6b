#include "model/labels.hpp"

#include "source/text.hpp"

namespace gpulint {

Taint parse_taint(const Located<std::string>& text) {
  const std::string_view pair = before(text.value, ":");
  return {std::string(before(pair, "=")), std::string(after(pair, "=")), std::string(after(text.value, ":")),
          text.span};
}

}  // namespace gpulint
