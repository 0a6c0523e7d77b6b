#include "kyverno/scope.hpp"

namespace gpulint::kyverno {
namespace {

using Entries = std::initializer_list<std::pair<const char*, Value>>;

Value map_of(Entries entries) {
  std::vector<Value> keys;
  std::vector<Value> items;
  for (const auto& [key, item] : entries) {
    if (!item.exists()) continue;
    keys.push_back(Value::string(key));
    items.push_back(item);
  }
  return Value::map(std::move(keys), std::move(items));
}

enum class AccountPart : uint8_t { name, name_space };

/// A service account's user is `system:serviceaccount:NAMESPACE:NAME`. Kyverno cuts off that many characters of any
/// user's name.
Value service_account(const dynamic::Request& request, AccountPart wanted, const void* site) {
  const Value user = known(user_of(request).select("username"));
  const size_t prefix = std::string_view("system:serviceaccount:").size();
  const std::string rest = user.text().substr(std::min(prefix, user.text().size()));
  std::string_view part = before(after(rest, ":"), ":");
  if (wanted == AccountPart::name_space && contains(rest, ":")) part = before(rest, ":");
  return cel::derive(Value::string(std::string(part)), user, site);
}

Value image_parts(const Value& image, const void* site) {
  const std::string digest(after(image.text(), "@"));
  std::string_view rest = before(image.text(), "@");
  std::string registry(before(rest, "/"));
  const bool is_host = contains_any(registry, {".", ":"}) || registry == "localhost" || lower(registry) != registry;
  if (is_host && contains(rest, "/")) {
    rest = after(rest, "/");
  } else {
    registry = "docker.io";
  }
  const std::string path(before(rest, ":"));
  std::string tag(after(rest, ":"));
  if (tag.empty() && digest.empty()) tag = "latest";
  const auto part = [&](const std::string& text) { return text.empty() ? Value() : Value::string(text); };
  const std::string with_tag = format("{}/{}:{}", registry, path, tag);
  const Value parts =
      map_of({{"registry", part(registry)},
              {"path", part(path)},
              {"name", part(path.substr(path.rfind('/') + 1))},
              {"tag", part(tag)},
              {"digest", part(digest)},
              {"reference", part(digest.empty() ? with_tag : format("{}/{}@{}", registry, path, digest))},
              {"referenceWithTag", part(with_tag)}});
  return cel::derive(parts, image, site);
}

/// The variable `images`: the parts of each container's image, by the container's list and name.
Value images_of(const Value& pod, const void* site) {
  std::vector<Value> lists;
  std::vector<Value> maps;
  Trail extent;
  for (const char* list : {"containers", "initContainers", "ephemeralContainers"}) {
    const Value containers = known(pod.select("spec").select(list));
    std::vector<Value> names;
    std::vector<Value> images;
    for (const Value& container : containers.items()) {
      names.push_back(cel::frozen(known(container.select("name")), site));
      images.push_back(image_parts(known(container.select("image")), site));
    }
    extent |= containers.extent(site);
    if (names.empty()) continue;
    lists.push_back(Value::string(list));
    maps.push_back(Value::map(std::move(names), std::move(images), containers.extent(site)));
  }
  return Value::map(std::move(lists), std::move(maps)).resting_on(extent);
}

}  // namespace

Variable::Variable(const yaml::Node& entry)
    : node(entry),
      value(entry.at("variable.value")),
      fallback(entry.at("variable.default")),
      path(Text::expression(entry.at("variable.jmesPath").text())),
      map_name(entry.at("configMap.name")),
      map_namespace(entry.at("configMap.namespace")) {}

Context read_context(const yaml::Node& list) { return {list.items().begin(), list.items().end()}; }

Scope::Scope(const dynamic::Request& asked, const Inventory& inventory, std::string_view home)
    : request(asked),
      names([this](const std::string& name) { return look_up(name); }),
      inventory_(inventory),
      home_(home),
      object_(root_of(asked, asked.object, "object")) {}

void Scope::declare(const Context& context) {
  for (const Variable& variable : context) bindings_.push_back({variable.node["name"].text(), &variable});
}

void Scope::enter(const Value& element, const Value& index, size_t depth) {
  for (const std::string& suffix : {std::string(), std::to_string(depth)}) {
    bindings_.push_back({.name = "element" + suffix, .value = element});
    bindings_.push_back({.name = "elementIndex" + suffix, .value = index});
  }
}

void Scope::set_object(Value object) {
  object_ = std::move(object);
  request_ = {};
}

void Scope::rewind() {
  is_rewound_ = true;
  set_object(root_of(request, request.old_object, "oldObject"));
}

Value Scope::admission_request() const {
  const bool is_update = request.operation == dynamic::Operation::update && !is_rewound_;
  const auto versioned = [](const char* key, const std::string& name) {
    return map_of({{"group", Value::string("")}, {"version", Value::string("v1")}, {key, Value::string(name)}});
  };
  const Value kind = versioned("kind", request.kind);
  const Value resource = versioned("resource", request.resource);
  const Value subresource = request.subresource.empty() ? Value() : Value::string(request.subresource);
  const Value name = object_.select("metadata").select("name");
  const Value hidden = Value::unknown("it reads a part of the request that gpulint does not know");
  return map_of(
      {{"object", object_},
       {"operation", Value::string(is_update ? "UPDATE" : "CREATE")},
       {"namespace", root_of(request, request.namespace_object, "namespaceObject").select("metadata").select("name")},
       {"oldObject", is_update ? root_of(request, request.old_object, "oldObject") : Value::null()},
       {"name", name.exists() ? name : hidden},
       {"userInfo", user_of(request)},
       {"kind", kind},
       {"requestKind", kind},
       {"resource", resource},
       {"requestResource", resource},
       {"subResource", subresource},
       {"requestSubResource", subresource},
       {"dryRun", Value::boolean(false)},
       {"roles", hidden},
       {"clusterRoles", hidden},
       {"options", hidden},
       {"uid", hidden}});
}

Value Scope::look_up(const std::string& name) {
  constexpr int longest_chain = 20;
  for (size_t index = std::min(visible_, bindings_.size()); index-- > 0;) {
    Binding& binding = bindings_[index];
    if (binding.name != name) continue;
    if (binding.value.exists()) return binding.value;
    const Span user = std::exchange(place, binding.variable->node.span());
    if (++depth_ > longest_chain) throw NotUnderstood("its variables depend on each other more than 20 deep");
    const size_t visible = std::exchange(visible_, index);
    binding.value = load(*binding.variable);
    visible_ = visible;
    --depth_;
    place = user;
    return binding.value;
  }
  if (name == "request") {
    if (!request_.exists()) request_ = admission_request();
    return request_;
  }
  if (name == "images") return images_of(object_, &inventory_);
  if (name == "serviceAccountName") return service_account(request, AccountPart::name, &inventory_);
  if (name == "serviceAccountNamespace") return service_account(request, AccountPart::name_space, &inventory_);
  return {};
}

Value Scope::load(const Variable& variable) {
  const std::string& name = variable.node["name"].text();
  if (variable.map_name) return load_config_map(variable);
  if (!variable.node["variable"]) throw NotUnderstood(format("{} is looked up when the request is made", name));
  Value fallback = variable.fallback.fill(names);
  if (fallback.is_failure()) return fallback;
  Value stated = variable.value.fill(names).resting_on(fallback.trail());
  if (stated.is_failure()) return stated;
  Value result = stated;
  if (variable.node.at("variable.jmesPath")) {
    result = variable.path.ask(names, variable.value ? &stated : nullptr).resting_on(stated.trail());
  }
  const bool falls_back = result.is_failure() || !result.exists() || (result.is(Type::null) && !variable.value);
  if (falls_back) result = fallback.resting_on(result.trail());
  return is_nothing(result) ? Value::error(format("{} has no value", name)).resting_on(result.trail()) : result;
}

Value Scope::load_config_map(const Variable& variable) {
  Value name = cel::frozen(variable.map_name.fill(names), &variable);
  if (name.is_failure()) return name;
  Value stated = cel::frozen(variable.map_namespace.fill(names), &variable).resting_on(name.trail());
  if (stated.is_failure()) return stated;
  std::string_view space = stated.text();
  if (space.empty()) space = home_.empty() ? "default" : home_;
  if (!home_.empty() && space != home_) {
    return Value::error("a Policy can read ConfigMaps only in its own namespace").resting_on(stated.trail());
  }
  const bool is_own = space == request.name_space;
  if (is_own && request.own_params.exists()) {
    const Value own =
        request.own_params ? root_of(request, request.own_params, "params") : Value::error("its ConfigMap is gone");
    return own.resting_on(stated.trail());
  }
  const Object* found = inventory_.find("ConfigMap", name.text(), space);
  if (found == nullptr) throw NotUnderstood(format("the ConfigMap {}/{} is not in the input", space, name.text()));
  if (found->partial) throw NotUnderstood(format("a patch that gpulint cannot apply may change {}", found->id()));
  const Value map =
      is_own ? root_of(request, found->root, "params") : Value::of(found->root, cel::Placeholders::are_unknown);
  return map.resting_on(stated.trail());
}

}  // namespace gpulint::kyverno
