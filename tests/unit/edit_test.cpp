#include <doctest/doctest.h>

#include "edit/bytes.hpp"
#include "edit/diff.hpp"
#include "edit/editor.hpp"
#include "source/format.hpp"

namespace gpulint::edit_test {

using namespace std::string_literals;
using Action = Edit::Action;

/// The text after an edit that starts where `mark` first stands, or else why it is refused.
std::string edited(const std::string& name, const std::string& text, std::string_view mark, Action action,
                   const Strings& route = {}, const std::string& value = "") {
  const SourceFile file("/repo/" + name, text);
  const size_t start = file.text.find(mark);
  REQUIRE(start != std::string::npos);
  try {
    const Edit edit{action, Excerpt(file).span(start, start + mark.size()), route, value, std::string(mark)};
    return edit::spliced_bytes(text, edit::Editor(file).change_for(edit).splices);
  } catch (const edit::Refusal& refusal) {
    return "refused: "s + refusal.what();
  }
}

std::string merged(const std::string& text, const std::string& value, const std::string& name = "a.yaml") {
  return edited(name, text, "here", Action::merge, {step_up}, value);
}

std::string without(const std::string& text, const Strings& route = {}) {
  return edited("a.yaml", text, "here", Action::remove, route);
}

TEST_CASE("new block YAML is indented as its neighbours are, and comments stay with their lines") {
  CHECK(merged("a:\n    here: 1  # one\n    l:\n    - x\n# end\nb: 2\n", "{m: {l: [y2]}}") ==
        "a:\n    here: 1  # one\n    l:\n    - x\n    m:\n        l:\n        - y2\n# end\nb: 2\n");
  CHECK(merged("- here: 1\n  s: |\n    a\n\n    # b\n- k: 2", "{z: 3}") ==
        "- here: 1\n  s: |\n    a\n\n    # b\n  z: 3\n- k: 2");
  CHECK(merged("here: 1\nl:\n- a\nz: 1", "{l: [a, {k: v, w: \"1\"}]}") == "here: 1\nl:\n- a\n- k: v\n  w: \"1\"\nz: 1");
  CHECK(merged("here: 1\n---\nb: 2\n", "{z: 3}") == "here: 1\nz: 3\n---\nb: 2\n");
  CHECK(merged("here: 1\ns: |\n  a", "{z: 3}") == "here: 1\nz: 3\ns: |\n  a");
  CHECK(merged("here: 1\n...\n", "{z: 3}") == "here: 1\nz: 3\n...\n");
}

TEST_CASE("an empty value is filled in, and a scalar keeps its quotes") {
  for (const char* nothing : {"", " null", " ~", " {}"}) {
    CHECK(merged(format("here: 1\nm:{}  # why\nz: 1\n", nothing), "{m: {k: v}}") ==
          "here: 1\nm:  # why\n  k: v\nz: 1\n");
  }
  CHECK(merged("here: 1\nk: 'old' # c\n", "{k: new}") == "here: 1\nk: 'new' # c\n");
  CHECK(merged("{here: 1, m: null}", "{m: {k: v}}") == "{here: 1, m: {k: v}}");
}

TEST_CASE("flow YAML stays flow") {
  CHECK(merged("{here: it's, b: '}' }", "{z: [1]}") == "{here: it's, b: '}', z: [1] }");
  CHECK(merged("{\n  here: 1 # a, }\n}", "{z: 2}") == "{\n  here: 1, # a, }\n  z: 2\n}");
  CHECK(merged("{\n  here: 1,\n}", "{z: 2}") == "{\n  here: 1,\n  z: 2,\n}");
}

TEST_CASE("JSON stays JSON, in its own layout") {
  CHECK(merged(R"({"here":1})", "{m: {k: v}}", "a.json") == R"({"here":1, "m": {"k": "v"}})");
  CHECK(merged("{\n\t\"here\": 1\n}\n", "{l: [true]}", "a.json") ==
        "{\n\t\"here\": 1,\n\t\"l\": [\n\t\ttrue\n\t]\n}\n");
  CHECK(merged("{\n \"here\": {}\n}", "{here: {k: 1}}", "a.json") == "{\n \"here\": {\n  \"k\": 1\n }\n}");
  CHECK(without("{\n  \"a\": 1,\n  \"here\": [2]\n}") == "{\n  \"a\": 1\n}");
}

TEST_CASE("a key is renamed within its quotes, and never to one that is there") {
  CHECK(edited("a.yaml", "'here' : 1\n", "here", Action::rename, {}, "k") == "'k' : 1\n");
  CHECK(edited("a.yaml", "here: 1\nk: 2\n", "here", Action::rename, {}, "k") == "refused: `k` is there already");
  CHECK(
      edited("a.yaml", "where: here\n", "here", Action::rename, {}, "k").starts_with("refused: the key is worked out"));
}

TEST_CASE("what is removed takes its lines, and leaves a collection of the same type") {
  CHECK(without("l:\n  # kept\n  - here: 1\n    b: 2  # goes\n  - c: 3\n", {step_up}) == "l:\n  # kept\n  - c: 3\n");
  CHECK(without("l:  # c\n- {here: 1}\nz: 1\n", {step_up}) == "l: []  # c\nz: 1\n");
  CHECK(without("l:\n- # OPS-12\n  here: 1\n- c: 3\n", {step_up}) == "l:\n- c: 3\n");
  CHECK(without("- here: 1\n  b: 2\n") == "- b: 2\n");
  CHECK(without("l: [{a: 1}, {here: 1}]\n", {step_up}) == "l: [{a: 1}]\n");
  CHECK(without("{here: 1, b: 2}") == "{b: 2}");
}

TEST_CASE("an entry moves with its own text, also inside a string") {
  CHECK(edited("a.yaml", "c: |\n  v: 1\n  here:  # why\n    n: '4'\nz: 1\n", "here", Action::move, {step_up, "s"}) ==
        "c: |\n  v: 1\n  s:\n    here:  # why\n      n: '4'\nz: 1\n");
  CHECK(edited("a.yaml", "c: \"v: 1\\nhere: 2\"\n", "here", Action::rename, {}, "k") == "c: \"v: 1\\nk: 2\"\n");
}

TEST_CASE("an edit that would not read back as meant is refused") {
  CHECK(merged("c: \"v: 1\\nhere: 2\"\n", "{z: 1}").starts_with("refused"));
  CHECK(merged("here: |+\n  a\n\n\n", "{z: 1}").starts_with("refused"));
  CHECK(merged("a: &a\n  here: 1\nb:\n  <<: *a\n", "{z: 1}").starts_with("refused: an anchor"));
  CHECK(merged("a: &a false\nhere: 1\nk: *a\n", "{k: true}").starts_with("refused: the value is an anchor's"));
  CHECK(merged("here: 1\nk: ${VALUE}\n", "{k: true}").starts_with("refused: a placeholder"));
}

TEST_CASE("HCL is changed only where it is literal") {
  CHECK(merged("x = { here = 1 }\n", "{a/b: c}", "a.tf") == "x = { here = 1, \"a/b\" = \"c\" }\n");
  CHECK(merged("x = {\n  here = 1\n  l = [\n    \"a\" # c\n  ]\n}\n", "{l: [b]}", "a.tf") ==
        "x = {\n  here = 1\n  l = [\n    \"a\", # c\n    \"b\",\n  ]\n}\n");
  CHECK(merged("r {\n  here = 1\n}\n", "{taint: {key: k, effect: e}}", "a.tf") ==
        "r {\n  here = 1\n\n  taint {\n    key    = \"k\"\n    effect = \"e\"\n  }\n}\n");
  CHECK(edited("a.tf", "x = f({ here = 1 })\n", "here", Action::rename, {}, "a.b") == "x = f({ \"a.b\" = 1 })\n");
  CHECK(merged("x = <<-EOT\n  here: 1\n  EOT\n", "{z: 2}", "a.tf") == "x = <<-EOT\n  here: 1\n  z: 2\n  EOT\n");
  CHECK(merged("x = { here = 1, l = concat([], var.l) }\n", "{l: [b]}", "a.tf").starts_with("refused"));
  CHECK(merged("r {\n  here = 1\n}\n", "{securityContext: {a: 1}}", "a.tf").starts_with("refused"));
}

TEST_CASE("a Slurm setting keeps its spelling, and a new one goes before the nodes") {
  const auto set = [](const std::string& text, std::string_view mark, Action action = Action::set_setting) {
    return edited("slurm.conf", text, mark, action, {"Key"}, "v");
  };
  CHECK(set("A=1 key = \"old\" # c\n", "key") == "A=1 key = \"v\" # c\n");
  CHECK(set("A=1 # c\n\n# nodes\nNodeName=n\n", "A") == "A=1 # c\nKey=v\n\n# nodes\nNodeName=n\n");
  CHECK(set("A=1\nB=2 \\\n\nNodeName=n\n", "A") == "A=1\nKey=v\nB=2 \\\n\nNodeName=n\n");
  CHECK(edited("a.yaml", "conf:\n  A: 1\n", "conf", Action::set_setting, {"Key"}, "v") ==
        "conf:\n  A: 1\n  Key: \"v\"\n");
  CHECK(set("# none", "#") == "# none\nKey=v");
  CHECK(set("PartitionName=p \\\n  B=2 # c\n", "Part", Action::set_on_line) == "PartitionName=p \\\n  B=2 Key=v # c\n");
  CHECK(edited("a.yaml", "conf: |\n  A=1\nz: 1\n", "conf", Action::set_setting, {"Key"}, "v") ==
        "conf: |\n  A=1\n  Key=v\nz: 1\n");
}

TEST_CASE("a comment goes with its line only if it is alone there") {
  CHECK(edited("a.yaml", "a: 1  # here\n", "here", Action::remove_comment) == "a: 1\n");
  CHECK(edited("a.yaml", "a:\n  # here\n  b: 1\n", "here", Action::remove_comment) == "a:\n  b: 1\n");
}

TEST_CASE("what looks like a comment inside a string stays") {
  for (const char* text : {"a: |\n  b\n  # here\n", "a: \"b\n  # here\n  c\"\n"}) {
    CHECK(edited("a.yaml", text, "here", Action::remove_comment).starts_with("refused: it stands inside a string"));
  }
}

TEST_CASE("no other byte changes, however the file was saved") {
  CHECK(merged("\xEF\xBB\xBF# \xC3\xA9\r\nhere: 1\r\n", "{z: 2}") == "\xEF\xBB\xBF# \xC3\xA9\r\nhere: 1\r\nz: 2\r\n");
  CHECK(merged("# caf\xE9\nm:\r\n  here: 1\r\nb: 1\n", "{z: 2}") == "# caf\xE9\nm:\r\n  here: 1\r\n  z: 2\r\nb: 1\n");
  CHECK(merged("a: 1\rhere: 1", "{z: 2}") == "a: 1\rhere: 1\rz: 2");
  CHECK(edit::spliced_bytes("\xFF\xFE\x3D\xD8\x00\xDE\r\0\n\0a\0"s, {{5, 6, "b\n"}}) ==
        "\xFF\xFE\x3D\xD8\x00\xDE\r\0\n\0b\0\r\0\n\0"s);
  CHECK(edit::spliced_bytes("\0a\0b"s, {{1, 1, "\xC3\xA9"}}) == "\0a\0\xE9\0b"s);
  CHECK(edit::spliced_bytes("\xFF\xFE\0\0a\0\0\0"s, {{1, 1, "b"}}) == "\xFF\xFE\0\0a\0\0\0b\0\0\0"s);
}

TEST_CASE("a patch has three lines of context, and marks a missing line end") {
  CHECK(edit::unified_diff("a b", "1\n2\n3\n4\n5", "1\n2\n3\n4\n5\n6") ==
        "diff --git a/a b b/a b\n--- a/a b\t\n+++ b/a b\t\n@@ -2,4 +2,5 @@\n 2\n 3\n 4\n-5\n\\ No newline at end of "
        "file\n"
        "+5\n+6\n\\ No newline at end of file\n");
  CHECK(edit::unified_diff("a", "", "x\n").ends_with("@@ -0,0 +1,1 @@\n+x\n"));
  CHECK(edit::unified_diff("a", "x\n", "x\n").empty());
}

TEST_CASE("a patch of many changes shows those alone") {
  std::string before;
  std::string after;
  for (int i = 0; i < 1000; ++i) {
    before += format("name {}\nsame\n", i);
    after += format("name {}\nsame\nnew\n", i);
  }
  const std::string patch = edit::unified_diff("a", before, after);
  const std::vector<std::string_view> lines = lines_of(patch);
  CHECK(std::ranges::count(lines, "+new") == 1000);
  CHECK(std::ranges::count_if(lines, [](std::string_view each) { return each.starts_with('-'); }) == 1);
}

}  // namespace gpulint::edit_test
