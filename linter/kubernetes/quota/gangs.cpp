#include "kubernetes/quota/quotas.hpp"

namespace gpulint::kubernetes {
namespace {

using yaml::Node;

void read_gang(const Objects& objects, const Object& object, CoupledJob& job) {
  const Pod& pod = *job.member->pod;
  const Node& policy = object.spec().at("runPolicy.schedulingPolicy");
  Node size = object.group == "batch.volcano.sh" ? object.spec()["minAvailable"] : policy["minAvailable"];
  job.is_ganged = job.is_ganged || object.group == "batch.volcano.sh" || policy;
  for (const char* key :
       {"scheduling.k8s.io/group-name", "scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io"}) {
    if (pod.mark(key).value.empty()) continue;
    job.is_ganged = true;
    if (const Object* group = objects.find("PodGroup", pod.mark(key).value, object.name_space))
      size = group->spec()["minMember"];
  }
  if (object.kind == "TrainJob") {
    const Node& reference = object.spec()["runtimeRef"];
    const Object* runtime =
        objects.find(reference["kind"].text_or("ClusterTrainingRuntime"), reference["name"].text(), object.name_space);
    job.is_ganged = job.is_ganged || runtime == nullptr || runtime->spec()["podGroupPolicy"];
  }
  // An elastic job is meant to run with fewer pods.
  if (object.spec().at("elasticPolicy.minReplicas")) return void(job.is_ganged = true);
  job.gang_size = {size.integer(), size.span()};
}

}  // namespace

std::vector<CoupledJob> coupled_jobs(const Objects& objects, const Queues& queues,
                                     const std::vector<PodWorkload>& members, Cluster& cluster) {
  std::map<std::tuple<std::string, std::string, uint32_t>, std::vector<const PodWorkload*>> by_object;
  for (const PodWorkload& member : members) {
    const Span span = member.workload->span;
    if (is_one_of(member.pod->trait, {"training", "gang"}) && member.workload->uses_gpu())
      by_object[{member.object, span.file->path, span.begin}].push_back(&member);
  }
  std::vector<CoupledJob> jobs;
  for (const auto& [key, parts] : by_object) {
    CoupledJob job{parts[0]};
    for (const PodWorkload* part : parts) {
      job.pods += part->pod->replicas.value;
      if (part->pod->replicas.value >= job.member->pod->replicas.value) job.member = part;
      job.is_ganged = job.is_ganged || queues.admits_whole(*part);
    }
    if (job.pods < 2) continue;
    job.pods_span = job.member->pod->replicas.span.otherwise(job.member->workload->span);
    if (const Object* object =
            objects.find(job.member->workload->kind, after_last(job.member->object, '/'), job.member->name_space))
      read_gang(objects, *object, job);
    for (const PodWorkload* part : parts) {
      if (part->pod->trait == "training")
        cluster.workloads[part->workload->index].distributed = {job.pods_span,
                                                                format("the job has {} GPU pods", job.pods)};
    }
    jobs.push_back(job);
  }
  return jobs;
}

}  // namespace gpulint::kubernetes
