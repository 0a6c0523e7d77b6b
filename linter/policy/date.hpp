// Dates as the policy, the command line and the table of advisories write them: YYYY-MM-DD.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpulint {

/// Whether the text is a real date in that form.
bool is_date(std::string_view text);

/// Both must be dates. Negative if `to` comes first.
int64_t days_between(std::string_view from, std::string_view to);

}  // namespace gpulint
