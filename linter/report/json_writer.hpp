// Writes indented JSON as it goes, so that a large report needs no tree.
#pragma once

#include <concepts>

#include "source/text.hpp"

namespace gpulint::report {

class JsonWriter {
 public:
  /// Inside an object every call takes a key; inside an array, and at the top, the key is left empty.
  JsonWriter& object(std::string_view key = {}) { return open(key, '{', '}'); }
  JsonWriter& array(std::string_view key = {}) { return open(key, '[', ']'); }
  JsonWriter& end();

  JsonWriter& text(std::string_view key, std::string_view value);
  JsonWriter& texts(std::string_view key, const Strings& values);
  JsonWriter& number(std::string_view key, std::integral auto value) { return literal(key, std::to_string(value)); }
  JsonWriter& boolean(std::string_view key, bool value) { return literal(key, value ? "true" : "false"); }
  JsonWriter& null(std::string_view key) { return literal(key, "null"); }

  /// Closes whatever is open.
  std::string finish();

 private:
  JsonWriter& open(std::string_view key, char opener, char closer);
  JsonWriter& literal(std::string_view key, std::string_view value);
  void quote(std::string_view value);

  std::string output_;
  std::string closers_;
  bool is_empty_ = true;
};

}  // namespace gpulint::report
