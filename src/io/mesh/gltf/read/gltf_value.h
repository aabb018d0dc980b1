#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "trilume/core/vec.h"

namespace trilume {

/// A place in a glTF file's JSON, which may hold nothing; a null counts as nothing. Asking for the
/// wrong type throws a ParseError that gives the place, as in "nodes[2].scale must be 3 numbers".
class GltfValue {
 public:
  GltfValue(const nlohmann::json& root, const std::filesystem::path& file)
      : json_(&root), file_(&file) {}

  explicit operator bool() const { return json_ != nullptr; }
  /// Returns this place as if it held nothing.
  GltfValue nothing() const { return {*this, nullptr, path_}; }
  bool is_object() const;
  bool is_list() const;

  /// Returns an object's member, which may be absent.
  GltfValue operator[](std::string_view key) const;
  /// Returns a member that must be there.
  GltfValue at(std::string_view key) const;
  GltfValue extension(std::string_view name) const { return (*this)["extensions"][name]; }
  std::vector<std::string> keys() const;

  /// The length of a list, which is 0 if it is absent.
  std::int32_t size() const;
  GltfValue item(std::int32_t index) const;

  struct Iterator {
    const GltfValue* list;
    std::int32_t index;

    GltfValue operator*() const { return list->item(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  // Each of these returns its argument if there is no value.

  bool flag(bool absent = false) const;
  double number(double absent = 0) const;
  /// The number is clamped to the range of float32.
  float number32(float absent = 0) const;
  /// Reads a whole number that is not negative.
  Index count(Index absent = 0) const;
  std::string_view text(std::string_view absent = {}) const;
  template <std::size_t size>
  std::array<double, size> numbers(std::array<double, size> absent) const {
    read_numbers(absent);
    return absent;
  }
  Vec3d vector(Vec3d absent) const;

  /// Reads an index into `list`.
  std::int32_t index_into(const GltfValue& list) const;
  /// Does the same, but gives -1 if there is no value, or for the -1 that some writers put there.
  std::int32_t optional_index_into(const GltfValue& list) const;
  /// Returns the item of `list` that this is the index of, or nothing if there is no such item.
  GltfValue item_if_in(const GltfValue& list) const;

  /// Returns a string as it is, and anything else as JSON.
  std::string label() const;
  /// Returns the value as JSON, or an empty text if there is none. An object loses the member
  /// `without`, and counts as none if that was its only one.
  std::string to_json(std::string_view without = {}) const;

  const std::string& path() const { return path_; }
  /// The message is the path, and then the predicate.
  [[noreturn]] void fail(std::string_view predicate) const;

 private:
  GltfValue(const GltfValue& parent, const nlohmann::json* json, std::string path);

  std::optional<Index> as_count() const;
  void read_numbers(std::span<double> values) const;

  const nlohmann::json* json_;
  const std::filesystem::path* file_;
  std::string path_;
};

/// Rounds to float32, with the largest finite one for a number past its range.
float clamp_to_float(double value);

}  // namespace trilume
