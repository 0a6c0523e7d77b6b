#include "terraform/modules.hpp"

#include "objects/signs.hpp"
#include "source/limits.hpp"
#include "source/parallel.hpp"
#include "terraform/readers/readers.hpp"
#include "yaml/reader.hpp"

namespace gpulint::terraform {
namespace {

bool is_module_name(std::string_view path) {
  return (path.ends_with(".tf") || path.ends_with(".tofu")) && !file_name(path).starts_with('.');
}

bool is_override_name(std::string_view path) {
  const std::string_view stem = before(file_name(path), ".");
  return stem == "override" || stem.ends_with("_override");
}

/// The files of a module among the sorted `paths`, with the override files last.
Strings in_loading_order(const Strings& paths) {
  Strings ordinary;
  Strings overrides;
  for (const std::string& path : paths) {
    if (!is_module_name(path)) continue;
    // OpenTofu reads x.tofu in place of x.tf.
    if (path.ends_with(".tf") && std::ranges::binary_search(paths, path.substr(0, path.size() - 1) + "ofu")) continue;
    if (is_override_name(path)) {
      overrides.push_back(path);
    } else {
      ordinary.push_back(path);
    }
  }
  append(ordinary, overrides);
  return ordinary;
}

/// Empty for a block that nothing can refer to.
std::string address_of(const hcl::Block& block) {
  const bool has_type_label = is_one_of(block.type, {"resource", "data"});
  if (block.labels.size() != (has_type_label ? 2U : 1U)) return "";
  std::string labels = join(block.labels, ".");
  if (block.type == "resource") return labels;
  if (block.type == "variable") return "var." + labels;
  return is_one_of(block.type, {"data", "module", "output"}) ? block.type + "." + labels : "";
}

std::string nested_type(const hcl::Block& block) {
  return block.type == "dynamic" && !block.labels.empty() ? block.labels[0] : block.type;
}

/// An override replaces each attribute that it sets, and all nested blocks of each type that it has.
hcl::Block with_override(hcl::Block block, const hcl::Block& over) {
  std::erase_if(block.attributes, [&](const hcl::Attribute& each) { return over.find(each.name) != nullptr; });
  std::erase_if(block.blocks, [&](const hcl::Block& old) {
    return any_of(over.blocks, [&](const hcl::Block& each) { return nested_type(each) == nested_type(old); });
  });
  append(block.attributes, over.attributes);
  append(block.blocks, over.blocks);
  return block;
}

/// A file of variables in JSON, as the literal expressions that say the same.
hcl::Expression as_expression(const yaml::Node& node) {
  hcl::Expression made{.span = node.value_span(), .text = node ? node.text() : "null"};
  if (node.type() == yaml::Type::string) made.form = hcl::Form::text;
  if (node.is_list()) made.form = hcl::Form::tuple;
  if (node.is_map()) made.form = hcl::Form::object;
  for (const yaml::Node& child : node.children()) {
    if (node.is_map()) {
      made.operands.push_back({.form = hcl::Form::text, .span = child.key_span(), .text = child.key()});
    }
    made.operands.push_back(as_expression(child));
  }
  return made;
}

hcl::Block parse_json_variables(const SourceFile& file) {
  const yaml::Node root = yaml::parse(Excerpt(file), {.text = file.text, .json = true, .is_only_json = true}).root;
  hcl::Block body{.span = {&file}};
  for (const yaml::Node& each : root.entries()) {
    body.attributes.push_back({each.key(), each.key_span(), as_expression(each)});
  }
  return body;
}

}  // namespace

bool is_variables_name(std::string_view path) { return path.ends_with(".tfvars") || path.ends_with(".tfvars.json"); }

Modules::Modules(Workspace& workspace, const Policy& policy, const std::vector<InputPath>& paths, unsigned threads,
                 Diagnostics& diagnostics)
    : workspace_(workspace), policy_(policy), diagnostics_(diagnostics) {
  std::vector<Parse> parsed(paths.size());
  for_each_parallel(paths.size(), threads, [&](size_t i) { parsed[i] = parse(paths[i].path); });
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string& path = paths[i].path;
    if (paths[i].named) {
      named_.insert(path);
    } else {
      walked_.insert(path);
      walked_folders_.insert(parent_path(path));
    }
    if (parsed[i].file.source != nullptr) bytes_ += parsed[i].file.source->text.size();
    files_.emplace(path, std::move(parsed[i]));
  }
  for (const InputPath& each : paths) {
    if (is_variables_name(each.path)) {
      file(each.path);
    } else {
      load(parent_path(each.path));
    }
  }
}

Modules::Parse Modules::parse(const std::string& path) const {
  Parse parsed;
  try {
    const SourceFile& source = workspace_.open(path);
    parsed.file.source = &source;
    parsed.file.has_sign = find_setting_sign(source.text).has_value();
    parsed.file.body = path.ends_with(".json") ? parse_json_variables(source) : hcl::parse_file(source);
  } catch (const InputError& error) {
    parsed.error = error;
  } catch (const FileError& error) {
    parsed.error.emplace(error.code, Span(), format("cannot be read: {}", error.what()));
  }
  parsed.file.is_broken = parsed.error.has_value();
  return parsed;
}

void Modules::report(const std::string& path, const Parse& parsed, bool is_needed) {
  const InputError& error = *parsed.error;
  const SourceFile* source = parsed.file.source;
  if (source == nullptr) {
    diagnostics_.problem(error.code, path, error.what());
    return;
  }
  const bool bears = is_needed || parsed.file.has_sign || names_read_block(source->text);
  const std::string_view line = source->line_at(error.span.begin);
  if (!named_.contains(path) && error.code == Unread::syntax && contains_any(line, {"{{", "{%", "<%"})) {
    diagnostics_.skip_file(Unread::unfilled_template, error.span, "this is a template; render it, and check the result")
        .bearing = bears ? Bearing::shown : Bearing::none;
  } else if (bears || named_.contains(path)) {
    diagnostics_.problem(error);
  } else {
    diagnostics_.skip_file(error.code, error.span, error.what()).bearing = Bearing::none;
  }
}

const ParsedFile& Modules::file(const std::string& path, bool is_needed) {
  const auto [place, is_new] = files_.try_emplace(path);
  if (is_new) place->second = parse(path);
  if (place->second.error) report(path, place->second, is_needed);
  return place->second.file;
}

/// A file that the run was not given still counts, unless the walk or the policy left it out on purpose.
bool Modules::is_visible(const std::string& folder, const FolderEntry& entry, const std::string& path) const {
  if (walked_.contains(path) || named_.contains(path)) return true;
  const bool was_passed_over =
      walked_folders_.contains(folder) && entry.type == FileType::file && !entry.name.starts_with('.');
  const bool is_excluded = policy_.excludes(path) && !policy_.excludes(folder);
  if (was_passed_over || is_excluded) return false;
  return workspace_.files.type(path) == FileType::file && !workspace_.escapes(path);
}

Strings Modules::files_in(const std::string& folder) const {
  Strings found;
  try {
    for (const FolderEntry& entry : workspace_.files.list(folder)) {
      std::string path = resolve_path(folder, entry.name);
      if (!is_module_name(path) && !is_variables_name(path)) continue;
      if (is_visible(folder, entry, path)) found.push_back(std::move(path));
    }
  } catch (const FileError& error) {
    report_unreadable(folder, error, diagnostics_);
  }
  return found;
}

void Modules::add_file(const std::string& path, Module& module) {
  const ParsedFile& parsed = file(path);
  module.files.push_back(&parsed);
  module.has_sign = module.has_sign || parsed.has_sign;
  if (parsed.has_sign && !parsed.body.attributes.empty()) {
    diagnostics_.skip_file(Unread::invalid, parsed.body.attributes[0].span,
                           "Terraform takes no argument outside a block");
  }
  for (const hcl::Block& block : parsed.body.blocks) {
    if (block.type == "locals") {
      for (const hcl::Attribute& each : block.attributes) module.locals[each.name] = &each.value;
    }
    const std::string address = address_of(block);
    if (address.empty()) continue;
    const hcl::Block*& known = module.blocks[address];
    if (known == nullptr) {
      known = &block;
    } else if (is_override_name(path)) {
      known = &overridden_.emplace_back(with_override(*known, block));
    } else {
      Diagnostic& entry = diagnostics_.skip(Unread::invalid, block.span, format("{} is declared twice", address));
      entry.parts = {unread_part(block.span, block.text)};
      if (!find_setting_sign(block.text) && !is_read_block(block)) entry.bearing = Bearing::none;
    }
  }
}

const Module& Modules::load(const std::string& folder) {
  const auto [place, is_new] = modules_.try_emplace(folder, Module{folder});
  Module& module = place->second;
  if (!is_new) return module;
  for (const std::string& path : in_loading_order(files_in(folder))) add_file(path, module);
  loading_.push_back(folder);
  for (const auto& [address, block] : module.blocks) {
    module.has_read_block = module.has_read_block || is_read_block(*block);
    if (block->type == "module") link(*block, module);
  }
  loading_.pop_back();
  return module;
}

/// A call that would close a cycle is cut, so the modules form no cycle afterwards.
void Modules::link(const hcl::Block& call, Module& caller) {
  const std::string source = hcl::literal_text(call.find("source"));
  if (!is_local_source(source)) return;
  const Span span = call.find("source")->span;
  const std::string written = resolve_path(caller.folder, source);
  const Module*& callee = caller.callees[&call];
  if (workspace_.escapes(written)) {
    const std::string message = format("the module {} lies outside the repository, and is not followed", source);
    if (caller.has_sign) {
      diagnostics_.problem(Unread::not_in_input, span, message);
    } else {
      diagnostics_.skip_unseen(Unread::not_in_input, span, message);
    }
    return;
  }
  if (workspace_.files.type(written) != FileType::folder) {
    diagnostics_.skip_unseen(Unread::not_in_input, span, format("the module {} is not in this repository", source));
    return;
  }
  const std::string folder = workspace_.files.real_path(written);
  if (has(loading_, folder)) {
    diagnostics_.problem(Unread::invalid, span, format("the module {} includes itself, in a cycle", source));
  } else if (loading_.size() >= limits::include_depth) {
    diagnostics_.problem(Unread::limit, span, limits::included_too_deep);
  } else {
    if (policy_.excludes(folder)) workspace_.excluded_targets.try_emplace(folder, locate(span));
    callee = &load(folder);
    modules_.at(folder).is_called = true;
    caller.has_read_block = caller.has_read_block || callee->has_read_block;
    caller.has_sign = caller.has_sign || callee->has_sign;
  }
}

std::vector<const Module*> Modules::roots() const {
  std::vector<const Module*> found;
  for (const auto& [folder, module] : modules_) {
    if (!module.is_called && !module.files.empty()) found.push_back(&module);
  }
  return found;
}

std::set<std::string> Modules::paths() const {
  std::set<std::string> all;
  for (const auto& [path, parsed] : files_) all.insert(path);
  return all;
}

}  // namespace gpulint::terraform
