#pragma once

// Beam traversal on the GPU, with the 32 rays of a warp as one beam. A lane tests one box for all
// the rays, by interval arithmetic, so a step tests four nodes. That goes on while boxes are wider
// than the beam. Smaller subtrees, and items, are handed over to the rays that hit them. A "time"
// here is a value of the ray parameter t.

#include "core/cuda/check.cuh"
#include "spatial/cache_hints.h"
#include "spatial/ray/ray_box.h"

namespace trilume::detail {

/// The slab test's coefficients for a ray, or for the lower or upper bound of many rays. The plane
/// at x, measured from the beam's origin, is met at `x * inverse + offset`.
struct PlaneTimes {
  Vec3f inverse;
  Vec3f offset;

  __device__ static PlaneTimes of(Vec3f origin, Vec3f inverse) {
    return {inverse, {-origin.x * inverse.x, -origin.y * inverse.y, -origin.z * inverse.z}};
  }
  __device__ Vec3f at(Vec3f planes) const {
    return {std::fma(planes.x, inverse.x, offset.x), std::fma(planes.y, inverse.y, offset.y),
            std::fma(planes.z, inverse.z, offset.z)};
  }
};

/// A slot that the beam hands over to single rays: its contents, and the planes of its padded box,
/// measured from the beam's origin.
struct alignas(16) Handover {
  Vec3f near;
  /// The child, or the first item of the slot's node.
  std::uint32_t first;
  Vec3f far;
  /// The high half has the slot's item bits, and the low half those of its node. It is 0 for a
  /// child.
  std::uint32_t item_masks;

  __device__ std::uint32_t node() const { return item_masks == 0 ? first : no_node; }
  __device__ PendingItems items() const { return {item_masks >> 16, item_masks, first}; }
};

/// Returns the largest of a warp's values, or any of them if all are negative.
__device__ inline float warp_max(float value) {
  int bits = __float_as_int(value);
#if __CUDA_ARCH__ >= 800
  bits = __reduce_max_sync(whole_warp, bits);
#else
  for (int step = 16; step > 0; step /= 2)
    bits = maximum(bits, __shfl_xor_sync(whole_warp, bits, step));
#endif
  return __int_as_float(bits);
}

/// Returns the smallest of a warp's values, which must not be negative. Flipping all bits but the
/// sign reverses their order.
__device__ inline float warp_min(float value) {
  const auto flipped = [](float x) { return __int_as_float(__float_as_int(x) ^ INT32_MAX); };
  return flipped(warp_max(flipped(value)));
}

/// All lanes call `start` and `advance` together. Times are those of each ray's scaled direction.
class WarpBeam {
 public:
  static constexpr int lanes = 32;
  static constexpr int stack_size = 96;

  struct alignas(16) Shape {
    Vec3f origin;
    /// The most by which the rays' origins differ along an axis.
    float width;
    PlaneTimes soonest;
    PlaneTimes latest;
    /// How much wider the beam grows in a unit of time.
    float widening;
    std::uint32_t octant;
  };

  /// The state that each warp keeps in shared memory.
  struct SharedState {
    Shape shape;
    Handover handovers[lanes];
    /// The time at which the beam enters each handover's box.
    float times[lanes];
    std::uint32_t stack[stack_size];
  };

  __device__ WarpBeam(const WideNode* nodes, float slack, SharedState& shared)
      : nodes_(nodes), slack_(slack), shared_(shared) {}

  /// Starts at the root. Unless there are rays and all are in one octant, it returns false and the
  /// beam is done.
  __device__ bool start(const PreparedRay& ray, bool has_ray) {
    const unsigned rays = __ballot_sync(whole_warp, has_ray);
    if (rays == 0) return false;
    const int lead = lowest_bit(rays);
    Shape shape{.octant = __shfl_sync(whole_warp, ray.octant, lead)};
    if (__any_sync(whole_warp, has_ray && ray.octant != shape.octant)) return false;
    // Along each axis, no ray meets a plane sooner than one from the foremost origin with the least
    // inverse, unless that plane is behind it, or later than one from the hindmost with the most.
    Vec3f front;
    Vec3f back;
    Vec3f least;
    Vec3f most;
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      shape.origin.set(axis, __shfl_sync(whole_warp, ray.origin[axis], lead));
      const float sign = shape.octant >> axis & 1U ? -1.0f : 1.0f;
      const float ahead = has_ray ? (ray.origin[axis] - shape.origin[axis]) * sign : 0;
      front.set(axis, maximum(warp_max(ahead), 0.0f) * sign);
      back.set(axis, maximum(warp_max(-ahead), 0.0f) * -sign);
      const float inverse = std::fabs(ray.inverse[axis]);
      least.set(axis, warp_min(has_ray ? inverse : INFINITY) * sign);
      most.set(axis, warp_max(has_ray ? inverse : 0) * sign);
      const float spread = __fdividef(most[axis] - least[axis], most[axis] * least[axis]);
      shape.widening = maximum(shape.widening, std::fabs(spread));
    }
    shape.width = max_component(absolute(front - back));
    shape.soonest = PlaneTimes::of(front, least);
    shape.latest = PlaneTimes::of(back, most);
    if (lane() == 0) {
      shared_.shape = shape;
      shared_.stack[0] = 0;
    }
    depth_ = 1;
    return true;
  }

  __device__ bool done() const { return depth_ == 0; }

  /// Finds up to 32 more handovers and sorts them by time. Returns a bit for each that the lane's
  /// ray meets by the time `limit`, which is negative for a lane that needs no more hits.
  __device__ std::uint32_t advance(const PreparedRay& ray, float limit) {
    __syncwarp();
    const float farthest = warp_max(limit);
    if (farthest < 0) depth_ = 0;
    int count = 0;
    while (!done() && test_nodes(farthest, count)) __syncwarp();
    if (count == 0) return 0;
    sort_handovers(count);
    const PlaneTimes own = PlaneTimes::of(ray.origin - shared_.shape.origin, ray.inverse);
    std::uint32_t missed = 0;
    for (int k = count - 1; k >= 0; --k) {
      const Handover box = shared_.handovers[k];
      missed = append_sign(missed, overlap(own.at(box.near), own.at(box.far), limit));
    }
    return limit < 0 ? 0 : ~missed & UINT32_MAX >> (lanes - count);
  }

  __device__ const Handover& handover(int k) const { return shared_.handovers[k]; }
  /// No ray meets handover k, or a later one of the same `advance`, before this.
  __device__ float time_of(int k) const { return shared_.times[k]; }

 private:
  static constexpr int nodes_at_once = lanes / WideNode::slots;
  /// A child stays with the beam while its longest side exceeds this many of the beam's widths.
  static constexpr float min_widths = 1;

  __device__ static int lane() { return static_cast<int>(threadIdx.x % lanes); }

  /// Takes nodes from the stack and adds to `count` handovers; or returns false, having done
  /// nothing, if they would not fit.
  __device__ bool test_nodes(float limit, int& count) {
    const Shape& shape = shared_.shape;
    // Lower lanes have nearer boxes.
    const int turn = lane() / WideNode::slots;
    const int slot = lane() % WideNode::slots ^ static_cast<int>(shape.octant);
    const WideNode& stored = nodes_[shared_.stack[maximum(depth_ - 1 - turn, 0)]];
    // This copy's boxes are not used, and so not loaded: a lane reads only its own six bytes of
    // them.
    const WideNode node = load_node<true>(&stored);
    const std::uint32_t held = turn < depth_ ? node.contents & WideNode::every_byte << slot : 0;
    const bool is_child = held > WideNode::item_bits;
    Handover box = box_of(node, stored, slot);
    box.first = is_child ? node.child_in(slot) : node.first_item;
    box.item_masks = is_child ? 0 : held << 16 | (node.contents & WideNode::item_bits);

    const Vec3f near = shape.soonest.at(box.near);
    const bool is_met = held != 0 && overlap(near, shape.latest.at(box.far), limit) >= 0;
    // The sort needs a zero without a sign.
    const float time = std::fabs(maximum(max_component(near), 0.0f));
    const bool is_wide = max_component(absolute(box.far - box.near)) >
                         min_widths * std::fma(time, shape.widening, shape.width);
    const int left = maximum(depth_ - nodes_at_once, 0);
    // A child for which the stack may lack room is handed over, however wide it is.
    const bool stays = is_met && is_child && is_wide && left + lanes <= stack_size;
    const unsigned staying = __ballot_sync(whole_warp, stays);
    const unsigned leaving = __ballot_sync(whole_warp, is_met) & ~staying;
    if (count + count_bits(leaving) > lanes) return false;

    __syncwarp();
    const unsigned before = (1U << lane()) - 1;
    depth_ = left + count_bits(staying);
    if (stays) {
      shared_.stack[depth_ - 1 - count_bits(staying & before)] = box.first;
    } else if (is_met) {
      shared_.handovers[count + count_bits(leaving & before)] = box;
      shared_.times[count + count_bits(leaving & before)] = time;
    }
    count += count_bits(leaving);
    return true;
  }

  /// Decodes a slot's box, with at least the padding that `intersect_slots` gives any of the rays.
  __device__ Handover box_of(const WideNode& head, const WideNode& stored, int slot) const {
    const Shape& shape = shared_.shape;
    const Vec3f to_corner = head.corner - shape.origin;
    const float padding = (max_component(absolute(to_corner)) + head.reach + shape.width) * slack_;
    Handover box;
    TRILUME_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float step = head.stored_step(axis) * (1.0f / (1 << WideNode::step_shift));
      const auto plane = [&](const std::uint32_t* bytes) {
        const float steps = __ldg(reinterpret_cast<const std::uint8_t*>(bytes) + slot);
        return std::fma(steps, step, to_corner[axis]);
      };
      const float low = plane(stored.low[axis]) - padding;
      const float high = plane(stored.high[axis]) + padding;
      const bool down = shape.octant >> axis & 1U;
      box.near.set(axis, down ? high : low);
      box.far.set(axis, down ? low : high);
    }
    return box;
  }

  __device__ void sort_handovers(int count) {
    const int own = minimum(lane(), count - 1);
    const Handover handover = shared_.handovers[own];
    // Times are rounded down, to make room for bits that tell equal ones apart.
    const std::uint32_t time = __float_as_uint(shared_.times[own]) / lanes * lanes;
    const std::uint32_t key = time + lane();
    int rank = 0;
    for (int k = 0; k < count; ++k) rank += __shfl_sync(whole_warp, key, k) < key ? 1 : 0;
    __syncwarp();
    if (lane() < count) {
      shared_.handovers[rank] = handover;
      shared_.times[rank] = __uint_as_float(time);
    }
    __syncwarp();
  }

  const WideNode* nodes_;
  float slack_;
  SharedState& shared_;
  /// The number of entries on the stack.
  int depth_ = 0;
};

}  // namespace trilume::detail
