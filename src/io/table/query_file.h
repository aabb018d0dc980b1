#pragma once

// Reads files of points, of rays, and of the triangles that rays skip. Each constructor checks all
// that its file's start shows, so that a program can refuse it before the long work. `Real` is
// float or double, and `read_budget` is as in `MeshLoadOptions`. All of them throw FileError.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "trilume/core/buffer.h"

#include "io/table/array_reader.h"

namespace trilume {

class QueryFile {
 public:
  QueryFile(const QueryFile&) = delete;
  QueryFile& operator=(const QueryFile&) = delete;

  const std::filesystem::path& name() const { return file_.name(); }
  Index expected_rows() const { return reader_->expected_rows(); }

 protected:
  QueryFile(const std::filesystem::path& path, ArrayForm form)
      : file_(open_text(path)), form_(std::move(form)), reader_(open_array(file_, form_)) {}
  ~QueryFile() = default;

  InputFile file_;
  ArrayForm form_;
  std::unique_ptr<ArrayReader> reader_;
};

template <class Real>
struct LoadedPoints {
  std::vector<Index> shape;
  Buffer<Vec3<Real>> points;
};

class PointFile : public QueryFile {
 public:
  explicit PointFile(const std::filesystem::path& path);

  /// Warns of points that are not finite.
  template <class Real>
  LoadedPoints<Real> read(Context& context, std::size_t read_budget) const;
};

template <class Real>
struct RayArray {
  std::vector<Index> shape;
  Buffer<Vec3<Real>> origins;
  Buffer<Vec3f> directions;
  /// Each ray's t_min and t_max. It is empty when the file has neither.
  Buffer<Vec2f> intervals;
};

class RayFile : public QueryFile {
 public:
  explicit RayFile(const std::filesystem::path& path);

  /// Warns of rays that are not finite or have no direction.
  template <class Real>
  RayArray<Real> read(Context& context, std::size_t read_budget) const;
};

struct SkipArray {
  Buffer<std::int32_t> triangles;
  /// The triangles' instances. It is empty when the file has no such column.
  Buffer<std::int32_t> instances;
};

class SkipFile : public QueryFile {
 public:
  explicit SkipFile(const std::filesystem::path& path);

  bool has_instances() const { return reader_->has(1); }
  /// Each index must be -1, or below its count.
  SkipArray read(Context& context, std::size_t read_budget, Index triangles, Index instances) const;
};

}  // namespace trilume
