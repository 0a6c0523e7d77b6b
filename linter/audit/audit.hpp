// What an audit concludes, whatever its format. It is a view of the session and the outcome that it is made from.
#pragma once

#include "analysis/walls.hpp"
#include "catalog/controls.hpp"
#include "engine/check.hpp"
#include "engine/exception_terms.hpp"
#include "engine/proof.hpp"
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

/// In order of precedence. Only a check or an object is a `remark`: a note says that it is amiss, which fails nothing.
enum class Status : uint8_t { fail, excepted, not_assessed, remark, pass, not_applicable };
enum class ExceptionState : uint8_t { in_use, expired, unused, ignored };
enum class Conclusion : uint8_t { fail, incomplete, excepted, pass };

constexpr auto names_of(Status /*any*/) {
  return std::array{"fail", "excepted", "not-assessed", "remark", "pass", "not-applicable"};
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

/// What one check made of one object.
struct Observation {
  std::string object;
  Status status = Status::pass;
  /// The line that shows it, and what it shows. With no pass or failure, the text says what is missing.
  Evidence line{};
  /// Null if no rule reports it.
  const Finding* finding = nullptr;
  /// Empty if it was judged once for all clusters.
  std::string cluster{};
  /// Its entry in the register, if it has one.
  std::string reference{};
  /// The setting is left to its default, and the line is only where it would be.
  bool is_unset = false;

  Location location() const { return line.span || finding == nullptr ? locate(line.span) : finding->location; }
};

/// One question that is put to each object of a kind. Most rules are one check, and a few are several.
struct CheckResult {
  std::string id;
  /// The sentence that is true if it passes, and the input without which it examines nothing.
  std::string title{};
  std::string needs{};
  /// Null if no rule stands behind it.
  const RuleResult* rule = nullptr;
  /// False for one setting of several that its rule judges.
  bool is_whole_rule = false;
  /// By status, then object.
  std::vector<Observation> observations{};
  Status status = Status::not_assessed;
  /// What keeps it from a pass, apart from its failures.
  Strings missing{};

  size_t count(Status wanted) const {
    return static_cast<size_t>(std::ranges::count(observations, wanted, &Observation::status));
  }
  size_t count_examined() const { return observations.size() - count(Status::not_assessed); }
  /// It ran and met nothing of its kind.
  bool is_idle() const { return observations.empty() && (rule == nullptr || !rule->switched_off); }
};

struct ControlResult {
  const catalog::Control* control;
  Status status = Status::not_assessed;
  /// Those that can earn it a pass come first, and are `own_checks` in number.
  std::vector<const CheckResult*> checks{};
  size_t own_checks = 0;
  /// The objects that its own checks met, and those that all of them could judge.
  size_t population = 0;
  size_t examined = 0;
  Strings missing{};
  /// For a pass: clusters of a scheduler of which its own checks say nothing.
  Strings not_covered{};
};

/// An entry of the register of findings.
struct RegisterEntry {
  enum class Kind : uint8_t { serious, fault, shortfall, possible, excepted, remark };

  /// It stays the same from report to report, while the object keeps its name.
  std::string id;
  Kind kind;
  /// The rule or, for a shortfall, the first check that fails on it.
  std::string source;
  std::string object;
  std::string text;
  Location location;
  /// Null for a shortfall: something that a control asks for and no rule does.
  const Finding* finding = nullptr;
  /// The controls that it bears on, in the order of their table.
  std::vector<const catalog::Control*> controls{};
  Strings clusters{};
};

constexpr auto names_of(RegisterEntry::Kind /*any*/) {
  return std::array{"serious", "fault", "shortfall", "possible", "excepted", "remark"};
}

/// Something that the audited party says, and that the report did not verify.
struct Assertion {
  /// The key of the policy, or the annotation.
  std::string key;
  Evidence claim;
  /// How an assessor can verify it.
  std::string verify;
};

/// A promise of the policy about who is alone where, with what `gpulint prove` makes of it.
struct PromiseResult {
  const Cluster* cluster;
  /// Without its pairs, which are only counted.
  SeparationPromise promise;
  size_t pairs = 0;
  /// Of the worst pair, or of the first few if all are closed.
  std::vector<Evidence> evidence{};
  /// The worst pair, unless it is closed.
  std::optional<ProvenPair> failure{};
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
  const Finding* finding = nullptr;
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
  /// Tenants that the policy declares, and of which this cluster's files hold no workload.
  Strings absent{};
};

struct ExceptionResult {
  ExceptionTerms terms;
  ExceptionState state = ExceptionState::in_use;
  size_t findings = 0;
  /// What an assessor would object to: no approver, no expiry, or a blanket scope.
  Strings flags{};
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
  /// By status, then id.
  std::vector<RuleResult> rules{};
  /// By status. They point into `rules`, and controls into them.
  std::vector<CheckResult> checks{};
  /// The gravest first.
  std::vector<RegisterEntry> findings{};
  std::vector<PromiseResult> promises{};
  /// Promises whose pool or tenant is in no cluster of the input.
  std::vector<Evidence> unplaced_promises{};
  std::vector<Assertion> assertions{};
  /// What the proofs take for granted, since no file can show it.
  Strings assumptions{};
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

/// The finding's id in the register.
std::string reference_of(const Finding& finding);
RegisterEntry::Kind register_kind(const Finding& finding);
/// "Kubernetes cluster prod".
std::string cluster_title(const Cluster& cluster);

}  // namespace gpulint::audit
