#include "kyverno/pattern.hpp"

#include "kyverno/scalars.hpp"

namespace gpulint::kyverno {
namespace {

Outcome outcome_of(const Value& fits, const Template& pattern) {
  return {holds(fits) ? Status::pass : Status::fail, fits.trail(), pattern.node.span()};
}

bool is_checked_first(const Template& entry) { return entry.anchor < Anchor::addition; }

/// Kyverno's order: anchors by their spelling, then keys with anchors below them backwards, then the rest.
std::vector<const Template*> in_checking_order(const Template& map) {
  const auto rank = [](const Template* entry) {
    if (is_checked_first(*entry)) return 0;
    return entry->has_tests() ? 1 : 2;
  };
  std::vector<const Template*> entries;
  for (const Template& entry : map.children) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(), [&](const Template* left, const Template* right) {
    if (rank(left) != rank(right)) return rank(left) < rank(right);
    return rank(left) == 1 ? left->node.key() > right->node.key() : left->node.key() < right->node.key();
  });
  return entries;
}

/// Walks a pattern and a resource together.
///
/// A failure rests on the field that fails, and not on its neighbours that passed: had they failed, the whole would
/// have failed too. The exception is a neighbour with a condition in it, which could have had the rest skipped.
class PatternWalk {
 public:
  PatternWalk(const Template& pattern, Scope& scope)
      : scope_(scope),
        keeps_all_(!scope.errors_refuse && (pattern.uses(Anchor::condition) || pattern.uses(Anchor::existence))) {}

  /// Kyverno calls a failure an error if some `()` or `^()` anchor never found its key.
  Outcome whole(const Value& resource, const Template& pattern) {
    Outcome outcome = element(resource, pattern, Place::other);
    const bool lacks_key = any_of(anchor_keys_, [](const auto& key) { return !key.second; });
    if (outcome.status == Status::fail && lacks_key && !is_negation_) {
      outcome.status = Status::error;
      outcome.problem = "the pattern fails, and a key of one of its anchors is not there";
    }
    return outcome;
  }

 private:
  /// Under `labels` and `annotations`, which are the tags, a key can have wildcards.
  enum class Place : uint8_t { other, metadata, tags };

  Outcome element(const Value& value, const Template& pattern, Place place) {
    scope_.place = pattern.node.span();
    is_negation_ = false;
    if (!pattern.node.is_map() && !pattern.node.is_list()) return scalar(known(value), pattern);
    const bool has_shape = known(value).is(pattern.node.is_map() ? Type::map : Type::list);
    if (!has_shape || (pattern.node.is_list() && pattern.children.empty())) {
      return outcome_of(truth(false, value.trail()), pattern);
    }
    if (pattern.node.is_map()) return map(value, pattern, place);
    const Template& first = pattern.children[0];
    if (first.node.is_list()) throw NotUnderstood("gpulint does not match a list of lists");
    return first.node.is_map() ? list_of_maps(value, first) : scalar(value, first);
  }

  Outcome scalar(const Value& value, const Template& pattern) const {
    const Value wanted = pattern.fill(scope_.names);
    const auto fits = [&](const Value& each) { return fits_scalar(each, wanted, &pattern); };
    if (!value.is(Type::list)) return outcome_of(fits(value), pattern);
    return outcome_of(every(known_items(value), fits, value.extent(&pattern)), pattern);
  }

  Outcome list_of_maps(const Value& list, const Template& pattern) {
    Trail all;
    bool is_skipped = list.count() > 0;
    for (const Value& item : list.items()) {
      const Outcome outcome = element(item, pattern, Place::other);
      if (outcome.is_bad()) return keeps_all_ ? outcome.resting_on(all) : outcome;
      all |= outcome.trail;
      is_skipped = is_skipped && outcome.status == Status::skip;
    }
    return {is_skipped ? Status::skip : Status::pass, all | list.extent(&pattern)};
  }

  Trail note_anchor_keys(const Value& value, const Template& pattern) {
    Trail trail;
    for (const Template& entry : pattern.children) {
      if (entry.anchor != Anchor::condition && entry.anchor != Anchor::existence) continue;
      const Value found = value.select(entry.name(scope_.names).text());
      anchor_keys_[entry.node.key()] |= found.exists();
      trail |= found.trail();
    }
    return trail;
  }

  /// A condition that is not met skips the map. A skip from below another anchor does so only if no anchor passes.
  Outcome map(const Value& value, const Template& pattern, Place place) {
    Trail all = value.trail() | note_anchor_keys(value, pattern);
    Trail conditions;
    bool has_skip = false;
    bool has_pass = false;
    for (const Template* entry : in_checking_order(pattern)) {
      if (!is_checked_first(*entry) && has_skip && !has_pass) break;
      const Outcome outcome = place == Place::tags ? tag(value, *entry) : field(value, *entry, place);
      if (outcome.is_bad()) return outcome.resting_on(keeps_all_ ? all : conditions);
      all |= outcome.trail;
      if (entry->has_conditions()) conditions |= outcome.trail;
      if (outcome.status == Status::skip && entry->anchor != Anchor::equality) return {Status::skip, all};
      has_skip = has_skip || outcome.status == Status::skip;
      has_pass = has_pass || outcome.status == Status::pass;
    }
    return {has_skip && !has_pass ? Status::skip : Status::pass, all};
  }

  Outcome field(const Value& holder, const Template& entry, Place place) {
    if (entry.anchor == Anchor::addition) throw NotUnderstood("`+()` has no meaning in a pattern");
    const Value name = entry.name(scope_.names);
    Place inner = name.text() == "metadata" ? Place::metadata : Place::other;
    if (place == Place::metadata && is_one_of(name.text(), {"labels", "annotations"})) inner = Place::tags;
    return anchored(holder.select(name.text()).resting_on(name.trail()), entry, inner);
  }

  /// Kyverno drops a tag's pattern that is no string. Of several keys that fit a wildcard, it takes one at random.
  Outcome tag(const Value& tags, const Template& entry) {
    const Value wanted = entry.fill(scope_.names);
    if (!wanted.is(Type::string)) return {Status::pass, wanted.trail()};
    const Value name = entry.name(scope_.names);
    if (!has_wildcard(name.text())) return field(tags, entry, Place::tags);
    Trail trail = tags.extent(&entry);
    std::optional<Outcome> outcome;
    for (const Value& key : tags.keys()) {
      const Value fits = matches_wildcard(key, name, &entry);
      trail |= fits.trail();
      if (!holds(fits)) continue;
      const Outcome own = anchored(tags.select(key.text()), entry, Place::other);
      if (outcome && outcome->status != own.status) throw NotUnderstood("Kyverno checks one of several keys at random");
      trail |= own.trail;
      outcome = own;
    }
    if (outcome && entry.anchor == Anchor::condition) anchor_keys_[entry.node.key()] = true;
    return (outcome ? *outcome : anchored({}, entry, Place::other)).resting_on(trail);
  }

  Outcome anchored(const Value& value, const Template& entry, Place place) {
    is_negation_ = entry.anchor == Anchor::negation;
    if (is_negation_) return outcome_of(truth(!value.exists(), value.trail()), entry);
    if (entry.anchor == Anchor::none) {
      const Value wanted = entry.node.is_scalar() ? cel::frozen(entry.fill(scope_.names), &entry) : Value();
      if (wanted.text() == "*") return outcome_of(truth(!is_nothing(value), value.trail() | wanted.trail()), entry);
      return element(value, entry, place);
    }
    if (!value.exists()) return {entry.anchor == Anchor::condition ? Status::skip : Status::pass, value.trail()};
    if (entry.anchor == Anchor::existence) return existence(known(value), entry);
    Outcome outcome = element(value, entry, place);
    if (outcome.is_bad() && entry.anchor != Anchor::equality) outcome.status = Status::skip;
    return outcome;
  }

  Outcome existence(const Value& list, const Template& entry) {
    const auto is_map = [](const Template& each) { return each.node.is_map(); };
    if (!list.is(Type::list) || !entry.node.is_list() || !all_of(entry.children, is_map)) {
      return outcome_of(truth(false, list.trail()), entry);
    }
    Trail all;
    const auto is_met = [&](const Template& wanted) {
      const auto fits = [&](const Value& item) {
        const Outcome outcome = element(item, wanted, Place::other);
        all |= outcome.trail;
        return truth(outcome.status == Status::pass, outcome.trail);
      };
      return some(list.items(), fits, list.extent(&entry));
    };
    const Outcome outcome = outcome_of(every(entry.children, is_met, list.trail()), entry);
    is_negation_ = false;
    return keeps_all_ ? outcome.resting_on(all) : outcome;
  }

  Scope& scope_;
  /// Whether it fails or errs matters, and that depends on all that the walk has seen.
  bool keeps_all_;
  bool is_negation_ = false;
  std::map<std::string_view, bool> anchor_keys_;
};

}  // namespace

Outcome match_pattern(const Value& resource, const Template& pattern, Scope& scope) {
  return PatternWalk(pattern, scope).whole(resource, pattern);
}

}  // namespace gpulint::kyverno
