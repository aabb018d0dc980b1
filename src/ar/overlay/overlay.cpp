#include "ar/overlay/overlay.h"

#include "trilume/mesh/measure.h"

namespace trilume::ar {

Overlay::Overlay(Context& context, const std::shared_ptr<const Mesh>& mesh,
                 const ModelOptions& options, const ShadowDetail& detail)
    : paint_options_{.warn_of_missing_textures = options.warn_of_missing_textures},
      shadows_(options, max_component(triangle_bounds(context, *mesh).size()), detail),
      compositor_(context, options) {
  if (options.soft) {
    soft_ = std::make_unique<SoftModel>(context, mesh, options);
    stage_ = std::make_unique<softbody::Stage>(soft_->simulation().world());
    return;
  }
  if (options.color) paint_options_.instance_colors = {InstanceColor{*options.color}};
  rigid_ = std::make_unique<Scene>(context, std::vector{mesh});
  figure_ = std::make_unique<Figure>(context, *rigid_, paint_options_);
  shadows_.update(context, *figure_);
}

bool Overlay::show_soft_model(Context& context) {
  const std::shared_ptr<const Mesh> surface = soft_->simulation().surface(context, 0);
  // A loose body that has slid far off has an origin of its own.
  if (surface->triangles.empty() || surface->origin != Vec3d{}) return false;
  std::unique_ptr<Figure> kept = std::move(figure_);
  if (stage_->show(context, {surface}) || !kept) {
    kept.reset();
    paint_options_.instance_colors = stage_->colors();
    kept = std::make_unique<Figure>(context, stage_->scene(), paint_options_);
    paint_options_.warn_of_missing_textures = false;
  }
  figure_ = std::move(kept);
  if (stage_->scene().origin() != Vec3d{}) return false;
  shadows_.update(context, *figure_);
  return true;
}

void Overlay::draw(Context& context, const Sighting& sighting, Vec2<double> target_size,
                   double time, const MutableImageView& frame) {
  if (soft_) sighting.found ? soft_->advance(context, sighting, time) : soft_->pause();
  if (!sighting.found || (soft_ && !show_soft_model(context))) return;
  compositor_.draw(context, *figure_, shadows_, sighting, target_size, frame);
}

}  // namespace trilume::ar
