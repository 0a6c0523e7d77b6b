#include "kubernetes/proof/literal.hpp"

#include <re2/re2.h>

#include "cel/reads.hpp"
#include "source/format.hpp"
#include "source/glob.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;
using ReadKind = cel::Read::Kind;

/// A list is made at most this long for a test of its size.
constexpr size_t longest_list = 8;

bool passes_test(const std::string& operation, const std::string& text, const std::string& operand) {
  if (operation == "startsWith") return text.starts_with(operand);
  if (operation == "endsWith") return text.ends_with(operand);
  if (operation == "contains") return contains(text, operand);
  if (operation == "glob") return glob_match(replace_all(operand, "*", "**"), text);
  thread_local std::map<std::string, std::unique_ptr<re2::RE2>> patterns;
  std::unique_ptr<re2::RE2>& pattern = patterns[operand];
  if (!pattern) pattern = std::make_unique<re2::RE2>(operand, re2::RE2::Quiet);
  return re2::RE2::PartialMatch(text, *pattern);
}

/// Most operands are plain strings, which need no parser.
Node operand_of(const std::string& json) {
  if (json.empty()) return {};
  if (json.front() != '"') return Node::scalar(json, {}, yaml::Style::plain);
  if (!contains(json, "\\")) return text_node(json.substr(1, json.size() - 2));
  return json_node("{\"a\": " + json + "}")["a"];
}

/// Follows a read through the attempt. The read names places in the request as it was sent, where holes are closed up
/// and slots have their keys.
class ReadWalk {
 public:
  ReadWalk(const Node& attempt, const Path& root, const cel::Read& read, Literals& literals)
      : read_(read), literals_(literals), path_(root), node_(&field_of(attempt, root)) {}

  void run() {
    for (size_t at = 1; at < read_.path.size(); ++at) {
      const bool is_key = read_.is_of_key && at + 1 == read_.path.size();
      const std::string& step = read_.path[at];
      const bool goes_on = is_item(step) ? enter_item(step) : enter_entry(step, is_key);
      if (!goes_on) return;
    }
    if (read_.kind == ReadKind::presence) {
      add({.path = path_, .truth = !!*node_});
    } else if (read_.kind == ReadKind::end) {
      add_end(1);
    } else if (node_->is_scalar()) {
      add_value_test();
    } else if (*node_ && read_.operation == "size") {
      const auto size = static_cast<size_t>(std::max<int64_t>(0, parse_integer(read_.operand).value_or(0)));
      add_end(std::min(size, longest_list) + 1);
    }
  }

 private:
  /// The server drops an empty list, so a list is there just if its first item is.
  void add(Literal literal) {
    if (literal.kind == Literal::Kind::presence && literal.truth && literal.path.back() == "[0]") {
      literal.path.pop_back();
    }
    const Field field = field_at(literal.path);
    if (field.type == Field::Type::fixed || (literal.kind == Literal::Kind::presence && field.is_required)) return;
    Literal* known = first_where(literals_, [&](const Literal& each) { return each.is_about(literal); });
    if (known == nullptr) {
      literals_.push_back(std::move(literal));
      return;
    }
    if (literal.site == nullptr) return;
    if (known->site == nullptr) known->site = literal.site;
    // Two places that look for more items may each need their own.
    known->room = known->site == literal.site ? std::max(known->room, literal.room) : known->room + literal.room;
  }

  void add_value_test() {
    Literal literal = literal_of_test(read_);
    literal.path = path_;
    if (literal.kind == Literal::Kind::test && literal.is_true_of(*node_) != read_.outcome) {
      literal.kind = Literal::Kind::opaque;
      literal.site = read_.site;
    }
    literal.truth = literal.kind == Literal::Kind::opaque ? read_.outcome : literal.is_true_of(*node_);
    add(std::move(literal));
  }

  /// That each hole is one, and that the next item or slot is not there.
  void add_end(size_t room) {
    const Field field = field_at(path_);
    if (field.type != Field::Type::list && !field.is_open_map()) {
      // What the keys of a record are is beyond the search.
      if (field.type != Field::Type::fixed && *node_) {
        add({.path = cel::below(path_, "<any other field>"), .truth = false});
      }
      return;
    }
    size_t count = 0;
    for (const Node& child : node_->children()) {
      if (node_->is_map() && !is_slot(child.key())) continue;
      if (!child) {
        const Path hole = node_->is_map() ? cel::below(path_, child.key()) : cel::below(path_, count);
        add({.path = hole, .truth = false});
      }
      ++count;
    }
    const Path next = field.is_open_map() ? cel::below(path_, format("+{}", count)) : cel::below(path_, count);
    add({.path = next, .site = read_.site != nullptr ? read_.site : &longest_list, .truth = false, .room = room});
  }

  /// False if the tenant wrote no such item: admission has added it, or it is not there.
  bool enter_item(const std::string& step) {
    size_t wanted = index_in(step);
    for (size_t index = 0; index < node_->items().size(); ++index) {
      if (!node_->items()[index] || wanted-- > 0) continue;
      path_ = cel::below(std::move(path_), index);
      node_ = &node_->items()[index];
      return true;
    }
    return false;
  }

  /// A policy that compares the keys of a record with a word asks whether that field is there.
  void add_sought_field() {
    if (field_at(path_).type != Field::Type::record) return;
    const std::string name = operand_of(read_.operand).text();
    const Path sought = cel::below(path_, name);
    if (field_at(sought).type != Field::Type::unknown) add({.path = sought, .truth = !!(*node_)[name]});
  }

  /// False if the read is about a key that is settled by being there.
  bool enter_entry(const std::string& key, bool is_key) {
    for (const Node& slot : node_->entries()) {
      if (!is_slot(slot.key()) || !slot || (*node_)[key]) continue;
      const Path place = cel::below(path_, slot.key());
      const bool is_it = slot["key"].text() == key;
      // No policy names a slot's own fresh key, so it was met by going through the map.
      if (!is_it || !key.starts_with(fresh_key)) {
        add({.kind = Literal::Kind::equality,
             .path = cel::below(place, "key"),
             .operand = text_node(key),
             .truth = is_it});
      }
      if (!is_it) continue;
      add({.path = place});
      path_ = cel::below(place, is_key ? "key" : "value");
      node_ = &slot[is_key ? "key" : "value"];
      return true;
    }
    if (is_key && read_.kind == ReadKind::equality) add_sought_field();
    path_.push_back(key);
    node_ = &(*node_)[key];
    return !is_key || read_.kind == ReadKind::presence;
  }

  const cel::Read& read_;
  Literals& literals_;
  Path path_;
  const Node* node_;
};

}  // namespace

bool Literal::is_about(const Literal& other) const {
  if (kind != other.kind || path != other.path) return false;
  if (kind == Kind::presence) return true;
  return operand.text() == other.operand.text() && operand.type() == other.operand.type() &&
         operation == other.operation && site == other.site;
}

bool Literal::is_true_of(const Node& value) const {
  if (kind == Kind::presence) return !!value;
  if (!value.is_scalar()) return false;
  if (kind == Kind::test) return passes_test(operation, value.text(), operand.text());
  if (value.type() != operand.type()) return false;
  return value.type() == yaml::Type::number ? value.number() == operand.number() : value.text() == operand.text();
}

Literal literal_of_test(const cel::Read& read) {
  Literal literal{.kind = Literal::Kind::equality, .operand = operand_of(read.operand)};
  if (read.kind != ReadKind::test) return literal;
  const bool is_plain =
      literal.operand && is_one_of(read.operation, {"startsWith", "endsWith", "contains", "matches", "glob"});
  literal.kind = is_plain ? Literal::Kind::test : Literal::Kind::opaque;
  literal.operation = read.operation;
  literal.site = is_plain ? nullptr : read.site;
  return literal;
}

void add_literals(const Node& attempt, const Path& root, const cel::Read& read, Literals& literals) {
  ReadWalk(attempt, root, read, literals).run();
}

}  // namespace gpulint::kubernetes
