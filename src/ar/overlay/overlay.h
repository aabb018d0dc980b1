#pragma once

// The model, rigid or soft, ready to be drawn.

#include "trilume/ar/augmenter.h"

#include "ar/overlay/compositor.h"
#include "ar/overlay/soft_model.h"
#include "softbody/film/stage.h"

namespace trilume::ar {

/// A soft model's shadows are baked again for every frame, so they are coarser.
constexpr ShadowDetail rigid_shadows{.cells = 80, .sky_beams = 64, .key_beams = 32};
constexpr ShadowDetail soft_shadows{.cells = 40, .sky_beams = 24, .key_beams = 12};
constexpr ShadowDetail no_shadows{.cells = 1, .sky_beams = 0, .key_beams = 0};

class Overlay {
 public:
  /// The mesh must be in the target's coordinates. Throws ArgumentError.
  Overlay(Context& context, const std::shared_ptr<const Mesh>& mesh, const ModelOptions& options,
          const ShadowDetail& detail);

  /// It must be given every frame, found or not, as 8-bit RGB on the context's device.
  void draw(Context& context, const Sighting& sighting, Vec2<double> target_size, double time,
            const MutableImageView& frame);

 private:
  /// Returns whether there is anything to draw.
  bool show_soft_model(Context& context);

  RenderOptions render_options_;
  /// A rigid model has only the first of these, and a soft one has the other two.
  std::unique_ptr<Scene> rigid_;
  std::unique_ptr<SoftModel> soft_;
  std::unique_ptr<softbody::Stage> stage_;
  /// This is null after a failure to make it.
  std::unique_ptr<ShadedModel> shaded_;
  Shadows shadows_;
  Compositor compositor_;
};

// These make meshes in the target's coordinates.

/// Returns a copy with triangles, on the context's device. A point cloud becomes discs. Throws
/// ArgumentError.
Mesh drawable_copy(Context& context, const Mesh& model);

/// Moves the model into the target's coordinates, as the options say. Throws ArgumentError.
void place(Context& context, const ModelOptions& options, Vec2<double> target_size, Mesh& model);

/// Returns a mesh of the target's outline, and of its axes in red, green and blue.
Mesh make_marker(Context& context, Vec2<double> target_size);

}  // namespace trilume::ar
