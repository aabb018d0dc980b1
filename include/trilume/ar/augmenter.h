#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "trilume/ar/sighting.h"
#include "trilume/image/image_view.h"
#include "trilume/mesh/mesh.h"
#include "trilume/softbody/material.h"

namespace trilume::ar {

/// A target is a picture's file, a picture (which is copied), or the corners of a rectangle in the
/// first frame. With none, the augmenter can only draw at poses that it is given.
using Target = std::variant<std::monostate, std::filesystem::path, ImageView, TargetCorners>;

/// Returns the corners if there are any, and otherwise the picture, for a program that takes them
/// as two arguments. Throws ArgumentError if it is given both.
Target choose_target(Target picture, const std::optional<TargetCorners>& corners);

/// Where the model's shadow may fall.
enum class ShadowReach : std::uint8_t { plane, target, none };

struct SoftModelOptions {
  /// The default is a jelly that is just stiff enough to stand at the model's size.
  std::optional<softbody::Material> material;
  /// Young's modulus in pascals, which replaces the material's.
  std::optional<double> young;
  /// The distance between points, in metres. The default gives a few thousand points.
  std::optional<double> spacing;
  /// Whether it is free to slide, roll and fall over. Otherwise its base is glued to the target.
  bool loose = false;
};

/// The model is stood upright, turned, scaled, set down on the target's centre, and then moved.
struct ModelOptions {
  /// The model's direction that is up, in its own coordinates. The default is the mesh's `up`.
  std::optional<Vec3d> up;
  /// Degrees about the target's x, then y, then z.
  Vec3d rotate{};
  /// At most one of these may be set: the model's longest side in metres, or the metres in one of
  /// its units. With neither, its longest side is two thirds of the target's shorter one.
  std::optional<double> size;
  std::optional<double> scale;
  Vec3d translate{};
  /// Whether the mesh's coordinates are the target's already, so that it is neither stood upright,
  /// fitted nor set down.
  bool as_is = false;

  /// A colour in sRGB, from 0 to 1, which replaces the model's own.
  std::optional<Vec3f> color;
  /// The direction toward the main light, in the target's coordinates. It must be at least 20
  /// degrees above the target's plane.
  Vec3d light{-0.7, -0.3, 1};
  ShadowReach shadow = ShadowReach::plane;
  /// The number of rays for each pixel on an edge, from 1 to 64.
  int samples = 8;
  /// Whether a texture that could not be read draws a warning, as in `RenderOptions`.
  bool warn_of_missing_textures = true;

  /// If this is set, the model is a soft body, which the target's motion and gravity act on.
  /// Gravity is -z when the target is first found, and from then on is fixed relative to the
  /// camera.
  std::optional<SoftModelOptions> soft;
};

struct AugmenterOptions {
  /// The target's width in metres, between a picture's outer edges or between the corners.
  double target_width = 0.2;
  /// By default the height follows from the picture's shape, or from the perspective of the
  /// corners.
  std::optional<double> target_height;

  /// At most one of these may be set. With neither, the focal length, in pixels, is estimated from
  /// the frames. Without a calibration, the lens has no distortion and its axis is at the
  /// frame's centre.
  std::optional<double> focal;
  std::optional<Calibration> calibration;
  /// The lens's model, which must be the calibration's own if there is one. A fisheye that has only
  /// `focal` is exactly equidistant.
  std::optional<LensModel> lens;
  /// A pixel's width over its height, for use without a calibration. `focal` is in pixel heights.
  double pixel_aspect = 1;

  ModelOptions model;
};

/// Throws ArgumentError, naming the option, for a value that is impossible whatever the frames.
void validate(const AugmenterOptions& options);

/// Finds a flat target in frames of one size, and draws a model on it.
///
/// Frames are single images, on the CPU or on the context's device, and so is `out`: three channels
/// of uint8, of the frame's size, which may be the frame itself. Frames of float32 are shown from 0
/// to 1. Times are in seconds, and matter only to a soft body. All methods take a context on the
/// augmenter's device, and throw ArgumentError.
class Augmenter {
 public:
  /// It copies the model, which is on the CPU or on the context's device, and may be a point cloud.
  /// Without one it draws the target's outline and axes.
  ///
  /// A target that cannot be tracked is refused with the reason: as a FileError if it is a file,
  /// and at the first frame if it is corners.
  Augmenter(Context& context, const Target& target, const Mesh* model = nullptr,
            const AugmenterOptions& options = {});
  Augmenter(Augmenter&& other) noexcept;
  Augmenter& operator=(Augmenter&& other) noexcept;
  ~Augmenter();

  Device device() const;
  /// Returns the target's width and height in metres. With corners, the height may be NaN until the
  /// first frame.
  Vec2<double> target_size() const;
  /// Whether the options give neither a focal length nor a calibration.
  bool estimates_focal() const;
  /// The focal length is only a guess until frames have shown the target at a slant.
  bool knows_focal() const;

  /// Looks for the target in the next frame. An estimated focal length is that of the frames so
  /// far.
  Sighting track(Context& context, const ImageView& frame);

  /// These two take the place of `track` for a recording. The first looks for the target in the
  /// next frame, and keeps what it finds. The second returns a sighting for each frame that the
  /// first has had since the last call, all with the one focal length that fits those frames best.
  /// Throws ArgumentError unless `estimates_focal()`.
  void track_ahead(Context& context, const ImageView& frame);
  std::vector<Sighting> take_sightings();

  /// Copies the frame, with the model on it if the target was found. On a GPU, only an `out` that
  /// is on the CPU is waited for.
  void draw(Context& context, const ImageView& frame, const Sighting& sighting, double time,
            const MutableImageView& out);

  /// Does `track` and then `draw`, and uploads the frame only once.
  Sighting update(Context& context, const ImageView& frame, double time,
                  const MutableImageView& out);

  /// Returns the sighting that `draw` needs for a pose from elsewhere, in a frame of that size. The
  /// options' camera comes first, then `focal`, and then the estimate. If there is no target to
  /// estimate it from either, this throws.
  Sighting sighting_at(Context& context, const Pose& pose, int width, int height,
                       std::optional<double> focal = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume::ar
