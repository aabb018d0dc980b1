#include "image/gray.h"

#include "trilume/image/filter.h"

#include "core/cpu/floats.h"
#include "image/rows.h"

namespace trilume {
namespace {

#if TRILUME_HAS_AVX2_PATH
/// Computes the luma of 8 pixels, in thousandths. It reads 16 bytes from the first pixel and 16
/// from the fifth.
template <int Channels>
TRILUME_AVX2 __m256i weighted_sums(const std::uint8_t* pixels) {
  const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(pixels + 4 * Channels),
                                            reinterpret_cast<const __m128i*>(pixels));
  const __m256i starts = _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3),
                                            _mm256_set1_epi32(0x01010101 * Channels));
  // Each pixel is spread to red, green, green and blue. Pairs of bytes give 23 R + 5 G and 87 G +
  // 19 B, which are then weighted by 13 and 6 to make 299 R + 587 G + 114 B.
  const __m256i spread =
      _mm256_shuffle_epi8(bytes, _mm256_add_epi8(starts, _mm256_set1_epi32(0x02010100)));
  return _mm256_madd_epi16(_mm256_maddubs_epi16(spread, _mm256_set1_epi32(0x13570517)),
                           _mm256_set1_epi32(0x0006000D));
}

/// Converts most of a row with AVX2, and returns how many pixels it has converted.
template <int Channels>
TRILUME_AVX2 int gray_of_bytes(const std::uint8_t* in, int width, std::uint8_t* out) {
  int x = 0;
  for (; x + 34 <= width; x += 32) {
    __m256i eighths[4];
    for (int k = 0; k < 4; ++k) {
      const __m256i sums = weighted_sums<Channels>(in + (x + 8 * k) * Channels);
      eighths[k] = _mm256_srli_epi32(_mm256_add_epi32(sums, _mm256_set1_epi32(500)), 3);
    }
    // Multiplying by 33555 / 2^22 divides any 16-bit word exactly by 125.
    const __m256i factor = _mm256_set1_epi16(static_cast<short>(33555));
    const __m256i low = _mm256_mulhi_epu16(_mm256_packus_epi32(eighths[0], eighths[1]), factor);
    const __m256i high = _mm256_mulhi_epu16(_mm256_packus_epi32(eighths[2], eighths[3]), factor);
    const __m256i mixed =
        _mm256_packus_epi16(_mm256_srli_epi16(low, 6), _mm256_srli_epi16(high, 6));
    _mm256_storeu_si256(
        reinterpret_cast<__m256i*>(out + x),
        _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }
  return x;
}
#endif

template <int Channels, class T>
void gray_row(const T* __restrict in, int width, T* __restrict out) {
  int done = 0;
#if TRILUME_HAS_AVX2_PATH
  if constexpr (sizeof(T) == 1 && Channels >= 3) {
    if (float_lanes() > 1) done = gray_of_bytes<Channels>(in, width, out);
  }
#endif
  with_best_instructions([=] {
    for (Index x = done; x < width; ++x) out[x] = gray_of<Channels>(in + x * Channels);
  });
}

void make_gray(Cpu on, const ImageView& in, const MutableImageView& out) {
  with_pixel_type(in.type, [&]<class T>(T) {
    with_channels(in.channels, [&]<int Channels>() {
      for_row_ranges(on.context, in, 1, 1, [&](Index image, int first, int last) {
        for (int y = first; y < last; ++y)
          gray_row<Channels>(in.row<T>(y, image), in.width, out.row<T>(y, image));
      });
    });
  });
}

}  // namespace

void gray(Context& context, const ImageView& in, const MutableImageView& out) {
  require_images(context, "gray", in, out, {in.width, in.height, 1});
  dispatch(context, [&](auto on) { make_gray(on, in, out); });
}

}  // namespace trilume
