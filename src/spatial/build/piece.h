#pragma once

// Triangle pre-splitting, in the manner of Ernst and Greiner 2007, "Early Split Clipping for
// Bounding Volume Hierarchies". A long thin triangle that lies across the axes has a box far larger
// than itself, so the BVH holds it as several pieces. A piece is a range of the triangle's
// barycentric coordinates. Each hit therefore belongs to just one piece, and a refit carries the
// pieces along with the corners.

#include "mesh/corners.h"

namespace trilume {

/// The part of a triangle where a linear measure lies in a range. The measure goes from 0 at one
/// end of the longest edge to 1 at the other.
struct Piece {
  static constexpr std::uint32_t max_pieces = 256;

  /// The measure at each corner, in ten bits each. It is zero for a whole triangle.
  std::uint32_t measures;
  /// The low half is the piece's number, and the high half how many there are.
  std::uint32_t place;

  TRILUME_INLINE static Piece of(const Corners<float>& triangle, std::uint32_t number,
                                 std::uint32_t count) {
    if (count == 1) return {};
    const Corners<double> p = triangle.widened();
    const auto longer = [](Vec3d u, Vec3d v) { return dot(u, u) >= dot(v, v) ? u : v; };
    const Vec3d edge = longer(p.b - p.a, longer(p.c - p.b, p.a - p.c));
    const Vec3d along{0, dot(p.b - p.a, edge), dot(p.c - p.a, edge)};
    const double start = -max_component(-along);
    const double per_length = largest_measure / (max_component(along) - start);
    const auto measure = [&](int k) {
      return static_cast<std::uint32_t>(std::rint((along[k] - start) * per_length)) << (10 * k);
    };
    return {measure(0) | measure(1) | measure(2), count << 16 | number};
  }

  TRILUME_INLINE bool is_whole() const { return measures == 0; }

  /// Whether the point with the barycentric coordinates `uv` belongs to this piece.
  TRILUME_INLINE bool holds(Vec2f uv) const {
    if (is_whole()) return true;
    const float at = position(0) * (1 - uv.x - uv.y) + position(1) * uv.x + position(2) * uv.y;
    return minimum(static_cast<std::uint32_t>(maximum(at, 0.0f)), count() - 1) == number();
  }

  /// Calls `visit(point)` round the outline of a piece that is not whole, grown at each end by
  /// `margin` of its length. Points can repeat.
  template <class Visit>
  TRILUME_INLINE void outline(const Corners<float>& p, float margin, const Visit& visit) const {
    const float low = static_cast<float>(number()) - margin;
    const float high = static_cast<float>(number() + 1) + margin;
    const auto clip = [&](Vec3f from, float start, Vec3f to, float end) {
      if (maximum(start, end) < low || minimum(start, end) > high) return;
      const auto clipped = [&](Vec3f corner, float at) {
        const double kept = minimum(maximum(at, low), high);
        if (kept == at) return corner;
        return cast<float>(cast<double>(from) + (cast<double>(to) - cast<double>(from)) *
                                                    ((kept - start) / (double{end} - start)));
      };
      visit(clipped(from, start));
      visit(clipped(to, end));
    };
    clip(p.a, position(0), p.b, position(1));
    clip(p.b, position(1), p.c, position(2));
    clip(p.c, position(2), p.a, position(0));
  }

  /// Calls `visit(corners)` with triangles that cover the piece.
  template <class Visit>
  TRILUME_INLINE void cover(const Corners<float>& p, const Visit& visit) const {
    if (is_whole()) return visit(p);
    Corners<float> fan{};
    int points = 0;
    outline(p, 0, [&](Vec3f point) {
      fan = {points == 0 ? point : fan.a, fan.c, point};
      if (++points > 2 && !(fan.b == fan.c)) visit(fan);
    });
  }

  /// Returns a box that contains every point for which `holds` can be true, in spite of rounding.
  TRILUME_INLINE Box3f box(const Corners<float>& p) const {
    const Box3f whole = box_of(p);
    if (is_whole()) return whole;
    Box3f part;
    outline(p, 0x1p-10f, [&](Vec3f point) { part = merged(part, point); });
    // The intersection tests' errors scale with the size of the whole triangle.
    const float size = max_component(whole.size()) * 0x1p-19f;
    const Vec3f pad =
        maximum(absolute(part.min), absolute(part.max)) * 0x1p-22f + Vec3f{size, size, size};
    return {maximum(part.min - pad, whole.min) + Vec3f{},
            minimum(part.max + pad, whole.max) + Vec3f{}};
  }

 private:
  static constexpr std::uint32_t largest_measure = 512;

  TRILUME_INLINE std::uint32_t number() const { return place & 0xFFFFU; }
  TRILUME_INLINE std::uint32_t count() const { return place >> 16; }
  /// Returns a corner's measure in units of one piece. The result is exact.
  TRILUME_INLINE float position(int corner) const {
    return static_cast<float>((measures >> (10 * corner) & 0x3FFU) * count()) / largest_measure;
  }
};

struct TrianglePiece {
  std::uint32_t triangle;
  Piece piece;
};

}  // namespace trilume
