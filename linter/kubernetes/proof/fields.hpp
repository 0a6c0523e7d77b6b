// What a tenant can write in each field of a request, from rules/data/pod-fields.tsv.
#pragma once

#include "cel/trail.hpp"
#include "kubernetes/trees.hpp"

namespace gpulint::kubernetes {

using Path = cel::Path;

struct Field {
  enum class Type : uint8_t {
    /// It is not in the table.
    unknown,
    fixed,
    // Collections. `labels` and the two after it are maps with keys of the tenant's choice.
    record,
    list,
    labels,
    notes,
    amounts,
    /// An entry of such a map whose key may still change: `{key, value}` under the name `+0`, `+1` and so on.
    slot,
    // Scalars.
    text,
    name,
    key,
    value,
    amount,
    integer,
    boolean,
    flag,
    choice,
    object_name,
  };

  Type type = Type::unknown;
  bool is_required = false;
  /// A value of this field to start from. For a choice, the list of all.
  yaml::Node sample{};
  /// It is an entry of a map, where the empty string is a value like any other.
  bool may_be_empty = false;

  bool is_scalar() const { return type >= Type::text; }
  bool is_open_map() const { return type >= Type::labels && type <= Type::amounts; }
  /// Whether the API server would store this scalar there.
  bool accepts(const yaml::Node& value) const;
};

/// The path's first step names the request, and is passed over.
Field field_at(const Path& path);

/// How the key of a new slot starts.
constexpr std::string_view fresh_key = "example.com/probe";

inline bool is_item(std::string_view step) { return step.starts_with('['); }
inline size_t index_in(std::string_view item) {
  return static_cast<size_t>(parse_integer(item.substr(1, item.size() - 2)).value_or(0));
}
inline bool is_slot(std::string_view step) { return step.starts_with('+'); }

}  // namespace gpulint::kubernetes
