// The merge of server-side apply, for pods and the few other kinds that gpulint asks about.
#include "dynamic/patch.hpp"

namespace gpulint::dynamic {
namespace {

/// The fields that tell the items of this list apart; none for a list that is atomic or a set.
Strings list_keys(std::string_view list) {
  if (is_one_of(list, {"containers", "initContainers", "ephemeralContainers", "env", "volumes", "imagePullSecrets",
                       "resourceClaims", "claims", "schedulingGates"})) {
    return {"name"};
  }
  if (list == "volumeMounts") return {"mountPath"};
  if (list == "volumeDevices") return {"devicePath"};
  if (list == "ports") return {"containerPort", "protocol"};
  if (list == "hostAliases") return {"ip"};
  if (list == "ownerReferences") return {"uid"};
  if (list == "topologySpreadConstraints") return {"topologyKey", "whenUnsatisfiable"};
  return {};
}

/// The name of the first atomic list or map in the patch; empty if there is none. An item goes by its list's name.
std::string first_atomic(const yaml::Node& patch, const std::string& name) {
  if (patch.is_list() && list_keys(name).empty() && name != "finalizers") return name;
  if (patch.is_map() &&
      is_one_of(name, {"nodeSelector", "requiredDuringSchedulingIgnoredDuringExecution", "labelSelector", "selector",
                       "scopeSelector", "configMapKeyRef", "secretKeyRef", "secretRef", "fileKeyRef", "fieldRef",
                       "resourceFieldRef", "imagePullSecrets", "ownerReferences", "nodePublishSecretRef", "dataSource",
                       "target"})) {
    return name;
  }
  for (const yaml::Node& child : patch.children()) {
    if (std::string found = first_atomic(child, patch.is_map() ? child.key() : name); !found.empty()) return found;
  }
  return "";
}

/// One of the `list_keys` of an item, with the default that a port's protocol has.
cel::Value key_field(const cel::Value& item, const std::string& key) {
  cel::Value value = item.select(key);
  if (value.exists() || key != "protocol") return value;
  return cel::Value::string("TCP").resting_on(value.trail());
}

class Applier {
 public:
  Applier(Span span, const void* site) : span_(span), site_(site) {}

  /// `old`, which `current` stands for, with `patch` merged into it.
  yaml::Node merged(const yaml::Node& old, const cel::Value& current, const cel::Value& patch, std::string_view name) {
    trail |= patch.trail();
    if (is_same_field(current, patch)) return old;
    if (!patch.is_collection()) return written(patch);
    trail |= current.trail() | patch.extent(site_);
    if (patch.type() != current.type()) return written(patch);
    if (patch.is(cel::Type::list)) return merged_list(old, current, patch, list_keys(name));
    yaml::Node map = old;
    const std::vector<cel::Value> keys = patch.keys();
    const std::vector<cel::Value> items = patch.items();
    for (size_t place = 0; place < keys.size(); ++place) {
      trail |= frozen(keys[place], site_).trail();
      const std::string& key = keys[place].text();
      map = map.with(key, merged(old[key], current.select(key), items[place], key));
    }
    return map;
  }

  cel::Trail trail;

 private:
  /// A policy names the container to change by copying its name, which then need not be read.
  static bool is_same_field(const cel::Value& one, const cel::Value& other) {
    const cel::Path path = one.path();
    return !path.empty() && path == other.path();
  }

  yaml::Node written(const cel::Value& value) {
    cel::Written result = to_node(value, span_, site_);
    trail |= result.trail;
    return std::move(result.node);
  }

  bool are_equal(const cel::Value& one, const cel::Value& other) {
    const cel::Value same = equals(one, other, site_);
    trail |= same.trail();
    return same.as_boolean();
  }

  bool is_same_item(const cel::Value& item, const cel::Value& wanted, const Strings& keys) {
    if (keys.empty()) return are_equal(item, wanted);
    return all_of(keys,
                  [&](const std::string& key) { return are_equal(key_field(item, key), key_field(wanted, key)); });
  }

  yaml::Node merged_list(const yaml::Node& old, const cel::Value& current, const cel::Value& patch,
                         const Strings& keys) {
    std::vector<yaml::Node> nodes(old.items().begin(), old.items().end());
    const std::vector<cel::Value> items = current.items();
    for (const cel::Value& wanted : patch.items()) {
      const cel::Value* item = first_where(items, [&](const cel::Value& each) {
        return keys.size() == 1 && is_same_field(each.select(keys[0]), wanted.select(keys[0]));
      });
      if (item == nullptr) {
        item = first_where(items, [&](const cel::Value& each) { return is_same_item(each, wanted, keys); });
      }
      if (item == nullptr) {
        trail |= current.extent(site_);
        nodes.push_back(written(wanted));
      } else {
        yaml::Node& node = nodes[static_cast<size_t>(item - items.data())];
        node = merged(node, *item, wanted, "");
      }
    }
    return old.with_children(std::move(nodes));
  }

  Span span_;
  const void* site_;
};

}  // namespace

Patched apply_configuration(const yaml::Node& object, bool is_traced, const cel::Value& patch, Span span,
                            const void* site) {
  if (patch.is_failure()) return {.trail = patch.trail(), .failure = patch};
  if (!patch.is(cel::Type::map)) {
    return {.trail = patch.trail(), .failure = cel::Value::error("an apply configuration must be an Object")};
  }
  const cel::Written whole = to_node(patch, span, site);
  if (const std::string atomic = first_atomic(whole.node, ""); !atomic.empty()) {
    return {.trail = whole.trail,
            .failure = cel::Value::error(format("an apply configuration may not set {}, which is atomic", atomic))};
  }
  if (const Evidence unfilled = first_unfilled(whole.node)) {
    return {.trail = whole.trail, .failure = cel::Value::unknown(unfilled.text)};
  }
  if (patch.count() == 0) return {.trail = whole.trail};
  Applier applier(span, site);
  yaml::Node changed = applier.merged(object, input_value(object, "object", is_traced), patch, "");
  return {std::move(changed), applier.trail};
}

}  // namespace gpulint::dynamic
