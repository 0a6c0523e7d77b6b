#include "kubernetes/resources.hpp"

#include <cmath>

#include "source/decimal.hpp"
#include "source/glob.hpp"
#include "source/spelling.hpp"

namespace gpulint::kubernetes {
namespace {

/// A chip and model, as in `GA102GL_A10`, or a vGPU type, as in `NVIDIA_A10-12Q`.
bool is_device_name(std::string_view name) {
  if (glob_match("[A-Z][A-Z]*_*", name)) return !contains(name, "NVSWITCH");
  return !catalog::gpu_models_named(name).empty();
}

bool is_nvidia_gpu_name(std::string_view name) {
  if (name.starts_with("mig-")) return !catalog::mig_profile_in(name).empty();
  return is_one_of(name, {"gpu", "pgpu", "vgpu"}) || name.starts_with("gpu.") || name.starts_with("gpu-") ||
         is_device_name(name);
}

}  // namespace

bool is_device_class(std::string_view resource) {
  return is_one_of(resource,
                   {"gpu.nvidia.com", "mig.nvidia.com", "vfio.gpu.nvidia.com", "gpu.amd.com", "gpu.intel.com"});
}

std::optional<Vendor> gpu_vendor(std::string_view resource) {
  if (resource.starts_with("nvidia.com/")) {
    if (!is_nvidia_gpu_name(after(resource, "/"))) return std::nullopt;
    return Vendor::nvidia;
  }
  if (is_one_of(resource, {"amd.com/gpu", "gpu.amd.com"}) || glob_match("amd.com/?px_nps?", resource)) {
    return Vendor::amd;
  }
  if (is_one_of(resource, {"gpu.intel.com/i915", "gpu.intel.com/xe", "gpu.intel.com"})) return Vendor::intel;
  const bool is_share = is_one_of(
      resource, {"volcano.sh/vgpu-number", "volcano.sh/gpu-number", "volcano.sh/gpu-memory", "aliyun.com/gpu-mem"});
  if (is_share || is_device_class(resource)) return Vendor::nvidia;
  return std::nullopt;
}

std::string without_shared(std::string_view resource) {
  constexpr std::string_view suffix = ".shared";
  if (resource.ends_with(suffix)) resource.remove_suffix(suffix.size());
  return std::string(resource);
}

bool is_share_size(std::string_view resource) {
  return is_one_of(resource, {"nvidia.com/gpumem", "nvidia.com/gpumem-percentage", "nvidia.com/gpucores",
                              "volcano.sh/vgpu-memory", "volcano.sh/vgpu-memory-percentage", "volcano.sh/vgpu-cores"});
}

std::string intended_resource(std::string_view name) {
  if (name.starts_with(class_resource_prefix)) return "";
  if (name.size() < 3 || is_one_of(name, {"cpu", "memory"}) || gpu_vendor(name) || is_share_size(name)) return "";
  std::string plain = lower(name);
  if (gpu_vendor(plain)) return plain;
  if (is_one_of(plain, {"gpu", "gpus", "nvidia/gpu", "nvidia.gpu", "nvidia-gpu", "nvidia_com_gpu", "nvidia.io/gpu"})) {
    return std::string(nvidia_gpu);
  }
  if (const std::string profile = catalog::mig_profile_in(replace_all(plain, "-", ".") + "b");
      !profile.empty() && contains(plain, "nvidia")) {
    return std::string(mig_prefix) + profile;
  }
  if (edit_distance(plain, nvidia_gpu) <= 2) return std::string(nvidia_gpu);
  return edit_distance(plain, "amd.com/gpu") == 1 && !plain.ends_with("/npu") ? "amd.com/gpu" : "";
}

bool is_plugin_resource(std::string_view resource) {
  return resource == nvidia_gpu || resource == "nvidia.com/gpu.shared" || resource.starts_with(mig_prefix);
}

std::vector<Layer> layers_in_name(std::string_view resource, Span span) {
  if (resource.starts_with(mig_prefix) || resource == "mig.nvidia.com") {
    return {{Mechanism::mig, {span, "each GPU there is cut into MIG instances"}}};
  }
  const std::string_view name = after(resource, "/");
  if (!glob_match("NVIDIA_*-[0-9]*[ABCQ]", name) && !glob_match("GRID_*-[0-9]*[ABCQ]", name)) return {};
  // A MIG-backed type has a count of slices before its memory size, as in A100-3-20C.
  if (glob_match("*-[1-7]-[0-9]*", name)) {
    return {{Mechanism::mig, {span, "this vGPU type is backed by a MIG instance"}}};
  }
  return {{Mechanism::vgpu, {span, "this vGPU type takes turns on a card with other guests"}}};
}

std::optional<double> parse_quantity(std::string_view text) {
  using Unit = std::pair<std::string_view, double>;
  // The last is the end of any text.
  static constexpr std::array units{Unit{"Ki", 0x1p10}, Unit{"Mi", 0x1p20}, Unit{"Gi", 0x1p30}, Unit{"Ti", 0x1p40},
                                    Unit{"m", 1e-3},    Unit{"k", 1e3},     Unit{"M", 1e6},     Unit{"G", 1e9},
                                    Unit{"T", 1e12},    Unit{"", 1}};
  // A double holds every integer up to this exactly.
  constexpr double largest = 1e15;
  const auto& [suffix, factor] = *first_where(units, [&](const auto& unit) { return text.ends_with(unit.first); });
  const std::optional<double> number = parse_decimal(text.substr(0, text.size() - suffix.size()));
  if (!number || std::abs(*number * factor) > largest) return std::nullopt;
  const double value = *number * factor;
  // Adding 0 turns -0 into 0.
  return std::ceil(value * 1000 - 1e-6) / 1000 + 0.0;
}

}  // namespace gpulint::kubernetes
