// Words where one workload can run: what admission, each queue and each pool make of it.
#include "engine/names.hpp"
#include "kubernetes/placement/obstacles.hpp"
#include "report/escape.hpp"
#include "report/prose.hpp"
#include "report/views.hpp"

namespace gpulint::report {
namespace {

class Prospects {
 public:
  Prospects(const ClusterModel& model, const Workload& workload, const Context& context)
      : model_(model), workload_(workload), member_(model.kubernetes.pod_of(workload)), context_(context) {}

  std::string text() {
    const std::optional<Obstacle>& obstacle = workload_.obstacle;
    if (obstacle && !obstacle->nearest) {
      entry("admission", "no", {obstacle->cause}, obstacle->help, obstacle->doubts);
      is_barred_ = true;
    } else {
      add_quota();
      add_queues();
      add_pools();
    }
    const std::string headline =
        format("In cluster {}, {} {}.", cluster_label(model_.cluster), workload_.id, verdict());
    return terminal_text(headline) + '\n' + body_;
  }

 private:
  const char* verdict() const {
    if (is_barred_) return "cannot run";
    if (has_firm_pool_ && !has_open_queue_) return "can run";
    if (has_pool_) return "may run, but the input does not settle it";
    if (!workload_.uses_gpu()) return "asks for no GPU, and gets into no GPU pool";
    return model_.cluster.pools_complete ? "cannot run" : "gets into none of the GPU pools in the input";
  }

  void line(const std::string& words) { body_ += terminal_text(words) + '\n'; }

  void entry(const std::string& subject, const char* answer, const std::vector<Evidence>& links,
             const std::string& help, const Doubts& doubts) {
    line(format("  {}: {}", subject, answer));
    for (const std::string& each : cited_lines(links, context_.folder)) line("    " + each);
    for (const Assumption& each : doubts.assumptions()) line("    = assumption: " + each.text);
    if (!help.empty()) line("    = help: " + help);
  }

  void add_quota() {
    if (member_ == nullptr || !member_->quota) return;
    const Quota& quota = model_.cluster.quotas[*member_->quota];
    const double need = workload_.requests[0].amount.value_or(0);
    const double allowed = quota.amount.value_or(0);
    const std::string subject = "quota " + quota.object;
    if (need <= allowed) {
      entry(subject, "yes", {}, "", {});
      return;
    }
    const Evidence limit{quota.span, format("it allows {} of {}, and one pod needs {}", allowed, quota.resource, need)};
    entry(subject, "no", {limit}, "raise the quota, or request fewer", {});
    is_barred_ = true;
  }

  void add_queues() {
    if (member_ == nullptr) return;
    for (const size_t number : member_->queues) {
      const auto& [title, judged] = model_.kubernetes.queues[number];
      if (!judged.gap.empty()) {
        entry(title, "unknown", {}, "add the queue to the input", {});
        has_open_queue_ = true;
      } else if (judged.faults.empty()) {
        entry(title, "yes", {}, "", {});
      }
      for (const Fault& fault : judged.faults) {
        const bool is_firm = fault.parts.doubts.is_firm();
        entry(title, is_firm ? "no" : "unknown", fault.parts.links, fault.parts.help, fault.parts.doubts);
        is_barred_ = is_barred_ || is_firm;
        has_open_queue_ = true;
      }
    }
  }

  void add_pools() {
    const Cluster& cluster = model_.cluster;
    for (const Pool& pool : cluster.pools) {
      const std::string subject =
          pool.is_assumed() ? format("{} (assumed)", pool.title) : format("pool {} ({})", pool.name, pool.title);
      const Reach* reach = first_where(workload_.reach, [&](const Reach& each) { return each.pool == pool.index; });
      if (reach != nullptr) {
        add_reached(subject, pool, *reach);
      } else {
        add_unreached(subject, pool);
      }
    }
  }

  void add_unreached(const std::string& subject, const Pool& pool) {
    std::vector<Obstacle> obstacles = kubernetes::obstacles_between(model_.kubernetes, workload_, pool);
    const std::optional<Obstacle>& own = workload_.obstacle;
    if (obstacles.empty() && own && own->nearest == pool.index) obstacles = {*own};
    std::vector<Evidence> links;
    links.reserve(obstacles.size());
    for (const Obstacle& each : obstacles) {
      links.push_back({each.cause.span.otherwise(pool.span), "the pool " + each.cause.text});
    }
    entry(subject, "no", links, obstacles.empty() ? "" : obstacles[0].help, {});
  }

  /// The scheduler would place it there, if the stack's own pods get there first.
  void add_reached(const std::string& subject, const Pool& pool, const Reach& reach) {
    const Fault* stranded = workload_.uses_gpu() && !reach.running ? stack_fault_on(pool) : nullptr;
    if (stranded != nullptr) {
      const bool is_firm = stranded->parts.doubts.is_firm();
      entry(subject, is_firm ? "no" : "unknown", {stranded->parts.headline}, stranded->parts.help,
            stranded->parts.doubts);
      has_pool_ = has_pool_ || !is_firm;
      return;
    }
    has_pool_ = true;
    has_firm_pool_ = has_firm_pool_ || (reach.doubts.is_firm() && !pool.is_assumed());
    const Evidence running{reach.running, reach.running ? "it is running there" : ""};
    entry(subject, reach.doubts.empty() ? "yes" : name_of(reach.doubts.confidence()), {running}, "", reach.doubts);
  }

  const Fault* stack_fault_on(const Pool& pool) const {
    if (member_ == nullptr) return nullptr;
    return lookup(model_.kubernetes.stranded, model_.kubernetes.samples[pool.index.number].index);
  }

  const ClusterModel& model_;
  const Workload& workload_;
  /// Null on Slurm.
  const kubernetes::PodWorkload* member_;
  const Context& context_;
  std::string body_;
  bool is_barred_ = false;
  bool has_open_queue_ = false;
  bool has_pool_ = false;
  bool has_firm_pool_ = false;
};

}  // namespace

Answer why_runs(const Model& model, const std::string& name, const Context& context) {
  const NameLookup lookup = look_up(model, name);
  if (std::string refusal = refusal_of_name(model, name, lookup); !refusal.empty()) return {false, std::move(refusal)};
  Strings parts;
  for (const Named& named : lookup.found) {
    const bool any_uses_gpu = any_of(named.workloads, [](const Workload* each) { return each->uses_gpu(); });
    for (const Workload* workload : named.workloads) {
      if (workload->is_hypothetical() || (any_uses_gpu && !workload->holds_gpus())) continue;
      parts.push_back(Prospects(*named.model, *workload, context).text());
    }
  }
  if (parts.empty()) return {false, terminal_text(format("`{}` has no workload in the input", name)) + '\n'};
  return {true, join(parts, "\n")};
}

}  // namespace gpulint::report
