#include "terraform/readers/pool.hpp"

#include "catalog/gpus.hpp"
#include "hcl/documents.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

/// Whether Node labels and taints with this key show GPUs, or decide how they are shared.
bool is_gpu_key(std::string_view key) { return contains_any(key, {"nvidia.com/", "amd.com/", "gpu", "accelerator"}); }

/// All of them in one list, or unknown.
Value all_taints(const PoolDraft& pool) {
  hcl::Values taints;
  for (const Value& some : pool.taints) {
    if (const Value* unknown = some.first_unknown()) return hcl::unknown_like(*unknown);
    append(taints, children_of(some));
  }
  std::erase_if(taints, std::mem_fn(&Value::is_null));
  return Value::list(std::move(taints), pool.span);
}

Value all_labels(const PoolDraft& pool) {
  std::vector<hcl::Entry> entries;
  for (const Value& some : pool.labels) entries.insert(entries.end(), some.entries().begin(), some.entries().end());
  std::erase_if(entries, [](const hcl::Entry& each) { return each.value.is_null(); });
  if (!pool.machine.is_null()) entries.push_back({"node.kubernetes.io/instance-type", pool.machine});
  return Value::map(std::move(entries), pool.span);
}

bool shows_gpus(const PoolDraft& pool, const Value& labels) {
  const auto is_gpu_machine = [](const Value& each) { return catalog::gpu_instance_type(known_text(each)) != nullptr; };
  const auto has_gpu_taint = [](const Value& some) {
    return any_of(children_of(some), [](const Value& each) { return is_gpu_key(each.text() + each["key"].text()); });
  };
  return pool.has_gpus || is_gpu_machine(pool.machine) || any_of(pool.machine.items(), is_gpu_machine) ||
         any_of(labels.entries(), [](const hcl::Entry& each) { return is_gpu_key(each.key); }) ||
         any_of(pool.taints, has_gpu_taint);
}

void list_unknowns(const Resource& resource, const PoolDraft& pool, const Value& labels, Yield& yield) {
  const std::string title = format("{} {}", pool.noun, pool.name);
  if (!shows_gpus(pool, labels)) {
    const Value& hardware = pool.machine.first_unknown() != nullptr ? pool.machine : pool.accelerator;
    yield.list_unknown(resource, hardware, format("whether {} has GPUs", title), Bearing::unseen);
    return;
  }
  if (resource.doubt.is_unknown()) {
    yield.list_unknown(resource, resource.doubt, format("whether {} exists, or how often", title));
    return;
  }
  yield.list_unknown(resource, pool.machine, "the machine type of " + title);
  yield.list_unknown(resource, pool.accelerator, "the GPUs of " + title);
  for (const Value& some : pool.taints) yield.list_unknown(resource, some, "the taints of " + title);
  for (const Value& some : pool.labels) {
    if (some.is_unknown()) yield.list_unknown(resource, some, "the labels of " + title);
  }
  for (const hcl::Entry& each : labels.entries()) {
    if (!contains_any(each.key, {"nvidia.com/", "amd.com/"})) continue;
    yield.list_unknown(resource, each.value, format("the label {} of {}", each.key, title));
  }
}

}  // namespace

void PoolDraft::label(const std::string& key, const Value& value) {
  if (!value.is_null()) labels.push_back(Value::map({{key, value}}, value.span()));
}

void add_pool(const Resource& resource, const PoolDraft& pool, Yield& yield) {
  const Value labels = all_labels(pool);
  list_unknowns(resource, pool, labels, yield);
  std::vector<hcl::Entry> spec{{"noun", Value::string(pool.noun, pool.span)},
                               {"labels", labels},
                               {"taints", all_taints(pool)},
                               {"count", resource.doubt.is_unknown() ? Value() : pool.count},
                               {"gpus", pool.gpus},
                               {"migProfile", pool.mig_profile}};
  const auto mark = [&](const char* key, bool holds) {
    if (holds) spec.push_back({key, Value::boolean(true, pool.span)});
  };
  mark("otherLabels", any_of(pool.labels, std::mem_fn(&Value::is_unknown)));
  mark("hasGpus", pool.has_gpus);
  mark("taintedByCloud", pool.is_tainted_by_cloud);
  Object object = named_object("terraform.gpulint/v1", "NodePool", pool.name, pool.span);
  object.root = object.root.with("spec", hcl::to_node(Value::map(std::move(spec), pool.span)));
  yield.add(resource, std::move(object), pool.cluster);
}

}  // namespace gpulint::terraform
