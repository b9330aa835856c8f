// Structs to JSON and back.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/enum.h"
#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {

// Written in the order of the list. Reading uses the sorted kind, which stays fast on an object with many keys.
using Json = nlohmann::ordered_json;

inline double rounded(double value, double steps_in_one) { return std::round(value * steps_in_one) / steps_in_one; }

inline std::optional<std::string> text_or_null(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

// Reads or writes the fields of one object, so that one list serves both directions. A type's list is its
// `list_fields(JsonFields<Format>&, Type&)` where there is one, and else its VRAMWALK_FIELDS.
// Reading throws InputError, nlohmann::json::exception or std::out_of_range.
template <class Format>
class JsonFields {
 public:
  // Numbers are rounded to so many steps in one, unless that is zero.
  template <class Value>
  static Json write(Value& value, double steps = 0) {
    Json out;
    if constexpr (std::is_base_of_v<std::string, Value>) {
      out = std::string(value);
    } else if constexpr (NamedEnum<Value>) {
      out = name_of(value);
    } else if constexpr (std::is_floating_point_v<Value>) {
      out = steps == 0 ? value : rounded(value, steps);
    } else if constexpr (std::is_integral_v<Value>) {
      out = value;
    } else if constexpr (requires { value.has_value(); }) {
      if (value) out = write(*value, steps);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      out = Json::object();
      for (auto& [key, element] : value) out[key] = write(element);
    } else if constexpr (std::ranges::range<Value>) {
      out = Json::array();
      for (auto& element : value) out.push_back(write(element, steps));
    } else {
      out = write_object([&](JsonFields& io) { io.list(value); });
    }
    return out;
  }

  template <class List>
  static Json write_object(const List& list) {
    Json out = Json::object();
    JsonFields fields(nullptr, &out);
    list(fields);
    return out;
  }

  template <class Value>
  static void read(const nlohmann::json& in, Value& value) {
    if constexpr (std::is_base_of_v<std::string, Value>) {
      value = in.is_null() ? "" : in.get<std::string>();
    } else if constexpr (NamedEnum<Value>) {
      const auto named = enum_named<Value>(in.get<std::string>());
      if (!named) throw InputError("it has the unknown value '" + in.get<std::string>() + "'");
      value = *named;
    } else if constexpr (std::is_arithmetic_v<Value>) {
      in.get_to(value);
    } else if constexpr (requires { value.has_value(); }) {
      if (in.is_null()) return value.reset();
      read(in, value.emplace());
    } else if constexpr (requires { typename Value::mapped_type; }) {
      for (const auto& [key, element] : in.get_ref<const nlohmann::json::object_t&>()) read(element, value[key]);
    } else if constexpr (requires { value.emplace_back(); }) {
      value.clear();
      for (const auto& element : in.get_ref<const nlohmann::json::array_t&>()) read(element, value.emplace_back());
    } else if constexpr (std::ranges::range<Value>) {
      for (size_t index = 0; index < value.size(); ++index) read(in.at(index), value[index]);
    } else {
      JsonFields(&in.get_ref<const nlohmann::json::object_t&>(), nullptr).list(value);
    }
  }

  [[nodiscard]] bool is_reading() const { return in_ != nullptr; }
  // Whether the object that is being read has this key.
  [[nodiscard]] bool has(const std::string& key) const { return is_reading() && in_->contains(key); }

  [[nodiscard]] std::vector<std::string> keys() const {
    return is_reading() ? transformed(*in_, [](const auto& field) { return field.first; }) : std::vector<std::string>();
  }

  template <class Value>
  void operator()(const std::string& key, Value& value, double steps = 0) {
    if (!is_reading()) {
      (*out_)[key] = write(value, steps);
    } else if (Format::kRequiresFields || has(key)) {
      read(in_->at(key), value);
    }
  }
  // A field that older files lack.
  template <class Value>
  void added(const std::string& key, Value& value, double steps = 0) {
    if (!is_reading() || has(key)) (*this)(key, value, steps);
  }
  // A field that is left out while it has no value.
  template <class Value>
  void if_set(const std::string& key, Value& value) {
    if (is_reading() ? has(key) : value != Value{}) (*this)(key, value);
  }
  // A text or a number that is null, or missing, while it is empty or zero.
  template <class Value>
  void or_null(const std::string& key, Value& value, double steps = 0) {
    auto known = value == Value{} ? std::nullopt : std::optional(value);
    added(key, known, steps);
    value = known.value_or(Value{});
  }
  // A field that follows from others, and so is not read.
  template <class Value>
  void derived(const std::string& key, Value value, double steps = 0) {
    if (!is_reading()) (*out_)[key] = write(value, steps);
  }
  // An object within this one, or null where it is not `present`.
  template <class List>
  void object(const std::string& key, bool present, const List& list_inner) {
    if (is_reading() ? !has(key) || in_->at(key).is_null() : !present) {
      derived(key, std::optional<bool>());
      return;
    }
    JsonFields inner(is_reading() ? &in_->at(key).template get_ref<const nlohmann::json::object_t&>() : nullptr,
                     is_reading() ? nullptr : &((*out_)[key] = Json::object()));
    list_inner(inner);
  }
  // The fields of `value`, in this same object.
  template <class Value>
  void list(Value& value) {
    if constexpr (requires { list_fields(*this, value); }) {
      list_fields(*this, value);
    } else if constexpr (!std::is_empty_v<Value>) {
      visit_fields(value, [this](std::string_view joined_names, auto&... fields) {
        static const std::vector<std::string_view> names = split(joined_names, ',');
        auto name = names.begin();
        ((*this)(std::string(trimmed(*name++)), fields), ...);
      });
    }
  }

 private:
  JsonFields(const nlohmann::json::object_t* in, Json* out) : in_(in), out_(out) {}

  const nlohmann::json::object_t* in_;
  Json* out_;
};

// With `indent` -1 it is one line.
inline std::string json_text(const Json& json, int indent = 2) {
  return with_controls_escaped(json.dump(indent, ' ', false, Json::error_handler_t::replace)) + "\n";
}

}  // namespace vramwalk
