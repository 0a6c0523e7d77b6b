// The modules and the files of variables in a run, parsed once and not yet evaluated.
#pragma once

#include <deque>
#include <set>

#include "hcl/syntax.hpp"
#include "policy/policy.hpp"
#include "source/walk.hpp"
#include "source/workspace.hpp"

namespace gpulint::terraform {

bool is_variables_name(std::string_view path);

struct ParsedFile {
  /// Null if it cannot be opened.
  const SourceFile* source = nullptr;
  hcl::Block body{};
  bool is_broken = false;
  /// Its text can bear on the answer.
  bool has_sign = false;
};

/// The files of one folder.
struct Module {
  std::string folder;
  std::vector<const ParsedFile*> files{};
  /// By `var.NAME`, `module.NAME`, `data.TYPE.NAME` or `TYPE.NAME`, with override files applied.
  std::map<std::string, const hcl::Block*> blocks{};
  std::map<std::string, const hcl::Expression*> locals{};
  /// The module behind each `module` block with a local source; null if that is not followed.
  std::map<const hcl::Block*, const Module*> callees{};
  /// Whether it, or a module that it calls, has a block that a reader takes, or a sign.
  bool has_read_block = false;
  bool has_sign = false;
  bool is_called = false;

  /// Null unless the block calls a local module that is followed.
  const Module* callee_of(const hcl::Block& block) const {
    const Module* const* callee = lookup(callees, &block);
    return callee == nullptr ? nullptr : *callee;
  }
};

class Modules {
 public:
  /// Parses the files side by side, and loads the module of each folder that they lie in.
  Modules(Workspace& workspace, const Policy& policy, const std::vector<InputPath>& paths, unsigned threads,
          Diagnostics& diagnostics);

  const Module& load(const std::string& folder);
  /// Reports a file that is broken. That is a problem if it can bear on the answer or `is_needed`.
  const ParsedFile& file(const std::string& path, bool is_needed = false);
  /// The modules that no other calls.
  std::vector<const Module*> roots() const;
  /// The files of a folder that Terraform would see, without those that the walk or the policy left out.
  Strings files_in(const std::string& folder) const;

  /// Every file that was parsed.
  std::set<std::string> paths() const;
  size_t bytes() const { return bytes_; }

 private:
  struct Parse {
    ParsedFile file{};
    std::optional<InputError> error{};
  };

  Parse parse(const std::string& path) const;
  void report(const std::string& path, const Parse& parsed, bool is_needed);
  bool is_visible(const std::string& folder, const FolderEntry& entry, const std::string& path) const;
  void add_file(const std::string& path, Module& module);
  void link(const hcl::Block& call, Module& caller);

  Workspace& workspace_;
  const Policy& policy_;
  Diagnostics& diagnostics_;
  std::set<std::string> named_;
  std::set<std::string> walked_;
  std::set<std::string> walked_folders_;
  std::map<std::string, Parse> files_;
  std::map<std::string, Module> modules_;
  std::deque<hcl::Block> overridden_;
  /// The folders that are being loaded, outermost first.
  Strings loading_;
  size_t bytes_ = 0;
};

}  // namespace gpulint::terraform
