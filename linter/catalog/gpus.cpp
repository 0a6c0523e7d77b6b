#include "catalog/gpus.hpp"

#include "catalog/table.hpp"
#include "source/glob.hpp"

namespace gpulint::catalog {
namespace {

int cell_number(std::string_view text) { return static_cast<int>(parse_integer(text).value_or(0)); }

MigProfile read_mig_profile(std::string name, const Strings& row) {
  enum Column { family, compute, memory, most, id };
  return {std::move(name), cell_number(row[compute]), cell_number(row[memory]), cell_number(row[most]), row[id]};
}

/// Models of one MIG family share their rows of `slices`, and each names them in the same order. The last is the
/// whole GPU. A variant such as `1g.10gb+me` has the size of the profile that it is named after.
GpuModel read_gpu_model(const Strings& row, const std::vector<Strings>& slices) {
  enum Column { name, chips, hints, pci_ids, mig_family, profiles, variants, mps };
  GpuModel model{row[name], split(row[chips], " "), split(row[hints], " "), split(row[pci_ids], " "),
                 !row[mig_family].empty()};
  model.mps_clients = cell_number(row[mps]);
  const Strings names = split(row[profiles], " ");
  for (const Strings& slice : slices) {
    if (slice.front() != row[mig_family]) continue;
    model.profiles.push_back(read_mig_profile(names.at(model.profiles.size()), slice));
    model.compute_slices = model.profiles.back().compute;
    model.memory_slices = model.profiles.back().memory;
  }
  for (const std::string& variant : split(row[variants], " ")) {
    MigProfile profile = *model.profile(variant.substr(0, variant.find_first_of("+-")));
    profile.name = variant;
    profile.id.clear();
    if (contains(variant, "+me")) profile.most = 1;
    model.profiles.push_back(std::move(profile));
  }
  return model;
}

/// `-nvidia-a100-80gb-`, without the MIG profile, whose size says nothing of the card's.
std::string dashed_words(std::string_view product) {
  std::string name = lower(product);
  if (const std::string profile = mig_profile_in(name); !profile.empty()) name.resize(name.find(profile));
  return "-" + join(split(name, "-_ ./:"), "-") + "-";
}

/// The suffix of a MIG profile's variant that the text starts with; empty if there is none.
std::string_view variant_at_start(std::string_view text) {
  for (const std::string_view known : {"+me.all", ".me.all", "+me", ".me", "-me", "+gfx", ".gfx"}) {
    if (text.starts_with(known)) return known;
  }
  return {};
}

std::vector<InstanceSize> read_instance_sizes() {
  enum Column { prefix, endings, gpus };
  std::vector<InstanceSize> sizes;
  for (const Strings& row : read_table("instance-sizes.tsv")) {
    for (const std::string& ending : split(row[endings], " ")) {
      sizes.push_back({lower(row[prefix] + ending), cell_number(row[gpus])});
    }
  }
  return sizes;
}

}  // namespace

const MigProfile* GpuModel::profile(std::string_view name_or_id) const {
  const std::string wanted = replace_all(name_or_id, "+", ".");
  return first_where(profiles, [&](const MigProfile& each) {
    return replace_all(each.name, "+", ".") == wanted || (!each.id.empty() && each.id == wanted);
  });
}

const std::vector<GpuModel>& all_gpu_models() {
  static const auto models = table_of("gpu-models.tsv", [slices = read_table("mig-slices.tsv")](const Strings& row) {
    return read_gpu_model(row, slices);
  });
  return models;
}

GpuModels gpu_models_named(std::string_view product) {
  if (product.empty()) return {};
  const std::string words = dashed_words(product);
  const auto named = [&](const std::string& word) { return contains(words, "-" + word + "-"); };
  GpuModels by_chip;
  GpuModels by_hint;
  for (const GpuModel& model : all_gpu_models()) {
    if (!any_of(model.chips, named)) continue;
    by_chip.push_back(&model);
    if (any_of(model.hints, named)) by_hint.push_back(&model);
  }
  return by_hint.empty() ? by_chip : by_hint;
}

GpuModels gpu_models_with_pci_id(std::string_view filter) {
  GpuModels models;
  for (const GpuModel& model : all_gpu_models()) {
    if (any_of(model.pci_ids, [&](const std::string& id) { return equal_ignoring_case(filter, "0x" + id + "10DE"); })) {
      models.push_back(&model);
    }
  }
  return models;
}

/// Finds the first `g.` with digits before it and digits and `gb` after it, and takes any known suffix with it.
std::string mig_profile_in(std::string_view name) {
  for (size_t at = name.find("g."); at != std::string::npos; at = name.find("g.", at + 1)) {
    const size_t unit = name.find_first_not_of("0123456789", at + 2);
    if (at == 0 || !is_digit(name[at - 1]) || unit == at + 2 || unit == std::string::npos) continue;
    if (!name.substr(unit).starts_with("gb")) continue;
    const size_t end = unit + 2 + variant_at_start(name.substr(unit + 2)).size();
    size_t start = at;
    while (start > 0 && is_digit(name[start - 1])) --start;
    return std::string(name.substr(start, end - start));
  }
  return "";
}

const std::vector<InstanceSize>& all_instance_sizes() {
  static const std::vector<InstanceSize> sizes = read_instance_sizes();
  return sizes;
}

const InstanceType* gpu_instance_type(std::string_view name) {
  static const auto types = table_of("instance-types.tsv", [](const Strings& row) {
    enum Column { pattern, vendor, model, share };
    return InstanceType{lower(row[pattern]), row[vendor], row[model], row[share] == "vgpu"};
  });
  const std::string wanted = lower(name);
  return first_where(types, [&](const InstanceType& type) {
    return glob_match(type.pattern, wanted) || type.pattern == wanted + ".*" || type.pattern == wanted + "-*";
  });
}

}  // namespace gpulint::catalog
