#include "kubernetes/platform/lenders.hpp"

#include "kubernetes/platform/queues.hpp"
#include "kubernetes/resources.hpp"
#include "yaml/reader.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

bool lends_for(const QueueShare& share, const QueueShare& wanted) {
  const bool is_same = share.flavor == wanted.flavor && share.resource == wanted.resource;
  return is_same && !share.is_zero("nominalQuota") && !share.is_zero("lendingLimit");
}

bool can_borrow(const Object& borrower, const std::vector<QueueShare>& lent) {
  for (const QueueShare& wanted : gpu_shares(borrower)) {
    if (wanted.is_zero("borrowingLimit")) continue;
    if (any_of(lent, [&](const QueueShare& share) { return lends_for(share, wanted); })) return true;
  }
  return false;
}

void add_cohort_lenders(const std::string& cohort, const std::vector<const Object*>& queues, std::vector<Lender>& all) {
  for (const Object* queue : queues) {
    const std::vector<QueueShare> own = gpu_shares(*queue);
    const Object* const* borrower =
        first_where(queues, [&](const Object* other) { return other != queue && can_borrow(*other, own); });
    if (borrower == nullptr) continue;
    Lender& lender = all.emplace_back(Lender{queue->cluster_id(), queue->span});
    lender.borrower = {(*borrower)->span, format("ClusterQueue {} can borrow them", (*borrower)->name)};
    const Node& reclaim = queue->spec().at("preemption.reclaimWithinCohort");
    if (reclaim.text_or("Never") != "Never") {
      lender.span = reclaim.span();
      continue;
    }
    lender.no_reclaim = {
        reclaim.otherwise(cohort_of(*queue)).span(),
        format("ClusterQueue {} lends its GPUs to cohort {} and never reclaims them", queue->name, cohort)};
    lender.help = "set `preemption.reclaimWithinCohort: Any`, or `lendingLimit: 0` on its GPUs";
  }
}

/// The line of Volcano's scheduler config that leaves out `reclaim`; nowhere if there is none.
Span actions_without_reclaim(const Inventory& inventory) {
  for (const Object* config : inventory.of("ConfigMap", "")) {
    const Excerpt text = yaml::embedded_text(config->root["data"]["volcano-scheduler.conf"]);
    for (const std::string_view line : lines_of(text.text())) {
      const bool lists_actions = line.starts_with("actions:") && !trim(after(line, ":")).empty();
      if (lists_actions && !contains(line, "reclaim")) return text.span(line);
    }
  }
  return {};
}

void add_volcano_lenders(const Inventory& inventory, std::vector<Lender>& all) {
  const std::vector<const Object*> queues = inventory.of("Queue", volcano_group);
  if (queues.size() < 2) return;
  Span actions = actions_without_reclaim(inventory);
  for (const Object* queue : queues) {
    const Object* const* owner = first_where(queues, [&](const Object* other) {
      const auto is_gpu = [](const Node& each) { return gpu_vendor(each.key()).has_value(); };
      return other != queue && any_of(other->spec()["deserved"].entries(), is_gpu);
    });
    if (owner == nullptr) continue;
    Lender& lender = all.emplace_back(Lender{queue->cluster_id(), queue->span});
    lender.borrower = {(*owner)->span, format("Queue {} deserves GPUs that it may have to wait for", (*owner)->name)};
    if (const Node& reclaimable = queue->spec()["reclaimable"]; reclaimable.boolean() == false) {
      lender.no_reclaim = {reclaimable.span(),
                           format("Queue {} can borrow GPUs and never has to give them back", queue->name)};
      lender.help = "set `reclaimable: true`, or hold its `capability` to what it deserves";
    } else if (actions) {
      // The scheduler's config is one fault, however many queues it affects.
      lender.no_reclaim = {std::exchange(actions, {}),
                           "Volcano's queues lend GPUs, and its scheduler has no `reclaim` action"};
      lender.help = "add `reclaim` to `actions`";
    }
  }
}

}  // namespace

std::vector<Lender> find_lenders(const Inventory& inventory) {
  std::map<std::string, std::vector<const Object*>> cohorts;
  for (const Object* queue : inventory.of("ClusterQueue", kueue_group)) {
    const std::string root = root_cohort(*queue, inventory);
    if (!root.empty() && !gpu_shares(*queue).empty()) cohorts[root].push_back(queue);
  }
  std::vector<Lender> all;
  for (const auto& [cohort, queues] : cohorts) add_cohort_lenders(cohort, queues, all);
  add_volcano_lenders(inventory, all);
  return all;
}

}  // namespace gpulint::kubernetes
