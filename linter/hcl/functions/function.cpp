#include "hcl/functions/function.hpp"

#include <map>

#include "source/format.hpp"

namespace gpulint::hcl {
namespace {

std::map<std::string_view, const Function*> all_functions() {
  std::map<std::string_view, const Function*> all;
  for (const std::span<const Function> family :
       {collection_functions(), number_functions(), string_functions(), format_functions(), encoding_functions()}) {
    for (const Function& each : family) all.emplace(each.name, &each);
  }
  return all;
}

}  // namespace

std::span<const Value> Call::items(size_t i) const {
  if (!arguments[i].is_sequence()) fail("a list or a set is needed here");
  return arguments[i].items();
}

std::span<const Entry> Call::entries(size_t i) const {
  if (!arguments[i].is(Type::map)) fail("a map is needed here");
  return arguments[i].entries();
}

Value call_function(const std::string& name, const Call& call) {
  static const std::map<std::string_view, const Function*> functions = all_functions();
  const Function* const* found = lookup(functions, name.starts_with("core::") ? after(name, "::") : name);
  if (found == nullptr) return Value::unknown(format("gpulint does not evaluate `{}`", name), call.span);
  const Function& function = **found;
  if (call.size() < function.fewest_arguments || call.size() > function.most_arguments) {
    call.fail(format("`{}` does not take {}", name, counted(call.size(), "argument")));
  }
  const bool glances = function.needs == Needs::a_glance;
  for (const Value& each : call.arguments) {
    if (!glances || !each.is_collection()) call.evaluator.spend(each.weight(), call.span);
    if (function.needs == Needs::nothing || each.first_unknown() == nullptr) continue;
    if (each.is_unknown() || function.needs == Needs::everything) return unknown_like(*each.first_unknown());
  }
  Value result = function.run(call);
  if (!glances) call.evaluator.spend(result.weight(), call.span);
  return result;
}

}  // namespace gpulint::hcl
