// Every reader at once: Slurm's files with their includes, manifests, kustomizations and the policy.
#include "engine/session.hpp"
#include "source/memory_files.hpp"
#include "targets.hpp"

namespace gpulint::fuzz {
namespace {

MemoryFiles unpack(std::string_view archive) {
  MemoryFiles unpacked;
  std::string* content = nullptr;
  for (const std::string_view line : lines_of(archive)) {
    if (line.size() > 6 && line.starts_with("-- ") && line.ends_with(" --")) {
      Strings steps = split(line.substr(3, line.size() - 6), "/");
      std::erase_if(steps, [](const std::string& step) { return step == "." || step == ".."; });
      content = steps.empty() ? nullptr : &unpacked.files["/repository/" + join(steps, "/")];
    } else if (content != nullptr) {
      content->append(line).append("\n");
    }
  }
  return unpacked;
}

void read_all(const MemoryFiles& files) {
  try {
    const Session session(files, {}, {.folder = "/repository", .model = {.paths = {"/repository"}, .threads = 1}});
    for (const Diagnostic& problem : session.model.diagnostics.problems) {
      require(!problem.message.empty(), "a problem gives its cause");
    }
  } catch (const InputError&) {
    require(false, "a bad input becomes a problem, and the others are still read");
  }
}

}  // namespace

void repository(const SourceFile& file) { read_all(unpack(file.text)); }

void snapshot(const SourceFile& file) {
  MemoryFiles files;
  files.files[file.text.starts_with('{') ? "/repository/shown.json" : "/repository/shown.txt"] = file.text;
  read_all(files);
}

}  // namespace gpulint::fuzz
