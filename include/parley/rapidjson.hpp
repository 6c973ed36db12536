#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "parley/error.hpp"
#include "parley/json.hpp"

// Converts to and from the application's own RapidJSON values. This header includes no RapidJSON and names none of its
// types, so any version, namespace and allocator will do. Both directions copy: a result never refers to its source.
namespace parley {

/// Copies a UTF-8 `rapidjson::Value` or `Document`. Throws `UsageError` if it is nested deeper than `max_depth`.
template <class Value>
Json from_rapidjson(const Value& value, std::size_t max_depth = ParseOptions().max_depth) {
  static_assert(std::is_same_v<typename Value::Ch, char>, "Parley's text is UTF-8");
  const auto text = [](const auto& string) { return std::string_view(string.GetString(), string.GetStringLength()); };
  if (value.IsNull()) return nullptr;
  if (value.IsBool()) return value.GetBool();
  if (value.IsInt64()) return value.GetInt64();
  if (value.IsUint64()) return value.GetUint64();
  if (value.IsNumber()) return value.GetDouble();
  if (value.IsString()) return text(value);
  if (max_depth == 0) throw UsageError("the RapidJSON value is nested too deeply");
  Json copy = value.IsArray() ? Json::array() : Json();
  if (value.IsArray()) {
    for (auto item = value.Begin(); item != value.End(); ++item) copy.push_back(from_rapidjson(*item, max_depth - 1));
  } else {
    for (auto member = value.MemberBegin(); member != value.MemberEnd(); ++member)
      copy.set(text(member->name), from_rapidjson(member->value, max_depth - 1));
  }
  return copy;
}

/// Copies into a `rapidjson::Value`, whose memory comes from `allocator`. RapidJSON holds a number that is no 64-bit
/// integer as the nearest double.
template <class Value>
Value to_rapidjson(const Json& json, typename Value::AllocatorType& allocator) {
  static_assert(std::is_same_v<typename Value::Ch, char>, "Parley's text is UTF-8");
  const auto text = [&](std::string_view string) {
    return Value(string.empty() ? "" : string.data(), static_cast<unsigned>(string.size()), allocator);
  };
  if (json.is_string()) return text(json.as_string());
  Value copy;
  if (json.is_bool()) copy.SetBool(json.as_bool());
  if (json.is_integer() && json.fits_int()) copy.SetInt64(json.as_int());
  if (json.is_integer() && !json.fits_int()) copy.SetUint64(json.as_uint());
  if (json.type() == JsonType::real) copy.SetDouble(json.as_double());
  if (json.is_array()) copy.SetArray().Reserve(static_cast<unsigned>(json.size()), allocator);
  if (json.is_object()) copy.SetObject();
  for (const Json& item : json) copy.PushBack(to_rapidjson<Value>(item, allocator).Move(), allocator);
  for (const auto& [key, member] : json.members())
    copy.AddMember(text(key).Move(), to_rapidjson<Value>(member, allocator).Move(), allocator);
  return copy;
}

/// Copies into a new `rapidjson::Document`.
template <class Document>
Document to_rapidjson(const Json& json) {
  using Value = typename Document::ValueType;
  Document document;
  static_cast<Value&>(document) = to_rapidjson<Value>(json, document.GetAllocator()).Move();
  return document;
}

}  // namespace parley
