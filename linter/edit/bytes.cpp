#include "edit/bytes.hpp"

#include <utf8.h>

#include <climits>
#include <tuple>

#include "source/decode.hpp"

namespace gpulint::edit {
namespace {

/// How a file stores its characters.
struct Storage {
  /// Of one code unit, in bytes.
  size_t width = 1;
  bool is_big_endian = false;

  std::string encoded(const std::string& text) const {
    if (width == 1) return text;
    std::u32string units = utf8::utf8to32(text);
    if (width == sizeof(char16_t)) {
      const std::u16string narrow = utf8::utf8to16(text);
      units.assign(narrow.begin(), narrow.end());
    }
    std::string bytes;
    for (const char32_t unit : units) {
      for (size_t i = 0; i < width; ++i) {
        bytes += static_cast<char>(unit >> (CHAR_BIT * (is_big_endian ? width - 1 - i : i)));
      }
    }
    return bytes;
  }
};

Storage storage_of(std::string_view bytes, Encoding encoding) {
  if (encoding != Encoding::utf16 && encoding != Encoding::utf32) return {};
  return {encoding == Encoding::utf16 ? sizeof(char16_t) : sizeof(char32_t), bytes[0] == '\0' || bytes[0] == '\xFE'};
}

/// Goes through the decoded text and the saved bytes side by side, a character at a time.
class SavedText {
 public:
  explicit SavedText(std::string_view bytes) : bytes_(bytes), text_(bytes), storage_(storage_of(bytes, decode(text_))) {
    const std::string mark = storage_.encoded("\xEF\xBB\xBF");
    if (bytes.starts_with(mark)) saved_ = mark.size();
  }

  /// The saved offset of a decoded one. It cannot go back.
  size_t advance_to(size_t offset) {
    while (decoded_ < offset) step();
    return saved_;
  }

  /// `text` as the file would store it, with the line end of the present line or, if that has none, of the one above.
  std::string encoded_here(const std::string& text) {
    if (!contains(text, "\n")) return storage_.encoded(text);
    const std::pair here(decoded_, saved_);
    advance_to(std::min(line_end(text_, decoded_) + 1, text_.size()));
    std::tie(decoded_, saved_) = here;
    return storage_.encoded(replace_all(text, "\n", line_end_));
  }

 private:
  const char* line_end_starting(std::string_view bytes) const {
    if (bytes.starts_with(storage_.encoded("\r\n"))) return "\r\n";
    return bytes.starts_with(storage_.encoded("\n")) ? "\n" : "\r";
  }

  void step() {
    constexpr size_t longest_sequence = 4;
    const auto [code, length] = first_code_point(std::string_view(text_).substr(decoded_));
    const std::string_view rest = bytes_.substr(saved_);
    size_t size = storage_.width;
    if (code == '\n') {
      line_end_ = line_end_starting(rest);
      size *= line_end_.size();
    } else if (storage_.width == 1) {
      // A byte that is no character has become a whole one.
      size = first_code_point(rest).second;
    } else if (length == longest_sequence) {
      size = sizeof(char32_t);
    }
    decoded_ += length;
    saved_ += size;
  }

  std::string_view bytes_;
  std::string text_;
  Storage storage_;
  std::string line_end_ = "\n";
  size_t decoded_ = 0;
  size_t saved_ = 0;
};

}  // namespace

std::string spliced_bytes(std::string_view bytes, const Splices& splices) {
  SavedText saved(bytes);
  Splices of_bytes;
  for (const Splice& splice : splices) {
    const size_t begin = saved.advance_to(splice.begin);
    std::string text = saved.encoded_here(splice.text);
    of_bytes.push_back({begin, saved.advance_to(splice.end), std::move(text)});
  }
  return spliced(bytes, of_bytes);
}

}  // namespace gpulint::edit
