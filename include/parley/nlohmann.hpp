#pragma once

#include <nlohmann/json.hpp>

#include "parley/fields.hpp"

// Opt-in: conversion to and from the application's own nlohmann::json or nlohmann::ordered_json. With this header
// either may also be a member of a struct that lists its fields, or the result of a typed call, and `parley::Json`
// works with nlohmann's `get`. Both directions copy: a result never refers to its source.
namespace parley {

template <class T>
concept NlohmannJson = std::same_as<T, nlohmann::json> || std::same_as<T, nlohmann::ordered_json>;

/// Throws `UsageError` for a binary value, or one that is nested deeper than `max_depth`.
template <NlohmannJson Value>
Json from_nlohmann(const Value& value, std::size_t max_depth = ParseOptions().max_depth) {
  if (value.is_null()) return nullptr;
  if (value.is_boolean()) return value.template get<bool>();
  if (value.is_number_unsigned()) return value.template get<std::uint64_t>();
  if (value.is_number_integer()) return value.template get<std::int64_t>();
  if (value.is_number_float()) return value.template get<double>();
  if (value.is_string()) return value.template get_ref<const std::string&>();
  if (!value.is_structured()) throw UsageError("JSON cannot hold a binary or discarded nlohmann::json value");
  if (max_depth == 0) throw UsageError("the nlohmann::json value is nested too deeply");

  Json copy = value.is_array() ? Json::array() : Json();
  for (auto part = value.begin(); part != value.end(); ++part) {
    if (value.is_array()) {
      copy.push_back(from_nlohmann(*part, max_depth - 1));
    } else {
      copy.set(part.key(), from_nlohmann(*part, max_depth - 1));
    }
  }
  return copy;
}

/// nlohmann::json holds a number that is no 64-bit integer as the nearest double.
template <NlohmannJson Value = nlohmann::json>
Value to_nlohmann(const Json& json) {
  if (json.is_null()) return Value(nullptr);
  if (json.is_bool()) return Value(json.as_bool());
  if (json.is_integer()) return json.fits_int() ? Value(json.as_int()) : Value(json.as_uint());
  if (json.is_number()) return Value(json.as_double());
  if (json.is_string()) return Value(std::string(json.as_string()));

  Value copy = json.is_array() ? Value::array() : Value::object();
  for (const Json& item : json) copy.push_back(to_nlohmann<Value>(item));
  for (const auto& [key, member] : json.members()) copy.emplace(std::string(key), to_nlohmann<Value>(member));
  return copy;
}

template <NlohmannJson Value>
struct Codec<Value> {
  static Json write(const Value& value) { return from_nlohmann(value); }
  static Value read(const Json& json) { return to_nlohmann<Value>(json); }
};

}  // namespace parley

/// Without this, nlohmann would take a `parley::Json` for a container, and make an array of any value.
template <>
struct nlohmann::adl_serializer<parley::Json> {
  template <class Value>
  static void to_json(Value& value, const parley::Json& json) {
    value = parley::to_nlohmann<Value>(json);
  }
  template <class Value>
  static parley::Json from_json(const Value& value) {
    return parley::from_nlohmann(value);
  }
};
