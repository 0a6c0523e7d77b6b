#include "report/json_writer.hpp"

#include "source/decode.hpp"
#include "source/format.hpp"

namespace gpulint::report {

void JsonWriter::quote(std::string_view value) {
  output_ += '"';
  while (!value.empty()) {
    const auto [code, length] = first_code_point(value);
    if (code == '"' || code == '\\') output_ += '\\';
    // `##[` is a workflow command wherever it stands in a line of a job's log.
    if (code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029 ||
        (code >= 0x202A && code <= 0x202E) || value.starts_with("#[")) {
      output_ += code == '\n' ? "\\n" : format("\\u{:04x}", static_cast<unsigned>(code));
    } else {
      append_utf8(output_, code);
    }
    value.remove_prefix(length);
  }
  output_ += '"';
}

JsonWriter& JsonWriter::literal(std::string_view key, std::string_view value) {
  if (!closers_.empty()) output_.append(is_empty_ ? "\n" : ",\n").append(closers_.size() * 2, ' ');
  if (closers_.ends_with('}')) {
    quote(key);
    output_ += ": ";
  }
  output_ += value;
  is_empty_ = false;
  return *this;
}

JsonWriter& JsonWriter::open(std::string_view key, char opener, char closer) {
  literal(key, std::string_view(&opener, 1));
  closers_ += closer;
  is_empty_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (!is_empty_) output_.append("\n").append(closers_.size() * 2, ' ');
  output_ += closer;
  is_empty_ = false;
  return *this;
}

JsonWriter& JsonWriter::text(std::string_view key, std::string_view value) {
  literal(key, "").quote(value);
  return *this;
}

JsonWriter& JsonWriter::texts(std::string_view key, const Strings& values) {
  literal(key, "[");
  for (const std::string& value : values) {
    if (&value != values.data()) output_ += ", ";
    quote(value);
  }
  output_ += ']';
  return *this;
}

std::string JsonWriter::finish() {
  while (!closers_.empty()) end();
  return std::move(output_ += '\n');
}

}  // namespace gpulint::report
