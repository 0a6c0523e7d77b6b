// `format` and `formatlist`, with the verbs %s, %d, %v, %q and %t, a width, and the flags `-` and `0`.
#include "hcl/documents.hpp"
#include "hcl/functions/function.hpp"
#include "hcl/text_builder.hpp"

namespace gpulint::hcl {
namespace {

std::string text_for_verb(const Value& value, char verb, const Call& call) {
  if (verb == 'v' && (value.is_collection() || value.is_null())) return json_text(value);
  if (verb == 'd') return std::to_string(to_integer(value, call.span));
  if (verb == 't') return to_boolean(value, call.span) ? "true" : "false";
  if (verb == 'q') return json_text(call.string(to_text(value, call.span)));
  return to_text(value, call.span);
}

/// `options` is what stands between the `%` and the verb.
Value under_verb(const Value& value, std::string_view options, char verb, const Call& call) {
  const bool is_plain = options.empty() && (verb == 's' || verb == 'v');
  if (value.is_unknown() && is_plain) return value;
  if (const Value* unknown = value.first_unknown()) return unknown_like(*unknown);
  const std::string text = text_for_verb(value, verb, call);
  const int64_t signed_width = parse_integer(options).value_or(0);
  const auto width = static_cast<size_t>(std::abs(signed_width));
  refuse_long_text(width, call.span);
  const size_t length = count_code_points(text);
  const bool pads_with_zeros = options.starts_with('0');
  const std::string padding(std::max(width, length) - length, pads_with_zeros ? '0' : ' ');
  if (signed_width < 0) return call.string(text + padding);
  const bool sign_leads = verb == 'd' && pads_with_zeros && text.starts_with('-');
  return call.string(sign_leads ? "-" + padding + text.substr(1) : padding + text);
}

Value filled_in(const Call& call, std::span<const Value> values) {
  constexpr size_t longest_options = 10;
  const std::string pattern = call.text(0);
  TextBuilder builder(call.span, yaml::Style::single_quoted);
  std::string_view rest = pattern;
  while (contains(rest, "%")) {
    builder.add(call.string(std::string(before(rest, "%"))), call.span);
    rest = after(rest, "%");
    const size_t end = rest.find_first_not_of("-0123456789");
    if (end > longest_options || !contains("%sdvqt", rest.substr(end, 1))) {
      return Value::unknown("gpulint does not evaluate this verb of `format`", call.span);
    }
    if (rest[end] == '%') {
      builder.add(call.string("%"), call.span);
    } else {
      if (values.empty()) call.fail("there are too few arguments");
      builder.add(under_verb(values[0], rest.substr(0, end), rest[end], call), call.span);
      values = values.subspan(1);
    }
    rest.remove_prefix(end + 1);
  }
  if (!values.empty()) call.fail("there are too many arguments");
  builder.add(call.string(std::string(rest)), call.span);
  return builder.finish();
}

Value formatted(const Call& call) {
  return call[0].is_unknown() ? unknown_like(call[0]) : filled_in(call, std::span(call.arguments).subspan(1));
}

Value formatted_list(const Call& call) {
  const Value* first_list = first_where(call.arguments, std::mem_fn(&Value::is_sequence));
  const size_t rows = first_list == nullptr ? 1 : first_list->items().size();
  for (const Value& each : call.arguments) {
    if (each.is_sequence() && each.items().size() != rows) call.fail("the lists differ in length");
  }
  Values results;
  for (size_t row = 0; row < rows; ++row) {
    Values values;
    for (size_t i = 1; i < call.size(); ++i) values.push_back(call[i].is_sequence() ? call[i].items()[row] : call[i]);
    results.push_back(filled_in(call, values));
    call.evaluator.spend(results.back().weight() + values.size(), call.span);
  }
  return call.list(std::move(results));
}

constexpr Function format_table[] = {
    {"format", 1, any_number, Needs::nothing, formatted},
    {"formatlist", 1, any_number, Needs::outermost, formatted_list},
};

}  // namespace

std::span<const Function> format_functions() { return format_table; }

}  // namespace gpulint::hcl
