#pragma once

#include "trilume/pipeline/job.h"

namespace trilume {

/// The steps apply in the order of the members, and the first four as one float64 matrix.
struct ConvertJob {
  Vec3d scale{1, 1, 1};
  /// Degrees about x, then y, then z.
  Vec3d rotate{};
  Vec3d translate{};
  Matrix4 matrix;
  bool weld = false;
  MeshSaveOptions save;
};

struct Conversion {
  /// The mesh that was saved.
  Mesh mesh;
  /// How many positions were merged into others.
  Index welded = 0;
};

Conversion convert(const JobContext& where, const std::filesystem::path& input,
                   const std::filesystem::path& output, const ConvertJob& job = {},
                   const MeshLoadOptions& load = {});

/// Without a format, each output has that of its input, except that glTF becomes OBJ.
BatchResult convert_each(const JobContext& where, const Batch& batch, const ConvertJob& job = {});

}  // namespace trilume
