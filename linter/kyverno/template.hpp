// A part of a policy in which `{{ }}` is filled in, parsed once.
#pragma once

#include "kyverno/jmespath.hpp"

namespace gpulint::kyverno {

/// A string, as a row of literal pieces and variables.
class Text {
 public:
  Text() = default;
  explicit Text(std::string_view text);
  /// All of it is one expression, as in `jmesPath` and `list`.
  static Text expression(std::string_view text);

  bool is_constant() const { return constant_.exists(); }
  /// A variable that stands alone keeps its type. One that is absent is an error.
  Value fill(const Names& names) const;
  /// For an expression: its value among the variables or, if that is given, in `document`. It may be absent.
  Value ask(const Names& names, const Value* document = nullptr) const;

 private:
  struct Parsed;

  void read(std::string_view& rest, int depth);
  void become_expression();
  Value joined(const Names& names) const;

  /// Set if it has no variable, and unknown if it cannot be read.
  Value constant_;
  std::vector<Text> pieces_;
  /// Set if it is an expression, whose text is that of the pieces.
  std::shared_ptr<Parsed> parsed_;
};

/// What a key such as `=(hostPath)` is wrapped in.
enum class Anchor : uint8_t { condition, global, equality, negation, existence, addition, none };

constexpr unsigned bit_of(Anchor anchor) { return 1U << static_cast<unsigned>(anchor); }

struct Template {
  Template() = default;
  explicit Template(const yaml::Node& tree);

  explicit operator bool() const { return static_cast<bool>(node); }
  /// Whether it, or a key below it, has this anchor.
  bool uses(Anchor wanted) const { return (anchors & bit_of(wanted)) != 0; }
  /// Whether it, or a key below it, has an anchor that tests the resource.
  bool has_tests() const { return (anchors & ~(bit_of(Anchor::addition) | bit_of(Anchor::none))) != 0; }
  bool has_conditions() const { return uses(Anchor::condition) || uses(Anchor::global); }
  /// It rests on all that its variables rest on, since an error in one is an error of all.
  Value fill(const Names& names) const;
  /// The key, as a constant.
  Value name(const Names& names) const;

  yaml::Node node;
  Anchor anchor = Anchor::none;
  Text key;
  Text text;
  std::vector<Template> children;
  /// Set if there is no variable in it.
  Value constant;
  /// The bit of its own anchor, and of each below it.
  unsigned anchors = 0;
};

}  // namespace gpulint::kyverno
