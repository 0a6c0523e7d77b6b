#include "bare_platform.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::test::platform_test {
namespace {

using kubernetes::AdmittedPod;

std::string manifests() {
  return gpu_node("east") + gpu_node("west", "{key: team, value: red, effect: NoSchedule}") +
         name_space("pinned", pin_to("east")) + name_space("tolerant", default_toleration("team")) +
         name_space("limited", whitelist("team"));
}

std::string tolerated_keys(const std::vector<Toleration>& tolerations) {
  Strings keys;
  for (const Toleration& each : tolerations) keys.emplace_back(after_last(each.key, '/'));
  return join(keys, " ");
}

TEST_CASE("platform: Nodes are all the nodes there are, unless the policy says otherwise") {
  const BarePlatform bare(plugins_on, manifests());
  CHECK(bare.platform.has_all_nodes());
  REQUIRE(bare.platform.node_classes().size() == 2);
  const kubernetes::NodeClass& west = bare.platform.node_classes()[{1}];
  CHECK(west.name == "west");
  CHECK(west.value("pool").value == "west");
  CHECK(west.taints.value().at(0).text() == "team=red:NoSchedule");
  CHECK(west.offers.at(0).resource == "nvidia.com/gpu");
  CHECK(west.offers.at(0).count == 4);
  CHECK_FALSE(BarePlatform("pools-complete: false\n", manifests()).platform.has_all_nodes());
}

TEST_CASE("platform: any namespace has an owner, whether or not a file describes it") {
  const BarePlatform bare("tenants: {acme: {namespaces: [acme-*]}}\nsystem-namespaces: [ops]\n", manifests());
  CHECK(bare.platform.tenancy().described() == Strings{"limited", "pinned", "tolerant"});
  CHECK(bare.space("acme-new").owner.value().name == "acme");
  CHECK(bare.space("acme-new").is_declared());
  CHECK(bare.space("stranger").owner.value().name == "stranger");
  CHECK_FALSE(bare.space("stranger").is_declared());
  CHECK(bare.space("ops").is_system);
  CHECK(bare.space("kube-system").is_system);
  CHECK_FALSE(bare.space("").owner.has_value());
}

TEST_CASE("platform: a namespace's pin joins the pod's selector, and refuses one that contradicts it") {
  BarePlatform bare(plugins_on, manifests());
  const AdmittedPod admitted = bare.admit("pinned", "nodeSelector: {disk: ssd}");
  CHECK(admitted.refusal.cause.text == "");
  CHECK(admitted.pod.spec.at("nodeSelector.pool").text() == "east");
  CHECK(admitted.pod.spec.at("nodeSelector.disk").text() == "ssd");
  CHECK(admitted.pod.node_selector.size() == 2);
  CHECK(bare.admit("pinned", "nodeSelector: {pool: east}").refusal.cause.text == "");

  const Evidence refusal = bare.admit("pinned", "nodeSelector: {pool: west}").refusal.cause;
  CHECK(refusal.text == "its namespace requires pool=east, which its own selector contradicts");
  CHECK(locate(refusal.span).path == "/repo/platform.yaml");
}

TEST_CASE("platform: a pin is unsure if its plugin may be off, and void if it is") {
  BarePlatform unknown(plugins_unknown, manifests());
  const AdmittedPod unsure = unknown.admit("pinned", "");
  CHECK(unsure.pod.node_selector.empty());
  CHECK(codes_of(unsure.unsure_selector.at(0).doubts) == "unknown-admission");

  BarePlatform off(plugins_off, manifests());
  const AdmittedPod free = off.admit("pinned", "nodeSelector: {pool: west}");
  CHECK(free.refusal.cause.text == "");
  CHECK(free.unsure_selector.empty());
}

TEST_CASE("platform: default tolerations follow the pod's own") {
  BarePlatform bare(plugins_on, manifests());
  CHECK(tolerated_keys(bare.admit("other", "").pod.tolerations) == "not-ready unreachable");
  CHECK(tolerated_keys(bare.admit("tolerant", "tolerations: [{key: own, operator: Exists}]").pod.tolerations) ==
        "own not-ready unreachable team");

  BarePlatform extended("admission: [ExtendedResourceToleration]\n", manifests());
  CHECK(tolerated_keys(extended.admit("tolerant", "").pod.tolerations) == "not-ready unreachable gpu");

  BarePlatform unknown(plugins_unknown, manifests());
  const AdmittedPod unsure = unknown.admit("tolerant", "");
  CHECK(tolerated_keys(unsure.pod.tolerations) == "not-ready unreachable");
  CHECK(tolerated_keys(unsure.unsure_tolerations) == "team gpu");
}

TEST_CASE("platform: a whitelist refuses the tolerations that it does not cover") {
  BarePlatform bare(plugins_on, manifests());
  const auto refusal = [&](const std::string& list) {
    return bare.admit("limited", "tolerations: [" + list + "]").refusal.cause.text;
  };
  CHECK(refusal("") == "");
  CHECK(refusal("{key: team, value: red, effect: NoSchedule}") == "");
  CHECK(refusal("{key: spot, operator: Exists}") == "its namespace does not allow a toleration of spot");
  CHECK(refusal("{operator: Exists}") == "its namespace does not allow a toleration of every taint");
}

TEST_CASE("platform: a whitelist also judges what admission adds for a resource") {
  BarePlatform bare("admission: [PodTolerationRestriction, ExtendedResourceToleration]\n", manifests());
  CHECK(bare.admit("limited", "").refusal.cause.text == "its namespace does not allow a toleration of nvidia.com/gpu");
}

TEST_CASE("platform: a whitelist that may be off only casts doubt") {
  BarePlatform bare(plugins_unknown, manifests());
  const AdmittedPod admitted = bare.admit("limited", "tolerations: [{operator: Exists}]");
  CHECK(admitted.refusal.cause.text == "");
  CHECK(codes_of(admitted.doubts) == "unknown-admission");
}

TEST_CASE("platform: admission leaves the submitted pod alone, and remembers nothing") {
  BarePlatform bare(plugins_on, manifests());
  const kubernetes::Pod pod = bare.pod("nodeSelector: {disk: ssd}");
  const kubernetes::Namespace pinned = bare.space("pinned");
  const std::string written = to_json(pod.spec);
  const std::string first = to_json(admit(bare.platform, pinned, pod).pod.spec);
  bare.admit("pinned", "nodeSelector: {pool: west}");
  bare.admit("tolerant", "");
  const AdmittedPod second = admit(bare.platform, pinned, pod);
  CHECK(first != written);
  CHECK(to_json(second.pod.spec) == first);
  CHECK(second.refusal.cause.text == "");
  CHECK(to_json(pod.spec) == written);
}

TEST_CASE("platform: a quantity is read with its unit, and rounded up to thousandths") {
  using kubernetes::parse_quantity;
  CHECK(parse_quantity("2Ki") == 2048);
  CHECK(parse_quantity("1.5T") == 1.5e12);
  CHECK(parse_quantity("1e3") == 1000);
  CHECK(parse_quantity("0.1m") == 0.001);
  for (const char* text : {"", "Gi", "1GB", "two", "1e16"}) CHECK_FALSE(parse_quantity(text));
}

}  // namespace
}  // namespace gpulint::test::platform_test
