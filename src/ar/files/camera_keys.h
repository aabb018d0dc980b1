#pragma once

// What the keys of other programs' cameras mean. Calibrations and camera files both use this to
// refuse what they would otherwise pass over.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace trilume::ar {

/// Drops case and separators, since programs write `camera_matrix`, `cameraMatrix` and `Camera
/// Matrix`. The functions below take keys and names in this form.
std::string plain_key(std::string_view name);

/// Whether a key is the known one but for a slip of the hand, or for two in a long name.
bool nearly_matches(std::string_view key, std::string_view known);

/// Whether a key is about something else than the camera as it is, such as the errors of a fit.
bool is_about_other_things(std::string_view key);

/// How surely a key holds distortion.
enum class DistortionHint : std::uint8_t { none, weak, strong };

/// Judges by the key alone.
DistortionHint distortion_hint(std::string_view key);
/// Judges by its value's words too. Zeros, text, and a count or a switch are no distortion.
DistortionHint distortion_hint(std::string_view key, std::span<const std::string> words,
                               bool is_within_distortion);

enum class NamedLens : std::uint8_t {
  unknown,
  /// The bare word "pinhole", which Kalibr writes for a fisheye too.
  projection,
  pinhole,
  fisheye,
  /// A model that OpenCV's two cannot stand for.
  other,
};

NamedLens lens_named(std::string_view name);

}  // namespace trilume::ar
