#include "policy/fields.hpp"

#include "source/spelling.hpp"

namespace gpulint {
namespace {

std::string subject(const yaml::Node& node) { return node.key().empty() ? "this" : "`" + node.key() + "`"; }

}  // namespace

bool Fields::is_choice(const yaml::Node& node, std::string_view what, const Strings& choices) const {
  return node.exists() && is_choice(node.text(), node.span(), what, choices);
}

bool Fields::is_choice(std::string_view word, Span span, std::string_view what, const Strings& choices) const {
  if (has(choices, word)) return true;
  constexpr size_t few = 7;
  std::string message = format("unknown {} `{}`", what, word);
  if (!choices.empty()) message += format("; did you mean `{}`?", nearest(word, choices));
  if (choices.size() > 1 && choices.size() <= few) message += format(" (one of {})", join(choices, ", "));
  refuse(span, message);
  return false;
}

void Fields::expect_keys(const yaml::Node& node, const Strings& keys) const {
  for (const yaml::Node& entry : entries(node)) is_choice(entry.key(), entry.key_span(), "key", keys);
}

std::span<const yaml::Node> Fields::entries(const yaml::Node& node) const {
  if (node && !node.is_map()) refuse(node, subject(node) + " must be a map of keys and values");
  return node.entries();
}

std::span<const yaml::Node> Fields::items(const yaml::Node& node) const {
  if (node.is_map()) refuse(node, subject(node) + " must be a list");
  return node.is_scalar() ? std::span(&node, 1) : node.items();
}

std::string Fields::text(const yaml::Node& node) const {
  if (node && !node.is_scalar()) refuse(node, subject(node) + " must be a single value");
  return node.text();
}

Strings Fields::texts(const yaml::Node& node) const {
  Strings all;
  for (const yaml::Node& item : items(node)) {
    if (std::string value = text(item); !value.empty()) all.push_back(std::move(value));
  }
  return all;
}

Patterns Fields::patterns(const yaml::Node& node) const {
  Patterns all;
  for (const yaml::Node& item : items(node)) {
    try {
      if (!text(item).empty()) all.emplace_back(item.located());
    } catch (const InputError& error) {
      diagnostics_.problem(error);
    }
  }
  return all;
}

std::optional<bool> Fields::boolean(const yaml::Node& node) const {
  if (node.exists() && !node.boolean()) refuse(node, subject(node) + " must be true or false");
  return node.boolean();
}

std::optional<int64_t> Fields::count(const yaml::Node& node) const {
  constexpr int64_t most = 1'000'000;
  const std::optional<int64_t> value = node.integer();
  if (value >= 0 && value <= most) return value;
  if (node.exists()) refuse(node, subject(node) + " must be a whole number from 0 to 1,000,000");
  return std::nullopt;
}

}  // namespace gpulint
