// Reads the values of gpulint's own files strictly: what is wrong is a problem, with the nearest valid spelling.
#pragma once

#include "policy/policy.hpp"
#include "yaml/node.hpp"

namespace gpulint {

class Fields {
 public:
  explicit Fields(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void refuse(Span span, std::string message) const { diagnostics_.problem(Unread::invalid, span, std::move(message)); }
  void refuse(const yaml::Node& node, std::string message) const { refuse(node.span(), std::move(message)); }
  /// Whether the node's text is one of the choices. An absent node is not, and is no problem.
  bool is_choice(const yaml::Node& node, std::string_view what, const Strings& choices) const;
  bool is_choice(std::string_view word, Span span, std::string_view what, const Strings& choices) const;
  /// Checks that the node is a map with only these keys.
  void expect_keys(const yaml::Node& node, const Strings& keys) const;

  std::span<const yaml::Node> entries(const yaml::Node& node) const;
  /// A list's items; a single value counts as a list of one.
  std::span<const yaml::Node> items(const yaml::Node& node) const;
  std::string text(const yaml::Node& node) const;
  Strings texts(const yaml::Node& node) const;
  Patterns patterns(const yaml::Node& node) const;
  std::optional<bool> boolean(const yaml::Node& node) const;
  std::optional<int64_t> count(const yaml::Node& node) const;

  template <typename Term>
  Located<std::optional<Term>> term(const yaml::Node& node, std::string_view what) const {
    if (!is_choice(node, what, all_names<Term>())) return {};
    return {term_named<Term>(node.text()), node.span()};
  }

 private:
  Diagnostics& diagnostics_;
};

}  // namespace gpulint
