#pragma once

// Reads files of points, of rays, and of the triangles that rays skip. Each constructor checks all
// that its file's start shows, so that a program can refuse it before the long work. `Real` is
// float or double, and `read_budget` is as in `MeshLoadOptions`. All of them throw FileError.

#include <cstdint>
#include <filesystem>
#include <vector>

#include "trilume/core/buffer.h"

#include "io/table/column_file.h"

namespace trilume {

template <class Real>
struct LoadedPoints {
  std::vector<Index> shape;
  Buffer<Vec3<Real>> points;
};

class PointFile : public ColumnFile {
 public:
  explicit PointFile(const std::filesystem::path& path);

  /// Warns of points that are not finite.
  template <class Real>
  LoadedPoints<Real> read(Context& context, std::size_t read_budget);
};

/// Rays are read as float64, because one from far away needs it whatever the scene is.
struct RayArray {
  std::vector<Index> shape;
  Buffer<Vec3d> origins;
  Buffer<Vec3d> directions;
  /// Each ray's t_min and t_max. It is empty when the file has neither. A file without t_min gives
  /// the negative zero that stands for the default.
  Buffer<Vec2f> intervals;
};

class RayFile : public ColumnFile {
 public:
  explicit RayFile(const std::filesystem::path& path);

  /// Warns of rays that are not finite or have no direction.
  RayArray read(Context& context, std::size_t read_budget);
};

struct SkipArray {
  Buffer<std::int32_t> triangles;
  /// The triangles' instances. It is empty when the file has no such column.
  Buffer<std::int32_t> instances;
};

class SkipFile : public ColumnFile {
 public:
  explicit SkipFile(const std::filesystem::path& path);

  bool has_instances() const { return has(1); }
  /// Each index must be -1, or below its count.
  SkipArray read(Context& context, std::size_t read_budget, Index triangles, Index instances);
};

}  // namespace trilume
