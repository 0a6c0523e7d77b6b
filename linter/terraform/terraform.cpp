#include "terraform/terraform.hpp"

#include "terraform/blocks.hpp"
#include "terraform/instance.hpp"
#include "terraform/module_files.hpp"
#include "terraform/plan.hpp"

namespace gpulint::terraform {
namespace {

/// For all environments together, with one more for each byte of their files.
constexpr size_t most_steps_in_all = 6'000'000;
constexpr const char* too_many_steps_in_all = "this exceeds the limit of 6,000,000 steps for all of Terraform";

size_t count_nodes(const yaml::Node& node) {
  size_t count = 1;
  for (const yaml::Node& child : node.children()) count += count_nodes(child);
  return count;
}

/// The blocks that a reader takes, or those that are only searched for signs.
enum class Pass : uint8_t { read_blocks, other_blocks };

/// `callee` is the local module that the block calls, or null.
bool belongs_to_pass(const hcl::Block& block, const Module* callee, Pass pass) {
  if (!is_one_of(block.type, {"resource", "module"})) return false;
  if (callee != nullptr) return pass == Pass::other_blocks || callee->has_read_block;
  return is_read_block(block) == (pass == Pass::read_blocks);
}

/// Goes through the blocks of one environment, and hands each copy to its reader. A block that meets a limit costs
/// no other. It is a problem, unless nothing in the environment speaks of GPUs.
class EnvironmentReader {
 public:
  EnvironmentReader(const Environment& environment, Workspace& workspace, size_t& steps_left, Yield& yield)
      : files_(workspace, environment.root->folder),
        evaluator_(files_),
        evaluation_{environment, evaluator_},
        root_(evaluation_),
        steps_left_(steps_left),
        yield_(yield) {}

  /// Gives the files that the readers' blocks use. The other blocks come second, since a file that only they use is
  /// not read by that.
  std::set<std::string> read() {
    visit(root_, "", Pass::read_blocks);
    std::set<std::string> used = files_.opened;
    if (evaluation_.environment.has_sign()) visit(root_, "", Pass::other_blocks);
    return used;
  }

 private:
  void visit(Instance& instance, const std::string& path, Pass pass) {
    for (const auto& [address, block] : instance.module.blocks) {
      const Module* callee = instance.module.callee_of(*block);
      if (!belongs_to_pass(*block, callee, pass)) continue;
      if (steps_left_ == 0) return;
      try {
        visit_block(instance, path, address, *block, pass);
      } catch (const InputError& error) {
        refuse(error, error.span.otherwise(block->span));
      }
      steps_left_ -= std::min({steps_left_, evaluator_.take_spent() + 1, hcl::most_steps});
      if (steps_left_ == 0 && callee == nullptr) {
        yield_.diagnostics.problem(Unread::limit, block->span, too_many_steps_in_all);
      }
    }
  }

  void refuse(const InputError& error, Span place) {
    if (error.code == Unread::limit && !evaluation_.environment.has_sign()) {
      yield_.diagnostics.skip_unseen(error.code, place, error.what());
    } else {
      yield_.diagnostics.problem(error.code, place, error.what());
    }
  }

  void visit_block(Instance& instance, const std::string& path, const std::string& address, const hcl::Block& block,
                   Pass pass) {
    const std::vector<Copy>& copies = instance.copies_of(block);
    for (size_t index = 0; index < copies.size(); ++index) {
      const Copy& copy = copies[index];
      if (copy.callee) {
        visit(*copy.callee, format("{}{}[{}].", path, address, index), pass);
        continue;
      }
      const bool has_key = copy.key.is(hcl::Type::string);
      const Resource resource{.type = type_of(block),
                              .name = has_key ? copy.key.text() : block.labels.back(),
                              .address = address,
                              .module = path,
                              .span = copy.place.otherwise(block.span),
                              .values = block_value(block, copy.scope, evaluator_),
                              .doubt = copy.doubt,
                              .block = &block,
                              .folder = evaluation_.environment.root->folder};
      // Its objects repeat what values share, and parsing their documents is slow.
      evaluator_.spend(resource.values.weight() * (pass == Pass::read_blocks ? 4 : 1), block.span);
      const size_t earlier = yield_.made.size();
      read_resource(resource, yield_);
      // Aliases can make a short document large.
      for (const Yield::Made& made : std::span(yield_.made).subspan(earlier)) {
        const Object& object = made.object;
        evaluator_.spend(count_nodes(object.release ? object.release->values : object.root), block.span);
      }
    }
  }

  ModuleFiles files_;
  hcl::Evaluator evaluator_;
  Evaluation evaluation_;
  Instance root_;
  size_t& steps_left_;
  Yield& yield_;
};

/// The length of the whole modules with which two addresses, such as `module.a[0].module.b[1].`, both start.
size_t shared_start(std::string_view left, std::string_view right) {
  const auto length = static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  const size_t last_module = left.substr(0, length).rfind("].");
  return last_module == std::string::npos ? 0 : last_module + 1;
}

/// The clusters of an object that names none: those that are named nearest to it in the tree of modules.
Strings clusters_near(const std::string& module, const std::set<std::pair<std::string, std::string>>& named) {
  Strings names;
  size_t best = 0;
  for (const auto& [other, name] : named) {
    const size_t shared = shared_start(module, other);
    if (shared > best) names.clear();
    best = std::max(best, shared);
    if (shared == best) names.push_back(name);
  }
  sort_unique(names);
  return names.empty() ? Strings{""} : names;
}

/// Gives each object the destination of its target, and adds it to the manifest of the environment's file.
void deliver(Yield& yield, const SourceFile& file, const std::string& declared, Reading& reading,
             std::map<std::string, deploy::Manifest>& manifests) {
  std::map<std::string, std::string> destinations;
  for (Yield::Made& made : yield.made) {
    Strings names{made.cluster};
    if (!declared.empty()) {
      names = {declared};
    } else if (made.cluster.empty()) {
      names = clusters_near(made.module, yield.clusters);
    }
    for (const std::string& name : names) {
      const auto [place, is_new] = destinations.try_emplace(name, format("<terraform {}>", reading.targets.size()));
      if (is_new) reading.targets.emplace(place->second, Target{file.path, name});
      made.object.destination = place->second;
      deploy::Manifest& manifest = manifests.try_emplace(file.path, deploy::Manifest{&file}).first->second;
      manifest.objects.push_back(made.object);
    }
  }
}

/// The object of the modules that a plan's object stands for: the only one of its id whose cluster has the same name
/// or, failing that, the only one whose cluster may have. Null if there is none.
Object* written_twin(const Yield::Made& planned, const Reading& reading,
                     std::map<std::string, deploy::Manifest>& written) {
  std::vector<Object*> alike;
  std::vector<Object*> unnamed;
  for (auto& [path, manifest] : written) {
    for (Object& each : manifest.objects) {
      if (each.name != planned.object.name || each.group != planned.object.group) continue;
      if (each.id() != planned.object.id()) continue;
      const std::string& cluster = reading.targets.at(each.destination).name;
      if (cluster == planned.cluster) alike.push_back(&each);
      if (cluster.empty() || planned.cluster.empty()) unnamed.push_back(&each);
    }
  }
  if (alike.empty()) alike = unnamed;
  return alike.size() == 1 ? alike[0] : nullptr;
}

/// What a plan shares with the modules beside it counts once. A plan that only lies in the repository may be stale, so
/// it wins only if it is named.
void merge_with_written(const Plan& plan, Yield& yield, const Reading& reading,
                        std::map<std::string, deploy::Manifest>& written) {
  std::vector<Yield::Made> rest;
  for (Yield::Made& each : yield.made) {
    const Strings near = clusters_near(each.module, yield.clusters);
    if (each.cluster.empty() && near.size() == 1) each.cluster = near[0];
    Object* twin = written_twin(each, reading, written);
    if (twin == nullptr) {
      rest.push_back(std::move(each));
    } else if (plan.is_named) {
      each.object.destination = twin->destination;
      *twin = std::move(each.object);
    }
  }
  yield.made = std::move(rest);
}

}  // namespace

bool is_configuration_name(std::string_view path) {
  return path.ends_with(".tf") || path.ends_with(".tofu") || is_variables_name(path);
}

bool is_plan_or_state(std::string_view text) {
  return trim(text).starts_with('{') && contains(text, "\"terraform_version\"") &&
         contains_any(text, {"\"format_version\"", "\"lineage\""});
}

Reading read(Workspace& workspace, const Policy& policy, const Input& input, unsigned threads,
             std::vector<deploy::Manifest>& manifests, Diagnostics& diagnostics) {
  Reading reading;
  std::map<std::string, deploy::Manifest> made;
  Modules modules(workspace, policy, input.paths, threads, diagnostics);
  size_t steps_left = most_steps_in_all + modules.bytes();
  for (const Environment& environment : find_environments(modules, workspace, policy, input.paths, diagnostics)) {
    if (!environment.root->has_read_block && !environment.has_sign()) continue;
    if (steps_left == 0) diagnostics.problem(Unread::limit, environment.file->path, too_many_steps_in_all);
    Yield yield{diagnostics, workspace};
    reading.used_files.merge(EnvironmentReader(environment, workspace, steps_left, yield).read());
    deliver(yield, *environment.file, environment.declared, reading, made);
  }
  std::map<std::string, deploy::Manifest> planned;
  for (const Plan& plan : input.plans) {
    Yield yield{diagnostics, workspace};
    read_plan(*plan.file, workspace, yield);
    merge_with_written(plan, yield, reading, made);
    deliver(yield, *plan.file, "", reading, planned);
    reading.used_files.insert(plan.file->path);
  }
  made.merge(planned);
  reading.used_files.merge(modules.paths());
  std::erase_if(manifests, [&](const deploy::Manifest& each) {
    const std::string& path = each.file->path;
    return made.contains(path) || (reading.used_files.contains(path) && file_name(path) != "Chart.yaml");
  });
  for (auto& [path, manifest] : made) manifests.push_back(std::move(manifest));
  return reading;
}

}  // namespace gpulint::terraform
