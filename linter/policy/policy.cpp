#include "policy/policy.hpp"

#include <re2/re2.h>

#include "source/glob.hpp"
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
  if (is_literal_) return text == name;
  // Here a star also crosses slashes, since ids and image names hold them.
  return glob_match(replace_all(replace_all(text, "**", "*"), "*", "**"), name);
}

void Pattern::match_lower_case() {
  if (expression_) {
    // Lowering its text would turn `\D` into `\d`.
    expression_ = std::make_shared<const re2::RE2>("(?i)" + expression_->pattern(), re2::RE2::Quiet);
  } else {
    text = lower(text);
  }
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
  const std::string marked = name.value + " (undeclared)";
  if (namesake != nullptr) return {.name = marked, .domain = marked, .span = name.span};
  const bool is_domain = any_of(tenants, [&](const auto& each) { return each.second.tenant.domain == name.value; });
  return {.name = name.value, .domain = is_domain ? marked : name.value, .span = name.span};
}

}  // namespace gpulint
