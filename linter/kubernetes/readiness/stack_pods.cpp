// Places the stack's DaemonSets as any other pod. A node offers GPUs only if one allocator lands on it, with the driver
// and with the discovery worker whose labels the allocator waits for; and it should get no more than one allocator.
#include "kubernetes/placement/land.hpp"
#include "kubernetes/platform/stack/daemons.hpp"
#include "kubernetes/readiness/readiness.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

/// Labels that a node with an NVIDIA card gets once discovery, and then the operator, have seen it.
bool is_discovered(const Requirement& requirement) {
  const std::string& key = requirement.key;
  return !requirement.accepts(nullptr) &&
         (key.starts_with("feature.node.kubernetes.io/") || key.starts_with("nvidia.com/gpu.deploy.") ||
          key == "nvidia.com/gpu.present");
}

/// How a daemon fares on one node class.
struct DaemonFit {
  const Daemon* daemon;
  /// The first requirement that rules the nodes out; null if it selects them.
  const Requirement* mismatch = nullptr;
  /// The first lasting taint that it does not tolerate; null if there is none.
  const Taint* taint = nullptr;
  bool needs_discovery = false;
  /// What it requires of labels that the nodes may or may not have.
  Selector unsure{};

  bool selects() const { return mismatch == nullptr; }
  bool lands() const { return selects() && taint == nullptr; }
  /// Lower is closer to running.
  std::tuple<bool, bool, bool> rank() const { return {!selects(), taint != nullptr, needs_discovery}; }
};

class PlacedDaemon {
 public:
  /// Admission may add tolerations and selectors. Whether it refuses the pod is not judged, since a chart's is not
  /// whole.
  PlacedDaemon(const Platform& platform, const Daemon& daemon) : daemon_(&daemon) {
    Pod pod = read_pod({}, daemon.spec);
    pod.origin.name = {"DaemonSet", daemon.holder->name_space, daemon.holder->name};
    pod.origin.trait = PodTrait::daemon;
    pod.origin.holder = daemon.holder;
    pod.origin.span = daemon.holder->span;
    Diagnostics reported_with_the_pods;
    submission_ = submit(platform, platform.name_space(pod.name_space(), {}, reported_with_the_pods), pod);
    if (submission_.refusal) submission_ = submission_of(platform, {}, {.pod = std::move(pod)});
  }

  DaemonFit on(const NodeClass& nodes) const {
    DaemonFit best = under(submission_.alternatives.front(), nodes);
    for (const SchedulingAlternative& alternative : std::span(submission_.alternatives).subspan(1)) {
      if (DaemonFit fit = under(alternative, nodes); fit.rank() < best.rank()) best = std::move(fit);
    }
    return best;
  }

 private:
  DaemonFit under(const SchedulingAlternative& alternative, const NodeClass& nodes) const {
    DaemonFit fit{daemon_};
    for (const Requirement& requirement : alternative.needs) {
      const Match match = nodes.meets(requirement);
      if (match == Match::yes) continue;
      if (is_discovered(requirement) && nodes.value(requirement.key).value.empty()) {
        fit.needs_discovery = true;
      } else if (match == Match::unsure || !requirement.doubts.empty()) {
        fit.unsure.push_back(requirement);
      } else if (fit.mismatch == nullptr) {
        fit.mismatch = &requirement;
      }
    }
    if (daemon_->spec["tolerations"].is_placeholder()) return fit;
    const std::span<const Taint> taints = nodes.known_taints();
    // The DaemonSet controller tolerates a node's conditions, and the other taints of these names go away.
    fit.taint = first_where(taints, [&](const Taint& each) {
      const bool passes =
          contains_any(each.key, {"node.kubernetes.io/", "node.cloudprovider.", "not-ready", "startup"});
      return stands_in_way(each, submission_) && !passes && !tolerance(alternative, each);
    });
    return fit;
  }

  const Daemon* daemon_;
  Submission submission_{};
};

void add_subject(const Daemon& daemon, const char* gap, std::vector<Judged>& all) {
  const auto is_same = [&](const Judged& each) { return each.object == daemon.object(); };
  if (!any_of(all, is_same)) all.push_back({daemon.object(), daemon.holder->span, {}, gap});
}

/// Many nodes with one cause make one fault, which cites a few of them.
void gather(const Fault& fault, const NodeClass& nodes, std::vector<Judged>& all) {
  constexpr size_t most_cited = 5;
  for (Judged& judged : all) {
    if (judged.object != fault.parts.object) continue;
    Fault* known =
        first_where(judged.faults, [&](const Fault& each) { return each.parts.detail == fault.parts.detail; });
    if (known == nullptr) {
      judged.faults.push_back(fault);
    } else if (fault.parts.doubts.firmer_than(known->parts.doubts)) {
      *known = fault;
    } else if (known->parts.context.size() < most_cited && !nodes.is_assumed()) {
      known->see(nodes.source.span, "the same holds for {}", nodes.source.title);
    }
  }
}

Fault stranded_fault(const DaemonFit& fit, const NodeClass& nodes) {
  const Daemon& daemon = *fit.daemon;
  Fault fault(daemon.object(), daemon.doubts);
  fault.harm("those nodes never offer a GPU, so pods that ask for one stay pending");
  if (fit.mismatch != nullptr) {
    fault.about(format("{}/{}", daemon.tolerations_key, fit.mismatch->key))
        .at(daemon.selector_span.otherwise(daemon.holder->span), "{} cannot land on {}: it selects {}", daemon.title(),
            nodes.source.title, fit.mismatch->text())
        .because(nodes.source.span, "{} has no such label", nodes.source.title)
        .assuming(Doubts(Doubt::labels_as_written, nodes.source.span))
        .help("label those nodes, or widen the selector");
  } else if (fit.taint != nullptr) {
    fault.about(format("{}/{}", daemon.tolerations_key, fit.taint->key))
        .at(daemon.tolerations_span, "{} cannot land on {}: it does not tolerate the taint {}", daemon.title(),
            nodes.source.title, fit.taint->text())
        .because(fit.taint->span.otherwise(nodes.source.span), "{} has that taint", nodes.source.title)
        .assuming(doubt_if(yaml::is_placeholder(fit.taint->text()), Doubt::placeholder, fit.taint->span))
        .help("add a toleration for `{}` to `{}`, and keep those that it has by default", fit.taint->text(),
              daemon.tolerations_key);
  }
  return fault;
}

/// The closest to running of the daemons that `is_wanted` takes; null if there is none.
const DaemonFit* closest_of(const std::vector<DaemonFit>& fits, bool (*is_wanted)(const Daemon&)) {
  const DaemonFit* best = nullptr;
  for (const DaemonFit& fit : fits) {
    if (is_wanted(*fit.daemon) && (best == nullptr || fit.rank() < best->rank())) best = &fit;
  }
  return best;
}

bool has_gpus_anyway(const NodeClass& nodes, const Stack& stack) {
  return nodes.tainted_by_cloud || nodes.has_own_plugin || nodes.sharing || stack.dra.nodes.contains(nodes.name) ||
         (nodes.advertised && !nodes.advertised->empty()) || (nodes.declared != nullptr && nodes.declared->offers);
}

void check_landing(const std::vector<DaemonFit>& fits, const NodeClass& nodes, Facts& facts) {
  const DaemonFit* allocator = closest_of(fits, [](const Daemon& each) { return each.allocates(); });
  const DaemonFit* driver = closest_of(fits, [](const Daemon& each) { return each.role == Daemon::Role::driver; });
  const DaemonFit* worker = closest_of(fits, [](const Daemon& each) { return each.role == Daemon::Role::discovery; });
  const auto report = [&](const DaemonFit& fit) {
    const Fault fault = stranded_fault(fit, nodes);
    gather(fault, nodes, facts.daemons);
    facts.stranded.emplace(nodes.index, fault);
  };
  // The operator's plugin and driver have one list of tolerations, and so one fault.
  if (allocator != nullptr && driver != nullptr && !allocator->lands() && allocator->selects() &&
      allocator->daemon->holder == driver->daemon->holder) {
    driver = nullptr;
  }
  bool needs_discovery = false;
  for (const DaemonFit* fit : {allocator, driver}) {
    if (fit == nullptr) continue;
    // A node that opts out of an operand, or that a daemon shuns, is meant to do without it.
    if (!fit->selects() && (fit->mismatch->relation != Operator::in || is_discovered(*fit->mismatch))) continue;
    if (!fit->lands()) report(*fit);
    needs_discovery = needs_discovery || (fit->selects() && fit->needs_discovery);
  }
  if (needs_discovery && worker != nullptr && !worker->lands()) report(*worker);
}

/// Whether the two are on one label, and no value of it, nor its absence, meets both.
bool contradict(const Requirement& left, const Requirement& right) {
  if (left.key != right.key || (left.accepts(nullptr) && right.accepts(nullptr))) return false;
  Strings values = left.values;
  append(values, right.values);
  values.emplace_back("any other value");
  return !any_of(values, [&](const std::string& each) { return left.accepts(&each) && right.accepts(&each); });
}

bool exclude_each_other(const Selector& one, const Selector& other) {
  for (const Requirement& left : one) {
    if (any_of(other, [&](const Requirement& right) { return contradict(left, right); })) return true;
  }
  return false;
}

/// The GPU taint itself sets no nodes apart for one allocator.
bool is_meant_for(const DaemonFit& fit) {
  return fit.selects() && (fit.taint == nullptr || gpu_vendor(fit.taint->key));
}

/// Nodes that a site picks out for one allocator may well be labelled, out of sight, to turn the other off.
Doubts doubts_of_sharing_nodes(const DaemonFit& fit, const NodeClass& nodes) {
  const Daemon& daemon = *fit.daemon;
  const auto is_sites_own = [](const Requirement& each) { return !each.key.starts_with("kubernetes.io/"); };
  const bool picks_nodes = daemon.selector_span && any_of(fit.unsure, is_sites_own);
  const bool may_lack_label = any_of(fit.unsure, [](const Requirement& each) { return !each.accepts(nullptr); });
  return daemon.doubts | doubt_if(picks_nodes, Doubt::unseen_settings, daemon.selector_span) |
         doubt_if(may_lack_label && !nodes.is_assumed(), Doubt::run_time_labels) |
         doubt_if(fit.taint != nullptr, Doubt::allocator_toleration, daemon.tolerations_span);
}

void check_pair(const DaemonFit& one, const DaemonFit& other, const NodeClass& nodes, Facts& facts) {
  const Daemon& first = *one.daemon;
  const Daemon& second = *other.daemon;
  if (!first.allocates() || !second.allocates() || first.role >= second.role) return;
  if (!is_meant_for(one) || !is_meant_for(other) || exclude_each_other(one.unsure, other.unsure)) return;
  const bool has_dra = first.role == Daemon::Role::dra_driver || second.role == Daemon::Role::dra_driver;
  Fault fault(second.object());
  fault.about(first.object())
      .at(second.holder->span, "{} and {} both hand out the GPUs of {}", second.title(), first.title(),
          nodes.source.title)
      .because(first.holder->span, "{} is installed here", first.title())
      .because(nodes.is_assumed() ? Span() : nodes.source.span, "both select {}", nodes.source.title)
      .assuming(doubts_of_sharing_nodes(one, nodes) | doubts_of_sharing_nodes(other, nodes) |
                doubt_if(nodes.is_assumed(), Doubt::unseen_nodes))
      .harm("{}", has_dra ? "neither knows what the other gave, so two pods can each be given the same whole GPU"
                          : "both register nvidia.com/gpu, and whichever starts last decides how the GPUs are shared")
      .help("turn one of them off, or give each a node selector that the other's nodes do not meet");
  gather(fault, nodes, facts.allocators);
}

}  // namespace

void judge_daemons(const Platform& platform, Facts& facts) {
  const std::vector<Daemon> daemons = read_daemons(platform.inventory());
  facts.stack_daemons = daemons;
  const bool describes_nodes = any_of(platform.node_classes(), [](const NodeClass& each) {
    return each.vendor == Vendor::nvidia && !each.is_assumed();
  });
  std::vector<PlacedDaemon> placed;
  for (const Daemon& daemon : daemons) {
    placed.emplace_back(platform, daemon);
    add_subject(daemon, describes_nodes ? "" : "the input describes no GPU nodes", facts.daemons);
    if (daemon.allocates()) add_subject(daemon, "", facts.allocators);
  }
  for (const NodeClass& nodes : platform.node_classes()) {
    if (nodes.vendor != Vendor::nvidia || (nodes.is_assumed() && describes_nodes)) continue;
    std::vector<DaemonFit> fits;
    fits.reserve(placed.size());
    for (const PlacedDaemon& each : placed) fits.push_back(each.on(nodes));
    if (!nodes.is_assumed() && !has_gpus_anyway(nodes, platform.stack())) check_landing(fits, nodes, facts);
    for (const DaemonFit& one : fits) {
      for (const DaemonFit& other : fits) check_pair(one, other, nodes, facts);
    }
  }
}

}  // namespace gpulint::kubernetes
