// What an audit concludes, whatever its format. It is a view of the session and the outcome that it is made from.
#pragma once

#include "analysis/walls.hpp"
#include "catalog/controls.hpp"
#include "engine/check.hpp"
#include "engine/session.hpp"

namespace gpulint::audit {

struct Options {
  /// Ids from `catalog::all_frameworks`; empty for all.
  Strings frameworks{};
  std::string date{};
  /// Empty outside git.
  std::string commit{};
  bool honours_exceptions = true;
};

/// In order of precedence: a control has the first status that any of its rules has, idle ones aside.
enum class Status : uint8_t { fail, excepted, not_assessed, pass, not_applicable };
enum class ExceptionState : uint8_t { in_use, expired, unused, ignored };
enum class Conclusion : uint8_t { fail, incomplete, excepted, pass };

constexpr auto names_of(Status /*any*/) {
  return std::array{"fail", "excepted", "not-assessed", "pass", "not-applicable"};
}
constexpr auto names_of(ExceptionState /*any*/) { return std::array{"in-use", "expired", "unused", "ignored"}; }
constexpr auto names_of(Conclusion /*any*/) { return std::array{"fail", "incomplete", "excepted", "pass"}; }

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

struct ClusterResult {
  const Cluster* cluster;
  std::vector<TenantResult> tenants{};
  Walls walls{};
  std::vector<ReachRow> reach{};
  /// GPU workloads whose tenant is unknown, and which so are in neither picture.
  Strings ownerless{};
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
  const Session& session;
  const Outcome& outcome;
  const Options& options;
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

  /// The SHA-256 of each file's bytes as they were read, the policy included, by absolute path.
  const std::map<std::string, std::string>& digests() const { return session.workspace.digests(); }
  /// From the working folder.
  std::string path(const std::string& absolute) const;
};

/// The session must have recorded digests, and the outcome its coverage.
Audit make_audit(const Session& session, Rules rules, const Outcome& outcome, const Options& options);

/// The steps of `make_audit`.
std::vector<RuleResult> judge_rules(Rules all_rules, const Policy& policy, const Outcome& outcome);
std::vector<FrameworkResult> judge_controls(const std::vector<RuleResult>& rules, const Strings& framework_ids);
std::vector<TenantResult> judge_tenants(const Cluster& cluster, const std::vector<RuleResult>& rules);
Verdict reach_verdict(const Audit& audit);

}  // namespace gpulint::audit
