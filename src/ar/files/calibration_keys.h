#pragma once

// Finds the one camera among a file's keys, and tells what each of its keys gives.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ar/files/storage.h"

namespace trilume::ar {

enum class KeyRole : std::uint8_t {
  none,
  // These give the intrinsics: as K or a list of four, one by one, in pairs, or as COLMAP's list.
  matrix,
  fx,
  fy,
  cx,
  cy,
  skew,
  focal_lengths,
  principal_point,
  params,
  // These give the distortion: as one list, as two, or one by one.
  coefficients,
  radial,
  tangential,
  term,
  // Only the first of these must name a model. The second may name a make of camera.
  distortion_model,
  camera_model,
  fisheye_switch,
  width,
  height,
  size,
};

/// The names of single coefficients, in OpenCV's order.
constexpr std::array<std::string_view, 14> term_names{"k1", "k2", "p1", "p2", "k3", "k4",   "k5",
                                                      "k6", "s1", "s2", "s3", "s4", "taux", "tauy"};

struct CalibrationKey : StorageEntry {
  /// The name in the form of `plain_key`.
  std::string key;
  KeyRole role = KeyRole::none;
  /// Whether it lies in the camera's map, round it, or in a part of it such as its distortion.
  bool is_of_camera = false;
  bool is_within_distortion = false;
  bool is_within_other_things = false;
};

/// All methods throw ParseError.
class CalibrationKeys {
 public:
  CalibrationKeys(const HostMemory& memory, const std::filesystem::path& path);

  /// Returns the camera's keys that have a role, but not those that only hold other keys.
  std::vector<const CalibrationKey*> all(KeyRole role) const;
  /// Returns the last of those, or null. All of them must have the same numbers.
  const CalibrationKey* find(KeyRole role) const;
  /// Whether the camera has a key of just this spelling.
  bool has(std::string_view name) const;

  std::vector<double> numbers_of(const CalibrationKey& key) const;
  /// It refuses any other count of numbers.
  std::vector<double> numbers_of(const CalibrationKey& key, std::size_t count) const;

  /// Refuses an unknown key that nearly matches a known one.
  void refuse_misspelt_keys() const;
  /// Refuses an unread key that may hold distortion. It is less wary if some distortion was read.
  void refuse_unread_distortion(bool has_distortion) const;

  [[noreturn]] void refuse(Index line, const std::string& cause) const;
  [[noreturn]] void refuse_contradiction(const CalibrationKey& key,
                                         const CalibrationKey& earlier) const;

 private:
  /// Returns the index of the map that holds the camera's intrinsics, given which maps hold any.
  std::size_t choose_camera(const std::vector<bool>& is_camera) const;
  void mark_keys_of_camera();

  std::filesystem::path path_;
  std::vector<CalibrationKey> keys_;
};

}  // namespace trilume::ar
