#pragma once

#include <filesystem>

#include "trilume/core/context.h"
#include "trilume/core/portable.h"

namespace trilume::bench {

/// "scan": an OBJ file with the counts of the largest mesh in Possemiers and Lee's GPU importer
/// (2015). It is a closed, bumpy torus of n positions, n uvs, 5n normals and 2n triangles.
struct Scan {
  static constexpr Index full_triangles = 7'218'906;

  std::filesystem::path path;
  Index triangles;
  /// The number of distinct corners.
  Index vertices;
};

/// Writes the file into `folder` unless it is there.
Scan make_scan(Context& context, const std::filesystem::path& folder, double share_of_full = 1);

}  // namespace trilume::bench
