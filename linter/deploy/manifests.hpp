// The YAML and JSON files of a run, each read once, and parsed as far as the screen says.
#pragma once

#include <unordered_map>

#include "deploy/manifest.hpp"
#include "policy/policy.hpp"
#include "source/workspace.hpp"

namespace gpulint::deploy {

class Manifests {
 public:
  Manifests(Workspace& workspace, std::vector<Manifest> found, ReadOptions options);
  Manifests(const Manifests&) = delete;
  Manifests& operator=(const Manifests&) = delete;

  /// Null unless the walk met the file, or it has been opened since.
  const Manifest* known(std::string_view path) const;
  /// Reads a file that the walk did not meet. Throws FileError.
  Manifest& open(const std::string& path);
  /// Parses what the screen left, of these kinds; `*` means any that can be of use.
  void parse_deferred(Manifest& manifest, const Strings& kinds) const;
  /// The object of this kind and name that lies nearest to `path`, in any file; null if there is none.
  const Object* find(const std::string& kind, const std::string& name, const std::string& path);
  /// The objects of this kind in any file; of those that the screen left, only the ones whose text holds `word`.
  std::vector<Object> all_of_kind(const std::string& kind, std::string_view word);
  /// The documents of a patch or of values, parsed once however many overlays use them. Both throw InputError.
  const std::vector<yaml::Node>& documents_in(const SourceFile& file);
  const std::vector<yaml::Node>& documents_in(const yaml::Node& scalar);

  /// By path: the files of the walk, then any that were opened.
  std::map<std::string, Manifest>& all() { return by_path_; }
  const ReadOptions& options() const { return options_; }

 private:
  Manifest& add(const std::string& path, Manifest manifest);

  Workspace& workspace_;
  ReadOptions options_;
  std::map<std::string, Manifest> by_path_;
  /// The same by hash, since paths have long starts in common and are looked up often.
  std::unordered_map<std::string_view, Manifest*> index_;
  std::map<std::pair<std::string, std::string>, std::vector<Object>> sources_;
  std::map<const SourceFile*, std::vector<yaml::Node>> file_documents_;
  /// By where the text starts, and the text, which a substitution may have changed.
  std::map<std::tuple<const SourceFile*, uint32_t, std::string>, std::vector<yaml::Node>> embedded_documents_;
};

/// The kinds that say what is deployed where.
Kinds deployment_kinds();

}  // namespace gpulint::deploy
