#include "source/span.hpp"

#include "source/text.hpp"

namespace gpulint {
namespace {

constexpr size_t checkpoint_bytes = 256;
constexpr std::string_view source_comment = "# Source: ";

/// A block at a time, which the compiler vectorises.
size_t count_line_ends(std::string_view text) {
  constexpr size_t block_bytes = 64;
  size_t count = 0;
  for (; text.size() >= block_bytes; text.remove_prefix(block_bytes)) {
    uint8_t in_block = 0;
    for (size_t i = 0; i < block_bytes; ++i) in_block += text[i] == '\n' ? 1 : 0;
    count += in_block;
  }
  return count + static_cast<size_t>(std::count(text.begin(), text.end(), '\n'));
}

Position advanced(Position position, std::string_view text) {
  if (const size_t last = text.rfind('\n'); last != std::string::npos) {
    position = {position.line + static_cast<int>(count_line_ends(text)), 1};
    text.remove_prefix(last + 1);
  }
  position.column += static_cast<int>(count_code_points(text));
  return position;
}

}  // namespace

SourceFile::SourceFile(std::string file_path, std::string bytes)
    : path(std::move(file_path)),
      text(std::move(bytes)),
      encoding(decode(text)),
      has_directive(contains(text, "gpulint:")) {}

void SourceFile::index() const {
  std::call_once(indexed_, [this] {
    const std::string_view all = text;
    Position position;
    for (size_t at = 0; at <= all.size(); at += checkpoint_bytes) {
      checkpoints_.push_back(position);
      position = advanced(position, all.substr(at, checkpoint_bytes));
    }
    for (size_t at = search(all, source_comment); at != std::string::npos; at = search(all, source_comment, at + 1)) {
      if (at == 0 || all[at - 1] == '\n') source_comments_.push_back(at);
    }
  });
}

Position SourceFile::position(size_t offset) const {
  index();
  offset = std::min(offset, text.size());
  const size_t block = offset / checkpoint_bytes;
  return advanced(checkpoints_[block],
                  std::string_view(text).substr(block * checkpoint_bytes, offset % checkpoint_bytes));
}

std::string_view SourceFile::line_at(size_t offset) const {
  constexpr size_t reach = 400;
  offset = std::min(offset, text.size());
  size_t begin = offset;
  while (begin > 0 && offset - begin < reach && text[begin - 1] != '\n') --begin;
  return before(std::string_view(text).substr(begin, offset - begin + reach), "\n");
}

std::string_view SourceFile::template_at(size_t offset) const {
  index();
  const auto next = std::upper_bound(source_comments_.begin(), source_comments_.end(), offset);
  if (next == source_comments_.begin()) return {};
  const size_t start = *std::prev(next);
  const std::string_view between = std::string_view(text).substr(start, offset - start);
  const std::string_view name = trim(after(line_at(start), source_comment));
  return contains(between, "\n---") || !contains(name, "/") || contains(name, "://") ? std::string_view() : name;
}

uint32_t Excerpt::outer(size_t inner) const {
  const auto next = std::upper_bound(anchors_.begin(), anchors_.end(), inner,
                                     [](size_t offset, const Anchor& anchor) { return offset < anchor.inner; });
  const Anchor& anchor = next == anchors_.begin() ? *next : *std::prev(next);
  const size_t limit = file_ == nullptr ? 0 : file_->text.size();
  return static_cast<uint32_t>(std::min(anchor.outer + inner - std::min<size_t>(inner, anchor.inner), limit));
}

Span Excerpt::span(size_t begin, size_t end) const {
  const uint32_t first = outer(begin);
  return {file_, first, end > begin ? std::max(first, outer(end - 1) + 1) : first};
}

Location locate(Span span) {
  if (!span) return {};
  Location location;
  location.helm_template = span.file->template_at(span.begin);
  span = in_repository(span);
  const std::string_view text = span.file->text;
  const size_t begin = std::min<size_t>(span.begin, text.size());
  const Position position = span.file->position(begin);
  const std::string_view line = span.file->line_at(begin);
  const size_t lead = begin - static_cast<size_t>(line.data() - text.data());
  const std::string_view marked = line.substr(lead, span.end - span.begin);
  location.path = span.file->path;
  location.line = position.line;
  location.column = position.column;
  location.end_column = position.column + std::max(1, static_cast<int>(count_code_points(marked)));
  location.snippet = line;
  location.snippet_column = position.column - static_cast<int>(count_code_points(line.substr(0, lead)));
  return location;
}

}  // namespace gpulint
