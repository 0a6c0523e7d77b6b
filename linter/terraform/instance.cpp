#include "terraform/instance.hpp"

#include "hcl/convert.hpp"
#include "hcl/types.hpp"
#include "source/decimal.hpp"
#include "terraform/blocks.hpp"
#include "terraform/document_sources.hpp"
#include "terraform/readers/readers.hpp"

namespace gpulint::terraform {

using hcl::Value;

namespace {

constexpr size_t most_copies = 10'000;
constexpr const char* too_many_copies = "this exceeds the limit of 10,000 copies of blocks in one environment";

/// A number that is not negative, or unknown.
Value checked_count(const Value& count, Span use) {
  if (count.is_unknown()) return hcl::unknown_like(count);
  const std::optional<double> amount = count.is(hcl::Type::number) ? count.amount() : parse_decimal(count.text());
  return amount >= 0 ? Value::number(*amount, use) : Value::unknown("this is no count", use);
}

/// A map or a set of strings, or unknown.
Value checked_collection(const Value& collection, Span use) {
  if (collection.is_unknown()) return hcl::unknown_like(collection);
  const auto is_string = [](const Value& each) { return each.is(hcl::Type::string); };
  const bool is_set = collection.is_sequence() && all_of(collection.items(), is_string);
  if (is_set) return Value::set({collection.items().begin(), collection.items().end()}, collection.span());
  return collection.is(hcl::Type::map) ? collection : Value::unknown("this is no map, and no set of strings", use);
}

}  // namespace

Instance::Instance(Evaluation& evaluation)
    : module(*evaluation.environment.root), evaluation_(evaluation), scope_(names_under("", {})) {}

Instance::Instance(Evaluation& evaluation, const Module& called, const hcl::Block& call, Copy copy)
    : module(called), evaluation_(evaluation), call_(&call), caller_(std::move(copy)), scope_(names_under("", {})) {}

/// `var`, `local`, `data.TYPE` and the like are lazy values, each of which adds a step to the address.
Value Instance::names_under(const std::string& prefix, Span use) {
  const auto members = [this, prefix](const std::string& name, Span reference) {
    const bool is_whole = !prefix.empty() && prefix != "data.";
    return is_whole ? named(prefix + name, reference) : names_under(prefix + name + ".", reference);
  };
  return Value::lazy(members, "this is no value", use);
}

Value Instance::named(const std::string& address, Span use) {
  if (const Value* known = lookup(known_, address)) return *known;
  // This is what a cycle finds, and what stays if a limit is met.
  known_[address] = Value::unknown(format("{} depends on itself, or is past a limit", address), use);
  Value value = work_out(address, use);
  known_[address] = value;
  return value;
}

Value Instance::work_out(const std::string& address, Span use) {
  const std::string& root = evaluation_.environment.root->folder;
  if (address == "path.cwd") return Value::string(root, use);
  if (address == "path.root" || (address == "path.module" && module.folder == root)) return Value::string(".", use);
  if (address == "path.module") return Value::string(relative_path(module.folder, root), use);
  if (address == "terraform.workspace") return known_only_later(address, use);
  if (address.starts_with("local.")) {
    const hcl::Expression* const* local = lookup(module.locals, std::string(after(address, ".")));
    if (local != nullptr) return evaluation_.evaluator.evaluate_or_unknown(**local, scope_);
  }
  if (const hcl::Block* const* block = lookup(module.blocks, address)) {
    if ((*block)->type == "variable") return variable(**block);
    if ((*block)->type != "output") return copies_value(address, **block, use);
    const hcl::Expression* value = (*block)->find("value");
    if (value != nullptr) return evaluation_.evaluator.evaluate_or_unknown(*value, scope_);
  }
  // The declaration may be in a file that is written later, or is not read.
  if (address.starts_with("var.")) {
    if (std::optional<Value> value = given(std::string(after(address, ".")))) return *value;
  }
  return Value::unknown(format("{} is not declared", address), use);
}

Value Instance::output(const std::string& name, Span use) { return named("output." + name, use); }

std::optional<Value> Instance::given(const std::string& name) {
  hcl::Evaluator& evaluator = evaluation_.evaluator;
  if (call_ != nullptr) {
    const hcl::Expression* argument = call_->find(name);
    if (argument == nullptr) return std::nullopt;
    return evaluator.evaluate_or_unknown(*argument, caller_.scope);
  }
  const std::vector<const ParsedFile*>& files = evaluation_.environment.variables;
  for (auto file = files.rbegin(); file != files.rend(); ++file) {
    if ((*file)->is_broken) return Value::unknown("this file cannot be read", {(*file)->source});
    if (const hcl::Expression* written = (*file)->body.find(name)) return evaluator.evaluate_or_unknown(*written, {});
  }
  return std::nullopt;
}

/// A null that is passed in beats the default, unless the variable is not nullable.
Value Instance::variable(const hcl::Block& declaration) {
  std::optional<Value> value = given(declaration.labels[0]);
  const hcl::Expression* nullable = declaration.find("nullable");
  if (value && value->is_null() && nullable != nullptr && nullable->text == "false") value.reset();
  if (const hcl::Expression* fallback = declaration.find("default"); !value && fallback != nullptr) {
    value = evaluation_.evaluator.evaluate_or_unknown(*fallback, {});
  }
  if (!value) return Value::unknown(format("the variable {} has no value", declaration.labels[0]), declaration.span);
  const hcl::Expression* type = declaration.find("type");
  try {
    return type == nullptr ? *value : hcl::constrained(*value, *type, evaluation_.evaluator);
  } catch (const hcl::Failure& failure) {
    return hcl::unknown_after(failure);
  }
}

Value Instance::copy_value(const std::string& address, const hcl::Block& block, const Copy& copy, Span use) {
  if (is_document_source(block)) return document_source(block, copy.scope, evaluation_.evaluator);
  if (block.type != "module") return lazy_block(block, copy.scope, address, use, evaluation_.evaluator);
  const auto members = [this, &block, &copy, address](const std::string& name, Span reference) {
    if (copy.callee) return copy.callee->output(name, reference);
    const hcl::Expression* input = input_behind_output(block, name);
    if (input == nullptr) return known_only_later(address + "." + name, reference);
    return evaluation_.evaluator.evaluate_or_unknown(*input, copy.scope);
  };
  return Value::lazy(members, format("gpulint does not evaluate {} as a whole", address), use);
}

Value Instance::copies_value(const std::string& address, const hcl::Block& block, Span use) {
  const bool is_counted = block.find("count") != nullptr;
  hcl::Values items;
  std::vector<hcl::Entry> entries;
  for (const Copy& copy : copies_of(block)) {
    if (copy.key.is_unknown()) return copy.key;
    Value value = copy_value(address, block, copy, use);
    if (copy.key.is_null()) return value;
    if (is_counted) {
      items.push_back(std::move(value));
    } else {
      entries.push_back({copy.key.text(), std::move(value), copy.key.span()});
    }
  }
  return is_counted ? Value::list(std::move(items), use) : Value::map(std::move(entries), use);
}

void Instance::count_copies(double more, Span cause) {
  if (more > static_cast<double>(most_copies - evaluation_.copies)) {
    throw InputError(Unread::limit, cause, too_many_copies);
  }
  evaluation_.copies += static_cast<size_t>(more);
  // A copy takes about as much memory as the values of this many steps.
  constexpr size_t steps_a_copy = 10;
  evaluation_.evaluator.spend(steps_a_copy * static_cast<size_t>(more), cause);
}

/// The one copy that stands for an unknown number of them. `name` is `count` or `each`.
Copy Instance::doubtful_copy(const std::string& name, const Value& unknown, Span cause) {
  count_copies(1, cause);
  return {.key = unknown, .scope = scope_.with(name, unknown), .place = caller_.place, .doubt = unknown};
}

std::vector<Copy> Instance::expand_count(const hcl::Expression& count) {
  const Value amount = checked_count(evaluation_.evaluator.evaluate_or_unknown(count, scope_), count.span);
  if (amount.is_unknown()) return {doubtful_copy("count", amount, count.span)};
  count_copies(amount.amount(), count.span);
  std::vector<Copy> copies;
  for (size_t i = 0; i < static_cast<size_t>(amount.amount()); ++i) {
    const Value index = Value::number(static_cast<double>(i), count.span);
    copies.push_back({index, scope_.with("count", Value::map({{"index", index}}, {})), caller_.place, caller_.doubt});
  }
  return copies;
}

std::vector<Copy> Instance::expand_for_each(const hcl::Expression& over) {
  const Value collection = checked_collection(evaluation_.evaluator.evaluate_or_unknown(over, scope_), over.span);
  if (collection.is_unknown()) return {doubtful_copy("each", collection, over.span)};
  count_copies(static_cast<double>(collection.count()), over.span);
  std::vector<Copy> copies;
  for (const auto& [key, value] : hcl::pairs_of(collection, over.span)) {
    copies.push_back({key, scope_.with("each", key_and_value(key, value)), key.span(), caller_.doubt});
  }
  return copies;
}

std::vector<Copy> Instance::expand(const hcl::Block& block) {
  if (const hcl::Expression* count = block.find("count")) return expand_count(*count);
  if (const hcl::Expression* over = block.find("for_each")) return expand_for_each(*over);
  count_copies(block.type == "module" ? 1 : 0, block.span);
  return {{.scope = scope_, .place = caller_.place, .doubt = caller_.doubt}};
}

const std::vector<Copy>& Instance::copies_of(const hcl::Block& block) {
  if (const std::vector<Copy>* known = lookup(copies_, &block)) return *known;
  std::vector<Copy> copies = expand(block);
  if (const Module* callee = module.callee_of(block)) {
    for (Copy& copy : copies) copy.callee = std::make_shared<Instance>(evaluation_, *callee, block, copy);
  }
  return copies_.emplace(&block, std::move(copies)).first->second;
}

}  // namespace gpulint::terraform
