#pragma once

#include <algorithm>
#include <cstring>
#include <functional>
#include <random>

#include <fmt/format.h>

#include "image/pixels.h"
#include "support/device_test.h"

namespace trilume {

constexpr ScalarType all_pixel_types[] = {ScalarType::uint8, ScalarType::uint16,
                                          ScalarType::float32};
constexpr Border::Mode all_borders[] = {Border::reflect, Border::replicate, Border::constant,
                                        Border::wrap, Border::ignore};

struct Layout {
  int width;
  int height;
  int channels = 1;
  ScalarType type = ScalarType::float32;
  /// Values before the first row, and after each.
  int padding = 0;
  int count = 1;

  std::string name() const {
    return fmt::format("{} of {}x{}x{} {}, padded by {}", count, width, height, channels,
                       name_of(type), padding);
  }
  Layout sized(int columns, int rows) const {
    return {columns, rows, channels, type, padding, count};
  }
};

/// Random pixels in random padding, on a device, with a copy of how they began.
class TestImage {
 public:
  TestImage(Context& context, const Layout& layout, unsigned seed = 1)
      : context_(context), layout_(layout) {
    std::mt19937 random(seed);
    with_pixel_type(layout.type, [&]<class T>(T) {
      std::vector<T> values(layout.padding + Index{layout.count} * layout.height *
                                                 (layout.width * layout.channels + layout.padding));
      for (T& value : values)
        value = std::is_same_v<T, float>
                    ? static_cast<T>(static_cast<double>(random() % 25600) / 100)
                    : static_cast<T>(random() >> (32 - 8 * sizeof(T)));
      before_.resize(values.size() * sizeof(T));
      std::memcpy(before_.data(), values.data(), before_.size());
    });
    bytes_ = to_device(context, before_);
  }

  MutableImageView view() { return view_of(bytes_.data(), context_.device()); }

  double at(int x, int y, int channel, int image) {
    return value_in(before_, x, y, channel, image);
  }

  /// Whether it now holds `truth(x, y, channel, image)`, rounded, and its padding is as it was.
  testing::AssertionResult holds(const std::function<double(int, int, int, int)>& truth,
                                 double tolerance) {
    std::vector<std::byte> now = to_host(context_, bytes_);
    const bool is_whole = layout_.type != ScalarType::float32;
    const double most = layout_.type == ScalarType::uint8 ? 255 : 65535;
    for (int image = 0; image < layout_.count; ++image) {
      for (int y = 0; y < layout_.height; ++y) {
        for (int i = 0; i < layout_.width * layout_.channels; ++i) {
          const int x = i / layout_.channels;
          const double exact = truth(x, y, i % layout_.channels, image);
          const double wanted = is_whole ? std::clamp(exact, 0.0, most) : exact;
          const double found = value_in(now, x, y, i % layout_.channels, image);
          if (!(std::fabs(found - wanted) <= tolerance + (is_whole ? 0.5 : 0)))
            return testing::AssertionFailure()
                   << fmt::format("{}: value {} of row {} of image {} is {}, not {}",
                                  layout_.name(), i, y, image, found, wanted);
        }
      }
    }
    Context host({.threads = 1});
    copy_image(host, view_of(before_.data(), Device::cpu()), view_of(now.data(), Device::cpu()));
    if (now != before_)
      return testing::AssertionFailure() << layout_.name() << ": the padding has changed";
    return testing::AssertionSuccess();
  }

  std::vector<std::byte> bytes() { return to_host(context_, bytes_); }

  /// What float32 may lose of sums as large as its values.
  double rounding() const { return layout_.type == ScalarType::uint16 ? 0.05 : 2e-4; }

 private:
  MutableImageView view_of(std::byte* bytes, Device device) const {
    MutableImageView view;
    with_pixel_type(layout_.type, [&]<class T>(T) {
      view =
          MutableImageView(reinterpret_cast<T*>(bytes) + layout_.padding, layout_.width,
                           layout_.height * layout_.count, layout_.channels, device,
                           (layout_.width * layout_.channels + layout_.padding) * Index{sizeof(T)});
    });
    return view.split(layout_.count);
  }

  double value_in(std::vector<std::byte>& bytes, int x, int y, int channel, int image) const {
    const Index place =
        layout_.padding +
        (Index{image} * layout_.height + y) * (layout_.width * layout_.channels + layout_.padding) +
        x * layout_.channels + channel;
    double value = 0;
    with_pixel_type(layout_.type,
                    [&]<class T>(T) { value = reinterpret_cast<T*>(bytes.data())[place]; });
    return value;
  }

  Context& context_;
  Layout layout_;
  std::vector<std::byte> before_;
  Buffer<std::byte> bytes_;
};

/// Each size with each type, and with channels, padding and batches in turn.
inline std::vector<Layout> layouts_of(const std::vector<Vec2i>& sizes) {
  std::vector<Layout> layouts;
  int turn = 0;
  for (const Vec2i size : sizes) {
    for (const ScalarType type : all_pixel_types) {
      layouts.push_back({size.x, size.y, 1, type});
      layouts.push_back({size.x, size.y, 1 + turn % 4, type, turn % 5 * 4 / 3, 1 + turn % 7 / 5});
      ++turn;
    }
  }
  return layouts;
}

/// By stepping, as the definitions read; -1 for no pixel.
inline int pixel_beyond(int i, int size, Border::Mode mode) {
  while (i < 0 || i >= size) {
    if (mode == Border::constant || mode == Border::ignore) return -1;
    if (mode == Border::replicate || size == 1) return std::clamp(i, 0, size - 1);
    i = mode == Border::wrap ? (i < 0 ? i + size : i - size) : (i < 0 ? -i : 2 * (size - 1) - i);
  }
  return i;
}

}  // namespace trilume
