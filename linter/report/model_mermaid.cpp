// The model as a Mermaid flowchart. Arrows run from tenants to pools, so it grows with the tenants and not their pairs.
#include "analysis/walls.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"

namespace gpulint::report {
namespace {

bool is_plain_in_mermaid(char c) {
  const bool is_past_ascii = static_cast<unsigned char>(c) >= 0x80;
  return is_letter(c) || is_digit(c) || is_past_ascii || has(std::string_view(" -./,()+"), c);
}

/// Mermaid reads quotes, HTML, Markdown and `%%` directives inside a label, and shows `#NN;` as that character.
std::string mermaid_label(const Strings& lines) {
  Strings escaped;
  for (const std::string& line : lines) {
    std::string& written = escaped.emplace_back();
    for (const char c : printable(line)) {
      if (is_plain_in_mermaid(c)) {
        written += c;
      } else {
        written += format("#{};", static_cast<int>(c));
      }
    }
  }
  return format("\"{}\"", join(escaped, "<br/>"));
}

/// A box for each pool, coloured by the weakest way in which trust domains can meet there.
std::string mermaid_pools(const ClusterModel& site, const std::string& prefix) {
  std::map<const Pool*, std::vector<Mechanism>> across_domains;
  for (const SharedPlace& place : site.analysis.exposures.shared_places()) {
    if (place.crosses_domains && place.confidence != Confidence::possible) {
      add_once(across_domains[place.pool], place.mechanism);
    }
  }
  std::string nodes;
  for (const Pool& pool : site.cluster.pools) {
    Strings lines{pool.is_assumed() ? pool.name + " (assumed)" : pool.name};
    for (const Offer& offer : pool.offers) lines.push_back(offer_in_brief(offer));
    const std::vector<Mechanism>& shared = across_domains[&pool];
    const char* style = "";
    if (!shared.empty()) {
      const Mechanism weakest = shared[0];
      lines.push_back("domains can share " + shared_thing(weakest));
      style = is_soft(weakest) ? ":::soft" : ":::hard";
    }
    nodes += format("    {}p{}[{}]{}\n", prefix, pool.index.number, mermaid_label(lines), style);
  }
  return nodes;
}

/// A box for each tenant, with an arrow to each pool that it can land on. The arrow is dotted unless that is proven.
std::string mermaid_tenants(const Cluster& cluster, const std::string& prefix) {
  std::string nodes;
  Usage usage(cluster);
  for (const Tenant& tenant : cluster.tenants) {
    const std::string id = format("{}t{}", prefix, tenant.index.number);
    Strings lines{tenant.name};
    if (tenant.domain != tenant.name) lines.push_back("domain " + tenant.domain);
    if (tenant.trust.value != Trust::internal) lines.emplace_back(name_of(tenant.trust.value));
    nodes += format("    {}([{}])\n", id, mermaid_label(lines));
    const std::shared_ptr<const PoolUses> uses = usage.of(tenant);
    for (const auto& [pool, use] : *uses) {
      const bool is_proven = use.confidence == Confidence::proven;
      std::string how = use.mechanisms.empty() ? "no GPU" : join(mechanism_names(use.mechanisms), ", ");
      if (!is_proven) how += format(" ({})", name_of(use.confidence));
      nodes +=
          format("    {} {}|{}| {}p{}\n", id, is_proven ? "-->" : "-.->", mermaid_label({how}), prefix, pool.number);
    }
  }
  return nodes;
}

}  // namespace

std::string model_mermaid(const Model& model) {
  std::string chart =
      "flowchart LR\n"
      "  classDef soft fill:#fde2e1,stroke:#b42318,color:#000\n"
      "  classDef hard fill:#fef3c7,stroke:#a15c07,color:#000\n";
  size_t number = 0;
  for (const ClusterModel& site : model.clusters) {
    const Cluster& cluster = site.cluster;
    if (cluster.scheduler == Scheduler::none) continue;
    const std::string prefix = format("c{}", number++);
    chart += format("  subgraph {}[{}]\n    direction LR\n", prefix, mermaid_label({cluster_label(cluster)}));
    chart += mermaid_pools(site, prefix);
    chart += mermaid_tenants(cluster, prefix);
    chart += "  end\n";
  }
  return chart;
}

}  // namespace gpulint::report
