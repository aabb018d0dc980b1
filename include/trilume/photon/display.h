#pragma once

// Pictures of a detector. Both functions throw ArgumentError.

#include <cstdint>
#include <optional>

#include "trilume/photon/likelihood.h"
#include "trilume/render/render.h"

namespace trilume::photon {

struct DisplayOptions {
  /// One value for each channel, such as its charge or its time. The colour map runs from blue
  /// through green to yellow. A sensor whose value is NaN keeps its own colour, faintly.
  std::vector<double> channel_values;
  /// The values at the ends of the colour map. Without it, they are the least and the greatest.
  std::optional<Window> scale;
  /// Tracks from `Result::tracks`, which are drawn as lines in the colours of their wavelengths.
  PhotonView tracks;
  /// The width of those lines, in pixels.
  double track_width = 1.5;

  /// These three mean the same as in `RenderOptions`.
  Vec3f background{0.04f, 0.05f, 0.08f};
  int samples = 8;
  int layers = 10;
};

enum class ColorBy : std::uint8_t { charge, time };

/// Returns `DisplayOptions::channel_values` for the first read-out of an event.
std::vector<double> channel_values(Context& context, const Detector& detector,
                                   const Channels& channels, std::int32_t event, ColorBy color_by);

/// Draws an event display: the nearest surfaces along each ray, blended front to back. A solid with
/// no colours is opaque if it is a sensor, and nearly clear otherwise.
Image<std::uint8_t> render_event(Context& context, const Detector& detector, const Camera& camera,
                                 const DisplayOptions& options = {});

struct HybridOptions {
  /// The position of the point light.
  Vec3d light{};
  /// How many photons the light emits at each of the three wavelengths.
  Index photons = 1'000'000;
  /// How many camera rays are traced for each pixel and wavelength.
  int samples = 16;
  /// The wavelengths that are shown as red, green and blue.
  Vec3f wavelengths{685, 545, 445};
  int max_steps = 100;
  std::uint64_t seed = 0;
  /// Multiplies the brightness of `color`. At 1, the brightest 1% of what is lit is white.
  double exposure = 1;
};

struct HybridPicture {
  /// The picture, as three channels of sRGB.
  Image<std::uint8_t> color;
  /// The radiant exitance at the three wavelengths: the fraction of the light's photons that each
  /// square millimetre reflects.
  Image<float> exitance;
};

/// Follows photons from the light, and rays from the camera, through all of the detector's optics
/// to their first diffuse reflection. A ray shows the light that its triangle reflects on that
/// side.
HybridPicture render_hybrid(Context& context, const Detector& detector, const Camera& camera,
                            const HybridOptions& options = {});

}  // namespace trilume::photon
