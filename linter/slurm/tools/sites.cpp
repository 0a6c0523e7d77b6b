#include "slurm/tools/sites.hpp"

#include "catalog/gpus.hpp"

namespace gpulint::slurm {
namespace {

/// The value as it would stand in Slurm's file.
std::string value_of_entry(const yaml::Node& entry) {
  if (entry.is_map()) return "<unknown>";
  // YAML has more spellings of a boolean than Slurm. For these two keys, though, `off` is a word of Slurm's.
  const bool takes_words = is_one_of(lower(entry.key()), {"preemptmode", "autodetect"});
  if (entry.type() == yaml::Type::boolean && !takes_words) return entry.boolean() == true ? "YES" : "NO";
  std::string value = join(entry.texts(), ",");
  // The tools write the value out as it is, so quotes inside it are slurm.conf's.
  if (value.size() > 1 && value.starts_with('"') && value.ends_with('"')) return value.substr(1, value.size() - 2);
  return value;
}

}  // namespace

std::vector<Pair> pairs_of_entries(const yaml::Node& map, std::string_view except) {
  std::vector<Pair> pairs;
  for (const yaml::Node& entry : map.entries()) {
    if (!entry || entry.key() == except || entry.text() == "omit") continue;
    pairs.push_back(generated_pair(entry.key(), value_of_entry(entry), entry.span()));
  }
  return pairs;
}

Pair gpu_gres_pair(const std::string& type, std::optional<int64_t> count, Span span) {
  const std::string name = type.empty() ? "gpu" : "gpu:" + type;
  return generated_pair("Gres", count ? format("{}:{}", name, *count) : name + ":${count}", span);
}

int64_t cloud_node_count(const yaml::Node& count, int64_t by_default) {
  return std::clamp<int64_t>(count.integer().value_or(by_default), 0, most_generated_nodes);
}

std::optional<int64_t> gpus_of_machine(const std::string& type) {
  const auto is_it = [&](const catalog::InstanceSize& each) { return equal_ignoring_case(each.name, type); };
  const catalog::InstanceSize* size = first_where(catalog::all_instance_sizes(), is_it);
  return size != nullptr ? std::optional(size->gpus) : std::nullopt;
}

Pair exclusive_nodes_pair(const yaml::Node& setting, Span span) {
  return generated_pair("OverSubscribe", setting.is_placeholder() ? setting.text() : "EXCLUSIVE", span);
}

void add_cgroup_defaults(Span span, GeneratedFiles& files) {
  for (const char* setting :
       {"SelectType=select/cons_tres", "TaskPlugin=task/affinity,task/cgroup", "ProctrackType=proctrack/cgroup"}) {
    files.add_default(Role::config, setting, span);
  }
}

}  // namespace gpulint::slurm
