#include "cli/output.hpp"
#include "rules/rules.hpp"
#include "source/spelling.hpp"

namespace gpulint::cli {

ExitStatus run_explain(const Options& options) {
  if (const Rule* rule = find_rule(all_rules(), options.first)) {
    write_output("", rule->page);
    return clean;
  }
  if (options.first.starts_with("custom/")) {
    throw UsageError("a custom rule has no page; it is defined under `custom-rules` in the policy");
  }
  throw UsageError(
      format("there is no rule `{}`; did you mean {}?", options.first, nearest(options.first, ids_of(all_rules()))));
}

}  // namespace gpulint::cli
