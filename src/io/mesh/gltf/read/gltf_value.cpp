#include "io/mesh/gltf/read/gltf_value.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {

GltfValue::GltfValue(const GltfValue& parent, const nlohmann::json* json, std::string path)
    : json_(json != nullptr && json->is_null() ? nullptr : json),
      file_(parent.file_),
      path_(std::move(path)) {}

bool GltfValue::is_object() const { return json_ != nullptr && json_->is_object(); }
bool GltfValue::is_list() const { return json_ != nullptr && json_->is_array(); }

GltfValue GltfValue::operator[](std::string_view key) const {
  const nlohmann::json* member = nullptr;
  if (is_object()) {
    const auto found = json_->find(std::string(key));
    if (found != json_->end()) member = &*found;
  } else if (json_ != nullptr && !json_->empty()) {
    fail("must be an object");
  }
  constexpr std::size_t longest_key = 60;
  std::string path = path_.empty() ? "" : path_ + '.';
  return {*this, member, std::move(path.append(key.substr(0, longest_key)))};
}

GltfValue GltfValue::at(std::string_view key) const {
  GltfValue member = (*this)[key];
  if (!member) member.fail("is missing");
  return member;
}

std::vector<std::string> GltfValue::keys() const {
  std::vector<std::string> all;
  if (json_ == nullptr || json_->empty()) return all;
  if (!is_object()) fail("must be an object");
  for (auto member = json_->begin(); member != json_->end(); ++member) {
    if (!member->is_null()) all.push_back(member.key());
  }
  return all;
}

std::int32_t GltfValue::size() const {
  if (json_ == nullptr || json_->empty()) return 0;
  if (!is_list()) fail("must be a list");
  return static_cast<std::int32_t>(json_->size());
}

GltfValue GltfValue::item(std::int32_t index) const {
  return {*this, index >= 0 && index < size() ? &(*json_)[index] : nullptr,
          fmt::format("{}[{}]", path_, index)};
}

bool GltfValue::flag(bool absent) const {
  if (json_ == nullptr) return absent;
  if (json_->is_number()) return number() != 0;
  if (!json_->is_boolean()) fail("must be true or false");
  return json_->get<bool>();
}

double GltfValue::number(double absent) const {
  if (json_ == nullptr) return absent;
  if (!json_->is_number()) fail("must be a number");
  return json_->get<double>();
}

float GltfValue::number32(float absent) const {
  return json_ == nullptr ? absent : clamp_to_float(number());
}

std::optional<Index> GltfValue::as_count() const {
  if (json_ == nullptr || !json_->is_number()) return {};
  const double value = json_->get<double>();
  if (value < 0 || value > 0x1p53 || value != std::floor(value)) return {};
  return static_cast<Index>(value);
}

Index GltfValue::count(Index absent) const {
  if (json_ == nullptr) return absent;
  const std::optional<Index> value = as_count();
  if (!value)
    fail(fmt::format("is {}, and must be a whole number from 0 to 2^53", excerpt(to_json())));
  return *value;
}

std::string_view GltfValue::text(std::string_view absent) const {
  if (json_ == nullptr) return absent;
  if (!json_->is_string()) fail("must be a string");
  return json_->get_ref<const std::string&>();
}

void GltfValue::read_numbers(std::span<double> values) const {
  if (json_ == nullptr) return;
  if (!is_list() || json_->size() != values.size() ||
      !std::ranges::all_of(*json_, &nlohmann::json::is_number))
    fail(fmt::format("must be {} numbers", values.size()));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = (*json_)[i].get<double>();
}

Vec3d GltfValue::vector(Vec3d absent) const {
  const auto [x, y, z] = numbers<3>({absent.x, absent.y, absent.z});
  return {x, y, z};
}

std::int32_t GltfValue::index_into(const GltfValue& list) const {
  if (json_ == nullptr) fail("is missing");
  const std::optional<Index> index = as_count();
  if (!index || *index >= list.size()) {
    fail(fmt::format("is {}, which is not an index into the {} {}", excerpt(to_json()), list.size(),
                     list.path_));
  }
  return static_cast<std::int32_t>(*index);
}

std::int32_t GltfValue::optional_index_into(const GltfValue& list) const {
  return json_ == nullptr || (json_->is_number() && number() == -1) ? -1 : index_into(list);
}

GltfValue GltfValue::item_if_in(const GltfValue& list) const {
  const Index index = as_count().value_or(-1);
  return list.item(index < list.size() ? static_cast<std::int32_t>(index) : -1);
}

std::string GltfValue::label() const {
  return json_ != nullptr && json_->is_string() ? std::string(text()) : to_json();
}

std::string GltfValue::to_json(std::string_view without) const {
  if (json_ == nullptr) return {};
  if (without.empty() || !json_->contains(std::string(without))) return json_->dump();
  nlohmann::json rest = *json_;
  rest.erase(std::string(without));
  return rest.empty() ? "" : rest.dump();
}

void GltfValue::fail(std::string_view predicate) const {
  throw ParseError(*file_, 0,
                   fmt::format("{} {}", path_.empty() ? "the JSON" : printable(path_), predicate));
}

float clamp_to_float(double value) {
  return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
}

}  // namespace trilume
