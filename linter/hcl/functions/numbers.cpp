// Functions of numbers, and those that only change a value's type or mark.
#include <cmath>

#include "hcl/functions/function.hpp"

namespace gpulint::hcl {
namespace {

Value greatest_number(const Call& call) {
  size_t best = 0;
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.number(i) > call.number(best)) best = i;
  }
  return to_primitive(call[best], Type::number, call.span);
}

Value least_number(const Call& call) {
  size_t best = 0;
  for (size_t i = 0; i < call.size(); ++i) {
    if (call.number(i) <= call.number(best)) best = i;
  }
  return to_primitive(call[best], Type::number, call.span);
}

Value total(const Call& call) {
  if (call.items(0).empty()) call.fail("an empty list has no sum");
  double sum = 0;
  for (const Value& item : call.items(0)) sum += to_number(item, call.span);
  return call.amount(sum);
}

Value number_range(const Call& call) {
  constexpr size_t longest = 1024;
  const double start = call.size() > 1 ? call.number(0) : 0;
  const double end = call.number(call.size() > 1 ? 1 : 0);
  double step = end < start ? -1 : 1;
  if (call.size() > 2) step = call.number(2);
  if (step == 0 || (end - start) * step < 0) call.fail("the step does not lead to the end");
  Values numbers;
  for (double next = start; step < 0 ? next > end : next < end;) {
    if (numbers.size() == longest) call.fail("`range` exceeds Terraform's limit of 1,024 numbers");
    numbers.push_back(call.amount(next));
    next += step;
  }
  return call.list(std::move(numbers));
}

// Adding zero turns a negative zero into zero.
constexpr Function number_table[] = {
    {"abs", 1, 1, Needs::outermost, [](const Call& c) { return c.amount(std::abs(c.number(0))); }},
    {"ceil", 1, 1, Needs::outermost, [](const Call& c) { return c.amount(std::ceil(c.number(0)) + 0.0); }},
    {"floor", 1, 1, Needs::outermost, [](const Call& c) { return c.amount(std::floor(c.number(0)) + 0.0); }},
    {"max", 1, any_number, Needs::outermost, greatest_number},
    {"min", 1, any_number, Needs::outermost, least_number},
    {"nonsensitive", 1, 1, Needs::nothing, [](const Call& c) { return c[0]; }},
    {"pow", 2, 2, Needs::outermost, [](const Call& c) { return c.amount(std::pow(c.number(0), c.number(1))); }},
    {"range", 1, 3, Needs::outermost, number_range},
    {"sensitive", 1, 1, Needs::nothing, [](const Call& c) { return c[0]; }},
    {"sum", 1, 1, Needs::everything, total},
    {"tobool", 1, 1, Needs::outermost, [](const Call& c) { return to_primitive(c[0], Type::boolean, c.span); }},
    {"tonumber", 1, 1, Needs::outermost, [](const Call& c) { return to_primitive(c[0], Type::number, c.span); }},
    {"tostring", 1, 1, Needs::nothing, [](const Call& c) { return to_primitive(c[0], Type::string, c.span); }},
};

}  // namespace

std::span<const Function> number_functions() { return number_table; }

}  // namespace gpulint::hcl
