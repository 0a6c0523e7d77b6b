#include "deploy/manifests.hpp"

#include "source/path.hpp"

namespace gpulint::deploy {

using yaml::Node;

Manifests::Manifests(Workspace& workspace, std::vector<Manifest> found, ReadOptions options)
    : workspace_(workspace), options_(std::move(options)) {
  index_.reserve(found.size());
  for (Manifest& manifest : found) {
    const std::string& path = manifest.file->path;
    add(path, std::move(manifest));
  }
}

Manifest& Manifests::add(const std::string& path, Manifest manifest) {
  auto& [key, added] = *by_path_.emplace_hint(by_path_.end(), path, std::move(manifest));
  index_.emplace(key, &added);
  return added;
}

const Manifest* Manifests::known(std::string_view path) const {
  Manifest* const* found = lookup(index_, path);
  return found != nullptr ? *found : nullptr;
}

Manifest& Manifests::open(const std::string& path) {
  if (Manifest** found = lookup(index_, path)) return **found;
  return add(path, read_manifest(workspace_.open(path), false, options_));
}

void Manifests::parse_deferred(Manifest& manifest, const Strings& kinds) const {
  if (kinds.empty()) return;
  std::erase_if(manifest.unparsed, [&](const Manifest::Unparsed& each) {
    if (is_inert_kind(each.kind) || (!has(kinds, "*") && !has(kinds, each.kind))) return false;
    read_piece(each.piece, options_, manifest);
    return true;
  });
}

std::vector<Object> Manifests::all_of_kind(const std::string& kind, std::string_view word) {
  const auto may_be_it = [&](const Manifest::Unparsed& each) {
    return each.kind == kind && contains(each.piece.text, word);
  };
  std::vector<Object> found;
  for (auto& [path, manifest] : by_path_) {
    if (any_of(manifest.unparsed, may_be_it)) parse_deferred(manifest, {kind});
    for (const Object& object : manifest.objects) {
      if (object.kind == kind) found.push_back(object);
    }
  }
  return found;
}

const std::vector<Node>& Manifests::documents_in(const SourceFile& file) {
  if (const std::vector<Node>* known = lookup(file_documents_, &file)) return *known;
  return file_documents_.emplace(&file, yaml::parse_all(Excerpt(file))).first->second;
}

const std::vector<Node>& Manifests::documents_in(const Node& scalar) {
  std::tuple key(scalar.value_span().file, scalar.value_span().begin, scalar.text());
  if (const std::vector<Node>* known = lookup(embedded_documents_, key)) return *known;
  return embedded_documents_.emplace(std::move(key), yaml::parse_all(yaml::embedded_text(scalar))).first->second;
}

const Object* Manifests::find(const std::string& kind, const std::string& name, const std::string& path) {
  const auto [known, is_new] = sources_.try_emplace({kind, name});
  std::vector<Object>& candidates = known->second;
  if (is_new) candidates = all_of_kind(kind, name);
  std::erase_if(candidates, [&](const Object& each) { return each.name != name; });
  const auto nearest = std::max_element(candidates.begin(), candidates.end(), [&](const Object& a, const Object& b) {
    return shared_depth(a.path(), path) < shared_depth(b.path(), path);
  });
  return nearest == candidates.end() ? nullptr : &*nearest;
}

Kinds deployment_kinds() {
  return {"Kustomization", "Component", "Application", "ApplicationSet",
          "HelmRelease",   "HelmChart", "Policy",      "ConfigurationPolicy"};
}

}  // namespace gpulint::deploy
