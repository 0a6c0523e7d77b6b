// Reading the content of values: derivations, tests and equality.
#include "cel/origin.hpp"
#include "source/decode.hpp"

namespace gpulint::cel {
namespace {

/// The fields within some values, and what settles that those are all.
struct Sources {
  void add(const Value& value, const void* site) {
    const std::shared_ptr<const Origin>& origin = Tracing::origin(value);
    trail |= value.trail();
    if (origin && origin->is_derived()) {
      for (const auto& source : origin->sources) add_once(fields, source);
    } else if (value.is(Type::optional)) {
      add(value.content(), site);
    } else if (value.is_collection()) {
      if (!origin && value.node() != nullptr) return;
      trail |= value.extent(site);
      for (const Value& key : value.keys()) add(key, site);
      for (const Value& item : value.items()) add(item, site);
    } else if (origin) {
      add_once(fields, origin);
    }
  }

  std::vector<std::shared_ptr<const Origin>> fields;
  Trail trail;
};

/// What a test of a value is, as a test of the fields behind it.
std::string_view operation_on(const Origin& origin, std::string_view operation) {
  if (!origin.is_derived()) return operation;
  if (operation != "order") return "other";
  return origin.kind == Origin::Kind::size ? "size" : "order";
}

Trail record_test(bool outcome, const Value& subject, std::string_view operation, const Value& operand,
                  const void* site) {
  const std::shared_ptr<const Origin>& origin = Tracing::origin(subject);
  if (!origin && !subject.is_collection() && !subject.is(Type::optional)) return subject.trail();
  Sources sources;
  sources.add(subject, site);
  if (sources.fields.empty()) return sources.trail;
  Read read{.kind = Read::Kind::test, .operation = "other", .site = site, .outcome = outcome};
  read.operand = origin && !origin->bound.empty() ? origin->bound : operand.json();
  if (origin && !subject.is_collection()) read.operation = operation_on(*origin, operation);
  for (const auto& field : sources.fields) sources.trail |= field->record(read);
  return sources.trail;
}

Trail record_equality(bool outcome, const Value& subject, const Value& other, const void* site) {
  const std::shared_ptr<const Origin>& origin = Tracing::origin(subject);
  if (!origin) return subject.trail();
  if (origin->is_derived()) {
    const bool is_amount = subject.is_number() || subject.is(Type::quantity);
    return record_test(outcome, subject, is_amount ? "order" : "other", other, site);
  }
  return subject.trail() | origin->record({.kind = Read::Kind::equality, .operand = other.json(), .outcome = outcome});
}

Value equal_scalars(const Value& left, const Value& right, const void* site) {
  const bool is_text = left.is(Type::string) || left.is(Type::bytes) || left.is(Type::type);
  const bool outcome = is_text ? left.text() == right.text() : left.as_number() == right.as_number();
  Trail trail = record_equality(outcome, left, right, site);
  trail |= record_equality(outcome, right, left, site);
  // Two fields that differ could both change to a third value, which only this read would tell.
  if (!outcome && !left.is_constant() && !right.is_constant() && !Tracing::origin(left)->is_derived()) {
    trail |= record_equality(true, left, left, site);
  }
  return Value::boolean(outcome).resting_on(trail);
}

/// Gathers comparisons until one comes out as `decisive`, on which alone the answer then rests.
/// Unlike a `Junction`, it keeps the last failure, whether that is an error or unknown.
struct Comparisons {
  bool is_decided_by(const Value& comparison) {
    if (comparison.is(Type::boolean) && comparison.as_boolean() == decisive) return true;
    if (comparison.is_failure()) failure = comparison;
    trail |= comparison.trail();
    return false;
  }
  Value undecided() const { return (failure.exists() ? failure : Value::boolean(!decisive)).resting_on(trail); }

  bool decisive;
  Trail trail{};
  Value failure{};
};

Value equal_lists(const Value& left, const Value& right, const void* site) {
  const Trail extents = left.extent(site) | right.extent(site);
  if (left.count() != right.count()) return Value::boolean(false).resting_on(extents);
  const std::vector<Value> ones = left.items();
  const std::vector<Value> others = right.items();
  const bool are_positions_fixed = left.node() != nullptr && right.node() != nullptr;
  Comparisons all{.decisive = false, .trail = extents};
  for (size_t index = 0; index < ones.size(); ++index) {
    Value same = equals(ones[index], others[index], site);
    if (ones.size() > 1) same = same.resting_on(ones[index].position() | others[index].position());
    if (all.is_decided_by(same)) return are_positions_fixed ? same : same.resting_on(extents);
  }
  return all.undecided();
}

/// A map's item under a key whose content is settled by the key's trail, or by its having been compared.
Value item_under(const Value& map, const Value& key, const void* site) {
  if (key.is(Type::string)) return map.select(key.text()).resting_on(key.trail());
  if (map.node() != nullptr) return Value().resting_on(map.trail() | key.trail());
  const std::vector<Value> keys = map.keys();
  for (size_t index = 0; index < keys.size(); ++index) {
    const Value same = equals(keys[index], key, site);
    if (same.as_boolean()) return map.items()[index].resting_on(same.trail());
  }
  return Value().resting_on(map.extent(site) | key.trail());
}

Value equal_maps(const Value& left, const Value& right, const void* site) {
  Comparisons all{.decisive = false};
  for (const Value& key : right.keys()) {
    Value same = equals(item_under(left, key, site), item_under(right, key, site), site);
    if (all.is_decided_by(same)) return same;
  }
  for (const Value& key : left.keys()) {
    const Value other = item_under(right, key, site);
    if (!other.exists()) return Value::boolean(false).resting_on(other.trail());
  }
  return all.undecided().resting_on(left.extent(site) | right.extent(site));
}

size_t plain_size(const Value& value) {
  if (value.is_collection()) return value.count();
  return value.is(Type::string) ? count_code_points(value.text()) : value.text().size();
}

}  // namespace

Path Origin::path() const {
  Path steps;
  for (const Origin* each = this; each != nullptr; each = each->parent.get()) steps.push_back(each->step);
  std::reverse(steps.begin(), steps.end());
  return steps;
}

Trail Origin::record(const Read& read) const {
  if (is_derived()) {
    Trail all;
    for (const auto& source : sources) all |= source->record(read);
    return all;
  }
  Read placed = read;
  placed.path = path();
  placed.is_of_key = kind == Kind::key;
  return Trail(std::move(placed));
}

Trail Origin::record_other(const void* asker, bool outcome) const {
  return record({.kind = Read::Kind::test, .operation = "other", .site = asker, .outcome = outcome});
}

Value derive(Value result, std::span<const Value> inputs, const void* site) {
  Sources sources;
  for (const Value& input : inputs) sources.add(input, site);
  if (sources.fields.empty()) return std::move(result).resting_on(sources.trail);
  Origin origin{.kind = Origin::Kind::derived, .sources = std::move(sources.fields), .site = site};
  if (result.is_failure() || !result.exists()) {
    return std::move(result).resting_on(sources.trail | origin.record_other(site, false));
  }
  return Tracing::with_origin(std::move(result).resting_on(sources.trail),
                              std::make_shared<const Origin>(std::move(origin)));
}

Trail success_of(const Value& derived, const void* site) {
  const std::shared_ptr<const Origin>& origin = Tracing::origin(derived);
  return origin && origin->is_derived() ? origin->record_other(site, true) : Trail();
}

Value size_of(const Value& value, const void* site) {
  const auto size = static_cast<int64_t>(plain_size(value));
  const std::shared_ptr<const Origin>& origin = Tracing::origin(value);
  if (!origin) return Value::integer(size).resting_on(value.extent(site));
  if (origin->is_derived()) return derive(Value::integer(size), value, site);
  Trail trail = value.trail();
  if (value.is_collection()) trail |= origin->record({.kind = Read::Kind::end, .site = site});
  return Tracing::with_origin(
      Value::integer(size).resting_on(trail),
      std::make_shared<const Origin>(Origin{.kind = Origin::Kind::size, .sources = {origin}, .site = site}));
}

Value order_of(const Value& left, const Value& right, const void* site) {
  int order = left.as_number() < right.as_number() ? -1 : 1;
  if (left.as_number() == right.as_number()) order = 0;
  Value result = derive(Value::integer(order), std::vector{left, right}, site);
  if (result.is_constant()) return result;
  Origin origin = *Tracing::origin(result);
  origin.bound = (left.is_constant() ? left : right).json();
  return Tracing::with_origin(result, std::make_shared<const Origin>(std::move(origin)));
}

Value test(bool outcome, const Value& subject, std::string_view operation, const Value& operand, const void* site) {
  Trail trail = record_test(outcome, subject, operation, operand, site);
  trail |= record_test(outcome, operand, operation == "order" ? "order" : "other", subject, site);
  return Value::boolean(outcome).resting_on(trail);
}

Value frozen(const Value& value, const void* site) {
  if (value.is_constant() || value.is_collection()) return value;
  const Trail trail = value.trail() | Tracing::origin(value)->record_other(site, true);
  return Tracing::with_origin(value.resting_on(trail), nullptr);
}

Value condition(const Value& value, const void* site) {
  return value.is(Type::boolean) && !value.is_constant() ? equals(value, Value::boolean(true), site) : value;
}

Value equals(const Value& left, const Value& right, const void* site) {
  if (left.is(Type::error)) return left;
  if (right.is_failure()) return right;
  if (left.is_failure()) return left;
  const bool are_comparable = left.type() == right.type() || (left.is_number() && right.is_number());
  if (!are_comparable || !left.exists() || left.is(Type::null)) {
    return Value::boolean(are_comparable).resting_on(left.trail() | right.trail());
  }
  switch (left.type()) {
    case Type::list: return equal_lists(left, right, site);
    case Type::map: return equal_maps(left, right, site);
    case Type::optional: return equals(left.content(), right.content(), site);
    default: return equal_scalars(left, right, site);
  }
}

Value has_item(const Value& list, const Value& wanted, const void* site) {
  Comparisons any{.decisive = true, .trail = wanted.trail()};
  Value found;
  for (const Value& item : list.items()) {
    const Value same = equals(wanted, item, site);
    if (any.is_decided_by(same) && !found.exists()) found = same;
    if (found.exists() && wanted.is_constant()) return found;
  }
  return found.exists() ? found.resting_on(any.trail) : any.undecided().resting_on(list.extent(site));
}

Value look_up(const Value& map, const Value& key, const void* site) {
  if (map.is_failure()) return map;
  if (key.is_failure()) return key;
  const std::shared_ptr<const Origin>& origin = Tracing::origin(key);
  const bool is_own_key = origin && origin->kind == Origin::Kind::key && origin->parent->path() == map.path();
  if (!origin || is_own_key) return item_under(map, key, site);
  Trail trail;
  for (const Value& each : map.keys()) {
    // A traced key's text is settled by its presence.
    const bool is_settled = each.is_constant() || !Tracing::origin(each)->is_derived();
    trail |= equals(key, is_settled ? Tracing::with_origin(each, nullptr) : each, site).trail();
  }
  Value found = item_under(map, key, site).resting_on(trail);
  return found.exists() ? found : found.resting_on(map.extent(site));
}

}  // namespace gpulint::cel
