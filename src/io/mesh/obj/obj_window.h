#pragma once

// These types pass between the OBJ reader and its line parser.

#include <cstdint>

#include "core/span.h"
#include "io/mesh/obj/obj_syntax.h"
#include "io/text/report.h"
#include "mesh/triangulate/triangulate.h"

namespace trilume {

/// Counts what some lines hold. Summed over the lines before one, the counts say where that line's
/// results go.
template <class Count>
struct BasicObjCounts {
  Count lines, positions, uvs, normals, triangles, polygons, segments, points, statements,
      statement_bytes;

  template <class Other>
  TRILUME_INLINE BasicObjCounts operator+(const BasicObjCounts<Other>& b) const {
    return {lines + b.lines,
            positions + b.positions,
            uvs + b.uvs,
            normals + b.normals,
            triangles + b.triangles,
            polygons + b.polygons,
            segments + b.segments,
            points + b.points,
            statements + b.statements,
            statement_bytes + b.statement_bytes};
  }
};
using ObjCounts = BasicObjCounts<std::uint32_t>;
using ObjTotals = BasicObjCounts<Index>;

/// What a corner's first, second and third index refer to.
enum ObjTarget : std::uint8_t { to_positions, to_uvs, to_normals, obj_targets };

enum class ObjProblem : std::uint8_t {
  // Warnings.
  decimal_comma,
  non_finite_attribute,
  unknown_statement,
  unsupported_geometry,
  // An index of what the file has none of.
  no_uvs,
  no_normals,
  // Errors.
  not_a_statement,
  not_a_number,
  comma_may_separate,
  non_finite_position,
  position_fields,
  uv_fields,
  normal_fields,
  too_few_corners,
  too_few_points,
  not_a_corner,
  index_zero,
  // An index before the first or past the last, for each `ObjTarget` in turn.
  before_positions,
  before_uvs,
  before_normals,
  past_positions,
  past_uvs,
  past_normals,
};
constexpr int obj_warning_kinds = 6;

/// What the parser found in a window. The flags are 0 or 1.
struct ObjFindings {
  Report first_error;
  Report first_warnings[obj_warning_kinds];
  /// The largest index, counting from 1, that was ahead of its own line.
  std::uint32_t farthest_ahead[obj_targets] = {};
  std::uint32_t has_uv_corners = 0;
  std::uint32_t has_normal_corners = 0;
  std::uint32_t has_colors = 0;
  std::uint32_t has_alphas = 0;
};

/// An `o`, `g`, `s`, `usemtl` or `mtllib` statement, whose text the host reads.
struct ObjStatement {
  ObjKeyword keyword;
  std::uint32_t line;
  /// The index, in the window, of the first element of each kind after the statement.
  std::uint32_t next_triangle;
  std::uint32_t next_segment;
  std::uint32_t next_point;
  std::uint32_t text_offset;
  std::uint32_t text_length;
};

/// Where a window's results go.
struct ObjOutput {
  /// The counts of the windows before this one.
  std::uint32_t earlier[obj_targets];
  std::uint32_t earlier_triangles;
  /// An index above these is an error. They are `max_mesh_elements` until the counts are known.
  std::uint32_t limits[obj_targets];

  Span<Vec3f> positions;
  Span<Vec2f> uvs;
  Span<Vec3f> normals;
  Span<Vec3i> triangles;
  Span<Polygon> polygons;
  Span<Vec2i> segments;
  Span<std::int32_t> points;
  Span<ObjStatement> statements;
  Span<char> statement_text;
  // These may be empty. A position with no colour or no alpha gets NaN.
  Span<Vec3f> colors;
  Span<float> alphas;
  Span<Vec3i> uv_triangles;
  Span<Vec3i> normal_triangles;

  ObjFindings* findings;

  // These take the same numbers as float64. Only the wide parser fills them, and the last two may
  // be empty.
  Span<Vec3d> wide_positions;
  Span<Vec2<double>> wide_uvs;
  Span<Vec3d> wide_normals;
  /// The flag of a `Float32Watch`, for the watching parser.
  std::uint32_t* watch = nullptr;
};

}  // namespace trilume
