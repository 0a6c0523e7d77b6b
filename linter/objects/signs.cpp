#include "objects/signs.hpp"

#include <re2/re2.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "catalog/gpus.hpp"
#include "source/format.hpp"
#include "source/glob.hpp"

namespace gpulint {
namespace {

/// Shorter names, such as L4 and T4, mean other things too, and count only after the maker's, or under a key that
/// says what they are.
std::string model_pattern() {
  Strings names;
  for (const catalog::GpuModel& model : catalog::all_gpu_models()) {
    for (const std::string& chip : model.chips) {
      if (chip.size() > 3) add_once(names, chip);
    }
  }
  return format(R"((?i:(?:\b|_)(?:{}|mi[23]\d\dx|(?:nvidia|tesla)[-_ ](?:tesla-)?[a-z]\d+)(?:\b|_))"
                R"(|(?:accelerator|gpu)s?(?:[-_]?(?:type|model))?["']?[ \t]*[:=][ \t"']+[a-z]{{1,2}}\d+[a-z]?\b))",
                join(names, "|"));
}

std::string pattern_of(Sign sign) {
  switch (sign) {
    case Sign::gpu_setting:
      return R"((?:nvidia|amd)\\*\.com(?:\\?/|~1)(?:[vp]?gpu|mig[-.]|device-plugin|v1\b)|gpu\.(?:nvidia|amd|intel)\.com)"
             R"(|(?:volcano\.sh|aliyun\.com)/v?gpu|gpu-fraction|NVIDIA_VISIBLE_DEVICES|timeSlicing|migStrategy)"
             R"(|\bmig-configs|(?i:gpu[-_]?(?:sharing|partition[-_]?size|instance[-_]?profile)|guest_?accelerator))"
             R"(|(?i:mig_(?:strategy|manager)|gpu_operator_\w+:))"
             R"(|\b[1-7]g\.\d+gb\b|(?:\b(?:chart|name)["']?\s*[:=]\s*["']?|\bnvidia/|\bnvdp/))"
             R"((?:gpu-operator|nvidia-device-plugin)\b)";
    case Sign::gpu_machine:
      return R"(\b[gp][a-z0-9-]{1,10}\.(?:\d*xlarge|metal)\b|\b[ag]\dx?-[a-z]+-\d+g?\b|\bStandard_N\w+)";
    case Sign::gpu_model: return model_pattern();
    case Sign::gpu_count:
      return R"((?i:gpus?(?:[-_]?(?:count|number|num|limit))?["']?[ \t]*[:=][ \t]*["']?(?:[1-9]|0\.\d|true|\{\{|\$)))"
             R"(|runtimeClassName["']?:[ \t]*["']?nvidia)";
    case Sign::gpu_word: return R"((?i:gpu))";
    case Sign::slurm_setting:
      return R"((?m:^(?:slurm|openhpc)(?:_|::)[\w:]*(?:conf|node|partition|gres|cgroup|gpu|qos|cluster_name|timelimit|submit))"
             R"(\w*[ \t]*[:=])|\bopenhpc_(?:nodegroups|partitions|slurm_partitions|config)\w*:)"
             R"(|\bslurm_(?:config|nodes|partitions|gres_config|cgroup_config)["']?:)"
             R"(|\bslurm_(?:job_submit|job_modify|cli_pre_submit)\b)"
             R"(|SlurmQueues|schedmd-slurm|\b(?:SlurmctldHost|PartitionName|GresTypes|TaskPlugin|SelectType)"
             R"(|ConstrainDevices|AllowAccounts|AccountingStorage(?:Enforce|TRES))["']?[ \t]*[:=])"
             R"(|\b[Gg]res["']?:[ \t]*["']?(?:gpu|shard|mps)\b)";
    case Sign::slurm_name: return R"((?i:slurm))";
    case Sign::platform_kind:
      return R"(\bkind["']?[ \t]*[:=][ \t]*["']?(?:Namespace|(?:Cluster)?Role(?:Binding)?|ResourceQuota|LimitRange)"
             R"(|Node|NodePool|RuntimeClass|ClusterQueue|ClusterPolicy|PolicyException|ConstraintTemplate|Assign)"
             R"(|ModifySet|(?:Namespaced)?(?:Validating|Mutating)\w+)\b)"
             R"(|"kubernetes_(?:namespace|resource_quota|(?:cluster_)?role(?:_binding)?)(?:_v1)?")";
  }
  return "";
}

/// Each set of signs is one pattern, so that a text is passed over once. Group N + 1 is the set's Nth sign.
const re2::RE2& expression_for(std::initializer_list<Sign> signs) {
  static std::mutex mutex;
  static std::map<std::vector<Sign>, std::unique_ptr<re2::RE2>> known;
  const std::lock_guard lock(mutex);
  std::unique_ptr<re2::RE2>& expression = known[signs];
  if (expression) return *expression;
  Strings groups;
  for (const Sign sign : signs) groups.push_back("(" + pattern_of(sign) + ")");
  expression = std::make_unique<re2::RE2>(join(groups, "|"), re2::RE2::Latin1);
  return *expression;
}

bool is_in_comment(std::string_view text, size_t at) {
  constexpr size_t longest_lead = 400;
  const size_t start = at - std::min(at, longest_lead);
  const std::string_view lead = after_last(text.substr(start, at - start), '\n');
  const std::string_view opening = trim(lead);
  if (opening.starts_with('#') || opening.starts_with("//")) return true;
  // After a quote, a `#` may be part of a string.
  const size_t mark = lead.find(" # ");
  return mark != std::string::npos && lead.find_first_of("\"'", mark) == std::string::npos;
}

/// A group of a UUID can spell a model.
bool is_in_identifier(std::string_view text, size_t at, size_t length) {
  constexpr size_t group = 5;
  const std::string_view following = text.substr(at + length, group);
  return at >= group && glob_match("[0-9a-f][0-9a-f][0-9a-f][0-9a-f]-", text.substr(at - group, group)) &&
         glob_match("-[0-9a-f][0-9a-f][0-9a-f][0-9a-f]", following);
}

bool is_true_sign(Sign sign, std::string_view text, std::string_view found) {
  const auto at = static_cast<size_t>(found.data() - text.data());
  if (is_in_comment(text, at)) return false;
  if (sign == Sign::gpu_machine) return catalog::gpu_instance_type(found) != nullptr;
  return sign != Sign::gpu_model || !is_in_identifier(text, at, found.size());
}

}  // namespace

std::optional<std::string_view> find_sign(std::string_view text, std::initializer_list<Sign> signs) {
  const re2::RE2& expression = expression_for(signs);
  std::array<re2::StringPiece, static_cast<size_t>(Sign::platform_kind) + 2> groups;
  const auto count = static_cast<int>(signs.size() + 1);
  size_t from = 0;
  while (expression.Match({text.data(), text.size()}, from, text.size(), re2::RE2::UNANCHORED, groups.data(), count)) {
    const std::string_view found(groups[0].data(), groups[0].size());
    size_t number = 0;
    while (groups[number + 1].data() == nullptr) ++number;
    if (is_true_sign(signs.begin()[number], text, found)) return found;
    from = static_cast<size_t>(found.data() - text.data()) + found.size();
  }
  return std::nullopt;
}

std::optional<std::string_view> find_gpu_sign(std::string_view text) {
  return find_sign(text, {Sign::gpu_setting, Sign::gpu_machine, Sign::gpu_model, Sign::gpu_count});
}

std::optional<std::string_view> find_setting_sign(std::string_view text) {
  return find_sign(text, {Sign::gpu_setting, Sign::gpu_machine, Sign::gpu_model, Sign::gpu_count, Sign::slurm_setting,
                          Sign::platform_kind});
}

bool is_placing_key(std::string_view key) {
  return is_one_of(lower(key), {"namespace", "replicas", "pool", "pools", "nodepool", "nodepools", "taints", "tenant",
                                "tenants", "team", "teams", "quota"});
}

std::optional<std::string_view> find_any_sign(std::string_view text) {
  return find_sign(text, {Sign::gpu_setting, Sign::gpu_machine, Sign::gpu_model, Sign::gpu_count, Sign::slurm_setting,
                          Sign::slurm_name, Sign::platform_kind});
}

}  // namespace gpulint
