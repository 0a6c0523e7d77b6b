#include "deploy/clearance.hpp"
#include "deploy/streams.hpp"
#include "engine/baseline.hpp"
#include "engine/since/unread_changes.hpp"
#include "objects/signs.hpp"
#include "repository.hpp"
#include "source/memory_files.hpp"
#include "source/walk.hpp"

namespace gpulint::test::input_test {
namespace {

/// A checkout at /repo whose index the test writes.
struct Checkout : MemoryFiles {
  explicit Checkout(const Texts& texts) : MemoryFiles(in_memory(texts)) { files["/repo/.git"] = ""; }
  std::vector<TrackedPath> tracked(const std::string& /*root*/) const override { return index; }

  std::vector<TrackedPath> index;
};

/// What a walk finds, with a `?` after each hidden file, and then a `!` after each thing that it lists as skipped.
std::string walked(const Checkout& checkout) {
  Workspace workspace(checkout, "/repo");
  Diagnostics diagnostics;
  const WalkOptions filter{[](const std::string& path) { return contains(path, "excluded"); },
                           [](const std::string& path) { return !path.ends_with(".md"); }};
  Strings names;
  for (const InputPath& each : find_files(workspace, {"/repo"}, filter, diagnostics)) {
    names.push_back(relative_path(each.path, "/repo") + (each.hidden ? "?" : ""));
  }
  for (const Diagnostic& each : diagnostics.skipped) names.push_back(relative_path(each.path, "/repo") + "!");
  return join(names, " ");
}

std::string sign_in(std::string_view text) { return std::string(find_any_sign(text).value_or("")); }

std::string texts_of(const std::vector<yaml::Piece>& pieces) {
  Strings texts;
  for (const yaml::Piece& piece : pieces) texts.emplace_back(trim(piece.text));
  return join(texts, "|");
}

std::string without_chatter(std::string_view text) {
  std::vector<yaml::Piece> pieces = yaml::split_documents(text);
  deploy::drop_helm_chatter(text, pieces);
  return texts_of(pieces);
}

deploy::Clearance cleared(const std::string& kustomization, const Texts& more = {}) {
  // The result's spans need the workspace only when they are located, which no test does.
  Checkout checkout(more);
  checkout.files["/repo/kustomization.yaml"] = kustomization;
  Workspace workspace(checkout, "/repo");
  return deploy::clear_kustomization(workspace, "/repo");
}

Finding finding_in(const std::string& path, Extent extent = {}, Strings tenants = {"acme"}) {
  return {.rule = "rule",
          .object = "Pod/acme/chat",
          .tenants = std::move(tenants),
          .owner = "acme",
          .location = {.path = path},
          .extent = std::move(extent)};
}

std::vector<bool> accepted(std::vector<Finding> before, std::vector<Finding> now) {
  add_fingerprints(before);
  add_fingerprints(now);
  return find_accepted(baseline_of(before), now);
}

bool is_accepted(const Finding& before, const Finding& now) { return accepted({before}, {now})[0]; }

std::string unread_changes(const Texts& base, const Texts& change) {
  const Repository before(base);
  const Repository now(change);
  Strings objects;
  for (const Finding& each : find_unread_changes({before.session.workspace, before.session.model},
                                                 {now.session.workspace, now.session.model}, before.session.policy)) {
    objects.push_back(each.object);
  }
  return join(objects, " ");
}

constexpr const char* gpu_bicep = "instance_type = \"g5.xlarge\"\n";

}  // namespace

TEST_CASE("signs: resources, machines, models, counts, Slurm and the platform's kinds") {
  CHECK(sign_in("path: /limits/nvidia.com~1gpu") == "nvidia.com~1gpu");
  CHECK(sign_in("type = \"p4d.24xlarge\"") == "p4d.24xlarge");
  CHECK(sign_in("flavor: big.A100.nvme") == "A100");
  CHECK(sign_in("accelerator: T4") == "accelerator: T4");
  CHECK(sign_in("gpus: 2") == "gpus: 2");
  CHECK(sign_in("openhpc_nodegroups: []") == "openhpc_nodegroups:");
  CHECK(sign_in("{ kind: 'RoleBinding' }") == "kind: 'RoleBinding");
}

TEST_CASE("signs: look-alikes and comments are none") {
  for (const char* text : {"type: m5.xlarge", "type: gz9.xlarge", "id: 1f0c-a100-4b2e", "layer: L4", "gpus: 0",
                           "# nvidia.com/gpu", "  // nvidia.com/gpu", "cpu: 1 # nvidia.com/gpu", "kind: Service"}) {
    CHECK_MESSAGE(sign_in(text) == "", text);
  }
  CHECK(sign_in("# A100\nmodel: H100") == "H100");
  CHECK(sign_in(R"({"note": "a # b", "nvidia.com/gpu": 1})") == "nvidia.com/gpu");
}

TEST_CASE("signs: the mere name of Slurm counts only in what is meant for a cluster") {
  CHECK(find_any_sign("path: /var/log/slurm"));
  CHECK_FALSE(find_setting_sign("path: /var/log/slurm"));
}

TEST_CASE("streams: helm's talk goes, and any other text stays") {
  CHECK(without_chatter("WARNING: a: b\n---\n# Source: a\nkind: A\nWARNING: c\n") == "# Source: a\nkind: A");
  CHECK(without_chatter("NAME: a\nSTATUS: b\nMANIFEST:\n---\n# Source: a\nkind: A\nNOTES:\nx\n---\ny\n") ==
        "# Source: a\nkind: A");
  CHECK(without_chatter("---\n# Source: a\nkind: A\nNOTES:\n---\nb: c\n") == "# Source: a\nkind: A\nNOTES:|b: c");
  CHECK(without_chatter("WARNING: a\n---\nkind: A\n") == "WARNING: a|kind: A");
}

TEST_CASE("streams: a header gives its namespace only to a single release") {
  const std::string release = "NAME: a\nNAMESPACE: acme\nSTATUS: b\nMANIFEST:\n---\n# Source: a\nkind: A\n";
  CHECK(deploy::helm_header_namespace(release) == "acme");
  CHECK(deploy::helm_header_namespace(release + release).empty());
  CHECK(deploy::helm_header_namespace(replace_all(release, "acme", "default")).empty());
}

TEST_CASE("streams: appended objects part at the key that the first starts with") {
  CHECK(texts_of(deploy::split_appended({"kind: A\napiVersion: a\nkind: B\napiVersion: b\n"})) ==
        "kind: A\napiVersion: a|kind: B\napiVersion: b");
  CHECK(deploy::split_appended({"apiVersion: a\nkind: A\nspec:\n  apiVersion: b\n  kind: B\n"}).empty());
  CHECK(deploy::split_appended({"apiVersion: a\napiVersion: b\nkind: A\n"}).empty());
}

TEST_CASE("streams: plain keys are words at the margin") {
  CHECK(deploy::has_only_plain_keys("# a\n\nkind: A\nrules:\n- a\n  b\n"));
  for (const char* text : {"a: 1\n\"kind\": A", "a: 1\n<<: *b", "  a: 1\nkind: A", "a: 1\nEOF", "{kind: A}"}) {
    CHECK_MESSAGE(!deploy::has_only_plain_keys(text), text);
  }
}

TEST_CASE("clearance: a plain chart gets by, and a remote base is noted") {
  const deploy::Clearance chart = cleared("helmCharts: [{name: chat, releaseName: chat}]");
  CHECK((chart.chart && !chart.unseen));
  const deploy::Clearance remote = cleared("resources: ['https://example.com/base?ref=v1']");
  CHECK((!remote.chart && remote.unseen));
}

TEST_CASE("clearance: flags, unknown keys and ways out are refused, at any depth") {
  for (const char* text :
       {"helmCharts: [{name: a, releaseName: --debug}]", "helmCharts: [{name: a, apiVersions: [-x]}]",
        "helmCharts: [{name: ../a}]", "helmCharts: [{name: a, repo: 'file:///a'}]", "HelmCharts: []",
        "helmCharts: [{name: a, additionalValuesFiles: [../../a]}]", "helmGlobals: {configHome: a}",
        "resources: ['https://example.com/a?ref=--x']"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(cleared(text), InputError);
    CHECK_THROWS_AS(cleared("resources: [base]", {{"base/kustomization.yaml", text}}), InputError);
  }
}

TEST_CASE("ignore rules: the last and nearest decides, and a slash anchors") {
  const Checkout checkout({{".gitignore", "*.env\n!keep.env\n/top\nbuild/\n"}, {"a/.gitignore", "!own.env\n"}});
  IgnoreRules rules(checkout);
  for (const char* path : {"x.env", "b/own.env", "top", "a/build/x"}) {
    CHECK_MESSAGE(rules.cover("/repo", resolve_path("/repo", path)), path);
  }
  for (const char* path : {"a/keep.env", "a/own.env", "a/top", "build"}) {
    CHECK_MESSAGE(!rules.cover("/repo", resolve_path("/repo", path)), path);
  }
}

TEST_CASE("walk: what is ignored is found only if git tracks it") {
  Checkout checkout({{".gitignore", "out/\n"}, {"out/a", ""}, {"out/b", ""}, {".venv/c", ""}, {"excluded/d", ""}});
  CHECK(walked(checkout) == ".gitignore?");
  checkout.index = {{"/repo/out/b"}, {"/repo/.venv/c"}, {"/repo/excluded/d"}};
  CHECK(walked(checkout) == ".gitignore? .venv/c? out/b");
}

TEST_CASE("walk: a link brings its target once, and out of hiding") {
  Checkout checkout({{".k8s/a.yaml", ""}, {".k8s/b.yaml", ""}, {"notes.md", ""}});
  checkout.files["/outside.yaml"] = "";
  checkout.links = {{"/repo/a.yaml", ".k8s/a.yaml"},
                    {"/repo/again", "."},
                    {"/repo/c.yaml", "notes.md"},
                    {"/repo/loop.yaml", "loop.yaml"},
                    {"/repo/out.yaml", "../outside.yaml"}};
  CHECK(walked(checkout) == ".k8s/a.yaml .k8s/b.yaml? c.yaml notes.md loop.yaml! out.yaml!");
}

TEST_CASE("walk: what git tracks and the checkout lacks is listed at its topmost folder") {
  Checkout checkout(Texts{{"a/here", ""}});
  checkout.index = {{.path = "/repo/a/b/c/one", .is_sparse = true},
                    {.path = "/repo/a/b/two", .is_sparse = true},
                    {.path = "/repo/docs/guide.md", .is_sparse = true},
                    {.path = "/repo/deleted"},
                    {.path = "/repo/vendor", .is_submodule = true}};
  CHECK(walked(checkout) == "a/here vendor! a/b!");
}

TEST_CASE("memory files: links are followed anywhere in a path, and a loop leads nowhere") {
  Checkout checkout(Texts{{"real/file", "text"}});
  checkout.links = {{"/repo/a/folder", "../real"}, {"/repo/link", "a/folder/file"}, {"/repo/loop", "loop"}};
  CHECK(checkout.read("/repo/link", whole_file) == "text");
  CHECK(checkout.real_path("/repo/link") == "/repo/real/file");
  CHECK(checkout.list("/repo/a")[0].type == FileType::link);
  CHECK(checkout.list("/repo/a/folder")[0].name == "file");
  CHECK(checkout.type("/repo/loop") == FileType::missing);
  CHECK_THROWS_AS(checkout.read("/repo/loop", whole_file), FileError);
}

TEST_CASE("baseline: an original keeps its entry, and a file that moved takes what is left") {
  CHECK(accepted({finding_in("/prod")}, {finding_in("/dev"), finding_in("/prod")}) == std::vector{false, true});
  CHECK(accepted({finding_in("/a"), finding_in("/b")}, {finding_in("/b"), finding_in("/c")}) ==
        std::vector{true, true});
}

TEST_CASE("baseline: one more facet, a higher amount or one more tenant is worse") {
  CHECK_FALSE(is_accepted(finding_in("/a", {{"key"}}), finding_in("/a", {{"wall"}})));
  CHECK(is_accepted(finding_in("/a", {{"key", "wall"}}), finding_in("/a", {{"wall"}})));
  CHECK_FALSE(is_accepted(finding_in("/a", {.amount = 2}), finding_in("/a", {.amount = 3})));
  CHECK(is_accepted(finding_in("/a", {.amount = 2}), finding_in("/a", {.amount = 1})));
  CHECK_FALSE(is_accepted(finding_in("/a"), finding_in("/a", {}, {"acme", "globex"})));
  CHECK(is_accepted(finding_in("/a", {}, {}), finding_in("/a", {{"key"}, 3}, {"acme", "globex"})));
}

TEST_CASE("unread changes: adding, editing, copying and removing count, and moving does not") {
  const Texts base{{"a.bicep", gpu_bicep}};
  CHECK(unread_changes({}, base) == "File/a.bicep");
  CHECK(unread_changes(base, {{"a.bicep", std::string(gpu_bicep) + "taints = []\n"}}) == "File/a.bicep");
  CHECK(unread_changes(base, {{"a.bicep", gpu_bicep}, {"0.bicep", gpu_bicep}}) == "File/0.bicep");
  CHECK(unread_changes(base, {}) == "File/a.bicep");
  CHECK(unread_changes(base, {{"b.bicep", gpu_bicep}, {"dns.bicep", "zone = 1\n"}}) == "");
}

TEST_CASE("unread changes: only the unread part of a file counts") {
  const std::string values = "replicas: 1\nhook: |\n  import os\n  limits['nvidia.com/gpu'] = 1\n";
  const Texts base{{"values.yaml", values}};
  CHECK(unread_changes(base, {{"values.yaml", replace_all(values, "replicas: 1", "replicas: 2")}}) == "");
  CHECK(unread_changes(base, {{"values.yaml", replace_all(values, "= 1", "= 2")}}) == "File/values.yaml");
}

TEST_CASE("unread changes: a new remote base counts, and a new version of one does not") {
  const auto with_bases = [](const std::string& list) { return Texts{{"kustomization.yaml", "resources:\n" + list}}; };
  const std::string first = "- https://example.com/a?ref=v1\n";
  CHECK(unread_changes(with_bases(first), with_bases("- https://example.com/a?ref=v2\n")) == "");
  CHECK(unread_changes(with_bases(first), with_bases(first + "- https://example.com/b\n")) ==
        "File/kustomization.yaml");
}

}  // namespace gpulint::test::input_test
