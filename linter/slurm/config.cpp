#include "slurm/config.hpp"

#include <cstdlib>

namespace gpulint::slurm {
namespace {

/// Slurm's suffixes k, m, g, t and p each multiply by this.
constexpr int64_t suffix_factor = 1024;
/// Slurm keeps numbers in 32 bits, and the highest stands for "infinite".
constexpr int64_t largest_setting = int64_t{UINT32_MAX} - 1;
/// A count is cut off here, so that sums of counts cannot overflow.
constexpr int64_t largest_gres_count = int64_t{1} << 30U;
/// No node has more, so a larger number after `gpu:` was meant as a model, such as 3090.
constexpr int64_t most_gpus_in_a_node = 512;

/// Nothing if it is no number, with or without a suffix.
std::optional<int64_t> read_gres_count(std::string_view field) {
  std::string digits = lower(field);
  size_t power = 0;
  if (const size_t suffix = std::string_view("kmgtp").find(digits.back()); suffix != std::string::npos) {
    power = suffix + 1;
    digits.pop_back();
  }
  const std::optional<int64_t> number = parse_integer(digits);
  if (!number) return std::nullopt;
  int64_t count = std::min(*number, largest_gres_count);
  for (size_t i = 0; i < power; ++i) count = std::min(count * suffix_factor, largest_gres_count);
  return count;
}

/// The place of one item in a list. With quotes or escapes the value does not run byte for byte with the file, and the
/// whole pair has to do.
Span span_of_list_item(const Pair& pair, size_t offset, std::string_view item) {
  const bool is_verbatim = pair.value_span.end - pair.value_span.begin == pair.value.size();
  if (!is_verbatim || item == pair.value) return pair.span;
  const uint32_t begin = pair.value_span.begin + static_cast<uint32_t>(offset);
  return {pair.span.file, begin, begin + static_cast<uint32_t>(item.size())};
}

bool is_model_read_as_count(const Gres& gres, bool has_type) {
  if (gres.name != "gpu") return false;
  return !gres.count || (!has_type && *gres.count > most_gpus_in_a_node);
}

}  // namespace

std::string Settings::value(std::string_view key) const {
  const Pair* pair = find(key);
  return pair == nullptr || pair->unknown ? "" : lower(pair->value);
}

std::optional<bool> Settings::boolean(std::string_view key) const {
  if (is_one_of(value(key), {"yes", "up", "true", "1"})) return true;
  if (is_one_of(value(key), {"no", "down", "false", "0"})) return false;
  return std::nullopt;
}

std::optional<int64_t> Settings::number(std::string_view key) const {
  const std::string text = value(key);
  char* end = nullptr;
  const int64_t number = std::strtoll(text.c_str(), &end, /*base=*/0);
  if (end == text.c_str() || number < 0 || number > largest_setting) return std::nullopt;
  const std::string_view suffix = end;
  if (suffix.empty()) return number;
  if (suffix == "k") return number * suffix_factor;
  return std::nullopt;
}

Doubts branch_doubt(const Pair& pair) { return doubt_if(pair.conditional, Doubt::template_branch, pair.span); }

bool NodeLine::has_gpus() const {
  return any_of(gres, [](const Gres& each) { return each.name == "gpu"; });
}

const AccessList* Partition::gate() const {
  for (const AccessList* list : {&allow_accounts, &allow_groups, &allow_qos, &deny_accounts, &deny_qos}) {
    if (!list->value.empty()) return list;
  }
  return nullptr;
}

bool Config::keeps(const Gres& gres) const {
  const Pair* types = settings.find("grestypes");
  if (types == nullptr) return !is_complete;
  return types->unknown || has(split(types->value, ","), gres.name);
}

Switch Config::lists(std::string_view key, std::initializer_list<std::string_view> words,
                     std::optional<bool> by_default) const {
  const Pair* pair = settings.find(key);
  if (pair == nullptr) return {is_complete ? by_default : std::nullopt, span};
  const bool listed = any_of(split(lower(pair->value), ","),
                             [&](const std::string& item) { return is_one_of(after_last(item, '/'), words); });
  Switch found{listed, pair->span, branch_doubt(*pair)};
  // A placeholder may hold the word.
  if (!listed && pair->unknown) found.on.reset();
  return found;
}

/// Each item is `name[:type][:no_consume][:count]`. Slurm takes a last field that starts with a digit for the count,
/// whatever it looks like. An item with a placeholder keeps only its name and type, and a count that cannot be meant
/// is unknown.
std::vector<Gres> read_gres(const Pair& pair, const std::string& object, std::vector<Fault>& misreads) {
  std::vector<Gres> all;
  size_t offset = 0;
  for (const std::string& item : split(pair.value, ",")) {
    Strings fields = split(item, ":");
    if (fields.empty() || !all_of(fields[0], is_word)) continue;
    offset = pair.value.find(item, offset);
    Gres& gres = all.emplace_back(Gres{.name = fields[0], .span = span_of_list_item(pair, offset, item)});
    gres.no_consume = std::erase(fields, "no_consume") > 0;
    if (pair.unknown && has_placeholder_sign(item)) {
      if (fields.size() > 2 && !has_placeholder_sign(fields[1])) gres.type = fields[1];
      continue;
    }

    gres.count = 1;
    if (fields.size() > 1 && is_digit(fields.back()[0])) {
      const std::string count = fields.back();
      fields.pop_back();
      gres.count = read_gres_count(count);
      if (is_model_read_as_count(gres, /*has_type=*/fields.size() > 1)) {
        misreads.emplace_back(object)
            .about(item)
            .at(gres.span, "Slurm reads `{}` in `{}` as a count, not as a model", count, item)
            .harm("the node claims GPUs that it does not have, and is drained")
            .help("write the count too, as in `gpu:{}:1`", count);
        gres.count.reset();
      }
    }
    if (fields.size() > 1) gres.type = fields[1];
  }
  return all;
}

}  // namespace gpulint::slurm
