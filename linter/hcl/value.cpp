#include "hcl/value.hpp"

#include <cmath>

#include "hcl/limits.hpp"
#include "source/limits.hpp"

namespace gpulint::hcl {

struct Value::Data {
  Text written{};
  Values items{};
  std::vector<Entry> entries{};
  std::string reason{};
  Span cause{};
  Members members{};
  size_t weight = 1;
  size_t depth = 1;
  bool holds_unknown = false;
};

Value::Value(Type type, Span span, Data data) : type_(type), span_(span) {
  const auto take_in = [&](const Value& part) {
    data.weight += part.weight();
    if (part.data_ == nullptr) return;
    data.depth = std::max(data.depth, part.data_->depth + 1);
    data.holds_unknown = data.holds_unknown || part.data_->holds_unknown;
  };
  data.weight += data.written.text.size() / bytes_a_step + data.written.anchors.size() / 2;
  data.holds_unknown = type == Type::unknown;
  if (data.written.source) take_in(*data.written.source);
  for (const Value& item : data.items) take_in(item);
  for (const Entry& entry : data.entries) {
    data.weight += entry.key.size() / bytes_a_step;
    take_in(entry.value);
  }
  if (data.weight > most_value_parts) throw InputError(Unread::limit, span, value_too_large);
  if (data.depth > limits::nesting) throw InputError(Unread::limit, span, limits::expression_too_deep);
  data_ = std::make_shared<const Data>(std::move(data));
}

Value Value::null(Span span) {
  Value value;
  value.span_ = span;
  return value;
}

Value Value::boolean(bool truth, Span span) {
  Value value = number(truth ? 1 : 0, span);
  value.type_ = Type::boolean;
  return value;
}

Value Value::number(double amount, Span span) {
  if (!std::isfinite(amount)) return unknown("this number is out of range", span);
  Value value = null(span);
  value.type_ = Type::number;
  value.amount_ = amount;
  return value;
}

Value Value::string(Text text, Span span) { return {Type::string, span, {.written = std::move(text)}}; }
Value Value::list(Values items, Span span) { return {Type::list, span, {.items = std::move(items)}}; }

Value Value::set(Values items, Span span) {
  for (const Value& item : items) {
    if (const Value* part = item.first_unknown()) return unknown_like(*part);
  }
  sort_stably(items, [](const Value& left, const Value& right) { return compare(left, right) < 0; });
  const auto are_equal = [](const Value& left, const Value& right) { return compare(left, right) == 0; };
  items.erase(std::unique(items.begin(), items.end(), are_equal), items.end());
  return {Type::set, span, {.items = std::move(items)}};
}

Value Value::map(std::vector<Entry> entries, Span span) {
  std::ranges::reverse(entries);
  sort_stably(entries, [](const Entry& left, const Entry& right) { return left.key < right.key; });
  const auto have_one_key = [](const Entry& left, const Entry& right) { return left.key == right.key; };
  entries.erase(std::unique(entries.begin(), entries.end(), have_one_key), entries.end());
  return {Type::map, span, {.entries = std::move(entries)}};
}

Value Value::unknown(std::string reason, Span span) { return lazy({}, std::move(reason), span); }

Value Value::with_holes(Text text, Span span, const Value& cause) {
  return {Type::unknown, span, {.written = std::move(text), .reason = cause.reason(), .cause = cause.cause()}};
}

Value Value::lazy(Members members, std::string reason, Span span) {
  return {Type::unknown, span, {.reason = std::move(reason), .cause = span, .members = std::move(members)}};
}

const Text& Value::written() const {
  static const Text none;
  return data_ ? data_->written : none;
}

std::span<const Value> Value::items() const { return data_ ? std::span(data_->items) : std::span<const Value>(); }
std::span<const Entry> Value::entries() const { return data_ ? std::span(data_->entries) : std::span<const Entry>(); }
size_t Value::count() const { return items().size() + entries().size(); }
const std::string& Value::reason() const { return data_ ? data_->reason : text(); }
Span Value::cause() const { return data_ ? data_->cause : Span(); }
size_t Value::weight() const { return data_ ? data_->weight : 1; }

const Entry* Value::find(std::string_view key) const {
  const std::span<const Entry> all = entries();
  const auto found = std::ranges::partition_point(all, [&](const Entry& each) { return each.key < key; });
  return found != all.end() && found->key == key ? &*found : nullptr;
}

Value Value::member(const std::string& key, Span reference) const {
  if (is_unknown()) return data_->members ? data_->members(key, reference) : unknown_like(*this);
  const Entry* entry = find(key);
  return entry == nullptr ? Value() : entry->value;
}

const Value* Value::first_unknown() const {
  if (data_ == nullptr || !data_->holds_unknown) return nullptr;
  for (const Value& item : items()) {
    if (const Value* found = item.first_unknown()) return found;
  }
  for (const Entry& entry : entries()) {
    if (const Value* found = entry.value.first_unknown()) return found;
  }
  return this;
}

int compare(const Value& left, const Value& right) {
  // In a set, null comes last.
  if (left.type() != right.type()) return left.type() > right.type() ? -1 : 1;
  if (left.amount() != right.amount()) return left.amount() < right.amount() ? -1 : 1;
  if (const int order = left.text().compare(right.text())) return order;
  if (left.count() != right.count()) return left.count() < right.count() ? -1 : 1;
  for (size_t i = 0; i < left.items().size(); ++i) {
    if (const int order = compare(left.items()[i], right.items()[i])) return order;
  }
  for (size_t i = 0; i < left.entries().size(); ++i) {
    if (const int order = left.entries()[i].key.compare(right.entries()[i].key)) return order;
    if (const int order = compare(left.entries()[i].value, right.entries()[i].value)) return order;
  }
  return 0;
}

std::vector<std::pair<Value, Value>> pairs_of(const Value& collection, Span use) {
  if (!collection.is_collection()) throw Failure(use, "this is no collection");
  std::vector<std::pair<Value, Value>> pairs;
  for (const Entry& entry : collection.entries()) {
    pairs.emplace_back(Value::string(entry.key, entry.span.otherwise(entry.value.span())), entry.value);
  }
  for (const Value& item : collection.items()) {
    const Value index = Value::number(static_cast<double>(pairs.size()), item.span());
    pairs.emplace_back(collection.is(Type::set) ? item : index, item);
  }
  return pairs;
}

}  // namespace gpulint::hcl
