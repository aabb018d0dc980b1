#include "trilume/mesh/measure.h"
#include "trilume/mesh/shapes.h"
#include "trilume/mesh/transform.h"
#include "trilume/render/surfels.h"

#include "ar/overlay/overlay.h"
#include "core/host_memory.h"
#include "core/require.h"
#include "render/camera/frame.h"

namespace trilume::ar {
namespace {

/// Returns the smallest rotation that takes `up` to z. For y, it leaves the model's front toward
/// the picture's foot.
Matrix4 standing(Vec3d up) {
  const Vec3d axis = cross(unit(up), Vec3d{0, 0, 1});
  const double angle = std::atan2(length(axis), unit(up).z);
  return Pose{(axis == Vec3d{} ? Vec3d{1, 0, 0} : unit(axis)) * angle}.matrix();
}

}  // namespace

Mesh drawable_copy(Context& context, const Mesh& model) {
  require(!model.positions.empty(), "the model is empty");
  Mesh copy = to_device(context, model);
  if (copy.triangles.empty()) {
    require(is_point_cloud(copy), "the model has only lines, which are not drawn");
    require(max_component(bounds(context, copy).size()) > 0, "the model is a single point");
    copy = make_surfels(context, copy);
  }
  require(max_component(triangle_bounds(context, copy).size()) > 0, "the model is a single point");
  return copy;
}

void place(Context& context, const ModelOptions& options, Vec2<double> target_size, Mesh& model) {
  // The model rotates about its own centre, so that one in map coordinates keeps its detail.
  const Matrix4 turning = Matrix4::rotation(options.rotate);
  transform(context,
            options.as_is ? turning
                          : turning * standing(options.up.value_or(model.up)) *
                                Matrix4::translation(-triangle_bounds(context, model).center()),
            model);
  const Box3d box = triangle_bounds(context, model);
  const double longest = max_component(box.size());
  const double fitted = options.as_is ? longest : std::min(target_size.x, target_size.y) * 2 / 3;
  const double scale = options.scale.value_or(options.size.value_or(fitted) / longest);
  const Vec3d foot = options.as_is ? Vec3d{} : Vec3d{box.center().x, box.center().y, box.min.z};
  const double size = scale * longest;
  const double distance = length((box.center() - foot) * scale + options.translate);
  require(size >= 1e-4 * target_size.x && size <= 1e4 * target_size.x,
          "the model would be {:.3g} m long, on a target {:.3g} m wide; check its size or scale",
          size, target_size.x);
  require(distance <= 100 * size,
          "the model would be {:.3g} m from the target, which is over 100 times its own size",
          distance);
  transform(context,
            Matrix4::translation(options.translate) * Matrix4::scaling({scale, scale, scale}) *
                Matrix4::translation(-foot),
            model);
  require(model.origin == Vec3d{}, "the model is too large or too far from the target, at {:.3g} m",
          distance);
  if (size > 5 * std::max(target_size.x, target_size.y)) {
    context.warn(fmt::format(
        "the model is {:.3g} m long, on a target {:.3g} m wide, so the camera may be inside it",
        size, target_size.x));
  }
  if (triangle_bounds(context, model).max.z < -1e-4 * size)
    context.warn("the model lies wholly beneath the target's plane, which hides it");
}

Mesh make_marker(Context& context, Vec2<double> target_size) {
  std::vector<Vec3f> positions;
  std::vector<Vec3f> colors;
  std::vector<Vec3i> triangles;
  Context host = make_host_context(context);
  const auto add = [&](Mesh part, const Matrix4& matrix, Vec3f color) {
    transform(host, matrix, part);
    const auto first = static_cast<std::int32_t>(positions.size());
    for (const Vec3i corners : to_host(host, part.triangles))
      triangles.push_back(corners + Vec3i{first, first, first});
    for (const Vec3f position : to_host(host, part.positions)) positions.push_back(position);
    colors.resize(positions.size(), color);
  };
  const double reach = 0.4 * std::min(target_size.x, target_size.y);
  const double r = 0.03 * reach;
  const Outline arrow{{0, 0}, {r, 0}, {r, 0.8 * reach}, {2.5 * r, 0.8 * reach}, {0, reach}};
  add(revolve(host, arrow, 16), Matrix4::rotation({0, 0, -90}), {0.95f, 0.2f, 0.2f});
  add(revolve(host, arrow, 16), {}, {0.2f, 0.85f, 0.25f});
  add(revolve(host, arrow, 16), Matrix4::rotation({90, 0, 0}), {0.25f, 0.4f, 1});
  constexpr Vec3f cyan{0.1f, 0.95f, 0.95f};
  for (const double side : {-0.5, 0.5}) {
    add(make_box(host, {target_size.x + r, r, r}),
        Matrix4::translation({0, side * target_size.y, 0}), cyan);
    add(make_box(host, {r, target_size.y - r, r}),
        Matrix4::translation({side * target_size.x, 0, 0}), cyan);
  }
  Mesh marker = make_mesh(context, host_view(positions), host_view(triangles));
  marker.colors = to_device(context, colors);
  return marker;
}

}  // namespace trilume::ar
