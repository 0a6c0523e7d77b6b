#include "engine/unread_files.hpp"

#include <set>

#include "objects/signs.hpp"
#include "policy/policy.hpp"
#include "slurm/files/sources.hpp"
#include "source/path.hpp"
#include "terraform/terraform.hpp"

namespace gpulint {
namespace {

enum class Language : uint8_t { data, definition, template_text, script };

bool is_template_suffix(std::string_view word) {
  return is_one_of(word, {"j2", "jinja", "jinja2", "tpl", "tmpl", "gotmpl", "template", "erb", "epp", "tftpl", "in",
                          "envsubst", "mustache", "hbs", "ejs"});
}

Language language_of(std::string_view path) {
  const std::string name = lower(file_name(path));
  const Strings words = split(name, ".-_");
  const std::string extension = extension_of(path);
  if (is_one_of(extension, {"tf", "tofu", "tfvars", "hcl", "jsonnet", "libsonnet", "cue", "bicep", "nix", "dhall",
                            "pkl", "k", "star", "pp"})) {
    return Language::definition;
  }
  if (!extension.empty() && !words.empty() && is_template_suffix(words.back())) return Language::template_text;
  // The jobs of a CI system name the machines that they run on, which are not the platform's.
  const bool is_pipeline = contains_any(path, {"/.github/", "/.gitlab", "/.circleci/", "/.buildkite/", "/.forgejo/"});
  const bool is_data = contains_any(name, {".yaml", ".yml", ".json"}) || extension == "ndjson" ||
                       (extension == "toml" && name != "pyproject.toml");
  return is_data && !is_pipeline ? Language::data : Language::script;
}

/// Tests and image builds.
bool deploys_nothing(std::string_view path) {
  const std::string_view name = file_name(path);
  return name.starts_with("test_") || extension_of(path) == "bats" ||
         contains_any(name,
                      {"_test.", "-test.", ".test.", ".spec.", "_spec.", "conftest.py", "Dockerfile", "Containerfile"});
}

/// A schema has the key too, with a map for its value.
bool states_api_version(std::string_view text) {
  constexpr std::string_view key = "\"apiVersion\"";
  for (size_t at = search(text, key); at != std::string::npos; at = search(text, key, at + 1)) {
    const size_t value = text.find_first_not_of(": \t\n", at + key.size());
    if (value != std::string::npos && text[value] == '"') return true;
  }
  return text.starts_with("apiVersion:") || contains(text, "\napiVersion:");
}

/// gpulint's own policies and reports, dashboards and schemas all speak of GPUs, and deploy nothing.
bool only_describes(std::string_view path, std::string_view text) {
  const bool is_json = trim(text).starts_with('{') || trim(text).starts_with('[');
  if (is_json && contains(text, "\"datasource\"") && !contains(text, "\"containers\"")) return true;
  if (states_api_version(text)) return false;
  return (language_of(path) == Language::data && contains(file_name(path), "gpulint")) ||
         (is_json && contains_any(text, {"\"tool_version\"", "\"fingerprint\"", "json-schema.org", "sarif-"}));
}

bool has_placing_key(std::string_view text) {
  for (size_t colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    const size_t end = colon > 0 && text[colon - 1] == '"' ? colon - 1 : colon;
    size_t start = end;
    while (start > 0 && is_word(text[start - 1])) --start;
    if (is_placing_key(text.substr(start, end - start))) return true;
  }
  return false;
}

/// What is a sign only in its setting: any word of GPUs in a manifest, and a number of them where things are placed.
std::optional<std::string_view> faint_sign(std::string_view text, Language language) {
  if (contains(text, "apiVersion") && contains(text, "kind")) return find_sign(text, {Sign::gpu_count, Sign::gpu_word});
  const std::optional<std::string_view> count = find_sign(text, {Sign::gpu_count});
  return count && (language == Language::definition || has_placing_key(text)) ? count : std::nullopt;
}

}  // namespace

std::string extension_of(std::string_view path) {
  return contains(file_name(path), ".") ? lower(after_last(path, '.')) : "";
}

bool is_never_input(std::string_view path) {
  static const std::set<std::string, std::less<>> extensions{
      "md",  "mdx", "rst",  "adoc", "html", "shtml", "htm",   "css",  "svg",   "png", "jpg", "jpeg", "gif",   "ico",
      "pdf", "zip", "gz",   "tgz",  "xz",   "tar",   "rs",    "c",    "h",     "cc",  "cpp", "hpp",  "cu",    "jsx",
      "tsx", "sum", "mod",  "so",   "o",    "a",     "ipynb", "lock", "bin",   "csv", "tsv", "xml",  "proto", "patch",
      "log", "out", "diff", "woff", "ttf",  "woff2", "webp",  "mmd",  "sarif", "pyc", "1",   "5",    "8",     "drawio"};
  return extensions.contains(extension_of(path));
}

bool is_program_source(std::string_view path) {
  return is_one_of(extension_of(path), {"go", "java", "js", "mjs", "ts", "cs", "kt"});
}

bool marks_infrastructure_project(std::string_view name) {
  return is_one_of(name, {"Pulumi.yaml", "Pulumi.yml", "cdk.json", "cdk8s.yaml", "cdktf.json"});
}

/// A script or a stray note names GPU models for many reasons, so there it takes a setting, a machine or a kind.
std::optional<std::string_view> sign_in_file(std::string_view path, std::string_view text) {
  const bool is_script = language_of(path) == Language::script;
  const bool is_pipeline = is_script && is_one_of(extension_of(path), {"yaml", "yml"});
  std::optional<std::string_view> sign;
  if (is_pipeline) {
    sign = find_sign(text, {Sign::gpu_setting, Sign::platform_kind});
  } else if (is_script) {
    sign = find_sign(text, {Sign::gpu_setting, Sign::gpu_machine, Sign::slurm_setting, Sign::platform_kind});
  } else {
    sign = find_sign(text,
                     {Sign::gpu_setting, Sign::gpu_machine, Sign::gpu_model, Sign::slurm_setting, Sign::platform_kind});
  }
  // Other formats have a `kind` too.
  if (sign && sign->starts_with("kind") && !contains_any(text, {"apiVersion", "api_version"})) {
    sign = find_sign(text, {Sign::gpu_setting, Sign::gpu_machine, Sign::slurm_setting});
  }
  if (!sign && !is_script) sign = faint_sign(text, language_of(path));
  if (!sign || (is_script && !is_pipeline && deploys_nothing(path)) || only_describes(path, text)) return std::nullopt;
  return sign;
}

void list_if_it_bears(const SourceFile& file, bool is_hidden, Diagnostics& diagnostics) {
  const std::optional<std::string_view> sign = sign_in_file(file.path, file.text);
  if (!sign) return;
  const auto skip = [&](Unread code, const char* message) {
    diagnostics.skip_file(code, Excerpt(file).span(*sign), message);
  };
  const Language language = language_of(file.path);
  const bool is_slurms = find_sign(*sign, {Sign::slurm_setting}).has_value();
  const bool has_reader = language == Language::data || terraform::is_configuration_name(file.path) ||
                          slurm::role_by_name(file_name(file.path)) != slurm::Role::none;
  if (is_hidden && has_reader) {
    skip(Unread::unattached,
         "this is hidden, and nothing in the input deploys it; name it to have it checked, or `exclude` it");
  } else if (language == Language::template_text) {
    skip(Unread::unfilled_template, "this is a template; render it, and check the result");
  } else if (is_slurms) {
    skip(Unread::unsupported, unread_slurm_form);
  } else if (language == Language::definition) {
    skip(Unread::unsupported,
         "this describes GPUs or the platform in a language that gpulint does not read; state its node pools under "
         "`pools` in .gpulint.yaml, and pipe in its manifests");
  } else if (language == Language::data) {
    skip(Unread::unsupported, unread_gpu_form);
  } else {
    skip(Unread::unsupported, "this script or text names GPUs or the platform, and is not read; check what it applies");
  }
}

}  // namespace gpulint
