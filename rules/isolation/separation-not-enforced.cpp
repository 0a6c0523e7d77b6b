#include "analysis/promises.hpp"
#include "engine/rule.hpp"

namespace gpulint {
namespace {

/// Past this many outsiders of one pool, the rest share a finding.
constexpr size_t most_outsiders = 5;

/// Every cluster since 1.30 has admission policies, where managed ones have no PodNodeSelector.
constexpr const char* pinning_help =
    "pin {} to its own nodes at admission, with the policies that `gpulint guard` writes";

/// Gives whether there is any promise to examine.
bool examine_promises(const Analysis& analysis, Findings& findings) {
  const Cluster& cluster = analysis.cluster;
  const char* gap = cluster.pools_complete ? "" : "the input does not show all the GPU nodes";
  bool has_promise = false;
  for (const Pool& pool : cluster.pools) {
    if (!pool.is_dedicated()) continue;
    has_promise = true;
    findings.examined("Pool/" + pool.name, pool.dedicated_to.span);
  }
  for (const Tenant& tenant : cluster.tenants) {
    const bool is_chosen = rests_on_chosen_tier(analysis, tenant);
    if (!is_chosen && !needs_keeping_in(cluster, tenant)) continue;
    has_promise = true;
    findings.examined("Tenant/" + tenant.name, tenant.required_tier().span,
                      is_chosen ? "its tier rests on a runtime class that its pods could leave out" : gap);
  }
  return has_promise;
}

Doubts doubts_about(const Entry& entry) {
  return entry.doubts | doubt_if(entry.passage == Passage::unknown && entry.doubts.is_firm(), Doubt::unknown_admission);
}

/// Adds how the tenant gets onto the pool, the admission that fails to stop it, and the doubts about both.
void cite_entry(const Entry& entry, const Tenant& tenant, const Pool& pool, Fault& fault) {
  constexpr size_t most_lines = 3;
  fault.assuming(doubts_about(entry)).because(entry.way_in(tenant, pool));
  if (entry.probe != nullptr) {
    const std::span<const Evidence> lines = entry.probe->evidence;
    for (const Evidence& line : lines.first(std::min(lines.size(), most_lines))) fault.see(line.span, "{}", line.text);
  }
  if (entry.space == nullptr || !entry.space->restriction) return;
  fault.see(entry.space->restriction.span, "{}, which does not stop that", entry.space->restriction.text);
}

/// `detail` tells it from the pool's other findings. The first of the outsiders is the example.
void report_outsiders(const Scope& scope, std::span<const Loophole> loopholes, std::string_view detail,
                      Findings& findings) {
  const Pool& pool = *loopholes[0].pool;
  Strings outsiders;
  for (const Loophole& loophole : loopholes) outsiders.push_back(loophole.tenant->name);
  Strings tenants = pool.dedicated_to.value;
  for (const std::string& name : outsiders) {
    if (tenants.size() < Exposures::most_tenants) tenants.push_back(name);
  }
  sort_unique(tenants);

  const bool is_one = outsiders.size() == 1;
  const char* by_themselves = is_one ? "only its own pods keep" : "only their own pods keep";
  const Tenant& example = *loopholes[0].tenant;
  const Entry entry = scope.analysis.entries.entry(example, pool);
  Fault& fault =
      findings.add("Pool/" + pool.name)
          .about(detail)
          .tenants(tenants)
          .at(pool.dedicated_to.span, "{} {} off {}", entry.is_unsettled() ? "nothing is known to keep" : by_themselves,
              prose_list(outsiders, 3), pool.title)
          .harm("one edit to a pod puts it on nodes that are dedicated to {}", prose_list(pool.dedicated_to.value, 3))
          .help("{}; or name the control that keeps others off in the pool's `enforced-by`",
                format(pinning_help, is_one ? outsiders[0] : "each"));
  fault.parts.is_covered_by_object = true;
  cite_entry(entry, example, pool, fault);
  if (!pool.is_assumed()) fault.see(pool.span, "{} is described here", pool.sources[0].title);
}

/// The loopholes are all of one pool. Declared tenants come first, and then the surest.
void report_dedication(const Scope& scope, std::vector<Loophole>& loopholes, Findings& findings) {
  sort_stably(loopholes, [](const Loophole& left, const Loophole& right) {
    return std::pair(left.passage, left.tenant->declared) > std::pair(right.passage, right.tenant->declared);
  });
  const std::span<const Loophole> all = loopholes;
  const size_t named = std::min(all.size(), most_outsiders);
  for (size_t i = 0; i < named; ++i) report_outsiders(scope, all.subspan(i, 1), all[i].tenant->name, findings);
  if (all.size() > named) report_outsiders(scope, all.subspan(named), "other tenants", findings);
}

Strings neighbor_names(const Loophole& loophole) {
  Strings names;
  for (const Tenant* neighbor : loophole.neighbors) names.push_back(neighbor->name);
  return names;
}

/// The tenant already runs on the pool below its tier, and others could join it.
void report_open_neighbors(const Scope& scope, const Loophole& loophole, Findings& findings) {
  const Tenant& tenant = *loophole.tenant;
  const Pool& pool = *loophole.pool;
  const Located<Tier> required = tenant.required_tier();
  Fault& fault = findings.add(*loophole.resident)
                     .about(pool.name)
                     .at(loophole.resident->request_span(), "only their own pods keep {} off {}",
                         prose_list(neighbor_names(loophole), 3), pool.title)
                     .because(required.span, "{} needs the {} tier beside other domains, and runs below it there",
                              tenant.name, name_of(required.value))
                     .harm("one edit to one of their pods puts it on the same kernel")
                     .help("{}; or dedicate the pool, and name the control that keeps others off in its `enforced-by`",
                           format(pinning_help, "each tenant"));
  const Tenant& neighbor = *loophole.neighbors[0];
  cite_entry(scope.analysis.entries.entry(neighbor, pool), neighbor, pool, fault);
}

/// The tenant could get a pod below its tier onto a pool that others can use.
void report_unpinned_tenant(const Scope& scope, const Loophole& loophole, Findings& findings) {
  const Tenant& tenant = *loophole.tenant;
  const Pool& pool = *loophole.pool;
  const Located<Tier> required = tenant.required_tier();
  const Entry own = scope.analysis.entries.entry(tenant, pool, Pods::below_tier);
  Fault& fault = findings.add("Tenant/" + tenant.name)
                     .owned_by(tenant)
                     .about(pool.name)
                     .at(required.span.otherwise(tenant.span), "nothing {} {} off {}, which {} can use too",
                         own.is_unsettled() ? "is known to keep" : "keeps", tenant.name, pool.title,
                         prose_list(neighbor_names(loophole), 3))
                     .label("this calls for the {} tier beside other domains", name_of(required.value))
                     .harm("one edit to one of its pods puts it on their kernel")
                     .help(pinning_help, tenant.name);
  cite_entry(own, tenant, pool, fault);
  // The neighbour may be just where it belongs, so its admission is not blamed.
  const Tenant& neighbor = *loophole.neighbors[0];
  const Entry entry = scope.analysis.entries.entry(neighbor, pool);
  fault.assuming(doubts_about(entry)).because(entry.way_in(neighbor, pool).span, "{} can run there", neighbor.name);
}

}  // namespace

void separation_not_enforced(const Scope& scope, Findings& findings) {
  if (!examine_promises(scope.analysis, findings)) {
    return findings.not_applicable("no pool is dedicated, and no tenant relies on its own nodes for its tier");
  }
  std::map<PoolId, std::vector<Loophole>> by_dedicated_pool;
  for (Loophole& loophole : find_loopholes(scope.analysis)) {
    if (loophole.promise != Loophole::Promise::tier) {
      by_dedicated_pool[loophole.pool->index].push_back(std::move(loophole));
    } else if (loophole.resident != nullptr) {
      report_open_neighbors(scope, loophole, findings);
    } else {
      report_unpinned_tenant(scope, loophole, findings);
    }
  }
  for (auto& [pool, loopholes] : by_dedicated_pool) report_dedication(scope, loopholes, findings);
}

}  // namespace gpulint
