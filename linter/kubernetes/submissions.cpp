#include "kubernetes/submissions.hpp"

#include "kubernetes/workloads/infrastructure.hpp"
#include "source/parallel.hpp"

namespace gpulint::kubernetes {
namespace {

bool has_soft_layer(const std::vector<Layer>& layers) {
  return any_of(layers, [](const Layer& each) { return is_soft(each.mechanism); });
}

/// A namespace with a GPU quota and no GPU workload in the input makes them at run time.
void add_quota_pods(const Platform& platform, Roster& roster, std::vector<SubmittedPod>& submitted) {
  std::set<const Namespace*> busy;
  for (const SubmittedPod& each : submitted) {
    if (!each.submission.use.requests.empty()) busy.insert(each.space);
  }
  std::map<std::string_view, size_t> quota_counts;
  for (const NamespaceQuota& quota : platform.quotas().all()) ++quota_counts[quota.name_space];
  for (const NamespaceQuota& quota : platform.quotas().all()) {
    const Namespace& space = roster.name_space(quota.name_space);
    if (!space.owner || busy.contains(&space) || quota.quota.amount.value_or(0) <= 0) continue;
    const bool is_one_of_several = quota_counts[quota.name_space] > 1;
    std::string role(is_one_of_several ? after_last(quota.quota.resource, '/') : "");
    submitted.push_back({&space, submit(platform, space, quota_pod(quota, space, std::move(role)))});
  }
}

/// The GPU resources that a tenant may ask for: those that are shared, since they alone can add a meeting on one GPU,
/// and then the others.
struct Resources {
  Strings shared;
  Strings others;
};

Resources resources_of(const Platform& platform) {
  Resources all;
  for (const NodeClass& nodes : platform.node_classes()) {
    if (nodes.is_assumed() && !nodes.plugin) continue;
    for (const Offer& offer : nodes.offers) {
      add_once(has_soft_layer(offer.layers) ? all.shared : all.others, offer.resource);
    }
  }
  for (const auto& [resource, span] : platform.assumptions().resources) add_once(all.others, resource);
  return all;
}

/// One for each shared resource that its quotas allow; failing that, one for the first other resource that they do.
void add_self_service_pods(const Platform& platform, const Resources& resources, const Namespace& space,
                           std::vector<SubmittedPod>& submitted) {
  const size_t earlier = submitted.size();
  const auto add = [&](const std::string& resource, std::string role) {
    Submission submission = submit(platform, space, self_service_pod(space, resource, std::move(role)));
    const bool may_lift_refusal = may_edit_namespace(space.rights) || space.rights.anyone_may(Right::edit_quotas);
    if (!submission.refusal || may_lift_refusal) submitted.push_back({&space, std::move(submission)});
  };
  for (const std::string& resource : resources.shared) {
    add(resource, resources.shared.size() > 1 ? std::string(after_last(resource, '/')) : "");
  }
  for (const std::string& resource : resources.others) {
    if (submitted.size() == earlier) add(resource, "");
  }
}

void add_self_service(const Platform& platform, const Infrastructure& infrastructure, Roster& roster,
                      std::vector<SubmittedPod>& submitted) {
  const Resources resources = resources_of(platform);
  if (resources.shared.empty() && resources.others.empty() && !platform.has_all_nodes()) return;
  for (const std::string& name : platform.tenancy().described()) {
    const Namespace& space = roster.name_space(name);
    if (!space.owner || !space.rights.self_service) continue;
    if (!space.is_declared() && infrastructure.is_stack_namespace(name)) continue;
    roster.enrol(space);
    add_self_service_pods(platform, resources, space, submitted);
  }
}

/// Pods that name one claim take turns on its device, with or without a sharing config.
void share_common_claims(std::vector<SubmittedPod>& submitted) {
  std::map<std::string, std::set<const SubmittedPod*>> users;
  for (const SubmittedPod& each : submitted) {
    for (const Request& request : each.submission.use.requests) {
      if (!request.claim.empty()) users[request.claim].insert(&each);
    }
  }
  for (SubmittedPod& each : submitted) {
    for (Request& request : each.submission.use.requests) {
      const auto* sharers = lookup(users, request.claim);
      if (sharers == nullptr || sharers->size() < 2 || has_soft_layer(request.layers)) continue;
      request.layers.push_back({Mechanism::time_slicing,
                                {request.span, format("{} workloads name this claim", sharers->size())},
                                {Channel::Kind::claim, request.claim}});
    }
  }
}

}  // namespace

Roster::Roster(const Platform& platform, const Policy& policy, Diagnostics& diagnostics)
    : platform_(platform), diagnostics_(diagnostics) {
  for (const auto& [name, declared] : policy.tenants) {
    const bool is_for_slurm = declared.namespaces.empty() && (!declared.accounts.empty() || !declared.groups.empty());
    if (!is_for_slurm) tenants_.emplace(name, declared.tenant);
    for (const Pattern& each : declared.namespaces) {
      if (each.is_literal()) enrol(name_space(each.text, each.span));
    }
  }
  for (const std::string& name : platform.tenancy().described()) {
    if (const Namespace& space = name_space(name); space.is_declared()) enrol(space);
  }
  for (const NamespaceQuota& quota : platform.quotas().all()) {
    enrol(name_space(quota.name_space, quota.object->span));
    if (!quota.spans_tenant) continue;
    const Tenant tenant = platform.tenancy().named_tenant({quota.object->name, quota.object->span});
    tenants_.try_emplace(tenant.name, tenant);
  }
}

const Namespace& Roster::name_space(const std::string& name, Span seen) {
  if (const Namespace* known = lookup(namespaces_, name)) return *known;
  return namespaces_.emplace(name, platform_.name_space(name, seen, diagnostics_)).first->second;
}

void Roster::enrol(const Namespace& space) {
  if (!space.owner || !enrolled_.insert(space.name).second) return;
  Tenant& tenant = tenants_.try_emplace(space.owner->name, *space.owner).first->second;
  tenant.spaces.push_back({.name = space.name,
                           .span = space.span,
                           .restriction = space.restriction(),
                           .self_service = space.rights.self_service});
}

void Roster::add_borrowed_spaces() {
  for (auto& [name, tenant] : tenants_) {
    for (const auto& [other, binding] : platform_.access().borrowed_by(tenant, tenant.namespaces())) {
      const Namespace& space = name_space(other, binding.span);
      if (space.owner && space.owner->domain == tenant.domain && enrolled_.contains(other)) continue;
      tenant.spaces.push_back(
          {.name = other, .span = space.span, .restriction = space.restriction(), .borrowed = binding});
    }
  }
}

std::string Roster::owner_of(const NamespaceQuota& quota) {
  if (quota.spans_tenant) return platform_.tenancy().named_tenant({quota.object->name}).name;
  const Namespace& space = name_space(quota.name_space);
  return space.owner ? space.owner->name : "";
}

std::vector<SubmittedPod> submit_all(const Platform& platform, std::vector<Pod> pods, Roster& roster,
                                     unsigned threads) {
  std::vector<SubmittedPod> submitted(pods.size());
  for (size_t i = 0; i < pods.size(); ++i) {
    submitted[i].space = &roster.name_space(pods[i].name_space(), pods[i].origin.span);
  }
  for_each_parallel(pods.size(), threads, [&](size_t i) {
    submitted[i].submission = submit(platform, *submitted[i].space, std::move(pods[i]));
  });
  add_quota_pods(platform, roster, submitted);
  share_common_claims(submitted);
  const Infrastructure infrastructure(platform.inventory());
  add_self_service(platform, infrastructure, roster, submitted);
  for (SubmittedPod& each : submitted) {
    each.is_infrastructure = infrastructure.includes(each.submission, *each.space);
    if (!each.is_infrastructure) roster.enrol(*each.space);
  }
  roster.add_borrowed_spaces();
  return submitted;
}

}  // namespace gpulint::kubernetes
