// A fault as users see it. It holds no span, and so outlives the files.
#pragma once

#include "model/terms.hpp"
#include "source/span.hpp"

namespace gpulint {

struct Related {
  Location location;
  std::string message;
};

/// A link that the proof lacks.
struct OpenDoubt {
  std::string code;
  /// What is assumed, and what would settle it.
  std::string text;
  /// Its path is empty if no line raises the doubt.
  Location location;
};

/// Why a finding is not reported.
struct Suppression {
  enum class Kind : uint8_t { inline_ignore, exception, baseline, since };
  Kind kind;
  std::string reason;
  std::string approver{};
  std::string expires{};
};

struct Finding {
  std::string rule;
  Severity severity = Severity::warning;
  Confidence confidence = Confidence::proven;
  std::string object{};
  /// The container or setting.
  std::string detail{};
  Strings tenants{};
  /// The tenant that owns the object; empty if none does.
  std::string owner{};

  /// What is wrong, what to print under its line, what it leads to, and the smallest fix.
  std::string headline{};
  std::string label{};
  std::string harm{};
  std::string help{};
  std::vector<OpenDoubt> doubts{};

  Location location{};
  /// The first is the cause, which findings of one rule may have in common.
  std::vector<Related> related{};
  Strings clusters{};
  std::string fingerprint{};
  std::optional<Suppression> suppression{};

  std::string message() const { return harm.empty() ? headline : headline + "; " + harm; }
  /// The text of each doubt.
  Strings assumptions() const {
    Strings texts;
    for (const OpenDoubt& doubt : doubts) texts.push_back(doubt.text);
    return texts;
  }
};

}  // namespace gpulint
