#include "slurm/tools/jinja.hpp"

namespace gpulint::slurm {
namespace {

/// Values that name each other can double a text at each step.
constexpr size_t most_bytes_filled_in = size_t{1} << 20U;

struct JinjaTag {
  /// With its delimiters.
  std::string_view whole;
  /// Without them, and without the marks that control blanks.
  std::string_view code;

  bool prints() const { return whole[1] == '{'; }
  bool is_comment() const { return whole[1] == '#'; }
  bool trims_before() const { return whole[2] == '-'; }
  bool trims_after() const { return whole[whole.size() - 3] == '-'; }
  std::string_view word() const { return code.substr(0, code.find_first_of(" \t\n(")); }
  std::string_view argument() const { return trim(code.substr(word().size())); }
};

/// Nothing after the last one, or at one that is never closed.
std::optional<JinjaTag> next_jinja_tag(std::string_view text) {
  for (size_t at = text.find('{'); at != std::string::npos && at + 1 < text.size(); at = text.find('{', at + 1)) {
    const char kind = text[at + 1];
    if (kind != '{' && kind != '%' && kind != '#') continue;
    const size_t end = search(text, kind == '{' ? "}}" : std::string{kind, '}'}, at + 2);
    if (end == std::string::npos) break;
    std::string_view code = text.substr(at + 2, end - at - 2);
    if (code.starts_with('-') || code.starts_with('+')) code.remove_prefix(1);
    if (code.ends_with('-') || code.ends_with('+')) code.remove_suffix(1);
    return JinjaTag{text.substr(at, end + 2 - at), trim(code)};
  }
  return std::nullopt;
}

/// The names that a tag may give values of the template's own.
Strings names_bound_by(const JinjaTag& tag) {
  if (!is_one_of(tag.word(), {"set", "for", "macro", "with"})) return {};
  const std::string_view head = before(tag.argument(), " in ");
  return split(before(head, tag.word() == "set" ? "=" : "\n"), " ,()=");
}

/// Copies the text tag by tag. An `if` whose condition is settled loses its tags and its other branches. From its first
/// unsettled condition on, it is copied as it stands, as is a loop, and the reader of lines takes those for unknown.
class TemplateFiller {
 public:
  TemplateFiller(std::string_view text, Jinja& jinja) : text_(text), rest_(text), jinja_(jinja) {}

  FilledText fill() && {
    const size_t outer_locals = jinja_.scope.locals.size();
    while (const std::optional<JinjaTag> tag = next_jinja_tag(rest_)) {
      const auto start = static_cast<size_t>(tag->whole.data() - rest_.data());
      copy(rest_.substr(0, start));
      rest_.remove_prefix(start + tag->whole.size());
      if (tag->is_comment()) {
        drop(*tag);
      } else if (tag->prints()) {
        print(*tag);
      } else {
        steer(*tag);
      }
    }
    copy(rest_);
    jinja_.scope.locals.resize(outer_locals);
    if (filled_.anchors.empty()) filled_.anchors.push_back({0, 0});
    return std::move(filled_);
  }

 private:
  enum class Block : uint8_t { unsettled, seeking_branch, in_branch, past_branch };

  void anchor(std::string_view part) {
    filled_.anchors.push_back(
        {static_cast<uint32_t>(filled_.text.size()), static_cast<uint32_t>(part.data() - text_.data())});
  }

  void copy(std::string_view part) {
    if (dropping_ > 0 || part.empty()) return;
    anchor(part);
    filled_.text += part;
  }

  /// A dash takes the blanks on its side away. Ansible also takes the line end after a tag that prints nothing.
  void drop(const JinjaTag& tag) {
    if (tag.trims_before() && dropping_ == 0) {
      while (!filled_.text.empty() && is_blank(filled_.text.back())) filled_.text.pop_back();
      while (!filled_.anchors.empty() && filled_.anchors.back().inner >= filled_.text.size()) {
        filled_.anchors.pop_back();
      }
    }
    if (tag.trims_after()) {
      while (!rest_.empty() && is_blank(rest_[0])) rest_.remove_prefix(1);
    } else if (!tag.prints() && (rest_.starts_with('\n') || rest_.starts_with("\r\n"))) {
      rest_.remove_prefix(rest_.find('\n') + 1);
    }
  }

  void print(const JinjaTag& tag) {
    if (dropping_ > 0) return;
    const yaml::Node value = jinja_.evaluate(tag.code);
    const bool is_full = filled_.text.size() > text_.size() + most_bytes_filled_in;
    if (!value.is_scalar() || value.is_placeholder() || is_full) {
      copy(tag.whole);
      return;
    }
    drop(tag);
    std::string text = value.text();
    if (value.type() == yaml::Type::boolean) text = value.boolean() == true ? "True" : "False";
    // The value starts where the tag does and ends where it does, whatever its length.
    const size_t last = tag.whole.size() - 1;
    for (size_t at = 0; at < text.size(); ++at) {
      anchor(tag.whole.substr(at + 1 == text.size() ? last : std::min(at, last)));
      filled_.text += text[at];
    }
  }

  void steer(const JinjaTag& tag) {
    const std::string_view word = tag.word();
    append(jinja_.scope.locals, names_bound_by(tag));
    if (word == "if" && dropping_ == 0) {
      drop_or_copy_branch(tag, blocks_.emplace_back(Block::in_branch));
    } else if (word == "if" || word == "for") {
      blocks_.push_back(Block::unsettled);
      copy(tag.whole);
    } else if (is_one_of(word, {"elif", "else"}) && !blocks_.empty() && blocks_.back() != Block::unsettled) {
      drop_or_copy_branch(tag, blocks_.back());
    } else if (is_one_of(word, {"endif", "endfor"}) && !blocks_.empty()) {
      end_block(tag);
    } else {
      copy(tag.whole);
    }
  }

  void drop_or_copy_branch(const JinjaTag& tag, Block& block) {
    const bool is_first = tag.word() == "if";
    if (!is_first && block != Block::seeking_branch) {
      drop(tag);
      move_to(Block::past_branch, block);
      return;
    }
    const std::optional<bool> is_taken = tag.word() == "else" ? true : jinja_.test(tag.argument());
    if (is_taken) {
      drop(tag);
      move_to(*is_taken ? Block::in_branch : Block::seeking_branch, block);
      return;
    }
    move_to(Block::unsettled, block);
    const size_t start = filled_.text.size();
    copy(tag.whole);
    // The branches before an `elif` are gone, so it opens the block.
    if (!is_first) filled_.text.replace(filled_.text.find("elif", start), 2, "  ");
  }

  void end_block(const JinjaTag& tag) {
    if (blocks_.back() == Block::unsettled) {
      copy(tag.whole);
    } else {
      drop(tag);
      move_to(Block::in_branch, blocks_.back());
    }
    blocks_.pop_back();
  }

  void move_to(Block next, Block& block) {
    if (block == Block::seeking_branch || block == Block::past_branch) --dropping_;
    block = next;
    if (block == Block::seeking_branch || block == Block::past_branch) ++dropping_;
  }

  std::string_view text_;
  std::string_view rest_;
  Jinja& jinja_;
  FilledText filled_;
  std::vector<Block> blocks_;
  /// How many of the open blocks are in a branch that is not taken.
  int dropping_ = 0;
};

}  // namespace

FilledText fill_template(std::string_view text, Jinja& jinja) { return TemplateFiller(text, jinja).fill(); }

}  // namespace gpulint::slurm
