#include "slurm/config.hpp"

#include <cstdlib>

namespace gpulint::slurm {

std::string Settings::value(std::string_view key) const {
  const Pair* pair = find(key);
  return pair == nullptr || pair->unknown ? "" : lower(pair->value);
}

std::optional<bool> Settings::boolean(std::string_view key) const {
  if (is_one_of(value(key), {"yes", "up", "true", "1"})) return true;
  return is_one_of(value(key), {"no", "down", "false", "0"}) ? std::optional(false) : std::nullopt;
}

std::optional<int64_t> Settings::number(std::string_view key) const {
  const std::string text = value(key);
  char* end = nullptr;
  const int64_t number = std::strtoll(text.c_str(), &end, 0);
  if (end == text.c_str() || number < 0 || number > INT32_MAX * int64_t{2}) return std::nullopt;
  return *end == '\0'                   ? std::optional(number)
         : std::string_view(end) == "k" ? std::optional(number * 1024)
                                        : std::nullopt;
}

const AccessList* Partition::gate() const {
  for (const AccessList* list : {&allow_accounts, &allow_groups, &allow_qos, &deny_accounts, &deny_qos}) {
    if (!list->value.empty()) return list;
  }
  return nullptr;
}

bool Config::keeps(const Gres& gres) const {
  const Pair* types = settings.find("grestypes");
  return types == nullptr ? !is_complete : types->unknown || has(split(types->value, ","), gres.name);
}

Switch Config::lists(std::string_view key, std::initializer_list<std::string_view> words,
                     std::optional<bool> by_default) const {
  const Pair* pair = settings.find(key);
  if (pair == nullptr) return {is_complete ? by_default : std::nullopt, span};
  const bool listed = any_of(split(lower(pair->value), ","),
                             [&](const std::string& item) { return is_one_of(after_last(item, '/'), words); });
  return {listed || !pair->unknown ? std::optional(listed) : std::nullopt, pair->span,
          doubt_if(pair->conditional, Doubt::template_branch)};
}

std::vector<Gres> read_gres(const Pair& pair, const std::string& object, std::vector<Fault>& misreads) {
  std::vector<Gres> all;
  size_t offset = 0;
  for (const std::string& item : split(pair.value, ",")) {
    Strings fields = split(item, ":");
    if (fields.empty() || !all_of(fields[0], is_word)) continue;
    Gres gres{.name = fields[0], .count = 1, .no_consume = std::erase(fields, "no_consume") > 0, .span = pair.span};
    offset = pair.value.find(item, offset);
    if (pair.value_span.end - pair.value_span.begin == pair.value.size() && item != pair.value) {
      gres.span = {pair.span.file, pair.value_span.begin + static_cast<uint32_t>(offset),
                   pair.value_span.begin + static_cast<uint32_t>(offset + item.size())};
    }
    if (pair.unknown && item.find_first_of("{<$@") != std::string::npos) {
      all.push_back({gres.name, "", std::nullopt, gres.no_consume, gres.span});
      continue;
    }
    // A last field that starts with a digit is a count, whatever it looks like.
    if (fields.size() > 1 && is_digit(fields.back()[0])) {
      const std::string last = lower(fields.back());
      const size_t power = std::string_view("kmgtp").find(last.back()) + 1;
      gres.count = parse_integer(power > 0 ? last.substr(0, last.size() - 1) : last);
      constexpr int64_t most = int64_t{1} << 30U;
      for (size_t i = 0; i < power && gres.count; ++i) gres.count = std::min(*gres.count, most) * 1024;
      if (gres.count > most) gres.count = most;
      constexpr int64_t most_devices = 1024;
      if (gres.name == "gpu" && (!gres.count || (*gres.count > most_devices / 2 && fields.size() == 2))) {
        misreads.emplace_back(object)
            .about(item)
            .at(gres.span, "Slurm reads `{}` in `{}` as a count, not as a model", fields.back(), item)
            .harm("the node claims GPUs that it does not have, and is drained")
            .help("write the count too, as in `gpu:{}:1`", fields.back());
        gres.count.reset();
      }
      fields.pop_back();
    }
    if (fields.size() > 1) gres.type = fields[1];
    all.push_back(std::move(gres));
  }
  return all;
}

}  // namespace gpulint::slurm
