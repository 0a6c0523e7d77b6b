#include "cel/library/function.hpp"

#include <array>
#include <map>

#include "source/format.hpp"

namespace gpulint::cel {
namespace {

using FunctionIndex = std::map<std::string_view, std::vector<const Function*>>;

const FunctionIndex& functions_by_name() {
  static const FunctionIndex index = [] {
    FunctionIndex all;
    for (const std::span<const Function> table : {operator_functions(), conversion_functions(), string_functions(),
                                                  regex_functions(), list_functions(), quantity_functions()}) {
      for (const Function& function : table) all[function.name].push_back(&function);
    }
    return all;
  }();
  return index;
}

bool fits_letter(const Value& argument, char letter) {
  // In the order of `Type`.
  constexpr std::string_view letters = "--biudsyq-lmo--";
  if (letter == '*') return true;
  if (letter == 'n') return argument.is_number();
  return letter == letters[static_cast<size_t>(argument.type())];
}

bool takes(const Function& function, const Call& call) {
  for (size_t place = 0; place < call.size(); ++place) {
    if (!fits_letter(call[place], function.signature[place])) return false;
  }
  return true;
}

/// A list from the input can hold a placeholder, though the list itself is known. Absent if none does.
Value unknown_item(const Call& call) {
  for (const Value& argument : call.arguments) {
    for (const Value& item : argument.items()) {
      if (item.is_failure()) return item;
    }
  }
  return {};
}

Value run_function(const Function& function, const Call& call, bool rules_out_errors) {
  if (function.reading == Reading::own) return function.body(call);
  if (Value unknown = unknown_item(call); unknown.exists()) return unknown;
  // A condition on the result has the call as its site, so the derivation takes the next address.
  const void* site = static_cast<const char*>(call.site) + 1;
  const Value result = derive(function.body(call), call.arguments, site);
  const bool records_success =
      function.reading == Reading::parsing || (function.reading == Reading::partial && rules_out_errors);
  return records_success ? result.resting_on(success_of(result, site)) : result;
}

}  // namespace

bool is_function(std::string_view name) { return functions_by_name().contains(name); }

std::vector<const Function*> overloads_of(std::string_view name, Style style, size_t arguments) {
  std::vector<const Function*> found;
  if (!is_function(name)) return found;
  for (const Function* function : functions_by_name().at(name)) {
    if (function->style == style && function->signature.size() == arguments) found.push_back(function);
  }
  return found;
}

Value invoke(const std::vector<const Function*>& overloads, const Call& call, bool rules_out_errors) {
  for (const Function* function : overloads) {
    if (takes(*function, call)) return run_function(*function, call, rules_out_errors);
  }
  Strings types;
  Trail trail;
  for (const Value& argument : call.arguments) {
    types.push_back(type_name(argument));
    trail |= argument.trail();
  }
  return Value::error(format("no such overload: `{}` of {}", overloads[0]->name, prose_list(types))).resting_on(trail);
}

bool is_type_name(std::string_view name) {
  return is_one_of(
      name, {"bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type", "optional_type"});
}

std::string type_name(const Value& value) {
  constexpr std::array names{"absent", "null_type",           "bool", "int",  "uint", "double",        "string",
                             "bytes",  "kubernetes.Quantity", "type", "list", "map",  "optional_type", "error",
                             "unknown"};
  return names[static_cast<size_t>(value.type())];
}

}  // namespace gpulint::cel
