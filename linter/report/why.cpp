// Words the relation of two tenants or workloads: the proof that they can meet, or what keeps them apart.
#include "engine/names.hpp"
#include "report/escape.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"
#include "source/spelling.hpp"

namespace gpulint::report {
namespace {

/// What the wall does and does not do.
const char* wall_in_words(const Meeting& meeting) {
  const auto is_presumed = [](const Presence& each) { return each.offer != nullptr && each.offer->is_presumed; };
  switch (meeting.mechanism) {
    case Mechanism::whole:
      if (!is_presumed(meeting.own) || !is_presumed(meeting.neighbor)) return "";
      return "the input does not show how the GPUs there are shared, so they may share one too";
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
  Explanation(std::string one, std::string other, const Context& context)
      : one_(std::move(one)), other_(std::move(other)), context_(context) {}

  /// Both are of one cluster.
  void in_cluster(const Named& one, const Named& other) {
    if (!text.empty()) text += '\n';
    const Analysis& analysis = one.model->analysis;
    where_ = "In cluster " + cluster_label(analysis.cluster);
    if (one.tenant == nullptr) return without_tenant(one_, one);
    if (other.tenant == nullptr) return without_tenant(other_, other);
    if (one.tenant == other.tenant && one.workloads == other.workloads) {
      return line(
          format("{}, {} and {} stand for the same workloads of tenant {}.", where_, one_, other_, one.tenant->name));
    }
    const Relation relation = analysis.relation(analysis.party(one_, *one.tenant, one.workloads),
                                                analysis.party(other_, *other.tenant, other.workloads));
    if (relation.standing.meets()) {
      meeting(relation);
    } else {
      separation(relation, !one.workloads.empty() && !other.workloads.empty());
    }
    trust(*one.tenant, *other.tenant);
  }

  void across_clusters(const std::vector<Named>& ones, const std::vector<Named>& others) {
    line(format("{} and {} are in different clusters, and nothing is compared across clusters.", one_, other_));
    list_clusters(one_, ones);
    list_clusters(other_, others);
    const auto is_declared = [](const Named& each) { return each.model->cluster.named_by_policy; };
    if (all_of(ones, is_declared) && all_of(others, is_declared)) {
      remark(
          "`clusters` in .gpulint.yaml says so; the files cannot show whether these clusters have machines in common");
    } else {
      remark("separation: unknown; the split into clusters is inferred, and they may have machines in common");
    }
  }

  std::string text;

 private:
  void line(const std::string& words) { text += terminal_text(words) + '\n'; }
  void remark(const std::string& words) { line("  = " + words); }
  void unknown() { line(format("{}, it is unknown whether {} and {} can meet.", where_, one_, other_)); }

  void cite(const std::vector<Evidence>& links) {
    for (const std::string& row : cited_lines(links, context_.folder)) line("  " + row);
  }

  void list_clusters(const std::string& name, const std::vector<Named>& found) {
    Strings labels;
    for (const Named& each : found) labels.push_back(cluster_label(each.model->cluster));
    sort_unique(labels);
    remark(format("{} is in {}", name, prose_list(labels)));
  }

  void without_tenant(const std::string& name, const Named& named) {
    unknown();
    if (named.workloads[0]->infrastructure) {
      remark(format("{} is infrastructure, which is no tenant and is not compared with tenants", name));
    } else {
      remark(format("{} has no known tenant; give it a namespace with --namespace, or on Slurm an account", name));
    }
  }

  void tiers(const Workload& one, const Workload& other) {
    const Tier first = one.isolation.tier.value;
    const Tier second = other.isolation.tier.value;
    if (first == second) return remark(format("tier: {}", name_of(first)));
    remark(format("tier: {} for {}, {} for {}", name_of(first), one.title, name_of(second), other.title));
  }

  void meeting(const Relation& relation) {
    const Meeting& closest = relation.meetings[0];
    line(format("{}, {} and {} {} share {}.", where_, one_, other_, closest.doubts.is_firm() ? "can" : "may",
                shared_thing(closest.mechanism)));
    cite(relation.proof);
    if (const std::string wall = wall_in_words(closest); !wall.empty()) remark(wall);
    tiers(*closest.own.workload, *closest.neighbor.workload);
    remark(format("confidence: {}", name_of(relation.standing.confidence)));
    for (const Assumption& each : closest.doubts.assumptions()) remark("assumption: " + each.text);
    for (const Meeting& way : std::span(relation.meetings).subspan(1)) {
      // Whoever shares a GPU shares its node.
      if (way.mechanism == Mechanism::whole && !way.doubts.firmer_than(closest.doubts)) continue;
      remark(format("also {}: {} and {} share {} on {}", name_of(way.doubts.confidence()), way.own.workload->title,
                    way.neighbor.workload->title, shared_thing(way.mechanism), way.own.pool->title));
    }
  }

  void separation(const Relation& relation, bool both_have_workloads) {
    const Wall wall = relation.standing.wall;
    if (wall == Wall::unknown) {
      unknown();
    } else {
      line(format("{}, {} and {} {} share a GPU node.", where_, one_, other_,
                  wall == Wall::enforced ? "cannot" : "do not now"));
    }
    if (wall != Wall::unknown || both_have_workloads || !relation.witnesses.empty()) cite(relation.proof);
    remark(format("separation: {}; {}", name_of(wall), relation.reason));
  }

  void trust(const Tenant& one, const Tenant& other) {
    if (&one == &other) return remark(format("both belong to tenant {}, which may share with itself", one.name));
    if (one.domain == other.domain) {
      return remark(format("both are in trust domain {}, so they may share anything", one.domain));
    }
    for (const Tenant* tenant : {&one, &other}) {
      if (const Tier needed = tenant->required_tier().value; needed > Tier::process) {
        remark(format("{} is {}, and needs the tier {} beside another domain", tenant->name,
                      name_of(tenant->trust.value), name_of(needed)));
      }
    }
  }

  std::string one_;
  std::string other_;
  const Context& context_;
  /// Opens the sentence about the current cluster.
  std::string where_;
};

}  // namespace

std::string refusal_of_name(const Model& model, const std::string& name, const NameLookup& lookup) {
  if (!lookup.rival_ids.empty()) {
    const std::string ids = prose_list(lookup.rival_ids);
    return terminal_text(format("`{}` names several workloads: {}; give one of these ids", name, ids)) + '\n';
  }
  if (!lookup.found.empty()) return "";
  const Strings known = known_names(model, contains(name, "/"));
  const std::string hint =
      known.empty() ? "it holds none at all"
                    : format("the nearest is `{}`, and `gpulint model` lists the tenants", nearest(name, known));
  return terminal_text(format("no tenant, namespace or workload in the input is called `{}`; {}", name, hint)) + '\n';
}

Answer why(const Model& model, const std::string& one, const std::string& other, const Context& context) {
  if (one == other) {
    return {false, terminal_text(format("`{}` is given twice; name two tenants or workloads", one)) + '\n'};
  }
  const NameLookup ones = look_up(model, one);
  const NameLookup others = look_up(model, other);
  const std::string refusal = refusal_of_name(model, one, ones) + refusal_of_name(model, other, others);
  if (!refusal.empty()) return {false, refusal};

  Explanation explanation(one, other, context);
  for (const Named& first : ones.found) {
    const Named* second = first_where(others.found, [&](const Named& each) { return each.model == first.model; });
    if (second != nullptr) explanation.in_cluster(first, *second);
  }
  if (explanation.text.empty()) explanation.across_clusters(ones.found, others.found);
  return {true, explanation.text};
}

}  // namespace gpulint::report
