// The proof that two tenants or workloads can meet, or what keeps them apart.
#include "report/escape.hpp"
#include "report/overview.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"

namespace gpulint::report {
namespace {

/// What a name can stand for, in order of precedence.
enum class Meaning : uint8_t { tenant, name_space, id, bare_name };

/// What a name stands for in one cluster.
struct Party {
  std::string name;
  /// Null for infrastructure, and where the namespace is unknown.
  const Tenant* tenant = nullptr;
  Workloads workloads{};
};

using Parties = std::map<const ClusterModel*, Party>;

/// `Kind/namespace/name` without the first two.
std::string_view bare_name_of(const Workload& workload) { return after(after(workload.id, "/"), "/"); }

std::optional<Party> party_named(const ClusterModel& site, const std::string& name, Meaning meaning) {
  const Cluster& cluster = site.cluster;
  Party party{name};
  if (meaning == Meaning::tenant) {
    party.tenant = lookup(cluster.tenants, name);
    if (party.tenant != nullptr) party.workloads = workloads_of(cluster, *party.tenant);
  } else if (meaning == Meaning::name_space) {
    for (const auto& [tenant, spaces] : site.kubernetes.namespaces) {
      if (has(spaces, name)) party.tenant = lookup(cluster.tenants, tenant);
    }
    for (const kubernetes::PodWorkload& member : site.kubernetes.members) {
      if (!name.empty() && member.name_space == name) party.workloads.push_back(member.workload);
    }
  } else {
    for (const Workload& workload : cluster.workloads) {
      // An object's id stands for all its roles.
      const bool is_role = std::ranges::count(name, '/') == 2 && workload.id.starts_with(name + "/");
      if (meaning == Meaning::id ? workload.id != name && !is_role
                                 : bare_name_of(workload) != name && after(workload.id, "/") != name)
        continue;
      party.workloads.push_back(&workload);
      party.tenant = workload.tenant;
    }
  }
  return party.tenant == nullptr && party.workloads.empty() ? std::nullopt : std::optional(party);
}

std::string unknown_name(const Model& survey, const std::string& name) {
  Strings known;
  for (const auto& site : survey.sites) {
    for (const auto& [tenant, spaces] : site->kubernetes.namespaces) append(known, spaces);
    for (const auto& [key, tenant] : site->cluster.tenants) known.push_back(key);
    for (const Workload& workload : site->cluster.workloads)
      known.emplace_back(contains(name, "/") ? workload.id : bare_name_of(workload));
  }
  sort_unique(known);
  const std::string hint =
      known.empty() ? "it holds none at all"
                    : format("the nearest is `{}`, and `gpulint model` lists the tenants", nearest(name, known));
  return format("no tenant, namespace or workload in the input is called `{}`; {}", name, hint);
}

/// Sets `refusal` if the name is unknown or ambiguous.
Parties find_parties(const Model& survey, const std::string& name, std::string& refusal) {
  for (const Meaning meaning : {Meaning::tenant, Meaning::name_space, Meaning::id, Meaning::bare_name}) {
    Parties parties;
    Strings ids;
    for (const auto& site : survey.sites) {
      const std::optional<Party> party = party_named(*site, name, meaning);
      if (!party) continue;
      parties.emplace(site.get(), *party);
      for (const Workload* workload : meaning == Meaning::bare_name ? party->workloads : Workloads())
        ids.push_back(workload->id);
    }
    sort_unique(ids);
    if (ids.size() > 1)
      refusal +=
          terminal_text(format("`{}` names several workloads: {}; give one of these ids", name, prose_list(ids))) +
          '\n';
    if (!parties.empty()) return parties;
  }
  refusal += terminal_text(unknown_name(survey, name)) + '\n';
  return {};
}

/// The closest meeting of each kind, the closest first.
std::vector<Meeting> ways_to_meet(const ClusterModel& site, const Workloads& ones, const Workloads& others) {
  std::vector<Meeting> ways;
  for (const Workload* one : site.exposures ? ones : Workloads()) {
    for (const Workload* other : others) {
      if (one == other) continue;
      for (const Meeting& meeting : site.exposures->meetings(*one, *other)) {
        Meeting* known = first_where(ways, [&](const Meeting& each) { return each.mechanism == meeting.mechanism; });
        if (known == nullptr) {
          ways.push_back(meeting);
        } else if (is_closer(meeting, *known)) {
          *known = meeting;
        }
      }
    }
  }
  std::ranges::sort(ways, is_closer);
  return ways;
}

/// What the wall does and does not do.
const char* wall_in_words(const Meeting& meeting) {
  const auto is_presumed = [](const Presence* each) {
    return each->placement != nullptr && each->placement->offer->is_presumed;
  };
  switch (meeting.mechanism) {
    case Mechanism::whole:
      return is_presumed(meeting.own) && is_presumed(meeting.neighbor)
                 ? "the input does not show how the GPUs there are shared, so they may share one too"
                 : "";
    case Mechanism::mig: return "each has a MIG instance of its own, with memory and faults kept apart in hardware";
    case Mechanism::vgpu: return "each has GPU memory of its own, but they take turns on the GPU";
    case Mechanism::mps: return "a fatal fault in either process reaches both, and MPS limits reserve nothing";
    case Mechanism::time_slicing: return "they take turns on the GPU, and either can use up its memory";
    case Mechanism::fractional: return "the shares are kept in software at best, and not by the GPU";
    case Mechanism::unmanaged: return "one of them reaches every GPU of the node, MIG instances included";
  }
  return "";
}

class Explanation {
 public:
  Explanation(const Model& survey, const Context& context) : unread_(survey.diagnostics), context_(context) {}

  void in_cluster(const ClusterModel& site, const Party& one, const Party& other) {
    if (!text.empty()) text += '\n';
    const std::string where = format("In cluster {} ({})", site.cluster.name, name_of(site.cluster.scheduler));
    if (const Party* ownerless = one.tenant == nullptr ? &one : other.tenant == nullptr ? &other : nullptr) {
      line(format("{}, it is unknown whether {} and {} can meet.", where, one.name, other.name));
      remark(ownerless->workloads[0]->infrastructure
                 ? format("{} is infrastructure, which is no tenant and is not compared with tenants", ownerless->name)
                 : format("{} has no known tenant; give it a namespace with --namespace, or on Slurm an account",
                          ownerless->name));
      return;
    }
    if (one.tenant == other.tenant && one.workloads == other.workloads) {
      return line(format("{}, {} and {} stand for the same workloads of tenant {}.", where, one.name, other.name,
                         one.tenant->name));
    }
    const std::vector<Meeting> ways = ways_to_meet(site, one.workloads, other.workloads);
    if (ways.empty()) {
      apart(site, where, one, other);
    } else {
      line(format("{}, {} and {} {} share {}.", where, one.name, other.name,
                  ways[0].doubts.confidence() == Confidence::possible ? "may" : "can",
                  shared_thing(ways[0].mechanism)));
      proof(ways);
    }
    trust(*one.tenant, *other.tenant);
  }

  void across_clusters(const Parties& ones, const Parties& others) {
    const auto clusters_of = [](const Parties& parties) {
      Strings names;
      for (const auto& [site, party] : parties)
        names.push_back(format("{} ({})", site->cluster.name, name_of(site->cluster.scheduler)));
      sort_unique(names);
      return format("{} is in {}", parties.begin()->second.name, prose_list(names));
    };
    line(format("{} and {} are in different clusters, and nothing is compared across clusters.",
                ones.begin()->second.name, others.begin()->second.name));
    remark(clusters_of(ones));
    remark(clusters_of(others));
    const auto is_declared = [](const auto& each) { return each.first->cluster.named_by_policy; };
    remark(all_of(ones, is_declared) && all_of(others, is_declared)
               ? "`clusters` in .gpulint.yaml says so; the files cannot show whether these clusters have machines in "
                 "common"
               : "separation: unknown; the split into clusters is inferred, and they may have machines in common");
  }

  std::string text;

 private:
  void line(const std::string& words) { text += terminal_text(words) + '\n'; }
  void remark(const std::string& words) { line("  = " + words); }

  void cite(const std::vector<Evidence>& links) {
    std::vector<std::pair<std::string, std::string>> rows;
    size_t width = 0;
    for (const Evidence& link : links) {
      if (!link) continue;
      const Location location = locate(link.span);
      add_once(rows, {link.span ? file_and_line(location.path, location.line, context_.folder) : "(not in the input)",
                      link.text});
      width = std::max(width, count_code_points(rows.back().first));
    }
    for (const auto& [place, words] : rows)
      line(format("  {}{}  {}", place, std::string(width - count_code_points(place), ' '), words));
  }

  void proof(const std::vector<Meeting>& ways) {
    const Meeting& closest = ways[0];
    const Workload& own = *closest.own->workload;
    const Workload& neighbor = *closest.neighbor->workload;
    std::vector<Evidence> links{{closest.own->span(), format("{} of {} can land on {}", own.title, own.tenant->name,
                                                             closest.own->pool->title)}};
    append(links, proof_of(closest));
    cite(links);
    if (const std::string wall = wall_in_words(closest); !wall.empty()) remark(wall);
    remark(own.tier.value == neighbor.tier.value ? format("tier: {}", name_of(own.tier.value))
                                                 : format("tier: {} for {}, {} for {}", name_of(own.tier.value),
                                                          own.title, name_of(neighbor.tier.value), neighbor.title));
    remark(format("confidence: {}", name_of(closest.doubts.confidence())));
    for (const Assumption& each : closest.doubts.assumptions()) remark("assumption: " + each.text);
    for (const Meeting& way : std::span(ways).subspan(1)) {
      // Whoever shares a GPU shares its node.
      if (way.mechanism == Mechanism::whole && !way.doubts.firmer_than(closest.doubts)) continue;
      remark(format("also {}: {} and {} share {} on {}", name_of(way.doubts.confidence()), way.own->workload->title,
                    way.neighbor->workload->title, shared_thing(way.mechanism), way.own->pool->title));
    }
  }

  void apart(const ClusterModel& site, const std::string& where, const Party& one, const Party& other) {
    // The evidence holds for these workloads, not for all of their tenant's, so it goes by the name that was given.
    const auto renamed = [](const Party& party) {
      Tenant tenant = *party.tenant;
      tenant.name = party.name;
      return tenant;
    };
    Apart found = why_apart(site.cluster, renamed(one), one.workloads, renamed(other), other.workloads);
    // What is enforced holds for whole tenants, so it cannot be what parts two workloads whose tenants meet.
    if (found.separation == Separation::enforced &&
        (one.tenant == other.tenant ||
         !ways_to_meet(site, workloads_of(site.cluster, *one.tenant), workloads_of(site.cluster, *other.tenant))
              .empty())) {
      found.separation = Separation::voluntary;
      found.reason = "only what these workloads ask for keeps them apart, and their owners can change that";
    }
    const size_t unread = unread_.problems.size() + unread_.skipped.size();
    if (unread > 0 && found.separation != Separation::unknown) {
      found.reason = format("it is {} in what was read, but {} could not be judged; `gpulint check` says which",
                            name_of(found.separation), counted(unread, "input"));
      found.separation = Separation::unknown;
    }
    if (found.separation == Separation::unknown) {
      line(format("{}, it is unknown whether {} and {} can meet.", where, one.name, other.name));
    } else {
      line(format("{}, {} and {} {} share a GPU node.", where, one.name, other.name,
                  found.separation == Separation::enforced ? "cannot" : "do not now"));
    }
    if (found.separation != Separation::unknown || (!one.workloads.empty() && !other.workloads.empty()))
      cite(found.evidence);
    remark(format("separation: {}; {}", name_of(found.separation), found.reason));
  }

  void trust(const Tenant& one, const Tenant& other) {
    if (&one == &other) return remark(format("both belong to tenant {}, which may share with itself", one.name));
    if (one.domain == other.domain)
      return remark(format("both are in trust domain {}, so they may share anything", one.domain));
    for (const Tenant* tenant : {&one, &other}) {
      if (const Tier needed = tenant->required_tier().value; needed > Tier::process) {
        remark(format("{} is {}, and needs the tier {} beside another domain", tenant->name,
                      name_of(tenant->trust.value), name_of(needed)));
      }
    }
  }

  const Diagnostics& unread_;
  const Context& context_;
};

}  // namespace

Answer why(const Model& survey, const std::string& one, const std::string& other, const Context& context) {
  if (one == other)
    return {false, terminal_text(format("`{}` is given twice; name two tenants or workloads", one)) + '\n'};
  std::string refusal;
  const Parties ones = find_parties(survey, one, refusal);
  const Parties others = find_parties(survey, other, refusal);
  if (!refusal.empty()) return {false, refusal};

  Explanation explanation(survey, context);
  for (const auto& site : survey.sites) {
    if (ones.contains(site.get()) && others.contains(site.get()))
      explanation.in_cluster(*site, ones.at(site.get()), others.at(site.get()));
  }
  if (explanation.text.empty()) explanation.across_clusters(ones, others);
  return {true, explanation.text};
}

}  // namespace gpulint::report
