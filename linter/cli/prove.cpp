#include "cli/output.hpp"
#include "cli/reading.hpp"
#include "report/proof.hpp"
#include "source/path.hpp"
#include "source/spelling.hpp"
#include "source/writing.hpp"

namespace gpulint::cli {
namespace {

[[noreturn]] void refuse_unknown_tenant(const Model& model, const std::string& name) {
  Strings known;
  for (const ClusterModel& each : model.clusters) {
    for (const Tenant& tenant : each.cluster.tenants) known.push_back(tenant.name);
  }
  const std::string hint = known.empty() ? "it holds none at all" : format("the nearest is `{}`", nearest(name, known));
  throw UsageError(format("no tenant in the input is called `{}`; {}", name, hint));
}

/// A folder in which only earlier witnesses give way to new ones.
class WitnessFolder {
 public:
  explicit WitnessFolder(std::string path) : path_(std::move(path)) {
    create_folder(path_);
    for (const FolderEntry& entry : disk_.list(path_)) present_.emplace(entry.name, entry.type);
  }

  void add(const Cluster& cluster, const ProvenPair& pair) {
    // Names that differ can be made safe alike, and some file systems ignore case.
    std::string stem = report::witness_stem(cluster, pair);
    if (const size_t uses = ++stems_[lower(stem)]; uses > 1) stem += format(".no{}", uses);
    remove_earlier(stem);
    for (const report::WitnessFile& file : report::witness_files(pair, stem)) {
      if (disk_.type(resolve_path(path_, file.name)) != FileType::missing) {
        throw FileError(format("{} is no witness, and is not overwritten", file.name));
      }
      create_file(resolve_path(path_, file.name), file.text);
    }
  }

 private:
  /// The pair's earlier witness may have had more steps.
  void remove_earlier(const std::string& stem) {
    const std::string prefix = stem + ".";
    for (auto each = present_.lower_bound(prefix); each != present_.end() && each->first.starts_with(prefix);) {
      const std::string path = resolve_path(path_, each->first);
      const bool is_witness = each->second == FileType::file && report::is_witness_file(disk_.read(path, sample_bytes));
      if (is_witness) remove_file(path);
      each = present_.erase(each);
    }
  }

  static constexpr size_t sample_bytes = 100;
  DiskFiles disk_;
  std::string path_;
  std::map<std::string, FileType> present_;
  std::map<std::string, size_t> stems_;
};

void write_witnesses(const ClusterProof& proof, WitnessFolder& folder) {
  for (const Tenant& tenant : proof.tenants()) {
    for (const Pool& pool : proof.model.cluster.pools) {
      if (proof.subject == nullptr && !proof.is_promised(tenant, pool)) continue;
      const ProvenPair pair = proof.prove(tenant, pool);
      if (pair.verdict == Passage::open) folder.add(proof.model.cluster, pair);
    }
  }
}

}  // namespace

ExitStatus run_prove(const Options& options, Input& input) {
  const Reading& reading = input.read(options);
  const Proof proof = prove(reading.model(), reading.policy(), options.tenant);
  const ExitStatus status = reading.report_problems();
  if (!options.tenant.empty() && proof.clusters.empty()) refuse_unknown_tenant(reading.model(), options.tenant);
  if (options.format == "json") {
    report::proof_json(proof, reading.context(), [](std::string_view piece) { write_output("", piece); });
  } else {
    write_output("", report::proof_text(proof, reading.model().diagnostics, reading.context()));
  }
  if (!options.witness.empty()) {
    try {
      WitnessFolder folder(reading.as_written(options.witness));
      for (const ClusterProof& each : proof.clusters) write_witnesses(each, folder);
    } catch (const FileError& error) {
      throw UsageError(format("cannot write witnesses to {}: {}", options.witness, error.what()));
    }
  }
  return std::max(status, proof.holds() ? clean : found);
}

}  // namespace gpulint::cli
