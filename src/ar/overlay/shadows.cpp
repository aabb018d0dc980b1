#include "ar/overlay/shadows.h"

#include "ar/overlay/shadows_kernels.h"
#include "core/math/random.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "render/camera/frame.h"
#include "render/integrator/studio.h"
#include "spatial/scene_state.h"
#include "vision/geometry/homography.h"

namespace trilume::ar {
namespace {

/// The key light's radius over its distance.
constexpr float key_size = 0.16f;
/// The shares of the ground's light that come from the sky and from the key light.
constexpr double sky_share = 0.62;
constexpr double key_share = 0.48;
/// The range of ambient occlusion, as a multiple of the model's size.
constexpr double occlusion_range = 0.8;

/// Returns the bounds of the box's shadow on the ground.
Box3d shadow_of(const Box3d& box, Vec3d slant) {
  Box3d shadow;
  for (const double z : {box.min.z, box.max.z}) {
    for (const Vec3d corner : {box.min, box.max})
      shadow = merged(shadow, Vec3d{corner.x, corner.y, z} - slant * z);
  }
  return shadow;
}

Vec3d cells_below(Vec3d point, double cell) {
  return {std::floor(point.x / cell), std::floor(point.y / cell), std::floor(point.z / cell)};
}

/// Returns the first `count` elements of a buffer, which grows when it must.
template <class T>
View<T> room_in(Context& context, Buffer<T>& buffer, Index count) {
  if (buffer.size() < count) buffer = {context, count};
  return buffer.view().subview(0, count);
}

}  // namespace

Shadows::Shadows(const ModelOptions& options, double size, ShadowDetail detail)
    : detail_(detail), size_(size), reach_(options.shadow) {
  // The lowest of the sky would take the most rays, and gives little light.
  constexpr double highest_sine = 0.95;
  for (int k = 0; k < detail.sky_beams; ++k) {
    const Vec2f disc = spiral_point(k, detail.sky_beams);
    const Vec3d flat = Vec3d{disc.x, disc.y, 0} * highest_sine;
    slants_.push_back(flat / std::sqrt(1 - dot(flat, flat)) + Vec3d{0, 0, 1});
  }
  for (int k = 0; k < detail.key_beams; ++k) {
    const Vec2f disc = spiral_point(k, detail.key_beams);
    const Vec3d toward = cast<double>(
        turned_to(cast<float>(unit(options.light)), {key_size * disc.x, key_size * disc.y, 1}));
    slants_.push_back(toward / toward.z);
  }
}

ShadowsView Shadows::view(Vec2<double> target_size) const {
  ShadowsView view = view_;
  view.limit = reach_ == ShadowReach::target ? vision::narrowed(target_size * 0.5)
                                             : Vec2f{INFINITY, INFINITY};
  return view;
}

void Shadows::place_grids(Context& context, const Box3d& box, double cell) {
  const Vec3d first = cells_below(box.min, cell);
  const Vec3i nodes = cast<int>(cells_below(box.max, cell) - first) + Vec3i{2, 2, 2};
  const View<VisibilitySums> sums =
      room_in(context, sums_, Index{VisibilityGrid::faces} * nodes.x * nodes.y * nodes.z);
  fill_fields(context, sums, 0);
  view_ = {{cast<float>(first * cell), static_cast<float>(1 / cell), nodes, sums}};
  ground_bounds_ = {};
  if (reach_ == ShadowReach::none) return;

  const Vec3d margin = Vec3d{1, 1, 0} * std::min(occlusion_range * size_, 2 * box.max.z);
  Box3d ground = shadow_of({box.min - margin, box.max + margin}, {0, 0, 1});
  for (std::size_t k = detail_.sky_beams; k < slants_.size(); ++k)
    ground = merged(ground, shadow_of(box, slants_[k]));
  double texel = cell;
  while (max_component(ground.size()) > 6 * detail_.cells * texel) texel *= 2;
  constexpr int apron = ShadeGround::reach + 2;
  const Vec3d low = cells_below(ground.min, texel) - Vec3d{apron, apron, 0};
  const Vec3d high = cells_below(ground.max, texel) + Vec3d{apron + 1, apron + 1, 0};
  ground_bounds_ = {{low.x * texel, low.y * texel, 0}, {high.x * texel, high.y * texel, 0}};
  view_.ground = {{static_cast<float>(low.x * texel), static_cast<float>(low.y * texel)},
                  static_cast<float>(1 / texel),
                  {static_cast<int>(high.x - low.x), static_cast<int>(high.y - low.y)}};
}

void Shadows::update(Context& context, const ShadedModel& shaded) {
  Box3d box = shaded.scene.bounds();
  box.min.z = std::max(box.min.z, 0.0);
  box.max.z = std::max(box.max.z, box.min.z);
  double cell = size_ / detail_.cells;
  while (max_component(box.size()) > 1.5 * detail_.cells * cell) cell *= 2;
  place_grids(context, box, cell);
  const Index texels = Index{view_.ground.texels.x} * view_.ground.texels.y;
  const View<std::uint32_t> darkness = room_in(context, darkness_, texels);
  fill_fields(context, darkness, 0);

  std::vector<LightBeam> beams;
  int rays = 0;
  const double ray_share = std::pow(cell * view_.ground.per_texel, 2) * CastLight::black;
  Random random(0, 0, 0);
  for (const Vec3d slant : slants_) {
    const bool is_key = std::ssize(beams) >= detail_.sky_beams;
    const Box3d shadow = shadow_of(box, slant);
    const Vec3d first = cells_below(shadow.min, cell);
    const Vec3i count = cast<int>(cells_below(shadow.max, cell) - first) + Vec3i{1, 1, 0};
    const Vec3d offset{0.02 + 0.96 * random.uniform(), 0.02 + 0.96 * random.uniform(), 0};
    const Vec3f end = cast<float>((first + offset) * cell);
    const double share = is_key ? key_share / detail_.key_beams : sky_share / detail_.sky_beams;
    beams.push_back({cast<float>(slant),
                     is_key ? 1 : 0,
                     {end.x, end.y},
                     count.x,
                     rays,
                     static_cast<float>(share * ray_share)});
    rays += count.x * count.y;
  }
  const Buffer<LightBeam> queued = queue_upload(context, beams);
  for_each(context, rays,
           CastLight{.scene = shaded.scene.state().bvhs[0].view(),
                     .surfaces = shaded.surfaces.view(shaded.scene),
                     .materials = shaded.materials.view(shaded.scene),
                     .is_see_through = shaded.materials.is_see_through(),
                     .beams = queued,
                     .cell = static_cast<float>(cell),
                     .top = static_cast<float>(box.max.z + cell),
                     .occlusion_range = static_cast<float>(occlusion_range * size_),
                     .model = view_.model,
                     .ground = view_.ground,
                     .darkness = darkness});

  const View<float> shade = room_in(context, shade_, texels);
  for_each(context, texels, ShadeGround{view_.ground, darkness, shade});
  view_.shade = shade;
}

}  // namespace trilume::ar
