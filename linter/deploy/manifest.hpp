// One YAML or JSON file, as objects.
#pragma once

#include "deploy/screen.hpp"
#include "objects/object.hpp"

namespace gpulint::deploy {

struct Manifest {
  struct Unparsed {
    yaml::Piece piece;
    std::string_view kind{};
  };

  const SourceFile* file = nullptr;
  /// Named on the command line.
  bool named = false;
  std::vector<Object> objects{};
  std::vector<Unparsed> unparsed{};
  std::vector<InputError> failures{};
  /// It holds a document that is no map, such as a bare list.
  bool has_other_documents = false;
  /// It holds a document that is only words, as a table or an error message is.
  bool has_bare_text = false;

  /// Reports its failures. They are problems if it must be a manifest (`is_ours`), or is one and can bear on the
  /// answer. A template is skipped, and broken YAML that is neither goes unmentioned.
  void report(bool is_ours, Diagnostics& diagnostics) const;
};

struct ReadOptions {
  /// The kinds that readers declare.
  Kinds declared{};
  /// False parses every document.
  bool screens = true;
  unsigned threads = 0;
};

Manifest read_manifest(const SourceFile& file, bool named, const ReadOptions& options);
/// Adds the objects or the failures of one document of the manifest's file.
void read_piece(const yaml::Piece& piece, const ReadOptions& options, Manifest& manifest);

}  // namespace gpulint::deploy
