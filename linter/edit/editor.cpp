// Finds the part of a file that an edit is about, and hands it to the syntax that it is written in.
#include "edit/editor.hpp"

#include <map>

#include "edit/lines.hpp"
#include "edit/yaml_document.hpp"
#include "edit/yaml_extents.hpp"
#include "yaml/reader.hpp"

namespace gpulint::edit {
namespace {

using yaml::Node;

bool has_extension(std::string_view path, std::initializer_list<std::string_view> extensions) {
  return is_one_of(lower(after_last(path, '.')), extensions);
}

Change shifted_by(size_t base, Change change) {
  for (Splice& splice : change.splices) {
    splice.begin += base;
    splice.end += base;
  }
  for (size_t& place : change.places) place += base;
  for (auto& [place, key] : change.new_keys) place += base;
  return change;
}

/// The documents of YAML, and the items of large Lists, in order.
std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  for (const yaml::Piece& piece : yaml::split_documents(text)) {
    const std::vector<yaml::Piece> items = yaml::split_items(piece);
    if (items.empty()) pieces.push_back(piece.text);
    for (const yaml::Piece& item : items) pieces.push_back(item.text);
  }
  return pieces;
}

/// Whether the document would mean something else without what looks like a comment at the offset.
bool is_part_of_a_value(std::string_view document, size_t offset) {
  const std::string without = spliced(document, {removal_of_comment(document, offset)});
  try {
    return !mean_the_same(YamlDocument(document).root, YamlDocument(without).root);
  } catch (const InputError&) {
    return false;  // A chart's template is no YAML, and has comments all the same.
  }
}

/// The lines of a block scalar.
std::string_view block_text(std::string_view text, const Node& entry) {
  const size_t begin = std::min(line_end(text, entry.value_span().begin) + 1, text.size());
  return text.substr(begin, std::max(member_end(text, entry.key_span().begin), begin) - begin);
}

/// A Slurm setting's value as YAML. `yes` stays a boolean if it takes the place of one.
std::string setting_as_yaml(const std::string& value, const Node& old) {
  return value == "yes" && old.type() == yaml::Type::boolean ? "true" : json_quoted(value);
}

/// Slurm's settings in YAML are lines of a block scalar, or entries of a map.
Change change_slurm_in_yaml(const YamlDocument& document, size_t offset, const Edit& edit) {
  Lineage holder = entry_at(document.root, offset);
  if (!holder.empty() && equal_ignoring_case(holder.back()->key(), edit.route.at(0))) {
    return document.change_for({Edit::Action::merge, {}, {}, setting_as_yaml(edit.value, *holder.back())}, offset);
  }
  if (!holder.empty() && holder.back()->is_map() && edit.action == Edit::Action::set_setting) {
    return document.change_for({Edit::Action::merge, {}, edit.route, json_quoted(edit.value)}, offset);
  }
  if (holder.empty()) holder = scalar_before(document.root, offset);
  const std::string_view text = document.file.text;
  if (holder.empty() || !holder.back()->is_scalar() || text[holder.back()->value_span().begin] != '|') {
    throw Refusal(unknown_form);
  }
  const std::string_view lines = block_text(text, *holder.back());
  // An empty block does not show how far its lines are indented.
  if (trim(lines).empty()) throw Refusal(unknown_form);
  const size_t base = Excerpt(document.file).offset(lines);
  Change change = shifted_by(base, change_slurm_text(lines, offset - std::min(offset, base), edit));
  change.places.push_back(holder.back()->key_span().begin);
  return change;
}

}  // namespace

struct Editor::Parts {
  const SourceFile& file;
  bool is_hcl = has_extension(file.path, {"tf", "tfvars", "tofu", "hcl"});
  std::optional<Node> hcl{};
  std::vector<std::string_view> pieces{};
  /// By where they start.
  std::map<size_t, YamlDocument> documents{};

  size_t offset_of(std::string_view part) const { return static_cast<size_t>(part.data() - file.text.data()); }

  const Node& hcl_root() {
    if (!hcl) hcl = hcl_tree(file);
    return *hcl;
  }

  /// All the text that may be YAML around the offset: the file or, in HCL, a heredoc's lines. Empty if there is none.
  std::string_view yaml_around(size_t offset) {
    const std::string_view text = file.text;
    if (!is_hcl) return text;
    const Lineage string = scalar_before(hcl_root(), offset);
    if (string.empty() || string.back()->style() != yaml::Style::block) return {};
    const Span span = string.back()->value_span();
    const size_t begin = line_end(text, span.begin) + 1;
    const size_t end = line_start(text, span.end);
    return begin <= offset && offset < end ? text.substr(begin, end - begin) : std::string_view();
  }

  /// The text of the document or item that holds the offset; empty if none does.
  std::string_view piece_at(size_t offset) {
    if (is_hcl || pieces.empty()) pieces = pieces_of(yaml_around(offset));
    const auto piece = std::ranges::partition_point(
        pieces, [&](std::string_view each) { return offset_of(each) + each.size() <= offset; });
    return piece == pieces.end() || offset < offset_of(*piece) ? std::string_view() : *piece;
  }

  /// With the offset at which it starts.
  const std::pair<const size_t, YamlDocument>& document_at(size_t offset) {
    const std::string_view piece = piece_at(offset);
    if (piece.empty()) throw Refusal(unknown_form);
    return *documents.try_emplace(offset_of(piece), piece).first;
  }

  Change remove_comment(const Edit& edit) {
    const size_t offset = edit.start.begin;
    const std::string_view piece = has_extension(file.path, {"yaml", "yml"}) ? piece_at(offset) : "";
    if (!piece.empty() && is_part_of_a_value(piece, offset - offset_of(piece))) {
      throw Refusal("it stands inside a string, whose value would change");
    }
    return {{removal_of_comment(file.text, offset)}};
  }

  Change change_hcl(const Edit& edit) {
    const Lineage start = entry_at(hcl_root(), edit.start.begin);
    if (start.empty()) throw Refusal("an expression works the value out");
    Change change = change_tree(file, hcl_syntax, start, edit).change;
    hcl_tree(SourceFile("", spliced(file.text, change.splices)));
    return change;
  }

  Change replace_text(const Edit& edit) {
    const Splice splice = replacement_in(file.text, edit);
    if (yaml_around(splice.begin).empty()) return {{splice}};
    const auto& [base, document] = document_at(splice.begin);
    const Lineage string = scalar_before(document.root, splice.begin - base);
    if (string.empty()) return {{splice}};
    return {{splice}, {base + string.back()->key_span().begin}};
  }

  Change change_slurm(const Edit& edit) {
    if (is_hcl) throw Refusal(unknown_form);
    if (!has_extension(file.path, {"yaml", "yml", "json"})) return change_slurm_text(file.text, edit.start.begin, edit);
    const auto& [base, document] = document_at(edit.start.begin);
    return shifted_by(base, change_slurm_in_yaml(document, edit.start.begin - base, edit));
  }

  Change change_for(const Edit& edit) {
    switch (edit.action) {
      case Edit::Action::replace: return replace_text(edit);
      case Edit::Action::remove_comment: return remove_comment(edit);
      case Edit::Action::set_setting:
      case Edit::Action::set_on_line: return change_slurm(edit);
      default: break;
    }
    if (is_hcl && yaml_around(edit.start.begin).empty()) return change_hcl(edit);
    const auto& [base, document] = document_at(edit.start.begin);
    return shifted_by(base, document.change_for(edit, edit.start.begin - base));
  }
};

Editor::Editor(const SourceFile& file) : parts_(std::make_unique<Parts>(Parts{file})) {}

Editor::~Editor() = default;

Change Editor::change_for(const Edit& edit) {
  if (edit.start.begin > parts_->file.text.size()) throw Refusal(unknown_form);
  Change change;
  try {
    change = parts_->change_for(edit);
  } catch (const InputError&) {
    throw Refusal(unknown_form);
  }
  // Decoding has lost what such a byte was.
  if (any_of(change.splices, [](const Splice& each) { return contains(each.text, "\xEF\xBF\xBD"); })) {
    throw Refusal("it would move bytes that are not UTF-8");
  }
  change.places.push_back(edit.start.begin);
  sort_unique(change.places);
  return change;
}

}  // namespace gpulint::edit
