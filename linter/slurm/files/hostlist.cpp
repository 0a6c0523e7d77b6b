#include "slurm/files/hostlist.hpp"

#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::slurm {
namespace {

constexpr size_t longest_host_name = 1024;
/// Any number of this many digits fits into 63 bits.
constexpr size_t most_range_digits = 18;
/// How much of a bad range a message repeats.
constexpr size_t longest_quoted_range = 60;

std::optional<uint64_t> range_bound(std::string_view digits) {
  if (!all_of(digits, is_digit) || digits.size() > most_range_digits) return std::nullopt;
  const std::optional<int64_t> number = parse_integer(digits);
  if (!number) return std::nullopt;
  return static_cast<uint64_t>(*number);
}

/// Adds one to the number that starts at `from` and ends the name.
void count_up(std::string& name, size_t from) {
  size_t at = name.size();
  while (at > from && name[at - 1] == '9') {
    --at;
    name[at] = '0';
  }
  if (at == from) {
    name.insert(from, 1, '1');
  } else {
    ++name[at - 1];
  }
}

size_t number_start(std::string_view name) { return name.find_last_not_of("0123456789") + 1; }

/// The index of the last name that follows on from `names[first]` by counting up.
size_t end_of_numbered_run(const Strings& names, size_t first) {
  std::string expected = names[first];
  const size_t from = number_start(expected);
  if (from == expected.size()) return first;
  size_t last = first;
  while (last + 1 < names.size()) {
    count_up(expected, from);
    if (names[last + 1] != expected) break;
    ++last;
  }
  return last;
}

}  // namespace

/// The text between two brackets, such as `01-08,12`.
std::vector<Hostlist::Range> Hostlist::read_ranges(std::string_view inside, Span span) {
  std::vector<Range> ranges;
  while (true) {
    const std::string_view range = trim(before(inside, ","));
    const std::string_view low_digits = before(range, "-");
    const std::string_view high_digits = after(range, "-");
    const std::optional<uint64_t> low = range_bound(low_digits);
    const std::optional<uint64_t> high = high_digits.empty() ? low : range_bound(high_digits);
    if (!low || !high || *high < *low) {
      throw InputError(Unread::syntax, span,
                       format("`[{}]` is no valid range in a list of hosts", range.substr(0, longest_quoted_range)));
    }
    ranges.push_back({*low, *high, low_digits.size()});
    if (!contains(inside, ",")) return ranges;
    inside = after(inside, ",");
  }
}

/// Takes one item, such as `r[1-2]n[01-08]`, and the separator after it from the front of `rest`. Every part but the
/// last has ranges. The last is the text after the last bracket, and may be empty.
std::vector<Hostlist::Part> Hostlist::take_item(std::string_view& rest, Span span) {
  std::vector<Part> parts;
  size_t name_length = 0;
  while (true) {
    const size_t stop = std::min(rest.find_first_of("[], \t"), rest.size());
    Part& part = parts.emplace_back(Part{std::string(rest.substr(0, stop))});
    const char next = stop < rest.size() ? rest[stop] : ',';
    rest.remove_prefix(std::min(stop + 1, rest.size()));
    if (next == ']' || (next == '[' && !contains(rest, "]"))) {
      throw InputError(Unread::syntax, span, "a bracket in this list of hosts has no partner");
    }
    name_length += stop + 1;
    if (name_length > longest_host_name) {
      throw InputError(Unread::limit, span,
                       "a name in this list of hosts is longer than the limit of 1,024 characters");
    }
    if (next != '[') return parts;

    part.ranges = read_ranges(before(rest, "]"), span);
    rest = after(rest, "]");
    size_t widest = 0;
    for (const Range& range : part.ranges) widest = std::max(widest, range.width);
    name_length += widest;
  }
}

/// Counting stops just past the limit, so that no sum or product can overflow.
size_t Hostlist::count_names(const std::vector<Part>& parts) {
  constexpr size_t too_many = limits::hosts + 1;
  size_t product = 1;
  for (const Part& part : parts) {
    if (part.ranges.empty()) continue;
    size_t numbers = 0;
    for (const Range& range : part.ranges) numbers = std::min<size_t>(numbers + (range.high - range.low) + 1, too_many);
    product = std::min(product * numbers, too_many);
  }
  return product;
}

Hostlist::Hostlist(const Located<std::string>& text) {
  std::string_view rest = text.value;
  while (!rest.empty()) {
    std::vector<Part> parts = take_item(rest, text.span);
    const bool is_empty = parts.size() == 1 && parts[0].text.empty();
    if (is_empty) continue;
    size_ += count_names(parts);
    if (size_ > limits::hosts) throw InputError(Unread::limit, text.span, limits::too_many_hosts);
    items_.push_back(std::move(parts));
  }
}

bool Hostlist::has_suffix() const {
  return any_of(items_, [](const std::vector<Part>& parts) { return parts.size() > 1 && !parts.back().text.empty(); });
}

/// Visits every name that starts with `name` and goes on with `parts`, the last bracket counting fastest. All names are
/// built in the one buffer, where a number is counted up in place instead of being formatted anew.
void Hostlist::expand(std::span<const Part> parts, std::string& name,
                      const std::function<void(const std::string&)>& visit) {
  name += parts[0].text;
  if (parts.size() == 1) {
    visit(name);
    return;
  }
  const size_t from = name.size();
  for (const Range& range : parts[0].ranges) {
    name.resize(from);
    name += format("{:0{}}", range.low, range.width);
    for (uint64_t number = range.low; number <= range.high; ++number) {
      const size_t length = name.size();
      expand(parts.subspan(1), name, visit);
      name.resize(length);
      count_up(name, from);
    }
  }
}

void Hostlist::each(const std::function<void(const std::string&)>& visit) const {
  for (const std::vector<Part>& parts : items_) {
    std::string name;
    expand(parts, name, visit);
  }
}

Strings Hostlist::names() const {
  Strings all;
  all.reserve(size_);
  each([&](const std::string& name) { all.push_back(name); });
  return all;
}

std::string compact_hostlist(const Strings& names) {
  constexpr size_t most_runs = 3;
  Strings runs;
  size_t first = 0;
  while (first < names.size() && runs.size() < most_runs) {
    const size_t last = end_of_numbered_run(names, first);
    if (last == first) {
      runs.push_back(names[first]);
    } else {
      const size_t from = number_start(names[first]);
      runs.push_back(
          format("{}[{}-{}]", names[first].substr(0, from), names[first].substr(from), names[last].substr(from)));
    }
    first = last + 1;
  }
  std::string text = join(runs, ",");
  if (first < names.size()) text += format(" and {} more", names.size() - first);
  return text;
}

}  // namespace gpulint::slurm
