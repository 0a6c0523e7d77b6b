#include "report/audit/words.hpp"

#include "engine/live/live.hpp"
#include "engine/since/period.hpp"

namespace gpulint::report::pages {
namespace {

Wording wording_of_gpu_access(Mechanism mechanism) {
  switch (mechanism) {
    case Mechanism::whole: return {"Whole", "gets whole GPUs", "mild", "W"};
    case Mechanism::mig: return {"MIG", "gets a hardware partition of a GPU", "warn", "M"};
    case Mechanism::vgpu: return {"vGPU", "gets a hypervisor's share of a GPU", "warn", "G"};
    case Mechanism::mps: return {"MPS", "gets a GPU that others can use at once", "bad", "P"};
    case Mechanism::time_slicing: return {"Time slice", "gets turns on a GPU", "bad", "T"};
    case Mechanism::fractional: return {"Fraction", "gets a share of a GPU that only software limits", "bad", "F"};
    case Mechanism::unmanaged: return {"All GPUs", "reaches every GPU of a node, past the scheduler", "worst", "X"};
  }
  return no_wording;
}

std::string_view without_first_code_points(std::string_view text, size_t count) {
  for (; count > 0 && !text.empty(); --count) text.remove_prefix(first_code_point(text).second);
  return text;
}

}  // namespace

Wording wording(Conclusion conclusion) {
  switch (conclusion) {
    case Conclusion::fail: return {"Fail", "", "bad"};
    case Conclusion::incomplete: return {"Incomplete", "", "unknown"};
    case Conclusion::excepted: return {"Pass, with exceptions", "", "warn"};
    case Conclusion::pass: return {"Pass", "", "good"};
  }
  return no_wording;
}

Wording wording(Status status) {
  switch (status) {
    case Status::fail: return {"Fail", "a check found a fault that no exception covers", "bad"};
    case Status::excepted: return {"Excepted", "the only faults are covered by recorded exceptions", "warn"};
    case Status::not_assessed: return {"Not assessed", "the files do not hold what is needed to decide", "unknown"};
    case Status::remark: return {"Remark", "a note, which fails nothing", "plain"};
    case Status::pass:
      return {"Pass", "the files hold evidence of its own subject, with no fault and nothing left open", "good"};
    case Status::not_applicable: return {"Not applicable", "it concerns a scheduler that is not in use", "plain"};
  }
  return no_wording;
}

Wording wording(ExceptionState state) {
  switch (state) {
    case ExceptionState::in_use: return {"In use", "", "warn"};
    case ExceptionState::expired: return {"Expired", "", "bad"};
    case ExceptionState::unused: return {"Unused", "", "plain"};
    case ExceptionState::ignored: return {"Ignored", "", "plain"};
  }
  return no_wording;
}

Wording wording(RegisterEntry::Kind kind) {
  using Kind = RegisterEntry::Kind;
  switch (kind) {
    case Kind::serious: return {"Serious", "an error, to mend first", "bad"};
    case Kind::fault: return {"Fault", "a lesser fault, which also fails the audit", "warn"};
    case Kind::shortfall: return {"Shortfall", "it fails a control, though no rule calls it a fault", "mild"};
    case Kind::possible: return {"Possible", "neither confirmed nor ruled out", "unknown"};
    case Kind::excepted: return {"Excepted", "covered by a recorded exception", "trusted"};
    case Kind::remark: return {"Remark", "a note, which fails nothing", "plain"};
  }
  return no_wording;
}

Wording wording(Passage verdict) {
  switch (verdict) {
    case Passage::closed: return {"Held", "", "good"};
    case Passage::unknown: return {"Unknown", "", "unknown"};
    case Passage::open: return {"Broken", "", "bad"};
  }
  return no_wording;
}

Wording wording(Wall wall) {
  switch (wall) {
    case Wall::unmanaged: return {"No wall", "a workload reaches every GPU of a node that both use", "worst", "X"};
    case Wall::fractional: return {"Fraction", "one GPU, divided by software alone", "bad", "F"};
    case Wall::time_slicing:
      return {"Time slice", "one GPU, used in turns, with no limit on memory or faults", "bad", "T"};
    case Wall::mps: return {"MPS", "one GPU, used at once; a fault in one stops the other", "bad", "P"};
    case Wall::vgpu: return {"vGPU", "one GPU, divided by a hypervisor", "warn", "G"};
    case Wall::mig: return {"MIG", "one GPU, divided in hardware", "warn", "M"};
    case Wall::node: return {"Node", "separate GPUs, in one machine", "mild", "N"};
    case Wall::vm: return {"VM", "separate GPUs and virtual machines, in one machine", "fair", "V"};
    case Wall::unknown:
      return {"Unknown", "they are not seen to meet, but the files do not show enough to rule it out", "unknown", "U"};
    // Only GPU nodes are examined, so nothing is claimed about other machines.
    case Wall::voluntary: return {"By choice", "separate GPU machines, only by their own choice", "fair", "C"};
    case Wall::enforced: return {"Enforced", "separate GPU machines, whatever they submit", "good", "E"};
  }
  return no_wording;
}

Wording wording(Standing standing) {
  if (standing.same_domain) return {"Trusted", "one trust domain, so they may share anything", "trusted"};
  return wording(standing.wall);
}

Wording wording(PoolAccess access) {
  switch (access.access) {
    case Footing::gpu: return wording_of_gpu_access(access.mechanism);
    case Footing::node: return {"No GPU", "runs on these machines without a GPU", "fair", "N"};
    case Footing::unknown:
      return {"Unknown", "not seen here, but the files do not show enough to rule it out", "unknown", "U"};
    case Footing::voluntary: return {"–", "does not land here, though nothing in the files forbids it", "plain"};
    case Footing::enforced: return {"Barred", "kept off, whatever it submits", "good", "B"};
  }
  return no_wording;
}

const char* doubt_mark(Confidence confidence) {
  if (confidence == Confidence::possible) return "?";
  if (confidence == Confidence::likely) return "*";
  return "";
}

std::string tenant_title(const Tenant& tenant) { return tenant.anonymous ? tenant.name + " (stand-in)" : tenant.name; }

std::string group_title(const TenantGroup& group) {
  const std::string first = tenant_title(*group.tenants[0]);
  return group.tenants.size() == 1 ? first : format("{} +{}", first, group.tenants.size() - 1);
}

std::string pool_facts(const Pool& pool) {
  constexpr size_t owners_named = 2;
  Strings facts;
  if (pool.is_assumed()) facts.emplace_back("assumed");
  if (pool.node_count) facts.push_back(counted(static_cast<size_t>(*pool.node_count), "node"));
  if (!pool.product.value.empty()) facts.push_back(pool.product.value);
  if (!pool.dedicated_to.value.empty()) {
    facts.push_back("dedicated to " + prose_list(pool.dedicated_to.value, owners_named));
  }
  return join(facts, ", ");
}

std::string capitalized(std::string text) {
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] = static_cast<char>(text[0] - 'a' + 'A');
  return text;
}

std::string without_backticks(std::string_view text) {
  return std::ranges::count(text, '`') % 2 == 0 ? replace_all(text, "`", "") : std::string(text);
}

std::string some_of(const Strings& clauses) {
  constexpr size_t most = 3;
  if (clauses.size() <= most) return join(clauses, "; ");
  return format("{}; and {} more", join({clauses.begin(), clauses.begin() + most}, "; "), clauses.size() - most);
}

bool saw_live_cluster(const Audit& audit) {
  const Model& model = audit.session.model;
  return model.live && !model.live->checks.empty();
}

std::string period_of(const Audit& audit) {
  if (audit.outcome.period) return format("From {} to {}", audit.outcome.period->start, audit.options.date);
  return "As of " + audit.options.date;
}

Strings control_notes(const ControlResult& control) {
  if (control.status == Status::not_applicable) return {"The files describe no Kubernetes cluster."};
  Strings notes;
  if (control.status != Status::fail && !control.missing.empty()) {
    notes.push_back(format("Open: {}.", some_of(control.missing)));
  }
  if (!control.not_covered.empty()) {
    notes.push_back(format("This says nothing of {}.", prose_list(control.not_covered)));
  }
  if (control.status != Status::fail && !control.control->ask.empty()) {
    notes.push_back(format("Ask for {}.", control.control->ask));
  }
  return notes;
}

std::string value_found(const Location& location) {
  constexpr size_t longest = 100;
  const std::string_view line = trim(location.snippet);
  if (count_code_points(line) <= longest) return std::string(line);

  // A long line is shown from the value on.
  const auto before_value = static_cast<size_t>(std::max(0, location.column - location.snippet_column));
  const std::string_view from_value = without_first_code_points(location.snippet, before_value);
  const size_t left_out = without_first_code_points(from_value, longest).size();
  if (left_out == 0) return format("… {}", from_value);
  return format("… {} …", from_value.substr(0, from_value.size() - left_out));
}

std::vector<std::pair<std::string, std::string>> limits_of_method(const Audit& audit) {
  return {
      {"The live cluster",
       saw_live_cluster(audit)
           ? "A dump shows one moment, and only the kinds that it holds. What ran at other times may differ."
           : "No live cluster was seen. What runs may differ from these files, and tenants may submit other "
             "workloads."},
      {"Other namespaces",
       "A wall is judged for the namespaces and accounts that the files show. Any other is taken not to exist."},
      {"Side channels",
       "Timing, power and cache effects can leak information between users of one GPU or machine, even across hardware "
       "partitions."},
      {"Contention", "Tenants with separate GPUs still compete for PCIe, NVLink, the network fabric and storage."},
      {"Topology",
       "The files do not show how GPUs, processors and network cards are wired, which decides the speed that a job "
       "gets."},
      {"Checkpointing", "Whether a job saves its work, and so survives eviction, lies in its code."},
      {"The rest of each control",
       "A status covers only what these checks read about GPU tenancy. It is evidence for an assessment, and no "
       "certification."},
  };
}

}  // namespace gpulint::report::pages
