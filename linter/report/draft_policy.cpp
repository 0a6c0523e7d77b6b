// A first .gpulint.yaml. It states what the files show: tenants, clusters, reserved pools and the need for helm.
// What only a person can say stays a comment.
#include "analysis/walls.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"
#include "source/path.hpp"

namespace gpulint::report {
namespace {

struct DraftTenant {
  Strings namespaces{};
  Strings accounts{};
  Strings groups{};
  std::vector<Mechanism> mechanisms{};
};

/// As the emitter writes it inside a list, where the most must be quoted.
std::string yaml_scalar(const std::string& text) {
  const std::string list = to_yaml(yaml::Node::list({yaml::Node::scalar(text, {})}, {}));
  return list.substr(1, list.rfind(']') - 1);
}

/// A list of patterns of which each matches one name, even if that name looks like a glob.
std::string exact_names(Strings names) {
  sort_unique(names);
  for (std::string& name : names) {
    const bool looks_like_a_pattern = contains_any(name, {"*", "?", "["}) || name.starts_with('/');
    if (looks_like_a_pattern) name = format("/{}/", literal_pattern(name));
    name = yaml_scalar(name);
  }
  return format("[{}]", join(names, ", "));
}

/// A Slurm tenant is named after a Unix group, an account or both. It is an account unless only AllowGroups names it.
void add_slurm_names(const slurm::Facts& facts, const std::string& name, DraftTenant& draft) {
  const auto is_listed = [&](slurm::AccessList slurm::Partition::*list) {
    return any_of(facts.config.partitions,
                  [&](const slurm::Partition& partition) { return has((partition.*list).value, name); });
  };
  const bool is_group = is_listed(&slurm::Partition::allow_groups);
  const bool is_account =
      is_listed(&slurm::Partition::allow_accounts) || (facts.accounts && facts.accounts->accounts.contains(name));
  if (is_group) draft.groups.push_back(name);
  if (is_account || !is_group) draft.accounts.push_back(name);
}

/// Tenants of one name in several clusters become one entry.
std::map<std::string, DraftTenant> found_tenants(const Model& model) {
  std::map<std::string, DraftTenant> drafts;
  std::map<std::string, Strings> owners;
  for (const ClusterModel& site : model.clusters) {
    Usage usage(site.cluster);
    for (const Tenant& tenant : site.cluster.tenants) {
      if (tenant.anonymous) continue;
      const std::string& name = tenant.name;
      DraftTenant& draft = drafts[name];
      if (site.cluster.scheduler == Scheduler::slurm) add_slurm_names(site.slurm, name, draft);
      for (const std::string& space : tenant.namespaces()) {
        draft.namespaces.push_back(space);
        add_once(owners[space], name);
      }
      const std::shared_ptr<const PoolUses> uses = usage.of(tenant);
      for (const auto& [pool, use] : *uses) append(draft.mechanisms, use.mechanisms);
    }
  }
  for (auto& [name, draft] : drafts) {
    // A namespace that clusters label for different tenants is left to those labels.
    std::erase_if(draft.namespaces, [&](const std::string& space) { return owners[space].size() > 1; });
    sort_unique(draft.mechanisms);
  }
  return drafts;
}

std::string drafted_tenant(const std::string& name, const DraftTenant& draft) {
  // YAML allows a key of 1024 characters, unless it is marked as one.
  constexpr size_t long_key = 1000;
  const std::string key = yaml_scalar(name);
  std::string text = key.size() < long_key ? format("  {}:", key) : format("  ? {}\n  :", key);
  if (draft.namespaces.empty() && draft.accounts.empty() && draft.groups.empty()) text += " {}";
  if (!draft.mechanisms.empty()) text += "  # can now be given: " + join(mechanism_names(draft.mechanisms), ", ");
  text += '\n';
  if (!draft.namespaces.empty()) text += format("    namespaces: {}\n", exact_names(draft.namespaces));
  if (!draft.accounts.empty()) text += format("    accounts: {}\n", exact_names(draft.accounts));
  if (!draft.groups.empty()) text += format("    groups: {}\n", exact_names(draft.groups));
  return text;
}

std::string drafted_tenants(const Model& model) {
  std::string text = R"(
# Each tenant is a trust domain of its own. Say more of one with these keys:
#   domain: corp       tenants of one domain trust each other, and may share anything
#   trust: external    internal (the default), external (needs a VM or its own nodes) or confidential
#   class: serving     training, serving, research or batch: implies mechanisms, SLO and quota
#   slo: hard          needs a whole GPU or a MIG instance
)";
  const std::map<std::string, DraftTenant> drafts = found_tenants(model);
  if (drafts.empty()) {
    return text + R"(# No tenant was found. A namespace or a Slurm account makes one:
# tenants:
#   acme: {namespaces: [acme, acme-*], accounts: [acme]}
)";
  }
  text += "tenants:\n";
  for (const auto& [name, draft] : drafts) text += drafted_tenant(name, draft);
  return text;
}

/// The `pools` key for a cluster's reservations, with `margin` before each line; empty if it has none.
std::string drafted_pools(const ClusterModel& site, std::string_view margin) {
  std::string text;
  std::map<std::string, size_t> uses;
  for (const kubernetes::Reservation& each : site.kubernetes.reservations) {
    std::string name = each.label_value;
    if (const size_t use = ++uses[name]; use > 1) name += format("-{}", use);
    text += format("{}  # Its nodes have the taint {}.\n", margin, yaml_scalar(each.taint));
    text += format("{}  {}: {{labels: {{{}: {}}}, dedicated-to: [{}]}}\n", margin, yaml_scalar(name),
                   yaml_scalar(each.label), yaml_scalar(each.label_value), yaml_scalar(each.tenant));
  }
  return text.empty() ? "" : format("{}pools:\n{}", margin, text);
}

/// The clusters that GitOps or Terraform names need no `paths`. A split by folders is a guess, and stays a comment.
std::string drafted_clusters(const Model& model, const Context& context) {
  std::string named;
  std::string guessed;
  std::string unnamed;
  std::map<std::string, size_t> uses;
  for (const ClusterModel& site : model.clusters) {
    if (site.cluster.scheduler != Scheduler::kubernetes && site.inferred_paths.empty()) continue;
    Strings paths;
    for (const std::string& path : site.inferred_paths) {
      paths.push_back(yaml_scalar(path == context.folder ? "." : relative_path(path, context.folder)));
    }
    std::string name = site.cluster.name;
    if (!paths.empty()) {
      if (const size_t use = ++uses[name]; use > 1) name += format("-{}", use);
      guessed += format("#   {}: {{paths: [{}]}}\n", yaml_scalar(name), join(paths, ", "));
    } else if (name != "default") {
      const std::string pools = drafted_pools(site, "    ");
      named += format("  {}:{}\n{}", yaml_scalar(name), pools.empty() ? " {}" : "", pools);
    } else if (model.inventories.size() == 1) {
      unnamed = drafted_pools(site, "");
    }
  }
  std::string text;
  if (!unnamed.empty()) {
    text += "\n# `dedicated-to` promises a pool to its tenants alone. Remove what is no promise.\n" + unnamed;
  }
  if (!named.empty()) {
    text += "\n# As GitOps or Terraform names them. `dedicated-to` promises a pool to its tenants alone.\nclusters:\n" +
            named;
  }
  if (guessed.empty()) return text;
  text += "\n# Nothing is compared across clusters. This split is a guess; correct it and uncomment it.\n";
  return text + (named.empty() ? "# clusters:\n" : "") + guessed;
}

constexpr const char* pools_advice = R"(
# The files do not show all GPU nodes, so findings about them are `likely` at best. Describe every pool to have proofs.
# pools:
#   a100:
#     labels: {pool: a100}
#     taints: ["nvidia.com/gpu=true:NoSchedule"]
#     model: A100-80GB
#     gpus-per-node: 8
)";

constexpr const char* kubernetes_advice = R"(
# Namespaces that belong to the platform, besides kube-system. Take them out of `tenants` too.
# system-namespaces: [monitoring]

# The optional admission plugins that are on; [] if none is.
# admission: [ExtendedResourceToleration]
)";

constexpr const char* slurm_advice = R"(
# Some of Slurm's defaults differ by release.
# slurm-version: "24.11"
)";

constexpr const char* exceptions_advice = R"(
# Accept one finding, with a reason and until a date.
# exceptions:
#   - {rule: privileged-gpu-workload, object: Job/acme/burn-in, reason: hardware test, expires: 2030-01-31}
)";

}  // namespace

std::string draft_policy(const Model& model, const Context& context) {
  bool has_kubernetes = false;
  bool has_unseen_pools = false;
  bool has_slurm = false;
  for (const ClusterModel& site : model.clusters) {
    const Cluster& cluster = site.cluster;
    if (cluster.scheduler == Scheduler::slurm) has_slurm = true;
    if (cluster.scheduler != Scheduler::kubernetes) continue;
    has_kubernetes = true;
    if (!cluster.pools_complete && all_of(cluster.pools, std::mem_fn(&Pool::is_assumed))) has_unseen_pools = true;
  }
  std::string text = "# Who the GPU tenants are, and what each is promised. Every key is optional.\nversion: 1\n";
  if (model.uses_helm) {
    text += "\n# Part of the platform is in Helm charts, so `helm template` is run on them.\nrender: true\n";
  }
  text += drafted_tenants(model) + drafted_clusters(model, context);
  if (has_unseen_pools) text += pools_advice;
  if (has_kubernetes) text += kubernetes_advice;
  if (has_slurm) text += slurm_advice;
  return text + exceptions_advice;
}

}  // namespace gpulint::report
