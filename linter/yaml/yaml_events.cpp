// Builds the tree from yaml-cpp's events, behind guards for the places where yaml-cpp hangs or differs from Kubernetes.
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <istream>
#include <set>

#include "source/limits.hpp"
#include "yaml/parsers.hpp"

namespace gpulint::yaml {
namespace {

class ViewBuffer : public std::streambuf {
 public:
  explicit ViewBuffer(std::string_view text) {
    char* begin = const_cast<char*>(text.data());  // The get area is only read.
    setg(begin, begin, begin + text.size());
  }
};

/// Ends the parse at a second document. yaml-cpp would go on for ever after a stray comma.
struct SecondDocument {
  size_t offset;
};

bool is_not_finite(std::string_view plain) {
  if (plain.starts_with('+') || plain.starts_with('-')) return is_one_of(plain.substr(1), {".inf", ".Inf", ".INF"});
  return plain.starts_with('.') && is_one_of(plain, {".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"});
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(const Excerpt& excerpt, std::string_view text, Dialect dialect)
      : excerpt_(excerpt), text_(text), base_(excerpt.offset(text)), dialect_(dialect) {
    constexpr size_t usual_depth = 8;
    open_.reserve(usual_depth);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true)) throw SecondDocument{offset_of(mark)};
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    count(offset_of(mark), 1);
    add({Node::scalar("", span(offset_of(mark), 0), Style::plain)}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (anchor >= anchors_.size() || !anchors_[anchor].node.exists()) {
      fail(offset_of(mark), "an anchor contains itself");
    }
    Built copy = anchors_[anchor];
    if (open_.size() + copy.depth > limits::nesting) exceed(offset_of(mark), limits::nested_too_deep);
    count(offset_of(mark), copy.nodes);
    bytes_ += copy.bytes;
    if (bytes_ > limits::document_bytes) exceed(offset_of(mark), limits::too_large_after_aliases);
    add(std::move(copy), YAML::NullAnchor);
  }

  /// yaml-cpp gives neither a scalar's style nor its end, so both are read from the text. Its tag is `?` for a plain
  /// scalar, `!` for any other, and longer where the author wrote one, which then decides the type.
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const size_t start = content_start(offset_of(mark));
    const char first = start < text_.size() ? text_[start] : ' ';
    Style style = Style::plain;
    size_t end = std::min(start + value.size(), text_.size());
    if (tag != "?" && (first == '"' || first == '\'')) {
      style = first == '"' ? Style::double_quoted : Style::single_quoted;
      end = quoted_end(text_, start);
      if (end == std::string::npos) fail(start, "this quote is never closed");
    } else if (tag != "?" && (first == '|' || first == '>')) {
      style = Style::block;
      end = start + 1;
    }
    if (expects_key()) require_colon(start, end);
    if (tag.size() > 1 && style != Style::block) {
      if (is_one_of(after_last(tag, ':'), {"int", "float", "bool", "null", "merge"})) {
        style = Style::plain;
      } else if (style == Style::plain) {
        style = Style::single_quoted;
      }
    }
    if (style == Style::plain && dialect_ == Dialect::kubernetes && is_not_finite(value)) {
      fail(start, "Kubernetes takes no infinity or NaN; quote this if it is text");
    }
    count(start, 1);
    bytes_ += value.size();
    add({.node = Node::scalar(value, span(start, end - start), style), .bytes = value.size()}, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(offset_of(mark), anchor, false, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(offset_of(mark), anchor, true, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  Span span(size_t start, size_t length) const { return excerpt_.span(base_ + start, base_ + start + length); }
  size_t offset_of(const YAML::Mark& mark) const {
    return std::min(static_cast<size_t>(std::max(mark.pos, 0)), text_.size());
  }
  [[noreturn]] void fail(size_t offset, const std::string& message) const {
    throw InputError(Unread::syntax, error_span(offset), message);
  }
  [[noreturn]] void exceed(size_t offset, const char* limit) const {
    throw InputError(Unread::limit, error_span(offset), limit);
  }

  Node root;

 private:
  /// A finished node, with its size and depth once aliases are expanded.
  struct Built {
    Node node;
    size_t nodes = 1;
    size_t bytes = 0;
    size_t depth = 0;
  };

  struct Open {
    size_t start;
    YAML::anchor_t anchor;
    bool is_map;
    bool is_flow;
    size_t nodes_before;
    size_t bytes_before;
    size_t depth = 0;
    /// One that waits for its value.
    std::optional<Node> key{};
    std::vector<Node> children{};
    std::set<std::string> written_keys{};
  };

  /// An error at the end of the text is shown on its last character.
  Span error_span(size_t offset) const { return span(std::min(offset, text_.find_last_not_of(" \n")), 1); }

  bool expects_key() const { return !open_.empty() && open_.back().is_map && !open_.back().key; }

  /// A node's mark is at its anchor or tag, which may stand a line above the content.
  size_t content_start(size_t at) const {
    while (at < text_.size() && (text_[at] == '&' || text_[at] == '!' || text_[at] == '#')) {
      at = std::min(text_.find_first_of(text_[at] == '#' ? "\n" : " \t\n", at), text_.size());
      at = skip_blanks(text_, at);
    }
    return at;
  }

  /// yaml-cpp takes a bare word in a block map for a key with no value.
  void require_colon(size_t start, size_t end) const {
    const size_t next = text_.find_first_not_of(" \t", end);
    if (open_.back().is_flow || (next != std::string::npos && text_[next] == ':')) return;
    const size_t previous = start == 0 ? std::string::npos : text_.find_last_not_of(" \t\n", start - 1);
    if (previous == std::string::npos || text_[previous] != '?') fail(start, "expected a ':' after this key");
  }

  void count(size_t offset, size_t nodes) {
    nodes_ += nodes;
    if (nodes_ > limits::document_nodes) exceed(offset, limits::too_many_nodes);
  }

  void open(size_t start, YAML::anchor_t anchor, bool is_map, YAML::EmitterStyle::value style) {
    if (open_.size() >= limits::nesting) exceed(start, limits::nested_too_deep);
    open_.push_back({start, anchor, is_map, style == YAML::EmitterStyle::Flow, nodes_, bytes_});
    constexpr size_t usual_entries = 4;
    open_.back().children.reserve(is_map ? usual_entries : 1);
    count(start, 1);
  }

  void close() {
    Open& done = open_.back();
    const auto make = done.is_map ? Node::map : Node::list;
    Built built{make(std::move(done.children), span(done.start, 1)), nodes_ - done.nodes_before,
                bytes_ - done.bytes_before, done.depth + 1};
    const YAML::anchor_t anchor = done.anchor;
    open_.pop_back();
    add(std::move(built), anchor);
  }

  /// Hands a finished node to the innermost open collection. In a map, nodes are keys and values by turns.
  void add(Built&& built, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_.resize(std::max(anchors_.size(), anchor + 1));
      anchors_[anchor] = built;
    }
    if (open_.empty()) {
      root = std::move(built.node);
      return;
    }
    Open& parent = open_.back();
    parent.depth = std::max(parent.depth, built.depth);
    if (!parent.is_map) {
      parent.children.push_back(std::move(built.node));
    } else if (parent.key) {
      add_entry(parent, *parent.key, std::move(built.node));
      parent.key.reset();
    } else if (built.node.is_scalar()) {
      parent.key = std::move(built.node);
    } else {
      throw InputError(Unread::syntax, built.node.value_span(), "a key must be a string, a number or a boolean");
    }
  }

  void add_entry(Open& map, const Node& key, Node&& value) const {
    if (key.text() == "<<" && key.style() == Style::plain) {
      merge_into(map, key, value);
      return;
    }
    if (dialect_ == Dialect::strict && !map.written_keys.insert(key.text()).second) {
      throw InputError(Unread::syntax, key.span(), "`" + key.text() + "` is given twice, and the first would be lost");
    }
    const bool typed = dialect_ == Dialect::kubernetes && key.type() != Type::string;
    map.children.push_back(std::move(value).keyed(typed ? to_json(key) : key.text(), key.value_span()));
  }

  /// In Kubernetes a merge overrides the keys above it, and in `<<: [a, b]` the first map wins.
  static void merge_into(Open& map, const Node& key, const Node& value) {
    const std::span<const Node> sources = value.items_or_self();
    for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
      if (!source->is_map()) throw InputError(Unread::syntax, key.span(), "`<<` needs a map, or a list of maps");
      map.children.insert(map.children.end(), source->entries().begin(), source->entries().end());
    }
  }

  const Excerpt& excerpt_;
  std::string_view text_;
  size_t base_;
  Dialect dialect_;
  bool started_ = false;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
  std::vector<Open> open_;
  std::vector<Built> anchors_;
};

/// yaml-cpp reads NUL as an escape, and loses the key after a Unicode line break.
void refuse_control_characters(const TreeBuilder& builder, std::string_view text) {
  constexpr char32_t last_ascii = 0x7F;
  constexpr char32_t next_line = 0x85;
  constexpr char32_t line_separator = 0x2028;
  constexpr char32_t paragraph_separator = 0x2029;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if ((byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t') continue;
    // Only embedded text still has CRLF here.
    if (text.substr(at).starts_with("\r\n")) continue;
    const char32_t code = first_code_point(text.substr(at)).first;
    if (code <= last_ascii) builder.fail(at, "control characters are not allowed in YAML; is this a binary file?");
    if (code == next_line || code == line_separator || code == paragraph_separator) {
      builder.fail(at, "this line holds a Unicode line break, which YAML readers disagree on; use a plain line end");
    }
  }
}

/// yaml-cpp queues every token of a flow collection before its first event, at over 100 bytes a token.
void refuse_token_floods(const TreeBuilder& builder, std::string_view text) {
  if (text.size() < limits::document_nodes) return;
  const auto occurrences = [&](char c) { return static_cast<size_t>(std::count(text.begin(), text.end(), c)); };
  const size_t opened = occurrences('[') + occurrences('{');
  if (opened + occurrences(',') <= limits::document_nodes) return;
  const bool deep = opened > occurrences(']') + occurrences('}') + limits::nesting ||
                    contains(text, std::string(limits::nesting, '['));
  builder.exceed(0, deep ? limits::nested_too_deep : limits::too_many_nodes);
}

std::string plain_words(const YAML::Exception& error, std::string_view text, size_t offset) {
  const size_t line = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  const std::string_view indentation = text.substr(line, text.find_first_not_of(" \t", line) - line);
  if (contains(indentation, "\t")) return "a tab cannot indent YAML; use spaces";
  if (text.substr(offset).starts_with("```")) return "a Markdown code fence is not YAML; remove this line";
  // A line that starts with a broken key runs on into the next, where the error shows.
  const size_t previous_line = line < 2 ? 0 : text.rfind('\n', line - 2) + 1;
  if (contains(text.substr(previous_line, offset - previous_line), "\u00A0")) {
    return "this line or the one above holds a no-break space, which is no blank in YAML; use a plain space";
  }
  const std::string_view written = before(text.substr(line), "\n");
  if (contains(written, ": {") && !trim(written).ends_with('}')) return "a value that starts with `{` needs quotes";
  if (is_one_of(error.msg, {"end of map not found", "end of sequence not found"})) {
    return "this line does not line up with the ones above it; check its indentation";
  }
  if (error.msg == "illegal map value") return "unexpected ':'; check the indentation, or quote the value";
  return error.msg;
}

}  // namespace

Document parse_yaml(const Excerpt& excerpt, std::string_view text, Dialect dialect) {
  TreeBuilder builder(excerpt, text, dialect);
  refuse_control_characters(builder, text);
  refuse_token_floods(builder, text);
  ViewBuffer buffer(text);
  std::istream stream(&buffer);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const SecondDocument& second) {
    const std::string_view rest = trim(text.substr(second.offset));
    if (rest.starts_with(',') || rest.starts_with('?')) {
      builder.fail(second.offset, std::string("unexpected '") + rest[0] + "'");
    }
    if (!rest.empty() && rest != "...") return {builder.root, builder.span(second.offset, 1)};
  } catch (const YAML::DeepRecursion& error) {
    builder.exceed(builder.offset_of(error.mark), limits::nested_too_deep);
  } catch (const YAML::Exception& error) {
    builder.fail(builder.offset_of(error.mark), plain_words(error, text, builder.offset_of(error.mark)));
  }
  return {builder.root, {}};
}

}  // namespace gpulint::yaml
