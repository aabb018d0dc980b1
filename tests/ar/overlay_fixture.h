#pragma once

#include "trilume/ar/augmenter.h"
#include "trilume/core/box.h"
#include "trilume/mesh/shapes.h"

#include "support/device_test.h"
#include "support/poster.h"

namespace trilume::ar {

/// Draws on a grey frame. Whatever is no longer grey is the model, and whatever is darker its
/// shadow.
class OverlayTest : public DeviceTest {
 protected:
  static constexpr int width = 320;
  static constexpr int height = 240;
  static constexpr std::uint8_t ground = 200;
  static constexpr Vec3f red{1, 0, 0};

  struct Picture {
    std::vector<std::uint8_t> bytes =
        std::vector<std::uint8_t>(std::size_t{3} * width * height, ground);

    MutableImageView view() { return {bytes.data(), width, height, 3, Device::cpu()}; }
    Vec3i at(int x, int y) const {
      const std::uint8_t* pixel = &bytes.at(std::size_t{3} * (y * width + x));
      return {pixel[0], pixel[1], pixel[2]};
    }
    Vec3i at(Vec2<double> place) const {
      return at(static_cast<int>(std::lround(place.x)), static_cast<int>(std::lround(place.y)));
    }
    bool has_model_at(int x, int y) const { return at(x, y).x > at(x, y).y + 30; }

    /// Round the centres of the model's pixels.
    Box3d bounds() const {
      Box3d box;
      for (int i = 0; i < width * height; ++i) {
        const Vec3i pixel{i % width, i / width, 0};
        if (has_model_at(pixel.x, pixel.y)) box = merged(box, cast<double>(pixel));
      }
      return box;
    }
  };

  Augmenter augmenter_of(const Mesh& model, const ModelOptions& options) {
    return {
        context(), {}, &model, {.target_height = 0.15, .calibration = camera, .model = options}};
  }

  Picture draw(Augmenter& augmenter, const Matrix4& pose, double time = 0) {
    Picture picture;
    augmenter.draw(context(), picture.view(),
                   augmenter.sighting_at(context(), Pose::from_matrix(pose), width, height), time,
                   picture.view());
    return picture;
  }
  Picture draw(const Mesh& model, const ModelOptions& options, const Matrix4& pose) {
    Augmenter augmenter = augmenter_of(model, options);
    return draw(augmenter, pose);
  }

  Calibration camera = plain_camera(width, height, 400);
};

}  // namespace trilume::ar
