#include <re2/re2.h>

#include "hcl/functions/function.hpp"
#include "hcl/text_builder.hpp"

namespace gpulint::hcl {
namespace {

Strings characters_of(std::string_view text, const Call& call) {
  call.evaluator.spend(text.size() / 4, call.span);
  Strings characters;
  for (; !text.empty(); text.remove_prefix(characters.back().size())) {
    characters.emplace_back(text.substr(0, first_code_point(text).second));
  }
  return characters;
}

enum class Case : uint8_t { lower, upper, title };

Value in_case(const Call& call, Case wanted) {
  std::string text = call.text(0);
  if (count_code_points(text) != text.size()) return Value::unknown("gpulint changes case only in ASCII", call.span);
  if (wanted == Case::lower) return call.edited(lower(text));
  for (size_t i = 0; i < text.size(); ++i) {
    const bool changes = wanted == Case::upper || i == 0 || !is_word(text[i - 1]);
    if (changes && text[i] >= 'a' && text[i] <= 'z') text[i] = static_cast<char>(text[i] - 'a' + 'A');
  }
  return call.edited(std::move(text));
}

Value without_characters(const Call& call) {
  const Strings characters = characters_of(call.text(0), call);
  Strings cut = characters_of(call.text(1), call);
  sort_unique(cut);
  const auto stays = [&](const std::string& each) { return !std::ranges::binary_search(cut, each); };
  const auto first = std::find_if(characters.begin(), characters.end(), stays);
  const auto end = std::find_if(characters.rbegin(), std::make_reverse_iterator(first), stays).base();
  return call.edited(join(Strings(first, end), ""));
}

Value without_prefix(const Call& call) {
  const std::string text = call.text(0);
  return call.edited(text.starts_with(call.text(1)) ? text.substr(call.text(1).size()) : text);
}

Value without_suffix(const Call& call) {
  const std::string text = call.text(0);
  return call.edited(text.ends_with(call.text(1)) ? text.substr(0, text.size() - call.text(1).size()) : text);
}

/// `text`, which was made from `original`, at the same place and with holes if that has any.
Value in_place_of(const Value& original, Text text) {
  if (original.is_unknown()) return Value::with_holes(std::move(text), original.span(), original);
  return Value::string(std::move(text), original.span());
}

/// `chomp` and `trimspace` are usual around a template, so they keep its holes and its places.
Value trimmed(const Call& call, std::string_view from_start, std::string_view from_end) {
  if (call[0].is_opaque()) return call[0];
  Text text = call[0].written();
  if (!call[0].is_unknown()) text.text = call.text(0);
  text.source.reset();
  text.text.erase(text.text.find_last_not_of(from_end) + 1);
  const auto cut = static_cast<uint32_t>(std::min(text.text.find_first_not_of(from_start), text.text.size()));
  text.text.erase(0, cut);
  for (Excerpt::Anchor& anchor : text.anchors) {
    const uint32_t lost = std::min(anchor.inner, cut);
    anchor = {anchor.inner - lost, anchor.outer + cut - lost};
  }
  return in_place_of(call[0], std::move(text));
}

Value indented(const Call& call) {
  if (call[0].is_unknown()) return unknown_like(call[0]);
  if (call[1].is_opaque()) return call[1];
  if (call.integer(0) < 0) call.fail("the indentation is negative");
  const std::string text = call[1].is_unknown() ? call[1].text() : call.text(1);
  const auto width = static_cast<size_t>(call.integer(0));
  refuse_long_text(width, call.span);
  refuse_long_text(width * static_cast<size_t>(std::ranges::count(text, '\n')), call.span);
  Text made{replace_all(text, "\n", "\n" + std::string(width, ' ')), call[1].written().style};
  return in_place_of(call[1], std::move(made));
}

Value joined(const Call& call) {
  TextBuilder builder(call.span, yaml::Style::single_quoted);
  bool is_first = true;
  for (size_t i = 1; i < call.size(); ++i) {
    for (const Value& item : call.items(i)) {
      if (!is_first) builder.add(call[0], call.span);
      builder.add(item, call.span);
      is_first = false;
    }
  }
  return builder.finish();
}

Strings pieces_between(const std::string& text, const std::string& separator, const Call& call) {
  if (separator.empty()) return characters_of(text, call);
  Strings pieces;
  for (size_t from = 0; from <= text.size(); from += pieces.back().size() + separator.size()) {
    call.evaluator.spend(1, call.span);
    pieces.emplace_back(before(std::string_view(text).substr(from), separator));
  }
  return pieces;
}

/// Each piece keeps its place, as a file of several manifests is often split at `---`.
Value split_text(const Call& call) {
  const std::string separator = call.text(0);
  const Text& whole = call[1].written();
  const Excerpt excerpt(whole.text, call[1].span().file, whole.anchors);
  Values pieces;
  size_t from = 0;
  for (std::string& piece : pieces_between(call.text(1), separator, call)) {
    const size_t size = piece.size();
    const Span span = whole.anchors.empty() ? call[1].span() : excerpt.span(from, from + size);
    pieces.push_back(Value::string(Text{std::move(piece), yaml::Style::verbatim}, span));
    from += size + separator.size();
  }
  return call.list(std::move(pieces));
}

Value substring(const Call& call) {
  const Strings characters = characters_of(call.text(0), call);
  const int64_t size = std::ssize(characters);
  const int64_t from = std::clamp<int64_t>(call.integer(1) < 0 ? call.integer(1) + size : call.integer(1), 0, size);
  // After a negative offset, Terraform takes a length of 0 for no limit too.
  const bool takes_rest = call.integer(2) < 0 || (call.integer(2) == 0 && call.integer(1) < 0);
  const int64_t to = takes_rest ? size : std::min(size, from + call.integer(2));
  return call.edited(join(Strings(characters.begin() + from, characters.begin() + to), ""));
}

/// Takes the `name` or `{name}` that follows a `$` off `rest`. Empty, and nothing is taken, if neither is there.
std::string_view take_group_name(std::string_view& rest) {
  const size_t brace = rest.starts_with('{') ? 1 : 0;
  size_t end = brace;
  while (end < rest.size() && is_word(rest[end])) ++end;
  const std::string_view name = rest.substr(brace, end - brace);
  const bool is_closed = brace == 0 || rest.substr(end).starts_with('}');
  if (name.empty() || !is_closed) return {};
  rest.remove_prefix(end + brace);
  return name;
}

/// Go's regular expressions are RE2's.
class Matches {
 public:
  Matches(const Call& call, const std::string& pattern, std::string text)
      : call_(call), pattern_(pattern, RE2::Quiet), text_(std::move(text)) {
    if (!pattern_.ok()) call.fail("the pattern is invalid");
    constexpr size_t steps_to_compile = 50;
    call.evaluator.spend(steps_to_compile + static_cast<size_t>(pattern_.ProgramSize()), call.span);
    groups_.resize(static_cast<size_t>(pattern_.NumberOfCapturingGroups()) + 1);
  }

  /// Moves to the next match. An empty one right after another does not count.
  bool next() {
    constexpr size_t work_a_step = 1000;
    while (from_ <= text_.size()) {
      const size_t work = (text_.size() - from_) * static_cast<size_t>(pattern_.ProgramSize());
      call_.evaluator.spend(groups_.size() + work / work_a_step, call_.span);
      const auto count = static_cast<int>(groups_.size());
      if (!pattern_.Match(text_, from_, text_.size(), RE2::UNANCHORED, groups_.data(), count)) break;
      const bool is_empty = groups_[0].empty();
      const bool follows = last_end_ == start();
      last_end_ = end();
      from_ = end();
      if (is_empty) from_ += end() < text_.size() ? first_code_point(std::string_view(text_).substr(end())).second : 1;
      if (!is_empty || !follows) return true;
    }
    return false;
  }

  size_t start() const { return static_cast<size_t>(groups_[0].data() - text_.data()); }
  size_t end() const { return start() + groups_[0].size(); }

  /// The whole match, a list of its groups, or a map of its named groups.
  Value value() const {
    if (groups_.size() == 1) return group(0);
    std::vector<Entry> named;
    for (const auto& [name, number] : pattern_.NamedCapturingGroups()) {
      named.push_back({name, group(static_cast<size_t>(number))});
    }
    if (!named.empty()) return Value::map(std::move(named), call_.span);
    Values all;
    for (size_t i = 1; i < groups_.size(); ++i) all.push_back(group(i));
    return call_.list(std::move(all));
  }

  /// Adds the replacement, with `$1`, `${1}` and `$name` filled in.
  void expand(std::string_view rest, std::string& out) const {
    while (contains(rest, "$")) {
      out += before(rest, "$");
      rest = after(rest, "$");
      if (const std::string_view name = take_group_name(rest); !name.empty()) {
        out += text_of_group(std::string(name));
      } else {
        out += '$';
        if (rest.starts_with('$')) rest.remove_prefix(1);
      }
      refuse_long_text(out.size(), call_.span);
    }
    out += rest;
  }

 private:
  Value group(size_t i) const {
    call_.evaluator.spend(1 + groups_[i].size() / bytes_a_step, call_.span);
    return groups_[i].data() == nullptr ? Value::null(call_.span)
                                        : call_.string({groups_[i].data(), groups_[i].size()});
  }

  /// By its name or its number; empty if there is no such group.
  std::string text_of_group(const std::string& name) const {
    const int* named = lookup(pattern_.NamedCapturingGroups(), name);
    const int64_t number = named != nullptr ? *named : parse_integer(name).value_or(-1);
    if (number < 0 || number >= std::ssize(groups_)) return "";
    return group(static_cast<size_t>(number)).text();
  }

  const Call& call_;
  RE2 pattern_;
  std::string text_;
  std::vector<re2::StringPiece> groups_;
  size_t from_ = 0;
  size_t last_end_ = std::string::npos;
};

Value first_match(const Call& call) {
  Matches matches(call, call.text(0), call.text(1));
  if (!matches.next()) call.fail("the pattern does not match");
  return matches.value();
}

Value all_matches(const Call& call) {
  Matches matches(call, call.text(0), call.text(1));
  Values all;
  while (matches.next()) all.push_back(matches.value());
  return call.list(std::move(all));
}

Value replaced(const Call& call) {
  const std::string text = call.text(0);
  const std::string old = call.text(1);
  const std::string replacement = call.text(2);
  const bool is_pattern = old.size() > 1 && old.starts_with('/') && old.ends_with('/');
  if (!is_pattern && !old.empty()) {
    const Strings pieces = pieces_between(text, old, call);
    refuse_long_text(pieces.size() * replacement.size(), call.span);
    return Value::string(Text{join(pieces, replacement), call[0].written().style}, call[0].span());
  }
  Matches matches(call, is_pattern ? old.substr(1, old.size() - 2) : "", text);
  std::string out;
  size_t from = 0;
  for (; matches.next(); from = matches.end()) {
    call.evaluator.spend(call[2].weight(), call.span);
    out.append(text, from, matches.start() - from);
    matches.expand(is_pattern ? replacement : replace_all(replacement, "$", "$$"), out);
  }
  return Value::string(Text{out + text.substr(from), call[0].written().style}, call[0].span());
}

Value last_path_part(const Call& call) {
  std::string path = call.text(0);
  if (path.empty()) return call.edited(".");
  path.erase(path.find_last_not_of('/') + 1);
  return call.edited(path.empty() ? "/" : std::string(after_last(path, '/')));
}

constexpr std::string_view all_blanks = " \t\n\v\f\r";

constexpr Function string_table[] = {
    {"basename", 1, 1, Needs::outermost, last_path_part},
    {"chomp", 1, 1, Needs::nothing, [](const Call& c) { return trimmed(c, "", "\r\n"); }},
    {"endswith", 2, 2, Needs::outermost, [](const Call& c) { return c.boolean(c.text(0).ends_with(c.text(1))); }},
    {"indent", 2, 2, Needs::nothing, indented},
    {"join", 2, any_number, Needs::outermost, joined},
    {"lower", 1, 1, Needs::outermost, [](const Call& c) { return in_case(c, Case::lower); }},
    {"regex", 2, 2, Needs::outermost, first_match},
    {"regexall", 2, 2, Needs::outermost, all_matches},
    {"replace", 3, 3, Needs::outermost, replaced},
    {"split", 2, 2, Needs::outermost, split_text},
    {"startswith", 2, 2, Needs::outermost, [](const Call& c) { return c.boolean(c.text(0).starts_with(c.text(1))); }},
    {"strcontains", 2, 2, Needs::outermost, [](const Call& c) { return c.boolean(contains(c.text(0), c.text(1))); }},
    {"substr", 3, 3, Needs::outermost, substring},
    {"title", 1, 1, Needs::outermost, [](const Call& c) { return in_case(c, Case::title); }},
    {"trim", 2, 2, Needs::outermost, without_characters},
    {"trimprefix", 2, 2, Needs::outermost, without_prefix},
    {"trimspace", 1, 1, Needs::nothing, [](const Call& c) { return trimmed(c, all_blanks, all_blanks); }},
    {"trimsuffix", 2, 2, Needs::outermost, without_suffix},
    {"upper", 1, 1, Needs::outermost, [](const Call& c) { return in_case(c, Case::upper); }},
};

}  // namespace

std::span<const Function> string_functions() { return string_table; }

}  // namespace gpulint::hcl
