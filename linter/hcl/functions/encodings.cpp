// Functions that read files, and that encode or decode documents.
#include "hcl/documents.hpp"
#include "hcl/functions/function.hpp"
#include "source/format.hpp"
#include "source/glob.hpp"
#include "source/path.hpp"

namespace gpulint::hcl {
namespace {

/// Parsing is slower than the other work that a step stands for.
constexpr size_t parsed_bytes_a_step = 2;

Value encoded(const Call& call, std::string text) {
  Text made{.text = std::move(text), .source = std::make_shared<const Value>(call[0])};
  const Value* unknown = call[0].first_unknown();
  return unknown == nullptr ? Value::string(std::move(made), call.span)
                            : Value::with_holes(std::move(made), call.span, *unknown);
}

/// It is unknown, but keeps its source, so that user data can be read.
Value in_base64(const Call& call) {
  Text made{.source = std::make_shared<const Value>(call[0])};
  return Value::with_holes(std::move(made), call.span,
                           Value::unknown("gpulint does not evaluate `base64encode`", call.span));
}

Value decoded_all(const Call& call) {
  if (call[0].is_opaque()) return unknown_like(call[0]);
  if (call[0].written().source) return call.list({*call[0].written().source});
  const Value text = to_primitive(call[0], Type::string, call.span);
  if (text.is_null()) call.fail("a string is needed here");
  call.evaluator.spend(text.text().size() / parsed_bytes_a_step, call.span);
  try {
    Values documents;
    for (const yaml::Node& each : documents_in(text)) documents.push_back(from_node(each, text));
    return call.list(std::move(documents));
  } catch (const InputError& error) {
    if (text.is_unknown()) return unknown_like(text);
    if (error.code == Unread::limit) throw;
    throw Failure(error.span.otherwise(call.span), error.what());
  }
}

Value decoded(const Call& call) {
  Value all = decoded_all(call);
  if (all.is_unknown()) return all;
  if (all.items().size() > 1) call.fail("there is more than one document");
  return all.items().empty() ? Value::null(call.span) : all.items()[0];
}

/// A file that is not there may yet be written before Terraform runs.
Value unseen_file(const Call& call) {
  return Value::unknown(format("`{}` is not in the input", call.text(0)), call.span);
}

Value file_text(const Call& call) {
  const SourceFile* file = call.evaluator.files.open(call.text(0));
  if (file == nullptr) return unseen_file(call);
  refuse_long_text(file->text.size(), call.span);
  return Value::string(Text{file->text, yaml::Style::verbatim, {{0, 0}}},
                       {file, 0, static_cast<uint32_t>(file->text.size())});
}

Value filled_template(const Call& call) {
  if (call[0].is_unknown()) return unknown_like(call[0]);
  const SourceFile* file = call.evaluator.files.open(call.text(0));
  if (file == nullptr) return unseen_file(call);
  call.evaluator.spend(file->text.size() / bytes_a_step, call.span);
  Expression parsed;
  try {
    parsed = parse_template(*file);
  } catch (const InputError& error) {
    if (error.code == Unread::limit) throw;
    throw Failure(error.span, error.what());
  }
  return call.evaluator.evaluate(parsed, Scope(call[1]));
}

/// `{a,b}` in a pattern is either.
bool matches_pattern(const std::string& pattern, const std::string& path, const Call& call) {
  call.evaluator.spend(1 + pattern.size() / bytes_a_step, call.span);
  const std::string_view choices = before(after(pattern, "{"), "}");
  if (choices.empty()) return glob_match(pattern, path) || glob_match(replace_all(pattern, "**/", ""), path);
  return any_of(split(choices, ","), [&](const std::string& each) {
    return matches_pattern(format("{}{}{}", before(pattern, "{"), each, after(after(pattern, "{"), "}")), path, call);
  });
}

Value matching_files(const Call& call) {
  constexpr size_t longest_pattern = 500;
  std::string pattern = call.text(1);
  if (pattern.starts_with("./")) pattern.erase(0, 2);
  if (pattern.size() > longest_pattern || pattern.starts_with('/') || contains(pattern, "..")) {
    return Value::unknown("gpulint does not evaluate this pattern", call.span);
  }
  const std::optional<Strings> paths = call.evaluator.files.list(call.text(0));
  if (!paths) return unseen_file(call);
  Values found;
  for (const std::string& path : *paths) {
    if (matches_pattern(pattern, path, call)) found.push_back(call.string(path));
  }
  return Value::set(std::move(found), call.span);
}

/// A file is known to be absent only from a folder that is in the input.
Value file_exists(const Call& call) {
  Files& files = call.evaluator.files;
  if (files.open(call.text(0)) != nullptr) return call.boolean(true);
  return files.list(parent_path(files.absolute(call.text(0)))) ? call.boolean(false) : unseen_file(call);
}

constexpr Function encoding_table[] = {
    {"abspath", 1, 1, Needs::outermost, [](const Call& c) { return c.edited(c.evaluator.files.absolute(c.text(0))); }},
    {"base64encode", 1, 1, Needs::nothing, in_base64},
    {"file", 1, 1, Needs::outermost, file_text},
    {"fileexists", 1, 1, Needs::outermost, file_exists},
    {"fileset", 2, 2, Needs::outermost, matching_files},
    {"jsondecode", 1, 1, Needs::nothing, decoded},
    {"jsonencode", 1, 1, Needs::nothing, [](const Call& c) { return encoded(c, json_text(c[0])); }},
    {"provider::kubernetes::manifest_decode", 1, 1, Needs::nothing, decoded},
    {"provider::kubernetes::manifest_decode_multi", 1, 1, Needs::nothing, decoded_all},
    {"templatefile", 2, 2, Needs::nothing, filled_template},
    {"yamldecode", 1, 1, Needs::nothing, decoded},
    {"yamlencode", 1, 1, Needs::nothing, [](const Call& c) { return encoded(c, yaml_text(c[0])); }},
};

}  // namespace

std::span<const Function> encoding_functions() { return encoding_table; }

}  // namespace gpulint::hcl
