#include "terraform/document_sources.hpp"

#include <map>

#include "hcl/functions/function.hpp"
#include "source/format.hpp"
#include "terraform/arguments.hpp"
#include "terraform/blocks.hpp"

namespace gpulint::terraform {
namespace {

using hcl::Value;

/// A vendor's whole installation can be larger, and would use up the steps of the block that applies it.
constexpr size_t most_document_bytes = 500'000;

/// The provider's variables are all strings. No finding may quote a secret.
Value template_variables(const Value& arguments) {
  const Value plain = arguments["vars"];
  const Value secret = arguments["sensitive_vars"];
  if (plain.is_unknown()) return hcl::unknown_like(plain);
  std::vector<hcl::Entry> entries;
  for (const hcl::Entry& each : plain.entries()) {
    entries.push_back({each.key, hcl::to_primitive(each.value, hcl::Type::string, each.span)});
  }
  for (const hcl::Entry& each : secret.entries()) {
    entries.push_back({each.key, Value::unknown("it is sensitive", each.span)});
  }
  return Value::map(std::move(entries), arguments.span());
}

/// The text of each file that the `pattern` names, filled in.
hcl::Values matched_texts(const Value& arguments, hcl::Evaluator& evaluator) {
  const Value pattern = arguments["pattern"];
  if (pattern.is_unknown()) return {hcl::unknown_like(pattern)};
  const Span span = arguments.span();
  const std::string& glob = pattern.text();
  const std::string folder = glob.substr(0, glob.rfind('/', glob.find_first_of("*?[")) + 1);
  const Value names = hcl::call_function(
      "fileset",
      {evaluator, span, {Value::string(folder + ".", span), Value::string(glob.substr(folder.size()), span)}});
  if (names.is_unknown()) return {names};
  const bool is_template = flag_of(arguments["disable_template"]) != true;
  hcl::Values texts;
  for (const Value& name : names.items()) {
    hcl::Call call{evaluator, span, {Value::string(folder + name.text(), span)}};
    if (is_template) call.arguments.push_back(template_variables(arguments));
    texts.push_back(hcl::call_function(is_template ? "templatefile" : "file", call));
  }
  return texts;
}

/// As the provider's keys are written, such as `/api/v1/namespaces/a/pods/b`.
std::string api_path(const Value& manifest) {
  const std::string version = known_text(manifest["apiVersion"]);
  const std::string name_space = known_text(manifest["metadata"]["namespace"]);
  const std::string kind = lower(known_text(manifest["kind"]));
  std::string path = (version == "v1" ? "/api/" : "/apis/") + version;
  if (!name_space.empty()) path += "/namespaces/" + name_space;
  const std::string plural = kind + (kind.ends_with('s') ? "es" : "s");
  return format("{}/{}/{}", path, plural, known_text(manifest["metadata"]["name"]));
}

Value split_into_documents(const hcl::Values& texts, Span span, hcl::Evaluator& evaluator) {
  hcl::Values documents;
  std::map<std::string, hcl::Entry> by_path;
  size_t bytes = 0;
  for (const Value& text : texts) {
    bytes += text.text().size();
    if (bytes > most_document_bytes) {
      return Value::unknown("gpulint does not split more than 500 kB of manifests", span);
    }
    const Value decoded = hcl::call_function("provider::kubernetes::manifest_decode_multi", {evaluator, span, {text}});
    if (decoded.is_unknown()) return hcl::unknown_like(decoded);
    for (const Value& manifest : decoded.items()) {
      if (manifest.is_null()) continue;
      const Span place = manifest.span().otherwise(span);
      documents.push_back(hcl::call_function("yamlencode", {evaluator, place, {manifest}}));
      // Two names that are unknown must not pass for one.
      std::string key = api_path(manifest);
      if (by_path.contains(key)) key += format("#{}", documents.size());
      by_path.emplace(key, hcl::Entry{key, documents.back(), place});
    }
  }
  std::vector<hcl::Entry> manifests;
  manifests.reserve(by_path.size());
  for (auto& [key, entry] : by_path) manifests.push_back(std::move(entry));
  return Value::map(
      {{"documents", Value::list(std::move(documents), span)}, {"manifests", Value::map(std::move(manifests), span)}},
      span);
}

}  // namespace

bool is_document_source(const hcl::Block& block) {
  return block.type == "data" && is_one_of(block.labels[0], {"kubectl_file_documents", "kubectl_path_documents"});
}

Value document_source(const hcl::Block& block, const hcl::Scope& scope, hcl::Evaluator& evaluator) {
  const Value arguments = block_value(block, scope, evaluator);
  try {
    if (block.find("pattern") == nullptr) return split_into_documents({arguments["content"]}, block.span, evaluator);
    return split_into_documents(matched_texts(arguments, evaluator), block.span, evaluator);
  } catch (const hcl::Failure& failure) {
    return hcl::unknown_after(failure);
  }
}

}  // namespace gpulint::terraform
