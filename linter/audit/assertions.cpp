// What the audited party says of its own system, and gpulint believes. The model keeps only the values, so the policy
// is parsed once more for their lines.
#include "audit/steps.hpp"
#include "yaml/reader.hpp"

namespace gpulint::audit {
namespace {

class AssertionList {
 public:
  void read_policy_root(const yaml::Node& root) {
    read_cluster(root, "");
    for (const yaml::Node& cluster : root["clusters"].entries()) read_cluster(cluster, " of cluster " + cluster.key());
    read_domains(root["tenants"]);
    add(root["tenants"],
        "each tenant owns the namespaces and accounts that are listed for it, and has the trust that is stated",
        "the list of customers and teams, and their contracts");
    add_list(root["system-namespaces"], "are the platform's own namespaces, whose pods are not examined",
             "who can create pods there");
    add_list(root["exclude"], "hold nothing that is deployed, and were not read",
             "the paths that the deployment tools apply");
  }

  std::vector<Assertion> all;

 private:
  void add(const yaml::Node& line, std::string claim, const char* verify) {
    if (line) all.push_back({line.key(), {line.key_span(), std::move(claim)}, verify});
  }

  void add_list(const yaml::Node& list, const char* claim, const char* verify) {
    if (!list.texts().empty()) add(list, format("these {}: {}", claim, prose_list(list.texts(), most_named)), verify);
  }

  void read_domains(const yaml::Node& tenants) {
    struct Domain {
      /// The first `domain` that names it. A tenant that it is named after needs none.
      yaml::Node line;
      Strings members;
    };
    std::map<std::string, Domain> domains;
    for (const yaml::Node& tenant : tenants.entries()) {
      Domain& domain = domains[tenant["domain"].text_or(tenant.key())];
      if (!domain.line) domain.line = tenant["domain"];
      domain.members.push_back(tenant.key());
    }
    for (const auto& [name, domain] : domains) {
      if (domain.members.size() < 2) continue;
      add(domain.line, format("{} trust each other, so nothing that they share is a fault", prose_list(domain.members)),
          "the agreement of their owners");
    }
  }

  void read_cluster(const yaml::Node& settings, const std::string& whose) {
    const Strings plugins = settings["admission"].texts();
    add(settings["admission"],
        format("the API server{} has {}", whose,
               plugins.empty() ? "no optional admission plugin on"
                               : "these admission plugins on: " + prose_list(plugins, most_named)),
        "the API server's --enable-admission-plugins flag");
    if (settings["pools-complete"].boolean() == true) {
      add(settings["pools-complete"], format("there are no GPU machines{} besides those described", whose),
          "a list of the cluster's nodes");
    }
    add(settings["slurm-version"], format("the Slurm version{} is {}", whose, settings["slurm-version"].text()),
        "the output of scontrol version");
    for (const yaml::Node& pool : settings["pools"].entries()) read_pool(pool, format("pool {}{}", pool.key(), whose));
  }

  void read_pool(const yaml::Node& pool, const std::string& title) {
    add(pool["enforced-by"], format("others are kept off {} by: {}", title, pool["enforced-by"].text()),
        "that control's configuration, and a pod of another tenant that it refuses");
    Strings stated;
    const yaml::Node* first = nullptr;
    for (const yaml::Node& entry : pool.entries()) {
      if (!is_one_of(entry.key(), {"taints", "offers", "model", "gpus-per-node", "node-count"})) continue;
      stated.push_back(entry.key());
      if (first == nullptr) first = &entry;
    }
    if (first != nullptr) {
      add(*first, format("{} has the {} that the policy states", title, prose_list(stated)), "the nodes of that pool");
    }
  }

  static constexpr size_t most_named = 20;
};

std::vector<Assertion> assertions_of_policy(const Policy& policy) {
  if (policy.file == nullptr) return {};
  try {
    const std::vector<yaml::Node> documents = yaml::parse_all(Excerpt(*policy.file), yaml::Dialect::strict);
    AssertionList list;
    if (!documents.empty()) list.read_policy_root(documents[0]);
    return std::move(list.all);
  } catch (const InputError& /*reported*/) {
    // A policy that does not parse is among the problems, and nothing was taken from it.
    return {};
  }
}

}  // namespace

std::vector<Assertion> list_assertions(const Session& session) {
  std::vector<Assertion> all = assertions_of_policy(session.policy);
  constexpr const char* protection = "gpulint/protected-by";
  for (const ClusterModel& model : session.model.clusters) {
    for (const kubernetes::PodWorkload& member : model.kubernetes.pods) {
      const Located<std::string>& mark = member.pod.mark(protection);
      if (!member.server || mark.value.empty()) continue;
      all.push_back(
          {protection,
           {mark.span, format("callers of {} are checked and limited by: {}", member.pod.title(), mark.value)},
           "that gateway's configuration"});
    }
  }
  return all;
}

}  // namespace gpulint::audit
