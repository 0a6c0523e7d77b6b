#include "engine/guard.hpp"
#include "repository.hpp"

namespace gpulint::test::promises_test {
namespace {

/// The external acme and the internal globex, and the pools `east` and `west`. `east` is more keys of that pool.
Texts two_pools(const std::string& east, const std::string& manifests, const std::string& settings = "") {
  const std::string policy = settings + R"(
admission: [PodNodeSelector]
tenants: {acme: {namespaces: [acme], trust: external}, globex: {namespaces: [globex]}}
pools:
  west: {labels: {pool: west}, taints: []}
  east: {labels: {pool: east}, )" +
                             east + "}\n";
  return {{".gpulint.yaml", policy}, {"all.yaml", manifests}};
}

std::string both_pinned() { return name_space("acme", pin_to("east")) + name_space("globex", pin_to("west")); }

/// Each promise with its verdict and its pairs that are not closed.
std::string promises_in(const Texts& texts) {
  const Repository repository(texts);
  repository.require_all_read();
  Strings lines;
  for (const SeparationPromise& promise : judge_promises(repository.analysis())) {
    std::string line =
        format("{} {}", promise.pool != nullptr ? promise.pool->name : promise.tenant->name, name_of(promise.verdict));
    for (const PromisedPair& pair : promise.pairs) {
      if (pair.verdict != Passage::closed) line += format(" {}>{}", pair.tenant->name, pair.pool->name);
    }
    lines.push_back(line);
  }
  return join(lines, "; ");
}

/// What each fence asks of a pod.
std::string fences_in(const Texts& texts) {
  const Repository repository(texts);
  const Session& session = repository.session;
  const Guard guard(session.model, session.model.clusters[0], session.policy, 1);
  Strings lines;
  for (const kubernetes::Fence& fence : guard.plan().fences) lines.push_back(fence.name + ": " + fence.demand());
  return join(lines, "\n");
}

constexpr const char* dedicated = "taints: [], dedicated-to: [acme]";

TEST_CASE("promises: a tier needs the tenant kept in and others kept out") {
  CHECK(promises_in(two_pools(dedicated, both_pinned())) == "east closed; acme closed");
  CHECK(promises_in(two_pools(dedicated, name_space("acme", pin_to("east")))) ==
        "east open globex>east; acme open globex>east");
  CHECK(promises_in(two_pools(dedicated, name_space("acme") + name_space("globex", pin_to("west")))) ==
        "east closed; acme open acme>west");
}

TEST_CASE("promises: a tier holds on a pool that is not dedicated, if nobody else can use it") {
  CHECK(promises_in(two_pools("taints: []", both_pinned())) == "acme closed");
}

TEST_CASE("promises: nodes that are not shown leave a tier unknown, but not a dedication") {
  const std::string verdicts = promises_in(two_pools(dedicated, both_pinned(), "pools-complete: false"));
  CHECK(verdicts.starts_with("east closed; acme unknown"));
}

TEST_CASE("promises: a tier that the tenant's pods only choose is unknown") {
  const std::string kata = "apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: vm}\nhandler: kata\n";
  const std::string manifests =
      kata + name_space("acme", pin_to("west")) + gpu_pod("acme", "chat", "runtimeClassName: vm");
  CHECK(promises_in(two_pools("taints: []", manifests)) == "acme unknown acme>west");
}

TEST_CASE("guard: a pool with a taint of its own needs no selector of outsiders") {
  CHECK(fences_in(two_pools("taints: ['team=acme:NoSchedule'], dedicated-to: [acme]", name_space("acme"))) ==
        "pool-east: have no nodeName and no toleration that is keyless or covers team=acme:NoSchedule\n"
        "tenant-acme: select pool=east by nodeSelector");
}

TEST_CASE("guard: with no dedicated pool, a tenant is kept where only its own pods run") {
  const std::string pods =
      gpu_pod("acme", "chat", "nodeSelector: {pool: east}") + gpu_pod("globex", "embed", "nodeSelector: {pool: west}");
  CHECK(fences_in(two_pools("taints: []", pods)) ==
        "pool-east: select pool other than east by nodeSelector or required affinity\n"
        "tenant-acme: select pool=east by nodeSelector");
}

}  // namespace
}  // namespace gpulint::test::promises_test
