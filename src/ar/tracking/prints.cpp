#include "ar/tracking/prints.h"

#include <algorithm>
#include <cmath>

#include "trilume/image/filter.h"

#include "image/pixels.h"
#include "track/pyramid.h"

namespace trilume::ar {
namespace {

/// A picture's grey and its alpha, as bytes on the host. Both are empty for an opaque picture.
struct Ink {
  std::vector<std::uint8_t> gray;
  std::vector<std::uint8_t> alpha;
};

std::uint8_t byte_of_share(float share) {
  return share > 0 ? static_cast<std::uint8_t>(std::lround(255 * std::min(share, 1.0f))) : 0;
}

template <class T>
std::vector<T> values_on_host(Context& context, const ImageView& image) {
  std::vector<T> values(Index{image.width} * image.height * image.channels);
  copy_image(context, image,
             {values.data(), image.width, image.height, image.channels, Device::cpu()});
  return values;
}

/// `full` is the type's value for white and for opaque. Colours above it set the scale themselves.
template <class T>
Ink ink_of(Context& context, const ImageView& picture, float full) {
  const std::vector<T> values = values_on_host<T>(context, picture);
  Ink ink;
  ink.alpha.reserve(values.size() / picture.channels);
  for (std::size_t i = picture.channels - 1; i < values.size(); i += picture.channels)
    ink.alpha.push_back(values[i] >= full ? 255 : byte_of_share(values[i] / full));
  if (std::ranges::min(ink.alpha) == 255) return {};

  Image<T> luma(context, picture.width, picture.height, 1);
  gray(context, picture, luma);
  const std::vector<T> tones = values_on_host<T>(context, luma);
  float white = full;
  for (std::size_t i = 0; i < tones.size(); ++i) {
    if (ink.alpha[i] > 0 && std::isfinite(tones[i])) white = std::max<float>(white, tones[i]);
  }
  ink.gray.reserve(tones.size());
  for (const T tone : tones) ink.gray.push_back(byte_of_share(tone / white));
  return ink;
}

Ink ink_of(Context& context, const ImageView& picture) {
  if (picture.channels % 2 != 0) return {};
  if (picture.type == ScalarType::uint8) return ink_of<std::uint8_t>(context, picture, 255);
  if (picture.type == ScalarType::uint16) return ink_of<std::uint16_t>(context, picture, 65535);
  return ink_of<float>(context, picture, 1);
}

/// Returns the grounds that are worth trying, with the one that contrasts most first. With grey
/// among them, the frame's contrast is near enough to one print's for Lucas-Kanade to match the
/// gain.
std::vector<int> grounds_for(const Ink& ink) {
  Index opacity = 0;
  Index lightness = 0;
  for (std::size_t i = 0; i < ink.alpha.size(); ++i) {
    opacity += ink.alpha[i];
    lightness += ink.alpha[i] * ink.gray[i];
  }
  const int farthest = lightness > 128 * opacity ? 0 : 255;
  // Rounded corners and the like are too small a part of the picture to matter.
  if (opacity > 250 * std::ssize(ink.alpha)) return {farthest};
  return {farthest, 128, 255 - farthest};
}

}  // namespace

Prints make_prints(Context& context, const ImageView& picture) {
  track::FrameConverter converter;
  const ImageView here = converter.on_device(context, picture);
  const Ink ink = ink_of(context, here);
  Prints prints;
  if (ink.alpha.empty()) {
    converter.convert(context, here,
                      prints.images.emplace_back(context, picture.width, picture.height, 1));
    return prints;
  }
  const auto uploaded = [&](const std::vector<std::uint8_t>& bytes) {
    Image<std::uint8_t> image(context, picture.width, picture.height, 1);
    copy_image(context, {bytes.data(), picture.width, picture.height, 1, Device::cpu()}, image);
    return image;
  };
  const std::vector<int> grounds = grounds_for(ink);
  if (grounds.size() > 1) prints.alpha = uploaded(ink.alpha);
  std::vector<std::uint8_t> print(ink.alpha.size());
  for (const int ground : grounds) {
    for (std::size_t i = 0; i < print.size(); ++i) {
      const int sum = ink.gray[i] * ink.alpha[i] + ground * (255 - ink.alpha[i]);
      print[i] = static_cast<std::uint8_t>((sum + 127) / 255);
    }
    prints.images.push_back(uploaded(print));
  }
  return prints;
}

}  // namespace trilume::ar
