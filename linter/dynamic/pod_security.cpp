// Source: the checks in kubernetes/pod-security-admission, policy/. Two are left out, so such a pod is taken to pass:
// that on probes' hosts, which only releases from 1.34 have, and that on AppArmor's old annotations.
#include "dynamic/pod_security.hpp"

#include "cel/reads.hpp"

namespace gpulint::dynamic {
namespace {

using yaml::Node;

/// Its address stands for the test of `capabilities.drop` among the places that look through a list.
constexpr char dropped_site = 0;

bool is_safe_sysctl(std::string_view name) {
  if (!name.starts_with("net.ipv4.")) return name == "kernel.shm_rmid_forced";
  return is_one_of(after(name, "net.ipv4."),
                   {"ip_local_port_range", "ip_local_reserved_ports", "ip_unprivileged_port_start", "ping_group_range",
                    "tcp_fin_timeout", "tcp_keepalive_intvl", "tcp_keepalive_probes", "tcp_keepalive_time",
                    "tcp_notsent_lowat", "tcp_rmem", "tcp_slow_start_after_idle", "tcp_syncookies", "tcp_wmem"});
}

/// A part of the pod, with the way to it. The way is spelt out only for a violation.
struct Part {
  const Node& node;
  const Part* parent = nullptr;
  std::string_view key = "object";
  std::optional<size_t> index{};

  Part operator[](std::string_view name) const { return {node[name], this, name}; }
  Part item(size_t number) const { return {node.items()[number], this, {}, number}; }
  bool is(bool truth) const { return node.boolean() == truth; }

  cel::Path path() const {
    if (parent == nullptr) return {std::string(key)};
    return index ? cel::below(parent->path(), *index) : cel::below(parent->path(), key);
  }
  cel::Trail as_it_is() const { return node.is_scalar() ? cel::equality_of(path(), node) : cel::presence_of(path()); }
  Span span() const { return node.span().otherwise(parent != nullptr ? parent->span() : Span()); }
};

class Standard {
 public:
  Standard(const Part& spec, PodSecurityLevel level)
      : spec_(spec), context_(spec["securityContext"]), is_restricted_(level == PodSecurityLevel::restricted) {}

  void check_pod() {
    for (const char* key : {"hostNetwork", "hostPID", "hostIPC"}) {
      if (spec_[key].is(true)) forbid(spec_[key], format("sets {}", key));
    }
    check_profiles(context_);
    check_sysctls(context_["sysctls"]);
    const Part volumes = spec_["volumes"];
    for (size_t i = 0; i < volumes.node.items().size(); ++i) check_volume(volumes.item(i));
    for (const char* key : {"containers", "initContainers", "ephemeralContainers"}) {
      const Part containers = spec_[key];
      for (size_t i = 0; i < containers.node.items().size(); ++i) check_container(containers.item(i));
    }
  }

  std::optional<Violation> violation;

 private:
  void forbid(const Part& part, std::string what, const cel::Trail& besides = {}) {
    if (!violation && !part.node.is_placeholder()) {
      violation = {{part.span(), std::move(what)}, part.as_it_is() | besides};
    }
  }

  void check_volume(const Part& volume) {
    for (const Node& source : volume.node.entries()) {
      const bool is_safe = is_one_of(source.key(), {"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral",
                                                    "image", "persistentVolumeClaim", "projected", "secret"});
      if (!source || is_safe || (!is_restricted_ && source.key() != "hostPath")) continue;
      forbid(volume[source.key()], format("has a volume of type {}", source.key()));
    }
  }

  void check_sysctls(const Part& sysctls) {
    for (size_t i = 0; i < sysctls.node.items().size(); ++i) {
      const Part sysctl = sysctls.item(i);
      const std::string& name = sysctl.node["name"].text();
      if (!is_safe_sysctl(name)) forbid(sysctl["name"], "sets the sysctl " + name);
    }
  }

  void check_selinux(const Part& options) {
    for (const std::string_view key : {"user", "role", "type"}) {
      const std::string& value = options.node[key].text();
      const bool is_usual =
          is_one_of(value, {"container_t", "container_init_t", "container_kvm_t", "container_engine_t"});
      if (value.empty() || (is_usual && key == "type")) continue;
      forbid(options[key], format("sets the SELinux {} {}", key, value));
    }
  }

  /// What the pod and each container may set alike.
  void check_profiles(const Part& context) {
    for (const char* key : {"seccompProfile", "appArmorProfile"}) {
      const Part profile = context[key];
      if (profile.node["type"].text() == "Unconfined") forbid(profile["type"], format("has an unconfined {}", key));
    }
    check_selinux(context["seLinuxOptions"]);
    const Part windows = context["windowsOptions"];
    if (windows["hostProcess"].is(true)) forbid(windows["hostProcess"], "sets hostProcess");
    if (!is_restricted_ || spec_["hostUsers"].is(false)) return;
    if (context["runAsNonRoot"].is(false)) forbid(context["runAsNonRoot"], "sets runAsNonRoot: false");
    if (context["runAsUser"].node.integer() == 0) forbid(context["runAsUser"], "sets runAsUser: 0");
  }

  void check_container(const Part& container) {
    const Part context = container["securityContext"];
    if (context["privileged"].is(true)) forbid(context["privileged"], "is privileged");
    check_profiles(context);
    check_capabilities(context["capabilities"]);
    const bool may_unmask = !is_restricted_ && spec_["hostUsers"].is(false);
    if (context.node["procMount"].text() == "Unmasked" && !may_unmask) forbid(context["procMount"], "unmasks /proc");
    const Part ports = container["ports"];
    for (size_t i = 0; i < ports.node.items().size(); ++i) {
      const Part port = ports.item(i);
      if (port["hostPort"].node.integer() > 0) forbid(port["hostPort"], "uses a host port");
    }
    if (is_restricted_) check_hardening(context);
  }

  void check_capabilities(const Part& capabilities) {
    const Part added = capabilities["add"];
    for (size_t i = 0; i < added.node.items().size(); ++i) {
      const std::string& name = added.node.items()[i].text();
      const bool is_default = is_one_of(name, {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL",
                                               "MKNOD", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"});
      if (name != "NET_BIND_SERVICE" && (is_restricted_ || !is_default)) {
        forbid(added.item(i), "adds the capability " + name);
      }
    }
    const Part dropped = capabilities["drop"];
    const auto is_all = [](const Node& each) { return each.text() == "ALL" || each.is_placeholder(); };
    if (!is_restricted_ || any_of(dropped.node.items(), is_all)) return;
    cel::Trail items = cel::end_of(dropped.path(), &dropped_site);
    for (size_t i = 0; i < dropped.node.items().size(); ++i) {
      items |= cel::equality_of(dropped.item(i).path(), Node::scalar("ALL", {}));
    }
    forbid(dropped, "does not drop ALL capabilities", items);
  }

  void check_hardening(const Part& context) {
    if (!context["allowPrivilegeEscalation"].is(false)) {
      forbid(context["allowPrivilegeEscalation"], "lacks allowPrivilegeEscalation: false");
    }
    if (!context["runAsNonRoot"].node && !context_["runAsNonRoot"].node && !spec_["hostUsers"].is(false)) {
      forbid(context["runAsNonRoot"], "lacks runAsNonRoot: true", context_["runAsNonRoot"].as_it_is());
    }
    if (!context["seccompProfile"].node && !context_["seccompProfile"].node) {
      forbid(context["seccompProfile"], "lacks a seccompProfile", context_["seccompProfile"].as_it_is());
    }
  }

  const Part& spec_;
  Part context_;
  bool is_restricted_;
};

}  // namespace

std::optional<Violation> find_violation(const yaml::Node& pod, PodSecurityLevel level) {
  if (level == PodSecurityLevel::privileged) return std::nullopt;
  const Part root{pod};
  const Part spec = root["spec"];
  Standard standard(spec, level);
  standard.check_pod();
  return std::move(standard.violation);
}

}  // namespace gpulint::dynamic
