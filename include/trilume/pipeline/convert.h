#pragma once

#include <optional>

#include "trilume/model/model.h"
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
  /// The most triangles that remain, with every instance counted.
  std::optional<Index> simplify;
  MeshSaveOptions save;
};

struct Conversion {
  /// What was saved: a model if both files have a scene, and otherwise a mesh.
  Mesh mesh;
  std::optional<Model> model;
  /// These count every instance.
  Index positions = 0;
  Index triangles = 0;
  /// How many positions were merged into others.
  Index welded = 0;
  /// The degrees about x that would have kept the model upright, where one of the two formats has
  /// +y up and the other +z. It is 0 if the output records its up, or if the job turns the model.
  double upright_turn = 0;
};

Conversion convert(const JobContext& where, const std::filesystem::path& input,
                   const std::filesystem::path& output, const ConvertJob& job = {},
                   const MeshLoadOptions& load = {});

/// Without a format, each output has that of its input, except that glTF becomes OBJ, that PCD and
/// OFF become PLY, and that FBX, COLLADA and 3MF become GLB.
BatchResult convert_each(const JobContext& where, const Batch& batch, const ConvertJob& job = {});

}  // namespace trilume
