// The editor. It makes each kind of edit at a few places of the input, read as each kind of file.
#include "edit/bytes.hpp"
#include "edit/diff.hpp"
#include "edit/editor.hpp"
#include "targets.hpp"

namespace gpulint::fuzz {
namespace {

std::vector<Edit> edits_at(Span start) {
  using Action = Edit::Action;
  const std::string_view rest = std::string_view(start.file->text).substr(start.begin);
  const std::string key = replace_all(rest.substr(0, rest.find_first_of(": \n")), "\"", "");
  return {{Action::merge, start, {step_up, "labels"}, "{a: {b: [c, {d: true}]}}"},
          {Action::merge, start, {}, "[x]"},
          {Action::merge, start, {}, "x"},
          {Action::rename, start, {}, "a/b", key},
          {Action::remove, start},
          {Action::remove, start, {step_up}},
          {Action::move, start, {step_up, step_up, "labels"}},
          {Action::replace, start, {}, "new", start.file->text.substr(start.begin, 1)},
          {Action::remove_comment, start},
          {Action::set_setting, start, {"Key"}, "value"},
          {Action::set_on_line, start, {"Key"}, "value"}};
}

void try_edit(const SourceFile& file, edit::Editor& editor, const Edit& edit) {
  edit::Splices splices;
  try {
    splices = editor.change_for(edit).splices;
  } catch (const edit::Refusal& refusal) {
    return require(*refusal.what() != '\0', "a refusal gives its cause");
  }
  size_t reached = 0;
  for (const edit::Splice& each : splices) {
    require(reached <= each.begin && each.begin <= each.end && each.end <= file.text.size(), "splices are in order");
    reached = each.end;
  }
  const std::string after = edit::spliced(file.text, splices);
  const std::string saved = edit::spliced_bytes(replace_all(file.text, "\n", "\r\n"), splices);
  require(replace_all(saved, "\r\n", "\n") == after, "the line ends make no difference");
  require(edit::unified_diff("a", file.text, after).empty() == (after == file.text), "a patch shows any change");
}

}  // namespace

void editor(const SourceFile& file) {
  constexpr size_t places = 4;
  // Decoding it again would change it.
  if (file.text.empty() || SourceFile("", file.text).text != file.text || has(file.text, '\0')) return;
  for (const char* name : {"/a.yaml", "/a.tf", "/slurm.conf"}) {
    const SourceFile named(name, file.text);
    edit::Editor each_editor(named);
    for (size_t i = 0; i < places; ++i) {
      const size_t line = edit::line_start(named.text, named.text.size() * i / places);
      const size_t start = std::min(named.text.find_first_not_of(" -{#\n", line), named.text.size() - 1);
      if (!is_word(named.text[start]) && named.text[start] != '"') continue;
      for (const Edit& edit : edits_at(Excerpt(named).span(start, start + 1))) try_edit(named, each_editor, edit);
    }
  }
}

}  // namespace gpulint::fuzz
