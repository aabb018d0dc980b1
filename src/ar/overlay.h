#pragma once

// The model, rigid or soft, ready to be drawn.

#include "ar/compositor.h"
#include "ar/soft_model.h"
#include "softbody/stage.h"

namespace trilume::ar {

class Overlay {
 public:
  /// The mesh has been placed. Throws ArgumentError.
  Overlay(Context& context, const std::shared_ptr<const Mesh>& mesh, const ModelOptions& options,
          Vec2<double> target_size);

  /// Takes every frame, as 8-bit RGB on the context's device.
  void draw(Context& context, const Sighting& sighting, double time, const MutableImageView& frame);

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
