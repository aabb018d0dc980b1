#include "ar/overlay/overlay.h"

#include "trilume/mesh/measure.h"

namespace trilume::ar {

Overlay::Overlay(Context& context, const std::shared_ptr<const Mesh>& mesh,
                 const ModelOptions& options, const ShadowDetail& detail)
    : render_options_{.warn_of_missing_textures = options.warn_of_missing_textures},
      shadows_(options, max_component(triangle_bounds(context, *mesh).size()), detail),
      compositor_(context, options) {
  if (options.soft) {
    soft_ = std::make_unique<SoftModel>(context, mesh, options);
    stage_ = std::make_unique<softbody::Stage>(soft_->simulation().world());
    return;
  }
  if (options.color) render_options_.instance_colors = {InstanceColor{*options.color}};
  rigid_ = std::make_unique<Scene>(context, std::vector{mesh});
  shaded_ = std::make_unique<ShadedModel>(context, *rigid_, render_options_);
  shadows_.update(context, *shaded_);
}

bool Overlay::show_soft_model(Context& context) {
  const std::shared_ptr<const Mesh> surface = soft_->simulation().surface(context, 0);
  // A loose body that has slid far off has an origin of its own.
  if (surface->triangles.empty() || surface->origin != Vec3d{}) return false;
  std::unique_ptr<ShadedModel> kept = std::move(shaded_);
  if (stage_->show(context, {surface}) || !kept) {
    kept.reset();
    render_options_.instance_colors = stage_->colors();
    kept = std::make_unique<ShadedModel>(context, stage_->scene(), render_options_);
    render_options_.warn_of_missing_textures = false;
  }
  shaded_ = std::move(kept);
  if (stage_->scene().origin() != Vec3d{}) return false;
  shadows_.update(context, *shaded_);
  return true;
}

void Overlay::draw(Context& context, const Sighting& sighting, Vec2<double> target_size,
                   double time, const MutableImageView& frame) {
  if (soft_) sighting.found ? soft_->advance(context, sighting, time) : soft_->pause();
  if (!sighting.found || (soft_ && !show_soft_model(context))) return;
  compositor_.draw(context, *shaded_, shadows_, sighting, target_size, frame);
}

}  // namespace trilume::ar
