#pragma once

#include <optional>

#include "trilume/core/scalar_type.h"

#include "io/mesh/gltf/read/gltf_buffers.h"

namespace trilume {

/// A typed array whose bytes are known to be there. Any thread may read it.
struct GltfAccessor {
  /// The elements that replace some of the others.
  struct Sparse {
    Index count = 0;
    GltfBytes indices;
    ScalarType index_type = ScalarType::uint32;
    GltfBytes values;
  };

  /// The place that errors name.
  GltfValue source;
  Index count = 0;
  ScalarType type = ScalarType::float32;
  /// A vector is one column. Each column of a matrix is padded to four bytes.
  int rows = 1;
  int columns = 1;
  /// Whether integers stand for the range from 0 or -1 to 1, when they are read as real numbers.
  bool normalized = false;
  /// Without a `file`, the elements are zeros.
  GltfBytes bytes;
  /// The distance between elements, or 0 if they are packed.
  Index stride = 0;
  std::optional<Sparse> sparse;

  int components() const { return rows * columns; }
  /// Throws ParseError unless each element has this many components.
  void require_components(int least, int most) const;

  /// Writes `width` components of each element, from its `first`, to rows that lie `pitch` values
  /// apart. `T` is float, double, or an unsigned integer, whose largest value then stands for any
  /// that it cannot hold.
  template <class T>
  void read(T* out, int width, Index pitch, int first = 0) const;
  template <class T>
  void read(T* out, int width) const {
    read(out, width, width);
  }
};

/// Returns the accessor whose index is `reference`. Throws ParseError.
GltfAccessor find_accessor(GltfDocument& document, GltfBuffers& buffers,
                           const GltfValue& reference);

/// Does the same, but refuses one with no buffer view that declares more elements than the file has
/// bytes. This is for an accessor whose count no other confirms.
GltfAccessor find_leading_accessor(GltfDocument& document, GltfBuffers& buffers,
                                   const GltfValue& reference);

}  // namespace trilume
