#include "policy/date.hpp"

#include <chrono>

#include "source/glob.hpp"
#include "source/text.hpp"

namespace gpulint {
namespace {

std::chrono::year_month_day calendar_day(std::string_view date) {
  const auto number = [&](size_t start, size_t digits) {
    return static_cast<int>(parse_integer(date.substr(start, digits)).value_or(0));
  };
  return std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2);
}

}  // namespace

bool is_date(std::string_view text) {
  return glob_match("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", text) && calendar_day(text).ok();
}

int64_t days_between(std::string_view from, std::string_view to) {
  return (std::chrono::sys_days(calendar_day(to)) - std::chrono::sys_days(calendar_day(from))).count();
}

}  // namespace gpulint
