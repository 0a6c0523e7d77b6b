#include "report/json_stream.hpp"

#include <cassert>

#include "source/decode.hpp"
#include "source/format.hpp"
#include "source/text.hpp"

namespace gpulint::report {
namespace {

constexpr int json_indent = 2;
constexpr char32_t delete_character = 0x7F;

bool needs_a_look(char byte) {
  return byte == '\n' || byte == '#' || static_cast<unsigned char>(byte) >= delete_character;
}

/// Copies dumped JSON, moving each line after the first right by `margin`, and escaping what a log must not hold.
/// A dump has raw line ends only between values and the other characters only in strings, so no parsing is needed.
void append_dump(std::string& output, std::string_view dump, size_t margin) {
  while (true) {
    const auto ordinary = static_cast<size_t>(std::ranges::find_if(dump, needs_a_look) - dump.begin());
    output += dump.substr(0, ordinary);
    dump.remove_prefix(ordinary);
    if (dump.empty()) return;

    const auto [code, length] = first_code_point(dump);
    // JSON allows much raw that steers a terminal, and `##[` is a workflow command anywhere in a line of a job's log.
    if ((code != '\n' && steers_display(code)) || dump.starts_with("#[")) {
      output += format("\\u{:04x}", uint32_t{code});
    } else {
      output += dump.substr(0, length);
    }
    if (code == '\n') output.append(margin, ' ');
    dump.remove_prefix(length);
  }
}

}  // namespace

Json json_object() {
  constexpr size_t usual_fields = 16;
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(usual_fields);
  return object;
}

void JsonStream::field(std::string_view key, const Json& value) {
  start_value(key);
  const std::string dump = value.dump(json_indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  append_dump(output_, dump, closers_.size() * json_indent);
}

void JsonStream::open(std::string_view key, char opener, char closer) {
  start_value(key);
  output_ += opener;
  closers_ += closer;
  is_empty_ = true;
}

void JsonStream::close() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (!is_empty_) start_line();
  output_ += closer;
  is_empty_ = false;
}

std::string JsonStream::finish() {
  assert(closers_.empty());
  output_ += '\n';
  return std::move(output_);
}

void JsonStream::start_value(std::string_view key) {
  if (!is_empty_) output_ += ',';
  if (!closers_.empty()) start_line();
  if (!key.empty()) output_.append("\"").append(key).append("\": ");
  is_empty_ = false;
}

void JsonStream::start_line() {
  output_ += '\n';
  output_.append(closers_.size() * json_indent, ' ');
}

}  // namespace gpulint::report
