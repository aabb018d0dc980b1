#include "ar/files/calibration_keys.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "ar/files/camera_keys.h"
#include "core/text.h"

namespace trilume::ar {
namespace {

struct KnownKey {
  KeyRole role;
  /// The spelling that messages give.
  std::string_view name;
};

/// Returns the known keys by their plain forms.
std::map<std::string, KnownKey> list_known_keys() {
  std::map<std::string, KnownKey> known;
  const auto add = [&](KeyRole role, std::string_view names) {
    while (!names.empty()) {
      const std::string_view name = take_word(names);
      known[plain_key(name)] = {role, name};
    }
  };
  add(KeyRole::matrix, "camera_matrix K mtx intrinsic_matrix intrinsics intrinsic");
  add(KeyRole::fx, "fx fl_x");
  add(KeyRole::fy, "fy fl_y");
  add(KeyRole::cx, "cx ppx");
  add(KeyRole::cy, "cy ppy");
  add(KeyRole::skew, "skew");
  add(KeyRole::focal_lengths, "focal_length");
  add(KeyRole::principal_point, "principal_point");
  add(KeyRole::params, "params");
  add(KeyRole::coefficients,
      "distortion_coefficients distortion_coeffs dist_coeffs dist_coeff dist_coefs dist_coef "
      "dist_coefficients distortion_parameters distortion_params distortion dist D");
  add(KeyRole::radial, "radial_distortion radial");
  add(KeyRole::tangential, "tangential_distortion tangential");
  for (const std::string_view name : term_names) add(KeyRole::term, name);
  add(KeyRole::distortion_model, "distortion_model distortion_type dist_model");
  add(KeyRole::camera_model, "camera_model model lens_model lens projection");
  add(KeyRole::fisheye_switch, "fisheye_model fisheye is_fisheye use_fisheye");
  add(KeyRole::width, "image_width img_width frame_width width");
  add(KeyRole::height, "image_height img_height frame_height height");
  add(KeyRole::size, "image_size img_size camera_resolution resolution");
  return known;
}

const std::map<std::string, KnownKey> known_keys = list_known_keys();

bool is_distortion(KeyRole role) { return role >= KeyRole::coefficients && role <= KeyRole::term; }
bool is_size(KeyRole role) { return role >= KeyRole::width; }

/// ORB-SLAM writes "Camera.fx" and "Camera1.fx".
std::string key_of(std::string_view name) {
  return plain_key(name.starts_with("Camera") ? name.substr(name.rfind('.') + 1) : name);
}

KeyRole role_of(const CalibrationKey& entry, const CalibrationKey& parent, bool is_nerfstudio) {
  const std::string& key = entry.key;
  if (entry.is_within_distortion) {
    // The `type` of a matrix may be that of its elements.
    if (key == "model" || (key == "type" && parent.words.empty())) return KeyRole::distortion_model;
    if (key == "name") return KeyRole::camera_model;
    if (key == "k" && entry.words.size() != 9) return KeyRole::none;
    for (const char* name : {"coefficients", "coeffs", "parameters", "params", "values"}) {
      if (key == name) return is_distortion(parent.role) ? parent.role : KeyRole::coefficients;
    }
  }
  // These are not among the known keys, since others would pass for misspellings of them.
  if (key == "imagew" || key == "imgw" || (is_nerfstudio && key == "w")) return KeyRole::width;
  if (key == "imageh" || key == "imgh" || (is_nerfstudio && key == "h")) return KeyRole::height;
  if ((entry.name == "DIM" || key == "framesize") && entry.words.size() == 2) return KeyRole::size;
  const auto known = known_keys.find(key);
  if (known == known_keys.end())
    return key.ends_with("model") || key.ends_with("type") ? KeyRole::camera_model : KeyRole::none;
  const KeyRole role = known->second.role;
  // A stereo pair's K1 and P2 are matrices, and a single word under "radial" is a switch.
  if ((key == "radial" || key == "tangential") && entry.words.size() == 1) return KeyRole::none;
  return role == KeyRole::term && entry.words.size() != 1 ? KeyRole::none : role;
}

bool gives_intrinsics(const CalibrationKey& entry) {
  const std::size_t count = entry.words.size();
  return (entry.role == KeyRole::matrix && !entry.has_keys && (entry.parent == 0 || count >= 4)) ||
         entry.role == KeyRole::fx || (entry.role == KeyRole::principal_point && count == 2) ||
         (entry.role == KeyRole::params && count >= 3);
}

/// Whether a key is that of one camera of a stereo pair, as `dist_coeffs2` is.
bool is_of_a_pair(std::string_view key) {
  if (key.find("left") != key.npos || key.find("right") != key.npos) return true;
  return key.size() > 2 && std::string_view("012lr").find(key.back()) != key.npos &&
         known_keys.contains(std::string(key.substr(0, key.size() - 1)));
}

/// Returns the known key that an entry may be a misspelling of, or null. Only such a value counts
/// as that key could have. The intrinsics' other forms are left out, since their lack is an error.
const KnownKey* key_meant_by(const CalibrationKey& entry) {
  if (known_keys.contains(entry.key) || is_of_a_pair(entry.key)) return nullptr;
  const std::string value = entry.words.empty() ? "" : plain_key(entry.words[0]);
  const bool is_text = !value.empty() && value.find_first_of("+0123456789") != 0;
  for (const auto& [key, known] : known_keys) {
    if (known.role > KeyRole::matrix && known.role < KeyRole::coefficients) continue;
    if (!nearly_matches(entry.key, key)) continue;
    if (known.role == KeyRole::camera_model ? lens_named(value) != NamedLens::unknown
                                            : !is_text || known.role == KeyRole::distortion_model ||
                                                  known.role == KeyRole::fisheye_switch)
      return &known;
  }
  return nullptr;
}

}  // namespace

CalibrationKeys::CalibrationKeys(const HostMemory& memory, const std::filesystem::path& path)
    : path_(path) {
  for (StorageEntry& entry : read_storage(memory, path)) {
    std::string key = key_of(entry.name);
    keys_.push_back({std::move(entry), std::move(key)});
  }
  const bool is_nerfstudio = std::ranges::count(keys_, "fl_x", &StorageEntry::name) > 0;
  for (std::size_t i = 1; i < keys_.size(); ++i) {
    CalibrationKey& entry = keys_[i];
    const CalibrationKey& parent = keys_[entry.parent];
    entry.is_within_distortion = parent.is_within_distortion || is_distortion(parent.role) ||
                                 distortion_hint(parent.key) == DistortionHint::strong;
    entry.is_within_other_things =
        parent.is_within_other_things || is_about_other_things(parent.key);
    entry.role = role_of(entry, parent, is_nerfstudio);
  }
  mark_keys_of_camera();
}

std::size_t CalibrationKeys::choose_camera(const std::vector<bool>& is_camera) const {
  // What lies within a camera, as MATLAB's copy of its intrinsics does, is no second one.
  std::vector<bool> is_within(keys_.size());
  std::size_t chosen = 0;
  for (std::size_t i = 1; i < keys_.size(); ++i) {
    is_within[i] = is_within[keys_[i].parent] || is_camera[keys_[i].parent];
    if (!is_camera[i] || is_within[i]) continue;
    if (chosen != 0) {
      refuse(keys_[i].line,
             fmt::format("this is a second camera, after that on line {}; keep only the one that "
                         "took the frames",
                         keys_[chosen].line));
    }
    chosen = i;
  }
  return chosen;
}

void CalibrationKeys::mark_keys_of_camera() {
  std::vector<bool> is_camera(keys_.size());
  for (const CalibrationKey& entry : keys_) {
    if (gives_intrinsics(entry) && !entry.is_within_other_things) is_camera[entry.parent] = true;
  }
  const std::size_t camera = choose_camera(is_camera);
  std::vector<bool> holds_camera(keys_.size());
  holds_camera[0] = true;
  for (std::size_t i = camera; i != 0; i = keys_[i].parent) holds_camera[i] = true;

  keys_[0].is_of_camera = true;
  for (std::size_t i = 1; i < keys_.size(); ++i) {
    CalibrationKey& entry = keys_[i];
    const CalibrationKey& parent = keys_[entry.parent];
    // A board has a width too, and a plane has a `d`. YAML's "<<" merges another map into this one.
    const bool is_in_part = is_size(entry.role)
                                ? parent.role == KeyRole::size || parent.key == "image"
                                : entry.is_within_distortion || parent.key == "lens" ||
                                      parent.role == KeyRole::matrix ||
                                      parent.role == KeyRole::fisheye_switch;
    entry.is_of_camera =
        holds_camera[entry.parent] ||
        (parent.is_of_camera && !is_camera[entry.parent] && (is_in_part || parent.key == "<<"));
  }
}

std::vector<const CalibrationKey*> CalibrationKeys::all(KeyRole role) const {
  std::vector<const CalibrationKey*> found;
  for (const CalibrationKey& entry : keys_) {
    if (entry.role == role && entry.is_of_camera && !entry.has_keys) found.push_back(&entry);
  }
  return found;
}

const CalibrationKey* CalibrationKeys::find(KeyRole role) const {
  const CalibrationKey* found = nullptr;
  for (const CalibrationKey* entry : all(role)) {
    if (found != nullptr && numbers_of(*found) != numbers_of(*entry))
      refuse_contradiction(*entry, *found);
    found = entry;
  }
  return found;
}

bool CalibrationKeys::has(std::string_view name) const {
  return std::ranges::any_of(
      keys_, [&](const CalibrationKey& entry) { return entry.is_of_camera && entry.name == name; });
}

std::vector<double> CalibrationKeys::numbers_of(const CalibrationKey& key) const {
  if (key.words.size() == StorageEntry::most_words)
    refuse(key.line, fmt::format("{} has too many numbers", excerpt(key.name)));
  std::vector<double> numbers;
  for (const std::string& word : key.words) {
    const char* first = word.data() + (word.starts_with('+') ? 1 : 0);
    const auto [end, error] =
        std::from_chars(first, word.data() + word.size(), numbers.emplace_back());
    if (error != std::errc() || end != word.data() + word.size() ||
        !std::isfinite(numbers.back())) {
      refuse(key.line,
             fmt::format("{} holds {}, which is not a number", excerpt(key.name), excerpt(word)));
    }
  }
  return numbers;
}

std::vector<double> CalibrationKeys::numbers_of(const CalibrationKey& key,
                                                std::size_t count) const {
  std::vector<double> numbers = numbers_of(key);
  if (numbers.size() != count) {
    refuse(key.line, fmt::format("{} must have {}, not {}", excerpt(key.name),
                                 counted(static_cast<Index>(count), "number"), numbers.size()));
  }
  return numbers;
}

void CalibrationKeys::refuse_misspelt_keys() const {
  for (const CalibrationKey& entry : keys_) {
    const KnownKey* meant = entry.is_of_camera ? key_meant_by(entry) : nullptr;
    if (meant != nullptr) {
      refuse(entry.line, fmt::format("the key {} is not read; if it means '{}', call it that, and "
                                     "otherwise remove it",
                                     excerpt(entry.name), meant->name));
    }
  }
}

void CalibrationKeys::refuse_unread_distortion(bool has_distortion) const {
  for (const CalibrationKey& entry : keys_) {
    if (entry.is_within_other_things) continue;
    const bool is_unread = entry.role == KeyRole::none || entry.role == KeyRole::camera_model ||
                           entry.role == KeyRole::params || !entry.is_of_camera;
    if (!is_unread || (has_distortion && (!entry.is_of_camera || is_of_a_pair(entry.key))))
      continue;
    const DistortionHint hint = distortion_hint(entry.key, entry.words, entry.is_within_distortion);
    if (hint == DistortionHint::strong || (hint == DistortionHint::weak && !has_distortion)) {
      refuse(
          entry.line,
          fmt::format("{} is not understood; if it is the distortion, in one of OpenCV's models, "
                      "call it distortion_coefficients and put it beside the camera matrix",
                      excerpt(entry.name)));
    }
  }
}

void CalibrationKeys::refuse(Index line, const std::string& cause) const {
  throw ParseError(path_, line, cause);
}

void CalibrationKeys::refuse_contradiction(const CalibrationKey& key,
                                           const CalibrationKey& earlier) const {
  refuse(key.line, fmt::format("{} contradicts {} on line {}", excerpt(key.name),
                               excerpt(earlier.name), earlier.line));
}

}  // namespace trilume::ar
