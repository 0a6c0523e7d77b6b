#include "deploy/manifests.hpp"

#include "kubernetes/workloads/live.hpp"
#include "source/limits.hpp"
#include "source/parallel.hpp"

namespace gpulint::deploy {
namespace {

using kubernetes::fold_key;
using kubernetes::settle_live_object;
using yaml::Node;

void add_object(Node root, const ReadOptions& options, Manifest& manifest) {
  if (!root.is_map()) return;
  Object object = make_object(std::move(root));
  if (settle_live_object(object, options.all_pods)) manifest.objects.push_back(std::move(object));
}

/// The items of a `PodList` may leave out their kind.
Node as_list_item(const Node& item, std::string_view list_kind, const Node& api_version) {
  if (item["kind"] || !item.is_map() || !list_kind.ends_with("List")) return item;
  const Span span = item.span();
  return item.with("kind", Node::scalar(std::string(list_kind.substr(0, list_kind.size() - 4)), span))
      .with("apiVersion", Node::scalar(api_version.text_or("v1"), span));
}

/// A large List is parsed a batch at a time, and its Pods are folded as they come.
void read_items(const yaml::Piece& list, const std::vector<yaml::Piece>& items, const ReadOptions& options,
                Manifest& manifest) {
  constexpr size_t batch_size = 1024;
  const Excerpt excerpt(*manifest.file);
  const std::string_view head = list.text.substr(0, static_cast<size_t>(items[0].text.data() - list.text.data()));
  const std::string_view tail =
      list.text.substr(static_cast<size_t>(items.back().text.data() - list.text.data()) + items.back().text.size());
  const Strings words = split(after(contains(head, "kind") ? head : tail, "kind").substr(0, 80), "\": ,\n");
  std::map<std::string, size_t> folded;
  for (size_t first = 0; first < items.size(); first += batch_size) {
    std::vector<Manifest> batch(std::min(batch_size, items.size() - first));
    for_each_parallel(batch.size(), options.threads, [&](size_t i) {
      try {
        const Node root = yaml::parse(excerpt, items[first + i]).root;
        add_object(as_list_item(root.items().empty() ? root : root.items()[0], words.empty() ? "" : words[0], {}),
                   options, batch[i]);
      } catch (const InputError& error) {
        batch[i].failures.push_back({error.span, error.what()});
      }
    });
    for (Manifest& part : batch) {
      append(manifest.failures, part.failures);
      for (Object& object : part.objects) {
        const std::string key = fold_key(object);
        const auto [place, is_new] = folded.try_emplace(key, manifest.objects.size());
        if (is_new || key.empty()) {
          manifest.objects.push_back(std::move(object));
        } else if (object.name < manifest.objects[place->second].name) {
          manifest.objects[place->second] = std::move(object);
        }
      }
    }
  }
}

void read_piece(const yaml::Piece& piece, const ReadOptions& options, Manifest& manifest) {
  if (const std::vector<yaml::Piece> items = yaml::split_items(piece); !items.empty())
    return read_items(piece, items, options, manifest);
  try {
    yaml::Document document = yaml::parse(Excerpt(*manifest.file), piece);
    if (document.dropped)
      manifest.failures.push_back(
          {document.dropped,
           "the document ends before this line, and Kubernetes drops the rest without a word; check the indentation"});
    const Node& root = document.root;
    if (root.is_list() && any_of(root.items(), [](const Node& item) { return item["apiVersion"] && item["kind"]; }) &&
        manifest.named) {
      manifest.failures.push_back(
          {root.span(), "Kubernetes refuses a bare list of objects; separate them with `---`, or use `kind: List`"});
    }
    if (!root["kind"] || !root["items"].is_list()) return add_object(std::move(document.root), options, manifest);
    for (const Node& item : root["items"].items())
      add_object(as_list_item(item, root["kind"].text(), root["apiVersion"]), options, manifest);
  } catch (const InputError& error) {
    manifest.failures.push_back({error.span, error.what()});
  }
}

bool states_key(std::string_view text, std::string_view key) {
  return any_of(lines_of(text.substr(0, size_t{1} << 20U)),
                [&](std::string_view line) {
                  return line.starts_with(key) && trim(line.substr(key.size())).starts_with(':');
                }) ||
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
  if (!contains(failures[0].message, "limit") && has_template_syntax(file->text)) {
    if (is_manifest || is_named || mentions_gpus(file->text))
      diagnostics.skip(failures[0].span, "this is a template; render it, and check the result");
    return;
  }
  for (const Failure& failure : failures) {
    if (is_named || is_manifest) {
      diagnostics.problem(failure.span, failure.message);
    } else if (contains(file->text, "nvidia.com/")) {
      diagnostics.skip(failure.span, "this names GPUs, but is not valid YAML: " + failure.message);
    }
  }
}

Manifest read_manifest(const SourceFile& file, bool named, const ReadOptions& options) {
  Manifest manifest{&file, named};
  for (const yaml::Piece& piece : yaml::split_documents(file.text)) {
    // Anything this large is a List, or is refused, and looking through it first would only cost seconds.
    const bool is_huge = piece.text.size() > 8 * limits::document_bytes;
    const std::string_view kind = is_huge ? std::string_view() : kind_in(piece);
    if (is_huge || (named && !is_inert_kind(kind)) || can_matter(piece, kind, options.screen)) {
      read_piece(piece, options, manifest);
    } else {
      manifest.unparsed.push_back({piece, kind});
    }
  }
  return manifest;
}

Manifests::Manifests(Workspace& workspace, std::vector<Manifest> found, ReadOptions options)
    : workspace_(workspace), options_(options) {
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

const Object* Manifests::find(const std::string& kind, const std::string& name, const std::string& path) {
  const auto [known, is_new] = sources_.try_emplace({kind, name});
  for (auto each = by_path_.begin(); is_new && each != by_path_.end(); ++each) {
    Manifest& manifest = each->second;
    if (any_of(manifest.unparsed,
               [&](const auto& document) { return document.kind == kind && contains(document.piece.text, name); }))
      parse_deferred(manifest, {kind});
    for (const Object& object : manifest.objects) {
      if (object.kind == kind && object.name == name) known->second.push_back(object);
    }
  }
  const auto nearest = std::max_element(
      known->second.begin(), known->second.end(),
      [&](const Object& a, const Object& b) { return shared_depth(a.path(), path) < shared_depth(b.path(), path); });
  return nearest == known->second.end() ? nullptr : &*nearest;
}

size_t shared_depth(std::string_view left, std::string_view right) {
  const auto differs = std::mismatch(left.begin(), left.end(), right.begin(), right.end()).first;
  return static_cast<size_t>(std::count(left.begin(), differs, '/'));
}

}  // namespace gpulint::deploy
