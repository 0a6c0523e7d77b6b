#include "repository.hpp"

namespace gpulint::test::slurm_cluster_test {
namespace {

constexpr const char* two_tenants = R"(
tenants:
  acme: {accounts: [lab], groups: [staff]}
  globex: {accounts: [shop], groups: [guests]}
)";

constexpr const char* two_accounts = R"(Cluster - 'hpc':QOS='normal'
Parent - 'root'
Account - 'science':Description='science'
Account - 'shop':Description='shop'
Parent - 'science'
Account - 'lab':QOS='high'
Parent - 'lab'
User - 'ann':DefaultAccount='lab'
Parent - 'shop'
User - 'bob':DefaultAccount='shop'
)";

/// Partition `a` has the GPU node a1, and partition `b` has b1.
struct SlurmSite {
  /// More settings of each partition.
  std::string a{};
  std::string b = "State=INACTIVE";
  std::string policy = two_tenants;
  std::string dump{};
  std::string enforce = "associations,limits,qos";
  std::string version = "24.11";
  std::string more_settings{};

  Texts texts() const {
    const std::string config =
        "ClusterName=hpc\nSlurmctldHost=head\nGresTypes=gpu\nSelectType=select/cons_tres\nTaskPlugin=task/cgroup\n"
        "AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageTRES=gres/gpu\n"
        "AccountingStorageEnforce=" +
        enforce + "\n" + more_settings + "\nNodeName=a1,b1 Gres=gpu:4\nPartitionName=a Nodes=a1 " + a +
        "\nPartitionName=b Nodes=b1 " + b + "\n";
    Texts all{{".gpulint.yaml", format("slurm-version: '{}'\n{}", version, policy)},
              {"slurm.conf", config},
              {"cgroup.conf", "ConstrainDevices=yes\n"},
              {"gres.conf", "AutoDetect=nvml\n"}};
    if (!dump.empty()) all["hpc.cfg"] = dump;
    return all;
  }
};

/// The tenants that partition `a` admits, each with any doubts in brackets.
std::string admitted(const SlurmSite& site) {
  const Repository repository(site.texts());
  repository.require_all_read();
  Strings names;
  for (const Workload& workload : repository.cluster().workloads) {
    if (workload.name.name != "a") continue;
    CHECK(workload.is_granted);
    const Doubts& doubts = workload.reach.items().at(0).doubts;
    names.push_back(doubts.empty() ? workload.name.scope : format("{}[{}]", workload.name.scope, codes_of(doubts)));
  }
  return join(names, ", ");
}

std::string wall_at(const SlurmSite& site) {
  const Repository repository(site.texts());
  repository.require_all_read();
  return repository.wall("acme", "globex");
}

/// What keeps others off the nodes of a script that may go to either partition, with any doubts in brackets.
std::string exclusivity_of_script(const std::string& settings, const std::string& a, const std::string& b) {
  const std::string config = format(
      "ClusterName=hpc\nSlurmctldHost=head\nGresTypes=gpu\n{}\nNodeName=a1,b1 Gres=gpu:4\n"
      "PartitionName=a Nodes=a1 {}\nPartitionName=b Nodes=b1 {}\n",
      settings, a, b);
  const Repository repository(
      Texts{{"slurm.conf", config}, {"train.sbatch", "#!/bin/bash\n#SBATCH -A lab -p a,b --gres=gpu:1\n"}});
  Strings found;
  for (const Workload& workload : repository.cluster().workloads) {
    if (workload.name.name != "train.sbatch") continue;
    for (const Repulsion& each : workload.repulsions) {
      found.push_back(format("{} [{}]", each.source.text, codes_of(each.doubts)));
    }
  }
  return join(found, ", ");
}

/// What limits acme's GPUs in partition `a`, given the settings of its account and the dump's QOS lines.
std::string cap_of(const std::string& account, const std::string& qos, const std::string& partition = "") {
  const std::string dump = qos + replace_all(two_accounts, "'lab':QOS='high'", "'lab':QOS='high'" + account);
  const Repository repository(SlurmSite{.a = partition, .dump = dump}.texts());
  repository.require_all_read();
  const Cap& cap = repository.workload("Partition/acme/a").requests.at(0).cap;
  CHECK(cap.key == "GrpTRES=gres/gpu");
  if (!cap.holds) return "unknown";
  if (cap.missed_quota) return "missed by " + repository.cluster().quotas[*cap.missed_quota].resource;
  return *cap.holds ? "capped" : "uncapped";
}

TEST_CASE("slurm cluster: a partition admits by account, and an Allow list silences the Deny list") {
  CHECK(admitted({}) == "acme, globex");
  CHECK(admitted({.a = "AllowAccounts=lab"}) == "acme");
  CHECK(admitted({.a = "DenyAccounts=lab"}) == "globex");
  CHECK(admitted({.a = "AllowAccounts=lab DenyAccounts=lab"}) == "acme");
}

TEST_CASE("slurm cluster: from 23.02 account lists are inherited, and need associations enforced") {
  CHECK(admitted({.a = "AllowAccounts=science", .dump = two_accounts}) == "acme");
  CHECK(admitted({.a = "AllowAccounts=science", .dump = two_accounts, .version = "22.05"}) == "");
  CHECK(admitted({.a = "AllowAccounts=lab", .enforce = "none"}) == "acme, globex");
  CHECK(admitted({.a = "AllowAccounts=lab", .enforce = "none", .version = "22.05"}) == "acme");
}

TEST_CASE("slurm cluster: a job must pass the gate of groups too") {
  CHECK(admitted({.a = "AllowGroups=guests"}) == "globex");
  CHECK(admitted({.a = "AllowGroups=guests AllowAccounts=lab"}) == "");
  CHECK(admitted({.a = "AllowGroups=staff AllowAccounts=lab", .enforce = "none"}) == "acme");
}

TEST_CASE("slurm cluster: a gate of QOS needs a dump to be judged, and QOS enforced to hold") {
  CHECK(admitted({.a = "AllowQos=high", .dump = two_accounts}) == "acme");
  CHECK(admitted({.a = "DenyQos=high", .dump = two_accounts}) == "globex");
  CHECK(admitted({.a = "AllowQos=high", .dump = two_accounts, .enforce = "associations"}) == "acme, globex");
  CHECK(admitted({.a = "AllowQos=high"}) == "acme[unknown-membership], globex[unknown-membership]");
  CHECK(admitted({.a = "AllowQos=high AllowAccounts=lab"}) == "acme[named-by-gate]");
}

TEST_CASE("slurm cluster: a declared tenant that lists nothing submits under its own name") {
  const std::string policy = "tenants: {acme: {trust: external}, Globex: {}}\n";
  CHECK(admitted({.policy = policy}) == "Globex, acme");
  CHECK(admitted({.a = "AllowAccounts=acme", .policy = policy}) == "acme");
  CHECK(admitted({.a = "AllowAccounts=globex", .policy = policy}) == "Globex");
  CHECK(admitted({.policy = "tenants: {science: {}, shop: {}}\n", .dump = two_accounts}) == "science, shop");
}

TEST_CASE("slurm cluster: a tenant with only namespaces is there, until a dump leaves it out") {
  const std::string policy = std::string(two_tenants) + "  web: {namespaces: [web]}\n";
  CHECK(admitted({.policy = policy}) == "acme, globex, web");
  CHECK(admitted({.policy = policy, .dump = two_accounts}) == "acme, globex");
}

TEST_CASE("slurm cluster: anonymous tenants stand in while fewer than two are known") {
  CHECK(admitted({.policy = ""}) == "any account[unknown-tenants], any other account[unknown-tenants]");
  CHECK(admitted({.policy = "tenants: {acme: {}}\n"}) == "acme, any other account[unknown-tenants]");
  CHECK(admitted({.a = "AllowAccounts=lab", .policy = ""}) == "lab");
}

TEST_CASE("slurm cluster: gates and exclusive nodes are enforced walls") {
  CHECK(wall_at({}) == "node");
  CHECK(wall_at({.a = "AllowAccounts=lab", .b = "AllowAccounts=shop"}) == "enforced");
  CHECK(wall_at({.a = "AllowAccounts=lab", .b = ""}) == "node");
  CHECK(wall_at({.a = "OverSubscribe=EXCLUSIVE"}) == "enforced");
  CHECK(wall_at({.a = "ExclusiveUser=YES"}) == "enforced");
  CHECK(wall_at({.a = "ExclusiveUser=YES", .b = ""}) == "node");
}

TEST_CASE("slurm cluster: a job for several partitions is as exclusive as the least, with the doubts of all") {
  CHECK(exclusivity_of_script("SelectType=select/cons_tres", "OverSubscribe=EXCLUSIVE", "ExclusiveUser=YES") ==
        "partition b gives each node to one user []");
  CHECK(exclusivity_of_script("", "OverSubscribe=EXCLUSIVE", "") ==
        "partition a gives each node to one job [slurm-release]");
  CHECK(exclusivity_of_script("", "", "OverSubscribe=EXCLUSIVE") ==
        "partition a gives each node to one job [slurm-release]");
}

TEST_CASE("slurm cluster: MCS parts tenants only if it is enforced and selects nodes") {
  CHECK(wall_at({.more_settings = "MCSPlugin=mcs/account\nMCSParameters=enforced,select"}) == "enforced");
  CHECK(wall_at({.more_settings = "MCSPlugin=mcs/account\nMCSParameters=ondemand,select"}) == "node");
  CHECK(wall_at({.more_settings = "MCSPlugin=mcs/account\nMCSParameters=enforced,noselect"}) == "node");
}

TEST_CASE("slurm cluster: one user in two tenants bridges nodes that are exclusive to a user") {
  const std::string bridged = std::string(two_accounts) + "User - 'ann':DefaultAccount='lab'\n";
  CHECK(wall_at({.a = "ExclusiveUser=YES", .dump = two_accounts}) == "enforced");
  CHECK(wall_at({.a = "ExclusiveUser=YES", .dump = bridged}) == "node");
  CHECK(wall_at({.a = "OverSubscribe=EXCLUSIVE", .dump = bridged}) == "enforced");
}

TEST_CASE("slurm cluster: without a device fence, tenants on a node reach each other's GPUs") {
  Texts texts = SlurmSite().texts();
  texts["cgroup.conf"] = "ConstrainDevices=no\n";
  CHECK(Repository(texts).wall("acme", "globex") == "unmanaged");
}

TEST_CASE("slurm cluster: a cap may be on the account, on its QOS or on the partition's") {
  const std::string plain = "QOS - 'high':Priority=1\n";
  CHECK(cap_of("", plain) == "uncapped");
  CHECK(cap_of(":GrpTRES=gres/gpu=2", plain) == "capped");
  CHECK(cap_of("", "QOS - 'high':GrpTRES=gres/gpu=2\n") == "capped");
  CHECK(cap_of("", plain + "QOS - 'small':GrpTRES=gres/gpu=2\n", "QOS=small") == "capped");
}

TEST_CASE("slurm cluster: a limit on each job, or on one type of GPU, is no cap") {
  const std::string plain = "QOS - 'high':Priority=1\n";
  CHECK(cap_of(":MaxTRESPerJob=gres/gpu=2", plain) == "uncapped");
  CHECK(cap_of(":GrpTRES=gres/gpu:a100=2", plain) == "missed by gres/gpu:a100");
}

TEST_CASE("slurm cluster: a dump without QOS lines cannot show that there is no cap") {
  CHECK(cap_of("", "") == "unknown");
  CHECK(cap_of(":GrpTRES=gres/gpu=2", "") == "capped");
}

}  // namespace
}  // namespace gpulint::test::slurm_cluster_test
