#include "edit/tree_edit.hpp"

#include <functional>

#include "source/format.hpp"
#include "yaml/reader.hpp"

namespace gpulint::edit {
namespace {

using yaml::Node;

void visit_nodes(Lineage& lineage, const std::function<void(const Lineage&)>& visit) {
  visit(lineage);
  for (const Node& child : lineage.back()->children()) {
    lineage.push_back(&child);
    visit_nodes(lineage, visit);
    lineage.pop_back();
  }
}

/// Applies `change` to `target` and its aliases, which are told by their place.
Node with_changed(const Node& tree, const Node& target, const std::function<Node(const Node&)>& change) {
  if (tree.value_span() == target.value_span() && tree.type() == target.type()) return change(tree);
  if (tree.children().empty()) return tree;
  std::vector<Node> children;
  for (const Node& child : tree.children()) children.push_back(with_changed(child, target, change));
  return tree.with_children(std::move(children));
}

class TreeEditor {
 public:
  TreeEditor(const SourceFile& file, const Syntax& syntax, const Node& root)
      : result{{}, root}, file_(file), syntax_(syntax) {}

  /// `rest` is the part of the route that the tree lacks.
  void merge_below(const Lineage& lineage, std::span<const std::string> rest, Node value) {
    for (auto key = rest.rbegin(); key != rest.rend(); ++key) value = Node().with(value.keyed(*key, value.key_span()));
    merge(lineage, value);
  }

  void rename(const Lineage& lineage, const std::string& old, const std::string& key) {
    const Node& entry = *lineage.back();
    // A template or a patch can make a key from a value, and the key of that value is another.
    if (entry.key() != old) throw Refusal("the key is worked out, and is not written there");
    if (parent_in(lineage)[key].exists()) throw Refusal(format("`{}` is there already", key));
    take(syntax_.rename(file_, lineage, key), entry);
    result.change.new_keys.emplace_back(parent_in(lineage).value_span().begin, key);
    expect(parent_in(lineage), [&](const Node& map) { return map.without(entry.key()).with(key, entry); });
  }

  void remove(const Lineage& lineage) {
    if (lineage.size() < 2) throw Refusal(unknown_form);
    const Node& member = *lineage.back();
    take(syntax_.remove(file_, lineage), member);
    expect(parent_in(lineage), [&](const Node& container) {
      std::vector<Node> rest(container.children().begin(), container.children().end());
      std::erase_if(rest, [&](const Node& each) { return each.key_span() == member.key_span(); });
      return container.with_children(std::move(rest));
    });
  }

  TreeChange result;

 private:
  void merge(Lineage lineage, const Node& value) {
    const Node& target = *lineage.back();
    const bool are_collections = (target.is_map() && value.is_map()) || (target.is_list() && value.is_list());
    if (!are_collections) return set(lineage, value);
    std::vector<Node> missing;
    for (const Node& item : value.items()) {
      const auto is_same = [&](const Node& each) { return mean_the_same(each, item); };
      if (!any_of(target.items(), is_same)) missing.push_back(item);
    }
    for (const Node& entry : value.entries()) {
      lineage.push_back(&target[entry.key()]);
      if (lineage.back()->exists()) {
        merge(lineage, entry);
      } else {
        missing.push_back(entry);
      }
      lineage.pop_back();
    }
    if (!missing.empty()) add(lineage, missing);
  }

  void add(const Lineage& lineage, const std::vector<Node>& children) {
    const Node& container = *lineage.back();
    const size_t start = container.value_span().begin;
    take(syntax_.add(file_, lineage, children), container);
    for (const Node& child : container.children()) {
      // One that stands further up is merged in from an anchor, which stays as it is.
      if (child.span().begin >= start) result.change.places.push_back(child.span().begin);
    }
    for (const Node& child : children) {
      if (container.is_map()) result.change.new_keys.emplace_back(start, child.key());
    }
    expect(container, [&](const Node& old) {
      std::vector<Node> all(old.children().begin(), old.children().end());
      append(all, children);
      return old.with_children(std::move(all));
    });
  }

  void set(const Lineage& lineage, const Node& value) {
    const Node& entry = *lineage.back();
    if (mean_the_same(entry, value)) return;
    if (entry.is_placeholder()) throw Refusal("a placeholder stands for the value");
    const bool fits = !entry || (entry.is_scalar() && value.is_scalar());
    if (!fits || lineage.size() < 2 || !parent_in(lineage).is_map()) throw Refusal(unknown_form);
    take(syntax_.set(file_, lineage, value), entry);
    result.change.new_keys.emplace_back(parent_in(lineage).value_span().begin, entry.key());
    expect(parent_in(lineage), [&](const Node& map) { return map.with(value.keyed(entry.key(), entry.key_span())); });
  }

  void take(const Splices& splices, const Node& changed) {
    append(result.change.splices, splices);
    result.change.places.push_back(changed.span().begin);
  }

  void expect(const Node& container, const std::function<Node(const Node&)>& change) {
    result.expected = with_changed(result.expected, container, change);
  }

  const SourceFile& file_;
  const Syntax& syntax_;
};

/// Takes the steps that the tree has, and gives the others.
std::span<const std::string> follow_route(Lineage& lineage, std::span<const std::string> route) {
  for (; !route.empty(); route = route.subspan(1)) {
    const Node& here = *lineage.back();
    if (route[0] == step_up) {
      if (lineage.size() == 1) throw Refusal(unknown_form);
      lineage.pop_back();
    } else if (const std::optional<int64_t> index = parse_integer(route[0]); index && here.is_list()) {
      if (static_cast<size_t>(*index) >= here.items().size()) throw Refusal(unknown_form);
      lineage.push_back(&here.items()[static_cast<size_t>(*index)]);
    } else if (here[route[0]].exists()) {
      lineage.push_back(&here[route[0]]);
    } else {
      break;
    }
  }
  return route;
}

}  // namespace

Lineage entry_at(const Node& root, size_t offset) {
  Lineage found;
  Lineage lineage{&root};
  visit_nodes(lineage, [&](const Lineage& each) {
    if (!found.empty() || each.size() < 2 || !parent_in(each).is_map()) return;
    const Span key = each.back()->key_span();
    if (key.begin <= offset && offset < key.end) found = each;
  });
  return found;
}

Lineage scalar_before(const Node& root, size_t offset) {
  Lineage found;
  Lineage lineage{&root};
  visit_nodes(lineage, [&](const Lineage& each) {
    const size_t start = each.back()->value_span().begin;
    if (!each.back()->is_scalar() || start > offset) return;
    if (found.empty() || start > found.back()->value_span().begin) found = each;
  });
  return found;
}

Node with_replaced(const Node& tree, const Node& old, const Node& value) {
  return with_changed(tree, old, [&](const Node& each) { return value.keyed(each.key(), each.key_span()); });
}

bool mean_the_same(const Node& left, const Node& right) {
  if (left.type() != right.type() || left.children().size() != right.children().size()) return false;
  for (size_t i = 0; i < left.children().size(); ++i) {
    const Node& child = left.children()[i];
    const bool is_in_line = left.is_list() || right.children()[i].key() == child.key();
    if (!mean_the_same(child, is_in_line ? right.children()[i] : right[child.key()])) return false;
  }
  if (left.type() == yaml::Type::boolean) return left.boolean() == right.boolean();
  return left.text() == right.text();
}

TreeChange change_tree(const SourceFile& file, const Syntax& syntax, const Lineage& start, const Edit& edit) {
  TreeEditor editor(file, syntax, *start[0]);
  Lineage target = start;
  const std::span<const std::string> missing = follow_route(target, edit.route);
  if (edit.action == Edit::Action::merge) {
    const Excerpt text(edit.value, nullptr, {{0, 0}});
    editor.merge_below(target, missing, yaml::parse(text, {.text = edit.value}).root);
  } else if (edit.action == Edit::Action::move) {
    const Node& entry = *start.back();
    if (missing.empty() && (*target.back())[entry.key()].exists()) {
      throw Refusal(format("`{}` is set in the right place too", entry.key()));
    }
    editor.remove(start);
    editor.merge_below(target, missing, Node::map({entry}, {}));
  } else if (!missing.empty() || target.size() < 2) {
    throw Refusal(unknown_form);
  } else if (edit.action == Edit::Action::rename) {
    editor.rename(target, edit.old, edit.value);
  } else {
    editor.remove(target);
  }
  put_in_order(editor.result.change.splices);
  return std::move(editor.result);
}

}  // namespace gpulint::edit
