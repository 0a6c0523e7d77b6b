// Lenient readings of a block's arguments. What is unset, unknown or of another type gives nothing, and never fails.
#pragma once

#include "hcl/value.hpp"

namespace gpulint::terraform {

/// Null, or an empty list or set.
bool is_left_out(const hcl::Value& value);
/// The first of a list of blocks. An object, null or an unknown value stays as it is.
hcl::Value first_of(const hcl::Value& blocks);
/// The map without these keys.
hcl::Value without(const hcl::Value& map, std::initializer_list<std::string_view> keys);
/// These take the strings that a loosely typed module makes of booleans and numbers. Nothing if unset or unknown.
std::optional<bool> flag_of(const hcl::Value& value);
std::optional<double> number_of(const hcl::Value& value);
/// A known string, number or boolean as text; else empty.
std::string known_text(const hcl::Value& value);
/// The known `name`, or else the fallback.
std::string name_or(const hcl::Value& name, const std::string& fallback);

}  // namespace gpulint::terraform
