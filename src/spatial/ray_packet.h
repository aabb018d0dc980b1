#pragma once

// Sixteen neighbouring rays at once, with AVX2. One test of a node stands for them all, by interval
// arithmetic, and each triangle is tested against eight at a time. The arithmetic of a hit is that
// of a single ray, so the answers are the same.

#include <algorithm>
#include <array>

#include "spatial/ray_batch.h"
#include "spatial/search_pool.h"

#if TRILUME_HAS_AVX2_PATH

namespace trilume {

template <class Batch>
class RayPacket {
 public:
  static constexpr int size = 16;

  explicit RayPacket(const Batch& batch) : batch_(batch) {}

  /// Casts the rays from number `first`. Returns false, having stored nothing, when they turn out
  /// to have too little in common.
  TRILUME_AVX2 bool cast(Index first) {
    if (!load(first) || !walk()) return false;
    for (int k = 0; k < size; ++k) batch_.output.store(places_[k], tallies_[k].result());
    return true;
  }

 private:
  using Tally = typename Batch::Tally;
  static constexpr int width = 8;
  /// About as many nodes and triangles as the rays would meet, in all, one by one.
  static constexpr int most_steps = 320;

  TRILUME_AVX2 bool load(Index first) {
    const PreparedRay& lead = prepared_[0];
    __m128 low_origin = _mm_set1_ps(INFINITY);
    __m128 low_inverse = low_origin;
    __m128 high_origin = -low_origin;
    __m128 high_inverse = -low_origin;
    for (int k = 0; k < size; ++k) {
      places_[k] = batch_.source.place(first + k);
      if (places_[k] < 0) return false;
      const Ray ray = batch_.source.ray(places_[k]);
      if (!can_hit(ray.origin, ray.direction) || !(ray.t_min <= ray.t_max)) return false;
      const PreparedRay& own = prepared_[k] = PreparedRay(ray.origin, ray.direction);
      if (own.octant != lead.octant || own.major_axis != lead.major_axis ||
          own.t_scale != lead.t_scale)
        return false;
      tallies_[k] = tally_for<Tally>(ray);
      t_min_[k] = ray.t_min;
      t_max_[k] = tallies_[k].t_max();
      skip_[k] = ray.skip_instance == 0 ? ray.skip_triangle : -1;
      const Vec3f turned = own.major_last(own.origin);
      for (int axis = 0; axis < 3; ++axis) origins_[axis][k] = turned[axis];
      shears_[0][k] = own.shear.x;
      shears_[1][k] = own.shear.y;
      const __m128 origin = _mm_setr_ps(own.origin.x, own.origin.y, own.origin.z, 0);
      const __m128 inverse = _mm_setr_ps(own.inverse.x, own.inverse.y, own.inverse.z, 0);
      low_origin = _mm_min_ps(low_origin, origin);
      high_origin = _mm_max_ps(high_origin, origin);
      low_inverse = _mm_min_ps(low_inverse, inverse);
      high_inverse = _mm_max_ps(high_inverse, inverse);
    }
    const __m128 down = low_inverse;  // blends go by the sign
    const __m128 edges[4] = {_mm_blendv_ps(high_origin, low_origin, down),
                             _mm_blendv_ps(low_inverse, high_inverse, down),
                             _mm_blendv_ps(low_origin, high_origin, down),
                             _mm_blendv_ps(high_inverse, low_inverse, down)};
    soonest_ = {detail::in_both_halves(edges), detail::in_both_halves(edges + 1)};
    latest_ = {detail::in_both_halves(edges + 2), detail::in_both_halves(edges + 3)};
    return true;
  }

  TRILUME_AVX2 bool walk() {
    const MeshView& tree = batch_.scene;
    const std::uint32_t octant = prepared_[0].octant;
    std::array<Siblings, TreeWalk::stack_size> stack;
    TreeWalk place{};
    place.begin(stack.data());
    float t_max = farthest();
    for (int steps = 0; place.node != no_node && t_max >= 0; ++steps) {
      if (steps > most_steps) return false;
      const WideNode& node = tree.nodes[place.node];
      const float limit = t_max * prepared_[0].t_scale;
      const std::uint32_t crossed =
          detail::cross_slots_at_once(node, soonest_, latest_, octant, limit, box_slack);
      place.advance(node, crossed & node.contents, octant, stack.data());
      prefetch_lines(next_read_in(tree, place.node, {}));
      if (place.items.empty()) continue;
      for (; !place.items.empty(); ++steps) cross(tree.triangle(place.items.take()));
      t_max = farthest();
    }
    return true;
  }

  /// Negative once no ray needs more hits.
  TRILUME_AVX2 float farthest() const {
    const __m256 eight = _mm256_max_ps(_mm256_load_ps(t_max_), _mm256_load_ps(t_max_ + width));
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return std::max(two[0], two[1]);
  }

  /// `cross_triangle` for each ray.
  TRILUME_AVX2 void cross(const TreeTriangle& triangle) {
    const PreparedRay& lead = prepared_[0];
    const std::array<Vec3f, 3> corners{lead.major_last(triangle.corners.a),
                                       lead.major_last(triangle.corners.b),
                                       lead.major_last(triangle.corners.c)};
    alignas(32) float seen[3][3][size];
    std::uint32_t candidates = 0;
#pragma GCC unroll 2
    for (int first = 0; first < size; first += width) {
      __m256 x[3];
      __m256 y[3];
#pragma GCC unroll 3
      for (int c = 0; c < 3; ++c) {
        const __m256 z = corners[c].z - _mm256_load_ps(origins_[2] + first);
        x[c] = _mm256_fnmadd_ps(_mm256_load_ps(shears_[0] + first), z,
                                corners[c].x - _mm256_load_ps(origins_[0] + first));
        y[c] = _mm256_fnmadd_ps(_mm256_load_ps(shears_[1] + first), z,
                                corners[c].y - _mm256_load_ps(origins_[1] + first));
        _mm256_store_ps(seen[c][0] + first, x[c]);
        _mm256_store_ps(seen[c][1] + first, y[c]);
        _mm256_store_ps(seen[c][2] + first, z);
      }
      const __m256 u = x[1] * y[2] - y[1] * x[2];
      const __m256 v = x[2] * y[0] - y[2] * x[0];
      const __m256 w = x[0] * y[1] - y[0] * x[1];
      const __m256 apart = _mm256_min_ps(-_mm256_min_ps(u, _mm256_min_ps(v, w)),
                                         _mm256_max_ps(u, _mm256_max_ps(v, w)));
      candidates |= _mm256_movemask_ps(_mm256_cmp_ps(apart, _mm256_setzero_ps(), _CMP_NGT_UQ))
                    << first;
    }
    for (; candidates != 0; candidates &= candidates - 1) {
      const int k = lowest_bit(candidates);
      const auto corner = [&](int c) { return Vec3f{seen[c][0][k], seen[c][1][k], seen[c][2][k]}; };
      Hit hit{.triangle = triangle.index, .instance = 0};
      if (cross_projected(prepared_[k], {corner(0), corner(1), corner(2)}, hit) &&
          hit.t >= t_min_[k] && hit.t <= t_max_[k] && hit.triangle != skip_[k]) {
        t_max_[k] = tallies_[k].add(hit) ? -1 : tallies_[k].t_max();
      }
    }
  }

  const Batch& batch_;
  detail::BeamEdge soonest_;
  detail::BeamEdge latest_;
  /// With the major axis last.
  alignas(32) float origins_[3][size];
  alignas(32) float shears_[2][size];
  alignas(32) float t_max_[size];
  std::array<float, size> t_min_;
  std::array<std::int32_t, size> skip_;
  std::array<Index, size> places_;
  std::array<PreparedRay, size> prepared_;
  std::array<Tally, size> tallies_;
};

}  // namespace trilume

#endif
