#include "repository.hpp"

namespace gpulint::test::terraform_test {
namespace {

/// `CLUSTER:KIND/NAMESPACE/NAME` for each object, with the value at `path` if it has one; then the codes of what went
/// unread.
std::string made(const Texts& texts, const std::string& path = "spec.count") {
  const Repository repository(texts);
  Strings all;
  for (const Inventory& inventory : repository.session.model.inventories) {
    for (const Object& each : inventory.all()) {
      const yaml::Node& value = each.release ? each.release->values.at(path) : each.root.at(path);
      all.push_back(format("{}:{}{}", inventory.identity().name, each.id(), value ? "=" + to_json(value) : ""));
    }
  }
  append(all, repository.unread());
  return join(all, " ");
}

/// A GPU node group called gpu, of at most `size` nodes. `line` is one more argument.
std::string group(const std::string& size, const std::string& line = "") {
  return "resource \"aws_eks_node_group\" \"gpu\" {\n  instance_types = [\"g5.xlarge\"]\n  " + line +
         "\n  scaling_config { max_size = " + size + " }\n}\n";
}

const std::string sized_by_variable = "variable \"size\" { default = 1 }\n" + group("var.size");

std::string plan_of(const std::string& values) {
  return R"({"format_version": "1.2", "terraform_version": "1.11.5", "planned_values": {"root_module": {"resources": [
    {"address": "aws_eks_node_group.this[0]", "mode": "managed", "type": "aws_eks_node_group", "name": "this",
     "index": 0, "values": {"instance_types": ["g5.xlarge"], "scaling_config": [{"max_size": 9}], )" +
         values + "}}]}}}";
}

}  // namespace

TEST_CASE("terraform: files of variables win in Terraform's order") {
  Texts texts{{"main.tf", sized_by_variable}};
  CHECK(made(texts) == "default:NodePool/-/gpu=1");
  texts["terraform.tfvars"] = "size = 2\n";
  CHECK(made(texts) == "default:NodePool/-/gpu=2");
  texts["a.auto.tfvars"] = "size = 3\n";
  CHECK(made(texts) == "default:NodePool/-/gpu=3");
  texts["env/prod.tfvars"] = "size = 4\n";
  CHECK(made(texts) == "default:NodePool/-/gpu=4");
}

TEST_CASE("terraform: a negative number in JSON variables is a number") {
  CHECK(made({{"main.tf", "variable \"size\" {}\n" + group("5 + var.size")},
              {"terraform.tfvars.json", R"({"size": -2})"}}) == "default:NodePool/-/gpu=3");
}

TEST_CASE("terraform: each environment joins the cluster of its name") {
  CHECK(made({{"main.tf", "variable \"stage\" {}\n" + group("length(var.stage)", "cluster_name = \"ml-${var.stage}\"")},
              {"a.tfvars", "stage = \"prod\"\n"},
              {"b.tfvars", "stage = \"lab\"\n"},
              {".gpulint.yaml", "clusters: {ml-lab: {}, ml-prod: {}}"}}) ==
        "ml-lab:NodePool/-/gpu=3 ml-prod:NodePool/-/gpu=4");
}

TEST_CASE("terraform: a local module takes its arguments, and an override file its place") {
  Texts texts{{"main.tf", "module \"a\" {\n  source = \"./pool\"\n  size = 6\n}\n"},
              {"pool/main.tf", sized_by_variable}};
  CHECK(made(texts) == "default:NodePool/-/gpu=6");
  texts["main_override.tf"] = "module \"a\" { size = 7 }\n";
  CHECK(made(texts) == "default:NodePool/-/gpu=7");
  texts["main_override.tf"] = "module \"a\" { count = 0 }\n";
  CHECK(made(texts) == "");
}

TEST_CASE("terraform: a file outside the input is not known to be absent") {
  CHECK(made({{"main.tf", group("1", "count = fileexists(\"on\") ? 1 : 0")}}) == "");
  CHECK(made({{"main.tf", group("1", "count = fileexists(\"/srv/on\") ? 1 : 0")}}) ==
        "default:NodePool/-/gpu skipped:not-in-input");
}

TEST_CASE("terraform: the kubectl provider's data sources split and fill in files") {
  const std::string applied = "resource \"kubectl_manifest\" \"a\" {\n  yaml_body = each.value\n  for_each = ";
  CHECK(made({{"main.tf", "data \"kubectl_file_documents\" \"d\" { content = file(\"k/all.yaml\") }\n" + applied +
                              "data.kubectl_file_documents.d.manifests\n}\n"},
              {"k/all.yaml", name_space("red") + name_space("blue")}}) ==
        "default:Namespace/-/blue default:Namespace/-/red");
  CHECK(made({{"main.tf",
               "data \"kubectl_path_documents\" \"d\" {\n  pattern = \"${path.module}/k/*.yaml\"\n"
               "  vars = { team = \"red\" }\n}\n" +
                   applied + "toset(data.kubectl_path_documents.d.documents)\n}\n"},
              {"k/a.yaml", name_space("${team}-a")},
              {"k/b.yaml", name_space("${team}-b")}}) == "default:Namespace/-/red-a default:Namespace/-/red-b");
}

TEST_CASE("terraform: a packed chart's address gives its name and version") {
  const Repository repository(
      Texts{{"main.tf",
             "resource \"helm_release\" \"a\" {\n"
             "  chart = \"https://charts.example.com/nvidia-device-plugin-0.17.0-rc.1.tgz\"\n}\n"}});
  const Release release = repository.session.model.inventories.at(0).all()[0].release.value_or(Release());
  CHECK(release.chart == "nvidia-device-plugin");
  CHECK(release.version.value == "0.17.0-rc.1");
}

TEST_CASE("terraform: a group of a plan is named by its prefix") {
  CHECK(made({{"plan.json", plan_of(R"("node_group_name_prefix": "gpu-", "node_group_name": "gpu-2026")")}}) ==
        "default:NodePool/-/gpu=9");
}

TEST_CASE("terraform: a plan beside its modules adds only what they lack") {
  const std::string module = group("2", "cluster_name = \"prod\"");
  CHECK(made({{"main.tf", module}, {"plan.json", plan_of(R"("node_group_name": "gpu", "cluster_name": "prod")")}}) ==
        "default:NodePool/-/gpu=2");
  CHECK(made({{"main.tf", module}, {"plan.json", plan_of(R"("node_group_name": "more", "cluster_name": "prod")")}}) ==
        "default:NodePool/-/gpu=2 default:NodePool/-/more=9");
}

}  // namespace gpulint::test::terraform_test
