// What one evaluation of a rule sees: the request, and the variables of `context` and `foreach`.
#pragma once

#include "dynamic/match.hpp"
#include "kyverno/template.hpp"

namespace gpulint::kyverno {

/// An entry of `context`.
struct Variable {
  explicit Variable(const yaml::Node& entry);

  yaml::Node node;
  Template value;
  Template fallback;
  Text path;
  Template map_name;
  Template map_namespace;
};

using Context = std::vector<Variable>;
Context read_context(const yaml::Node& list);

/// A tree of the request, traced if the request is.
inline Value root_of(const dynamic::Request& request, const yaml::Node& tree, const char* name) {
  return dynamic::input_value(tree, name, request.is_traced);
}

inline Value user_of(const dynamic::Request& request) {
  return request.user ? root_of(request, request.user, "user") : Value::unknown("it depends on who asks");
}

class Scope {
 public:
  /// `home` is the namespace of a Policy, and empty for a ClusterPolicy.
  Scope(const dynamic::Request& asked, const Inventory& inventory, std::string_view home);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// Each is worked out when it is first used, so a look-up that nothing needs does no harm.
  void declare(const Context& context);
  /// Declares `element` and `elementIndex`, as such and with the depth of their `foreach`.
  void enter(const Value& element, const Value& index, size_t depth);
  size_t size() const { return bindings_.size(); }
  /// Forgets all that was declared since it had this size.
  void shrink(size_t size) { bindings_.resize(size); }

  /// What `request.object` is.
  const Value& object() const { return object_; }
  void set_object(Value object);
  /// Makes it the request that created the old object. Variables that were worked out keep their values, as they do in
  /// Kyverno.
  void rewind();

  const dynamic::Request& request;
  const Names names;
  /// The line being evaluated, for when it is not understood.
  Span place;
  /// An error would refuse the request as a failure does, so a failure need not rest on there being no error.
  bool errors_refuse = false;

 private:
  struct Binding {
    std::string name;
    const Variable* variable = nullptr;
    Value value{};
  };

  Value look_up(const std::string& name);
  Value load(const Variable& variable);
  Value load_config_map(const Variable& variable);
  Value admission_request() const;

  const Inventory& inventory_;
  std::string_view home_;
  Value object_;
  Value request_;
  bool is_rewound_ = false;
  std::vector<Binding> bindings_;
  /// While a variable is worked out, it sees only this many bindings: those before it.
  size_t visible_ = SIZE_MAX;
  int depth_ = 0;
};

}  // namespace gpulint::kyverno
