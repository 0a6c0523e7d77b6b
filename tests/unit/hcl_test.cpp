#include <doctest/doctest.h>

#include "hcl/documents.hpp"
#include "hcl/evaluator.hpp"
#include "hcl/types.hpp"
#include "texts.hpp"

namespace gpulint::hcl_test {
namespace {

struct NoFiles : hcl::Files {
  std::string absolute(const std::string& path) const override { return path; }
  const SourceFile* open(const std::string& /*path*/) override { return nullptr; }
  std::optional<Strings> list(const std::string& /*folder*/) override { return std::nullopt; }
};

/// A file of arguments, each of which can use those above it, and `later`, which is unknown.
struct Evaluated {
  explicit Evaluated(const std::string& text) : file("/main.tf", text), body(hcl::parse_file(file)) {
    hcl::Scope scope = hcl::Scope().with("later", hcl::Value::unknown("it comes later", {}));
    for (const hcl::Attribute& each : body.attributes) {
      last = each.name == "type" ? hcl::constrained(last, each.value, evaluator)
                                 : evaluator.evaluate_or_unknown(each.value, scope);
      scope = scope.with(each.name, last);
    }
  }

  SourceFile file;
  hcl::Block body;
  NoFiles files;
  hcl::Evaluator evaluator{files};
  hcl::Value last;
};

std::string json(const std::string& expression) { return hcl::json_text(Evaluated("a = " + expression).last); }

/// The line and the message of the refusal.
std::string refusal(const std::string& text) {
  const SourceFile file("/main.tf", text);
  try {
    hcl::parse_file(file);
  } catch (const InputError& error) {
    return std::to_string(locate(error.span).line) + ": " + std::string(after_last(error.what(), ':'));
  }
  return "";
}

}  // namespace

TEST_CASE("hcl: operators bind and convert as the language says") {
  CHECK(json("[1 + 2 * 3, 8 - 2 - 1, 5 / 2, \"2\" + 1, -(1), !true || 1 < 2]") == "[7,5,2.5,3,-1,true]");
  CHECK(json("[\"1\" == 1, true ? 1 : \"a\", \"${true}\", false && nothing]") == R"([false,"1",true,false])");
  CHECK(json("[null[*], \"a\"[*], [{a = [1]}][*].a[0], [{a = [1]}].*.a[0]]") == R"([[],["a"],[1],[1]])");
  CHECK(json("{for v in [\"b\", \"a\", \"b\"] : v => 1...}") == R"({"a":[1],"b":[1,1]})");
}

TEST_CASE("hcl: templates trim, indent and escape") {
  CHECK(json(R"("a ${~ 1 ~} $${b} \u00e9")") == "\"a1${b} \xC3\xA9\"");
  CHECK(json("<<-EOT\n    a\n\n      b\n    EOT\n") == R"("a\n\n  b\n")");
  CHECK(json("<<EOT\n%{ for v in [1, 2] ~}\n- ${v}\n%{ endfor ~}\nEOT\n") == R"("- 1\n- 2\n")");
}

TEST_CASE("hcl: an unknown value leaves what is around it known") {
  CHECK(json("merge({a = later.id}, {b = 1})") == R"({"a":"$unknown","b":1})");
  CHECK(json("[length([later]), false && later, \"a-${later}\"]") == R"([1,false,"a-$unknown"])");
  CHECK(json("yamldecode(\"a: ${later}\\nb: 1\")") == R"({"a":"$unknown","b":1})");
  CHECK(json("yamldecode(yamlencode({a = later, b = 1})).b") == "1");
}

TEST_CASE("hcl: what cannot be evaluated is unknown, and never a fallback or absent") {
  for (const char* each : {"merge(later, {})", "try(later.a, 1)", "try(uuid(), 1)", "later ? 1 : 1", "can(later.a)",
                           "lookup(later, \"a\", 1)", "flatten([later])", "toset([later])", "coalesce(later, 1)",
                           "[for v in [1] : v if later]", "{(later) = 1}", "later == null", "file(\"absent\")", "{}.a",
                           "tolist([]) == []", "range(2000)"}) {
    CAPTURE(each);
    CHECK(Evaluated(std::string("a = ") + each).last.is_unknown());
  }
}

TEST_CASE("hcl: a value keeps the line where it was written") {
  const Evaluated passed("a = {\n  size = 4\n}\nb = [for k, v in merge(a, {}) : try(v, 0)]\nc = b[0]\n");
  CHECK(locate(passed.last.span()).line == 2);
  const Evaluated text("a = <<EOT\n%{ for v in [1, 2, 3] ~}\nk${v}: x\n%{ endfor ~}\nlast: y\nEOT\n");
  const yaml::Node document = hcl::documents_in(text.last)[0];
  CHECK(locate(document["k3"].span()).line == 3);
  CHECK(locate(document["last"].span()).line == 5);
}

TEST_CASE("hcl: a type fills in defaults at every depth, and drops what it does not declare") {
  const Evaluated typed(
      "a = {p = {n = \"2\", other = 1}}\n"
      "type = map(object({n = number, s = optional(string), o = optional(object({d = optional(bool, true)}), {})}))\n");
  CHECK(hcl::json_text(typed.last) == R"({"p":{"n":2,"o":{"d":true},"s":null}})");
  CHECK_THROWS_AS(Evaluated("a = {}\ntype = object({n = number})\n"), hcl::Failure);
}

TEST_CASE("hcl: a syntax error has its line") {
  CHECK(refusal("a \"b\" c { d = 1 } # e\n/* f */ g = [\n1,\n]\n") == "");
  CHECK(refusal("a = 1\nb = \"c\nd = 2\n") == "2:  this string is never closed");
  CHECK(refusal("\na {\n  b = 1\n") == "2:  this block is never closed");
  CHECK(refusal("a = <<EOT\nb\n") == "1:  this heredoc is never closed");
  CHECK(refusal("a = 1\na = 2\n") == "2:  `a` is already set");
  CHECK(refusal("a = [1\n2]\n") == "2:  expected `,` or `]`");
  CHECK(refusal("a = \"%{ if b }\"\n") == "1:  this `if` has no `endif`");
  for (const char* step : {"(", "-", "[", "1 + ", "\"${", "b ? c : "}) {
    CHECK(contains(refusal("a = " + test::repeated(step, 1000)), "nesting limit"));
  }
}

}  // namespace gpulint::hcl_test
