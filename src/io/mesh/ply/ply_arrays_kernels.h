#pragma once

#include "core/parallel/kernel.h"
#include "io/text/scalars.h"

namespace trilume {

struct CountFanTriangles {
  Span<const std::uint32_t> corner_counts;
  Span<std::uint32_t> triangle_counts;

  TRILUME_HD void operator()(Index i) const {
    triangle_counts[i] = corner_counts[i] > 2 ? corner_counts[i] - 2 : 0;
  }
};
TRILUME_KERNEL(CountFanTriangles);

/// Where the faces' fans lie among the triangles.
struct FaceFans {
  Span<const std::uint32_t> corner_counts;
  Span<const std::uint32_t> first_triangles;
};

struct ListFacesOfTriangles {
  FaceFans fans;
  Span<std::uint32_t> faces;

  TRILUME_HD void operator()(Index i) const {
    for (Index k = 0; k + 2 < fans.corner_counts[i]; ++k)
      faces[fans.first_triangles[i] + k] = static_cast<std::uint32_t>(i);
  }
};
TRILUME_KERNEL(ListFacesOfTriangles);

/// Gives all the corners of a triangle the index of its face.
struct IndexByFace {
  Span<const std::uint32_t> faces;
  Span<Vec3i> indices;

  TRILUME_HD void operator()(Index i) const {
    const auto face = static_cast<std::int32_t>(faces[i]);
    indices[i] = {face, face, face};
  }
};
TRILUME_KERNEL(IndexByFace);

struct JoinFaceColors {
  Span<const Vec3f> colors;
  Span<const float> alphas;
  Span<Vec4f> joined;

  TRILUME_HD void operator()(Index i) const {
    joined[i] = {colors[i].x, colors[i].y, colors[i].z, alphas.empty() ? 1 : alphas[i]};
  }
};
TRILUME_KERNEL(JoinFaceColors);

struct ListCounts {
  /// The lists that have values, but not one vector for each corner of their face.
  Index misfits = 0;
  /// The lists whose values the first pass did not keep, or left room for in vain.
  Index uneven = 0;

  TRILUME_HD ListCounts operator+(ListCounts other) const {
    return {misfits + other.misfits, uneven + other.uneven};
  }
};

/// Counts the faces' lists, and empties the misfits.
struct FitCornerLists {
  Span<const std::uint32_t> corner_counts;
  Span<std::uint32_t> lengths;
  Index components;

  TRILUME_HD ListCounts operator()(Index i) const {
    const Index corners = corner_counts[i];
    const bool is_misfit = corners > 2 && lengths[i] != 0 && lengths[i] != corners * components;
    if (is_misfit || corners < 3) lengths[i] = 0;
    return {is_misfit ? 1 : 0, lengths[i] != 3 * components ? 1 : 0};
  }
};
TRILUME_REDUCTION(FitCornerLists);

/// Rounds vectors of two or three floats or doubles to points, by which equal ones are found.
struct MakeVectorKeys {
  const char* values;
  ScalarType type;
  int components;
  Span<Vec3f> keys;

  TRILUME_HD void operator()(Index i) const {
    Vec3f key{};
    for (int k = 0; k < components; ++k) {
      const auto value =
          static_cast<float>(load_scalar(values + (i * components + k) * size_of(type), type));
      key.set(k, std::isfinite(value) ? value : 0);
    }
    keys[i] = key;
  }
};
TRILUME_KERNEL(MakeVectorKeys);

/// Makes a row its own first again if only its key equals that of the earlier row.
struct SeparateUnequalRows {
  const std::uint32_t* words;
  Index row_words;
  Span<std::uint32_t> firsts;

  TRILUME_HD void operator()(Index i) const {
    const Index first = firsts[i];
    for (Index k = 0; k < row_words; ++k) {
      if (words[i * row_words + k] != words[first * row_words + k])
        firsts[i] = static_cast<std::uint32_t>(i);
    }
  }
};
TRILUME_KERNEL(SeparateUnequalRows);

/// Gives each corner the index of its vector among the distinct ones, or -1 if its face has none.
struct IndexByCorner {
  FaceFans fans;
  Span<const std::uint32_t> starts;
  std::uint32_t components;
  Span<const std::uint32_t> firsts;
  Span<const std::uint32_t> ranks;
  Span<Vec3i> indices;

  TRILUME_HD void operator()(Index i) const {
    const auto at = [&](Index corner) {
      if (starts[i] == starts[i + 1]) return -1;
      return static_cast<std::int32_t>(ranks[firsts[starts[i] / components + corner]]);
    };
    for (Index k = 0; k + 2 < fans.corner_counts[i]; ++k)
      indices[fans.first_triangles[i] + k] = {at(0), at(k + 1), at(k + 2)};
  }
};
TRILUME_KERNEL(IndexByCorner);

struct UnpackColors {
  Span<const std::uint32_t> packed;
  Span<Vec3f> colors;
  /// This may be empty.
  Span<std::byte> alphas;

  TRILUME_HD void operator()(Index i) const {
    const std::uint32_t bits = packed[i];
    colors[i] = cast<float>(Vec3<std::uint32_t>{bits >> 16 & 255, bits >> 8 & 255, bits & 255});
    if (!alphas.empty()) alphas[i] = static_cast<std::byte>(bits >> 24);
  }
};
TRILUME_KERNEL(UnpackColors);

}  // namespace trilume
