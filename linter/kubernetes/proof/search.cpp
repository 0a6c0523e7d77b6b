// Any attempt that gets through must differ from a refused one in some literal of its block. So the search turns each
// literal round in turn, and holds those that it has already turned as they were; no two branches overlap. What it
// holds are its constraints. A branch that fails reports the constraints that it failed for, its conflict. If the last
// turn is not among them, the other branches would fail alike, and are passed over. That keeps policies which have
// nothing to do with the goal from multiplying the work.
#include "kubernetes/proof/search.hpp"

#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/proof/values.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

constexpr size_t most_trials = 2000;
constexpr size_t few_trials = 40;
constexpr size_t deepest_search = 120;

struct Branch : SearchResult {
  /// Numbers of constraints.
  std::set<size_t> conflict{};

  void absorb(Branch other) {
    conflict.merge(other.conflict);
    for (const Evidence& each : other.refusals) cite(refusals, each);
    if (!gap) gap = std::move(other.gap);
    rests_on.add(other.rests_on);
  }
};

bool is_of_placement(const Literal& literal) {
  return literal.path.size() < 3 || literal.path[0] == "namespace" || literal.path[0] == "params" ||
         has(placement_fields, literal.path[2]);
}

Gap gap_in(const Block& block) {
  const Span span = block.cause.span;
  if (block.is_unknown && block.cause) return {Doubt::unread_policy, block.cause, block.step};
  const std::string title = block.step != nullptr ? block.step->description.title : "admission";
  return {Doubt::unsettled_search, {span, format("the search could not try all that {} tests", title)}, block.step};
}

/// The branch that ends where no value bears out the constraint `number`.
Branch dead_end(const Rewrite& failed, size_t number, const Block& block) {
  Branch branch;
  branch.conflict = failed.conflict;
  branch.conflict.insert(number);
  if (!failed.is_exhaustive) branch.gap = gap_in(block);
  return branch;
}

/// Notes, in a branch that gets through, the refusal that it got round by turning this literal.
void note_way_round(const Block& block, const Literal& turned, Branch& branch) {
  const bool guards_placement =
      block.rests_on.scheduling || block.step == nullptr || any_of(block.literals, is_of_placement);
  if (!guards_placement) return;
  cite(branch.refusals, block.cause);
  if (block.cause && !is_of_placement(turned)) branch.is_exempted = true;
}

/// Whether the literal is about an item or a slot that some place has looked for past the end of its collection.
bool is_sought_item(const Literal& literal) {
  return literal.kind == Literal::Kind::presence && literal.site != nullptr;
}

bool are_siblings(const Path& one, const Path& other) {
  return std::equal(one.begin(), one.end() - 1, other.begin(), other.end() - 1);
}

class Search {
 public:
  Search(Setting& setting, const Goal& goal, const Route& route, size_t bound)
      : setting_(setting), goal_(goal), route_(route), bound_(bound) {}

  Branch run() { return run_from(first_attempt(setting_, goal_, route_)); }

  Branch run_from(const Node& attempt) {
    constraints_ = first_constraints(goal_, route_, attempt);
    while (true) {
      const std::map<std::string, size_t> fixed_places = setting_.fixed_places;
      Branch branch = explore(attempt, {}, 0);
      // If not, lists were kept shorter than they may need to be.
      if (branch.attempt || fixed_places == setting_.fixed_places) return branch;
    }
  }

  bool has_passed_bound() const { return trials_ > bound_; }

 private:
  /// `tried` are the values that have failed to turn an opaque test round.
  Branch explore(const Node& attempt, Strings tried, size_t depth) {
    if (++trials_ > bound_ || depth > deepest_search) {
      Branch branch;
      branch.gap = {Doubt::unsettled_search, {{}, "the search for a way past admission reached its bound"}, nullptr};
      return branch;
    }
    TrialResult trial = try_attempt(setting_, goal_, route_, attempt);
    if (!trial.block) return {{.attempt = attempt, .trial = std::move(trial)}};
    const Block& block = *trial.block;
    ask_first(block.step);
    for (const Literal& literal : block.literals) {
      const std::optional<size_t> number = constraint_about(literal);
      if (!number || constraints_[*number].truth == literal.truth || pin_of(literal)) continue;
      tried.push_back(field_of(attempt, literal.path).text());
      return repair(attempt, *number, block, std::move(tried), depth);
    }
    const size_t held = constraints_.size();
    const size_t claimed = claims_.size();
    for (const Literal& literal : block.literals) claim_spare_item(attempt, literal);
    Branch branch = turn_each(attempt, block, depth);
    constraints_.resize(held);
    claims_.resize(claimed);
    return branch;
  }

  /// An opaque test has come out otherwise than a constraint says, so another value is tried.
  Branch repair(const Node& attempt, size_t number, const Block& block, Strings tried, size_t depth) {
    const Rewrite next = rewrite(attempt, constraints_[number], constraints_, tried, vocabulary());
    if (next.attempt) return explore(next.attempt, std::move(tried), depth + 1);
    return dead_end(next, number, block);
  }

  /// Turns each literal that is still free, the last first. It ends early with an attempt that gets through, or with a
  /// failure that rests on none of these turns. Otherwise the branches' conflicts add up to that of the whole.
  Branch turn_each(const Node& attempt, const Block& block, size_t depth) {
    const size_t held = constraints_.size();
    Branch all{{.rests_on = block.rests_on}};
    cite(all.refusals, block.cause);
    if (block.is_unknown) all.gap = gap_in(block);
    for (auto literal = block.literals.rbegin(); literal != block.literals.rend(); ++literal) {
      if (is_settled(attempt, *literal, all.conflict)) continue;
      const size_t number = constraints_.size();
      Branch branch = turn(attempt, *literal, block, depth);
      if (branch.attempt) {
        note_way_round(block, *literal, branch);
        return branch;
      }
      const bool rests_on_a_turn = !branch.conflict.empty() && *branch.conflict.rbegin() >= held;
      if (has_passed_bound() || !rests_on_a_turn) return branch;
      branch.conflict.erase(branch.conflict.lower_bound(held), branch.conflict.end());
      all.absorb(std::move(branch));
      constraints_.resize(number);
      constraints_.push_back(*literal);
    }
    all.conflict.erase(all.conflict.lower_bound(held), all.conflict.end());
    return all;
  }

  /// Adds the opposite of the literal as a constraint, and searches under it.
  Branch turn(const Node& attempt, const Literal& literal, const Block& block, size_t depth) {
    Literal opposite = literal;
    opposite.truth = !literal.truth;
    const Strings tried{field_of(attempt, literal.path).text()};
    const Rewrite next = rewrite(attempt, opposite, constraints_, tried, vocabulary());
    constraints_.push_back(std::move(opposite));
    if (!next.attempt) return dead_end(next, constraints_.size() - 1, block);
    return explore(next.attempt, literal.kind == Literal::Kind::opaque ? tried : Strings(), depth + 1);
  }

  /// A list starts with one item that no place has asked for. The first that looks for more is given that one.
  void claim_spare_item(const Node& attempt, const Literal& literal) {
    if (!is_sought_item(literal) || !is_item(literal.path.back())) return;
    Literal first{.path = literal.path, .site = literal.site};
    first.path.back() = "[0]";
    if (!field_of(attempt, first.path) || field_at(first.path).is_required) return;
    const auto owns_it = [&](const Literal& each) { return each.is_about(first) && each.site != nullptr; };
    if (any_of(constraints_, owns_it) || any_of(claims_, owns_it)) return;
    claims_.push_back(std::move(first));
  }

  /// Whether the literal cannot be turned, because of constraints, which join `conflict`. A place that looks for more
  /// items needs only so many: if any longer list would satisfy it, one would whose extra items are just those. Where
  /// policies tell some positions apart, its items may have to come after them.
  bool is_settled(const Node& attempt, const Literal& literal, std::set<size_t>& conflict) const {
    std::optional<size_t> settling = pin_of(literal);
    if (!settling) settling = constraint_about(literal);
    if (settling) {
      conflict.insert(*settling);
      return true;
    }
    if (!is_sought_item(literal)) return false;
    const auto is_own = [&](const Literal& each) {
      return each.kind == Literal::Kind::presence && each.truth && each.site == literal.site &&
             are_siblings(each.path, literal.path) && field_of(attempt, each.path);
    };
    std::set<size_t> own;
    for (size_t number = 0; number < constraints_.size(); ++number) {
      if (is_own(constraints_[number])) own.insert(number);
    }
    const std::string& list = literal.path[literal.path.size() - 2];
    const size_t* fixed_places = lookup(setting_.fixed_places, list);
    const size_t needed = literal.room + (fixed_places != nullptr ? *fixed_places : 0);
    const size_t given = own.size() + (any_of(claims_, is_own) ? 1 : 0);
    if (given < needed) return false;
    conflict.merge(own);
    return true;
  }

  Vocabulary vocabulary() const {
    Vocabulary words{setting_.platform.inventory(), {}};
    for (const std::string& key : setting_.node_tests.labels) {
      if (const LabelValues* label = lookup(goal_.nodes->labels, key)) append(words.hints, label->values);
    }
    for (const Taint& taint : goal_.nodes->known_taints()) add_once(words.hints, taint.value);
    return words;
  }

  std::optional<size_t> constraint_where(const std::function<bool(const Literal&)>& accept) const {
    const auto found = std::find_if(constraints_.begin(), constraints_.end(), accept);
    if (found == constraints_.end()) return std::nullopt;
    return static_cast<size_t>(found - constraints_.begin());
  }

  std::optional<size_t> constraint_about(const Literal& literal) const {
    return constraint_where([&](const Literal& each) { return each.is_about(literal); });
  }

  /// The constraint that gives the literal's field its one value.
  std::optional<size_t> pin_of(const Literal& literal) const {
    return constraint_where([&](const Literal& each) {
      return each.kind == Literal::Kind::equality && each.truth && each.path == literal.path;
    });
  }

  void ask_first(const dynamic::Step* step) {
    std::vector<const dynamic::Step*>& steps = setting_.steps;
    const auto place = std::find(steps.begin(), steps.end(), step);
    if (place != steps.end() && !is_mutating(*step)) std::rotate(steps.begin(), place, place + 1);
  }

  Setting& setting_;
  const Goal& goal_;
  const Route& route_;
  size_t bound_;
  Literals constraints_;
  /// The spare items that places have been given.
  Literals claims_;
  size_t trials_ = 0;
};

}  // namespace

void cite(std::vector<Evidence>& lines, const Evidence& line) {
  if (line && !any_of(lines, [&](const Evidence& each) { return each.span == line.span; })) lines.push_back(line);
}

SearchResult search_near(Setting& setting, const Goal& goal, const Route& route, const Node& start) {
  return Search(setting, goal, route, few_trials).run_from(start);
}

/// The ways to fail several taints multiply. So if a short search settles nothing, each taint is tried by itself: nodes
/// with one that cannot be passed are closed.
SearchResult search(Setting& setting, const Goal& goal, const Route& route) {
  const std::span<const Taint> taints = goal.nodes->known_taints();
  if (taints.size() > 1) {
    Search short_search(setting, goal, route, few_trials);
    SearchResult result = short_search.run();
    if (!short_search.has_passed_bound()) return result;
    for (const Taint& taint : taints) {
      Goal easier = goal;
      easier.only_taint = &taint;
      result = Search(setting, easier, route, most_trials).run();
      if (!result.attempt && !result.gap) return result;
    }
  }
  return Search(setting, goal, route, most_trials).run();
}

}  // namespace gpulint::kubernetes
