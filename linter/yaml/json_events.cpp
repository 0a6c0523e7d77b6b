// Builds the tree from nlohmann/json's events. JSON has escapes that yaml-cpp refuses, and reads far faster.
#include <nlohmann/json.hpp>

#include "source/limits.hpp"
#include "yaml/parsers.hpp"

namespace gpulint::yaml {
namespace {

/// Events carry no position, so the builder walks the text beside the parser, a token an event.
class JsonBuilder : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonBuilder(const Excerpt& excerpt, std::string_view text) : excerpt_(excerpt), text_(text) {}

  bool null() override { return add_literal(); }
  bool boolean(bool /*value*/) override { return add_literal(); }
  bool number_integer(number_integer_t /*value*/) override { return add_literal(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return add_literal(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return add_literal(); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool string(string_t& value) override {
    return add(Node::scalar(value, excerpt_.span(token()), Style::double_quoted));
  }
  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }
  bool end_object() override { return close(Node::map); }
  bool end_array() override { return close(Node::list); }

  bool key(string_t& value) override {
    open_.back().key = value;
    open_.back().key_span = excerpt_.span(token());
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/, const nlohmann::json::exception& error) override {
    const size_t offset = std::min(position, trim(text_).size());
    const std::string_view cause = before(after(error.what(), " - "), "; last read");
    throw InputError(Unread::syntax, excerpt_.span(text_.substr(offset - std::min<size_t>(offset, 1), 1)),
                     "not valid JSON: " + std::string(cause.empty() ? after(error.what(), "] ") : cause));
  }

  Node root;

 private:
  struct Open {
    Span span;
    size_t first_child;
    std::string key{};
    Span key_span{};
  };

  std::string_view token() {
    cursor_ = skip_blanks(text_, cursor_);
    if (text_[cursor_] == ',' || text_[cursor_] == ':') cursor_ = skip_blanks(text_, cursor_ + 1);
    const size_t start = cursor_;
    if (text_[start] == '"') {
      cursor_ = quoted_end(text_, start);
    } else if (is_word(text_[start]) || text_[start] == '-') {
      cursor_ = std::min(text_.find_first_of(",]} \t\n", start), text_.size());
    } else {
      ++cursor_;
    }
    return text_.substr(start, cursor_ - start);
  }

  bool add_literal() {
    const std::string_view literal = token();
    return add(Node::scalar(std::string(literal), excerpt_.span(literal), Style::plain));
  }

  bool add(Node&& node) {
    if (++nodes_ > limits::document_nodes) throw InputError(Unread::limit, node.span(), limits::too_many_nodes);
    if (open_.empty()) {
      root = std::move(node);
    } else {
      children_.push_back(std::move(node).keyed(std::move(open_.back().key), open_.back().key_span));
      open_.back().key.clear();
    }
    return true;
  }

  bool open() {
    open_.push_back({excerpt_.span(token()), children_.size()});
    if (open_.size() > limits::nesting) throw InputError(Unread::limit, open_.back().span, limits::nested_too_deep);
    return true;
  }

  bool close(Node (*make)(std::vector<Node>, Span)) {
    token();
    const auto first = children_.begin() + static_cast<ptrdiff_t>(open_.back().first_child);
    Node node = make({std::make_move_iterator(first), std::make_move_iterator(children_.end())}, open_.back().span);
    children_.erase(first, children_.end());
    open_.pop_back();
    return add(std::move(node));
  }

  const Excerpt& excerpt_;
  std::string_view text_;
  size_t cursor_ = 0;
  size_t nodes_ = 0;
  std::vector<Open> open_;
  /// The finished children of every open collection, innermost last.
  std::vector<Node> children_;
};

}  // namespace

Node parse_json(const Excerpt& excerpt, std::string_view text) {
  JsonBuilder builder(excerpt, text);
  nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder);
  return builder.root;
}

}  // namespace gpulint::yaml
