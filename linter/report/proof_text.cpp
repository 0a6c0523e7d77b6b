// Words a proof on one screen: a few promises of each verdict in full, and the rest by name.
#include <set>

#include "report/escape.hpp"
#include "report/proof.hpp"
#include "report/prose.hpp"

namespace gpulint::report {
namespace {

constexpr size_t most_failures_in_full = 4;
constexpr size_t most_held_in_full = 4;
constexpr size_t most_cited = 4;
constexpr size_t most_walls = 3;

const char* outcome_word(Passage verdict) {
  constexpr std::array words{"held", "unknown", "broken"};
  return words[static_cast<size_t>(verdict)];
}

/// Who gets where, of the pairs that stand as the first does.
std::string failure_in_words(const SeparationPromise& promise) {
  const PromisedPair& first = promise.pairs[0];
  const char* verb = first.verdict == Passage::open ? "can" : "may";
  Strings tenants;
  Strings pools;
  for (const PromisedPair& pair : promise.pairs) {
    if (pair.verdict != first.verdict) break;
    if (pair.pool == first.pool) {
      tenants.push_back(pair.tenant->name);
    } else {
      pools.push_back(pair.pool->name);
    }
  }
  std::string words = format("{} {} get onto pool {}", prose_list(tenants, 3), verb, first.pool->name);
  if (promise.tenant == nullptr) return words;
  const Tenant& neighbor = first.neighbor != nullptr ? *first.neighbor : *promise.tenant;
  words += format(", which {} {} use too", neighbor.name, verb);
  return pools.empty() ? words : format("{}; it {} meet others on {} as well", words, verb, prose_list(pools, 3));
}

class ProofPage {
 public:
  explicit ProofPage(const Context& context) : context_(context) {}

  void cluster(const ClusterProof& proof) {
    paragraph(format("Cluster {}: {} held.", cluster_label(proof.model.cluster), held_of_all(proof)));
    failures(proof);
    size_t room = most_held_in_full;
    promises(proof, Passage::closed, room);
    if (proof.subject != nullptr) reach(proof);
    list("Assumed:", proof.assumptions());
    list("Not understood:", not_understood(proof));
  }

  void failures(const ClusterProof& proof) {
    size_t room = most_failures_in_full;
    promises(proof, Passage::open, room);
    promises(proof, Passage::unknown, room);
  }

  void list(const std::string& title, const Strings& items) {
    constexpr size_t most_items = 6;
    if (items.empty()) return;
    paragraph(title);
    for (const std::string& item : at_most(most_items, items)) line("  " + item);
    if (items.size() > most_items) line(format("  and {} more", items.size() - most_items));
  }

  std::string text;

 private:
  void line(const std::string& words) { text += terminal_text(words) + '\n'; }
  void paragraph(const std::string& words) {
    if (!text.empty()) text += '\n';
    line(words);
  }
  void cite(std::span<const Evidence> links) {
    for (const std::string& row : cited_lines(links, context_.folder)) line("  " + row);
  }

  /// What leaves some pair of a promise unknown, as far as it has not been said under that promise.
  Strings not_understood(const ClusterProof& proof) const {
    Doubts doubts = proof.model.cluster.admission_doubts;
    for (const SeparationPromise& promise : proof.promises) {
      const auto is_unknown = [](const PromisedPair& each) { return each.verdict == Passage::unknown; };
      const PromisedPair* pair = first_where(promise.pairs, is_unknown);
      if (pair != nullptr) doubts |= proof.prove(*pair).doubts;
    }
    Strings lines;
    for (const OpenDoubt& doubt : open_doubts(doubts)) {
      std::string words = doubt_with_place(doubt, context_.folder);
      if (!contains(text, words)) lines.push_back(std::move(words));
    }
    return lines;
  }

  /// `room` is how many may still be given in full.
  void promises(const ClusterProof& proof, Passage verdict, size_t& room) {
    Strings rest;
    for (const SeparationPromise& promise : proof.promises) {
      if (promise.verdict != verdict) continue;
      if (room == 0) {
        rest.push_back(promise.pool != nullptr ? "pool " + promise.pool->name : promise.tenant->name + "'s tier");
        continue;
      }
      --room;
      paragraph(format("{}: {}", outcome_word(verdict), promise_in_words(promise)));
      if (verdict == Passage::closed) {
        walls(proof, promise);
      } else {
        failure(proof, promise);
      }
    }
    if (rest.empty()) return;
    paragraph(format("{}: {}; `--tenant NAME` or `--format json` shows each", outcome_word(verdict), prose_list(rest)));
  }

  void walls(const ClusterProof& proof, const SeparationPromise& promise) {
    if (promise.pairs.empty()) return line("  no tenant of another domain can be on a node with it");
    std::vector<Evidence> lines;
    std::set<std::pair<const SourceFile*, uint32_t>> seen;
    for (const PromisedPair& pair : promise.pairs) {
      for (Evidence& each : proof.prove(pair).evidence) {
        if (seen.emplace(each.span.file, each.span.begin).second) lines.push_back(std::move(each));
      }
    }
    cite(at_most(most_walls, lines));
    if (lines.size() > most_walls) line("  and " + counted(lines.size() - most_walls, "more line"));
  }

  void failure(const ClusterProof& proof, const SeparationPromise& promise) {
    if (!promise.pairs.empty() && promise.pairs[0].verdict != Passage::closed) {
      const ProvenPair pair = proof.prove(promise.pairs[0]);
      line("  " + failure_in_words(promise));
      cite(at_most(most_cited, pair.evidence));
      const std::string witness = witness_in_brief(pair);
      if (!witness.empty()) line("  = witness: " + witness);
      for (const OpenDoubt& doubt : open_doubts(pair.doubts)) line("  = " + doubt_with_place(doubt, context_.folder));
    }
    if (promise.gap != ProofGap::none) line("  = " + gap_in_words(promise.gap));
  }

  void reach(const ClusterProof& proof) {
    constexpr size_t most_pools = 20;
    std::map<std::string, Strings> by_verdict;
    for (const Pool& pool : proof.model.cluster.pools) {
      const ProvenPair pair = proof.prove(*proof.subject, pool);
      const std::string way = pair.way.empty() ? "" : ", by " + pair.way;
      by_verdict[name_of(pair.verdict) + way].push_back(pool.name);
    }
    paragraph(format("Pools for {}:", proof.subject->name));
    for (const auto& [verdict, pools] : by_verdict) line(format("  {}: {}", verdict, prose_list(pools, most_pools)));
  }

  const Context& context_;
};

}  // namespace

std::string held_of_all(const ClusterProof& proof) {
  const auto held = std::ranges::count(proof.promises, Passage::closed, &SeparationPromise::verdict);
  return format("{} of {}", held, counted(proof.promises.size(), "promise"));
}

std::string promise_in_words(const SeparationPromise& promise) {
  if (const Pool* pool = promise.pool) {
    return format("pool {} is dedicated to {}", pool->name, prose_list(pool->dedicated_to.value, 3));
  }
  return format("{} shares no GPU machine with another domain below the {} tier", promise.tenant->name,
                name_of(promise.tenant->required_tier().value));
}

std::string gap_in_words(ProofGap gap) {
  switch (gap) {
    case ProofGap::none: return "";
    case ProofGap::unread_input: return "no way is open in what was read, but some input could not be judged";
    case ProofGap::unseen_nodes:
      return "the input does not show all the GPU nodes; if it does, say `pools-complete: true` in the policy";
    case ProofGap::chosen_tier:
      return "its tier rests on a runtime class that its pods could leave out, and no RBAC in the input says who "
             "writes them";
    case ProofGap::absent_tenant: return "the input has no Namespace or workload of it in this cluster";
  }
  return "";
}

std::string failed_promises(const ClusterProof& proof, const Context& context) {
  ProofPage page(context);
  page.failures(proof);
  return page.text;
}

std::string proof_text(const Proof& proof, const Diagnostics& diagnostics, const Context& context) {
  ProofPage page(context);
  for (const ClusterProof& each : proof.clusters) {
    if (!each.promises.empty() || each.subject != nullptr) page.cluster(each);
  }
  page.list("unknown:", cited_lines(proof.unplaced, context.folder));
  Strings unread;
  for (const Diagnostic& each : diagnostics.skipped) {
    if (!each.can_bear()) continue;
    unread.push_back(format("{}  {}", file_and_line(each.path, each.line, context.folder), each.message));
  }
  page.list("Not read:", unread);
  const bool is_about_one = !proof.clusters.empty() && proof.clusters[0].subject != nullptr;
  if (proof.has_promises() || is_about_one) return page.text;
  return std::string(how_to_promise) + (page.text.empty() ? "" : "\n") + page.text;
}

}  // namespace gpulint::report
