#include "engine/unread_parts.hpp"

#include "catalog/kinds.hpp"
#include "engine/unread_files.hpp"
#include "objects/signs.hpp"
#include "objects/stacks.hpp"
#include "slurm/files/sources.hpp"
#include "source/parallel.hpp"
#include "source/path.hpp"
#include "yaml/reader.hpp"

namespace gpulint {
namespace {

using yaml::Node;

/// What stands under such a key is a pod's own setting, or names no configuration.
bool is_understood(const Node& node) {
  return is_one_of(node.key(), {"nodeSelector", "node_selector", "affinity", "image", "env", "limits", "requests",
                                "extra_resource_limits", "extra_resource_guarantees", "description", "display_name",
                                "displayName", "expr", "query", "labels", "annotations", "selector", "matchLabels"}) ||
         contains(lower(node.key()), "toleration") || node["enabled"].boolean() == false;
}

/// The readers of the GPU stack and of Slurm look into strings themselves. Dashboards and alerts only watch.
bool is_taken_text(std::string_view text) {
  return is_sharing_config(text) || contains_any(text, {"mig-configs:", "migStrategy", "\"panels\"", "expr:"}) ||
         slurm::has_slurm_word(text);
}

/// Goes through a tree for the places that name GPUs or Slurm, and that no reader has a use for.
class PartSearch {
 public:
  void visit(const Node& node) {
    if (is_understood(node)) return;
    if (contains(trim(node.text()), "\n")) {
      visit_text(node);
    } else if (!node.key().empty() || node.is_scalar()) {
      visit_line(node);
    }
    for (const Node& child : node.children()) visit(child);
  }

  /// Strings of several lines.
  std::vector<UnreadPart> code;
  Span first_code;
  Span slurm;
  Span gpus;
  Span count;
  /// It has a key that is usual where things are placed on a cluster.
  bool places = false;

 private:
  void visit_text(const Node& node) {
    const std::optional<std::string_view> sign =
        find_sign(node.text(), {Sign::gpu_setting, Sign::slurm_setting, Sign::platform_kind});
    if (!sign || is_taken_text(node.text())) return;
    const Span span = yaml::embedded_text(node).span(*sign).otherwise(node.span());
    if (!span) return;
    code.push_back(unread_part(span, node.text()));
    first_code = first_code.otherwise(span);
  }

  void visit_line(const Node& node) {
    places = places || is_placing_key(node.key());
    const std::string line = node.key().empty() ? node.text() : node.key() + ": " + node.text();
    if (!find_any_sign(line)) return;
    if (find_sign(line, {Sign::slurm_setting})) slurm = slurm.otherwise(node.span());
    if (find_sign(line, {Sign::gpu_setting, Sign::gpu_machine, Sign::gpu_model})) gpus = gpus.otherwise(node.span());
    if (find_sign(line, {Sign::gpu_count})) count = count.otherwise(node.span());
  }
};

/// Whether it belongs to a reader other than that of pods.
bool is_read_otherwise(const Object& object) {
  if (object.live || !object.release) return object.live.has_value();
  const Node& values = object.release->values;
  return stack_view(object) || is_slurm_release(*object.release) ||
         !catalog::stack_component_of_chart(object.release->chart).empty() || values["sharing"].is_map() ||
         values["mig-configs"] || any_of(values["groups"].items(), [](const Node& each) { return !!each["rules"]; }) ||
         (object.is_values() && contains(file_name(object.path()), "gpulint"));
}

/// The tree to look through; missing if the object's kind is one that a reader knows.
Node tree_to_search(const Object& object, const Kinds& declared) {
  if (is_read_otherwise(object)) return {};
  if (object.release) return object.release->values;
  if (object.is("", "ConfigMap")) return object.root["data"];
  if (declared.contains(object.kind) || !catalog::pod_places(object.group, object.kind).empty()) return {};
  // These watch the GPU stack or install it, and decide nothing that gpulint judges.
  const bool is_idle = contains_any(object.group, {"monitoring", "grafana", "operators.coreos.com", "source.toolkit",
                                                   "nfd.", "console.openshift.io"});
  return is_idle ? Node() : object.root.without("metadata").without("status");
}

void list_parts_of(const Object& object, const Node& tree, bool yields_gpu_pods, Diagnostics& diagnostics) {
  PartSearch search;
  search.visit(tree);
  const auto skip_object = [&](Span span, std::string message) {
    diagnostics.skip(Unread::unsupported, span, std::move(message)).parts = {unread_part(span, to_json(tree))};
  };
  const Span gpus = search.gpus.otherwise(search.places ? search.count : Span());
  if (search.slurm) {
    skip_object(search.slurm, unread_slurm_form);
  } else if (gpus && !yields_gpu_pods && object.release) {
    skip_object(gpus, unread_gpu_form);
  } else if (gpus && !yields_gpu_pods && !object.is("", "ConfigMap")) {
    skip_object(gpus, format("this names GPUs, and gpulint does not read the kind {}", object.kind));
  } else if (search.first_code) {
    diagnostics
        .skip(Unread::unsupported, search.first_code,
              "this code or text inside a value names GPUs or the platform, and is not read")
        .parts = std::move(search.code);
  }
}

}  // namespace

bool speaks_of_gpus(const kubernetes::PodWorkload& member) {
  const kubernetes::Pod& pod = member.pod;
  const auto has_gpu_setting = [](const kubernetes::Container& each) {
    return !each.amounts.empty() || each.environment.contains("NVIDIA_VISIBLE_DEVICES");
  };
  return !member.accesses.empty() || member.server || pod.asks_for_gpus() || !pod.pod_level_amounts.empty() ||
         pod.origin.machine_tier || any_of(pod.containers, has_gpu_setting);
}

void list_unread_parts(const Inventory& inventory, const kubernetes::Facts& facts, const Kinds& declared,
                       unsigned threads, Diagnostics& diagnostics) {
  std::set<const Object*> with_gpu_pods;
  for (const kubernetes::PodWorkload& member : facts.pods) {
    if (speaks_of_gpus(member)) with_gpu_pods.insert(member.pod.origin.holder);
  }
  const std::span<const Object> objects = inventory.all();
  std::vector<Diagnostics> found(objects.size());
  const auto search_object = [&](size_t i) {
    const Node tree = tree_to_search(objects[i], declared);
    if (tree) list_parts_of(objects[i], tree, with_gpu_pods.contains(&objects[i]), found[i]);
  };
  // With fewer, starting a thread costs more than it saves.
  constexpr size_t objects_per_thread = 128;
  for_each_parallel(objects.size(), threads, search_object, objects_per_thread);
  for (const Diagnostics& each : found) diagnostics.take(each);
}

}  // namespace gpulint
