// `matches`, and Kubernetes' `find` and `findAll`. Go's regular expressions are RE2's.
#include <re2/re2.h>

#include <array>
#include <map>
#include <mutex>

#include "cel/library/function.hpp"

namespace gpulint::cel {

class Regexes {
 public:
  std::shared_ptr<const RE2> compiled(const std::string& pattern) {
    // A pattern may come from the request, and so differ every time.
    constexpr size_t most_kept = 64;
    const std::lock_guard lock(mutex_);
    if (const auto* known = lookup(kept_, pattern)) return *known;
    auto regex = std::make_shared<const RE2>(pattern, RE2::Quiet);
    if (kept_.size() < most_kept) kept_.emplace(pattern, regex);
    return regex;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const RE2>> kept_;
};

namespace {

Value bad_pattern(const Value& pattern) { return Value::error(pattern.json() + " is no regular expression"); }

Value matches_pattern(const Call& call) {
  const std::shared_ptr<const RE2> regex = call.regexes->compiled(call.text(1));
  // Whether the pattern compiles is a test of its own, and so needs another site than the call.
  const void* pattern_site = call.regexes;
  if (!regex->ok()) return derive(bad_pattern(call[1]), call[1], pattern_site).resting_on(call[0].trail());
  return test(RE2::PartialMatch(call.text(0), *regex), call[0], "matches", call[1], call.site)
      .resting_on(success_of(derive(Value::null(), call[1], pattern_site), pattern_site));
}

/// As in Go, an empty match right after another match does not count.
Value find_matches(const Call& call, uint64_t most) {
  const std::shared_ptr<const RE2> regex = call.regexes->compiled(call.text(1));
  if (!regex->ok()) return bad_pattern(call[1]);
  const std::string& text = call.text(0);
  std::vector<Value> found;
  size_t last_end = std::string::npos;
  re2::StringPiece match;
  for (size_t from = 0; from <= text.size() && found.size() < most;) {
    if (!regex->Match(text, from, text.size(), RE2::UNANCHORED, &match, 1)) break;
    const size_t end = static_cast<size_t>(match.data() - text.data()) + match.size();
    if (end != last_end) found.push_back(Value::string(std::string(match.data(), match.size())));
    last_end = end;
    from = match.empty() ? end + 1 : end;
    while (from < text.size() && (static_cast<unsigned char>(text[from]) & 0xC0U) == 0x80U) ++from;
  }
  return Value::list(std::move(found));
}

Value find_first(const Call& call) {
  const Value found = find_matches(call, 1);
  return found.count() == 0 && !found.is_failure() ? Value::string("") : found.item(0, call.site);
}

}  // namespace

std::shared_ptr<Regexes> make_regexes() { return std::make_shared<Regexes>(); }

bool is_regex(Regexes& regexes, const std::string& pattern) { return regexes.compiled(pattern)->ok(); }

std::span<const Function> regex_functions() {
  using enum Reading;
  using enum Style;
  static constexpr auto table = std::to_array<Function>({
      {"matches", global, "ss", own, matches_pattern},
      {"matches", member, "ss", own, matches_pattern},
      {"find", member, "ss", partial, find_first},
      {"findAll", member, "ss", partial, [](const Call& call) { return find_matches(call, UINT64_MAX); }},
      {"findAll", member, "ssi", partial, [](const Call& call) { return find_matches(call, call[2].as_unsigned()); }},
  });
  return table;
}

}  // namespace gpulint::cel
