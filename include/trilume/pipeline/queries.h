#pragma once

// The answers of ray and point queries, as NPY, CSV or NPZ files, by the output's extension.

#include <cmath>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "trilume/pipeline/job.h"
#include "trilume/spatial/raycast.h"
#include "trilume/spatial/sample.h"

namespace trilume {

/// The rays or points of a query: an NPY or CSV file, or else arrays on the context's device.
template <class Float32, class Float64>
struct QueryInput {
  std::filesystem::path file;
  std::variant<Float32, Float64> arrays;
  /// The axes that the arrays' rows lie along, which the output keeps. Without it, they are a list.
  std::optional<std::vector<Index>> shape;
};

using RayInput = QueryInput<Rays, Rays64>;
using PointInput = QueryInput<View<const Vec3f>, View<const Vec3d>>;

/// At most one of `count`, `any` and `all` can be set. With none, each ray gets its closest hit.
struct RaycastJob {
  RayInput rays;
  /// Whether the closest hit comes with the number of crossings.
  bool count = false;
  /// Whether the output says only if each ray hits anything.
  bool any = false;
  /// Whether the output has every crossing, with the number of its ray.
  bool all = false;
  /// Hits count from `t_min` to `t_max`, and within the rays' own interval.
  float t_min = past_own_surface;
  float t_max = INFINITY;
  /// A file with a triangle for each ray to pass through.
  std::filesystem::path skip;
};

struct RaycastSummary {
  Index triangles = 0;
  Index rays = 0;
  /// The number of crossings, with `all`.
  std::optional<Index> hits;
};

RaycastSummary save_hits(const JobContext& where, const SceneSource& source,
                         const std::filesystem::path& output, const RaycastJob& job);

/// Exactly one of `points`, `grid` and `samples` must be given.
struct DistanceJob {
  /// Whether the mesh, which must be one file, is first moved by its `normalizing_matrix`.
  bool normalize = false;
  std::optional<PointInput> points;
  /// The number of points along each axis. Unless the region has a box, the cells are cubes.
  std::optional<Vec3i> grid;
  /// The number of points that `sample_mix` draws.
  std::optional<int> samples;
  DistanceOptions distance;
  MixOptions mix;
  Region region;
};

struct DistanceSummary {
  Index triangles = 0;
  Index points = 0;
  /// The name of the rule that was used, or "none".
  std::string sign_rule;
  std::optional<Matrix4> normalization;
  /// The box of the grid or the samples.
  std::optional<Box3d> box;
  /// These two describe samples, as in `MixedSamples`.
  std::array<Index, 3> counts{};
  double sigma = 0;
};

DistanceSummary save_distances(const JobContext& where, const SceneSource& source,
                               const std::filesystem::path& output, const DistanceJob& job);

/// Writes an NPZ file of a grid or of samples for each model. Each model's samples get a seed that
/// depends only on the job's seed and the output's name.
BatchResult distance_each(const JobContext& where, const Batch& batch, const DistanceJob& job);

}  // namespace trilume
