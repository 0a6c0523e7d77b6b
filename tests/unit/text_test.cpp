#include "source/text.hpp"

#include <doctest/doctest.h>

#include "source/decimal.hpp"
#include "source/glob.hpp"
#include "source/path.hpp"
#include "source/sha256.hpp"
#include "source/span.hpp"
#include "source/spelling.hpp"

namespace gpulint::text_test {
namespace {

using namespace std::string_literals;

TEST_CASE("text: cutting and joining") {
  CHECK(split(" a, b ,,c;", ",;") == Strings{"a", "b", "c"});
  CHECK(before("a=b=c", "=") == "a");
  CHECK(after("a=b=c", "=") == "b=c");
  CHECK(after("abc", "=").empty());
  CHECK(after_last("abc", '/') == "abc");
  CHECK(lines_of("a\n\nb\n").size() == 3);
  CHECK(replace_all("aaa", "a", "aa") == "aaaaaa");
  CHECK(search(std::string(1000, 'a') + "b", "ab", 5) == 999);
}

TEST_CASE("text: a search finds what `find` does, wherever a block of bytes ends") {
  for (size_t place = 0; place < 200; ++place) {
    const std::string text = std::string(place, 'a') + "axb" + std::string(place % 70, 'b');
    for (const std::string_view part : {"axb", "ab", "b", "", "bbbba"}) {
      for (const size_t from : {size_t{0}, place, place + 1, text.size() + 1}) {
        CHECK(search(text, part, from) == text.find(part, from));
      }
    }
  }
}

TEST_CASE("text: a decimal number is the whole text, and finite") {
  CHECK(parse_decimal("+1.5e2") == 150);
  CHECK(parse_decimal("-.5") == -0.5);
  CHECK(parse_decimal(std::string_view("125", 2)) == 12);
  for (const char* text : {"", " 1", "1 ", "+-1", "1e", ".", "0x10", "inf", "nan", "1e999"}) {
    CHECK_FALSE(parse_decimal(text));
  }
}

TEST_CASE("text: lists read as prose") {
  CHECK(prose_list({"a"}) == "a");
  CHECK(prose_list({"a", "b", "c"}) == "a, b and c");
  CHECK(prose_list({"a", "b", "c", "d"}, 2) == "a, b and 2 more");
  CHECK(counted(1, "file") == "1 file");
  CHECK(counted(0, "file") == "0 files");
}

TEST_CASE("text: an integer is the whole string") {
  CHECK(parse_integer("+12") == 12);
  CHECK(parse_integer("-12") == -12);
  for (const char* text : {"", "+", "+-1", "1 ", "1k", "0x10", "9223372036854775808"}) CHECK_FALSE(parse_integer(text));
}

TEST_CASE("text: globs") {
  CHECK(glob_match("acme-*", "acme-dev"));
  CHECK_FALSE(glob_match("acme-*", "acme"));
  CHECK_FALSE(glob_match("*.yaml", "a/b.yaml"));
  CHECK(glob_match("**/b.yaml", "b.yaml"));
  CHECK(glob_match("a/**/d", "a/b/c/d"));
  CHECK_FALSE(glob_match("**/b.yaml", "ab.yaml"));
  CHECK(glob_match("n[0-9][!a]?", "n1bc"));
  CHECK_FALSE(glob_match("n[!a]", "na"));
  CHECK(glob_match("a\\*[", "a*["));
  // A backtracking matcher would not finish this.
  CHECK_FALSE(glob_match("*a*a*a*a*a*a*a*a*a*a*a*a*b", std::string(500, 'a')));
}

TEST_CASE("text: the nearest spelling") {
  CHECK(edit_distance("tenants", "tenatns") == 1);
  CHECK(edit_distance("kitten", "sitting") == 3);
  CHECK(nearest("Namespace", {"accounts", "namespaces", "groups"}) == "namespaces");
  CHECK(nearest("a", {}).empty());
}

TEST_CASE("text: scanned text cannot steer a terminal") {
  CHECK(printable("a\x1B[2J\tb\n") == "a\uFFFD[2J b ");
  CHECK(printable(std::string{'\xE2', '\x80', '\xAE'}) == "\uFFFD");
  CHECK(printable("é€😀\xC3") == "é€😀\uFFFD");
}

TEST_CASE("text: decoding names the encoding and repairs bad sequences") {
  const auto decoded = [](std::string bytes, Encoding expected) {
    CHECK(decode(bytes) == expected);
    return bytes;
  };
  CHECK(decoded("a\r\nb\rc\r", Encoding::utf8) == "a\nb\nc\n");
  CHECK(decoded("\xEF\xBB\xBFx", Encoding::utf8_with_bom) == "x");
  CHECK(decoded("\xFF\xFE\x3D\xD8\x00\xDE\x3D\xD8"s, Encoding::utf16) == "😀\uFFFD");
  CHECK(decoded("x\0y\0"s, Encoding::utf16) == "xy");
  CHECK(decoded("\xFF\xFE\0\0x\0\0\0"s, Encoding::utf32) == "x");
  CHECK(decoded("\0x\0y"s, Encoding::utf16) == "xy");
  CHECK(decoded("\xFE\xFF\xDC\x00\xD8\x3D\0x\0"s, Encoding::utf16) == "\uFFFD\uFFFDx");
  CHECK(decoded("\0\0\xFE\xFF\0\x01\xF6\0\0\x11\0\0\0\0\xD8\0"s, Encoding::utf32) == "😀\uFFFD\uFFFD");
  CHECK(decoded("", Encoding::utf8).empty());
  CHECK(decoded("\xE9" + std::string(99, 'x'), Encoding::utf8) == "\uFFFD" + std::string(99, 'x'));
  CHECK(decoded("\xC0\xAF", Encoding::utf8) == "\uFFFD\uFFFD");
  CHECK(decoded(std::string(63, 'x') + "é\xE9", Encoding::utf8) == std::string(63, 'x') + "é\uFFFD");
}

TEST_CASE("text: a position is right anywhere in a long file") {
  std::string text;
  for (int line = 0; line < 1000; ++line) text += "é€ x\n";
  const SourceFile file("/a", text);
  for (size_t line = 0; line < 1000; ++line) {
    const Position position = file.position(line * 8 + 6);
    REQUIRE(position.line == line + 1);
    REQUIRE(position.column == 4);
  }
}

TEST_CASE("text: paths") {
  CHECK(resolve_path("/a/b", "../c/./d/") == "/a/c/d");
  CHECK(resolve_path("/a", "../../b") == "/b");
  CHECK(relative_path("/a/c/d", "/a/b") == "../c/d");
  CHECK(is_within("/a/b", "/a"));
  CHECK_FALSE(is_within("/ab", "/a"));
  CHECK(path_matches("examples", "examples/a/b.yaml"));
  CHECK_FALSE(path_matches("examples", "examples.yaml"));
}

TEST_CASE("text: SHA-256 gives the digests of FIPS 180") {
  CHECK(sha256({}) == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq") ==
        "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
}

}  // namespace
}  // namespace gpulint::text_test
