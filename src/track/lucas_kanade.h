#pragma once

// Follows one point from one pyramid to another, and back.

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
  /// Returns whether the finest level had texture enough.
  TRILUME_ROWS bool follow(const Levels& from, const Levels& to, Vec2f point, Vec2f& shift) {
    bool has_texture = false;
    TRILUME_NO_UNROLL
    for (int level = from.count - 1; level >= 0; --level) {
      const auto size = static_cast<float>(1 << level);
      const float per_size = 1 / size;
      Vec2f here{shift.x * per_size, shift.y * per_size};
      is_wide_ = level > 0 && level == from.count - 1;
      // The next level refines it anyway.
      const float precision = job_.precision * (level == 0 ? 1.0f : 3.0f);
      has_texture = match(from.at[level], to.at[level], {point.x * per_size, point.y * per_size},
                          precision, here);
      shift = {here.x * size, here.y * size};
    }
    return has_texture;
  }

  TRILUME_ROWS bool match(const Level& from, const Level& to, Vec2f point, float precision,
                          Vec2f& shift) {
    const int side = rows_.side();
    const Anchor source = Anchor::of(point, side);
    Extent extent = source.inside(from, side, 1);
    Vec2f last_step{};
    TRILUME_NO_UNROLL
    for (int iteration = 0; iteration < job_.max_iterations; ++iteration) {
      const Vec2f centre{point.x + shift.x, point.y + shift.y};
      if (!is_within(to, centre, 0.5f * static_cast<float>(side - 1))) break;
      const Anchor target = Anchor::of(centre, side);
      // The extent only shrinks, so that it cannot flicker from step to step.
      const Extent seen = target.inside(to, side, 0);
      if (iteration == 0 || !seen.contains(extent)) {
        extent = extent.within(seen);
        if (extent.is_empty() || !prepare(from, source, extent)) return false;
      }
      Vec2f step = find_step(to, target);
      const bool swings =
          iteration > 0 && is_shorter({step.x + last_step.x, step.y + last_step.y}, precision);
      if (swings) step = {0.5f * step.x, 0.5f * step.y};
      shift = {shift.x - step.x, shift.y - step.y};
      if (swings || is_shorter(step, precision)) break;
      last_step = step;
    }
    return true;
  }

  TRILUME_ROWS static bool is_shorter(Vec2f v, float length) {
    return v.x * v.x + v.y * v.y < length * length;
  }

  /// Takes the source's weighted slopes, and their sums about their means. Returns whether it has
  /// texture enough.
  TRILUME_ROWS bool prepare(const Level& from, const Anchor& source, const Extent& extent) {
    const Row columns = rows_.column_weights(extent, is_wide_);
    Row n = 0, x = 0, y = 0, t = 0, xx = 0, xy = 0, yy = 0, tt = 0, tx = 0, ty = 0;
    rows_.sample_slopes(from.at(source.x, source.y), from.pitch, source.past,
                        [&](int row, const Row& value, const Row& slope_x, const Row& slope_y) {
                          const Row weight = weights_[row] =
                              columns * rows_.row_weight(row, extent, is_wide_);
                          const Row wx = slopes_x_[row] = weight * slope_x;
                          const Row wy = slopes_y_[row] = weight * slope_y;
                          const Row wt = weight * value;
                          n = n + weight;
                          x = x + wx;
                          y = y + wy;
                          t = t + wt;
                          xx = fma(wx, slope_x, xx);
                          xy = fma(wx, slope_y, xy);
                          yy = fma(wy, slope_y, yy);
                          tt = fma(wt, value, tt);
                          tx = fma(wx, value, tx);
                          ty = fma(wy, value, ty);
                        });
    const float total = sum(n);
    const Vec2f slopes{sum(x), sum(y)};
    const float values = sum(t);
    per_weight_ = 1 / total;
    mean_slope_ = {slopes.x * per_weight_, slopes.y * per_weight_};
    variance_ = sum(tt) - values * values * per_weight_;
    source_sums_ = {sum(tx) - mean_slope_.x * values, sum(ty) - mean_slope_.y * values};
    const float a = sum(xx) - mean_slope_.x * slopes.x;
    const float b = sum(xy) - mean_slope_.x * slopes.y;
    const float c = sum(yy) - mean_slope_.y * slopes.y;
    const float per_determinant = 1 / (a * c - b * b);
    inverse_ = {c * per_determinant, -b * per_determinant, a * per_determinant};
    return 0.5f * (a + c - std::sqrt((a - c) * (a - c) + 4 * b * b)) > job_.min_texture * total;
  }

  /// Gauss and Newton's, once the target has the source's mean and variance.
  TRILUME_ROWS Vec2f find_step(const Level& to, const Anchor& target) const {
    Row x = 0, y = 0, t = 0, tt = 0;
    rows_.sample(to.at(target.x, target.y), to.pitch, target.past, [&](int row, const Row& value) {
      const Row wt = weights_[row] * value;
      x = fma(slopes_x_[row], value, x);
      y = fma(slopes_y_[row], value, y);
      t = t + wt;
      tt = fma(wt, value, tt);
    });
    const float values = sum(t);
    const float variance = maximum(sum(tt) - values * values * per_weight_, 1e-3f);
    const float gain = std::sqrt(minimum(maximum(variance_ / variance, 1 / 9.0f), 9.0f));
    const Vec2f error{gain * (sum(x) - mean_slope_.x * values) - source_sums_.x,
                      gain * (sum(y) - mean_slope_.y * values) - source_sums_.y};
    return {inverse_.x * error.x + inverse_.y * error.y,
            inverse_.y * error.x + inverse_.z * error.y};
  }

  const FlowJob& job_;
  WindowRows<Row, Side> rows_;
  Row weights_[WindowRows<Row, Side>::most];
  Row slopes_x_[WindowRows<Row, Side>::most];
  Row slopes_y_[WindowRows<Row, Side>::most];
  bool is_wide_;
  float per_weight_;
  float variance_;
  Vec2f mean_slope_;
  Vec2f source_sums_;
  /// Of the gradient matrix: xx, xy and yy.
  Vec3f inverse_;
};

}  // namespace trilume::track
