// The expected names are what `scontrol show hostnames` prints.
#include "slurm/files/hostlist.hpp"

#include <doctest/doctest.h>

#include "source/limits.hpp"
#include "texts.hpp"

namespace gpulint::slurm::hostlist_test {
namespace {

Hostlist hosts(const std::string& text) { return Hostlist({text, {}}); }
std::string expanded(const std::string& text) { return join(hosts(text).names(), " "); }

TEST_CASE("hostlist: commas and blanks separate, and duplicates stay") {
  CHECK(expanded("a,b") == "a b");
  CHECK(expanded("a b") == "a b");
  CHECK(expanded("n1,,n1,") == "n1 n1");
  CHECK(hosts("").size() == 0);
}

TEST_CASE("hostlist: ranges") {
  CHECK(expanded("n[1,3-5]") == "n1 n3 n4 n5");
  CHECK(expanded("[1-2]") == "1 2");
  CHECK(expanded("n[1-]") == "n1");
  CHECK(expanded("r[1-2]n[1-2],login") == "r1n1 r1n2 r2n1 r2n2 login");
  CHECK(expanded("a[9-10]b[9-10]c[0]") == "a9b9c0 a9b10c0 a10b9c0 a10b10c0");
}

TEST_CASE("hostlist: only the low bound sets the padding") {
  CHECK(expanded("n[01-3]") == "n01 n02 n03");
  CHECK(expanded("n[8-10]") == "n8 n9 n10");
  CHECK(expanded("n[1-003]") == "n1 n2 n3");
  CHECK(expanded("n[08-100]").starts_with("n08 n09 n10 "));
  CHECK(expanded("n[08-100]").ends_with(" n99 n100"));
}

TEST_CASE("hostlist: text after the last bracket is read, and noted for older versions") {
  CHECK(expanded("n[1-2]-ib") == "n1-ib n2-ib");
  CHECK(hosts("n[1-2]-ib").has_suffix());
  CHECK_FALSE(hosts("r[1-2]n[1-2],login").has_suffix());
}

TEST_CASE("hostlist: what Slurm refuses") {
  for (const std::string text :
       {"n[3-1]", "n[]", "n[a-c]", "n[1-4:2]", "n[1,[2-3]]", "n[1-2", "n1]", "n[1,]", "n[99999999999999999999]"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(hosts(text), InputError);
  }
}

TEST_CASE("hostlist: sizes are multiplied before anything is expanded") {
  CHECK(hosts("n[1-65536]").size() == limits::hosts);
  CHECK(hosts("r[1-256]n[1-256]").names().back() == "r256n256");
  for (const std::string text : {"n[0-65536]", "n[1-65536],login", "r[1-257]n[1-256]",
                                 "a[1-65536]b[1-65536]c[1-65536]d[1-65536]", "n[0-999999999999999999]"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(hosts(text), limits::too_many_hosts);
  }
  CHECK_THROWS_AS(hosts(std::string(2000, 'n') + "[1-65536]"), InputError);
  CHECK_THROWS_AS(hosts(test::repeated("[000000000000000001]", 500) + "[1-65536]"), InputError);
}

TEST_CASE("hostlist: names are folded for a sentence") {
  CHECK(compact_hostlist(hosts("gpu[08-11],login").names()) == "gpu[08-11],login");
  CHECK(compact_hostlist({"n1", "n02"}) == "n1,n02");
  CHECK(compact_hostlist(hosts("n[1,3,5,7-9]").names()) == "n1,n3,n5 and 3 more");
}

}  // namespace
}  // namespace gpulint::slurm::hostlist_test
