// What the API server's compiler refuses. A policy that it does not store protects nothing, however it would evaluate.
#include "cel/expression.hpp"
#include "cel/library/function.hpp"
#include "source/format.hpp"

namespace gpulint::cel {
namespace {

/// Such as `list(int)`; empty unless it shows at a glance. A null may stand beside any type that can be null.
std::string evident_type(const Expression& expression) {
  const bool is_map = expression.kind == Expression::Kind::map;
  if (is_map || expression.kind == Expression::Kind::list) {
    if (!expression.name.empty() || expression.operands.empty()) return "";
    const std::string item = evident_type(expression.operands.back());
    return item.empty() ? "" : format("{}({})", is_map ? "map" : "list", item);
  }
  const Value& constant = expression.constant;
  if (!constant.exists() || constant.is_failure() || constant.is(Type::null)) return "";
  return type_name(constant);
}

/// Whether the operands from `first` on, taken at every `stride`, are evidently of two types.
bool mixes_types(const Expression& literal, size_t first, size_t stride) {
  Strings types;
  for (size_t place = first; place < literal.operands.size(); place += stride) {
    if (const std::string type = evident_type(literal.operands[place]); !type.empty()) add_once(types, type);
  }
  return types.size() > 1;
}

/// Whether it is a list whose items, or a map whose keys or whose values, are evidently of two types.
bool is_mixed_literal(const Expression& expression) {
  if (expression.kind == Expression::Kind::list) return mixes_types(expression, 0, 1);
  const bool is_map = expression.kind == Expression::Kind::map && expression.name.empty();
  return is_map && (mixes_types(expression, 0, 2) || mixes_types(expression, 1, 2));
}

/// Of the libraries that Kubernetes has and gpulint lacks: time, URLs, addresses, versions, formats and the authorizer.
bool is_of_missing_library(const Expression& call) {
  const Expression* target = call.operands.empty() ? nullptr : call.operands.data();
  if (target != nullptr && target->kind == Expression::Kind::variable &&
      is_one_of(target->name, {"format", "ip", "optional"})) {
    return true;
  }
  return call.name.starts_with("get") || call.name.starts_with("is") ||
         is_one_of(call.name,
                   {"timestamp",  "duration",     "url",       "ip",           "cidr",          "family",
                    "containsIP", "containsCIDR", "masked",    "prefixLength", "semver",        "major",
                    "minor",      "patch",        "validate",  "path",         "group",         "serviceAccount",
                    "resource",   "subresource",  "namespace", "name",         "fieldSelector", "labelSelector",
                    "check",      "allowed",      "reason",    "errored",      "error",         "sortBy",
                    "includes",   "unwrapOpt"});
}

/// A field of an object that has no schema is of no known type, and so cannot be a condition by itself.
bool is_untyped(const Expression& expression) {
  using Kind = Expression::Kind;
  if (expression.kind == Kind::variable) return is_one_of(expression.name, {"object", "oldObject", "params"});
  return (expression.kind == Kind::select || expression.kind == Kind::index) && is_untyped(expression.operands[0]);
}

std::string own_objection(const Expression& expression, const Strings& variables) {
  using Kind = Expression::Kind;
  const std::string& name = expression.name;
  if (expression.kind == Kind::bind) return "Kubernetes has no `cel.bind`";
  if (expression.kind == Kind::variable && !has(variables, name) && !is_type_name(name)) {
    return format("`{}` is not declared here", name);
  }
  if (is_mixed_literal(expression)) {
    return "Kubernetes refuses a list or a map that is written with values of several types";
  }
  if (expression.regexes && expression.operands.size() > 1) {
    const Value& pattern = expression.operands[1].constant;
    if (pattern.is(Type::string) && !is_regex(*expression.regexes, pattern.text())) {
      return pattern.json() + " is no regular expression";
    }
  }
  return "";
}

std::string objection_to(const Expression& expression, const Strings& variables) {
  if (expression.kind == Expression::Kind::call) {
    if (expression.overloads.empty() && !is_of_missing_library(expression)) {
      return format("Kubernetes has no function `{}` that is called in this way", expression.name);
    }
    // What gpulint lacks may bind variables, and the arguments of `format` may be of any types.
    if (expression.overloads.empty() || expression.name == "format") return "";
  }
  if (std::string own = own_objection(expression, variables); !own.empty()) return own;
  for (const Expression& operand : expression.operands) {
    if (std::string found = objection_to(operand, variables); !found.empty()) return found;
  }
  return "";
}

}  // namespace

std::string Program::objection(const Strings& variables, bool is_condition) const {
  if (is_condition && is_untyped(*root_)) return "a field is of no known type, so Kubernetes wants `== true` after it";
  return objection_to(*root_, variables);
}

}  // namespace gpulint::cel
