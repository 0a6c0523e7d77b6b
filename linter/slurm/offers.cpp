#include "slurm/offers.hpp"

namespace gpulint::slurm {
namespace {

int64_t divide_rounding_up(int64_t total, int64_t parts) { return (total + parts - 1) / parts; }

/// The most shares that one GPU has. Slurm spreads a node's count evenly, unless gres.conf gives it by device.
std::optional<int64_t> shares_per_gpu(const Gres& shares, const NodeGroup& group) {
  int64_t most = 0;
  for (const DeviceLine* line : group.devices) {
    if (line->settings.value("name") != shares.name || line->files.empty()) continue;
    most = std::max(most, divide_rounding_up(line->settings.number("count").value_or(0), devices_in(*line)));
  }
  if (most > 0) return most;

  int64_t gpus = 0;
  for (const Gres& each : group.line->gres) {
    if (each.name == "gpu" && (shares.type.empty() || each.type == shares.type)) gpus += each.count.value_or(0);
  }
  if (gpus == 0 || !shares.count) return std::nullopt;
  return divide_rounding_up(*shares.count, gpus);
}

bool is_cut_by_mig(const Gres& gpu, const NodeGroup& group) {
  if (!gpu.type.empty()) return !catalog::mig_profile_in(gpu.type).empty();
  return any_of(group.devices, [](const DeviceLine* line) { return is_mig_line(*line); });
}

/// For `shard` and `mps`. Nothing if each GPU is one share.
std::optional<Layer> sharing_layer(const Gres& gres, const NodeGroup& group) {
  const std::optional<int64_t> shares = shares_per_gpu(gres, group);
  if (shares == 1) return std::nullopt;
  const Channel channel{.name = gres.name};
  if (gres.name == "mps") {
    return Layer{Mechanism::mps, {gres.span, "each GPU there is divided into MPS shares"}, channel};
  }
  const std::string shards = shares ? format("{} shards", *shares) : "shards";
  return Layer{Mechanism::fractional, {gres.span, "each GPU there is split into " + shards}, channel};
}

Offer offer_of(const Gres& gres, const NodeGroup& group) {
  Offer offer{.resource = gres.resource(), .count = gres.count, .span = gres.span, .doubts = group.line->doubts};
  if (gres.name == "gpu" && is_cut_by_mig(gres, group)) {
    offer.layers.push_back({Mechanism::mig, {gres.span, "each GPU there is cut into MIG instances"}});
  }
  if (gres.no_consume) {
    offer.count = std::nullopt;
    offer.layers.push_back({Mechanism::fractional,
                            {gres.span, "with no_consume any number of jobs can be given one GPU"},
                            {.name = "no_consume"}});
  }
  if (gres.name == "gpu") return offer;
  if (std::optional<Layer> layer = sharing_layer(gres, group)) offer.layers.push_back(std::move(*layer));
  return offer;
}

/// MIG instances by the device that they are cut from, or under an empty name if that is unknown.
class LayoutsByDevice {
 public:
  LayoutsByDevice(const NodeLine& line, const DeclaredPool* declared) : line_(line), declared_(declared) {}

  void add(const std::string& device, const std::string& type, int64_t count, Span span) {
    const std::string profile = catalog::mig_profile_in(type);
    if (profile.empty()) return;
    const MigLayout fresh{line_.id(), device.empty() ? "Gres" : device, span};
    MigLayout& layout = layouts.try_emplace(device, fresh).first->second;
    layout.cut.push_back({profile, count});
    layout.span = span;
    layout.doubts = line_.doubts;
    if (device.empty()) layout.gpus = declared_ != nullptr ? declared_->gpus_per_node : std::nullopt;

    Located<std::string> model{type, span};
    if (declared_ != nullptr && !declared_->model.value.empty()) model = declared_->model;
    layout.models = catalog::gpu_models_named(model.value);
    layout.model_source = {model.span, "the model is named here"};
  }

  std::map<std::string, MigLayout> layouts;

 private:
  const NodeLine& line_;
  const DeclaredPool* declared_;
};

}  // namespace

int64_t devices_in(const DeviceLine& line) {
  if (line.settings.has("multiplefiles")) return 1;
  return line.files.empty() ? line.settings.number("count").value_or(1) : std::ssize(line.files);
}

bool is_mig_line(const DeviceLine& line) {
  return any_of(line.files, [](const std::string& file) { return contains(file, "nvidia-caps"); });
}

std::vector<Offer> offers_in(const Config& config, const NodeGroup& group) {
  std::vector<Offer> offers;
  for (const Gres& gres : group.line->gres) {
    if (is_gpu_or_share(gres.name) && config.keeps(gres) && gres.count != 0) offers.push_back(offer_of(gres, group));
  }
  return offers;
}

/// gres.conf says which instances are one GPU's. `Gres=` alone does not say how many GPUs they are spread over.
std::vector<MigLayout> mig_layouts_in(const NodeGroup& group, const DeclaredPool* declared) {
  LayoutsByDevice found(*group.line, declared);
  for (const DeviceLine* line : group.devices) {
    if (!line->settings.has("multiplefiles") || line->files.empty()) continue;
    found.add(line->files[0], line->settings.value("type"), 1, line->span);
  }
  if (found.layouts.empty()) {
    for (const Gres& gres : group.line->gres) {
      if (gres.name == "gpu") found.add("", gres.type, gres.count.value_or(1), gres.span);
    }
  }
  std::vector<MigLayout> layouts;
  layouts.reserve(found.layouts.size());
  for (auto& [device, layout] : found.layouts) layouts.push_back(std::move(layout));
  return layouts;
}

}  // namespace gpulint::slurm
