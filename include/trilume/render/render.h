#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "trilume/core/color.h"
#include "trilume/image/image.h"
#include "trilume/render/camera.h"

namespace trilume {

namespace detail {
struct RendererState;
}

constexpr int max_render_samples = 4096;
constexpr int max_render_layers = 1024;

enum class Shading : std::uint8_t {
  /// Smooth surfaces under lights that turn with the camera, with ambient occlusion and soft
  /// shadows.
  studio,
  /// The colour times the cosine between the ray and the triangle's normal.
  headlight,
  /// The colour alone.
  unlit,
};

struct RenderOptions {
  /// Which results to make.
  bool color = true;
  bool depth = false;
  bool normals = false;
  bool ids = false;

  /// Samples for each pixel of the colour picture. More give smoother edges and shadows.
  int samples = 8;
  /// Whether the scene casts a soft shadow on an unseen floor. The maps never show that floor.
  bool floor_shadow = true;
  /// The floor's height along `up`, in the scene's coordinates. Without it, the floor is at the
  /// scene's lowest point.
  std::optional<double> floor_height;
  /// The direction away from the floor; without it, the first mesh's.
  std::optional<Vec3d> up;
  /// Whether the normal map holds the smooth normals of the picture, not the triangles' own.
  bool smooth_normals = false;
  /// Whether maps show the nearest triangle even where it is cut out or fully transparent.
  /// Otherwise they see through it there, as the picture does.
  bool solid_maps = false;
  /// Turn this off when the warnings of `load_mesh`, which also names missing textures, have been
  /// shown.
  bool warn_of_missing_textures = true;

  // The rest shape the colour picture. They change the maps only by making a surface fully
  // transparent, or by replacing a material that has holes.

  Shading shading = Shading::studio;
  /// Whether studio lights cast shadows, on the floor too, and nearby surfaces darken each other
  /// (ambient occlusion).
  bool shadows = true;
  /// The background's colour in sRGB, from 0 to 1.
  Vec3f background{240 / 255.0f, 241 / 255.0f, 243 / 255.0f};
  /// Whether the picture has an alpha channel in place of the background.
  bool transparent = false;
  /// Multiplies the opacity of every surface.
  float opacity = 1;
  /// How many of the nearest surfaces along a ray are blended, front to back. The background shows
  /// through whatever they leave.
  int layers = 10;
  /// This is empty, or has one element for each instance. A colour takes the place of the mesh's
  /// materials, textures and vertex colours.
  std::vector<std::optional<InstanceColor>> instance_colors;
};

/// Throws ArgumentError, naming the option, for a value that is impossible whatever the scene.
void validate(const RenderOptions& options);

/// One view of a `Rendering`, which owns the values. Each array is height by width by channels.
struct RenderedView {
  int width = 0;
  int height = 0;
  View<const std::uint8_t> color;
  View<const float> depth;
  View<const float> normals;
  View<const std::int32_t> ids;
};

/// A result that was not asked for is empty. Maps are taken at pixel centres, never averaged.
///
/// Several views lie one below another, so that each image's values are an array of views by height
/// by width by channels.
struct Rendering {
  /// Three channels of sRGB; with `transparent`, a fourth of straight alpha.
  Image<std::uint8_t> color;
  /// Distance along the camera's axis; infinity on the background.
  Image<float> depth;
  /// Three channels: unit vectors in world space, turned toward the camera; zero on the background.
  Image<float> normals;
  /// Two channels, instance and triangle; -1 on the background.
  Image<std::int32_t> ids;
  int view_count = 0;

  /// Throws ArgumentError unless `index` is from 0 to `view_count` - 1.
  RenderedView view(int index) const;
};

/// Returns the indices of the views that show only the background. `options` are those that drew
/// them.
std::vector<int> blank_views(Context& context, const Rendering& rendering,
                             const RenderOptions& options);

/// Draws a scene, anti-aliased. A texture that cannot be read gets a warning, and is left out. It
/// reports progress as "rendering". Throws ArgumentError for an impossible camera or option.
Rendering render(Context& context, const Scene& scene, const Camera& camera,
                 const RenderOptions& options = {});

/// Draws one view for each camera. The cameras' pictures must all have one size.
Rendering render_views(Context& context, const Scene& scene, const std::vector<Camera>& cameras,
                       const RenderOptions& options = {});

/// Keeps what all views of a scene share, its smooth normals and decoded textures, from one call to
/// the next. The scene must outlive it. Instances may move between calls. A refit needs a new
/// renderer, unless each mesh that moved has normals of its own and was changed in place.
class Renderer {
 public:
  Renderer(Context& context, const Scene& scene, const RenderOptions& options = {});
  Renderer(Context& context, Scene&& scene, const RenderOptions& options = {}) = delete;
  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  ~Renderer();

  Rendering render(Context& context, const Camera& camera) const;
  Rendering render_views(Context& context, const std::vector<Camera>& cameras) const;

 private:
  std::unique_ptr<detail::RendererState> state_;
};

}  // namespace trilume
