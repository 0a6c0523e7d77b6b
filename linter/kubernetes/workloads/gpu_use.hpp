// What a pod asks of GPUs: by resource, by annotation, by claim, or past the scheduler altogether.
#pragma once

#include "kubernetes/facts.hpp"
#include "kubernetes/platform/platform.hpp"

namespace gpulint::kubernetes {

struct GpuUse {
  std::vector<Request> requests{};
  std::vector<DirectAccess> accesses{};
  Isolation isolation{};
  Doubts doubts{};
  /// Claims that it names and the input lacks.
  Diagnostics unread{};

  bool wants_gpus() const { return !requests.empty() || !accesses.empty(); }
};

/// The pod is an admitted one, since admission can give it GPUs.
GpuUse read_gpu_use(const Platform& platform, const Pod& pod);

/// The steps of `read_gpu_use` that have files of their own.
void add_claims(const Platform& platform, const Pod& pod, GpuUse& use);
void add_isolation(const Platform& platform, const Pod& pod, GpuUse& use);

}  // namespace gpulint::kubernetes
