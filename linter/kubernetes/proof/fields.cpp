#include "kubernetes/proof/fields.hpp"

#include <re2/re2.h>

#include "catalog/table.hpp"
#include "dynamic/step.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;
using FieldType = Field::Type;

/// One name of one row.
struct Member {
  /// Of the field, or of its items if it is a list.
  Field field;
  /// For a record: its type.
  std::string record;
  bool is_list;
};

/// Any word that is not listed here is the name of a record.
FieldType type_named(std::string_view name) {
  static const std::map<std::string_view, FieldType> types{
      {"", FieldType::unknown},      {"fixed", FieldType::fixed},     {"labels", FieldType::labels},
      {"notes", FieldType::notes},   {"amounts", FieldType::amounts}, {"text", FieldType::text},
      {"name", FieldType::name},     {"key", FieldType::key},         {"value", FieldType::value},
      {"amount", FieldType::amount}, {"integer", FieldType::integer}, {"boolean", FieldType::boolean},
      {"flag", FieldType::flag},     {"choice", FieldType::choice},   {"class", FieldType::object_name}};
  const FieldType* type = lookup(types, name);
  return type != nullptr ? *type : FieldType::record;
}

using Records = std::map<std::string, std::map<std::string, Member, std::less<>>, std::less<>>;

Records read_records() {
  Records records;
  for (const Strings& row : catalog::read_table("pod-fields.tsv")) {
    const std::string& record = row[0];
    const Strings names = split(row[1], " ");
    const std::string_view notation = row[2];
    const std::string& sample = row[3];
    const bool is_required = notation.starts_with('!');
    const std::string type(before(notation.substr(is_required ? 1 : 0), "["));
    Field field{type_named(type), is_required, sample.empty() ? Node() : json_node(sample)};
    if (!field.sample && !field.is_scalar()) field.sample = Node::map({}, {});
    for (const std::string& name : names) records[record][name] = {field, type, notation.ends_with("[]")};
  }
  return records;
}

Field entry_of(FieldType map, std::string_view key) {
  if (map == FieldType::labels) return {.type = FieldType::value, .may_be_empty = true};
  if (map != FieldType::amounts) return {.type = FieldType::text, .may_be_empty = true};
  const bool is_in_bytes = contains_any(key, {"memory", "storage"});
  return {.type = FieldType::amount, .sample = text_node(is_in_bytes ? "64Mi" : "1")};
}

/// `rest` leads from a map with keys of the tenant's choice to one of its entries, or into a slot.
Field field_in_map(FieldType map, std::span<const std::string> rest) {
  if (!is_slot(rest[0])) {
    if (rest[0] == dynamic::namespace_name_label) return {FieldType::fixed};
    return rest.size() == 1 ? entry_of(map, rest[0]) : Field{FieldType::fixed};
  }
  if (rest.size() == 1) {
    const Node key = text_node(std::string(fresh_key) + rest[0].substr(1));
    const Node value = text_node(map == FieldType::amounts ? "0" : "probe");
    return {.type = FieldType::slot, .sample = Node().with("key", key).with("value", value)};
  }
  Field part = rest[1] == "key" ? Field{FieldType::key} : entry_of(map, "");
  part.is_required = true;
  return part;
}

bool is_match(const std::string& text, const re2::RE2& pattern) { return re2::RE2::FullMatch(text, pattern); }

}  // namespace

bool Field::accepts(const Node& value) const {
  static const re2::RE2 name("[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?");
  static const re2::RE2 word("[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?");
  const std::string& text = value.text();
  if (type == Type::integer) return value.type() == yaml::Type::number && value.integer() >= 0;
  if (type == Type::boolean) return value.boolean().has_value();
  if (type == Type::flag) return value.boolean() == true;
  if (value.type() != yaml::Type::string) return false;
  if (text.empty()) return may_be_empty;
  switch (type) {
    case Type::name:
    case Type::object_name: return is_match(text, name);
    case Type::key:
      if (!contains(text, "/")) return is_match(text, word);
      return is_match(std::string(before(text, "/")), name) && is_match(std::string(after(text, "/")), word);
    case Type::value: return is_match(text, word);
    case Type::amount: return parse_quantity(text) >= 0.0;
    case Type::choice: return has(sample.texts(), text);
    default: return true;
  }
}

Field field_at(const Path& path) {
  static const Records records = read_records();
  // Whether the namespace's quotas are still there is a field of its own.
  if (path[0] == "quota") return {.type = FieldType::flag, .sample = json_node("true")};
  Field field{.type = FieldType::record, .is_required = true};
  std::string_view record = "pod";
  for (size_t at = 1; at < path.size(); ++at) {
    if (field.is_open_map()) return field_in_map(field.type, std::span(path).subspan(at));
    if (field.type != FieldType::record) return {FieldType::fixed};
    const Member* member = lookup(records.find(record)->second, path[at]);
    if (member == nullptr) return {};
    field = member->field;
    record = member->record;
    if (!member->is_list) continue;
    if (++at == path.size()) return {FieldType::list, field.is_required, Node::list({field.sample}, {})};
    // The first container is the one that a search gives GPUs or privilege.
    field.is_required = path[at - 1] == "containers" && path[at] == "[0]";
  }
  return field;
}

}  // namespace gpulint::kubernetes
