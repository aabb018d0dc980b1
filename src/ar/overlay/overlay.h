#pragma once

// The model, rigid or soft, ready to be drawn.

#include "ar/overlay/compositor.h"
#include "ar/overlay/soft_model.h"
#include "softbody/film/stage.h"

namespace trilume::ar {

/// A soft model's are found again for every frame.
constexpr ShadowDetail rigid_shadows{.cells = 80, .sky_beams = 64, .key_beams = 32};
constexpr ShadowDetail soft_shadows{.cells = 40, .sky_beams = 24, .key_beams = 12};
constexpr ShadowDetail no_shadows{.cells = 1, .sky_beams = 0, .key_beams = 0};

class Overlay {
 public:
  /// The mesh has been placed. Throws ArgumentError.
  Overlay(Context& context, const std::shared_ptr<const Mesh>& mesh, const ModelOptions& options,
          const ShadowDetail& detail);

  /// Takes every frame, as 8-bit RGB on the context's device.
  void draw(Context& context, const Sighting& sighting, Vec2<double> target_size, double time,
            const MutableImageView& frame);

 private:
  /// Returns whether there is anything to draw.
  bool show_soft_model(Context& context);

  RenderOptions paint_options_;
  /// The first, or else the other two.
  std::unique_ptr<Scene> rigid_;
  std::unique_ptr<SoftModel> soft_;
  std::unique_ptr<softbody::Stage> stage_;
  /// Null after a failure.
  std::unique_ptr<Figure> figure_;
  Shadows shadows_;
  Compositor compositor_;
};

}  // namespace trilume::ar
