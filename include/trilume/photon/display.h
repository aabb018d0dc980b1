#pragma once

// Pictures of a detector. Both functions throw ArgumentError.

#include <cstdint>
#include <optional>

#include "trilume/photon/likelihood.h"
#include "trilume/render/render.h"

namespace trilume::photon {

struct DisplayOptions {
  /// One for each channel, such as its charge or its time. Sensors run from blue through green to
  /// yellow. One with NaN keeps its own colour, faintly.
  std::vector<double> channel_values;
  /// The values at the ends of that scale; without it, the least and the greatest.
  std::optional<Window> scale;
  /// Lines in the colours of their wavelengths, from `Result::tracks`.
  PhotonView tracks;
  /// In pixels.
  double track_width = 1.5;

  /// As in `RenderOptions`.
  Vec3f background{0.04f, 0.05f, 0.08f};
  int samples = 8;
  int layers = 10;
};

enum class ColorBy : std::uint8_t { charge, time };

/// The `channel_values` of an event's first read-out.
std::vector<double> channel_values(Context& context, const Detector& detector,
                                   const Channels& channels, std::int32_t event, ColorBy color_by);

/// The nearest surfaces along each ray, blended front to back. A solid with no colours is opaque if
/// it is a sensor, and nearly clear otherwise.
Image<std::uint8_t> render_event(Context& context, const Detector& detector, const Camera& camera,
                                 const DisplayOptions& options = {});

struct HybridOptions {
  /// Where the point light is.
  Vec3d light{};
  /// For each of the three wavelengths.
  Index photons = 1'000'000;
  /// Rays for each pixel and wavelength.
  int samples = 16;
  /// For red, green and blue.
  Vec3f wavelengths{685, 545, 445};
  int max_steps = 100;
  std::uint64_t seed = 0;
  /// Multiplies the brightness of `color`, which is otherwise set so that its brightest hundredth
  /// is white.
  double exposure = 1;
};

struct HybridPicture {
  /// Three channels of sRGB.
  Image<std::uint8_t> color;
  /// Three channels: the share of the light's photons that each square millimetre reflects.
  Image<float> exitance;
};

/// Follows photons from the light, and rays from the camera, through all of the detector's optics
/// to their first diffuse reflection. A ray shows the light that its triangle reflects on that
/// side.
HybridPicture render_hybrid(Context& context, const Detector& detector, const Camera& camera,
                            const HybridOptions& options = {});

}  // namespace trilume::photon
