// JMESPath in Kyverno's dialect, and the JSON of its literals.
#include "kyverno/jmespath.hpp"

#include <doctest/doctest.h>

#include "kyverno/scalars.hpp"
#include "texts.hpp"

namespace gpulint::kyverno::jmespath_test {
namespace {

std::string queried(const std::string& expression) {
  const cel::Value document =
      cel::Value::of(parse_document("{a: [{k: x, v: 1}, {k: z, v: 3}, {v: 2}], m: {p.q: [[1], [2, 3]]}}"));
  const cel::Value result = query(parse_expression(expression), document);
  if (result.is_failure()) return "error";
  return result.exists() ? as_text(result) : "absent";
}

TEST_CASE("JMESPath selects, projects and calls as Kyverno's dialect does") {
  const std::pair<const char*, const char*> cases[] = {{"a[0].k", "x"},
                                                       {"a[-1].v", "2"},
                                                       {"a[7]", "null"},
                                                       {"a[2].k", "absent"},
                                                       {"a[2].k || 'none'", "none"},
                                                       {"a[].k", R"(["x","z"])"},
                                                       {"a[?v > `1`].v | [0]", "3"},
                                                       {"a[?k == 'x' || !k].v", "[1,2]"},
                                                       {"a[1:].v", "[3,2]"},
                                                       {R"(m."p.q"[])", "[1,2,3]"},
                                                       {"m.*[0]", "[[1]]"},
                                                       {"[a, none][].v", "[1,3,2]"},
                                                       {"a[0].{key: k}", R"({"key":"x"})"},
                                                       {"length(a)", "3"},
                                                       {"length(none)", "error"},
                                                       {"contains(keys(m), 'p.q')", "true"},
                                                       {"sum(a[].v)", "6"},
                                                       {"join('-', map(&to_string(v), a))", "1-3-2"},
                                                       {"split('a/b', '/')[1]", "b"},
                                                       {"regex_replace_all('^(.)b', 'abc', '${1}x')", "axc"}};
  for (const auto& each : cases) CHECK_MESSAGE(queried(each.first) == each.second, each.first);
}

TEST_CASE("JMESPath that is broken, too deep or calls an unknown function is not understood") {
  for (const std::string& text :
       Strings{"time_now()", "a[", "'a", "", std::string(5000, '('), "a" + test::repeated(".a", 5000)}) {
    CHECK_THROWS_AS(queried(text), NotUnderstood);
  }
}

TEST_CASE("text is JSON only if it is one value in JSON's own grammar") {
  for (const char* text : {"1", "null", R"("a")", R"( ["a", {"b": 2}] )"}) {
    CHECK_MESSAGE(parse_json(text).exists(), text);
  }
  for (const char* text : {"", "a", "[a]", "1, 2", R"(1], "more": [2)", "{a: 1}", "'a'"}) {
    CHECK_MESSAGE(!parse_json(text).exists(), text);
  }
}

}  // namespace
}  // namespace gpulint::kyverno::jmespath_test
