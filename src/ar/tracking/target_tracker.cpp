#include "ar/tracking/target_tracker.h"

#include <algorithm>

#include "trilume/core/error.h"

#include "ar/distortion_of.h"
#include "ar/tracking/fisheye_views.h"
#include "core/parallel/primitives.h"
#include "vision/geometry/homography_fit.h"

namespace trilume::ar {
namespace {

constexpr int frame_levels = 5;
constexpr Index followed_points = 80;

double longer(Point a, Point b) { return std::max(length(a), length(b)); }

double score_of(const Alignment& alignment) {
  return alignment.inlier_ratio * alignment.gradient_correlation;
}

/// Returns the unit vector in the frame that leads from the target's centre toward its top.
Point top_direction(const Homography& homography) {
  const Point step = homography.derivative({}, {0, -1});
  return step * (1 / length(step));
}

}  // namespace

TargetTemplate TargetTemplate::of(Context& context, const Prints& prints,
                                  const Homography& from_unit) {
  std::vector<std::vector<Reference>> usable;
  std::string first_weakness;
  for (const Image<std::uint8_t>& print : prints.images) {
    std::vector<Reference> references = make_references(context, print, prints.alpha, from_unit);
    const std::string weakness = find_weakness(context, references);
    if (weakness.empty()) usable.push_back(std::move(references));
    if (first_weakness.empty()) first_weakness = weakness;
  }
  if (usable.empty()) throw ArgumentError("the target " + first_weakness);
  TargetTemplate made{TargetDetector(context, usable), {}};
  for (std::vector<Reference>& references : usable)
    made.aligners.emplace_back(context, std::move(references));
  return made;
}

std::optional<Alignment> TargetTemplate::align(Context& context, const GrayFrameView& frame,
                                               const Guess& guess, std::size_t print) {
  std::optional<Alignment> result = aligners[print].align(context, frame, guess);
  if (!result || !result->is_certain) return std::nullopt;
  result->print = print;
  return result;
}

std::optional<Alignment> TargetTemplate::align_best(Context& context, const GrayFrameView& frame,
                                                    const Guess& guess) {
  std::optional<Alignment> best;
  for (std::size_t print = 0; print < aligners.size(); ++print) {
    std::optional<Alignment> other = align(context, frame, guess, print);
    if (other && (!best || other->sigma < best->sigma)) best = std::move(other);
  }
  return best;
}

std::optional<Alignment> TargetTemplate::choose_way_up(Context& context, const GrayFrameView& frame,
                                                       const Alignment& found, Point up) {
  std::vector<Alignment> ways{found};
  Homography turned = found.homography;
  for (int turns = 1; turns < 4; ++turns) {
    turned = turned * Homography::affine({0, -1, 0}, {1, 0, 0});
    const std::optional<Alignment> way =
        aligners[found.print].align(context, frame, {turned, {}, /*is_rough=*/true});
    if (way && way->gradient_correlation > 0.9 * found.gradient_correlation) ways.push_back(*way);
  }
  // A few inliers more or fewer are a matter of chance.
  const double one_inlier = found.inlier_ratio / static_cast<double>(found.inliers.size());
  const double least_ratio = std::ranges::max(ways, {}, &Alignment::inlier_ratio).inlier_ratio -
                             std::max(4.5 * one_inlier, 0.02);
  std::erase_if(ways, [&](const Alignment& way) { return way.inlier_ratio < least_ratio; });
  Alignment chosen = std::ranges::max(
      ways, {}, [&](const Alignment& way) { return dot(top_direction(way.homography), up); });
  chosen.print = found.print;
  return chosen.is_certain ? std::optional(chosen) : std::nullopt;
}

TargetTracker::TargetTracker(Context& context, const Calibration& camera)
    : lens_(distortion_of(camera)),
      float_lens_(distortion_of<float>(camera)),
      pyramids_{track::Pyramid(context, camera.width, camera.height, frame_levels),
                track::Pyramid(context, camera.width, camera.height, frame_levels)},
      job_(track::flow_job(
          {.max_iterations = 12, .precision = 0.03, .max_backward_error = INFINITY}, "Augmenter")),
      found_(context, followed_points),
      status_(context, followed_points) {}

Pose TargetTracker::in_real_camera(const Pose& pose) const {
  return lens_.is_fisheye ? Pose::from_matrix(affine_matrix(lens_.view) * pose.matrix()) : pose;
}

void TargetTracker::turn_toward(const TargetCorners& corners) {
  if (!lens_.is_fisheye) return;
  Vec3d middle{};
  for (const Point corner : corners) {
    if (const Vec3d ray = lens_.fisheye_ray(corner); is_finite(ray)) middle += normalized(ray);
  }
  turn_to(lens_.facing(middle));
}

void TargetTracker::turn_to(const Distortion<double>& view) {
  const Homography turn = between_views(lens_, view);
  if (last_) last_->homography = turn * last_->homography;
  if (before_last_) before_last_ = turn * *before_last_;
  if (last_seen_) last_seen_ = turn * *last_seen_;
  lens_ = view;
  float_lens_.view = matrix_cast<float>(view.view);
}

void TargetTracker::take_frame(Context& context, const ImageView& frame) {
  converter_.convert(context, frame, pyramids_[1 - now_].image(0));
  now_ = 1 - now_;
  pyramids_[now_].build(context);
}

TargetTemplate TargetTracker::cut_out(Context& context, const Homography& homography) {
  const auto [a, b, c, d] = homography(unit_corners);
  const Point sides{longer(b - a, c - d), longer(d - a, c - b)};
  const double scale = std::max(std::max(sides.x, sides.y) / 2048, 1.0);
  const Vec2i size{static_cast<int>(sides.x / scale) + 2, static_cast<int>(sides.y / scale) + 2};
  const Point half{(size.x - 1) / 2., (size.y - 1) / 2.};
  const Homography from_unit = Homography::stretch(half, half);
  Prints picture;
  rectify(context, present(), homography * inverse(from_unit), scale,
          picture.images.emplace_back(context, size.x, size.y, 1));
  last_seen_ = homography;
  return TargetTemplate::of(context, picture, from_unit);
}

std::optional<Homography> TargetTracker::predict(Context& context, const Alignment& last,
                                                 const Homography& guess) {
  const Index count = std::min(std::ssize(last.inliers), followed_points);
  const auto inlier = [&](Index i) { return last.inliers[i * std::ssize(last.inliers) / count]; };
  std::vector<Vec2f> starts_and_guesses(2 * count);
  for (Index i = 0; i < count; ++i) {
    starts_and_guesses[i] = vision::narrowed(lens_.distort(last.homography(inlier(i))));
    starts_and_guesses[count + i] = vision::narrowed(lens_.distort(guess(inlier(i))));
  }
  const Buffer<Vec2f> points = queue_upload(context, starts_and_guesses);

  // A window much wider than the target would follow the background.
  const Quad corners = last.homography(unit_corners);
  const double span = longer(corners[0] - corners[2], corners[1] - corners[3]);
  job_.first = pyramids_[1 - now_].levels();
  job_.second = pyramids_[now_].levels();
  while (job_.first.count > 2 && (job_.window.side << job_.first.count) > 1.5 * span)
    job_.second.count = --job_.first.count;
  job_.set_points(count, points.data(), found_.data(), status_.data());
  job_.guesses = points.data() + count;
  dispatch(context, [&](auto on) { follow(on, job_); });

  // RANSAC throws out those that were lost, which saves fetching their status.
  const std::vector<Vec2f> found = to_host(context, found_.view().subview(0, count));
  std::vector<vision::Match> matches;
  for (Index i = 0; i < count; ++i) {
    const Point to = lens_.undistort(vision::widened(found[i]));
    if (std::isfinite(to.x + to.y)) matches.push_back({inlier(i), to});
  }
  const std::optional<vision::HomographyFit> fit = fit_homography(matches, 2, guess);
  return fit ? std::optional(fit->homography) : std::nullopt;
}

std::optional<Alignment> TargetTracker::follow_on(Context& context, TargetTemplate& picture) {
  if (!last_) return std::nullopt;
  const Alignment& last = *last_;
  Homography guess = last.homography;
  // The guess assumes that the corners keep their velocities.
  if (before_last_) {
    Quad corners = guess(unit_corners);
    const Quad earlier = (*before_last_)(unit_corners);
    for (int k = 0; k < 4; ++k) corners[k] = corners[k] * 2 - earlier[k];
    if (const Homography steady = Homography::between(unit_corners, corners); is_plausible(steady))
      guess = steady;
  }
  std::optional<Alignment> best;
  // Too much blur makes anything look alike, so the winner is the one with the least standard
  // error.
  const auto is_enough = [&](const Homography& start, const Blur& blur) {
    std::optional<Alignment> other = picture.align(context, present(), {start, blur}, last.print);
    if (other && (!best || other->sigma < best->sigma)) best = std::move(other);
    return best && best->inlier_ratio > 0.7 * last.inlier_ratio &&
           (!best->is_blurred || best->sigma < 0.2);
  };
  const Homography predicted = predict(context, last, guess).value_or(guess);
  // An estimate of blur grows more readily than it shrinks.
  if (is_enough(predicted, last.blur * 0.85)) return best;
  // Motion may have set in, stopped or turned, with the shutter open for half of the time.
  const Point move = inverse(predicted)(last.homography(Point{}));
  if (is_enough(predicted, Blur::of_motion(move * 0.5))) return best;
  // The points may have followed whatever passed in front of the target.
  if (!best && corner_distance(predicted, guess) > 1) is_enough(guess, last.blur);
  return best;
}

std::optional<Alignment> TargetTracker::align_anywhere(Context& context, TargetTemplate& picture,
                                                       Guess guess) {
  if (!lens_.is_fisheye) return picture.align_best(context, present(), guess);
  const Distortion<double> view = facing_target(lens_, guess.homography);
  Distortion<float> float_view = float_lens_;
  float_view.view = matrix_cast<float>(view.view);
  guess.homography = between_views(lens_, view) * guess.homography;
  if (!is_plausible(guess.homography)) return std::nullopt;
  std::optional<Alignment> found =
      picture.align_best(context, {pyramids_[now_].levels(), view, float_view}, guess);
  if (found) found->homography = between_views(view, lens_) * found->homography;
  return found;
}

std::optional<Alignment> TargetTracker::search(Context& context, TargetTemplate& picture) {
  std::optional<Alignment> best;
  const auto is_enough = [&](const Homography& start, const Blur& blur) {
    std::optional<Alignment> other =
        align_anywhere(context, picture, {start, blur, /*is_rough=*/true});
    if (other && (!best || score_of(*other) > score_of(*best))) best = std::move(other);
    return best && best->inlier_ratio > 0.8;
  };
  if (last_seen_ && !last_ && is_enough(*last_seen_, {})) return best;
  const std::vector<Homography> starts =
      picture.detector.detect(context, pyramids_[now_].image(0), lens_);
  for (const Homography& start : starts) {
    if (is_enough(start, {})) break;
  }
  // Descriptors bear more blur than a sharp picture's windows do.
  if (!best && !starts.empty()) is_enough(starts[0], {1e-3, 0, 1e-3});
  return best;
}

std::optional<Alignment> TargetTracker::with_way_up(Context& context, TargetTemplate& picture,
                                                    Alignment found) {
  if (lens_.is_fisheye) {
    const Distortion<double> view = facing_target(lens_, found.homography);
    found.homography = between_views(lens_, view) * found.homography;
    turn_to(view);
  }
  return picture.choose_way_up(context, present(), found,
                               last_seen_ ? top_direction(*last_seen_) : Point{0, -1});
}

std::optional<Alignment> TargetTracker::locate(Context& context, TargetTemplate& picture) {
  std::optional<Alignment> found = follow_on(context, picture);
  bool has_followed = found.has_value();
  // A pattern that nearly repeats can hold the target in the wrong place, with a poorer match.
  const double score = found ? score_of(*found) : 0;
  const bool is_poor = score < 0.4;
  const bool has_worsened = last_ && score < (is_poor ? 0.85 : 0.6) * score_of(*last_);
  poor_frames_ = is_poor ? poor_frames_ + 1 : 0;
  if (!found || has_worsened || poor_frames_ % 10 == 9) {
    std::optional<Alignment> other = search(context, picture);
    if (other && score_of(*other) > 1.2 * score) {
      found = with_way_up(context, picture, *other);
      has_followed = false;
    }
  }
  before_last_ = has_followed && last_ ? std::optional(last_->homography) : std::nullopt;
  if (found) last_seen_ = found->homography;
  last_ = found;
  if (found && lens_.is_fisheye) turn_to(facing_target(lens_, found->homography));
  return last_;
}

}  // namespace trilume::ar
