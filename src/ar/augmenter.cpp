#include "trilume/ar/augmenter.h"

#include <numeric>

#include <fmt/format.h>

#include "ar/overlay/overlay.h"
#include "ar/tracking/camera_estimator.h"
#include "ar/tracking/target_tracker.h"
#include "core/require.h"
#include "image/pixels.h"
#include "io/image/image_reader.h"

namespace trilume::ar {
namespace {

/// Floats from 0 to 255 track well, but are drawn white.
void warn_if_too_bright(Context& context, const ImageView& frame) {
  if (frame.type != ScalarType::float32) return;
  std::vector<float> values(Index{frame.width} * frame.height * frame.channels);
  copy_image(context, frame,
             {values.data(), frame.width, frame.height, frame.channels, Device::cpu()});
  const double mean =
      std::reduce(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  if (mean > 2) {
    context.warn(fmt::format(
        "the frame averages {:.3g}, but 1 is white unless it is of uint8 or uint16; divide by 255?",
        mean));
  }
}

TargetTemplate template_of_picture(Context& context, const ImageView& picture) {
  const Point half{(picture.width - 1) / 2., (picture.height - 1) / 2.};
  return TargetTemplate::of(context, make_prints(context, picture),
                            Homography::stretch(half, half));
}

TargetShape shape_of_picture(const Context& context, const ImageView& picture,
                             const AugmenterOptions& options) {
  const double height = options.target_width * picture.height / picture.width;
  if (std::fabs(options.target_height.value_or(height) / height - 1) > 0.05) {
    context.warn(fmt::format(
        "the target's height is given as {:g} m, but its picture's shape and its width make {:.3g}",
        options.target_height.value_or(height), height));
  }
  return {.size = {options.target_width, options.target_height.value_or(height)},
          .inner = {1 - 1.0 / picture.width, 1 - 1.0 / picture.height}};
}

/// Returns the homography from the unit target to ideal pixels.
Homography homography_of_corners(const TargetCorners& corners, const Calibration& camera,
                                 const Distortion<double>& lens) {
  Quad ideal;
  for (int k = 0; k < 4; ++k) {
    const auto [x, y] = corners[k];
    require(x >= -0.5 && y >= -0.5 && x <= camera.width - 0.5 && y <= camera.height - 0.5,
            "the target's corner {},{} is outside the frame of {}x{}", x, y, camera.width,
            camera.height);
    ideal[k] = lens.undistort(corners[k]);
    require(std::isfinite(ideal[k].x),
            "the target's corner {},{} is beyond where the calibration's distortion holds", x, y);
  }
  const Homography homography = Homography::between(unit_corners, ideal);
  require(is_plausible(homography), "the target's corners are those of a rectangle seen edge on");
  return homography;
}

}  // namespace

class Augmenter::State {
 public:
  State(Context& context, const Target& target, const Mesh* model, const AugmenterOptions& options)
      : device(context.device()), options_(options) {
    validate(options);
    require(model != nullptr || !options.model.soft, "ar: soft needs a model");
    take_target(context, target);
    if (model != nullptr) unplaced_ = std::make_unique<Mesh>(drawable_copy(context, *model));
    if (unplaced_ && !std::isnan(shape_.size.y)) make_overlay(context);
  }

  Point target_size() const {
    return picture_ && estimator_ ? shape_.size_for(estimator_->camera()) : shape_.size;
  }
  bool estimates_focal() const { return !options_.focal && !options_.calibration; }
  bool knows_focal() const { return estimator_ ? estimator_->knows_focal() : !estimates_focal(); }

  /// Checks a frame, and returns it on the context's device.
  ImageView receive(Context& context, const ImageView& frame) {
    track::require_frame(context, frame, "ar", "the frame");
    estimator_for(context, {frame.width, frame.height});
    return uploaded_.on_device(context, frame);
  }

  Sighting track(Context& context, const ImageView& frame) {
    return sighting_of(locate(context, frame));
  }

  void track_ahead(Context& context, const ImageView& frame) {
    require(estimates_focal(),
            "ar: track_ahead is for a focal length that is estimated; use track");
    views_ahead_.push_back(locate(context, frame));
  }

  std::vector<Sighting> take_sightings() {
    const std::vector<std::optional<PlaneView>> views = std::exchange(views_ahead_, {});
    if (views.empty()) return {};
    estimator_->refine_focal(views, shape_);
    std::vector<Sighting> sightings;
    sightings.reserve(views.size());
    for (const std::optional<PlaneView>& view : views) sightings.push_back(sighting_of(view));
    return sightings;
  }

  /// The frame is what `receive` gave.
  void draw(Context& context, const ImageView& frame, const Sighting& sighting, double time,
            const MutableImageView& out) {
    if (!std::exchange(has_drawn_, true)) warn_if_too_bright(context, frame);
    const bool is_stale =
        marker_height_ && std::fabs(*marker_height_ / target_size().y - 1) > 0.002;
    if (sighting.found && (!overlay_ || is_stale)) make_overlay(context);
    const MutableImageView canvas = out.device == device ? out : canvas_for(context, frame);
    to_rgb_bytes(context, frame, canvas);
    if (overlay_) overlay_->draw(context, sighting, target_size(), time, canvas);
    if (out.device != device) copy_image(context, canvas, out);
  }

  Sighting sighting_at(Context& context, const Pose& pose, Vec2i size,
                       std::optional<double> focal) {
    const CameraEstimator& estimator = estimator_for(context, size);
    require(estimator.is_given() || focal || tracker_,
            "ar: poses need the camera that they go with: give a focal length or a calibration");
    require(!std::isnan(target_size().y),
            "ar: a frame must be tracked before the corners' shape is known");
    Sighting sighting{.found = true,
                      .pose = pose,
                      .calibration = focal && !estimator.is_given() ? estimator.camera_with(*focal)
                                                                    : estimator.camera()};
    const Point half = shape_.half_size_for(estimator.camera());
    for (int k = 0; k < 4; ++k) {
      sighting.corners[k] =
          project(sighting, {unit_corners[k].x * half.x, -unit_corners[k].y * half.y, 0});
    }
    return sighting;
  }

  const Device device;

 private:
  /// Finds the target in the next frame, and improves the focal length with that view.
  std::optional<PlaneView> locate(Context& context, const ImageView& frame) {
    require(picture_ || corners_, "ar: there is no target to look for");
    const Calibration& camera = estimator_->camera();
    if (!tracker_) tracker_ = std::make_unique<TargetTracker>(context, camera);
    tracker_->take_frame(context, frame);
    if (!picture_ && corners_) {
      tracker_->turn_toward(*corners_);
      shape_.first_view = homography_of_corners(*corners_, camera, tracker_->lens());
      picture_ = std::make_unique<TargetTemplate>(tracker_->cut_out(context, shape_.first_view));
    }
    const std::optional<Alignment> found = tracker_->locate(context, *picture_);
    if (!found) return std::nullopt;
    // Neighbouring windows overlap, so their errors are not independent.
    const PlaneView view = PlaneView::of(found->homography, found->inliers, 2 * found->sigma);
    estimator_->update_focal(view, shape_);
    return view;
  }

  Sighting sighting_of(const std::optional<PlaneView>& view) {
    const std::optional<Pose> pose = view ? estimator_->pose_for(*view, shape_) : std::nullopt;
    Sighting sighting{.calibration = estimator_->camera()};
    if (!view || !pose) {
      estimator_->forget_pose();
      return sighting;
    }
    sighting.found = true;
    for (int k = 0; k < 4; ++k)
      sighting.corners[k] = tracker_->lens().distort(view->homography(unit_corners[k]));
    sighting.pose = tracker_->in_real_camera(*pose);
    sighting.inliers = view->inliers;
    return sighting;
  }

  void take_target(Context& context, const Target& target) {
    if (const auto* path = std::get_if<std::filesystem::path>(&target)) {
      const AnyImage picture = load_image_as_srgb(context, *path);
      try {
        take_picture(context, picture);
      } catch (const ArgumentError& error) {
        throw FileError(*path, error.what());
      }
    } else if (const auto* picture = std::get_if<ImageView>(&target)) {
      take_picture(context, *picture);
    } else if (const auto* corners = std::get_if<TargetCorners>(&target)) {
      validate(*corners);
      corners_ = *corners;
      shape_.size = {options_.target_width, options_.target_height.value_or(NAN)};
    } else {
      shape_.size = {options_.target_width, options_.target_height.value_or(options_.target_width)};
    }
  }

  void take_picture(Context& context, const ImageView& picture) {
    track::require_frame(context, picture, "ar", "the target");
    picture_ = std::make_unique<TargetTemplate>(template_of_picture(context, picture));
    shape_ = shape_of_picture(context, picture, options_);
  }

  const CameraEstimator& estimator_for(const Context& context, Vec2i size) {
    if (!estimator_) estimator_ = std::make_unique<CameraEstimator>(context, options_, size);
    const Calibration& camera = estimator_->camera();
    require(size == Vec2i{camera.width, camera.height},
            "ar: the frame is {}x{}, but the first is {}x{}", size.x, size.y, camera.width,
            camera.height);
    return *estimator_;
  }

  void make_overlay(Context& context) {
    const Point size = target_size();
    require(!std::isnan(size.y), "ar: a frame must be tracked before the corners' shape is known");
    if (!unplaced_) {
      overlay_ = std::make_unique<Overlay>(context,
                                           std::make_shared<const Mesh>(make_marker(context, size)),
                                           ModelOptions{.shadow = ShadowReach::none}, no_shadows);
      marker_height_ = size.y;
      return;
    }
    const auto mesh = std::make_shared<Mesh>(to_device(context, *unplaced_));
    place(context, options_.model, size, *mesh);
    overlay_ = std::make_unique<Overlay>(context, mesh, options_.model,
                                         options_.model.soft ? soft_shadows : rigid_shadows);
    unplaced_.reset();
  }

  /// Returns an 8-bit RGB image to draw on, which is the uploaded frame itself where that will do.
  MutableImageView canvas_for(Context& context, const ImageView& frame) {
    const bool is_rgb = frame.type == ScalarType::uint8 && frame.channels == 3;
    return (is_rgb ? uploaded_ : canvas_)
        .make(context, ScalarType::uint8, frame.width, frame.height, 3);
  }

  AugmenterOptions options_;
  TargetShape shape_;
  std::optional<TargetCorners> corners_;
  std::unique_ptr<TargetTemplate> picture_;
  /// These two are made at the first frame.
  std::unique_ptr<CameraEstimator> estimator_;
  std::unique_ptr<TargetTracker> tracker_;
  std::vector<std::optional<PlaneView>> views_ahead_;
  /// The model waits here until the target's size is known, and then becomes the overlay.
  std::unique_ptr<Mesh> unplaced_;
  std::unique_ptr<Overlay> overlay_;
  /// With no model, the overlay is the target's outline. It was made for this height, and is made
  /// again when the estimate changes.
  std::optional<double> marker_height_;
  bool has_drawn_ = false;
  ScratchImage uploaded_;
  ScratchImage canvas_;
};

namespace {

void require_device(const Context& context, Device device) {
  require(context.device() == device, "ar: the augmenter is on {}, but the context is on {}",
          device.name(), context.device().name());
}

void require_output(const Context& context, const ImageView& frame, double time,
                    const ImageView& out) {
  require(std::isfinite(time), "ar: time must be finite, not {}", time);
  track::require_frame(context, frame, "ar", "the frame");
  track::require_frame(context, out, "ar", "out");
  track::require_size(out, frame.width, frame.height, "ar", "out", "the frame");
  require(out.type == ScalarType::uint8 && out.channels == 3,
          "ar: out must be three channels of uint8, not {} of {}", out.channels, name_of(out.type));
  const bool is_same = frame.data == out.data && frame.pitch == out.pitch &&
                       frame.type == out.type && frame.channels == out.channels;
  require(is_same || frame.device != out.device || !overlap(frame, out),
          "ar: out overlaps the frame, but is not the frame itself");
}

void require_pose(const Pose& pose) {
  require(max_component(absolute(pose.rvec)) < 1e6 && max_component(absolute(pose.tvec)) < 1e12 &&
              is_finite(pose.rvec) && is_finite(pose.tvec),
          "ar: the pose must be finite, and within 1e12 m");
}

}  // namespace

Augmenter::Augmenter(Context& context, const Target& target, const Mesh* model,
                     const AugmenterOptions& options)
    : state_(std::make_unique<State>(context, target, model, options)) {}
Augmenter::Augmenter(Augmenter&&) noexcept = default;
Augmenter& Augmenter::operator=(Augmenter&&) noexcept = default;
Augmenter::~Augmenter() = default;

Device Augmenter::device() const { return state_->device; }
Vec2<double> Augmenter::target_size() const { return state_->target_size(); }
bool Augmenter::estimates_focal() const { return state_->estimates_focal(); }
bool Augmenter::knows_focal() const { return state_->knows_focal(); }

Sighting Augmenter::track(Context& context, const ImageView& frame) {
  require_device(context, device());
  return state_->track(context, state_->receive(context, frame));
}

void Augmenter::track_ahead(Context& context, const ImageView& frame) {
  require_device(context, device());
  state_->track_ahead(context, state_->receive(context, frame));
}

std::vector<Sighting> Augmenter::take_sightings() { return state_->take_sightings(); }

void Augmenter::draw(Context& context, const ImageView& frame, const Sighting& sighting,
                     double time, const MutableImageView& out) {
  require_device(context, device());
  require_output(context, frame, time, out);
  if (sighting.found) {
    require_pose(sighting.pose);
    validate(sighting.calibration);
  }
  state_->draw(context, state_->receive(context, frame), sighting, time, out);
}

Sighting Augmenter::update(Context& context, const ImageView& frame, double time,
                           const MutableImageView& out) {
  require_device(context, device());
  require_output(context, frame, time, out);
  const ImageView here = state_->receive(context, frame);
  const Sighting sighting = state_->track(context, here);
  state_->draw(context, here, sighting, time, out);
  return sighting;
}

Sighting Augmenter::sighting_at(Context& context, const Pose& pose, int width, int height,
                                std::optional<double> focal) {
  require_device(context, device());
  require_pose(pose);
  require(width > 0 && height > 0, "ar: {}x{} is no size for a frame", width, height);
  validate(AugmenterOptions{.focal = focal});
  return state_->sighting_at(context, pose, {width, height}, focal);
}

}  // namespace trilume::ar
