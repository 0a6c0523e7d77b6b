#include "model/pool.hpp"

namespace gpulint {

std::vector<Mechanism> Offer::mechanisms() const {
  std::vector<Mechanism> all;
  for (const Layer& layer : layers) add_once(all, layer.mechanism);
  return all.empty() ? std::vector{Mechanism::whole} : all;
}

const Offer* Pool::offer(std::string_view resource) const {
  return first_where(offers, [&](const Offer& each) { return each.resource == resource; });
}

}  // namespace gpulint
