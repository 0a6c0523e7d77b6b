#include "report/audit/words.hpp"

namespace gpulint::report::audit {

Wording wording(Conclusion conclusion) {
  constexpr std::array<Wording, 4> all{{{"Fail", "", "bad"},
                                        {"Incomplete", "", "unknown"},
                                        {"Pass, with exceptions", "", "warn"},
                                        {"Pass", "", "good"}}};
  return all[static_cast<size_t>(conclusion)];
}

Wording wording(Status status) {
  constexpr std::array<Wording, 5> all{{
      {"Fail", "a rule found a fault that no exception covers", "bad"},
      {"Excepted", "the only faults are covered by recorded exceptions", "warn"},
      {"Not assessed", "the files do not hold what is needed to decide", "unknown"},
      {"Pass", "objects were examined, none is at fault and nothing is left open", "good"},
      {"Not applicable", "its rules have nothing to say of these clusters", "plain"},
  }};
  return all[static_cast<size_t>(status)];
}

Wording wording(Wall wall) {
  constexpr std::array<Wording, 11> all{{
      {"No wall", "a workload reaches every GPU of a node that both use", "worst", "X"},
      {"Fraction", "one GPU, divided by software alone", "bad", "F"},
      {"Time slice", "one GPU, used in turns, with no limit on memory or faults", "bad", "T"},
      {"MPS", "one GPU, used at once; a fault in one stops the other", "bad", "P"},
      {"vGPU", "one GPU, divided by a hypervisor", "warn", "G"},
      {"MIG", "one GPU, divided in hardware", "warn", "M"},
      {"Node", "separate GPUs, in one machine", "mild", "N"},
      {"VM", "separate GPUs and virtual machines, in one machine", "fair", "V"},
      {"Unknown", "they are not seen to meet, but the files do not show enough to rule it out", "unknown", "U"},
      {"By choice", "separate machines, only by their own choice", "fair", "C"},
      {"Enforced", "separate machines, whatever they submit", "good", "E"},
  }};
  return all[static_cast<size_t>(wall)];
}

Wording wording(Relation relation) {
  return relation.same_domain ? Wording{"Trusted", "one trust domain, so they may share anything", "trusted"}
                              : wording(relation.wall);
}

Wording wording(PoolAccess access) {
  switch (access.access) {
    case Access::node: return {"No GPU", "runs on these machines without a GPU", "fair", "N"};
    case Access::unknown:
      return {"Unknown", "not seen here, but the files do not show enough to rule it out", "unknown", "U"};
    case Access::voluntary: return {"–", "does not land here, though nothing in the files forbids it", "plain"};
    case Access::enforced: return {"Barred", "kept off, whatever it submits", "good", "B"};
    case Access::gpu: break;
  }
  constexpr std::array<Wording, 7> all{{
      {"Whole", "gets whole GPUs", "mild", "W"},
      {"MIG", "gets a hardware partition of a GPU", "warn", "M"},
      {"vGPU", "gets a hypervisor's share of a GPU", "warn", "G"},
      {"MPS", "gets a GPU that others can use at once", "bad", "P"},
      {"Time slice", "gets turns on a GPU", "bad", "T"},
      {"Fraction", "gets a share of a GPU that only software limits", "bad", "F"},
      {"All GPUs", "reaches every GPU of a node, past the scheduler", "worst", "X"},
  }};
  return all[static_cast<size_t>(access.mechanism)];
}

const char* doubt_mark(Confidence confidence) {
  return confidence == Confidence::possible ? "?" : confidence == Confidence::likely ? "*" : "";
}

std::string tenant_title(const Tenant& tenant) { return tenant.anonymous ? tenant.name + " (stand-in)" : tenant.name; }

Group group_of(std::vector<const Tenant*> tenants) {
  const std::string first = tenant_title(*tenants[0]);
  return {tenants.size() == 1 ? first : format("{} +{}", first, tenants.size() - 1), std::move(tenants)};
}

std::string pool_facts(const Pool& pool) {
  Strings facts;
  if (pool.is_assumed()) facts.emplace_back("assumed");
  if (pool.node_count) facts.push_back(counted(static_cast<size_t>(*pool.node_count), "node"));
  if (!pool.product.value.empty()) facts.push_back(pool.product.value);
  if (!pool.dedicated_to.value.empty()) facts.push_back("dedicated to " + prose_list(pool.dedicated_to.value, 2));
  return join(facts, ", ");
}

std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string value_found(const Location& location) {
  constexpr size_t most = 100;
  const auto skip = [](std::string_view text, size_t code_points) {
    for (; code_points > 0 && !text.empty(); --code_points) text.remove_prefix(first_code_point(text).second);
    return text;
  };
  std::string_view line = trim(location.snippet);
  if (count_code_points(line) <= most) return std::string(line);
  line = skip(location.snippet, static_cast<size_t>(std::max(0, location.column - location.snippet_column)));
  const size_t rest = skip(line, most).size();
  return format("… {}{}", line.substr(0, line.size() - rest), rest > 0 ? " …" : "");
}

std::vector<std::pair<std::string, std::string>> limits_of_method() {
  return {
      {"The live cluster",
       "No live cluster was seen. What runs may differ from these files, and tenants may submit other workloads."},
      {"Side channels",
       "Timing, power and cache effects can leak information between users of one GPU or machine, even across hardware "
       "partitions."},
      {"Contention", "Tenants with separate GPUs still compete for PCIe, NVLink, the network fabric and storage."},
      {"Topology",
       "The files do not show how GPUs, processors and network cards are wired, which decides the speed that a job "
       "gets."},
      {"Checkpointing", "Whether a job saves its work, and so survives eviction, lies in its code."},
      {"The rest of each control",
       "A status covers only what these rules read about GPU tenancy. It is evidence for an assessment, and no "
       "certification."},
  };
}

}  // namespace gpulint::report::audit
