#include "hcl/types.hpp"

#include "hcl/convert.hpp"
#include "source/format.hpp"

namespace gpulint::hcl {
namespace {

bool mentions_any(const Expression& type) {
  return (type.form == Form::variable && type.text == "any") || any_of(type.operands, mentions_any);
}

Value constrained_object(const Value& value, const Expression& fields, Evaluator& evaluator) {
  std::vector<Entry> entries;
  for (size_t i = 0; i + 1 < fields.operands.size(); i += 2) {
    const Expression& key = fields.operands[i];
    const Expression& type = fields.operands[i + 1];
    const std::string name = key.form == Form::text ? key.text : literal_text(&key);
    const bool is_optional = type.text == "optional" && !type.operands.empty();
    const Entry* given = value.find(name);
    if (given == nullptr && !is_optional) throw Failure(value.span(), format("the attribute `{}` is required", name));
    Entry entry = given != nullptr ? *given : Entry{name, Value::null(key.span), key.span};
    if (is_optional && entry.value.is_null() && type.operands.size() > 1) {
      entry.value = evaluator.evaluate(type.operands[1], {});
    }
    entry.value = constrained(entry.value, is_optional ? type.operands[0] : type, evaluator);
    entries.push_back(std::move(entry));
  }
  return Value::map(std::move(entries), value.span());
}

Value constrained_collection(const Value& value, const Expression& type, Evaluator& evaluator) {
  const Expression& inner = type.operands[0];
  const bool is_tuple = type.text == "tuple";
  if (is_tuple && inner.operands.size() != value.items().size()) throw Failure(value.span(), "the length is wrong");
  Values children;
  for (const Value& child : children_of(value)) {
    children.push_back(constrained(child, is_tuple ? inner.operands[children.size()] : inner, evaluator));
  }
  if (!is_tuple && mentions_any(inner)) {
    evaluator.spend(value.weight(), value.span());
    children = unified(std::move(children));
  }
  if (type.text == "set") return Value::set(std::move(children), value.span());
  if (type.text != "map") return Value::list(std::move(children), value.span());
  return with_children(value, std::move(children));
}

}  // namespace

Value constrained(const Value& value, const Expression& type, Evaluator& evaluator) {
  evaluator.spend(1, value.span().otherwise(type.span));
  if (value.is_null() || value.is_unknown()) return value;
  if (type.text == "string") return to_primitive(value, Type::string, value.span());
  if (type.text == "number") return to_primitive(value, Type::number, value.span());
  if (type.text == "bool") return to_primitive(value, Type::boolean, value.span());
  if (type.form != Form::call || type.operands.size() != 1) return value;
  const bool wants_map = is_one_of(type.text, {"map", "object"});
  const bool fits = wants_map ? value.is(Type::map) : value.is_sequence();
  if (!fits) throw Failure(value.span(), format("the type `{}` is needed here", type.text));
  if (type.text == "object") return constrained_object(value, type.operands[0], evaluator);
  return constrained_collection(value, type, evaluator);
}

}  // namespace gpulint::hcl
