#pragma once

// Weighting colour by alpha. Pictures have straight alpha, so a kernel that mixes pixels
// premultiplies them as it reads, in float32, and divides its sums by their alpha as it writes:
//
//   alpha = Σ w a,   colour = (Σ w) (Σ w a c) / (Σ w a).
//
// The scale of alpha cancels, so a float picture's may run to 1, 255 or any other value. See Porter
// and Duff, "Compositing Digital Images" (SIGGRAPH 1984).

#include <vector>

#include "image/pixels.h"

namespace trilume {

inline bool has_alpha_channel(const ImageView& image) {
  return image.has_alpha && image.channels % 2 == 0;
}

/// Selects without a branch, so that a CPU's loop can be vectorised.
TRILUME_INLINE float or_zero(bool is_kept, float value) {
  return bit_cast<float>(bit_cast<std::uint32_t>(value) & (is_kept ? ~0U : 0));
}

/// A negative alpha, which a float picture can have after a sharpening, is transparent. So is NaN.
TRILUME_INLINE float valid_alpha(float alpha) { return or_zero(alpha > 0, alpha); }

struct AlphaWeighting {
  /// The reciprocal of the alpha at which a colour has the weight 1.
  float per_unit = 1;
  /// The sum of the kernel's weights, times that alpha.
  float gain = 1;

  template <int Channels>
  TRILUME_INLINE void premultiply(float* pixel) const {
    const float alpha = pixel[Channels - 1] = valid_alpha(pixel[Channels - 1]);
    TRILUME_UNROLL
    for (int c = 0; c < Channels - 1; ++c)
      pixel[c] = or_zero(alpha > 0, pixel[c] * (alpha * per_unit));
  }

  /// Sums that have no alpha have no colour.
  template <int Channels>
  TRILUME_INLINE void unpremultiply(float* sums) const {
    constexpr float least_alpha = 1e-25f;
    const float factor = gain / sums[Channels - 1];
    TRILUME_UNROLL
    for (int c = 0; c < Channels - 1; ++c)
      sums[c] = or_zero(sums[Channels - 1] > least_alpha, sums[c] * factor);
  }
};

/// Calls `work.operator()<T, channels>()` for an image of two or four channels.
template <class Work>
void with_alpha_layout(const ImageView& image, const Work& work) {
  with_pixel_type(image.type, [&]<class T>(T) {
    image.channels == 2 ? work.template operator()<T, 2>() : work.template operator()<T, 4>();
  });
}

struct AlphaRange {
  float least = INFINITY;
  float greatest = 0;

  /// Whether weighting would change nothing, as in an opaque picture. The margin allows for an
  /// earlier filter's rounding, and is less than a step of 16 bits.
  bool is_uniform() const { return greatest - least <= 1e-5f * greatest; }
};

/// Measures a picture's alpha, and waits for the result.
AlphaRange alpha_range(Context& context, const ImageView& picture);

/// Whether a kernel that mixes the image's pixels with each other has to weight them.
inline bool needs_weighting(Context& context, const ImageView& image) {
  return has_alpha_channel(image) && !alpha_range(context, image).is_uniform();
}

/// Copies the last channel between images of one shape and of any types.
void copy_alpha(Context& context, const ImageView& from, const MutableImageView& to);

/// The grey that a picture with alpha is tracked over, against which both black and white show.
constexpr float tracking_ground = 0.5f;

/// Composites a picture over a grey, which is given as a fraction of white. `out` has its type and
/// one channel less. A float picture's white and its full alpha are 1.
void flatten(Context& context, const ImageView& picture, float grey, const MutableImageView& out);

/// The premultiplied rows that a CPU's kernel is working on, each of which is converted once.
class PremultipliedRows {
 public:
  /// There is room for `count` consecutive positions.
  PremultipliedRows(Context& context, const ImageView& pictures, Index image, int count,
                    const AlphaWeighting& weighting);

  /// Returns row `y`, which stands at `position`: that differs from `y` only beyond an edge.
  const float* at(int y, int position);

 private:
  ImageView pictures_;
  Index image_;
  AlphaWeighting weighting_;
  /// The row that each slot holds, or -1.
  std::vector<int> held_;
  Index pitch_;
  Buffer<float> values_;
};

/// Divides a row of sums by their alpha in place, on the CPU, and stores it as row `y` of `out`.
void store_unpremultiplied(float* sums, const AlphaWeighting& weighting,
                           const MutableImageView& out, int y, Index image);

}  // namespace trilume
