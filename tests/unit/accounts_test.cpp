#include "slurm/accounts.hpp"

#include <doctest/doctest.h>

namespace gpulint::slurm::accounts_test {
namespace {

constexpr const char* two_levels = R"(# A comment
Cluster - 'c':Fairshare=1:QOS='normal'
Parent - 'root'
Account - 'Top':Description='top':QOS='+hi'
Account - 'other':QOS='low':GrpJobs=4:GrpTRES=cpu=-1
Parent - 'top'
Account - 'kid':Description='x: y # z':GrpTRES=gres/gpu:a100=1,gres/gpu=2:MaxTRESPerJob=cpu=8:QOS='-normal'
Parent - 'kid'
User - 'ua':DefaultAccount='kid':Fairshare=2147483647:QOS='+debug'
)";

struct Dump {
  explicit Dump(std::string text) : file("/c.cfg", std::move(text)), tree(read_accounts(Excerpt(file), diagnostics)) {}
  SourceFile file;
  Diagnostics diagnostics;
  Accounts tree;
};

TEST_CASE("accounts: a dump is known by its content") {
  CHECK(is_account_dump(two_levels));
  CHECK_FALSE(is_account_dump("ClusterName=a-b\n"));
  CHECK_FALSE(is_account_dump("User - a guide\n"));
  CHECK_FALSE(is_account_dump(""));
}

TEST_CASE("accounts: Parent owns the lines below it, and names are lower-cased") {
  const Dump dump(two_levels);
  CHECK(dump.diagnostics.problems.empty());
  CHECK(dump.tree.lineage("kid") == Strings{"kid", "top"});
  CHECK(dump.tree.lineage("stranger") == Strings{"stranger"});
  CHECK(dump.tree.users_of("kid").at(0)->name == "ua");
  CHECK(dump.tree.users_of("top").empty());
}

TEST_CASE("accounts: a colon in quotes or in a typed TRES does not separate") {
  const Dump dump(two_levels);
  const std::vector<Limit>& limits = dump.tree.accounts.at("kid").limits;
  REQUIRE(limits.size() == 3);
  CHECK(limits[0].resource == "gres/gpu:a100");
  CHECK(limits[1].amount == 2);
  CHECK(limits[1].caps_total());
  CHECK_FALSE(limits[2].caps_total());
  CHECK(locate(limits[1].span).line == 7);
}

TEST_CASE("accounts: -1 lifts a limit, and a GPU limit is cited before others") {
  const Dump dump(two_levels);
  CHECK(dump.tree.accounts.at("other").limits.size() == 1);
  CHECK(dump.tree.any_limit()->resource == "gres/gpu:a100");
  CHECK(Dump("Cluster - 'c':Fairshare=1\n").tree.any_limit() == nullptr);
}

TEST_CASE("accounts: signs edit the inherited QOS list, and bare names replace it") {
  const Dump dump(two_levels);
  CHECK(dump.tree.qos_of("top") == Strings{"hi", "normal"});
  CHECK(dump.tree.qos_of("other") == Strings{"low"});
  CHECK(dump.tree.qos_of("kid") == Strings{"debug", "hi"});
  CHECK_FALSE(dump.tree.qos_of("stranger"));
}

TEST_CASE("accounts: QOS lines") {
  const Dump dump("QOS - 'hi':priority=100:Preempt='Low,normal':PreemptMode='Cancel':MaxTRESPerUser=gres/gpu=4\n");
  const Record& qos = dump.tree.qos.at("hi");
  CHECK(qos.priority.value == 100);
  CHECK(qos.preempts.value == Strings{"low", "normal"});
  CHECK(qos.preempt_mode.value == "cancel");
  CHECK(qos.limits.at(0).caps_total());
}

TEST_CASE("accounts: a bad line is a problem, and the rest is still read") {
  const Dump dump("Account - 'a\nAcount - 'b'\nParent - 'nobody'\nAccount - 'c'\n");
  REQUIRE(dump.diagnostics.problems.size() == 3);
  CHECK(contains(dump.diagnostics.problems[0].message, "never closed"));
  CHECK(dump.diagnostics.problems[1].line == 2);
  CHECK(contains(dump.diagnostics.problems[2].message, "nobody"));
  CHECK(dump.tree.accounts.contains("c"));
}

TEST_CASE("accounts: a cycle of parents ends") {
  const Dump dump("Account - a\nParent - a\nAccount - b\nParent - b\nAccount - a\n");
  CHECK(dump.tree.lineage("a") == Strings{"a", "b"});
}

}  // namespace
}  // namespace gpulint::slurm::accounts_test
