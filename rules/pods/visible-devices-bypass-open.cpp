#include "engine/rule.hpp"

namespace gpulint {

void visible_devices_bypass_open(const Scope& scope, Findings& findings) {
  const kubernetes::Stack& stack = scope.kubernetes.stack;
  if (scope.cluster.count_declared_domains() < 2) {
    return findings.not_applicable("fewer than two trust domains are declared");
  }
  if (!stack.honours_variable.value) return;
  findings.examined(stack.object, stack.honours_variable.span,
                    stack.injects_by_nri == true ? "the NRI plugin gives a pod any GPU that its annotations name" : "");
  if (stack.honours_variable.value == false) return;
  findings.add(stack.object)
      .at(stack.honours_variable.span, "the container toolkit honours NVIDIA_VISIBLE_DEVICES from unprivileged pods")
      .harm("any tenant's pod{} can take every GPU of its node with one variable",
            stack.is_default_runtime == false ? " that names the nvidia runtime class" : "")
      .help(
          "set ACCEPT_NVIDIA_VISIBLE_DEVICES_ENVVAR_WHEN_UNPRIVILEGED=false in toolkit.env, with CDI on; without CDI, "
          "also set ACCEPT_NVIDIA_VISIBLE_DEVICES_AS_VOLUME_MOUNTS=true there and the plugin's DEVICE_LIST_STRATEGY to "
          "volume-mounts, and forbid hostPath volumes");
}

}  // namespace gpulint
