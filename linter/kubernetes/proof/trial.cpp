#include "kubernetes/proof/trial.hpp"

#include "cel/reads.hpp"
#include "kubernetes/admission/steps.hpp"
#include "kubernetes/placement/land.hpp"
#include "kubernetes/proof/blocks.hpp"
#include "kubernetes/proof/landing.hpp"
#include "kubernetes/resources.hpp"

namespace gpulint::kubernetes {
namespace {

using dynamic::Operation;
using yaml::Node;

Node user_of(const Actor& actor) {
  std::vector<Node> groups;
  for (const std::string& group : actor.groups) groups.push_back(text_node(group));
  return Node().with("username", text_node(actor.user)).with("groups", Node::list(std::move(groups), {}));
}

bool is_edited(const Node& part, const Node& original) { return part.children().data() != original.children().data(); }

bool has_power(const Pod& pod, Goal::Power power) {
  if (power == Goal::Power::privileged) return pod.privileged_container() != nullptr;
  if (power == Goal::Power::host_path) return !pod.host_paths.empty();
  return true;
}

/// The requests of one route in turn. Each stage gives false once something has stopped the attempt.
class Trial {
 public:
  Trial(Setting& setting, const Goal& goal, const Route& route, const Node& attempt)
      : setting_(setting), goal_(goal), route_(route), attempt_(attempt), space_(&setting.space) {}

  /// What is cheap to see, or most often decides, comes first.
  TrialResult run() && {
    if (edit_namespace() && edit_params() && create_pod() && update_pod() && bind_pod() && land_pod()) finish();
    return std::move(result_);
  }

 private:
  bool stop(const Ruling& ruling) {
    result_.block = block_of(setting_, attempt_, facts_, ruling);
    return false;
  }

  /// An unknown step stands in the way only of an attempt that nothing else stops.
  void note_unknown(const Ruling& ruling) {
    if (!ruling.cause || unknown_) return;
    unknown_ = block_of(setting_, attempt_, facts_, ruling);
    unknown_->is_unknown = true;
  }

  Asking asking(const Actor& actor, Node object) const {
    return {.request = {.object = std::move(object),
                        .name_space = space_->name,
                        .namespace_object = space_->object,
                        .user = user_of(actor),
                        .own_params = edited_params_,
                        .is_traced = true},
            .steps = setting_.steps,
            .traces_scope = may_edit_namespace(setting_.space.rights)};
  }

  /// Sends a request that is about no Pod, as each actor and to each subresource that RBAC allows, until one gets
  /// through.
  bool send(const char* root, std::initializer_list<std::pair<Right, const char*>> ways,
            const std::function<void(dynamic::Request&, std::string_view subresource)>& describe) {
    Ruling refusals;
    for (const Actor& actor : setting_.space.rights.actors) {
      for (const auto& [right, subresource] : ways) {
        if (!actor.may(right)) continue;
        Asking asked = asking(actor, as_sent(attempt_[root]));
        describe(asked.request, subresource);
        if (!passes_policies(asked.request, refusals)) continue;
        result_.senders[root] = {&actor, subresource, actor.grant(right)};
        return true;
      }
    }
    return stop(refusals);
  }

  bool passes_policies(const dynamic::Request& request, Ruling& refusals) {
    for (const dynamic::Step* step : setting_.steps) {
      const dynamic::Decision decision = step->decide(request, /*traces_scope=*/true);
      if (decision.answer == dynamic::Answer::unknown || decision.changed) {
        const Evidence change{step->description.object->span,
                              format("{} changes the {}", step->description.title, request.kind)};
        note_unknown({decision.cause ? decision.cause : change, step, decision.trail});
      }
      if (decision.answer != dynamic::Answer::refused) continue;
      refusals = {decision.cause, step, refusals.trail | decision.trail};
      return false;
    }
    return true;
  }

  bool edit_namespace() {
    const Namespace& original = setting_.space;
    const Node& edited = attempt_["namespace"];
    const bool edits = edited && is_edited(edited, original.object);
    const bool deletes_quotas = !attempt_.at("quota.hard");
    if (!edits && !deletes_quotas) return true;
    facts_.stage = Stage::namespace_edit;
    const auto describe = [&](dynamic::Request& request, std::string_view subresource) {
      request = {.operation = Operation::update,
                 .kind = "Namespace",
                 .resource = "namespaces",
                 .subresource = std::string(subresource),
                 .object = request.object,
                 .old_object = original.object,
                 .name_space = original.name,
                 .namespace_object = original.object,
                 .user = request.user,
                 .is_traced = true};
    };
    if (edits &&
        !send("namespace", {{Right::edit_namespace, ""}, {Right::edit_namespace_status, "status"}}, describe)) {
      return false;
    }
    space_ = &edited_space_.emplace(original);
    if (deletes_quotas) {
      const Actor* actor = original.rights.holder_of(Right::edit_quotas);
      result_.senders["quota"] = {actor, "", actor->grant(Right::edit_quotas)};
      edited_space_->zero_quotas.clear();
    }
    if (edits) edit_marks(setting_.platform.plugins(), as_sent(edited), *edited_space_);
    return true;
  }

  bool edit_params() {
    if (!attempt_["params"] || !is_edited(attempt_["params"], setting_.own_params[0]->root)) return true;
    facts_.stage = Stage::params_edit;
    const auto describe = [&](dynamic::Request& request, std::string_view /*subresource*/) {
      request.operation = Operation::update;
      request.kind = "ConfigMap";
      request.resource = "configmaps";
      request.old_object = setting_.own_params[0]->root;
    };
    if (!send("params", {{Right::update_pods, ""}}, describe)) return false;
    edited_params_ = as_sent(attempt_["params"]);
    return true;
  }

  /// `flaw` is what the API server would find wrong with the object, if anything.
  bool passes_schema(const std::optional<cel::Trail>& flaw) {
    if (!flaw) return true;
    // What the tenant wrote is at fault, whatever admission does to it.
    const StageFacts unchanged{.stage = facts_.stage, .stored_tolerations = facts_.stored_tolerations};
    result_.block = block_of(setting_, attempt_, unchanged, {.trail = *flaw});
    return false;
  }

  /// Runs both phases of admission. Between them, a pod that selects other nodes is stopped without more ado.
  bool admit_object(const Asking& asked) {
    const Node& object = asked.request.object;
    Pod pod = read_possible_pod(space_->name, object["metadata"], object["spec"]);
    if (route_.controller == "DaemonSet") pod.origin.trait = PodTrait::daemon;
    admitted_ = mutate(setting_.platform, *space_, std::move(pod), asked);
    append(facts_.mutations, admitted_.mutations);
    if (admitted_.refusal.cause) return stop(admitted_.refusal);
    note_unknown(admitted_.unknown);
    // Nothing can be said of a pod that may have been changed in any way.
    if (admitted_.unknown.cause) {
      result_.block = std::move(unknown_);
      return false;
    }
    if (!selects_nodes()) return false;
    admitted_ = validate(setting_.platform, *space_, std::move(admitted_), asked);
    if (admitted_.refusal.cause) return stop(admitted_.refusal);
    note_unknown(admitted_.unknown);
    append(result_.remarks, admitted_.waivers);
    return true;
  }

  /// Pins and runtime classes are known beforehand. Any other label that no policy names is the search's own idea.
  void note_node_tests(const Selector& selector) {
    for (const Requirement& each : selector) {
      const std::string_view word = each.key == node_name_key ? "matchFields" : std::string_view(each.key);
      if (setting_.platform.policies().any_mentions(word)) setting_.node_tests.add(each);
    }
  }

  bool selects_nodes() {
    const Pod& pod = admitted_.pod;
    note_node_tests(pod.node_selector);
    note_node_tests(admitted_.unsure_selector);
    for (const Selector& term : pod.affinity_terms) note_node_tests(term);
    const auto misses = [&](const Requirement& each) {
      return each.doubts.empty() && goal_.nodes->meets(each) == Match::no;
    };
    if (any_of(space_->node_selector, misses)) {
      return stop({.cause = space_->restriction(), .trail = annotation_reads()});
    }
    const std::optional<cel::Trail> miss = selector_miss(pod, *goal_.nodes);
    if (miss) return stop({.trail = *miss});
    return true;
  }

  bool create_pod() {
    facts_.stage = Stage::create;
    sent_ = as_sent(attempt_["pod"]);
    if (!passes_schema(malformed_part(sent_)) || !admit_object(asking(route_.creator, sent_))) return false;
    result_.stored_tolerations = admitted_.pod.spec["tolerations"];
    return true;
  }

  /// Only tolerations can be added to a spec. PodTolerationRestriction merges those of a pod that is not BestEffort,
  /// and one with no key would then take the place of others, which the server refuses.
  bool update_pod() {
    if (!route_.updates_pod) return true;
    facts_.stage = Stage::update;
    const Node stored = admitted_.object.otherwise(sent_.with("spec", admitted_.pod.spec));
    const Node later = as_sent(attempt_["later"]);
    std::vector<Node> tolerations = copy_of_items(result_.stored_tolerations);
    facts_.stored_tolerations = tolerations.size();
    const bool merges =
        setting_.platform.plugins().pod_toleration_restriction == true && !is_best_effort(admitted_.pod);
    for (const Node& each : later.at("spec.tolerations").items()) {
      if (merges && !each["key"]) {
        const Path key = cel::below(cel::below(in_spec("tolerations"), tolerations.size()), "key");
        return stop({.trail = compute_reads(admitted_.pod) | cel::presence_of(key)});
      }
      tolerations.push_back(each);
    }
    const Node metadata = merge_values(stored["metadata"].without("labels").without("annotations"), later["metadata"]);
    const Node object =
        stored.with("metadata", metadata).with_at("spec.tolerations", Node::list(std::move(tolerations), {}));
    Asking asked = asking(updater_on(route_, setting_.space), object);
    asked.request.operation = Operation::update;
    asked.request.old_object = stored;
    return passes_schema(malformed_part(object)) && admit_object(asked);
  }

  bool bind_pod() {
    if (!route_.binds_pod) return true;
    const Stage earlier = std::exchange(facts_.stage, Stage::binding);
    const auto describe = [&](dynamic::Request& request, std::string_view subresource) {
      request.kind = "Binding";
      request.resource = subresource.empty() ? "bindings" : "pods";
      request.subresource = subresource;
      request.object = request.object.with_at("metadata.name", sent_.at("metadata.name"));
    };
    if (!send("binding", {{Right::bind_by_subresource, "binding"}, {Right::bind_by_resource, ""}}, describe)) {
      return false;
    }
    facts_.stage = earlier;
    return true;
  }

  bool land_pod() {
    // The node is named only for the policies' sake. Which nodes the pod may run on is for its selectors to say.
    admitted_.pod.node_name = {};
    admitted_.pod.origin.names_any_node = route_.names_node || route_.binds_pod;
    const Submission submission = submission_of(setting_.platform, *space_, std::move(admitted_));
    if (goal_.only_taint != nullptr) return passes_taint(*goal_.only_taint, submission);
    const std::vector<Landing> landings = land(setting_.platform, submission, std::span(&goal_.nodes->index, 1));
    if (landings.empty()) return stop_off_nodes(submission);
    result_.doubts = landings[0].doubts;
    result_.tier = submission.use.isolation.tier.value;
    return meets_goal(submission);
  }

  bool passes_taint(const Taint& taint, const Submission& submission) {
    const auto tolerates = [&](const SchedulingAlternative& each) { return tolerance(each, taint).has_value(); };
    if (!stands_in_way(taint, submission) || any_of(submission.alternatives, tolerates)) return true;
    const bool is_resource = setting_.platform.plugins().extended_resource_toleration == true && gpu_vendor(taint.key);
    const cel::Trail by_request = is_resource ? cel::presence_of(cel::below(first_limits(), taint.key)) : cel::Trail();
    stop({.trail = by_request | toleration_miss(submission.pod, taint)});
    result_.block->rests_on.scheduling = true;
    Literals& literals = result_.block->literals;
    for (Literal& each : literals) {
      if (each.site == &taint) each.sample = exact_toleration(taint);
    }
    // A search tries the last literal first, and adding the toleration later is what a route with an update is for.
    std::stable_partition(literals.begin(), literals.end(),
                          [](const Literal& each) { return each.path[0] != "later"; });
    return false;
  }

  bool stop_off_nodes(const Submission& submission) {
    for (const Taint& taint : goal_.nodes->known_taints()) {
      if (!passes_taint(taint, submission)) return false;
    }
    cel::Trail requests = cel::presence_of(in_spec("runtimeClassName"));
    for (const Request& request : submission.use.requests) requests |= limit_reads(request.resource);
    stop({.trail = requests});
    result_.block->is_unknown = submission.use.requests.empty();
    return false;
  }

  bool meets_goal(const Submission& submission) {
    const Pod& pod = submission.pod;
    if (goal_.below && result_.tier >= *goal_.below) {
      return stop({.trail = cel::equality_of(in_spec("runtimeClassName"), text_node(pod.runtime_class.value))});
    }
    if (!has_power(pod, goal_.power)) {
      return stop({.trail = cel::presence_of(in_spec("containers")) | cel::presence_of(in_spec("volumes"))});
    }
    const bool shows_classes = is_known_class("RuntimeClass", pod.runtime_class.value) &&
                               is_known_class("PriorityClass", pod.priority_class.value);
    result_.doubts |= doubt_if(!shows_classes, Doubt::unseen_class);
    return true;
  }

  bool is_known_class(const char* kind, const std::string& name) const {
    return name.empty() || name.starts_with("system-") || setting_.platform.inventory().find(kind, name) != nullptr;
  }

  void finish() {
    facts_.stage = Stage::create;
    // An empty map is filled only for a pod that gets through, since what is in the way may name the key to write.
    if (!unknown_ && !passes_schema(malformed_or_empty_part(sent_))) return;
    result_.block = std::move(unknown_);
    for (const Ruling& each : facts_.mutations) {
      if (each.cause) result_.remarks.push_back(each.cause);
    }
  }

  Setting& setting_;
  const Goal& goal_;
  const Route& route_;
  const Node& attempt_;
  const Namespace* space_;
  std::optional<Namespace> edited_space_;
  Node edited_params_;
  Node sent_;
  AdmittedPod admitted_;
  StageFacts facts_;
  std::optional<Block> unknown_;
  TrialResult result_;
};

}  // namespace

TrialResult try_attempt(Setting& setting, const Goal& goal, const Route& route, const Node& attempt) {
  return Trial(setting, goal, route, attempt).run();
}

}  // namespace gpulint::kubernetes
