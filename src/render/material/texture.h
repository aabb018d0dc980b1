#pragma once

// A texture as kernels read it: a mipmap (Williams 1983, "Pyramidal Parametrics"), filtered in
// linear light with premultiplied alpha.

#include "trilume/mesh/mesh.h"

#include "core/math/srgb.h"
#include "core/span.h"

namespace trilume {

/// A stored texel is in sRGB, with straight alpha.
struct alignas(4) Texel {
  std::uint8_t red, green, blue, alpha;
};

/// What a texture takes from its picture.
enum class TexelForm : std::uint8_t { color, color_and_alpha, grey_as_alpha };

/// A colour in linear light with premultiplied alpha, in which transparent texels cannot bleed into
/// their neighbours.
struct PremultipliedRgba {
  Vec3f color{};
  float alpha = 0;

  TRILUME_INLINE void add(const PremultipliedRgba& other, float weight) {
    color += other.color * weight;
    alpha += other.alpha * weight;
  }
  TRILUME_INLINE Vec3f straight_color() const { return alpha > 0 ? color / alpha : Vec3f{}; }
};

struct MipLevel {
  /// The texels are stored top row first.
  const Texel* texels;
  int width;
  int height;
  /// A table of the linear value of each of the 256 sRGB bytes.
  const float* linear;

  TRILUME_INLINE PremultipliedRgba at(int x, int y) const {
    const Texel texel = texels[Index{y} * width + x];
    const float alpha = static_cast<float>(texel.alpha) * (1 / 255.0f);
    return {Vec3f{linear[texel.red], linear[texel.green], linear[texel.blue]} * alpha, alpha};
  }
};

/// The two texels on either side of a coordinate, and the weight of the second. A pair that snaps
/// gives all the weight to the nearer one.
struct TexelPair {
  int first;
  int second;
  float weight;

  TRILUME_INLINE TexelPair(float coordinate, int size, TextureWrap wrap, bool snaps) {
    const bool repeats = wrap == TextureWrap::repeat;
    if (repeats) coordinate -= std::floor(coordinate);
    if (wrap == TextureWrap::mirror)
      coordinate = std::fabs(coordinate - 2 * std::rint(coordinate / 2));
    const float place = ramp(coordinate) * static_cast<float>(size) - 0.5f;
    const int before = static_cast<int>(std::floor(place));
    first = before >= 0 ? before : repeats ? size - 1 : 0;
    second = before + 1 < size ? before + 1 : repeats ? 0 : size - 1;
    weight = place - static_cast<float>(before);
    if (snaps) weight = weight < 0.5f ? 0 : 1;
  }
};

struct TextureView {
  /// The mipmap's levels, finest first. It is empty when there is no texture.
  Span<const MipLevel> levels;
  /// A `TextureMapping` as an affine map: where it takes the u and v axes, and the origin.
  Vec2f u_axis;
  Vec2f v_axis;
  Vec2f offset;
  TextureWrap wrap_u;
  TextureWrap wrap_v;
  /// Whether a texel that is larger than the footprint has sharp edges.
  bool is_nearest;

  TRILUME_INLINE Vec2f mapped(Vec2f step) const {
    return {u_axis.x * step.x + v_axis.x * step.y, u_axis.y * step.x + v_axis.y * step.y};
  }

  /// Anisotropic filtering: the mean over the footprint about `uv`, a parallelogram whose sides are
  /// `across` and `down`. A row of trilinear probes runs along the longer side, so that a slanted
  /// surface stays sharp along the other. With both sides in texels, the level of detail is
  /// log2(max(shorter, longer / probes)).
  TRILUME_INLINE PremultipliedRgba filtered(Vec2f uv, Vec2f across, Vec2f down) const {
    constexpr float max_probes = 8;
    const float across_texels = texels_along(across);
    const float down_texels = texels_along(down);
    const Vec2f longer = across_texels > down_texels ? across : down;
    const float length = maximum(across_texels, down_texels);
    const float width = minimum(across_texels, down_texels);
    const float probes = minimum(std::ceil(length / width), max_probes);
    const float lod =
        minimum(std::log2(maximum(width, length / probes)), static_cast<float>(levels.size() - 1));
    const int level = static_cast<int>(lod);
    const float coarser = lod - static_cast<float>(level);

    PremultipliedRgba mean;
    TRILUME_NO_UNROLL
    for (int probe = 0; probe < static_cast<int>(probes); ++probe) {
      const float step = (static_cast<float>(probe) + 0.5f) / probes - 0.5f;
      const Vec2f place =
          mapped(probes == 1 ? uv : Vec2f{uv.x + longer.x * step, uv.y + longer.y * step});
      TRILUME_NO_UNROLL
      for (int k = 0; k < (coarser > 0 ? 2 : 1); ++k) {
        mean.add(bilinear(levels[level + k], place, is_nearest && lod == 0),
                 (k == 0 ? 1 - coarser : coarser) / probes);
      }
    }
    return mean;
  }

  /// Returns a side's length in texels of the finest level. It is at least 1, and finite.
  TRILUME_INLINE float texels_along(Vec2f side) const {
    const float x = mapped(side).x * static_cast<float>(levels[0].width);
    const float y = mapped(side).y * static_cast<float>(levels[0].height);
    const float texels = std::sqrt(x * x + y * y);
    return texels > 1 ? minimum(texels, 1e9f) : 1;
  }

  /// `place` has been mapped, but for the offset.
  TRILUME_INLINE PremultipliedRgba bilinear(const MipLevel& level, Vec2f place, bool snaps) const {
    const TexelPair x(place.x + offset.x, level.width, wrap_u, snaps);
    const TexelPair y(1 - (place.y + offset.y), level.height, wrap_v, snaps);
    PremultipliedRgba mean;
    mean.add(level.at(x.first, y.first), (1 - x.weight) * (1 - y.weight));
    mean.add(level.at(x.second, y.first), x.weight * (1 - y.weight));
    mean.add(level.at(x.first, y.second), (1 - x.weight) * y.weight);
    mean.add(level.at(x.second, y.second), x.weight * y.weight);
    return mean;
  }
};

}  // namespace trilume
