#include "rules/queries.hpp"

namespace gpulint {
namespace {

/// A setting that is undone outright is worse than one that is absent. Running as root, or with privilege, also counts
/// as lacking the setting that is then not asked for, so that mending it does not look like a new lack.
Strings facets_of(const kubernetes::Container& container) {
  Strings facets;
  for (const kubernetes::MissingSetting& each : container.missing_settings) {
    facets.emplace_back(each.field);
    const bool is_undone = each.span && !each.misplaced && facets.back() != "capabilities";
    if (is_undone) facets.push_back(format("{} undone", each.field));
  }
  if (has(facets, "runAsUser")) facets.emplace_back("runAsNonRoot");
  if (container.privileged) add_once(facets, std::string("allowPrivilegeEscalation"));
  return facets;
}

/// The settings all go on the container.
Fix hardening_of(const kubernetes::Container& container) {
  const std::map<std::string_view, const char*> entries{{"capabilities", "capabilities: {drop: [ALL]}"},
                                                        {"seccompProfile", "seccompProfile: {type: RuntimeDefault}"}};
  Fix fix{.title = format("harden container {}", container.name), .is_unsafe = true};
  Strings settings;
  for (const kubernetes::MissingSetting& each : container.missing_settings) {
    const char* const* entry = lookup(entries, each.field);
    settings.emplace_back(entry != nullptr ? *entry : each.setting);
    if (std::string_view(each.field) == "runAsUser") {
      fix.obstacle = "it is set to run as root, and only its image can say which user would do";
    }
  }
  const std::string map = "{" + join(settings, ", ") + "}";
  if (container.security_context) {
    // A JSON patch has it under another key.
    fix.edits = {{Edit::Action::merge, container.security_context, {}, map}};
  } else {
    fix.edits = {{Edit::Action::merge, container.span, {step_up, "securityContext"}, map}};
  }
  return fix;
}

/// The finding stands at a value that undoes a setting, if there is one.
void report_unhardened(const Workload& workload, const kubernetes::Container& container, Findings& findings) {
  Fault& fault = findings.add(workload).about(container.name).facets(facets_of(container));
  Span span = container.security_context.otherwise(container.span);
  Strings missing;
  for (const kubernetes::MissingSetting& each : container.missing_settings) {
    missing.emplace_back(each.setting);
    if (each.misplaced) {
      fault.see(each.span, "`{}` has no effect on the pod; it belongs on the container", each.field);
    } else {
      span = each.span.otherwise(span);
    }
  }
  fault.at(span, "container {} of {} lacks {}", container.name, workload.title, prose_list(missing))
      .harm("code in it starts with more of the kernel in reach than GPU work needs")
      .help("set {} in the container's securityContext", missing.size() == 1 ? "it" : "them");
  if (findings.wants_unsafe_fixes) fault.fixed_by(hardening_of(container));
}

}  // namespace

void missing_security_context(const Scope& scope, Findings& findings) {
  for (const kubernetes::PodWorkload& member : scope.kubernetes.pods) {
    if (!member.is_tenant_gpu_pod || member.pod.origin.machine_tier) continue;
    const Workload& workload = scope.workload_of(member);
    const bool is_whole = is_written_whole(member.pod);
    for (const kubernetes::Container& container : member.pod.containers) {
      findings.examined(workload.id, container.security_context.otherwise(container.span),
                        is_whole ? "" : "a chart or an operator completes its pods");
      if (is_whole && !container.missing_settings.empty()) report_unhardened(workload, container, findings);
    }
  }
}

}  // namespace gpulint
