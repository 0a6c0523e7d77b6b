// Dynamic admission control: the policies that objects add to the API server's own steps.
#pragma once

#include <memory>

#include "cel/trail.hpp"
#include "model/fault.hpp"
#include "objects/inventory.hpp"
#include "objects/selector.hpp"

namespace gpulint::dynamic {

/// The API server gives every Namespace this label, and lets nobody change it.
constexpr std::string_view namespace_name_label = "kubernetes.io/metadata.name";

enum class Operation : uint8_t { create, update };

/// One request to the API server, about an object of the core group.
struct Request {
  Operation operation = Operation::create;
  /// `Pod`, `Binding`, `Namespace`, `ResourceQuota` or `ConfigMap`.
  std::string kind = "Pod";
  std::string resource = "pods";
  /// Such as `binding` or `ephemeralcontainers`.
  std::string subresource{};
  yaml::Node object{};
  /// Missing for a create.
  yaml::Node old_object{};
  std::string name_space{};
  /// The Namespace, with its `kubernetes.io/metadata.name` label.
  yaml::Node namespace_object{};
  /// `username` and `groups`. If it is missing, whatever depends on who asks is unknown.
  yaml::Node user{};
  /// If set, it takes the place of params that lie in the request's own namespace.
  yaml::Node own_params{};
  /// Whether decisions keep their trails. The roots are `object`, `oldObject`, `namespaceObject` (which also stands for
  /// the namespace's name wherever that is read, as `metadata.name`), `user`, and `params` for those in the request's
  /// own namespace. Under `object` and `oldObject`, a scalar that has a span was put there by admission, and is a
  /// constant.
  bool is_traced = false;
};

enum class Answer : uint8_t { admitted, refused, unknown };

struct Decision {
  Answer answer = Answer::admitted;
  /// Unless it is admitted: the line that refuses or is not understood, and a sentence that names the policy. If it is
  /// admitted though the step is meant for such requests: the line that lets it by, such as an action of `Audit`.
  Evidence cause{};
  /// Set if the step changed the object. Each scalar that it wrote has a span in the policy.
  yaml::Node changed{};
  /// For a refusal, what that rests on. For a step that mutates, what decided whether and how, even if nothing changed.
  cel::Trail trail{};

  /// The request goes on as it was.
  bool has_no_effect() const { return answer == Answer::admitted && !changed.exists(); }
  /// Adds what a further part of the step decides, short of a refusal. The first that is unknown gives the cause.
  void take_in(const Decision& part) {
    trail |= part.trail;
    if (!part.cause || answer != Answer::admitted) return;
    answer = part.answer;
    cause = part.cause;
  }
};

/// One policy under one binding, one rule, or one webhook. It is immutable, and may be asked from any thread.
class Step {
 public:
  /// In the order in which they run.
  enum class Phase : uint8_t { mutating_policy, mutating_webhook, validating_policy, validating_webhook };

  struct Description {
    Phase phase;
    /// The policy, or the webhook configuration.
    const Object* object;
    /// How a sentence names it: "ValidatingAdmissionPolicy tenant-pools".
    std::string title;
    /// The params that it reads, if they are in the input.
    std::vector<const Object*> params{};
    /// What its decisions take for granted, such as that a webhook which fails open is up.
    Strings assumptions{};
    /// Set if it cannot be evaluated at all, such as Rego: why not. It then answers `unknown` wherever it matches.
    Evidence opaque{};
    /// The other objects whose text decides what it does: its template, or the exceptions to it.
    std::vector<const Object*> sources{};
    /// If it has a key: a label that a namespace must have, with one of these values, for the step to apply there.
    Requirement home{};
    /// It admits everything if its params are deleted.
    bool lapses_without_params = false;
    /// It mutates, and its engine asks it again once another has changed the object.
    bool is_repeated = false;
  };

  explicit Step(Description about) : description(std::move(about)) {}
  virtual ~Step() = default;

  /// Which of its selectors and lists of namespaces take this Namespace, as text; empty if it can apply to no request
  /// there. Two namespaces with the same text are treated alike, unless a decision reads `namespaceObject` besides.
  virtual std::string scope_in(const yaml::Node& namespace_object) const = 0;
  /// It does all its own matching. Selectors and lists of namespaces leave reads only if `traces_scope` is set.
  virtual Decision decide(const Request& request, bool traces_scope) const = 0;

  const Description description;
};

using Steps = std::vector<std::unique_ptr<const Step>>;

}  // namespace gpulint::dynamic
