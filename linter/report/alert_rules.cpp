// Prometheus rules that watch at run time what the model promises. docs/alerts.md describes them.
#include "kubernetes/alerts.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"

namespace gpulint::report {
namespace {

using yaml::Node;
using Nodes = std::vector<Node>;

/// From 0 to 1. DCGM Exporter has a series for each GPU or, under MIG, each instance.
constexpr const char* gpu_busy =
    R"promql(max by (UUID, GPU_I_ID, Hostname, hostname, hpc_job) (DCGM_FI_PROF_GR_ENGINE_ACTIVE)
or max by (UUID, GPU_I_ID, Hostname, hostname, hpc_job) (DCGM_FI_DEV_GPU_UTIL) / 100)promql";

/// The gauge holds the number of the last XID for good, so only a change is news.
constexpr const char* recent_xid = R"promql(max by (UUID, Hostname, hostname) (
  DCGM_FI_DEV_XID_ERRORS > 0
  unless on (UUID) (
    max by (UUID) (DCGM_FI_DEV_XID_ERRORS) == max by (UUID) (DCGM_FI_DEV_XID_ERRORS offset 15m)
  )
))promql";

/// Unless honorLabels is set, `pod` and `namespace` are the exporter's own, and the workload's are `exported_`.
constexpr const char* gpu_pods = R"promql(group by (UUID, GPU_I_ID, Hostname, hostname, namespace, pod) (
  label_replace(
    label_replace(DCGM_FI_DEV_FB_USED{exported_pod!=""}, "pod", "$1", "exported_pod", "(.+)"),
    "namespace", "$1", "exported_namespace", "(.+)"
  )
  or DCGM_FI_DEV_FB_USED{exported_pod="", pod!="", pod!~".*dcgm-exporter.*"}
))promql";

constexpr const char* gpu_limits = R"promql(group by (namespace, pod, node, resource) (
  label_replace(
    label_replace(
      kube_pod_container_resource_limits{resource=~"(nvidia_com|amd_com|gpu_intel_com)_.+|.*gpu.*"} > 0
      and on (uid) kube_pod_status_phase{phase="Running"} == 1,
      "pod", "$1", "exported_pod", "(.+)"
    ),
    "namespace", "$1", "exported_namespace", "(.+)"
  )
)
* on (namespace) group_left (tenant) gpulint:namespace_tenant:info)promql";

Node string_map(std::initializer_list<std::pair<const char*, std::string>> entries) {
  Nodes all;
  for (const auto& [key, text] : entries) all.push_back(Node::scalar(text, {}).keyed(key, {}));
  return Node::map(std::move(all), {});
}

/// A text that ends its last line is printed as a block.
std::string as_block(const std::string& expression) { return expression + (contains(expression, "\n") ? "\n" : ""); }

Node record_entry(const char* series, const std::string& expression) {
  return string_map({{"record", series}, {"expr", as_block(expression)}});
}

struct AlertRule {
  const char* name;
  std::string expression;
  const char* duration;
  const char* severity;
  const char* summary;
};

Node alert_entry(const AlertRule& alert) {
  return string_map({{"alert", alert.name}, {"expr", as_block(alert.expression)}, {"for", alert.duration}})
      .with("labels", string_map({{"severity", alert.severity}}))
      .with("annotations", string_map({{"summary", alert.summary}}));
}

/// A PromQL pattern that matches just these names.
std::string any_name(Strings names) {
  sort_unique(names);
  for (std::string& name : names) name = literal_pattern(name);
  return double_quoted(join(names, "|"));
}

/// One series for each known namespace. Only these hold scanned names as labels: those of alerts are templates.
Nodes namespace_records(const std::vector<const ClusterModel*>& sites, std::string& comments) {
  std::map<std::string, const Tenant*> owners;
  for (const ClusterModel* site : sites) {
    for (const Tenant& tenant : site->cluster.tenants) {
      const std::string& name = tenant.name;
      for (const std::string& space : tenant.namespaces()) {
        const Tenant* first_owner = owners.try_emplace(space, &tenant).first->second;
        if (first_owner->name == name) continue;
        comments += format("# In cluster {}, namespace {} belongs to {}; write its rules from its files alone.\n",
                           double_quoted(site->cluster.name), double_quoted(space), double_quoted(name));
      }
    }
  }
  Nodes records;
  for (const auto& [space, tenant] : owners) {
    const Node labels = string_map({{"namespace", space}, {"tenant", tenant->name}, {"domain", tenant->domain}});
    records.push_back(record_entry("gpulint:namespace_tenant:info", "vector(1)").with("labels", labels));
  }
  return records;
}

/// A namespace that the input did not show is a tenant and a domain of its own.
std::string gpu_tenant_expression(const std::vector<const ClusterModel*>& sites) {
  Strings system{"kube-system"};
  for (const ClusterModel* site : sites) {
    for (const Workload& workload : site->cluster.workloads) {
      if (workload.infrastructure && !workload.name.scope.empty()) system.push_back(workload.name.scope);
    }
  }
  return format(R"promql(gpulint:gpu_pod:info * on (namespace) group_left (tenant, domain) gpulint:namespace_tenant:info
or on (namespace) label_replace(
  label_replace(gpulint:gpu_pod:info{{namespace!~{}}}, "tenant", "$1", "namespace", "(.+)"),
  "domain", "$1 (undeclared)", "namespace", "(.+)"
))promql",
                any_name(system));
}

/// Where one tenant may hold one resource. The same name can be a whole GPU on one pool and a time slice on another.
struct ResourcePermission {
  bool is_ever_allowed = false;
  Strings barred_nodes{};
};

/// By the resource's name in kube-state-metrics.
std::map<std::string, ResourcePermission> resource_permissions(const Tenant& tenant,
                                                               const std::vector<const ClusterModel*>& sites) {
  std::map<std::string, ResourcePermission> permissions;
  for (const ClusterModel* site : sites) {
    if (site->cluster.find_tenant(tenant.name) == nullptr) continue;
    for (const Pool& pool : site->cluster.pools) {
      for (const Offer& offer : pool.offers) {
        ResourcePermission& permission = permissions[kubernetes::exported_name(offer.resource)];
        if (offer.is_presumed || !tenant.rules_out(std::ranges::max(offer.mechanisms()))) {
          permission.is_ever_allowed = true;
        } else {
          append(permission.barred_nodes, pool.nodes);
        }
      }
    }
  }
  return permissions;
}

/// Label matchers for the GPU limits that the tenant's policy rules out: one for each resource that is barred only on
/// some nodes, and a last one for all the resources that are barred everywhere.
Strings ruled_out_limits(const Tenant& tenant, const std::vector<const ClusterModel*>& sites) {
  // These names tell their mechanism even on nodes that the input does not show.
  Strings resources;
  if (tenant.rules_out(Mechanism::mps) && tenant.rules_out(Mechanism::time_slicing)) {
    resources.emplace_back("nvidia_com_.+_shared");
    if (tenant.rules_out(Mechanism::mig)) resources.emplace_back("nvidia_com_mig_.+");
  }
  Strings matchers;
  for (const auto& [resource, permission] : resource_permissions(tenant, sites)) {
    if (!permission.is_ever_allowed) {
      resources.push_back(resource);
    } else if (!permission.barred_nodes.empty()) {
      matchers.push_back(format("resource=\"{}\", node=~{}", resource, any_name(permission.barred_nodes)));
    }
  }
  if (!resources.empty()) matchers.push_back(format("resource=~\"{}\"", join(resources, "|")));
  return matchers;
}

/// One alert for all restricted tenants. Those that have a matcher in common share a selector.
Nodes ruled_out_rules(const std::vector<const ClusterModel*>& sites) {
  std::map<std::string, const Tenant*> restricted;
  for (const ClusterModel* site : sites) {
    for (const Tenant& tenant : site->cluster.tenants) {
      if (!tenant.allowed_mechanisms().value.empty() || tenant.promised_slo().value == Slo::hard) {
        restricted.emplace(tenant.name, &tenant);
      }
    }
  }
  std::map<std::string, Strings> tenants_by_matcher;
  for (const auto& [name, tenant] : restricted) {
    for (const std::string& matcher : ruled_out_limits(*tenant, sites)) tenants_by_matcher[matcher].push_back(name);
  }
  Strings selectors;
  for (const auto& [matcher, tenants] : tenants_by_matcher) {
    selectors.push_back(format("gpulint:pod_gpu_limit:info{{tenant=~{}, {}}}", any_name(tenants), matcher));
  }
  if (selectors.empty()) return {};
  const Node alert = alert_entry({
      .name = "GpuResourceRuledOut",
      .expression = join(selectors, "\nor "),
      .duration = "5m",
      .severity = "warning",
      .summary = "Pod {{ $labels.namespace }}/{{ $labels.pod }} holds {{ $labels.resource }} on {{ $labels.node }}, "
                 "which the policy of {{ $labels.tenant }} rules out",
  });
  return {record_entry("gpulint:pod_gpu_limit:info", gpu_limits), alert};
}

Nodes pod_alerts() {
  const Node unassigned = alert_entry({
      .name = "GpuBusyWithoutPod",
      .expression = "gpulint:gpu_busy:ratio{hpc_job=\"\"} > 0.05\n"
                    "unless on (UUID, GPU_I_ID) gpulint:gpu_pod:info",
      .duration = "10m",
      .severity = "critical",
      .summary = "GPU {{ $labels.UUID }} on {{ $labels.Hostname }}{{ $labels.hostname }} is at work, "
                 "but no pod is assigned to it",
  });
  const Node shared = alert_entry({
      .name = "GpuSharedAcrossDomains",
      .expression = "gpulint:gpu_tenant:info\n"
                    "and on (UUID, GPU_I_ID)\n"
                    "count by (UUID, GPU_I_ID) (group by (UUID, GPU_I_ID, domain) (gpulint:gpu_tenant:info)) > 1",
      .duration = "5m",
      .severity = "critical",
      .summary = "Pod {{ $labels.namespace }}/{{ $labels.pod }} of {{ $labels.tenant }} "
                 "shares GPU {{ $labels.UUID }} with another trust domain",
  });
  const Node contended = alert_entry({
      .name = "GpuContention",
      .expression = "group by (UUID, GPU_I_ID, Hostname, hostname, tenant) (gpulint:gpu_tenant:info)\n"
                    "and on (UUID, GPU_I_ID) gpulint:gpu_busy:ratio > 0.9\n"
                    "and on (UUID, GPU_I_ID) count by (UUID, GPU_I_ID) (gpulint:gpu_pod:info) > 1",
      .duration = "15m",
      .severity = "warning",
      .summary = "{{ $labels.tenant }} is on GPU {{ $labels.UUID }}, which several pods keep over 90% busy",
  });
  return {unassigned, shared, contended};
}

/// A fault often ends the pod, so it goes to whoever held the GPU lately.
Node xid_alert() {
  return alert_entry({
      .name = "GpuXidFault",
      .expression = "group by (UUID, Hostname, hostname, tenant) (max_over_time(gpulint:gpu_tenant:info[20m]))\n"
                    "* on (UUID) group_left max by (UUID) (gpulint:gpu_xid:recent)\n"
                    "or on (UUID) gpulint:gpu_xid:recent",
      .duration = "0s",
      .severity = "warning",
      .summary = "GPU {{ $labels.UUID }} on {{ $labels.Hostname }}{{ $labels.hostname }} reported XID {{ $value }}"
                 "{{ if $labels.tenant }}, which affects {{ $labels.tenant }}{{ end }}",
  });
}

}  // namespace

std::string alert_rules(const Model& model, bool as_object) {
  std::vector<const ClusterModel*> sites;
  for (const ClusterModel& site : model.clusters) {
    if (site.cluster.scheduler == Scheduler::kubernetes) sites.push_back(&site);
  }
  std::string comments =
      "# Written by `gpulint alerts`; run it again when tenants or pools change.\n"
      "# Needs kube-state-metrics, and DCGM Exporter with KUBERNETES_VIRTUAL_GPUS=true to see every pod on a shared "
      "GPU.\n"
      "# Where pods claim GPUs through DRA it also needs KUBERNETES_ENABLE_DRA=true, or they seem to have no pod.\n";
  Nodes rules = namespace_records(sites, comments);
  rules.push_back(record_entry("gpulint:gpu_busy:ratio", gpu_busy));
  rules.push_back(record_entry("gpulint:gpu_xid:recent", recent_xid));
  rules.push_back(record_entry("gpulint:gpu_pod:info", gpu_pods));
  rules.push_back(record_entry("gpulint:gpu_tenant:info", gpu_tenant_expression(sites)));
  if (sites.empty()) {
    comments += "# The input holds no Kubernetes cluster, so the alerts about pods are left out.\n";
  } else {
    append(rules, ruled_out_rules(sites));
    append(rules, pod_alerts());
  }
  rules.push_back(xid_alert());
  // One group, since its rules run in order and each reads those above it.
  const Node group = string_map({{"name", "gpulint"}}).with("rules", Node::list(std::move(rules), {}));
  const Node groups = Node().with("groups", Node::list({group}, {}));
  const Node object = string_map({{"apiVersion", "monitoring.coreos.com/v1"}, {"kind", "PrometheusRule"}})
                          .with("metadata", string_map({{"name", "gpulint"}}))
                          .with("spec", groups);
  return comments + to_yaml(as_object ? object : groups);
}

}  // namespace gpulint::report
