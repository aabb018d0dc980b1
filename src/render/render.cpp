#include "trilume/render/render.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "trilume/render/options.h"

#include "core/parallel/parallel.h"
#include "core/require.h"
#include "render/camera/frame.h"
#include "render/camera/viewpoint.h"
#include "render/integrator/maps_kernels.h"
#include "render/integrator/picture.h"
#include "spatial/cloud/cloud.h"
#include "spatial/ray/cast_rays.h"
#include "spatial/scene_state.h"

namespace trilume {

struct detail::RendererState {
  const Scene& scene;
  RenderOptions options;
  Surfaces surfaces;
  /// Only the colour picture needs these, and maps that may have cut-outs to see through.
  std::optional<MaterialSet> materials;
};

namespace {

bool is_fraction(float value) { return value >= 0 && value <= 1; }
bool is_color(Vec3f c) { return is_fraction(c.x) && is_fraction(c.y) && is_fraction(c.z); }

void require_cameras(const Scene& scene, const std::vector<Camera>& cameras) {
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    const Camera& camera = cameras[i];
    const std::string name = cameras.size() == 1 ? "render" : fmt::format("render: view {}", i);
    require_camera(camera, name);
    require(max_component(absolute(camera.eye() - scene.origin())) <= max_scene_coordinate,
            "{}: the eye is too far away; rays can be traced only up to {}", name,
            max_scene_coordinate);
    require(camera.width == cameras[0].width && camera.height == cameras[0].height,
            "{} is {}x{}, but the first is {}x{}", name, camera.width, camera.height,
            cameras[0].width, cameras[0].height);
  }
  require(std::ssize(cameras) * cameras[0].height <= INT_MAX,
          "render: the views of one call can have {} rows in all", INT_MAX);
}

/// Returns one view's part of an image that holds `count` views.
template <class Picture>
auto values_of_view(Picture& image, Index view, Index count) {
  const Index size = image.values().size() / count;
  return image.values().subview(view * size, size);
}

bool needs_materials(const Scene& scene, const RenderOptions& options) {
  if (options.color) return true;
  if (options.solid_maps) return false;
  return options.opacity == 0 || !options.instance_colors.empty() ||
         std::ranges::any_of(scene.meshes(),
                             [](const auto& mesh) { return !mesh->materials.empty(); });
}

void draw_maps(Context& context, const detail::RendererState& state,
               const std::vector<Camera>& cameras, Rendering& result) {
  const Index count = std::ssize(cameras);
  const bool has_holes =
      !state.options.solid_maps && state.materials && state.materials->has_holes();
  for (Index i = 0; i < count; ++i) {
    const Camera& camera = cameras[i];
    const Viewpoint viewpoint(context, state.scene, camera);
    const PixelRays rays{viewpoint.rays(), static_cast<std::uint32_t>(camera.width),
                         static_cast<std::uint32_t>(camera.height), PixelTiles(camera.width)};
    const MapArrays maps{.rays = rays,
                         .surfaces = viewpoint.placed(state.surfaces.view(state.scene)),
                         .smooth_normals = state.options.smooth_normals,
                         .depth = values_of_view(result.depth, i, count),
                         .normals = values_of_view(result.normals, i, count),
                         .ids = values_of_view(result.ids, i, count)};
    with_scene_view(state.scene, viewpoint.layout(), [&]<class SceneView>(const SceneView& view) {
      const Index pixels = rays.tiles.count(camera.height);
      if (has_holes) {
        for_each(context, pixels,
                 TraceMapsThroughHoles<SceneView>{
                     view, viewpoint.placed(state.materials->view(state.scene)), maps});
      } else {
        cast_picture(context, pixels, RayBatch<SceneView, PixelRays, MapArrays>{view, rays, maps});
      }
    });
    if (!state.options.color && context.device().is_cpu())
      context.report_progress("rendering", static_cast<double>(i) / static_cast<double>(count));
  }
}

}  // namespace

void validate(const RenderOptions& options) {
  require_in_range(options, "render");
  for (std::size_t i = 0; i < options.instance_colors.size(); ++i) {
    const InstanceColor given = options.instance_colors[i].value_or(InstanceColor{});
    require(is_color(given.color) && is_fraction(given.opacity),
            "render: instance_colors: the numbers of row {} must be from 0 to 1", i);
  }
}

RenderedView Rendering::view(int index) const {
  require(index >= 0 && index < view_count, "there is no view {}: the rendering has {}", index,
          view_count);
  return {.width = std::max({color.width(), depth.width(), normals.width(), ids.width()}),
          .height = std::max({color.height(), depth.height(), normals.height(), ids.height()}) /
                    view_count,
          .color = values_of_view(color, index, view_count),
          .depth = values_of_view(depth, index, view_count),
          .normals = values_of_view(normals, index, view_count),
          .ids = values_of_view(ids, index, view_count)};
}

std::vector<int> blank_views(Context& context, const Rendering& rendering,
                             const RenderOptions& options) {
  const auto is_here = [&](const auto& image) {
    return image.empty() || image.device() == context.device();
  };
  require(is_here(rendering.color) && is_here(rendering.depth) && is_here(rendering.normals) &&
              is_here(rendering.ids),
          "blank_views: the rendering is not on the context's device, {}", context.device().name());
  const Vec3f background = options.background;
  std::vector<int> blank;
  for (int i = 0; i < rendering.view_count; ++i) {
    const RenderedView view = rendering.view(i);
    const CountForeground count{
        .depth = view.depth,
        .ids = view.ids,
        .normals = view.normals,
        .color = view.color,
        .transparent = rendering.color.channels() == 4,
        .background = {to_byte(background.x), to_byte(background.y), to_byte(background.z)}};
    if (reduce(context, Index{view.width} * view.height, count) == 0) blank.push_back(i);
  }
  return blank;
}

Renderer::Renderer(Context& context, const Scene& scene, const RenderOptions& options) {
  require_scene_on_device(context, scene, "render");
  validate(options);
  const std::size_t colors = options.instance_colors.size();
  require(colors == 0 || colors == scene.instances().size(),
          "render: instance_colors has {} rows, but there are {} instances", colors,
          scene.instances().size());
  const bool smooth = (options.color && options.shading == Shading::studio) ||
                      (options.normals && options.smooth_normals);
  const Scene& seen = with_discs(context, scene);
  state_ = std::make_unique<detail::RendererState>(
      detail::RendererState{seen, options, Surfaces(context, seen, smooth)});
  if (needs_materials(seen, options)) state_->materials.emplace(context, seen, options);
}

Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

Rendering Renderer::render(Context& context, const Camera& camera) const {
  return render_views(context, {camera});
}

Rendering Renderer::render_views(Context& context, const std::vector<Camera>& cameras) const {
  const auto& [scene, options, surfaces, materials] = *state_;
  require_scene_on_device(context, scene, "render");
  if (cameras.empty()) return {};
  require_cameras(scene, cameras);

  context.report_progress("rendering", 0);
  const int width = cameras[0].width;
  const int rows = cameras[0].height * static_cast<int>(cameras.size());
  Rendering result;
  result.view_count = static_cast<int>(cameras.size());
  if (options.color)
    result.color = {context, width, rows, options.transparent ? 4 : 3, options.transparent};
  if (options.depth) result.depth = {context, width, rows, 1};
  if (options.normals) result.normals = {context, width, rows, 3};
  if (options.ids) result.ids = {context, width, rows, 2};
  if (options.depth || options.normals || options.ids) draw_maps(context, *state_, cameras, result);
  if (options.color && materials)
    draw_pictures(context, scene, surfaces, *materials, cameras, options, result.color);
  context.report_progress("rendering", 1);
  return result;
}

Rendering render(Context& context, const Scene& scene, const Camera& camera,
                 const RenderOptions& options) {
  return Renderer(context, scene, options).render(context, camera);
}

Rendering render_views(Context& context, const Scene& scene, const std::vector<Camera>& cameras,
                       const RenderOptions& options) {
  return Renderer(context, scene, options).render_views(context, cameras);
}

}  // namespace trilume
