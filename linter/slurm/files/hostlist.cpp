#include "slurm/files/hostlist.hpp"

#include "source/format.hpp"
#include "source/limits.hpp"

namespace gpulint::slurm {
namespace {

/// Adds one to the number that starts at `from` and ends the name.
void count_up(std::string& name, size_t from) {
  size_t at = name.size();
  while (at > from && name[at - 1] == '9') name[--at] = '0';
  if (at == from) {
    name.insert(from, 1, '1');
  } else {
    ++name[at - 1];
  }
}

size_t number_start(std::string_view name) { return name.find_last_not_of("0123456789") + 1; }

}  // namespace

std::vector<Hostlist::Range> Hostlist::read_ranges(std::string_view inside, Span span) {
  std::vector<Range> ranges;
  for (bool more = true; more; inside = after(inside, ",")) {
    more = contains(inside, ",");
    const std::string_view range = trim(before(inside, ","));
    const std::string_view low = before(range, "-");
    const std::string_view high = after(range, "-").empty() ? low : after(range, "-");
    const auto number = [](std::string_view digits) {
      return all_of(digits, is_digit) && digits.size() < 19 ? parse_integer(digits).value_or(-1) : -1;
    };
    if (number(low) < 0 || number(high) < number(low))
      throw InputError(span, format("`[{}]` is no valid range in a list of hosts", range.substr(0, 60)));
    ranges.push_back({static_cast<uint64_t>(number(low)), static_cast<uint64_t>(number(high)), low.size()});
  }
  return ranges;
}

Hostlist::Hostlist(const Located<std::string>& text) {
  constexpr size_t longest_name = 1024;
  for (std::string_view rest = text.value; !rest.empty();) {
    std::vector<Part> parts;
    size_t product = 1;
    size_t length = 0;
    for (bool more = true; more;) {
      const size_t stop = std::min(rest.find_first_of("[], \t"), rest.size());
      Part& part = parts.emplace_back(Part{std::string(rest.substr(0, stop))});
      const char next = stop < rest.size() ? rest[stop] : ',';
      rest.remove_prefix(std::min(stop + 1, rest.size()));
      if (next == ']' || (next == '[' && !contains(rest, "]")))
        throw InputError(text.span, "a bracket in this list of hosts has no partner");
      if ((length += stop + 1) > longest_name)
        throw InputError(text.span, "a name in this list of hosts is longer than the limit of 1,024 characters");
      more = next == '[';
      if (!more) break;
      part.ranges = read_ranges(before(rest, "]"), text.span);
      rest = after(rest, "]");
      size_t count = 0;
      size_t widest = 0;
      for (const Range& range : part.ranges) {
        count = std::min<size_t>(count + (range.high - range.low) + 1, limits::hosts + 1);
        widest = std::max(widest, range.width);
      }
      length += widest;
      product = std::min(product * count, limits::hosts + 1);
    }
    if (parts.size() == 1 && parts[0].text.empty()) continue;
    if ((size_ += product) > limits::hosts) throw InputError(text.span, limits::too_many_hosts);
    items_.push_back(std::move(parts));
  }
}

bool Hostlist::has_suffix() const {
  return any_of(items_, [](const std::vector<Part>& parts) { return parts.size() > 1 && !parts.back().text.empty(); });
}

void Hostlist::expand(std::span<const Part> parts, std::string& name,
                      const std::function<void(const std::string&)>& visit) {
  name += parts[0].text;
  if (parts.size() == 1) return visit(name);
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
    const size_t from = number_start(names[first]);
    size_t last = first;
    std::string next = names[first];
    while (from < next.size() && last + 1 < names.size()) {
      count_up(next, from);
      if (names[last + 1] != next) break;
      ++last;
    }
    runs.push_back(last == first ? names[first]
                                 : format("{}[{}-{}]", names[first].substr(0, from), names[first].substr(from),
                                          names[last].substr(from)));
    first = last + 1;
  }
  return join(runs, ",") + (first < names.size() ? format(" and {} more", names.size() - first) : "");
}

}  // namespace gpulint::slurm
