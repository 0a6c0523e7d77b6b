// What no reader takes of a resource.
#include "hcl/documents.hpp"
#include "objects/signs.hpp"
#include "terraform/readers/readers.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

/// Looks for signs in each scalar with its key, as it would stand in a file.
class SignSearch {
 public:
  explicit SignSearch(const std::vector<Span>& followed) : followed_(followed) {}

  void visit(const std::string& key, const Value& value) {
    if (has(followed_, value.span()) || is_one_of(key, {"description", "tags"})) return;
    if (value.written().source) visit(key, *value.written().source);
    for (const Value& item : value.items()) visit(key, item);
    for (const hcl::Entry& entry : value.entries()) visit(entry.key, entry.value);
    if (value.is_null() || value.is_collection()) return;
    starts_.emplace_back(text.size(), value.span());
    text += key + " = " + (value.is_opaque() ? "?" : hcl::to_node(value).text()) + "\n";
  }

  /// Where the first sign is written; nothing if there is none.
  std::optional<Span> find() const {
    const std::optional<std::string_view> sign = find_setting_sign(text);
    if (!sign) return std::nullopt;
    const auto offset = static_cast<size_t>(sign->data() - text.data());
    const auto next_line =
        std::ranges::partition_point(starts_, [&](const auto& each) { return each.first <= offset; });
    return std::prev(next_line)->second;
  }

  std::string text;

 private:
  const std::vector<Span>& followed_;
  /// Where each line of `text` starts, and the place of its value.
  std::vector<std::pair<size_t, Span>> starts_;
};

}  // namespace

void list_if_it_bears(const Resource& resource, const Value& unread, Yield& yield) {
  SignSearch search(yield.followed);
  search.visit("", unread);
  std::optional<Span> place = search.find();
  // What could not be evaluated may hide a sign that the block's text shows.
  const bool is_whole = resource.block != nullptr && unread.entries().size() == resource.values.entries().size();
  if (!place && is_whole && unread.first_unknown() != nullptr && !resource.type.starts_with("aws_launch_")) {
    const Excerpt file(*resource.block->span.file);
    if (const auto sign = find_setting_sign(resource.block->text)) place = file.span(*sign);
  }
  if (!place) return;
  const Span span = place->otherwise(resource.span);
  const std::string message = format(
      "{} names GPUs or the platform in a form that gpulint does not read; state its node pools under "
      "`pools` in .gpulint.yaml, or check what is made of it",
      resource.address);
  if (is_whole) search.text += resource.block->text;
  yield.diagnostics.skip(Unread::unsupported, span, message).parts = {unread_part(span, search.text)};
}

}  // namespace gpulint::terraform
