// The expected values are what kubectl makes of the same text.
#include <doctest/doctest.h>

#include "source/format.hpp"
#include "source/limits.hpp"
#include "texts.hpp"
#include "yaml/reader.hpp"

namespace gpulint::yaml::yaml_test {
namespace {

using namespace std::string_literals;
using test::repeated;

struct Parsed {
  explicit Parsed(std::string bytes) : file("/a.yaml", std::move(bytes)), root(parse_all(Excerpt(file)).at(0)) {}
  SourceFile file;
  Node root;
};

std::string place_of(Span span) { return format("{}:{}", locate(span).line, locate(span).column); }

/// The documents as JSON, or `LINE: message` for a refusal.
std::string reading_of(std::string bytes, Dialect dialect = Dialect::kubernetes) {
  const SourceFile file("/a.yaml", std::move(bytes));
  try {
    Strings documents;
    for (const Node& root : parse_all(Excerpt(file), dialect)) documents.push_back(to_json(root));
    return join(documents, " ");
  } catch (const InputError& error) {
    return format("{}: {}", locate(error.span).line, error.what());
  }
}

bool is_refused(std::string bytes, std::string_view cause) {
  return contains(after(reading_of(std::move(bytes)), ": "), cause);
}

TEST_CASE("yaml: every encoding and line end reads alike") {
  const std::string expected = R"({"a":1,"b":2})";
  CHECK(reading_of("a: 1\r\nb: 2") == expected);
  CHECK(reading_of("a: 1 # c\rb: 2") == expected);
  CHECK(reading_of("\xEF\xBB\xBF"
                   "a: 1\nb: 2\n") == expected);
  CHECK(reading_of("\xFF\xFE"
                   "a\0:\0 \0\xE9\0"s) == R"({"a":"é"})");
  CHECK(reading_of("\xFE\xFF\0a\0:\0 \0\xE9"s) == R"({"a":"é"})");
  CHECK(reading_of("a: caf\xE9\n") == "{\"a\":\"caf\uFFFD\"}");
}

TEST_CASE("yaml: characters that would hide a key are refused") {
  CHECK(is_refused("v: a\0b"s, "control characters"));
  CHECK(is_refused("v: \x1B[0m", "control characters"));
  for (const std::string line_break : {"\xC2\x85", "\u2028", "\u2029"}) {
    CHECK(is_refused("v: 1 # c" + line_break + "privileged: true", "Unicode line break"));
  }
}

TEST_CASE("yaml: what yaml-cpp would swallow is refused") {
  CHECK(reading_of("v: \"abc\nprivileged: true\n") == "1: this quote is never closed");
  CHECK(reading_of("v: 'it''s\nprivileged: true\n") == "1: this quote is never closed");
  CHECK(reading_of("v: 1\nprivileged\n") == "2: expected a ':' after this key");
  CHECK(reading_of("? a\n: 1\nb : {c}\n") == R"({"a":1,"b":{"c":null}})");
  CHECK(printable(Parsed(R"(v: "\_")").root["v"].text()) == "\uFFFD");
}

TEST_CASE("yaml: inputs on which yaml-cpp never ends are refused") {
  CHECK(is_refused(",", "unexpected ','"));
  CHECK(is_refused(R"({"a": 1},)", "not valid JSON"));
  CHECK(reading_of("- a\n,\n").starts_with("2: "));
  CHECK(reading_of("!a: 1\n? \n").starts_with("2: "));
}

TEST_CASE("yaml: a syntax error says what to mend") {
  CHECK(reading_of("a:\n\tb: 1\n") == "2: a tab cannot indent YAML; use spaces");
  CHECK(is_refused("a:\n    b: 1\n  c: 2\n", "indentation"));
  CHECK(is_refused("a: b: c\n", "quote the value"));
  CHECK(is_refused("a:\u00A0 1\nb: 2\n", "no-break space"));
  CHECK(is_refused("```yaml\na: 1\n```\n", "code fence"));
}

TEST_CASE("yaml: JSON is tried first, and may be a stream") {
  CHECK(reading_of(R"({"a": "\/\ud83d\ude00"} {"b": [1, null, true]})") == R"({"a":"/😀"} {"b":[1,null,true]})");
  CHECK(reading_of(R"({"a": yes})") == R"({"a":true})");
  CHECK(reading_of("{\"a\": 1,\n\"b\": ").starts_with("2: not valid JSON"));
  CHECK(place_of(Parsed("{\"a\": [1,\n  {\"b\": -2.5}]}").root["a"].items()[1]["b"].value_span()) == "2:9");
}

TEST_CASE("yaml: documents are split before they are parsed") {
  CHECK(reading_of("---\na: 1\n--- # c\nb: 2\n---# c\n\n---\nc: 3") == R"({"a":1} {"b":2} {"c":3})");
  CHECK(reading_of("v: 1\n---\n\xEF\xBB\xBF"
                   "apiVersion: v1") == R"({"v":1} {"apiVersion":"v1"})");
  CHECK(is_refused("a: 1\n----\n", "only a comment may follow"));
  CHECK(is_refused("--- {a: 1}\n", "only a comment may follow"));
  CHECK(reading_of("a: &x 1\n---\nb: *x\n").starts_with("3: "));
}

TEST_CASE("yaml: text after the end of a document is dropped, and its place is kept") {
  const auto dropped_line = [](const std::string& text) {
    const SourceFile file("/a.yaml", text);
    const Document document = parse(Excerpt(file), split_documents(file.text).at(0));
    CHECK(to_json(document.root) == R"({"a":1})");
    return locate(document.dropped).line;
  };
  CHECK(dropped_line("a: 1\n...\nb: 2") == 3);
  CHECK(dropped_line("  a: 1\nb: 2") == 2);
  CHECK(dropped_line("a: 1\n...\n# c\n") == 0);
}

TEST_CASE("yaml: plain scalars are typed as in YAML 1.1") {
  CHECK(reading_of("[y, Yes, ON, true, n, No, OFF, false]") == "[true,true,true,true,false,false,false,false]");
  CHECK(reading_of("[010, 0o10, 08, 0x10, 0b11, 1_000, 1e3, -0x10, .5]") == "[8,8,8,16,3,1000,1000,-16,0.5]");
  CHECK(reading_of("[yEs, 1:30, 2001-01-01, 'yes', \"1\", 1e999]") ==
        R"(["yEs","1:30","2001-01-01","yes","1","1e999"])");
  CHECK(reading_of("[!!str yes, !!int \"3\", ~, Null]") == R"(["yes",3,null,null])");
  CHECK(is_refused("a: .inf", "infinity"));
  CHECK(reading_of("a: '.inf'") == R"({"a":".inf"})");
}

TEST_CASE("yaml: keys are typed, and the last of two wins whole") {
  CHECK(reading_of("on: 1\nn: 2\n0x10: 3") == R"({"true":1,"false":2,"16":3})");
  CHECK(is_refused("~: 1", "a key must be"));
  CHECK(is_refused("[a]: 1", "a key must be"));
  CHECK(reading_of("a: {b: 1}\na: {c: 2}") == R"({"a":{"c":2}})");
  std::string many;
  for (int i = 0; i < 100; ++i) many += format("k{}: {}\n", i % 50, i);
  const Parsed large(many);
  CHECK(large.root.entries().size() == 50);
  CHECK(large.root["k7"].integer() == 57);
}

TEST_CASE("yaml: gpulint's own files keep their keys and lose nothing") {
  CHECK(reading_of("on: 1", Dialect::strict) == R"({"on":1})");
  CHECK(reading_of("a: 1\na: 2", Dialect::strict).starts_with("2: `a` is given twice"));
  CHECK(reading_of("  a: 1\nb: 2", Dialect::strict).starts_with("2: the document ends"));
}

TEST_CASE("yaml: merges apply in file order") {
  CHECK(reading_of("{p: false, <<: {p: true}}") == R"({"p":true})");
  CHECK(reading_of("{<<: {p: true}, p: false}") == R"({"p":false})");
  CHECK(reading_of("<<: [{p: 1}, {p: 2}]") == R"({"p":1})");
  CHECK(reading_of("<<: {p: 1}\n<<: {p: 2}") == R"({"p":2})");
  CHECK(reading_of("'<<': {p: 1}") == R"({"<<":{"p":1}})");
  CHECK(is_refused("<<: 1", "needs a map"));
  CHECK(is_refused("<<:", "needs a map"));
}

TEST_CASE("yaml: aliases cannot loop or multiply") {
  CHECK(reading_of("a: &x [1]\nb: *x") == R"({"a":[1],"b":[1]})");
  CHECK(is_refused("a: *x", "not defined"));
  CHECK(is_refused("&a [*a]", "contains itself"));
  std::string levels = "a0: &a0 [x]\n";
  for (int i = 1; i <= 11; ++i) levels += format("a{0}: &a{0} [{1}]\n", i, repeated(format("*a{},", i - 1), 9));
  CHECK(is_refused(levels, limits::too_many_nodes));
  const std::string long_text = repeated("x", 10'000);
  CHECK(is_refused("a: &a " + long_text + "\nb: [" + repeated("*a,", 1000) + "]", "8 MiB"));
  CHECK(is_refused("a: &a {k: " + long_text + "}\nb: [" + repeated("{<<: *a},", 1000) + "]", "8 MiB"));
}

TEST_CASE("yaml: nesting stops at 200") {
  const auto nested = [](size_t depth, const std::string& inside) {
    return repeated("[", depth) + inside + repeated("]", depth);
  };
  CHECK(reading_of(nested(200, "")) == nested(200, ""));
  CHECK(is_refused(nested(201, ""), limits::nested_too_deep));
  CHECK(is_refused(repeated("[", 100'000), limits::nested_too_deep));
  CHECK(is_refused(repeated("- ", 100'000), limits::nested_too_deep));
  CHECK(is_refused("{\"a\":" + nested(100'000, "") + "}", limits::nested_too_deep));
  CHECK(is_refused("a: &a " + nested(150, "") + "\nb: " + nested(150, "*a"), limits::nested_too_deep));
}

TEST_CASE("yaml: oversized documents are refused before they are parsed") {
  CHECK(is_refused("a: " + std::string(limits::document_bytes, 'x'), limits::document_too_large));
  CHECK(is_refused("[" + repeated("1,", limits::document_nodes) + "1]", limits::too_many_nodes));
  CHECK(is_refused(std::string(2 * limits::document_nodes, '['), limits::nested_too_deep));
}

TEST_CASE("yaml: empty values count as nodes") {
  CHECK(is_refused("a: &a\n" + repeated("-\n", 1000) + "b: [" + repeated("*a,", 1000) + "]", limits::too_many_nodes));
}

TEST_CASE("yaml: a tree that patches have grown is held to the same limits") {
  const Node text = Node::scalar(std::string(limits::document_bytes / 4, 'x'), {});
  CHECK_NOTHROW(refuse_oversized(Node::list({text, text}, {}), {}));
  CHECK_THROWS_WITH(refuse_oversized(Node::list(std::vector(5, text), {}), {}), limits::document_too_large);
  Node wide = Node::scalar("", {});
  for (int i = 0; i < 7; ++i) wide = Node::list(std::vector(10, wide), {});
  CHECK_THROWS_WITH(refuse_oversized(wide, {}), limits::too_many_nodes);
}

TEST_CASE("yaml: unrendered Helm fails unless it is inside a string") {
  CHECK(is_refused("v: {{ .Values.x }}", "a key must be"));
  CHECK(reading_of("a: 1\n{{- if .x }}\nb: 2").starts_with("2: "));
  const Parsed quoted("a: \"{{ .x }}\"\nb: a-{{ .x }}");
  CHECK(quoted.root["a"].is_placeholder());
  CHECK(quoted.root["b"].text() == "a-{{ .x }}");
}

TEST_CASE("yaml: positions count characters and point at content") {
  CHECK(place_of(Parsed("é€: b").root["é€"].value_span()) == "1:5");
  CHECK(place_of(Parsed("\xEF\xBB\xBF"
                        "a: 1\r\nb: 2")
                     .root["b"]
                     .value_span()) == "2:4");
  CHECK(place_of(Parsed("a:\n\n# c\nb: 1").root["a"].span()) == "1:1");
  CHECK(place_of(Parsed("a: &x !!str\n  text").root["a"].value_span()) == "2:3");
  CHECK(place_of(Parsed("a: |\n  text").root["a"].value_span()) == "1:4");
  CHECK(locate(Parsed("gpu: 'one' # c").root["gpu"].span()).end_column == 11);
}

TEST_CASE("yaml: positions in embedded text are positions in the outer file") {
  const auto replicas_in = [](const std::string& text) {
    const Parsed outer(text);
    const Node inner = parse_embedded(outer.root["data"]);
    CHECK(inner.at("mps.replicas").integer() == 4);
    return place_of(inner.at("mps.replicas").value_span());
  };
  CHECK(replicas_in("data: |-\n  mps:\n\n    replicas: 4\n") == "4:15");
  CHECK(replicas_in(R"(data: "a: \"b\"\nmps:\n  replicas: 4\n")") == "1:36");
  CHECK(replicas_in("data: '{a: ''b'', mps: {replicas: 4}}'") == "1:35");
  CHECK(replicas_in(R"({"data": "a: \u00e9\nmps:\n  replicas: 4"})") == "1:40");
  // `kubectl create configmap --from-file` keeps a Windows file's line ends.
  CHECK(replicas_in(R"(data: "mps:\r\n  replicas: 4\r\n")") == "1:28");
  CHECK_THROWS_AS(parse_embedded(Parsed(R"(data: "a: 1 # c\rb: 2")").root["data"]), InputError);
}

TEST_CASE("yaml: a large List is taken one item at a time") {
  const auto items_of = [](const std::string& text) {
    const SourceFile file("/a.yaml", text);
    Strings items;
    for (const Piece& item : split_items(split_documents(file.text).at(0))) {
      items.push_back(to_json(parse(Excerpt(file), item).root));
    }
    return items;
  };
  const std::string filler = "# " + std::string(size_t{128} << 10U, 'x');
  CHECK(items_of("items:\n- a: 1\n  b:\n  - 2\n" + filler + "\n- c: 3\nkind: List\n") ==
        Strings{R"([{"a":1,"b":[2]}])", R"([{"c":3}])"});
  CHECK(items_of(R"({"x": {"items": [1]}, "y": ")" + filler + R"(", "items": [{"a": "}\""}, {}]})") ==
        Strings{R"({"a":"}\""})", "{}"});
  CHECK(items_of("items:\n- a: &x 1\n- b: *x\n" + filler).empty());
  CHECK(items_of("items:\n- a: 1\n").empty());
}

TEST_CASE("yaml: every string that is written reads back as itself") {
  for (const char* text :
       {"on", "N", "null", "~", "", "1e3", "0x10", "1_000", "a: b", "a #b", "x\ny", "x\n y\n", " x\n", "é"}) {
    const Node value = Node::scalar(text, {});
    const SourceFile file("/out.yaml", to_yaml(Node().with(text, value).with("list", Node::list({value}, {}))));
    const Node read = parse_all(Excerpt(file)).at(0);
    CHECK_MESSAGE(to_json(read[text]) == to_json(value), file.text);
    CHECK_MESSAGE(to_json(read["list"].items()[0]) == to_json(value), file.text);
  }
}

TEST_CASE("yaml: two trees are the same value just where their JSON is the same") {
  const Parsed all("[1, 1.0, 0x1, '1', yes, true, 'true', ~, [], {}, [1], [1, 2], {a: 1}, {b: 1}, {a: [1]}, {a: [2]}]");
  for (const Node& one : all.root.items()) {
    for (const Node& other : all.root.items()) CHECK(is_same_value(one, other) == (to_json(one) == to_json(other)));
  }
}

TEST_CASE("yaml: editing a tree leaves the original whole") {
  const Parsed base("a: {b: 1, c: [2]}\nd: 3");
  CHECK(to_json(base.root.with_at("a.e.f", base.root["d"]).without("d")) == R"({"a":{"b":1,"c":[2],"e":{"f":3}}})");
  CHECK(to_json(merge_values(base.root, Parsed("a: {c: [4]}\nd: null").root)) == R"({"a":{"b":1,"c":[4]},"d":null})");
  CHECK(to_json(base.root) == R"({"a":{"b":1,"c":[2]},"d":3})");
  CHECK_FALSE(base.root.at("d.x.y").exists());
}

}  // namespace
}  // namespace gpulint::yaml::yaml_test
