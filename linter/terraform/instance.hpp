// One module with its variables given. A name is worked out when it is first asked for, so what no reader needs costs
// nothing, and no order of evaluation has to be found.
#pragma once

#include "hcl/evaluator.hpp"
#include "terraform/environments.hpp"

namespace gpulint::terraform {

class Instance;

/// One of the copies that `count` or `for_each` makes of a block; or the block itself, with a null key.
struct Copy {
  hcl::Value key{};
  hcl::Scope scope{};
  /// The key of the nearest `for_each`, where it is written; nowhere if there is none.
  Span place{};
  /// Unknown if it is not known how many copies there are, here or of a module above. This one then stands for all.
  hcl::Value doubt{};
  /// For a local module.
  std::shared_ptr<Instance> callee{};
};

/// What the instances of one environment share.
struct Evaluation {
  const Environment& environment;
  hcl::Evaluator& evaluator;
  size_t copies = 0;
};

/// Any member may throw InputError at a limit.
class Instance {
 public:
  /// The root module.
  explicit Instance(Evaluation& evaluation);
  /// A module that `call` makes. `copy` is the copy of that block.
  Instance(Evaluation& evaluation, const Module& called, const hcl::Block& call, Copy copy);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  /// Of a resource, data source or module block of this module.
  const std::vector<Copy>& copies_of(const hcl::Block& block);
  hcl::Value output(const std::string& name, Span use);

  const Module& module;

 private:
  hcl::Value names_under(const std::string& prefix, Span use);
  hcl::Value named(const std::string& address, Span use);
  hcl::Value work_out(const std::string& address, Span use);
  std::optional<hcl::Value> given(const std::string& name);
  hcl::Value variable(const hcl::Block& declaration);
  hcl::Value copies_value(const std::string& address, const hcl::Block& block, Span use);
  hcl::Value copy_value(const std::string& address, const hcl::Block& block, const Copy& copy, Span use);
  std::vector<Copy> expand(const hcl::Block& block);
  std::vector<Copy> expand_count(const hcl::Expression& count);
  std::vector<Copy> expand_for_each(const hcl::Expression& over);
  Copy doubtful_copy(const std::string& name, const hcl::Value& unknown, Span cause);
  void count_copies(double more, Span cause);

  Evaluation& evaluation_;
  const hcl::Block* call_ = nullptr;
  Copy caller_;
  hcl::Scope scope_;
  std::map<std::string, hcl::Value> known_;
  std::map<const hcl::Block*, std::vector<Copy>> copies_;
};

}  // namespace gpulint::terraform
