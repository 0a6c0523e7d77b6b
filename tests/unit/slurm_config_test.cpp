// From files to a Config: includes, the files that go together, and what their lines mean.
#include <doctest/doctest.h>

#include "slurm/files/includes.hpp"
#include "source/format.hpp"
#include "source/memory_files.hpp"
#include "texts.hpp"

namespace gpulint::slurm::slurm_config_test {
namespace {

using test::in_memory;
using test::Texts;

std::vector<Source> recognised(const MemoryFiles& memory, Workspace& workspace) {
  std::vector<Source> sources;
  for (const auto& [path, text] : memory.files) {
    if (std::optional<Source> source = read_source(path, Excerpt(workspace.open(path)))) sources.push_back(*source);
  }
  return sources;
}

/// Reads the first set of sources in the files.
struct Repository {
  explicit Repository(const Texts& files, const catalog::Version& version = {})
      : memory(in_memory(files)),
        workspace(memory, "/repo"),
        resolver(workspace, recognised(memory, workspace)),
        sets(resolver.sets()),
        config(read_config(resolver, sets.at(0), version, diagnostics)) {}

  std::string nodes() const { return join(config.nodes, " "); }

  std::string nodes_of(size_t partition) const {
    Strings names;
    for (size_t index = 0; index < config.nodes.size(); ++index) {
      if (config.partitions.at(partition).nodes.at(index)) names.push_back(config.nodes[index]);
    }
    return join(names, " ");
  }

  MemoryFiles memory;
  Workspace workspace;
  IncludeResolver resolver;
  std::vector<SourceSet> sets;
  Diagnostics diagnostics;
  Config config;
};

Texts slurm_conf(const std::string& text) { return {{"slurm.conf", text}}; }

/// `path:line code` for each.
std::string listed(const std::vector<Diagnostic>& diagnostics) {
  Strings lines;
  for (const Diagnostic& each : diagnostics) {
    lines.push_back(format("{}:{} {}", after(each.path, "/repo/"), each.line, name_of(each.code)));
  }
  return join(lines, ", ");
}

std::string path_of(const Source* source) { return source != nullptr ? source->path : "none"; }

int line_of(const Doubts& doubts, Doubt doubt) {
  REQUIRE(static_cast<bool>(doubts.place_of(doubt)));
  return locate(doubts.place_of(doubt)).line;
}

TEST_CASE("slurm includes: the lines of an included file stand where the Include does") {
  const Repository repository(
      Texts{{"slurm.conf", "NodeName=a\nInclude more.conf\nNodeName=c\nPartitionName=p Nodes=ALL"},
            {"more.conf", "NodeName=b CPUs=1"}});
  CHECK(repository.sets.size() == 1);
  CHECK(repository.nodes() == "a b c");
  CHECK(repository.config.is_complete);
  CHECK(listed(repository.diagnostics.problems) == "");
}

TEST_CASE("slurm includes: a path on the cluster is found by its longest tail, and %c is the cluster's name") {
  const Repository repository(Texts{{"slurm.conf", "ClusterName=Lab\nInclude /etc/slurm/%c/nodes.conf"},
                                    {"lab/nodes.conf", "NodeName=right"},
                                    {"nodes.conf", "NodeName=wrong"}});
  CHECK(repository.nodes() == "right");
}

TEST_CASE("slurm includes: the release decides where a relative path starts") {
  const Texts files{{"slurm.conf", "Include sub/first.conf"},
                    {"sub/first.conf", "Include second.conf"},
                    {"sub/second.conf", "NodeName=beside-includer"},
                    {"second.conf", "NodeName=beside-main"}};
  CHECK(Repository(files, {22, 5}).nodes() == "beside-includer");
  CHECK(Repository(files, {23, 2}).nodes() == "beside-main");
  CHECK(Repository(files).nodes() == "beside-main");
}

TEST_CASE("slurm includes: a missing file is skipped, and leaves absent settings unknown") {
  const Repository repository(slurm_conf("NodeName=a\nInclude gone.conf\nPartitionName=p Nodes=a,b"));
  CHECK(listed(repository.diagnostics.skipped) == "slurm.conf:2 not-in-input");
  CHECK(listed(repository.diagnostics.problems) == "");
  CHECK_FALSE(repository.config.lists("taskplugin", {"cgroup"}).on.has_value());
  CHECK(repository.nodes_of(0) == "a");
}

TEST_CASE("slurm includes: a cycle and a wildcard are refused, and the rest is read") {
  const Repository repository(
      Texts{{"slurm.conf", "Include a.conf\nInclude *.conf\nNodeName=n2"}, {"a.conf", "NodeName=n1\nInclude a.conf"}});
  CHECK(listed(repository.diagnostics.problems) == "a.conf:2 invalid, slurm.conf:2 invalid");
  CHECK(repository.nodes() == "n1 n2");
}

TEST_CASE("slurm includes: a chain ends at the depth limit") {
  Texts files = slurm_conf("Include 1.conf");
  for (int depth = 1; depth <= 40; ++depth) {
    files[format("{}.conf", depth)] = format("NodeName=n{}\nInclude {}.conf", depth, depth + 1);
  }
  const Repository repository(files);
  CHECK(listed(repository.diagnostics.problems) == "32.conf:2 limit");
  CHECK(repository.config.nodes.size() == 32);
}

TEST_CASE("slurm sets: a companion in the same folder comes before a common one") {
  const std::string gres = "Name=gpu File=/dev/nvidia0";
  const Repository repository(Texts{{"a/slurm.conf", "ClusterName=a"},
                                    {"a/gres.conf", gres},
                                    {"b/slurm.conf", "ClusterName=b"},
                                    {"common/gres.conf", gres},
                                    {"other/cgroup.conf", "ConstrainDevices=yes"}});
  REQUIRE(repository.sets.size() == 2);
  CHECK(path_of(repository.sets[0].gres) == "/repo/a/gres.conf");
  CHECK(path_of(repository.sets[1].gres) == "/repo/common/gres.conf");
  CHECK(path_of(repository.sets[0].cgroup) == "none");
}

TEST_CASE("slurm sets: of two companions that fit equally well, neither is taken") {
  const std::string gres = "Name=gpu File=/dev/nvidia0";
  const Repository repository(Texts{{"slurm.conf", "ClusterName=a"}, {"big.conf", gres}, {"small.conf", gres}});
  REQUIRE(repository.sets.size() == 3);
  CHECK(path_of(repository.sets[0].gres) == "none");
  CHECK(repository.sets[1].first().path == "/repo/big.conf");
}

TEST_CASE("slurm sets: the fragments of one folder are read together") {
  const Repository repository(
      Texts{{"nodes.conf", "NodeName=g[1-2] Gres=gpu:1"}, {"partitions.conf", "PartitionName=p Nodes=g2"}});
  CHECK(repository.sets.size() == 1);
  CHECK(repository.nodes_of(0) == "g2");
  CHECK_FALSE(repository.config.is_complete);
}

TEST_CASE("slurm config: nodes inherit from DEFAULT lines, and partitions find them through sets") {
  const Repository repository(
      slurm_conf("NodeName=DEFAULT Gres=gpu:a100:4,shard:1k Feature=fast\n"
                 "NodeName=g[08-10]\n"
                 "NodeName=old Gres=gpu Features=slow\n"
                 "NodeSet=quick Feature=fast\n"
                 "PartitionName=new Nodes=quick\n"
                 "PartitionName=mixed Nodes=old,g09\n"));
  const std::vector<Gres>& gres = repository.config.node_lines.at(0).gres;
  CHECK(gres.at(0).resource() == "gres/gpu:a100");
  CHECK(gres.at(0).count.value() == 4);
  CHECK(gres.at(1).count.value() == 1024);
  CHECK(repository.config.node_lines.at(1).gres.at(0).count.value() == 1);
  CHECK(repository.nodes_of(0) == "g08 g09 g10");
  CHECK(repository.nodes_of(1) == "g09 old");
}

TEST_CASE("slurm config: a partition inherits its gates, but not ExclusiveUser") {
  const Repository repository(
      slurm_conf("SelectType=select/cons_tres\n"
                 "NodeName=n\n"
                 "PartitionName=DEFAULT Nodes=n AllowAccounts=Acme,Globex ExclusiveUser=YES\n"
                 "PartitionName=gated PriorityTier=5\n"
                 "PartitionName=open AllowAccounts=ALL OverSubscribe=EXCLUSIVE State=DOWN\n"));
  const Partition& gated = repository.config.partitions.at(0);
  CHECK(join(gated.allow_accounts.value, " ") == "acme globex");
  CHECK(gated.tier.value == 5);
  CHECK(gated.exclusivity.value == Partition::Exclusivity::none);
  CHECK(locate(gated.lost_exclusive_user).line == 3);
  const Partition& open = repository.config.partitions.at(1);
  CHECK(open.allow_accounts.value.empty());
  CHECK(open.exclusivity.value == Partition::Exclusivity::node);
  CHECK_FALSE(open.usable);
}

TEST_CASE("slurm config: without a SelectType, the release decides whether jobs get whole nodes") {
  const Texts files = slurm_conf("NodeName=n\nPartitionName=p Nodes=n");
  CHECK(Repository(files, {23, 2}).config.partitions.at(0).exclusivity.value == Partition::Exclusivity::node);
  CHECK(Repository(files, {23, 11}).config.partitions.at(0).exclusivity.value == Partition::Exclusivity::none);
  CHECK(Repository(files).config.partitions.at(0).exclusivity_doubts.has(Doubt::slurm_release));
}

TEST_CASE("slurm config: gres.conf and cgroup.conf are read with it") {
  const Repository repository(Texts{{"slurm.conf", "NodeName=g[1-2]\nPartitionName=p Nodes=ALL"},
                                    {"gres.conf", "NodeName=g2 Name=gpu File=/dev/nvidia[0-1]"},
                                    {"cgroup.conf", "ConstrainDevices=yes"}});
  const DeviceLine& device = repository.config.devices.at(0);
  CHECK(join(device.files, " ") == "/dev/nvidia0 /dev/nvidia1");
  CHECK_FALSE(device.nodes.at(0));
  CHECK(device.nodes.at(1));
  CHECK(repository.config.cgroup.boolean("constraindevices").value());
}

TEST_CASE("slurm config: each problem has the code of its cause") {
  const auto problems = [](const std::string& line) {
    return listed(Repository(slurm_conf("NodeName=n\nPartitionName=p Nodes=n\n" + line)).diagnostics.problems);
  };
  CHECK(problems("Key: value") == "slurm.conf:3 syntax");
  CHECK(problems("NodeName=m[1-") == "slurm.conf:3 syntax");
  CHECK(problems("NodeName=m[limit]") == "slurm.conf:3 syntax");
  CHECK(problems("NodeName=m[1-70000]") == "slurm.conf:3 limit");
  CHECK(problems("NodeName=n") == "slurm.conf:3 invalid");
  CHECK(problems("PartitionName=q Nodes=gone") == "slurm.conf:3 invalid");
}

TEST_CASE("slurm config: a template's doubts point at their lines") {
  const Repository repository(
      slurm_conf("PartitionName=DEFAULT AllowGroups={{ groups }}\n"
                 "{% if gpus %}\n"
                 "NodeName=g Gres=gpu:1\n"
                 "TaskPlugin=task/cgroup\n"
                 "{% endif %}\n"
                 "PartitionName=p Nodes=g\n"));
  const Config& config = repository.config;
  CHECK(listed(repository.diagnostics.skipped) == format("slurm.conf:1 {}", name_of(Unread::unfilled_template)));
  CHECK(line_of(config.partitions.at(0).doubts, Doubt::placeholder) == 1);
  CHECK(line_of(config.node_lines.at(0).doubts, Doubt::template_branch) == 3);
  CHECK(line_of(config.lists("taskplugin", {"cgroup"}).doubts, Doubt::template_branch) == 4);
}

TEST_CASE("slurm config: one made-up node stands for dynamic GPU nodes") {
  const Repository repository(slurm_conf("GresTypes=gpu\nMaxNodeCount=8\nPartitionName=p Nodes=ALL"));
  CHECK(repository.nodes_of(0) == "the dynamic GPU nodes");
  CHECK(line_of(repository.config.node_lines.at(0).doubts, Doubt::unseen_nodes) == 2);
}

}  // namespace
}  // namespace gpulint::slurm::slurm_config_test
