#pragma once

#include <string_view>

#include "trilume/track/corners.h"

#include "image/scratch_image.h"
#include "track/level.h"
#include "track/value_range.h"

namespace trilume::track {

/// A Gaussian pyramid of 8-bit grey, in which each level has half the sides of the one before.
class Pyramid {
 public:
  Pyramid() = default;
  Pyramid(Context& context, int width, int height, int most_levels);

  const Levels& levels() const { return levels_; }
  MutableImageView image(int level);
  /// Fills the other levels from the first, up to `most_levels` in all.
  void build(Context& context, int most_levels = max_flow_levels);

 private:
  Buffer<std::uint8_t> bytes_;
  Levels levels_{};
};

/// Turns frames into grey bytes.
class FrameConverter {
 public:
  /// Converts the next frame of a sequence.
  void convert(Context& context, const ImageView& frame, const MutableImageView& gray_bytes);
  /// Starts a sequence with two frames on the context's device, so that the second can show what is
  /// amiss in the first.
  void convert_pair(Context& context, const ImageView& first, const ImageView& second,
                    const MutableImageView& first_bytes, const MutableImageView& second_bytes);
  /// Returns the frame if it is on the context's device, and otherwise a copy there that is valid
  /// until the next call.
  ImageView on_device(Context& context, const ImageView& frame) {
    return uploaded_.on_device(context, frame);
  }

  /// Does the same, and composites a frame that has alpha over grey, so that the colours of its
  /// transparent pixels are not tracked.
  ImageView visible(Context& context, const ImageView& frame) {
    return flat_.flattened(context, on_device(context, frame), tracking_ground);
  }

 private:
  ValueStatistics measure(Context& context, const ImageView& frame);

  ScratchImage uploaded_;
  ScratchImage flat_;
  Buffer<ValueStatistics> statistics_;
  GainControl gain_;
};

/// These checks throw ArgumentError, with `function` and `name` in the message.
void require_frame(const Context& context, const ImageView& frame, std::string_view function,
                   std::string_view name);
void require_size(const ImageView& image, int width, int height, std::string_view function,
                  std::string_view name, std::string_view other);

/// Makes a packed copy of a mask on the context's device. It is empty for a mask that has no data.
Image<std::uint8_t> copy_mask(Context& context, const ImageView& mask, std::string_view function);

}  // namespace trilume::track
