#pragma once

// Pyramidal Lucas-Kanade optical flow for one point, with a forward-backward check.
//
// At each level, from coarse to fine, Gauss-Newton finds the shift d that best aligns the target I
// to the template T, which is the window around the point in the source:
//
//   d ← d - H⁻¹ Σ w ∇T (gain I(x + d) + bias - T(x)),   H = Σ w ∇T ∇Tᵀ,
//
// where w is the window's weight, and ∇T has its weighted mean removed. Gain and bias give the
// target the template's mean and variance. See Lucas and Kanade, "An Iterative Image Registration
// Technique with an Application to Stereo Vision" (IJCAI 1981); Bouguet, "Pyramidal Implementation
// of the Lucas Kanade Feature Tracker" (Intel); and Kalal, Mikolajczyk and Matas, "Forward-Backward
// Error: Automatic Detection of Tracking Failures" (ICPR 2010).

#include "track/follow.h"

namespace trilume::track {

template <class Row, int Side>
class LucasKanade {
 public:
  TRILUME_ROWS explicit LucasKanade(const FlowJob& job) : job_(job), rows_(job.window) {}

  TRILUME_ROWS void run(Index i) {
    const Vec2f start = job_.points[i];
    const Vec2f guess = job_.guesses != nullptr ? job_.guesses[i] : start;
    const Level& frame = job_.first.at[0];
    Vec2f found = start;
    float error = NAN;
    TrackStatus status = is_within(frame, start, 0.5f) && is_within(frame, guess, 1e6f)
                             ? TrackStatus::tracked
                             : TrackStatus::left_image;
    const int passes = job_.max_backward_error < INFINITY ? 2 : 1;
    TRILUME_NO_UNROLL
    for (int pass = 0; pass < passes && status == TrackStatus::tracked; ++pass) {
      const float sign = pass == 0 ? 1 : -1;
      Vec2f shift{sign * (guess.x - start.x), sign * (guess.y - start.y)};
      const bool has_texture = follow(pass == 0 ? job_.first : job_.second,
                                      pass == 0 ? job_.second : job_.first, found, shift);
      const Vec2f end{found.x + shift.x, found.y + shift.y};
      if (pass == 0) {
        found = end;
        if (!is_within(frame, end, 0.5f)) status = TrackStatus::left_image;
      } else {
        error = std::sqrt((end.x - start.x) * (end.x - start.x) +
                          (end.y - start.y) * (end.y - start.y));
        if (!(error <= job_.max_backward_error)) status = TrackStatus::failed_backward_check;
      }
      if (!has_texture && status != TrackStatus::left_image)
        status = TrackStatus::too_little_texture;
    }
    if (!Row::is_writer()) return;
    job_.found[i] = found;
    job_.status[i] = status;
    if (job_.backward_errors != nullptr) job_.backward_errors[i] = error;
  }

 private:
  /// Refines `shift` from the coarsest level to the finest. Returns whether the finest level had
  /// enough texture.
  TRILUME_ROWS bool follow(const Levels& from, const Levels& to, Vec2f point, Vec2f& shift) {
    bool has_texture = false;
    TRILUME_NO_UNROLL
    for (int level = from.count - 1; level >= 0; --level) {
      const auto size = static_cast<float>(1 << level);
      const float per_size = 1 / size;
      Vec2f here{shift.x * per_size, shift.y * per_size};
      is_flat_ = level > 0 && level == from.count - 1;
      // A coarse level needs less precision, because the next level refines its result.
      const float precision = job_.precision * (level == 0 ? 1.0f : 3.0f);
      has_texture = match(from.at[level], to.at[level], {point.x * per_size, point.y * per_size},
                          precision, here);
      shift = {here.x * size, here.y * size};
    }
    return has_texture;
  }

  /// Iterates on one level. Returns false if the window has too little texture, or none in view.
  TRILUME_ROWS bool match(const Level& from, const Level& to, Vec2f point, float precision,
                          Vec2f& shift) {
    const int side = rows_.side();
    const WindowOrigin source = WindowOrigin::of(point, side);
    Extent extent = source.inside(from, side, 1);
    Vec2f last_step{};
    TRILUME_NO_UNROLL
    for (int iteration = 0; iteration < job_.max_iterations; ++iteration) {
      const Vec2f centre{point.x + shift.x, point.y + shift.y};
      if (!is_within(to, centre, 0.5f * static_cast<float>(side - 1))) break;
      const WindowOrigin target = WindowOrigin::of(centre, side);
      // The extent only shrinks, so that it cannot flicker from step to step.
      const Extent seen = target.inside(to, side, 0);
      if (iteration == 0 || !seen.contains(extent)) {
        extent = extent.within(seen);
        if (extent.is_empty() || !prepare(from, source, extent)) return false;
      }
      Vec2f step = gauss_newton_step(to, target);
      const bool oscillates =
          iteration > 0 && is_shorter({step.x + last_step.x, step.y + last_step.y}, precision);
      if (oscillates) step = {0.5f * step.x, 0.5f * step.y};
      shift = {shift.x - step.x, shift.y - step.y};
      if (oscillates || is_shorter(step, precision)) break;
      last_step = step;
    }
    return true;
  }

  TRILUME_ROWS static bool is_shorter(Vec2f v, float length) {
    return v.x * v.x + v.y * v.y < length * length;
  }

  /// Stores the template's weighted gradients, and inverts the Hessian. Returns whether there is
  /// enough texture, which is judged by the Hessian's smaller eigenvalue.
  TRILUME_ROWS bool prepare(const Level& from, const WindowOrigin& source, const Extent& extent) {
    const Row columns = rows_.column_weights(extent, is_flat_);
    Row n = 0, x = 0, y = 0, t = 0, xx = 0, xy = 0, yy = 0, tt = 0, tx = 0, ty = 0;
    rows_.sample_gradients(
        from.at(source.x, source.y), from.pitch, source.fraction,
        [&](int row, const Row& value, const Row& gradient_x, const Row& gradient_y) {
          const Row weight = weights_[row] = columns * rows_.row_weight(row, extent, is_flat_);
          const Row wx = gradients_x_[row] = weight * gradient_x;
          const Row wy = gradients_y_[row] = weight * gradient_y;
          const Row wt = weight * value;
          n = n + weight;
          x = x + wx;
          y = y + wy;
          t = t + wt;
          xx = fma(wx, gradient_x, xx);
          xy = fma(wx, gradient_y, xy);
          yy = fma(wy, gradient_y, yy);
          tt = fma(wt, value, tt);
          tx = fma(wx, value, tx);
          ty = fma(wy, value, ty);
        });
    const float total = sum(n);
    const Vec2f gradients{sum(x), sum(y)};
    const float values = sum(t);
    per_weight_ = 1 / total;
    mean_gradient_ = {gradients.x * per_weight_, gradients.y * per_weight_};
    variance_ = sum(tt) - values * values * per_weight_;
    template_sums_ = {sum(tx) - mean_gradient_.x * values, sum(ty) - mean_gradient_.y * values};
    const float a = sum(xx) - mean_gradient_.x * gradients.x;
    const float b = sum(xy) - mean_gradient_.x * gradients.y;
    const float c = sum(yy) - mean_gradient_.y * gradients.y;
    const float per_determinant = 1 / (a * c - b * b);
    inverse_hessian_ = {c * per_determinant, -b * per_determinant, a * per_determinant};
    return 0.5f * (a + c - std::sqrt((a - c) * (a - c) + 4 * b * b)) > job_.min_texture * total;
  }

  /// One Gauss-Newton step, H⁻¹ Σ w ∇T r, where r is the residual once the target has been given
  /// the template's mean and variance.
  TRILUME_ROWS Vec2f gauss_newton_step(const Level& to, const WindowOrigin& target) const {
    Row x = 0, y = 0, t = 0, tt = 0;
    rows_.sample(to.at(target.x, target.y), to.pitch, target.fraction,
                 [&](int row, const Row& value) {
                   const Row wt = weights_[row] * value;
                   x = fma(gradients_x_[row], value, x);
                   y = fma(gradients_y_[row], value, y);
                   t = t + wt;
                   tt = fma(wt, value, tt);
                 });
    const float values = sum(t);
    const float variance = maximum(sum(tt) - values * values * per_weight_, 1e-3f);
    const float gain = std::sqrt(minimum(maximum(variance_ / variance, 1 / 9.0f), 9.0f));
    const Vec2f error{gain * (sum(x) - mean_gradient_.x * values) - template_sums_.x,
                      gain * (sum(y) - mean_gradient_.y * values) - template_sums_.y};
    return {inverse_hessian_.x * error.x + inverse_hessian_.y * error.y,
            inverse_hessian_.y * error.x + inverse_hessian_.z * error.y};
  }

  const FlowJob& job_;
  WindowRows<Row, Side> rows_;
  Row weights_[WindowRows<Row, Side>::most];
  Row gradients_x_[WindowRows<Row, Side>::most];
  Row gradients_y_[WindowRows<Row, Side>::most];
  /// Whether this level's window has flat weights in place of Gaussian ones.
  bool is_flat_;
  float per_weight_;
  float variance_;
  Vec2f mean_gradient_;
  Vec2f template_sums_;
  /// The entries xx, xy and yy of H⁻¹.
  Vec3f inverse_hessian_;
};

}  // namespace trilume::track
