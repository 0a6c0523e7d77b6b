// What `gpulint prove` and `gpulint guard` print and write.
#pragma once

#include <functional>

#include "engine/guard.hpp"
#include "engine/proof.hpp"
#include "report/formats.hpp"

namespace gpulint::report {

std::string proof_text(const Proof& proof, const Diagnostics& diagnostics, const Context& context);
/// Hands the document to `write` in pieces, since it grows with tenants times pools.
void proof_json(const Proof& proof, const Context& context, const std::function<void(std::string_view)>& write);

/// The promises of one cluster that do not hold, as `proof_text` gives them.
std::string failed_promises(const ClusterProof& proof, const Context& context);
/// "2 of 3 promises".
std::string held_of_all(const ClusterProof& proof);
/// "pool own is dedicated to acme".
std::string promise_in_words(const SeparationPromise& promise);
/// Why it is unknown whatever admission does; empty for `none`.
std::string gap_in_words(ProofGap gap);

constexpr std::string_view how_to_promise =
    "The policy makes no promise. To make one in .gpulint.yaml, give a pool `dedicated-to: [TENANT]`, or a tenant\n"
    "`trust: external` or a `min-tier`. `gpulint init` drafts that file.\n";

/// Whether a file that starts like this is one of `witness_files`.
bool is_witness_file(std::string_view start);

struct WitnessFile {
  /// Of letters, digits, `.`, `_` and `-` only.
  std::string name;
  std::string text;
};

/// `stem` starts each name. There is no file if the pair has no witness.
std::vector<WitnessFile> witness_files(const ProvenPair& pair, const std::string& stem);
/// A stem that names the cluster, the tenant and the pool.
std::string witness_stem(const Cluster& cluster, const ProvenPair& pair);
std::string batch_script(const ProvenPair& pair);
/// On one line; empty if there is no witness.
std::string witness_in_brief(const ProvenPair& pair);

/// For standard error: what the policies need, whom they refuse, and which promises still fail.
std::string guard_notes(const Guard& guard, const Context& context);
/// For each promise of a Slurm cluster that does not hold, the gate to set.
std::string gate_notes(const ClusterProof& proof, const Context& context);

}  // namespace gpulint::report
