// CEL: what expressions give, and what their results rest on.
#include <doctest/doctest.h>

#include <random>
#include <set>

#include "cel/program.hpp"
#include "made_up.hpp"
#include "source/format.hpp"
#include "texts.hpp"

namespace gpulint::cel::cel_test {
namespace {

using test::made_up;
using test::node_at;
using test::repeated;
using yaml::Node;

struct ObjectScope : Scope {
  explicit ObjectScope(Value value) : object(std::move(value)) {}
  Value variable(std::string_view name) override { return name == "object" ? object : Value(); }

  Value object;
};

std::string shown(const Value& value) {
  if (value.is_failure()) return value.is(Type::error) ? "error" : "unknown";
  return yaml::to_json(to_node(value, {}, nullptr).node);
}

std::string result(const std::string& expression, const std::string& object = "{}") {
  ObjectScope scope(Value::of(made_up(object), Placeholders::are_unknown));
  try {
    const Value value = Program(expression, {}, Placeholders::are_unknown).evaluate(scope);
    CHECK(value.trail().empty());
    return shown(value);
  } catch (const InputError& error) {
    return name_of(error.code);
  }
}

void check_all(const std::string& expected, std::initializer_list<const char*> expressions,
               const std::string& object = "{}") {
  for (const std::string expression : expressions) CHECK_MESSAGE(result(expression, object) == expected, expression);
}

/// The reads of a condition, but for those of presence if they are not asked for.
std::string reads(const std::string& expression, const Node& object, bool with_presence = false,
                  bool rules_out_errors = true) {
  ObjectScope scope(Value::traced(object, "object"));
  scope.rules_out_errors = rules_out_errors;
  const Value value = Program(expression).decide(scope);
  std::set<std::string> all;
  for (const Read* read : value.trail().reads()) {
    const std::string path = replace_all(join(read->path, "."), "object.", "") + (read->is_of_key ? "~" : "");
    switch (read->kind) {
      case Read::Kind::presence: all.insert(with_presence ? path + "?" : ""); break;
      case Read::Kind::equality: all.insert(path + "=" + read->operand); break;
      case Read::Kind::position: break;
      case Read::Kind::end: all.insert(path + "$"); break;
      case Read::Kind::test: all.insert(format("{}:{}({}){}", path, read->operation, read->operand, read->outcome));
    }
  }
  all.erase("");
  return join({all.begin(), all.end()}, " ");
}

TEST_CASE("cel: literals and operators") {
  check_all("true", {R"('\x41\101\u0041\U00000041' == "AAAA")", R"(r'\n' == '\\n')", "'''a'b''' == \"a'b\"",
                     "size('é') == 1 && size(b'é') == 2", "0x1F == 31 // a comment", "1 + 2 * 3 - 7 / 2 % 2 == 6",
                     "-9223372036854775808 < 0", "1u == 1.0 && 1 < 1.5 && .5e1 == 5", "[1, 2,] + [3] == [1, 2, 3]",
                     "{'a': 1, 'b': [2]} == {'b': [2], 'a': 1}", "{1: 'a'}[1u] == 'a'", "!!true",
                     "{'a': 1, 'a': 2}.a == 2", "string(1e6) + string(0.5) == '1e+060.5'", "null != 0",
                     "false ? false : true ? true : false", "type(1) == int && type('') != bytes"});
  check_all("error", {"9223372036854775807 + 1", "1 / 0", "1 + 1.0", "'1' > 0", "[1][1]", "{'a': 1}.b", "!1", "0u - 1u",
                      "1 ? 2 : 3", "int('1.5')", "int(1e19)", "string(b'\\xff')"});
  check_all("true", {"double('+1.5e1') == 15.0", "double('-Inf') < -1e308", "double('NaN') != double('nan')"});
  check_all("error", {"double(' 1')", "double('1e999')"});
  check_all("syntax", {"", "1 +", "(1", "'a", "'\\q'", "9223372036854775808", "a = 1", "has(a)", "if",
                       "[1].all(1, true)", "1 2", "`a`"});
}

TEST_CASE("cel: an error or an unknown gives way only to what decides the matter") {
  check_all("false", {"1 / 0 > 0 && false", "false && authorizer.allowed()", "url('a').b() && false",
                      "[0, 1].all(n, 1 / n > 1)"});
  check_all("true", {"1 / 0 > 0 || true", "nobody || true", "[0, 1].exists(n, 1 / n == 1)"});
  check_all("error", {"1 / 0 > 0 && true", "[0, 1].exists_one(n, 1 / n == 1)", "[0].map(n, 1 / n)", "nobody + 1 / 0"});
  check_all("unknown",
            {"true && nobody", "1 / 0 > 0 || nobody", "nobody ? 1 : 1", "timestamp('2020') > 1", "has(no.body)",
             "[1].filter(n, nobody)", "'a' == '${TENANT}'", "'b' in object.names", "object.names.join()"},
            "{names: [a, '${OTHER}']}");
  CHECK(result("'a' in object.names && 'a'.matches('^a$')", "{names: [a, '${OTHER}']}") == "true");
}

TEST_CASE("cel: fields, optionals and macros") {
  check_all("true",
            {"has(object.a) && !has(object.z)", "object.`x-y` == 1",
             "!has(object.__namespace__) && object.namespace == 'n'", "object.?z.y.orValue(3) == 3",
             "object.a[?1].value() == 2 && !object.a[?2].hasValue()", "[?object.?z, ?object.a[?0]] == [1]",
             "{?'k': object.?z} == {}", "object.?z.or(optional.of(1)).optMap(n, n + 1) == optional.of(2)",
             "!optional.ofNonZeroValue('').hasValue()", "object.a.map(n, n > 1, n * 2) == [4]",
             "object.a.filter(n, n < 2) == [1]", "object.a.all(i, n, n == i + 1)", "object.exists(k, k == 'a')",
             "object.a.existsOne(i, n, n == 2)", "{'a': 1}.transformMap(k, v, v + 1) == {'a': 2}",
             "{'a': 'b'}.transformMapEntry(k, v, {v: k}) == {'b': 'a'}", "object.a.transformList(i, n, i) == [0, 1]",
             "[1].all(object, [2].all(n, object < n))", "cel.bind(n, 2, n * n) == 4"},
            "{a: [1, 2], x-y: 1, namespace: 'n'}");
  CHECK(result("Object{spec: Object.spec{a: 1, ?b: optional.none()}}") == R"({"spec":{"a":1}})");
}

TEST_CASE("cel: the libraries of Kubernetes") {
  check_all("true", {"'a,b,c'.split(',', 2) == ['a', 'b,c']", "['a', 'b'].join('-') == 'a-b'",
                     "'éab'.substring(1, 2) == 'a' && 'éab'.indexOf('b') == 2", "' A '.trim().lowerAscii() == 'a'",
                     "'aaa'.replace('a', 'b', 2) == 'bba' && 'ab'.replace('', '-') == '-a-b-'",
                     "'%s=%d'.format(['a', 1]) == 'a=1'", "'a1b22'.findAll('[0-9]+') == ['1', '22']",
                     "'ab'.find('[0-9]') == ''", "[3, 1].sum() == 4 && [3, 1].min() == 1 && ![3, 1].isSorted()",
                     "[1, 2, 1].lastIndexOf(1) == 2 && [1, 2, 1].distinct() == [1, 2]",
                     "[[2], [1]].flatten().sort().slice(0, 1) == [1]", "sets.contains([1, 2], [2])",
                     "sets.equivalent([1, 1], [1]) && !sets.intersects([1], [2])",
                     "quantity('1Ki') == quantity('1024') && quantity('1e3').asInteger() == 1000",
                     "quantity('0.1').add(quantity('200m')).compareTo(quantity('0.3')) == 0",
                     "quantity('1G').isLessThan(quantity('1Gi')) && !isQuantity('1GB') && !isQuantity('')",
                     "quantity('1.5k').isInteger() && !quantity('1.0').isInteger()", "'a'.indexOf('a', 5) == -1",
                     "jsonpatch.escapeKey('a/b~') == 'a~1b~0'"});
  check_all("error",
            {"'a'.substring(2)", "'a'.matches('(')", "[].max()", "quantity('x')", "quantity('0.5').asInteger()"});
}

TEST_CASE("cel: what the API server would not store") {
  const auto objection = [](const std::string& expression) { return Program(expression).objection({"object"}, true); };
  for (const std::string expression :
       {"{'key': 'a', 'seconds': 1} == {}", "[[1], ['a']] == []", "false && 'a'.matches('(')", "cel.bind(a, true, a)",
        "object.spec.hostPID", "false && objetc.a", "false && 'a'.startswith('a')"}) {
    CHECK_MESSAGE(objection(expression) != "", expression);
  }
  CHECK(objection("[{'key': dyn('a'), 'seconds': dyn(1)}, Object{a: 1, b: ''}].all(a, type(a) == map)") == "");
  CHECK(objection("url(object.a).getHost() == '%s%d'.format(['a', 1])") == "");
}

TEST_CASE("cel: nesting and cost are bounded") {
  CHECK(result(std::string(5000, '(') + "1" + std::string(5000, ')')) == "limit");
  CHECK(result("1" + repeated("+1", 5000)) == "limit");
  CHECK(result("true" + repeated("&&true", 5000)) == "true");
  CHECK(result("lists.range(2000).all(a, lists.range(2000).all(b, true)) && false") == "unknown");
  CHECK(result("[[1]]" + repeated(".map(a, [a, a])", 60) + " == []") == "unknown");
}

TEST_CASE("cel: a long trail is freed without recursion") {
  Trail trail;
  for (int count = 0; count < 200'000; ++count) trail |= Trail(Read{});
  CHECK(trail.reads().size() == 200'000);
}

TEST_CASE("cel: a result rests on no more than decides it") {
  const Node object = made_up("{a: x, b: z, on_: true, list: [{k: p}, {k: q}], more: [{k: r}]}");
  CHECK(reads("object.a == 'x' && object.b == 'w'", object) == R"(b="w")");
  CHECK(reads("object.a == 'w' || object.b == 'w'", object) == R"(a="w" b="w")");
  CHECK(reads("object.on_ ? has(object.c) : has(object.d)", object, true) == "c? on_=true on_?");
  CHECK(reads("object.list.all(t, t.k == 'p')", object) == R"(list.[1].k="p")");
  CHECK(reads("object.list.all(t, true)", object, true) == "list$ list.[0]? list.[1]? list?");
  CHECK(reads("(object.list + object.more).exists(t, t.k == 'r')", object) == R"(more.[0].k="r")");
  CHECK(reads("(object.list + object.?none.orValue([])).all(t, true)", object, true) ==
        "list$ list.[0]? list.[1]? list? none?");
  const std::string filtered = "object.list.filter(t, t.k != 'w').map(t, t.k).exists(k, k == 'q')";
  CHECK(reads(filtered, object, false, false) == R"(list.[1].k="q" list.[1].k="w")");
  CHECK(reads(filtered, object) == R"(list$ list.[0].k="w" list.[1].k="q" list.[1].k="w")");
}

TEST_CASE("cel: each way to read a field is recorded") {
  const Node object = made_up("{a: x, num: '3', map: {k: v}, list: [1], metadata: {namespace: acme}}");
  CHECK(reads("object.a in ['p', 'q']", object) == R"(a="p" a="q")");
  CHECK(reads("object.a in {'p': 1}", object) == R"(a="p")");
  CHECK(reads("object.a.startsWith('x')", object) == R"(a:startsWith("x")true)");
  CHECK(reads("object.a.upperAscii().startsWith('x')", object) == R"(a:other("x")false)");
  CHECK(reads("int(object.num) > 2", object) == "num:order(2)true num:other()true");
  CHECK(reads("quantity(object.num).compareTo(quantity('4')) > 0", object) == "num:order(4)false num:other()true");
  CHECK(reads("int(object.a) > 2", object) == "a:other()false");
  CHECK(reads("size(object.list) > 1", object) == "list$ list:size(1)false");
  CHECK(reads("object.map.all(k, k != 'w' && object.map[k] == 'v')", object) == R"(map$ map.k="v" map.k~="w")");
  CHECK(reads("object.a == object.num", object) == R"(a="3" a="x" num="x")");
  CHECK(reads("object.metadata.namespace == 'b'", object) == R"(namespaceObject.metadata.name="b")");
}

TEST_CASE("cel: what admission wrote is a constant, and what it copies is a test") {
  const SourceFile file("/policy.yaml", "text");
  const Span span{&file, 0, 4};
  const Node object = made_up("{b: own}").with("a", Node::scalar("x", span));
  CHECK(reads("object.a == 'x'", object, true) == "a?");
  const Written copy = to_node(Value::traced(object, "object").select("b"), span, &file);
  CHECK(copy.node.value_span() == span);
  CHECK(copy.trail.reads().back()->operation == "other");
}

/// Small random objects, and changes to one place in them.
class Objects {
 public:
  Node any() {
    Node object = Node::map({}, {});
    for (const char* key : {"a", "b", "list", "more", "map"}) {
      if (pick(6) > 0) object = object.with(key, value_for(key));
    }
    return object;
  }

  Node changed(const Node& node) {
    std::vector<Node> children(node.children().begin(), node.children().end());
    const size_t place = pick(children.size() + 1);
    if (place == children.size()) {
      const std::string key = node.key().empty() ? one_of({"a", "b", "list", "more", "map"}) : word();
      if (node.is_map()) return node.with(key, value_for(key));
      children.push_back(value_for("item"));
    } else if (pick(4) == 0) {
      children.erase(children.begin() + static_cast<ptrdiff_t>(place));
    } else {
      Node& child = children[place];
      child = child.is_scalar() ? child.with_text(word()) : changed(child);
    }
    return node.with_children(children);
  }

 private:
  size_t pick(size_t count) { return random_() % count; }
  std::string one_of(const Strings& choices) { return choices[pick(choices.size())]; }
  std::string word() { return one_of({"x", "y", "xy", "1", "3", ""}); }

  Node value_for(const std::string& key) {
    std::vector<Node> children;
    if (key == "item") return pick(5) == 0 ? Node::map({}, {}) : Node().with("a", Node::scalar(word(), {}));
    if (key != "list" && key != "more" && key != "map") return Node::scalar(word(), {});
    for (size_t count = pick(3); count > 0; --count) {
      children.push_back(key == "map" ? value_for("").keyed(word(), {}) : value_for("item"));
    }
    return key == "map" ? Node::map(children, {}) : Node::list(children, {});
  }

  std::mt19937 random_{7};
};

/// Judged from the two objects alone. A test is taken to tell any change to its field, unless it says what it asks.
bool tells_apart(const Read& read, const Node& first, const Node& second) {
  const Node one = node_at(first, read.path);
  const Node other = node_at(second, read.path);
  if (read.kind == Read::Kind::position) return false;
  if (read.kind == Read::Kind::presence || read.is_of_key) return one.type() != other.type();
  if (read.kind == Read::Kind::equality) return (to_json(one) == read.operand) != (to_json(other) == read.operand);
  if (read.kind == Read::Kind::end) return test::has_grown(one, other);
  if (read.operation == "startsWith") return other.text().starts_with(made_up(read.operand).text()) != read.outcome;
  return one.text() != other.text() || one.children().size() != other.children().size();
}

TEST_CASE("cel: a change that no read can tell leaves the result as it is") {
  const Strings expressions{
      "object.a == 'x' && object.b != 'y' || !has(object.list)",
      "object.a == object.b",
      "object.a.startsWith('x') ? object.b in ['x', '1'] : int(object.b) + 1 > 2",
      "object.?a.orValue('x') + object.b == 'xy'",
      "object.list.all(t, t.a in ['x', 'y'])",
      "object.list.exists(t, object.more.exists(u, t.?a == u.?a))",
      "object.list.exists_one(t, has(t.a))",
      "(object.?list.orValue([]) + object.more).all(t, t.?a.orValue('') != object.a)",
      "(object.list + object.more)[1].a == 'x'",
      "(object.list + object.more).exists(i, t, i == 1 && t.a == 'x')",
      "object.list.filter(t, t.a != 'x').size() > 0",
      "object.list.filter(t, t.a != 'x')[0].a == 'y'",
      "object.list.map(t, t.a).exists(a, a == 'x')",
      "object.list.map(t, int(t.a)).sum() > 2",
      "object.list.map(t, t.a).distinct().join('') == 'xy'",
      "object.list == object.more",
      "object.list != [{'a': 'x'}]",
      "{'a': 'x'} in object.list",
      "size(object.list) < size(object.map)",
      "object.a in object.map",
      "object.map[object.a] == 'x'",
      "object.map == {'x': 'y'}",
      "object.map.all(k, k.startsWith('x') || object.map[k] == 'y')",
      "object.map.transformMap(k, v, v != 'x', v).size() == 1",
      "has({object.a: 1}.x)",
      "{'x': true, 'y': false}[object.a]",
      "'' in object.a.split('x')",
      "sets.contains(['x', 'y'], object.list.map(t, t.a))",
      "sets.intersects(object.list, object.more)",
      "[object.list, object.more].flatten().last().optMap(t, t.a == 'x').orValue(false)",
      "object.list.reverse().indexOf({'a': 'x'}) == 0",
      "[?object.?a, ?object.?b][0] == 'x'",
      "optional.ofNonZeroValue(object.a).hasValue()",
  };
  Objects objects;
  for (const std::string& expression : expressions) {
    const Program program(expression);
    size_t untold = 0;
    for (int round = 0; round < 300; ++round) {
      const Node first = objects.any();
      ObjectScope traced(Value::traced(first, "object"));
      traced.rules_out_errors = round % 2 == 0;
      const Value value = program.decide(traced);
      const std::vector<const Read*> all = value.trail().reads();
      for (int change = 0; change < 4; ++change) {
        const Node second = objects.changed(change < 2 ? first : objects.changed(first));
        if (any_of(all, [&](const Read* read) { return tells_apart(*read, first, second); })) continue;
        ++untold;
        ObjectScope plain(Value::of(second));
        const std::string now = shown(program.decide(plain));
        if (now == shown(value) || (now == "error" && !traced.rules_out_errors)) continue;
        FAIL(format("{} gives {} for {}, but {} for {}", expression, shown(value), to_json(first), now,
                    to_json(second)));
      }
    }
    CHECK_MESSAGE(untold > 100, expression);
  }
}

}  // namespace
}  // namespace gpulint::cel::cel_test
