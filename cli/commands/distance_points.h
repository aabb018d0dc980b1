#pragma once

// The points that `distance` makes for itself: a grid, or seeded samples.

#include <array>
#include <optional>
#include <vector>

#include "trilume/spatial/distance.h"

#include "support/job.h"

namespace trilume::cli {

template <class Real>
struct DrawnSamples {
  /// Those on the surface, then those near it, then those in the box.
  Buffer<Vec3<Real>> points;
  /// Of the triangles that they were drawn from, and zero in the box; empty unless wanted.
  Buffer<Vec3f> normals;
};

/// The options that place them.
class PointPlan {
 public:
  void add_options(std::vector<Flag>& options);
  /// Throws UsageError unless there is exactly one source of points, and every option suits it.
  void check(bool has_point_file) const;

  bool is_grid() const { return grid_.has_value(); }
  bool is_samples() const { return samples_.has_value(); }
  /// 0 when the points come from a file.
  Index count() const;
  /// All that shapes the points, for a manifest.
  Json settings() const;

  Grid grid_for(const Scene& scene) const;

  std::uint64_t seed() const { return seed_.value_or(0); }
  /// On the surface, near it and in the box.
  std::array<Index, 3> sample_counts() const;
  Box3d box_for(const Scene& scene) const;
  /// In the scene's units.
  double sigma_for(const Scene& scene) const;
  bool wants_normals() const { return normals_; }
  template <class Real>
  DrawnSamples<Real> draw(Context& context, const Scene& scene, std::uint64_t seed) const;

 private:
  static constexpr Vec3d default_shares{0.2, 0.6, 0.2};
  static constexpr double default_spread = 0.01;
  static constexpr double default_padding = 0.05;

  std::optional<Vec3i> grid_;
  std::optional<int> samples_;
  std::optional<std::uint64_t> seed_;
  std::optional<Vec3d> shares_;
  std::optional<double> spread_;
  std::optional<double> padding_;
  std::optional<Box3d> box_;
  bool normals_ = false;
};

/// `[min, max]`.
Json describe_box(const Box3d& box);

}  // namespace trilume::cli
