#include "model/workload.hpp"

namespace gpulint {

std::vector<const Layer*> Placement::layers() const {
  std::vector<const Layer*> all;
  for (const std::vector<Layer>* list : {&offer->layers, &request->layers}) {
    for (const Layer& layer : *list) all.push_back(&layer);
  }
  return all;
}

const Layer* Placement::weakest_layer() const {
  const Layer* weakest = nullptr;
  for (const Layer* layer : layers()) {
    if (weakest == nullptr || layer->mechanism > weakest->mechanism) weakest = layer;
  }
  return weakest;
}

Mechanism Placement::mechanism() const {
  const Layer* weakest = weakest_layer();
  return weakest == nullptr ? Mechanism::whole : weakest->mechanism;
}

}  // namespace gpulint
