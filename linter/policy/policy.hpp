// What .gpulint.yaml declares. docs/policy.md describes the file.
#pragma once

#include <map>
#include <memory>

#include "model/labels.hpp"
#include "model/tenant.hpp"
#include "source/diagnostics.hpp"

namespace re2 {
class RE2;
}

namespace gpulint {

constexpr std::string_view policy_file_name = ".gpulint.yaml";

/// A glob, or between slashes an RE2 pattern that must match the whole name.
class Pattern {
 public:
  /// Throws InputError.
  explicit Pattern(Located<std::string> written);
  bool matches(std::string_view name) const;
  /// For names that are kept in lower case, as Slurm's accounts are: the pattern's own case no longer counts.
  void match_lower_case();
  bool is_literal() const { return is_literal_; }

  std::string text;
  Span span;

 private:
  bool is_literal_;
  std::shared_ptr<const re2::RE2> expression_;
};

using Patterns = std::vector<Pattern>;

inline bool matches_any(const Patterns& patterns, std::string_view name) {
  return any_of(patterns, [&](const Pattern& pattern) { return pattern.matches(name); });
}

struct DeclaredTenant {
  Tenant tenant;
  Patterns namespaces{};
  Patterns accounts{};
  Patterns groups{};
};

struct DeclaredPool {
  std::string name;
  Span span;
  Labels labels{};
  Strings partitions{};
  std::optional<std::vector<Taint>> taints{};
  Located<std::string> model{};
  std::optional<int64_t> gpus_per_node{};
  std::optional<int64_t> node_count{};
  std::optional<std::vector<Offer>> offers{};
  Located<Strings> dedicated_to{};
  Evidence enforced_by{};
};

/// A root module of Terraform, with the files that `-var-file` would name.
struct DeclaredTerraform {
  std::string path;
  Span span;
  std::vector<Located<std::string>> var_files{};
};

struct DeclaredChart {
  std::string path;
  Span span;
  Strings values{};
  std::string name_space{};
  /// Empty for the chart's own name.
  std::string release{};
};

/// What can be said of one cluster, or of all.
struct ClusterSettings {
  /// Empty for the settings of all.
  std::string name{};
  Span span{};
  /// Absolute.
  Strings paths{};
  std::vector<DeclaredChart> charts{};
  std::vector<DeclaredPool> pools{};
  std::vector<DeclaredTerraform> terraform{};
  std::optional<bool> pools_complete{};
  std::optional<Strings> admission{};
  Located<std::string> slurm_version{};
  std::string name_space{};

  bool covers(std::string_view path) const;
};

struct Exception {
  std::string rule;
  Span span;
  std::optional<Pattern> object{};
  std::optional<Pattern> tenant{};
  /// A glob, from the policy's folder.
  std::string path{};
  std::string reason{};
  std::string approver{};
  Located<std::string> expires{};
};

struct CustomRule {
  /// A model field, and the values that it is compared with.
  struct Condition {
    std::string field;
    Patterns values;
    Span span;
  };
  /// With its `custom/` prefix.
  std::string id;
  std::string message{};
  Severity severity = Severity::warning;
  Span span{};
  std::vector<Condition> where{};
  std::vector<Condition> require{};
  std::vector<Condition> forbid{};
};

/// The lowest severity that fails a run, the strictest first.
enum class FailOn : uint8_t { note, warning, error, never };
constexpr FailOn default_fail_on = FailOn::warning;

constexpr auto names_of(FailOn /*any*/) { return std::array{"note", "warning", "error", "never"}; }
constexpr bool fails(Severity severity, FailOn level) { return static_cast<int>(severity) >= static_cast<int>(level); }

/// What the audit report's first page says of itself. Each is empty unless the policy gives it.
struct AuditCover {
  std::string organisation{};
  std::string system{};
  std::string prepared_by{};
};

struct Policy {
  /// Null if there is no policy file.
  const SourceFile* file = nullptr;
  /// Where its relative paths start.
  std::string folder;
  std::map<std::string, DeclaredTenant> tenants;
  std::string tenant_key;
  std::string slo_key;
  Patterns system_namespaces;
  ClusterSettings defaults;
  /// Each completed from `defaults`.
  std::vector<ClusterSettings> clusters;
  /// Nothing means off.
  std::map<std::string, std::optional<Severity>, std::less<>> rules;
  std::optional<FailOn> fail_on;
  Strings exclude;
  std::vector<Exception> exceptions;
  bool inline_ignores = true;
  /// Whether helm is run on the repository's own charts.
  bool renders = false;
  std::vector<CustomRule> custom_rules;
  AuditCover audit;

  bool switches_off(std::string_view rule) const;
  bool excludes(std::string_view path) const;
  /// The tenant that claims a namespace, account or group; null if none does. Two claims are a problem.
  const DeclaredTenant* claimant(Patterns DeclaredTenant::*names, const std::string& name,
                                 Diagnostics& diagnostics) const;
  /// The tenant of an unclaimed name. It never takes the place or the domain of a declared one that left it out.
  Tenant tenant_of_its_own(Patterns DeclaredTenant::*names, const Located<std::string>& name) const;
};

/// Faults become problems, and the rest of the file still counts.
Policy read_policy(const SourceFile& file, const Strings& rule_ids, Diagnostics& diagnostics);

}  // namespace gpulint
