#include "deploy/manifests.hpp"

#include "deploy/dumps.hpp"
#include "source/limits.hpp"
#include "source/parallel.hpp"

namespace gpulint::deploy {
namespace {

using yaml::Node;

/// Nothing if the tree is no object, or one that no longer counts.
std::optional<Object> object_from(Node root) {
  if (!root.is_map()) return std::nullopt;
  Object object = make_object(std::move(root));
  if (!settle_live_object(object)) return std::nullopt;
  return object;
}

/// The items of a `PodList` may leave out their kind and version.
std::optional<Object> list_item(const Node& item, const Node& list) {
  constexpr std::string_view suffix = "List";
  const std::string& kind = list["kind"].text();
  if (item["kind"] || !item.is_map() || !kind.ends_with(suffix)) return object_from(item);
  const Span span = item.span();
  return object_from(item.with("kind", Node::scalar(kind.substr(0, kind.size() - suffix.size()), span))
                         .with("apiVersion", Node::scalar(list["apiVersion"].text_or("v1"), span)));
}

/// A large List with its items left out: what stands before and after them, parsed as one document.
Node list_without_items(const yaml::Piece& list, const std::vector<yaml::Piece>& items) {
  const std::string_view last = items.back().text;
  const auto begin = static_cast<size_t>(items.front().text.data() - list.text.data());
  const auto end = static_cast<size_t>(last.data() - list.text.data()) + last.size();
  try {
    return yaml::parse_embedded(
        Node::scalar(std::string(list.text.substr(0, begin)).append(list.text.substr(end)), {}));
  } catch (const InputError&) {
    return {};  // The items that state their own kind can still be read.
  }
}

/// A large List is parsed a batch at a time, and its Pods are folded as they come.
void read_large_list(const yaml::Piece& piece, const std::vector<yaml::Piece>& items, unsigned threads,
                     Manifest& manifest) {
  struct Parsed {
    std::optional<Object> object;
    std::optional<InputError> failure;
  };
  constexpr size_t batch_size = 1024;
  const Excerpt excerpt(*manifest.file);
  const Node list = list_without_items(piece, items);
  ReplicaFolder folder(manifest.objects);
  for (size_t first = 0; first < items.size(); first += batch_size) {
    std::vector<Parsed> batch(std::min(batch_size, items.size() - first));
    for_each_parallel(batch.size(), threads, [&](size_t i) {
      try {
        const Node root = yaml::parse(excerpt, items[first + i]).root;
        batch[i].object = list_item(root.items().empty() ? root : root.items()[0], list);
      } catch (const InputError& error) {
        batch[i].failure = error;
      }
    });
    for (Parsed& parsed : batch) {
      if (parsed.failure) manifest.failures.push_back(*parsed.failure);
      if (parsed.object) folder.add(std::move(*parsed.object));
    }
  }
}

void read_document(yaml::Document document, Manifest& manifest) {
  if (document.dropped) {
    manifest.failures.emplace_back(
        Unread::syntax, document.dropped,
        "the document ends before this line, and Kubernetes drops the rest without a word; check the indentation");
  }
  const Node& root = document.root;
  if (manifest.named && any_of(root.items(), [](const Node& item) { return item["apiVersion"] && item["kind"]; })) {
    manifest.failures.emplace_back(
        Unread::invalid, root.span(),
        "Kubernetes refuses a bare list of objects; separate them with `---`, or use `kind: List`");
  }
  if (!root["kind"] || !root["items"].is_list()) {
    if (std::optional<Object> object = object_from(std::move(document.root))) {
      manifest.objects.push_back(std::move(*object));
    }
    return;
  }
  ReplicaFolder folder(manifest.objects);
  for (const Node& item : root["items"].items()) {
    if (std::optional<Object> object = list_item(item, root)) folder.add(std::move(*object));
  }
}

void read_piece(const yaml::Piece& piece, const ReadOptions& options, Manifest& manifest) {
  if (const std::vector<yaml::Piece> items = yaml::split_items(piece); !items.empty()) {
    read_large_list(piece, items, options.threads, manifest);
    return;
  }
  try {
    read_document(yaml::parse(Excerpt(*manifest.file), piece), manifest);
  } catch (const InputError& error) {
    manifest.failures.push_back(error);
  }
}

bool states_key(std::string_view text, std::string_view key) {
  constexpr size_t searched_by_line = size_t{1} << 20U;
  const auto starts_with_key = [&](std::string_view line) {
    return line.starts_with(key) && trim(line.substr(key.size())).starts_with(':');
  };
  return any_of(lines_of(text.substr(0, searched_by_line)), starts_with_key) ||
         contains_any(text, {format("\"{}\":", key), format("\n{}:", key)});
}

/// Valid manifests hold `{{` too, inside strings. A template has it, or its like, where YAML cannot.
bool has_template_syntax(std::string_view text) {
  return any_of(lines_of(text), [](std::string_view line) {
    line = trim(line);
    if (line.starts_with("- ")) line = trim(line.substr(2));
    const auto opens = [](std::string_view part) {
      return part.starts_with("{{") || part.starts_with("{%") || part.starts_with("<%") || part.starts_with("%{") ||
             part.starts_with("#@");
    };
    return opens(line) || opens(trim(after(line, ": "))) || (line.starts_with("${") && !contains(line, ": "));
  });
}

}  // namespace

void Manifest::report(bool is_named, Diagnostics& diagnostics) const {
  if (failures.empty()) return;
  const bool is_manifest = states_key(file->text, "apiVersion") && states_key(file->text, "kind");
  if (failures[0].code != Unread::limit && has_template_syntax(file->text)) {
    if (is_manifest || is_named || mentions_gpus(file->text)) {
      diagnostics.skip(Unread::unfilled_template, failures[0].span,
                       "this is a template; render it, and check the result");
    }
    return;
  }
  for (const InputError& failure : failures) {
    if (is_named || is_manifest) {
      diagnostics.problem(failure);
    } else if (contains(file->text, "nvidia.com/")) {
      diagnostics.skip(failure.code, failure.span,
                       format("this names GPUs, but is not valid YAML: {}", failure.what()));
    }
  }
}

Manifest read_manifest(const SourceFile& file, bool named, const ReadOptions& options) {
  Manifest manifest{&file, named};
  for (const yaml::Piece& piece : yaml::split_documents(file.text)) {
    // Anything this large is a List, or is refused, and looking through it first would only cost seconds.
    const bool is_huge = piece.text.size() > 8 * limits::document_bytes;
    const StatedKind stated = is_huge ? StatedKind() : kind_in(piece);
    const bool is_asked_for = named && !is_inert_kind(stated.kind);
    if (!options.screens || is_huge || is_asked_for || can_matter(piece, stated, options.declared)) {
      read_piece(piece, options, manifest);
    } else {
      manifest.unparsed.push_back({piece, stated.kind});
    }
  }
  return manifest;
}

Manifests::Manifests(Workspace& workspace, std::vector<Manifest> found, ReadOptions options)
    : workspace_(workspace), options_(std::move(options)) {
  for (Manifest& manifest : found) {
    const std::string& path = manifest.file->path;
    by_path_.emplace_hint(by_path_.end(), path, std::move(manifest));
  }
}

Manifest& Manifests::open(const std::string& path) {
  if (Manifest* known = lookup(by_path_, path)) return *known;
  return by_path_.emplace(path, read_manifest(workspace_.open(path), false, options_)).first->second;
}

void Manifests::parse_deferred(Manifest& manifest, const Strings& kinds) const {
  if (kinds.empty()) return;
  std::erase_if(manifest.unparsed, [&](const Manifest::Unparsed& each) {
    if (is_inert_kind(each.kind) || (!has(kinds, "*") && !has(kinds, each.kind))) return false;
    read_piece(each.piece, options_, manifest);
    return true;
  });
}

std::vector<Object> Manifests::all_called(const std::string& kind, const std::string& name) {
  const auto may_be_it = [&](const Manifest::Unparsed& each) {
    return each.kind == kind && contains(each.piece.text, name);
  };
  std::vector<Object> found;
  for (auto& [path, manifest] : by_path_) {
    if (any_of(manifest.unparsed, may_be_it)) parse_deferred(manifest, {kind});
    for (const Object& object : manifest.objects) {
      if (object.kind == kind && object.name == name) found.push_back(object);
    }
  }
  return found;
}

const Object* Manifests::find(const std::string& kind, const std::string& name, const std::string& path) {
  const auto [known, is_new] = sources_.try_emplace({kind, name});
  std::vector<Object>& candidates = known->second;
  if (is_new) candidates = all_called(kind, name);
  const auto nearest = std::max_element(candidates.begin(), candidates.end(), [&](const Object& a, const Object& b) {
    return shared_depth(a.path(), path) < shared_depth(b.path(), path);
  });
  return nearest == candidates.end() ? nullptr : &*nearest;
}

Kinds deployment_kinds() {
  return {"Kustomization", "Component", "Application", "ApplicationSet", "HelmRelease", "HelmChart"};
}

size_t shared_depth(std::string_view left, std::string_view right) {
  const auto differs = std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first;
  return static_cast<size_t>(std::count(left.begin(), differs, '/'));
}

}  // namespace gpulint::deploy
