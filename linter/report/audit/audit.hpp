// What an audit concludes, whatever its format. It points into the survey and the outcome that it is made from.
#pragma once

#include "analysis/separation.hpp"
#include "catalog/controls.hpp"
#include "report/views.hpp"

namespace gpulint::report::audit {

/// In order of precedence: a control has the first status that any of its rules has, idle ones aside.
enum class Status : uint8_t { fail, excepted, not_assessed, pass, not_applicable };
/// What stands between two tenants where they come closest, weakest first.
enum class Wall : uint8_t {
  unmanaged,
  fractional,
  time_slicing,
  mps,
  vgpu,
  mig,
  node,
  vm,
  unknown,
  voluntary,
  enforced
};
/// Whether a tenant gets onto a pool and, if not, how firmly it is kept off.
enum class Access : uint8_t { gpu, node, unknown, voluntary, enforced };
enum class ExceptionState : uint8_t { in_use, expired, unused, ignored };
enum class Conclusion : uint8_t { fail, incomplete, excepted, pass };

constexpr auto names_of(Status /*any*/) {
  return std::array{"fail", "excepted", "not-assessed", "pass", "not-applicable"};
}
constexpr auto names_of(Wall /*any*/) {
  return std::array{"unmanaged", "fractional", "time-slicing", "mps",       "vgpu",    "mig",
                    "node",      "vm",         "unknown",      "voluntary", "enforced"};
}
constexpr auto names_of(Access /*any*/) { return std::array{"gpu", "node", "unknown", "voluntary", "enforced"}; }
constexpr auto names_of(ExceptionState /*any*/) { return std::array{"in-use", "expired", "unused", "ignored"}; }
constexpr auto names_of(Conclusion /*any*/) { return std::array{"fail", "incomplete", "excepted", "pass"}; }

/// Up to this many tenants each keep a row of their own.
constexpr size_t most_ungrouped = 12;

using FindingList = std::vector<const Finding*>;

/// What one rule examined and found.
struct RuleResult {
  std::string id;
  RulePage page{};
  Status status = Status::not_assessed;
  /// Baselined findings are among the failures.
  FindingList failures{};
  FindingList excepted{};
  FindingList possible{};
  FindingList remarks{};
  std::vector<const Subject*> passed{};
  std::vector<const Subject*> unjudged{};
  /// What keeps it from a pass, apart from its failures.
  Strings missing{};
  std::string inapplicable{};
  bool switched_off = false;

  size_t count_evidence() const {
    return failures.size() + excepted.size() + possible.size() + remarks.size() + unjudged.size() + passed.size();
  }
  /// It ran and met nothing of its kind, as a MIG rule does where nobody uses MIG.
  bool is_idle() const { return !switched_off && count_evidence() == 0; }
};

struct ControlResult {
  const catalog::Control* control;
  Status status = Status::not_assessed;
  std::vector<const RuleResult*> rules{};
  /// Objects that at least one of its rules could judge.
  size_t examined = 0;
  Strings missing{};
};

struct FrameworkResult {
  const catalog::Framework* framework;
  std::vector<ControlResult> controls{};
};

/// One promise to a tenant, against what the files give it.
struct Promise {
  /// Empty if nothing is declared.
  std::string declared{};
  std::string found{};
  Status status = Status::not_applicable;
  /// The rule whose finding decides the status, if one does.
  const RuleResult* rule = nullptr;
};

struct TenantResult {
  const Tenant* tenant;
  size_t gpu_workloads = 0;
  Promise mechanism{};
  Promise tier{};
  Promise quota{};
  Promise slo{};
};

/// The closest that a tenant gets to one pool.
struct PoolAccess {
  Access access = Access::unknown;
  /// The weakest that it can be given there.
  Mechanism mechanism = Mechanism::whole;
  Confidence confidence = Confidence::proven;
  auto operator<=>(const PoolAccess&) const = default;

  bool arrives() const { return access <= Access::node; }
  /// A `possible` arrival yields to any firmer one.
  bool is_closer_than(PoolAccess other) const;
};

struct Relation {
  Wall wall = Wall::unknown;
  Confidence confidence = Confidence::proven;
  bool same_domain = false;
  auto operator<=>(const Relation&) const = default;

  bool is_unsettled() const { return wall == Wall::unknown || confidence == Confidence::possible; }
};

/// Tenants that a picture cannot tell apart. In a small cluster each tenant is its own group.
struct Group {
  std::string name;
  std::vector<const Tenant*> tenants{};
};

/// The relation of every tenant of one group to every other tenant of a second group, or of the same.
struct Boundary {
  size_t one;
  size_t other;
  Relation relation{};
  size_t pairs = 0;
  /// Told of the first pair.
  std::string reason{};
  std::vector<Evidence> evidence{};
};

struct ReachRow {
  Group group;
  /// One for each pool of the cluster.
  std::vector<PoolAccess> pools{};
};

/// One row for each set of rows that have the same access to every pool.
std::vector<ReachRow> merge_alike(const std::vector<ReachRow>& rows);

struct ClusterResult {
  const Cluster* cluster;
  std::vector<TenantResult> tenants{};
  std::vector<Group> groups{};
  /// In order of `one`, then `other`, which is never the lesser.
  std::vector<Boundary> boundaries{};
  std::vector<ReachRow> reach{};
  /// GPU workloads whose tenant is unknown, and which so are in neither picture.
  Strings ownerless{};

  /// Null for a group of one tenant and itself.
  const Boundary* boundary(size_t one, size_t other) const;
};

struct ExceptionResult {
  bool is_inline = false;
  std::string rule{};
  std::string target{};
  std::string reason{};
  std::string approver{};
  std::string expires{};
  ExceptionState state = ExceptionState::in_use;
  size_t findings = 0;
  Location location{};
};

struct Verdict {
  Conclusion conclusion = Conclusion::incomplete;
  std::string headline{};
  /// What was found, and then what is left open, a sentence each.
  Strings statements{};
  Strings open_questions{};
};

struct Audit {
  const Outcome& outcome;
  const AuditOptions& options;
  const Context& context;
  Verdict verdict{};
  std::vector<ClusterResult> clusters{};
  std::vector<FrameworkResult> frameworks{};
  /// By status, then id. Controls point into it.
  std::vector<RuleResult> rules{};
  std::vector<ExceptionResult> exceptions{};
  /// The settings that bear on the result, as names and values.
  std::vector<std::pair<std::string, std::string>> settings{};
  /// The SHA-256 of what `sha256sum` prints for the files, so that one line vouches for a list that is cut short.
  std::string input_digest{};

  /// From the working folder.
  std::string path(const std::string& absolute) const;
};

Audit make_audit(const Model& survey, const Outcome& outcome, const AuditOptions& options, const Context& context);

/// The steps of `make_audit`.
std::vector<RuleResult> judge_rules(const Outcome& outcome, const Context& context);
std::vector<FrameworkResult> judge_controls(const std::vector<RuleResult>& rules, const Strings& framework_ids);
std::vector<TenantResult> judge_tenants(const Cluster& cluster, const std::vector<RuleResult>& rules,
                                        bool input_is_whole);
void find_walls(ClusterResult& result, const Exposures& exposures, bool input_is_whole);
void find_reach(ClusterResult& result, bool input_is_whole);
Verdict reach_verdict(const Audit& audit);

}  // namespace gpulint::report::audit
