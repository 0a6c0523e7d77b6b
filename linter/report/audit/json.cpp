// The whole audit, with no list cut short. schemas/audit.schema.json describes it.
#include "catalog/advisories.hpp"
#include "catalog/table.hpp"
#include "report/audit/words.hpp"
#include "report/json_writer.hpp"

namespace gpulint::report::audit {
namespace {

class JsonAudit {
 public:
  explicit JsonAudit(const Audit& audit) : audit_(audit) {}

  std::string write() {
    json_.object().number("version", 1).text("tool_version", catalog::tool_version()).text("date", audit_.options.date);
    const Verdict& verdict = audit_.verdict;
    json_.object("verdict").text("conclusion", name_of(verdict.conclusion)).text("headline", verdict.headline);
    json_.texts("statements", verdict.statements).texts("open_questions", verdict.open_questions).end();
    objects("clusters", audit_.clusters, &JsonAudit::cluster);
    objects("frameworks", audit_.frameworks, &JsonAudit::framework);
    objects("rules", audit_.rules, &JsonAudit::rule);
    objects("exceptions", audit_.exceptions, &JsonAudit::exception);
    scope();
    json_.array("limits");
    for (const auto& [topic, text] : limits_of_method()) json_.object().text("topic", topic).text("text", text).end();
    return json_.finish();
  }

 private:
  template <typename Items, typename Fields>
  void objects(std::string_view key, const Items& items, Fields fields) {
    json_.array(key);
    for (const auto& item : items) {
      json_.object();
      (this->*fields)(item);
      json_.end();
    }
    json_.end();
  }

  void optional(std::string_view key, std::string_view value) {
    value.empty() ? json_.null(key) : json_.text(key, value);
  }

  void where(const Location& location) {
    if (location.path.empty()) return;
    json_.text("file", audit_.path(location.path)).number("line", location.line).text("found", value_found(location));
  }

  void members(const Group& group) {
    Strings names;
    for (const Tenant* each : group.tenants) names.push_back(each->name);
    json_.texts("tenants", names);
  }

  void tenant(const TenantResult& result) {
    const Tenant& tenant = *result.tenant;
    json_.text("name", tenant.name).text("domain", tenant.domain).text("trust", name_of(tenant.trust.value));
    optional("class", tenant.tenant_class.value ? name_of(*tenant.tenant_class.value) : "");
    json_.boolean("declared", tenant.declared)
        .boolean("stand_in", tenant.anonymous)
        .number("gpu_workloads", result.gpu_workloads);
    for (const auto& [key, promise] : {std::pair("mechanism", &result.mechanism), std::pair("tier", &result.tier),
                                       std::pair("quota", &result.quota), std::pair("slo", &result.slo)}) {
      json_.object(key).text("status", name_of(promise->status)).text("found", promise->found);
      optional("declared", promise->declared);
      if (promise->rule != nullptr) json_.text("rule", promise->rule->id);
      json_.end();
    }
  }

  void link(const Evidence& evidence) {
    json_.text("message", evidence.text);
    where(locate(evidence.span));
  }

  void boundary(const Boundary& boundary) {
    const Relation relation = boundary.relation;
    json_.number("one", boundary.one)
        .number("other", boundary.other)
        .number("pairs", boundary.pairs)
        .text("wall", name_of(relation.wall));
    optional("confidence", relation.wall < Wall::unknown ? name_of(relation.confidence) : "");
    json_.boolean("same_domain", relation.same_domain).text("reason", boundary.reason);
    objects("evidence", boundary.evidence, &JsonAudit::link);
  }

  void pool(const Pool& pool) {
    json_.text("name", pool.name).boolean("assumed", pool.is_assumed()).texts("dedicated_to", pool.dedicated_to.value);
  }

  void pool_access(PoolAccess access) {
    json_.text("access", name_of(access.access));
    if (access.access == Access::gpu) json_.text("mechanism", name_of(access.mechanism));
    if (access.arrives()) json_.text("confidence", name_of(access.confidence));
  }

  void reach(const ReachRow& row) {
    members(row.group);
    objects("pools", row.pools, &JsonAudit::pool_access);
  }

  void cluster(const ClusterResult& result) {
    const Cluster& cluster = *result.cluster;
    json_.text("name", cluster.name)
        .text("scheduler", name_of(cluster.scheduler))
        .boolean("pools_complete", cluster.pools_complete);
    objects("tenants", result.tenants, &JsonAudit::tenant);
    objects("groups", result.groups, &JsonAudit::members);
    objects("walls", result.boundaries, &JsonAudit::boundary);
    objects("pools", cluster.pools, &JsonAudit::pool);
    objects("reach", result.reach, &JsonAudit::reach);
    json_.texts("workloads_without_tenant", result.ownerless);
  }

  void control(const ControlResult& control) {
    Strings rules;
    for (const RuleResult* each : control.rules) rules.push_back(each->id);
    json_.text("id", control.control->id).text("title", control.control->title).text("status", name_of(control.status));
    json_.number("examined", control.examined).texts("rules", rules).texts("missing", control.missing);
  }

  void framework(const FrameworkResult& result) {
    json_.text("id", result.framework->id).text("title", result.framework->title);
    objects("controls", result.controls, &JsonAudit::control);
  }

  void finding(const Finding* finding) {
    json_.text("object", finding->object)
        .text("severity", name_of(finding->severity))
        .text("confidence", name_of(finding->confidence));
    json_.text("message", finding->message()).text("help", finding->help).texts("assumptions", finding->assumptions());
    json_.text("fingerprint", finding->fingerprint);
    where(finding->location);
    if (finding->suppression) json_.text("reason", finding->suppression->reason);
  }

  void subject(const Subject* subject) {
    json_.text("object", subject->object);
    where(locate(subject->span));
    if (!subject->gap.empty()) json_.text("gap", subject->gap);
  }

  void rule(const RuleResult& rule) {
    json_.text("id", rule.id)
        .text("status", name_of(rule.status))
        .text("summary", rule.page.summary)
        .text("expects", rule.page.expects);
    json_.texts("missing", rule.missing);
    optional("inapplicable", rule.status == Status::not_applicable ? rule.inapplicable : "");
    objects("failures", rule.failures, &JsonAudit::finding);
    objects("excepted", rule.excepted, &JsonAudit::finding);
    objects("possible", rule.possible, &JsonAudit::finding);
    objects("remarks", rule.remarks, &JsonAudit::finding);
    objects("unjudged", rule.unjudged, &JsonAudit::subject);
    objects("passed", rule.passed, &JsonAudit::subject);
  }

  void exception(const ExceptionResult& each) {
    json_.text("source", each.is_inline ? "inline" : "policy")
        .text("rule", each.rule)
        .text("target", each.target)
        .text("reason", each.reason);
    optional("approver", each.approver);
    optional("expires", each.expires);
    json_.text("state", name_of(each.state)).number("findings", each.findings);
    where(each.location);
  }

  void diagnostic(const Diagnostic& each) {
    json_.text("file", audit_.path(each.path)).number("line", each.line).text("message", each.message);
  }

  void scope() {
    json_.object("scope").text("advisories_complete_to", catalog::advisories_complete_to());
    optional("commit", audit_.options.commit);
    json_.boolean("honours_exceptions", audit_.options.honours_exceptions).array("settings");
    for (const auto& [name, value] : audit_.settings) json_.object().text("name", name).text("value", value).end();
    json_.end().text("sha256", audit_.input_digest).array("files");
    for (const auto& [path, digest] : audit_.options.digests)
      json_.object().text("file", audit_.path(path)).text("sha256", digest).end();
    json_.end();
    objects("problems", audit_.outcome.diagnostics.problems, &JsonAudit::diagnostic);
    objects("skipped", audit_.outcome.diagnostics.skipped, &JsonAudit::diagnostic);
    json_.end();
  }

  const Audit& audit_;
  JsonWriter json_;
};

}  // namespace
}  // namespace gpulint::report::audit

namespace gpulint::report {

std::string audit_json(const Model& survey, const Outcome& outcome, const AuditOptions& options,
                       const Context& context) {
  const audit::Audit result = audit::make_audit(survey, outcome, options, context);
  return audit::JsonAudit(result).write();
}

}  // namespace gpulint::report
