// The vocabulary of the model. docs/model.md explains each term.
#pragma once

#include <array>
#include <cstdint>

#include "source/text.hpp"

namespace gpulint {

/// How the silicon is divided, strongest first.
enum class Mechanism : uint8_t { whole, mig, vgpu, mps, time_slicing, fractional, unmanaged };
/// What one tenant can do to another, weakest first.
enum class Tier : uint8_t { process, container, sandbox, vm, confidential_vm };
enum class Trust : uint8_t { internal, external, confidential };
enum class TenantClass : uint8_t { training, serving, research, batch };
enum class Slo : uint8_t { soft, hard };
enum class Confidence : uint8_t { possible, likely, proven };
enum class Severity : uint8_t { note, warning, error };
enum class Vendor : uint8_t { nvidia, amd, intel };
/// NVIDIA's confidential computing mode of a GPU. Only the last two protect it from the host.
enum class ConfidentialMode : uint8_t { off, failed, devtools, ppcie, on };
/// A workload is written in a file, running in a dump of a cluster, or stands for what a tenant could submit.
enum class WorkloadSource : uint8_t { written, live, possible };
/// `none` holds what belongs to no scheduler, such as a set-up script.
enum class Scheduler : uint8_t { kubernetes, slurm, none };

constexpr bool is_soft(Mechanism mechanism) { return mechanism > Mechanism::mig; }

/// The public names of an enumeration's values, in order.
constexpr auto names_of(Mechanism /*any*/) {
  return std::array{"whole", "mig", "vgpu", "mps", "time-slicing", "fractional", "unmanaged"};
}
constexpr auto names_of(Tier /*any*/) { return std::array{"process", "container", "sandbox", "vm", "confidential-vm"}; }
constexpr auto names_of(Trust /*any*/) { return std::array{"internal", "external", "confidential"}; }
constexpr auto names_of(TenantClass /*any*/) { return std::array{"training", "serving", "research", "batch"}; }
constexpr auto names_of(Slo /*any*/) { return std::array{"soft", "hard"}; }
constexpr auto names_of(Confidence /*any*/) { return std::array{"possible", "likely", "proven"}; }
constexpr auto names_of(Severity /*any*/) { return std::array{"note", "warning", "error"}; }
constexpr auto names_of(Vendor /*any*/) { return std::array{"nvidia", "amd", "intel"}; }
constexpr auto names_of(ConfidentialMode /*any*/) { return std::array{"off", "failed", "devtools", "ppcie", "on"}; }
constexpr auto names_of(WorkloadSource /*any*/) { return std::array{"written", "live", "possible"}; }
constexpr auto names_of(Scheduler /*any*/) { return std::array{"kubernetes", "slurm", "none"}; }

template <typename Term>
const char* name_of(Term term) {
  return names_of(term)[static_cast<size_t>(term)];
}

template <typename Term>
Strings all_names() {
  const auto names = names_of(Term());
  return {names.begin(), names.end()};
}

template <typename Term>
std::optional<Term> term_named(std::string_view name) {
  const auto names = names_of(Term());
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Term>(found - names.begin()));
}

/// The mechanism as a sentence names it: "through MPS", "through time-slicing".
constexpr const char* in_words(Mechanism mechanism) {
  switch (mechanism) {
    case Mechanism::whole: return "whole GPUs";
    case Mechanism::mig: return "MIG";
    case Mechanism::vgpu: return "vGPU";
    case Mechanism::mps: return "MPS";
    case Mechanism::time_slicing: return "time-slicing";
    case Mechanism::fractional: return "fractional shares";
    case Mechanism::unmanaged: return "access past the scheduler";
  }
  return "";
}

}  // namespace gpulint
