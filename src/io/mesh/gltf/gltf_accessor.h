#pragma once

#include <filesystem>
#include <vector>

#include "trilume/core/portable.h"

namespace tinygltf {
class Model;
}

namespace trilume {

/// An accessor's elements, with normalised integers scaled and sparse values substituted.
struct GltfArray {
  std::vector<double> values;
  int components = 0;
  Index count = 0;

  const double* operator[](Index i) const { return &values[i * components]; }
};

/// Throws ParseError, naming `file`, when the accessor reaches outside its buffer or has fewer
/// components than `least_components`.
GltfArray read_accessor(const tinygltf::Model& model, int index, int least_components,
                        const std::filesystem::path& file);

}  // namespace trilume
