#include "yaml/reader.hpp"
#include "catalog/version.hpp"
#include "policy/date.hpp"
#include "policy/fields.hpp"
#include "source/path.hpp"

namespace gpulint {
namespace {

using yaml::Node;

class PolicyReader : private Fields {
 public:
  PolicyReader(Policy& policy, Strings rule_ids, Diagnostics& diagnostics)
      : Fields(diagnostics), policy_(policy), rule_ids_(std::move(rule_ids)) {}

  /// Sections are read in the order in which they depend on each other: pools name tenants, clusters start from the
  /// defaults, and levels and exceptions may name custom rules.
  void read(const Node& root) {
    expect_keys(root, {"version", "tenants", "keys", "system-namespaces", "pools", "pools-complete", "admission",
                       "slurm-version", "clusters", "rules", "fail-on", "exclude", "exceptions", "inline-ignores",
                       "custom-rules", "render", "audit"});
    if (root["version"].exists() && root["version"].text() != "1") {
      refuse(root["version"], format("this gpulint reads policy version 1, not `{}`", root["version"].text()));
    }
    for (const Node& tenant : entries(root["tenants"])) read_tenant(tenant);
    expect_keys(root["keys"], {"tenant", "slo"});
    policy_.tenant_key = text(root["keys"]["tenant"]);
    policy_.slo_key = text(root["keys"]["slo"]);
    policy_.system_namespaces = patterns(root["system-namespaces"]);
    read_settings(root, policy_.defaults);
    for (const Node& cluster : entries(root["clusters"])) read_cluster(cluster);
    for (const Node& rule : items(root["custom-rules"])) read_custom_rule(rule);
    for (const Node& rule : entries(root["rules"])) read_level(rule);
    if (is_choice(root["fail-on"], "level", {"error", "warning", "note", "never"})) {
      policy_.fail_on = term_named<FailOn>(root["fail-on"].text());
    }
    policy_.exclude = texts(root["exclude"]);
    for (const Node& exception : items(root["exceptions"])) read_exception(exception);
    policy_.inline_ignores = boolean(root["inline-ignores"]).value_or(true);
    policy_.renders = boolean(root["render"]).value_or(false);
    const Node& audit = root["audit"];
    expect_keys(audit, {"organisation", "system", "prepared-by"});
    policy_.audit = {text(audit["organisation"]), text(audit["system"]), text(audit["prepared-by"])};
  }

 private:
  void read_level(const Node& entry) {
    const bool is_rule = is_choice(entry.key(), entry.key_span(), "rule", rule_ids_);
    const bool is_level = is_choice(entry, "level", {"off", "note", "warning", "error"});
    if (is_rule && is_level) policy_.rules[entry.key()] = term_named<Severity>(entry.text());
  }

  std::vector<Mechanism> mechanisms(const Node& list) const {
    std::vector<Mechanism> all;
    for (const Node& item : items(list)) {
      if (const auto mechanism = term<Mechanism>(item, "mechanism").value) all.push_back(*mechanism);
    }
    return all;
  }

  /// Refuses a name that another tenant has written too. Patterns that only overlap show in `Policy::claimant`.
  void claim(const char* what, const Patterns& names, const std::string& tenant) {
    for (const Pattern& name : names) {
      const std::string& owner = owners_.try_emplace({what, name.text}, tenant).first->second;
      if (owner == tenant) continue;
      refuse(name.span, format("`{}` is claimed by two tenants, {} and {}", name.text, std::min(owner, tenant),
                               std::max(owner, tenant)));
    }
  }

  /// The tenant has its class already.
  void narrow_mechanisms(const Node& node, Tenant& tenant) const {
    const Node& list = node["mechanisms"];
    const std::vector<Mechanism> by_class = tenant.allowed_mechanisms().value;
    tenant.mechanisms = {mechanisms(list), list.span()};
    if (by_class.empty()) return;
    const size_t dropped = std::erase_if(tenant.mechanisms.value, [&](Mechanism each) { return !has(by_class, each); });
    if (dropped > 0) refuse(list, format("`mechanisms` can only narrow what class {} allows", node["class"].text()));
  }

  void read_tenant(const Node& node) {
    expect_keys(node,
                {"namespaces", "accounts", "groups", "domain", "trust", "class", "slo", "mechanisms", "min-tier"});
    Tenant tenant{.name = node.key(), .domain = text(node["domain"]), .span = node.key_span(), .declared = true};
    if (tenant.domain.empty()) tenant.domain = tenant.name;
    tenant.trust = {term<Trust>(node["trust"], "trust").value.value_or(Trust::internal), node["trust"].span()};
    tenant.tenant_class = term<TenantClass>(node["class"], "class");
    tenant.slo = term<Slo>(node["slo"], "SLO");
    tenant.min_tier = term<Tier>(node["min-tier"], "tier");
    narrow_mechanisms(node, tenant);
    DeclaredTenant declared{tenant, patterns(node["namespaces"]), patterns(node["accounts"]), patterns(node["groups"])};
    for (Pattern& account : declared.accounts) account.match_lower_case();
    claim("namespace", declared.namespaces, tenant.name);
    claim("account", declared.accounts, tenant.name);
    claim("group", declared.groups, tenant.name);
    policy_.tenants.emplace(tenant.name, std::move(declared));
  }

  Offer read_offer(const Node& node) const {
    expect_keys(node, {"resource", "mechanisms", "count"});
    Offer offer{.resource = text(node["resource"]), .count = count(node["count"]), .span = node.span()};
    if (offer.resource.empty()) refuse(node, "an offer needs a `resource`, such as nvidia.com/gpu");
    for (const Mechanism mechanism : mechanisms(node["mechanisms"])) {
      if (mechanism == Mechanism::whole) continue;
      Layer& layer = offer.layers.emplace_back(Layer{mechanism});
      layer.source = {node["mechanisms"].span(), format("the GPUs there are divided with {}", in_words(mechanism))};
      const bool is_shared_by_name =
          mechanism == Mechanism::mps || mechanism == Mechanism::time_slicing || mechanism == Mechanism::fractional;
      if (is_shared_by_name) layer.channel.name = offer.resource;
    }
    return offer;
  }

  std::vector<Taint> taints(const Node& list) const {
    std::vector<Taint> all;
    for (const Node& item : items(list)) {
      const Taint taint = parse_taint({text(item), item.span()});
      if (is_choice(taint.effect, item.span(), "taint effect", {"NoSchedule", "PreferNoSchedule", "NoExecute"})) {
        all.push_back(taint);
      }
    }
    return all;
  }

  /// Each must be a declared tenant or domain. If none is declared, any namespace or account is a tenant.
  void expect_owners(const Node& list) const {
    if (policy_.tenants.empty()) return;
    Strings owners;
    for (const auto& [name, declared] : policy_.tenants) append(owners, {name, declared.tenant.domain});
    sort_unique(owners);
    for (const Node& owner : items(list)) is_choice(owner, "tenant", owners);
  }

  DeclaredPool read_pool(const Node& node) const {
    expect_keys(node, {"labels", "taints", "model", "gpus-per-node", "node-count", "offers", "dedicated-to",
                       "enforced-by", "partitions"});
    DeclaredPool pool{.name = node.key(),
                      .span = node.key_span(),
                      .partitions = texts(node["partitions"]),
                      .model = {text(node["model"]), node["model"].span()},
                      .gpus_per_node = count(node["gpus-per-node"]),
                      .node_count = count(node["node-count"])};
    for (const Node& label : entries(node["labels"])) pool.labels[label.key()] = {text(label), label.span()};
    if (node["taints"]) pool.taints = taints(node["taints"]);
    if (node["offers"]) pool.offers.emplace();
    for (const Node& offer : items(node["offers"])) pool.offers->push_back(read_offer(offer));
    pool.dedicated_to = {texts(node["dedicated-to"]), node["dedicated-to"].span()};
    expect_owners(node["dedicated-to"]);
    if (!text(node["enforced-by"]).empty()) {
      pool.enforced_by = {node["enforced-by"].span(), "enforced by " + node["enforced-by"].text()};
    }
    return pool;
  }

  Strings admission_plugins(const Node& list) const {
    const Strings known{"ExtendedResourceToleration", "PodNodeSelector", "PodTolerationRestriction"};
    Strings plugins;
    for (const Node& item : items(list)) {
      if (is_choice(item, "admission plugin", known)) plugins.push_back(item.text());
    }
    return plugins;
  }

  void read_settings(const Node& node, ClusterSettings& settings) const {
    for (const Node& pool : entries(node["pools"])) {
      std::erase_if(settings.pools, [&](const DeclaredPool& inherited) { return inherited.name == pool.key(); });
      settings.pools.push_back(read_pool(pool));
    }
    if (node["pools-complete"].exists()) settings.pools_complete = boolean(node["pools-complete"]);
    if (node["admission"]) settings.admission = admission_plugins(node["admission"]);
    if (const Node& version = node["slurm-version"]; version.exists()) {
      settings.slurm_version = version.located();
      if (catalog::parse_version(version.text()).size() < 2) {
        refuse(version, "`slurm-version` must be a release such as \"24.11\"");
      }
    }
  }

  void read_terraform(const Node& node, ClusterSettings& cluster) const {
    expect_keys(node, {"path", "var-files"});
    if (text(node["path"]).empty()) {
      refuse(node, "a root module needs a `path`");
      return;
    }
    DeclaredTerraform root{resolve_path(policy_.folder, node["path"].text()), node["path"].span()};
    for (const Node& file : items(node["var-files"])) root.var_files.push_back({text(file), file.span()});
    cluster.terraform.push_back(std::move(root));
  }

  void read_chart(const Node& node, ClusterSettings& cluster) const {
    expect_keys(node, {"path", "release", "values", "namespace"});
    if (text(node["path"]).empty()) {
      refuse(node, "a chart needs a `path`");
      return;
    }
    cluster.charts.push_back({.path = resolve_path(policy_.folder, node["path"].text()),
                              .span = node["path"].span(),
                              .values = texts(node["values"]),
                              .name_space = text(node["namespace"]),
                              .release = text(node["release"])});
  }

  void read_cluster(const Node& node) {
    expect_keys(node,
                {"paths", "charts", "terraform", "pools", "pools-complete", "admission", "slurm-version", "namespace"});
    ClusterSettings cluster = policy_.defaults;
    cluster.name = node.key();
    cluster.span = node.key_span();
    cluster.name_space = text(node["namespace"]);
    read_settings(node, cluster);
    for (const Node& root : items(node["terraform"])) read_terraform(root, cluster);
    for (const std::string& path : texts(node["paths"])) cluster.paths.push_back(resolve_path(policy_.folder, path));
    for (const Node& chart : items(node["charts"])) read_chart(chart, cluster);
    policy_.clusters.push_back(std::move(cluster));
  }

  /// False if the pattern is refused. An exception without it would cover more than was meant.
  bool read_pattern(const Node& node, std::optional<Pattern>& pattern) const {
    if (text(node).empty()) return true;
    const Patterns read = patterns(node);
    if (read.empty()) return false;
    pattern = read[0];
    return true;
  }

  void read_exception(const Node& node) {
    expect_keys(node, {"rule", "object", "tenant", "path", "reason", "approver", "expires"});
    Exception exception{.rule = text(node["rule"]),
                        .span = node.span(),
                        .path = text(node["path"]),
                        .reason = std::string(trim(text(node["reason"]))),
                        .approver = text(node["approver"]),
                        .expires = node["expires"].located()};
    if (!read_pattern(node["object"], exception.object) || !read_pattern(node["tenant"], exception.tenant)) return;
    if (exception.rule.empty()) {
      refuse(node, "an exception needs a `rule`");
      return;
    }
    if (!is_choice(node["rule"], "rule", rule_ids_)) return;
    if (exception.reason.empty()) {
      refuse(node, "an exception needs a `reason`");
      return;
    }
    if (!exception.object && !exception.tenant && exception.path.empty()) {
      refuse(node,
             "an exception needs an `object`, a `tenant` or a `path`; to switch a rule off everywhere, use `rules`");
      return;
    }
    if (node["expires"].exists() && !is_date(exception.expires.value)) {
      refuse(node["expires"], "`expires` must be a date, written YYYY-MM-DD");
      return;
    }
    policy_.exceptions.push_back(std::move(exception));
  }

  /// Mechanisms and tiers are closed sets, so a misspelt one can be told from one that merely matches nothing.
  void expect_terms(const CustomRule::Condition& condition) const {
    if (!is_one_of(condition.field, {"mechanism", "tier"})) return;
    const Strings terms = condition.field == "tier" ? all_names<Tier>() : all_names<Mechanism>();
    for (const Pattern& value : condition.values) {
      if (value.is_literal()) is_choice(value.text, value.span, condition.field, terms);
    }
  }

  std::vector<CustomRule::Condition> conditions(const Node& node) const {
    const Strings fields{"tenant", "namespace", "kind",          "mechanism",      "tier",
                         "model",  "image",     "runtime-class", "priority-class", "label:KEY"};
    std::vector<CustomRule::Condition> all;
    for (const Node& entry : entries(node)) {
      if (!entry.key().starts_with("label:") && !is_choice(entry.key(), entry.key_span(), "field", fields)) continue;
      all.push_back({entry.key(), patterns(entry), entry.span()});
      expect_terms(all.back());
    }
    return all;
  }

  void read_custom_rule(const Node& node) {
    expect_keys(node, {"id", "message", "severity", "where", "require", "forbid"});
    const std::string id = text(node["id"]);
    if (id.empty() || !all_of(id, [](char c) { return is_word(c) || c == '-'; })) {
      refuse(node, "a custom rule needs an `id` of letters, digits and dashes");
      return;
    }
    if (has(rule_ids_, "custom/" + id)) {
      refuse(node["id"], format("two custom rules are called {}", id));
      return;
    }
    if (node["require"].entries().empty() && node["forbid"].entries().empty()) {
      refuse(node, "a custom rule needs `require` or `forbid`");
    }
    CustomRule rule{.id = "custom/" + id, .message = text(node["message"]), .span = node.span()};
    if (rule.message.empty()) rule.message = id;
    rule.severity = term<Severity>(node["severity"], "severity").value.value_or(Severity::warning);
    rule.where = conditions(node["where"]);
    rule.require = conditions(node["require"]);
    rule.forbid = conditions(node["forbid"]);
    rule_ids_.push_back(rule.id);
    policy_.custom_rules.push_back(std::move(rule));
  }

  Policy& policy_;
  Strings rule_ids_;
  /// The first tenant to claim each namespace, account or group.
  std::map<std::pair<std::string, std::string>, std::string> owners_;
};

}  // namespace

Policy read_policy(const SourceFile& file, const Strings& rule_ids, Diagnostics& diagnostics) {
  Policy policy{.file = &file, .folder = parent_path(file.path)};
  try {
    const std::vector<Node> documents = yaml::parse_all(Excerpt(file), yaml::Dialect::strict);
    if (documents.size() > 1) {
      diagnostics.problem(Unread::invalid, documents[1].span(), "the policy must be one YAML document");
    }
    if (!documents.empty()) PolicyReader(policy, rule_ids, diagnostics).read(documents[0]);
  } catch (const InputError& error) {
    diagnostics.problem(error);
  }
  return policy;
}

}  // namespace gpulint
