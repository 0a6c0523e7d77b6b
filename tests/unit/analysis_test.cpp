#include "analysis/promises.hpp"
#include "analysis/walls.hpp"
#include "repository.hpp"

namespace gpulint::test::analysis_test {
namespace {

/// The pools `east` and `west`, and a pod of acme on the first and of globex on the second.
struct Site {
  std::string settings = "admission: [PodNodeSelector, PodTolerationRestriction]";
  /// More keys of the pool, and of the tenant, in the policy.
  std::string east = "taints: []";
  std::string acme{};
  /// The annotations of their namespaces.
  std::string acme_space{};
  std::string globex_space{};
  std::string acme_pod = "nodeSelector: {pool: east}";
  std::string globex_pod = "nodeSelector: {pool: west}";
  std::string more_manifests{};

  Texts texts() const {
    const std::string policy = settings + "\ntenants:\n  acme: {namespaces: [acme], " + acme +
                               "}\n  globex: {namespaces: [globex]}\npools:\n  east: {labels: {pool: east}, " + east +
                               "}\n  west: {labels: {pool: west}, taints: []}\n";
    return {{".gpulint.yaml", policy},
            {"spaces.yaml", name_space("acme", acme_space) + name_space("globex", globex_space)},
            {"pods.yaml", gpu_pod("acme", "chat", acme_pod) + gpu_pod("globex", "embedder", globex_pod)},
            {"more.yaml", more_manifests}};
  }
};

Site pinned() { return {.acme_space = pin_to("east"), .globex_space = pin_to("west")}; }

Site together_on(const std::string& mechanisms) {
  return {.east = "taints: [], offers: [{resource: nvidia.com/gpu, count: 4, mechanisms: [" + mechanisms + "]}]",
          .globex_pod = "nodeSelector: {pool: east}"};
}

/// The relation of acme to globex, which must stand the same way round.
Standing standing_at(const Repository& repository) {
  const Analysis& analysis = repository.analysis();
  const Standing forth = repository.relation("acme", "globex").standing;
  CHECK(repository.relation("globex", "acme").standing == forth);
  CHECK(analysis.standing(analysis.party(repository.tenant("acme")), analysis.party(repository.tenant("globex"))) ==
        forth);
  return forth;
}

std::string wall_at(const Site& site) {
  const Repository repository(site.texts());
  repository.require_all_read();
  return name_of(standing_at(repository).wall);
}

/// Whether globex gets onto `east` and, if it surely does, how.
std::string entry_at(const Site& site) {
  const Repository repository(site.texts());
  repository.require_all_read();
  const Tenant& globex = repository.tenant("globex");
  const Pool& east = repository.pool("east");
  const Entry entry = repository.analysis().entries.entry(globex, east);
  CHECK(repository.analysis().entries.passage(globex, east) == entry.passage);
  constexpr std::array ways{"plain pod", "toleration", "node name"};
  return entry.passage == Passage::open ? ways[static_cast<size_t>(entry.way)] : name_of(entry.passage);
}

std::string loopholes_at(const Site& site) {
  const Repository repository(site.texts());
  repository.require_all_read();
  Strings lines;
  for (const Loophole& each : find_loopholes(repository.analysis())) {
    const char* promise = each.promise == Loophole::Promise::tier ? "tier" : "dedication";
    std::string line = format("{}: {} {} {}", promise, each.tenant->name, each.pool->name, name_of(each.passage));
    for (const Tenant* neighbor : each.neighbors) line += " beside " + neighbor->name;
    if (each.resident != nullptr) line += " under " + each.resident->id;
    lines.push_back(line);
  }
  return join(lines, "\n");
}

/// More tenants on `east`, which acme shares through MPS while globex stays on `west`.
Texts crowd(int count) {
  Site site = together_on("mps");
  site.globex_pod = "nodeSelector: {pool: west}";
  for (int i = 0; i < count; ++i) site.more_manifests += gpu_pod(format("team-{}", i), "job", site.acme_pod);
  return site.texts();
}

TEST_CASE("relation: tenants that meet have the weakest layer for a wall") {
  CHECK(wall_at(together_on("whole")) == "node");
  CHECK(wall_at(together_on("mig")) == "mig");
  CHECK(wall_at(together_on("mps")) == "mps");
  CHECK(wall_at(together_on("mig, time-slicing")) == "time-slicing");
}

TEST_CASE("relation: a soft wall is one between domains, and lists its closest meeting first") {
  Site site = together_on("mps");
  const Repository repository(site.texts());
  const Relation relation = repository.relation("acme", "globex");
  CHECK(relation.standing.is_soft_wall());
  REQUIRE(relation.meetings.size() == 2);
  CHECK(relation.meetings[0].mechanism == Mechanism::mps);
  CHECK(relation.meetings[0].own.workload->id == "Pod/acme/chat");
  CHECK(relation.meetings[0].neighbor.workload->id == "Pod/globex/embedder");
  CHECK(relation.meetings[1].mechanism == Mechanism::whole);

  site.acme = "domain: globex";
  const Standing allied = standing_at(Repository(site.texts()));
  CHECK(allied.wall == Wall::mps);
  CHECK_FALSE(allied.is_soft_wall());
  CHECK_FALSE(standing_at(Repository(together_on("mig").texts())).is_soft_wall());
}

TEST_CASE("relation: a wall is enforced only if both tenants are pinned") {
  CHECK(wall_at(pinned()) == "enforced");
  CHECK(wall_at({}) == "voluntary");
  CHECK(wall_at({.acme_space = pin_to("east")}) == "voluntary");
  CHECK(wall_at({.globex_space = pin_to("west")}) == "voluntary");
}

TEST_CASE("relation: a voluntary wall has a witness for each side") {
  const Repository repository(Site{.acme_space = pin_to("east")}.texts());
  const Relation relation = repository.relation("acme", "globex");
  REQUIRE(relation.witnesses.size() == 2);
  CHECK(relation.witnesses[1].passage == Passage::open);
  CHECK(relation.witnesses[1].space->name == "globex");
  CHECK(repository.analysis().entries.common_pool(repository.tenant("acme"), repository.tenant("globex")) ==
        &repository.pool("east"));
}

TEST_CASE("relation: pins prove nothing without their plugin") {
  Site site = pinned();
  site.settings = "admission: []";
  CHECK(wall_at(site) == "voluntary");
  site.settings = "version: 1";
  CHECK(wall_at(site) == "unknown");
}

TEST_CASE("relation: unread input unsettles a separation, and leaves a meeting standing") {
  const auto with_unread_input = [](Site site) {
    site.more_manifests = "apiVersion: v1\nkind: Namespace\nmetadata: {name: [\n";
    const Repository repository(site.texts());
    REQUIRE(repository.cluster().unread_inputs == 1);
    return standing_at(repository).wall;
  };
  CHECK(with_unread_input(pinned()) == Wall::unknown);
  CHECK(with_unread_input({}) == Wall::unknown);
  CHECK(with_unread_input(together_on("mps")) == Wall::mps);
}

TEST_CASE("entries: the witness takes the least way in") {
  CHECK(entry_at({}) == "plain pod");
  Site site{.east = "taints: ['team=acme:NoSchedule']"};
  CHECK(entry_at(site) == "toleration");
  site.globex_space = R"(scheduler.alpha.kubernetes.io/tolerationsWhitelist: '[{"key": "spot"}]')";
  CHECK(entry_at(site) == "node name");
  site.east = "taints: ['team=acme:NoExecute']";
  CHECK(entry_at(site) == "closed");
}

TEST_CASE("entries: a pin closes a pool, unless its plugin may be off") {
  Site site = pinned();
  CHECK(entry_at(site) == "closed");
  site.settings = "version: 1";
  CHECK(entry_at(site) == "unknown");
}

TEST_CASE("entries: enforced-by is trusted against outsiders whose own pods stay away") {
  Site site{.east = "taints: [], dedicated-to: [acme], enforced-by: a webhook"};
  CHECK(entry_at(site) == "closed");
  site.globex_pod = "nodeSelector: {pool: east}";
  CHECK(entry_at(site) == "unknown");
  CHECK(entry_at({.east = "taints: [], enforced-by: a webhook"}) == "unknown");
  CHECK(entry_at({.east = "taints: [], dedicated-to: [globex], enforced-by: a webhook"}) == "plain pod");
}

TEST_CASE("loopholes: a dedicated pool must keep outsiders out") {
  Site site{.east = "taints: [], dedicated-to: [acme]"};
  CHECK(loopholes_at(site) == "dedication: globex east open");
  SUBCASE("a pin does") {
    site.globex_space = pin_to("west");
    CHECK(loopholes_at(site) == "");
    site.settings = "version: 1";
    CHECK(loopholes_at(site) == "dedication: globex east unknown");
  }
  SUBCASE("enforced-by does") {
    site.east += ", enforced-by: a webhook";
    CHECK(loopholes_at(site) == "");
  }
  SUBCASE("a tenant of the owner's domain is no outsider") {
    site.acme = "domain: globex";
    CHECK(loopholes_at(site) == "");
  }
  SUBCASE("a written pod there is a breach, and no mere loophole") {
    site.globex_pod = "nodeSelector: {pool: east}";
    CHECK(loopholes_at(site) == "");
  }
}

TEST_CASE("loopholes: a tier needs its tenant kept in, and the others out") {
  const std::string others_in = "tier: acme east open beside globex under Pod/acme/chat";
  const std::string tenant_out = "tier: acme west open beside globex";
  Site site{.acme = "trust: external"};
  CHECK(loopholes_at({}) == "");
  CHECK(loopholes_at(site) == others_in + "\n" + tenant_out);
  site.acme_space = pin_to("east");
  CHECK(loopholes_at(site) == others_in);
  site.globex_space = pin_to("west");
  CHECK(loopholes_at(site) == "");
  site.acme_space = "";
  CHECK(loopholes_at(site) == tenant_out);
}

TEST_CASE("loopholes: enforced-by keeps nobody in") {
  const Site site{.east = "taints: [], dedicated-to: [acme], enforced-by: a webhook", .acme = "trust: external"};
  CHECK(loopholes_at(site) == "tier: acme west open beside globex");
  CHECK(wall_at(site) == "voluntary");
}

TEST_CASE("walls: up to twelve tenants each keep a row") {
  const Repository repository(crowd(10));
  const Walls walls = find_walls(repository.analysis(), gpu_tenants(repository.cluster()));
  CHECK(walls.groups.size() == 12);
  CHECK(walls.boundaries.size() == 66);
  CHECK(walls.boundary(0, 0) == nullptr);
  REQUIRE(walls.boundary(0, 2) != nullptr);
  CHECK(walls.boundary(0, 2)->relation.standing.wall == Wall::mps);
  CHECK(walls.boundary(2, 0) == walls.boundary(0, 2));
}

TEST_CASE("walls: past twelve, like tenants are taken together, and every pair is still counted") {
  const Repository repository(crowd(11));
  const std::vector<const Tenant*> tenants = gpu_tenants(repository.cluster());
  const Walls walls = find_walls(repository.analysis(), tenants);
  REQUIRE(walls.groups.size() == 2);
  CHECK(walls.groups[0].tenants.size() == 12);
  CHECK(walls.groups[1].tenants == std::vector{&repository.tenant("globex")});
  Strings boundaries;
  for (const Boundary& each : walls.boundaries) {
    boundaries.push_back(format("{}-{} {} {}", each.one, each.other, each.pairs, name_of(each.relation.standing.wall)));
  }
  CHECK(join(boundaries, ", ") == "0-0 66 mps, 0-1 12 voluntary");
  CHECK(find_reach(repository.analysis(), tenants).size() == 2);
}

}  // namespace
}  // namespace gpulint::test::analysis_test
