#include "policy/policy.hpp"

#include <re2/re2.h>

#include <chrono>

#include "source/path.hpp"

namespace gpulint {

Pattern::Pattern(Located<std::string> written)
    : text(std::move(written.value)), span(written.span), is_literal_(text.find_first_of("*?[") == std::string::npos) {
  if (text.size() < 2 || !text.starts_with('/') || !text.ends_with('/')) return;
  is_literal_ = false;
  expression_ = std::make_shared<const re2::RE2>(text.substr(1, text.size() - 2), re2::RE2::Quiet);
  if (!expression_->ok()) {
    throw InputError(Unread::invalid, span, format("{} is not a valid RE2 pattern: {}", text, expression_->error()));
  }
}

bool Pattern::matches(std::string_view name) const {
  if (expression_) return re2::RE2::FullMatch({name.data(), name.size()}, *expression_);
  // Here a star also crosses slashes, since ids and image names hold them.
  return is_literal() ? text == name : glob_match(replace_all(replace_all(text, "**", "*"), "*", "**"), name);
}

bool ClusterSettings::covers(std::string_view path) const {
  return any_of(paths,
                [&](const std::string& each) { return is_within(path, each) || path_matches(each, path.substr(1)); });
}

bool Policy::switches_off(std::string_view rule) const {
  const std::optional<Severity>* chosen = lookup(rules, rule);
  return chosen != nullptr && !chosen->has_value();
}

bool Policy::excludes(std::string_view path) const {
  if (exclude.empty()) return false;
  const std::string relative = relative_path(path, folder);
  return any_of(exclude, [&](const std::string& glob) { return path_matches(glob, relative); });
}

const DeclaredTenant* Policy::claimant(Patterns DeclaredTenant::*names, const std::string& name,
                                       Diagnostics& diagnostics) const {
  const DeclaredTenant* found = nullptr;
  for (const auto& [key, declared] : tenants) {
    const Pattern* claim = first_where(declared.*names, [&](const Pattern& each) { return each.matches(name); });
    if (claim == nullptr) continue;
    if (found == nullptr) {
      found = &declared;
    } else {
      diagnostics.problem(Unread::invalid, claim->span,
                          format("`{}` is claimed by two tenants, {} and {}", name, found->tenant.name, key));
    }
  }
  return found;
}

Tenant Policy::tenant_of_its_own(Patterns DeclaredTenant::*names, const Located<std::string>& name) const {
  const DeclaredTenant* namesake = lookup(tenants, name.value);
  if (namesake != nullptr && (namesake->*names).empty()) return namesake->tenant;
  const bool taken =
      namesake != nullptr || any_of(tenants, [&](const auto& each) { return each.second.tenant.domain == name.value; });
  const std::string own = taken ? name.value + " (undeclared)" : name.value;
  return {.name = namesake != nullptr ? own : name.value, .domain = own, .span = name.span};
}

bool is_date(std::string_view text) {
  if (!glob_match("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]", text)) return false;
  const Strings parts = split(text, "-");
  const auto number = [](const std::string& part) { return static_cast<int>(parse_integer(part).value_or(0)); };
  return (std::chrono::year(number(parts[0])) / number(parts[1]) / number(parts[2])).ok();
}

}  // namespace gpulint
