#include "deploy/screen.hpp"

#include "objects/object.hpp"

namespace gpulint::deploy {
namespace {

/// Kinds that shape tenants, pools, queues or deployment without having to name a GPU.
bool is_structural_kind(std::string_view kind) {
  return is_one_of(kind, {"Namespace",
                          "Node",
                          "RuntimeClass",
                          "Tenant",
                          "HierarchyConfiguration",
                          "SubnamespaceAnchor",
                          "Profile",
                          "Cohort",
                          "ResourceFlavor",
                          "PodGroup",
                          "ClusterConfig",
                          "MachineSet",
                          "MachineDeployment",
                          "NodeFeatureRule",
                          "EC2NodeClass",
                          "Kustomization",
                          "Application",
                          "ApplicationSet",
                          "HelmRelease",
                          "HelmChart",
                          "TrainJob",

                          "DeviceClass",
                          "LimitRange",
                          "Provisioner",
                          "Controller",
                          "NodeSet"}) ||
         contains_any(kind, {"InferenceService", "PriorityClass", "Queue", "Pool", "Runtime", "Template", "List",
                             "ResourceClaim"});
}

bool sets_node_name(std::string_view text) {
  for (size_t at = search(text, "nodeName"); at != std::string::npos; at = search(text, "nodeName", at + 1)) {
    if (at == 0 || text[at - 1] != '.') return true;
  }
  return false;
}

/// What `Pod::concerns_gpus` looks for, Slurm text, and the escapes and placeholders that could spell any of them.
bool has_telling_word(std::string_view text) {
  return mentions_gpus(text) || sets_node_name(text) ||
         contains_any(text, {"Exists", "runtimeClass", "esourceClaim", "lurm", "nodesets", "extraConf", "artition",
                             "Name=", "name=", "Plugin=", "Constrain", "volcano", "DCGM", "items:", "\\x", "\\u", "\\U",
                             "\\\n", "}:"});
}

}  // namespace

std::string_view kind_in(const yaml::Piece& piece) {
  const std::string_view text = piece.text;
  if (piece.json) return {};
  const size_t at = text.starts_with("kind:") ? 0 : search(text, "\nkind:");
  if (at == std::string::npos || search(text, "\nkind:", at + 1) != std::string::npos) return {};
  const std::string_view kind = trim(before(before(after(text.substr(at), ":"), "\n"), " #"));
  return all_of(kind, is_word) ? kind : std::string_view();
}

bool is_inert_kind(std::string_view kind) {
  return is_one_of(kind, {"CustomResourceDefinition", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding",
                          "ServiceAccount", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"});
}

bool can_matter(const yaml::Piece& piece, std::string_view kind, Screen screen) {
  if (screen == Screen::off || piece.bad_separator) return true;
  if (is_inert_kind(kind)) return false;
  if (kind.empty())
    return (contains(piece.text, "apiVersion") && contains(piece.text, "kind")) ||
           (!piece.json && (screen == Screen::wide || has_telling_word(piece.text)));
  if (is_structural_kind(kind) || (screen == Screen::wide && kind != "ConfigMap" && kind != "Secret")) return true;
  return has_telling_word(piece.text);
}

}  // namespace gpulint::deploy
