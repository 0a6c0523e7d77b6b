// Queues that lend GPUs to each other, and whether they can take them back.
#pragma once

#include "objects/inventory.hpp"

namespace gpulint::kubernetes {

/// A queue that lends or borrows GPUs.
struct Lender {
  std::string object;
  Span span;
  Evidence borrower{};
  /// Set if lent GPUs cannot be taken back.
  Evidence no_reclaim{};
  std::string help{};
};

std::vector<Lender> find_lenders(const Inventory& inventory);

}  // namespace gpulint::kubernetes
