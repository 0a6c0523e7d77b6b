#include "engine/fix/fix.hpp"

#include <filesystem>

#include "repository.hpp"
#include "source/memory_files.hpp"
#include "source/writing.hpp"

namespace gpulint::fix_test {

std::string quota(const std::string& space) {
  return "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q, namespace: " + space +
         "}\nspec: {hard: {nvidia.com/gpu: 2}}\n";
}

FixResult fix(
    const FileSystem& files, const std::function<void()>& after_reading = [] {}) {
  const FixRequest request{
      {.folder = "/repo", .model = {.paths = {"/repo"}, .threads = 1}}, {"2026-01-01"}, all_rules()};
  const Session session(files, request.rules, request.session);
  after_reading();
  return fix_findings(session, check(session.model, session.policy, request.rules, request.check), request);
}

struct CountedFiles : MemoryFiles {
  std::string read(const std::string& path, size_t most) const override {
    if (path == "/repo/other.yaml") ++reads;
    return MemoryFiles::read(path, most);
  }

  mutable int reads = 0;
};

TEST_CASE("any number of good fixes take one more reading") {
  CountedFiles files;
  files.files["/repo/other.yaml"] = test::name_space("other");
  CHECK(fix(files).fixed.empty());
  const int of_one_reading = std::exchange(files.reads, 0);
  for (int i = 0; i < 40; ++i) files.files[format("/repo/{}.yaml", i)] = quota(format("team{}", i));
  CHECK(fix(files).fixed.size() == 40);
  CHECK(files.reads == 2 * of_one_reading);
}

TEST_CASE("a file that changes after it was read is not edited") {
  MemoryFiles files;
  files.files["/repo/q.yaml"] = quota("acme");
  CHECK_THROWS_AS(fix(files, [&] { files.files["/repo/q.yaml"].insert(0, "# new\n"); }), FileChanged);
}

TEST_CASE("if one file has changed by the time of writing, none is written") {
  std::string folder = std::filesystem::temp_directory_path() / "gpulint-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  const DiskFiles disk;
  const std::string first = disk.real_path(folder) + "/a";
  const std::string second = disk.real_path(folder) + "/b";
  write_file(first, "old");
  write_file(second, "theirs");
  const std::map<std::string, std::string> expected{{second, "it has changed since it was read"}};
  CHECK(edit::save_all({{first, {"old", "new"}}, {second, {"old", "new"}}}) == expected);
  CHECK(disk.read(first, whole_file) == "old");
  CHECK(disk.read(second, whole_file) == "theirs");
  CHECK(edit::save_all({{first, {"old", "new"}}}).empty());
  CHECK(disk.read(first, whole_file) == "new");
  CHECK(disk.list(folder).size() == 2);
  std::filesystem::remove_all(folder);
}

}  // namespace gpulint::fix_test
