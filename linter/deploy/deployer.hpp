// Follows Flux, Argo CD and their like from the objects that point at folders and charts to what they would deploy.
#pragma once

#include "deploy/argo/known_clusters.hpp"
#include "deploy/deployed_objects.hpp"
#include "deploy/globs.hpp"
#include "deploy/kustomize/kustomize.hpp"
#include "deploy/kustomize/substitute.hpp"
#include "deploy/kustomize/transform.hpp"
#include "deploy/renderer.hpp"

namespace gpulint::deploy {

/// Whether the object deploys others.
bool is_deployer(const Object& object);

/// What all the deployers of one reading draw on.
struct Sources {
  Workspace& workspace;
  Manifests& manifests;
  const Policy& policy;
  Renderer& renderer;
  FileFinder finder{workspace};
  /// Those whose Secrets are written in a file. They are looked for when Argo CD first needs them.
  std::optional<std::vector<KnownCluster>> clusters{};
};

/// Why a chart is installed. One that the policy lists is always rendered; one that nothing installs may lack values.
enum class Install : uint8_t { declared, deployed, by_default };

class Deployer {
 public:
  Deployer(Sources& sources, BuildRecord& record)
      : sources_(sources),
        workspace_(sources.workspace),
        manifests_(sources.manifests),
        policy_(sources.policy),
        record_(record),
        kustomize_(workspace_, manifests_, policy_, record) {}

  /// A kustomization's objects; with --render, the real kustomize's where ours falls short.
  std::vector<Object> build(const std::string& folder, const yaml::Node& overrides = {},
                            const FolderFilter& filter = {});
  /// A chart in the repository: rendered if it may be and can bear on the answer, and otherwise one object that holds
  /// its values.
  std::vector<Object> install(const std::string& folder, Object release, Install reason = Install::deployed);
  bool is_chart_folder(const std::string& folder) const;
  /// Adds everything that the objects deploy, at any depth, and gives each release its values.
  void follow(std::vector<Object>& objects);
  /// The first document of a values file; missing, with a diagnostic, if it cannot be read.
  /// A fault in it is a problem if the file can bear on the answer, or `is_needed`.
  yaml::Node read_values(const std::string& path, Span reference, bool is_needed = false);
  /// Null, with a diagnostic, if it cannot be read. Without a `reference`, a file that is not there goes unmentioned.
  const SourceFile* open(const std::string& path, Span reference);
  /// A file's text as one value, as `--set-file` takes it; unknown if it cannot be read.
  yaml::Node file_as_value(const std::string& path, Span reference);

 private:
  /// The most that a file's name or text has to do with the answer.
  enum class Concern : uint8_t { none, platform, gpus };
  Concern concern_of(const std::string& path) const;
  /// Kustomize fails as a whole, so any fault in a build that concerns GPUs is a problem. If it holds only kinds of the
  /// platform, a patch that says nothing of them is skipped; and if it holds neither, every fault is.
  void weigh(BuildRecord& build) const;
  Strings possible_roots(const Object& from) const;
  std::string local_folder(const Object& from, const yaml::Node& path);
  const Object* source_object(const std::string& kind, const std::string& name, const Object& from,
                              DeployedObjects& deployed);
  std::vector<Object> deployed_by(const Object& deployer, DeployedObjects& deployed);
  void resolve_releases(std::vector<Object>& objects);
  std::vector<Object> k3s_chart(const Object& object);
  yaml::Node embedded_values(const yaml::Node& text);

  // flux.cpp
  Variables variables_of(const Object& kustomization, DeployedObjects& deployed);
  yaml::Node flux_overrides(const Object& object, const std::string& folder);
  yaml::Node flux_chart_files(const Object& object);
  yaml::Node flux_values(const Object& object, DeployedObjects& deployed);
  std::vector<Object> flux_kustomization(const Object& object, DeployedObjects& deployed);
  std::vector<Object> flux_release(const Object& object, DeployedObjects& deployed);

  // argo/application.cpp
  const std::vector<KnownCluster>& known_clusters();
  std::string argo_destination(const Object& application);
  std::vector<Object> argo_application(const Object& object);
  /// `chart_folder` is empty for a chart that is not in the repository.
  Strings argo_value_files(const Object& object, const yaml::Node& file, const std::string& chart_folder);
  yaml::Node argo_values(const Object& object, const yaml::Node& helm, const std::string& chart_folder);
  std::vector<Object> argo_source(const Object& object, const yaml::Node& source);

  // cluster_management.cpp
  std::vector<Object> managed_policy(const Object& object);

  // render.cpp
  std::optional<std::vector<Object>> render_kustomization(const std::string& folder);
  bool has_dependencies(const std::string& folder, const yaml::Node& description);
  std::optional<std::vector<Object>> render_chart(const std::string& folder, const Object& release, Install reason);
  std::optional<std::vector<Object>> read_rendered(const ProcessResult& result, const std::string& folder,
                                                   const std::string& anchor, std::vector<ChartValue> values = {});

  Sources& sources_;
  Workspace& workspace_;
  Manifests& manifests_;
  const Policy& policy_;
  BuildRecord& record_;
  Kustomize kustomize_;
  /// The written ones, and those whose Secrets this build makes.
  std::optional<std::vector<KnownCluster>> clusters_;
  std::vector<Object> made_secrets_;
};

/// Of the copies of one written object that go to one place, keeps the last, which has met the most overrides.
void drop_earlier_copies(std::vector<Object>& objects);

/// `chart` is a name, a path or an address. That of a packed chart also gives the version.
Release release_of(const yaml::Node& chart, const yaml::Node& version, const yaml::Node& values);

/// `object` as a release of this chart, with nothing of its own tree left to be taken for a pod.
Object as_release(Object object, Release release, const yaml::Node& name_space);

/// `values` with `--set path=value` applied; a dot in a key is written `\.`.
yaml::Node with_parameter(const yaml::Node& values, std::string_view path, const yaml::Node& value);

}  // namespace gpulint::deploy
