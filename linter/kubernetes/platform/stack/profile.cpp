#include "kubernetes/platform/stack/profile.hpp"

#include "source/spelling.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

/// The keys that the plugin reads in each place.
const std::map<std::string, Strings>& plugin_keys() {
  static const std::map<std::string, Strings> keys{
      {"the top level", {"version", "flags", "sharing", "resources", "imex"}},
      {"flags",
       {"migStrategy", "failOnInitError", "mpsRoot", "nvidiaDriverRoot", "nvidiaDevRoot", "gdsEnabled",
        "gdrcopyEnabled", "mofedEnabled", "useNodeFeatureAPI", "deviceDiscoveryStrategy", "plugin", "gfd"}},
      {"flags.plugin",
       {"passDeviceSpecs", "deviceListStrategy", "deviceIDStrategy", "cdiAnnotationPrefix", "nvidiaCTKPath",
        "containerDriverRoot", "sharedDevicesAllocationPolicy"}},
      {"sharing", {"timeSlicing", "mps"}},
      {"sharing.timeSlicing or sharing.mps", {"renameByDefault", "failRequestsGreaterThanOne", "resources"}},
      {"an item of resources", {"name", "replicas", "rename", "devices"}}};
  return keys;
}

/// Go's JSON decoder ignores the case of keys. The plugin decodes the keys under `timeSlicing` and `mps` by hand, and
/// those must be spelt exactly.
const Node& field(const Node& map, std::string_view key) {
  for (const Node& entry : map.entries()) {
    if (equal_ignoring_case(entry.key(), key)) return entry;
  }
  return map[key];
}

/// The one of `keys` that differs from `key` in case at most; null if there is none.
const std::string* in_any_case(const Strings& keys, const std::string& key) {
  return first_where(keys, [&](const std::string& each) { return equal_ignoring_case(each, key); });
}

/// The keys, and numbers of items, from `node` down to `entry`; nothing if it is not below.
std::optional<Strings> route_to(const Node& node, const Node& entry) {
  for (size_t i = 0; i < node.children().size(); ++i) {
    const Node& child = node.children()[i];
    std::optional<Strings> rest = &child == &entry ? Strings() : route_to(child, entry);
    if (!rest) continue;
    rest->insert(rest->begin(), node.is_map() ? child.key() : std::to_string(i));
    return rest;
  }
  return std::nullopt;
}

/// The route from the top of the config to one of the places of `plugin_keys`, for an entry that stands at `from`.
/// Nothing if that could be either of two modes, or any of several resources.
std::optional<Strings> route_home(const Node& config, const Strings& from, const std::string& place) {
  const auto spelt = [](const Node& map, const char* key) {
    return field(map, key).exists() ? field(map, key).key() : key;
  };
  const Node& sharing = field(config, "sharing");
  if (place == "the top level") return Strings();
  if (place == "flags") return Strings{spelt(config, "flags")};
  if (place == "flags.plugin") return Strings{spelt(config, "flags"), spelt(field(config, "flags"), "plugin")};
  if (place == "sharing") return Strings{spelt(config, "sharing")};

  const bool is_in_mode = from.size() > 2 && from[0] == sharing.key();
  const Node& slices = field(sharing, "timeSlicing");
  const Node& mps = field(sharing, "mps");
  if (!is_in_mode && slices.exists() == mps.exists()) return std::nullopt;
  const Node& only_mode = slices.exists() ? slices : mps;
  const Node& mode = is_in_mode ? sharing[from[1]] : only_mode;
  if (place != "an item of resources") return Strings{sharing.key(), mode.key()};
  if (mode["resources"].items().size() != 1) return std::nullopt;
  return Strings{sharing.key(), mode.key(), "resources", "0"};
}

Fix move_home(const Node& entry, const Node& config, const std::string& place) {
  Fix fix{format("move `{}` to {}", entry.key(), place)};
  const Strings from = route_to(config, entry).value_or(Strings());
  const std::optional<Strings> home = route_home(config, from, place);
  if (!home || from.empty()) {
    fix.obstacle = "the config does not show which mode or resource it is meant for";
    return fix;
  }
  Strings route(from.size(), step_up);
  append(route, *home);
  fix.edits = {{Edit::Action::move, entry.key_span(), route}};
  return fix;
}

/// A key that is further than a slip from the nearest one may have meant something else.
Fix respelling(const Node& entry, const std::string& meant) {
  Fix fix{format("write `{}`", meant), {{Edit::Action::rename, entry.key_span(), {}, meant, entry.key()}}};
  if (edit_distance(lower(entry.key()), lower(meant)) * 4 > meant.size()) fix.obstacle = "it may not mean that key";
  return fix;
}

class ProfileReader {
 public:
  ProfileReader(Profile& profile, Doubts doubts, bool mps_may_allow_several)
      : profile_(profile), doubts_(std::move(doubts)), mps_may_allow_several_(mps_may_allow_several) {}

  void read(const Node& config) {
    config_ = config;
    check_keys(config, "the top level");
    if (const Node& version = field(config, "version"); version && version.text() != "v1") {
      refuse(version.span(), "version", format("has version `{}`", version.text())).help("write `version: v1`");
    }
    if (const Node& custom = field(config, "resources")) {
      ignore(custom, "is read and then discarded").help("remove it; resources cannot be given custom names");
    }
    const Node& flags = field(config, "flags");
    check_keys(flags, "flags");
    check_keys(field(flags, "plugin"), "flags.plugin");
    profile_.mig_strategy = field(flags, "migStrategy").located();
    profile_.device_list = field(field(flags, "plugin"), "deviceListStrategy").texts();
    const Node& sharing = field(config, "sharing");
    check_keys(sharing, "sharing");
    const Node& slices = field(sharing, "timeSlicing");
    const Node& mps = field(sharing, "mps");
    if (slices) profile_.sharing = read_mode(slices, Mechanism::time_slicing);
    if (mps) profile_.sharing = read_mode(mps, Mechanism::mps);
    if (slices && mps) {
      ignore(slices, "has no effect beside `mps`")
          .help("keep one mode in each profile, and choose between profiles by node label");
    }
  }

  Fault& refuse(Span span, const std::string& setting, const std::string& what) {
    return profile_.refused.emplace_back(profile_.holder, doubts_)
        .about(profile_.name + "/" + setting)
        .at(span, "the device plugin config `{}` {}", profile_.name, what)
        .harm("the plugin refuses it, so nodes that use it advertise no GPUs");
  }

 private:
  Fault& ignore(const Node& entry, const std::string& what) {
    return profile_.ignored.emplace_back(profile_.holder)
        .about(profile_.name + "/" + entry.key())
        .at(entry.span(), "`{}` in the device plugin config `{}` {}", entry.key(), profile_.name, what)
        .harm("the plugin starts without it, so the GPUs are not set up as this reads");
  }

  void check_keys(const Node& map, const std::string& place) {
    const Strings& known = plugin_keys().at(place);
    const bool keeps_case = has(known, "replicas") || has(known, "renameByDefault");
    for (const Node& entry : map.entries()) {
      const bool is_read = keeps_case ? has(known, entry.key()) : in_any_case(known, entry.key()) != nullptr;
      if (!is_read) explain_stray_key(entry, place);
    }
  }

  void explain_stray_key(const Node& entry, const std::string& place) {
    const Strings& known = plugin_keys().at(place);
    const auto takes_it = [&](const auto& each) { return in_any_case(each.second, entry.key()) != nullptr; };
    const auto* home = first_where(plugin_keys(), takes_it);
    const std::string* other_case = in_any_case(known, entry.key());
    const std::string meant = other_case != nullptr ? *other_case : nearest(entry.key(), known);
    if (home != nullptr && other_case == nullptr) {
      ignore(entry, "is in the wrong place")
          .help("move it to {}", home->first)
          .fixed_by(move_home(entry, config_, home->first));
    } else if (edit_distance(lower(entry.key()), lower(meant)) <= 3) {
      ignore(entry, "is misspelt").help("write `{}`", meant).fixed_by(respelling(entry, meant));
    } else if (!place.starts_with("flags")) {
      ignore(entry, "is no setting of the plugin").help("remove it; the keys here are {}", prose_list(known));
    }
  }

  std::vector<Sharing> read_mode(const Node& mode, Mechanism mechanism) {
    check_keys(mode, "sharing.timeSlicing or sharing.mps");
    const Node& resources = mode["resources"];
    if (resources.items().empty() && !resources.is_placeholder()) {
      refuse(resources.otherwise(mode).span(), "resources", format("lists no resources under `{}`", mode.key()))
          .help("list the resources to share, or remove `{}` to share nothing", mode.key());
    }
    const bool fails = mode["failRequestsGreaterThanOne"].boolean().value_or(mechanism == Mechanism::mps);
    std::vector<Sharing> all;
    for (const Node& item : resources.items()) {
      check_discarded(item);
      const std::string& name = item["name"].text();
      const Node& replicas = item["replicas"];
      if (is_acceptable(item)) {
        all.push_back({.resource = name.starts_with("nvidia.com/") ? name : "nvidia.com/" + name,
                       .mechanism = mechanism,
                       .replicas = replicas.integer(),
                       .span = replicas.span(),
                       .renames = mode["renameByDefault"].boolean() == true,
                       .refuses_several = fails || (mechanism == Mechanism::mps && !mps_may_allow_several_),
                       .doubts = doubts_});
      }
      if (mechanism == Mechanism::mps) check_mps_limits(item);
    }
    return all;
  }

  void check_discarded(const Node& item) {
    check_keys(item, "an item of resources");
    const auto is_given = [](const Node& entry) { return entry && entry.text() != "all"; };
    if (const Node& rename = item["rename"]; is_given(rename)) {
      ignore(rename, "is read and then discarded")
          .help("use `renameByDefault: true`, which adds `.shared` to the name");
    }
    if (const Node& devices = item["devices"]; is_given(devices)) {
      ignore(devices, "is read and then discarded")
          .help("remove it: every device of the resource is shared; use another node to keep some whole");
    }
  }

  /// Notes why not, if the plugin would refuse this item of `resources`.
  bool is_acceptable(const Node& item) {
    const std::string& name = item["name"].text();
    const Node& replicas = item["replicas"];
    if (name.empty()) {
      refuse(item.span(), "name", "shares a resource that has no name").help("add `name: nvidia.com/gpu`");
      return false;
    }
    const bool is_enough = replicas.integer() >= 2;
    if (replicas.is_placeholder() || (replicas.type() == yaml::Type::number && is_enough)) return true;
    std::string what = "gives no replicas";
    if (replicas) what = format("sets replicas to {}{}", replicas.text(), is_enough ? " as a string" : "");
    refuse(replicas.otherwise(item).span(), name + "/replicas", what)
        .help("set `replicas` to a whole number of 2 or more, or remove `sharing` to share nothing");
    return false;
  }

  void check_mps_limits(const Node& item) {
    constexpr int64_t most_clients = 48;
    const Node& name = item["name"];
    if (contains(name.text(), "mig-")) {
      refuse(name.span(), name.text(), "uses MPS on MIG instances")
          .help("share MIG instances with `timeSlicing`, or use MPS on whole GPUs");
    }
    if (const Node& replicas = item["replicas"]; replicas.integer() > most_clients) {
      refuse(replicas.span(), name.text() + "/replicas", "asks for more than the 48 replicas that MPS allows")
          .help("set `replicas` to 48 or fewer");
    }
  }

  Profile& profile_;
  Node config_;
  Doubts doubts_;
  bool mps_may_allow_several_;
};

}  // namespace

Layer Sharing::layer() const {
  const std::string ways = replicas ? format("split {} ways", *replicas) : "shared";
  return {mechanism,
          {span, format("each {} there is {} with {}", contains(resource, "mig-") ? "MIG instance" : "GPU", ways,
                        in_words(mechanism))},
          {Channel::Kind::pool, resource},
          refuses_several};
}

Profile read_profile(const Node& entry, const std::string& holder, bool mps_may_allow_several) {
  Profile profile{entry.key(), holder, entry.key_span()};
  ProfileReader reader(profile, doubt_if(entry.is_defaulted(), Doubt::placeholder_default, entry.key_span()),
                       mps_may_allow_several);
  try {
    reader.read(entry.is_scalar() ? yaml::parse_embedded(entry) : entry);
  } catch (const InputError& error) {
    if (!entry.is_placeholder()) {
      reader.refuse(error.span, "syntax", format("is not valid YAML: {}", error.what()))
          .help("mend the YAML inside this string");
    }
  }
  return profile;
}

}  // namespace gpulint::kubernetes
