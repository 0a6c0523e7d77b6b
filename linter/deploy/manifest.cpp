#include "deploy/manifest.hpp"

#include "deploy/dumps.hpp"
#include "deploy/streams.hpp"
#include "objects/signs.hpp"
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

constexpr const char* stray_line = "this line is no part of a List; did an error or a warning get into the dump?";

/// kubectl writes `kind: List` last, so a List with no kind was cut short.
void require_whole_list(const Node& list, Span end, Manifest& manifest) {
  if (!list["kind"]) {
    manifest.failures.emplace_back(Unread::syntax, end,
                                   "this List has no `kind`, which comes last, so it was cut short");
    return;
  }
  if (!list["kind"].text().ends_with("List")) return;
  for (const Node& entry : list.entries()) {
    if (!yaml::is_list_key(entry.key())) manifest.failures.emplace_back(Unread::syntax, entry.key_span(), stray_line);
  }
}

Span end_of(const yaml::Piece& piece, const Manifest& manifest) {
  const std::string_view text = trim(piece.text);
  return Excerpt(*manifest.file).span(text.substr(text.size() - std::min<size_t>(text.size(), 1)));
}

/// A large List with its items left out: what stands before and after them, parsed as one document. If that fails, the
/// items that state their own kind can still be read.
Node list_without_items(const yaml::Piece& list, const std::vector<yaml::Piece>& items, Manifest& manifest) {
  const Excerpt whole(*manifest.file);
  const std::string_view head = list.text.substr(0, whole.offset(items.front().text) - whole.offset(list.text));
  const size_t tail_start = whole.offset(items.back().text) + items.back().text.size();
  const std::string text = std::string(head).append(list.text.substr(tail_start - whole.offset(list.text)));
  const auto offset = [](size_t number) { return static_cast<uint32_t>(number); };
  const Excerpt joined(text, manifest.file,
                       {{0, offset(whole.offset(head))}, {offset(head.size()), offset(tail_start)}});
  try {
    const yaml::Document document = yaml::parse(joined, {.text = text, .json = list.json});
    if (document.dropped) throw InputError(Unread::syntax, document.dropped, stray_line);
    if (!document.root["items"].children().empty() || document.root["items"].is_scalar()) {
      throw InputError(Unread::syntax, document.root["items"].key_span(), "`items` is given twice");
    }
    require_whole_list(document.root, end_of(list, manifest), manifest);
    return document.root;
  } catch (const InputError& error) {
    manifest.failures.push_back(error);
    return {};
  }
}

Node parse_item(const Excerpt& excerpt, const yaml::Piece& item) {
  const std::string_view text = trim(item.text);
  if (!item.json && text != "-" && !text.starts_with("- ") && !text.starts_with("-\n")) {
    throw InputError(Unread::syntax, excerpt.span(before(text, "\n")), stray_line);
  }
  const yaml::Document document = yaml::parse(excerpt, item);
  if (document.dropped) throw InputError(Unread::syntax, document.dropped, stray_line);
  return document.root.items().empty() ? document.root : document.root.items()[0];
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
  const Node list = list_without_items(piece, items, manifest);
  ReplicaFolder folder(manifest.objects);
  for (size_t first = 0; first < items.size(); first += batch_size) {
    std::vector<Parsed> batch(std::min(batch_size, items.size() - first));
    for_each_parallel(batch.size(), threads, [&](size_t i) {
      try {
        batch[i].object = list_item(parse_item(excerpt, items[first + i]), list);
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

/// One that was cut short has no kind yet.
bool is_list_document(const Node& root) {
  if (root["kind"]) return root["items"].is_list();
  return root["items"].exists() && root["apiVersion"].text() == "v1";
}

void read_document(yaml::Document document, Span end, Manifest& manifest) {
  if (document.dropped) {
    manifest.failures.emplace_back(
        Unread::syntax, document.dropped,
        "the document ends before this line, and Kubernetes drops the rest without a word; check the indentation");
  }
  const Node& root = document.root;
  if (root.is_scalar()) manifest.has_bare_text = true;
  if (root.is_list() || (root.is_scalar() && find_any_sign(root.text()))) manifest.has_other_documents = true;
  if (manifest.named && any_of(root.items(), [](const Node& item) { return item["apiVersion"] && item["kind"]; })) {
    manifest.failures.emplace_back(
        Unread::invalid, root.span(),
        "Kubernetes refuses a bare list of objects; separate them with `---`, or use `kind: List`");
  }
  if (!is_list_document(root)) {
    if (std::optional<Object> object = object_from(std::move(document.root))) {
      manifest.objects.push_back(std::move(*object));
    }
    return;
  }
  require_whole_list(root, end, manifest);
  ReplicaFolder folder(manifest.objects);
  for (const Node& item : root["items"].items()) {
    if (std::optional<Object> object = list_item(item, root)) folder.add(std::move(*object));
  }
}

void screen_and_read(const yaml::Piece& piece, const ReadOptions& options, Manifest& manifest) {
  // Anything this large is a List, or is refused, and looking through it first would only cost seconds.
  const bool is_huge = piece.text.size() > 8 * limits::document_bytes;
  const StatedKind stated = is_huge ? StatedKind() : kind_in(piece);
  const bool is_asked_for = manifest.named && !is_inert_kind(stated.kind);
  const bool is_needed =
      is_huge ? !piece.json || contains(piece.text, "\"apiVersion\"") : can_matter(piece, stated, options.declared);
  if (!options.screens || is_asked_for || is_needed) {
    read_piece(piece, options, manifest);
  } else {
    manifest.unparsed.push_back({piece, stated.kind});
  }
}

/// Leaves the pieces that are manifests. A file that a walk finds may be applied as it stands, so an object must not
/// hide in what looks like helm's talk.
void pass_over_helm_talk(std::vector<yaml::Piece>& pieces, Manifest& manifest) {
  const Excerpt whole(*manifest.file);
  const std::string_view text = manifest.file->text;
  if (!contains(text, "\n# Source: ")) return;
  for (const std::string_view talk : drop_helm_chatter(text, pieces)) {
    if (!manifest.named && contains(talk, "apiVersion") && find_any_sign(talk)) {
      manifest.failures.emplace_back(Unread::syntax, whole.span(before(talk, "\n")),
                                     "this looks like helm's header or notes, and holds an object that is not read");
    }
  }
  if (const std::string_view error = helm_error_in(text); !error.empty()) {
    manifest.failures.emplace_back(Unread::syntax, whole.span(error), "helm failed here, so its output is not whole");
  }
}

}  // namespace

void read_piece(const yaml::Piece& piece, const ReadOptions& options, Manifest& manifest) {
  if (const std::vector<yaml::Piece> items = yaml::split_items(piece); !items.empty()) {
    read_large_list(piece, items, options.threads, manifest);
    return;
  }
  try {
    read_document(yaml::parse(Excerpt(*manifest.file), piece), end_of(piece, manifest), manifest);
  } catch (const InputError& error) {
    manifest.failures.push_back(error);
  }
}

Manifest read_manifest(const SourceFile& file, bool named, const ReadOptions& options) {
  Manifest manifest{&file, named};
  if (is_start_of_list(file.text)) {
    manifest.failures.emplace_back(Unread::syntax, end_of({.text = file.text}, manifest),
                                   "this starts as a dump does, and ends before any object; was it cut short?");
    return manifest;
  }
  std::vector<yaml::Piece> pieces = yaml::split_documents(file.text);
  pass_over_helm_talk(pieces, manifest);
  for (yaml::Piece& piece : pieces) {
    piece.is_only_json = piece.json && holds_list(piece.text) && contains(piece.text, "\"resourceVersion\"");
  }
  const bool is_json_array = file.path.ends_with(".json") && trim(file.text).starts_with('[');
  if (options.screens && !named && pieces.size() == 1 && (is_json_array || is_plain_data(pieces[0]))) {
    manifest.unparsed.push_back({pieces[0]});
    manifest.has_other_documents = is_json_array;
    return manifest;
  }
  for (const yaml::Piece& piece : pieces) {
    const std::vector<yaml::Piece> appended = split_appended(piece);
    if (appended.empty()) {
      screen_and_read(piece, options, manifest);
      continue;
    }
    manifest.failures.emplace_back(
        Unread::syntax, Excerpt(file).span(before(appended[1].text, "\n")),
        "another object starts here with no `---` before it, and Kubernetes would keep only the last");
    for (const yaml::Piece& each : appended) screen_and_read(each, options, manifest);
  }
  if (const std::string_view name_space = helm_header_namespace(file.text); !name_space.empty()) {
    for (Object& object : manifest.objects) {
      if (object.name_space.empty()) object.name_space = name_space;
    }
  }
  return manifest;
}

}  // namespace gpulint::deploy
