#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "trilume/render/orbit.h"
#include "trilume/render/render.h"
#include "trilume/render/surfels.h"

#include "support/job.h"

namespace trilume::cli {

/// Of the arrays in an NPZ file of views.
constexpr std::int32_t archive_version = 1;

/// The four results of rendering, as flags and archives name them.
constexpr std::array<std::string_view, 4> result_names{"color", "depth", "normals", "ids"};
/// In the order of `result_names`.
using ResultChoice = std::array<bool, 4>;

/// Calls `visit(place in result_names, image)` for each result.
template <class Visit>
void for_each_result(const Rendering& rendering, const Visit& visit) {
  visit(0, rendering.color);
  visit(1, rendering.depth);
  visit(2, rendering.normals);
  visit(3, rendering.ids);
}

/// What `render` is asked to draw: all of its options but the names of meshes and outputs.
class RenderRequest {
 public:
  void add_options(std::vector<Flag>& options);

  /// Call it first. It reads a file of cameras, and throws for options that are wrong or at odds.
  void settle(std::size_t meshes, bool has_archive, bool has_picture_file);
  /// Adds to the results that are drawn.
  void want(const ResultChoice& results);

  const RenderOptions& options() const { return options_; }
  const SurfelOptions& surfels() const { return surfels_; }
  const ResultChoice& archive_results() const { return archive_results_; }
  const std::optional<std::filesystem::path>& camera_file() const { return camera_file_; }
  bool normalizes() const { return normalize_ || given_normalization_ != Matrix4{}; }
  /// Moves a mesh by `--normalize`, or else by the camera file's matrix. Returns the matrix.
  Matrix4 normalize(Context& context, Mesh& mesh) const;
  /// Nothing for the one plain view, whose files have no axis of views.
  std::optional<int> views() const;
  /// Nothing when the views are not seeded.
  std::optional<std::uint64_t> seed() const;

  std::vector<Camera> cameras(Context& context, const Scene& scene,
                              std::optional<std::uint64_t> seed) const;
  /// About how long one core takes to draw all views of a model.
  double seconds_to_draw() const;
  /// For a manifest.
  Json settings() const;

 private:
  void add_camera_options(std::vector<Flag>& options);
  void add_picture_options(std::vector<Flag>& options);
  void settle_cameras();
  bool orbits() const { return scattered_ || turntable_; }

  CameraOptions camera_;
  /// Whether an option has set the camera's size, field of view, eye or target.
  bool camera_is_set_ = false;
  OrbitOptions orbit_;
  bool scattered_ = false;
  bool turntable_ = false;
  bool has_seed_ = false;
  std::optional<std::filesystem::path> camera_file_;
  std::vector<Camera> given_cameras_;
  Matrix4 given_normalization_;

  /// Loading has already warned of missing textures.
  RenderOptions options_{.color = false, .warn_of_missing_textures = false};
  SurfelOptions surfels_;
  /// One of those given that shape the colour picture; empty for none.
  std::string picture_option_;
  std::optional<Shading> shading_;
  std::optional<float> opacity_;
  bool see_through_ = false;
  bool has_background_ = false;
  bool normalize_ = false;
  ResultChoice archive_results_{false, true, true, false};
  bool has_archive_results_ = false;
};

}  // namespace trilume::cli
