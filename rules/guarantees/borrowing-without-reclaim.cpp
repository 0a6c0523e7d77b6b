#include "engine/rule.hpp"

namespace gpulint {

void borrowing_without_reclaim(const Scope& scope, Findings& findings) {
  if (scope.kubernetes.lenders.empty()) findings.not_applicable("no queue in the input lends GPUs");
  for (const kubernetes::Lender& lender : scope.kubernetes.lenders) {
    findings.examined(lender.object, lender.span);
    if (!lender.no_reclaim) continue;
    findings.add(lender.object)
        .at(lender.no_reclaim.span, "{}", lender.no_reclaim.text)
        .because(lender.borrower)
        .harm("the owner's jobs wait until the borrower's end")
        .help("{}", lender.help);
  }
}

}  // namespace gpulint
