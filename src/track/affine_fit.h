#pragma once

// The appearance check. It aligns the template T, which is a track's first appearance, to a frame I
// by an affine warp W(x; p), with the inverse compositional algorithm of Baker and Matthews,
// "Lucas-Kanade 20 Years On: A Unifying Framework" (IJCV 2004). Each Gauss-Newton step is
//
//   Δp = H⁻¹ Σ w Jᵀ (gain I(W(x; p)) + bias - T(x)),   J = ∇T ∂W/∂p,   H = Σ w Jᵀ J,
//   W(x; p) ← W(W(x; Δp)⁻¹; p),
//
// where w is the window's weight. The Jacobian J and the Hessian H depend only on the template, so
// they are computed once a frame, with gain and bias projected out.

#include "track/follow.h"

namespace trilume::track {

/// The 6x6 Gauss-Newton Hessian, which is symmetric and positive definite. Only its lower triangle
/// is stored.
struct Hessian {
  float at[6][6];

  /// Factors it in place as L D Lᵀ, and leaves the reciprocals of D on the diagonal.
  TRILUME_ROWS void factor() {
    TRILUME_UNROLL
    for (int j = 0; j < 6; ++j) {
      at[j][j] = 1 / maximum(at[j][j], 1e-6f);
      TRILUME_UNROLL
      for (int i = 5; i > j; --i) {
        const float multiple = at[i][j] * at[j][j];
        TRILUME_UNROLL
        for (int k = j + 1; k <= i; ++k) at[i][k] -= multiple * at[k][j];
        at[i][j] = multiple;
      }
    }
  }

  /// Replaces v with H⁻¹ v. `factor` must have been called.
  TRILUME_ROWS void solve(float (&v)[6]) const {
    TRILUME_UNROLL
    for (int i = 1; i < 6; ++i) {
      TRILUME_UNROLL
      for (int k = 0; k < i; ++k) v[i] -= at[i][k] * v[k];
    }
    TRILUME_UNROLL
    for (int i = 5; i >= 0; --i) {
      v[i] *= at[i][i];
      TRILUME_UNROLL
      for (int k = i + 1; k < 6; ++k) v[i] -= at[k][i] * v[k];
    }
  }
};

/// Runs the check on one track at a time. Parameter 3a + m of the warp moves the window's points
/// along axis a: by 1 for m = 0, by their x for m = 1, and by their y for m = 2. Those coordinates
/// run from -1 to 1 across the window.
template <class Row, int Side>
class AffineFit {
 public:
  TRILUME_ROWS explicit AffineFit(const AppearanceJob& job)
      : job_(job), rows_(job.window), x_((Row::columns() - radius()) * (1 / radius())) {}

  TRILUME_ROWS void run(Index i) {
    if (job_.status[i] != TrackStatus::tracked) return;
    const std::uint32_t slot = job_.slots[i];
    std::uint8_t* patch = job_.patches + Index{slot} * patch_bytes(rows_.side());
    Appearance appearance = job_.appearances[slot];
    if (job_.ages[i] == 0 || is_stretched(appearance))
      appearance = capture_template(job_.points[i], patch);
    const Vec2f start = job_.found[i];
    centre_ = start;
    across_ = appearance.across;
    down_ = appearance.down;
    prepare(patch, appearance);
    const float similarity = fit();
    // A stretched track is about to capture a new template, so it must match the old one better.
    const bool is_alike =
        similarity >=
        (is_stretched({across_, down_}) ? 0.5f + 0.5f * job_.min_similarity : job_.min_similarity);
    const Vec2f moved{centre_.x - start.x, centre_.y - start.y};
    const bool is_near =
        moved.x * moved.x + moved.y * moved.y <= job_.max_correction * job_.max_correction;
    Row::synchronize();
    if (!Row::is_writer()) return;
    job_.appearances[slot] = {across_, down_, appearance.fraction, appearance.extent};
    job_.found[i] = centre_;
    job_.status[i] = !is_alike || !is_near                   ? TrackStatus::changed_appearance
                     : is_within(job_.second, centre_, 0.5f) ? TrackStatus::tracked
                                                             : TrackStatus::left_image;
  }

 private:
  static constexpr int most_iterations = 8;
  /// The weight of a Tikhonov term that holds the warp's linear part near that of the frame before,
  /// where a plain corner says little about it. It is a fraction of the mean of the Hessian's two
  /// diagonal entries for translation.
  static constexpr float shape_regularization = 0.02f;

  /// Sums of the form Σ w Jᵀ f, for some image f. Each column holds the sums of w ∇T f down its
  /// rows, both plain and times y, from which `of` makes any of the six components.
  struct Moments {
    Row plain[2] = {0, 0};
    Row by_y[2] = {0, 0};

    TRILUME_ROWS void add(int axis, const Row& term, float y) {
      plain[axis] = plain[axis] + term;
      by_y[axis] = fma(term, Row(y), by_y[axis]);
    }
    TRILUME_ROWS float of(int parameter, const Row& x) const {
      const int axis = parameter / 3;
      return sum(parameter % 3 == 0   ? plain[axis]
                 : parameter % 3 == 1 ? plain[axis] * x
                                      : by_y[axis]);
    }
  };

  TRILUME_ROWS float radius() const { return 0.5f * static_cast<float>(rows_.side() - 1); }
  TRILUME_ROWS float y_of(int row) const {
    return (static_cast<float>(row) - radius()) * (1 / radius());
  }

  /// Whether a singular value of the warp's linear part lies outside 2/3 to 3/2.
  TRILUME_ROWS static bool is_stretched(const Appearance& appearance) {
    const auto half_length = [](float a, float b) { return 0.5f * std::sqrt(a * a + b * b); };
    const float mean = half_length(appearance.across.x + appearance.down.y,
                                   appearance.across.y - appearance.down.x);
    const float spread = half_length(appearance.across.x - appearance.down.y,
                                     appearance.across.y + appearance.down.x);
    return mean + spread > 1.5f || mean - spread < 1 / 1.5f;
  }

  /// Copies the pixels around `point` in the earlier frame to `patch`, as the track's template.
  TRILUME_ROWS Appearance capture_template(Vec2f point, std::uint8_t* patch) const {
    const WindowOrigin origin = WindowOrigin::of(point, rows_.side());
    TRILUME_UNROLL
    for (int row = 0; row < rows_.side() + 3; ++row) {
      const std::uint8_t* from = job_.first.at(origin.x - 1, origin.y - 1 + row);
      Row::copy(from, patch + row * patch_pitch, patch_pitch);
    }
    Row::synchronize();
    return {{1, 0}, {0, 1}, origin.fraction, origin.inside(job_.first, rows_.side(), 1)};
  }

  /// Finds where the warp takes a row of the window.
  TRILUME_ROWS void locate(int row, Row& x, Row& y) const {
    const Row column = Row::columns() - radius();
    const float down = static_cast<float>(row) - radius();
    x = fma(column, Row(across_.x), Row(std::fma(down, down_.x, centre_.x)));
    y = fma(column, Row(across_.y), Row(std::fma(down, down_.y, centre_.y)));
  }

  /// Samples the template and its gradients, and builds and factors the Hessian.
  TRILUME_ROWS void prepare(const std::uint8_t* patch, const Appearance& appearance) {
    const Level& frame = job_.second;
    const Row columns = rows_.column_weights(appearance.extent);
    // The products of gradients (xx, xy and yy), times 1, y and y².
    Row products[3][3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    Moments gradients;
    Moments by_value;
    Row n = 0, t = 0, tt = 0;
    rows_.sample_gradients(
        patch + patch_pitch + 1, patch_pitch, appearance.fraction,
        [&](int row, const Row& value, const Row& gradient_x, const Row& gradient_y) {
          Row at_x, at_y;
          locate(row, at_x, at_y);
          // A sample counts only if it is as far inside the frame as the fit is
          // likely to move it.
          const Row weight = weights_[row] =
              where_within(at_x, 1, static_cast<float>(frame.width - 2),
                           where_within(at_y, 1, static_cast<float>(frame.height - 2),
                                        columns * rows_.row_weight(row, appearance.extent)));
          const Row wx = gradients_[0][row] = weight * gradient_x;
          const Row wy = gradients_[1][row] = weight * gradient_y;
          const Row wt = values_[row] = weight * value;
          const float y = y_of(row);
          const Row terms[] = {wx * gradient_x, wx * gradient_y, wy * gradient_y};
          TRILUME_UNROLL
          for (int k = 0; k < 3; ++k) {
            products[k][0] = products[k][0] + terms[k];
            products[k][1] = fma(terms[k], Row(y), products[k][1]);
            products[k][2] = fma(terms[k], Row(y * y), products[k][2]);
          }
          gradients.add(0, wx, y);
          gradients.add(1, wy, y);
          by_value.add(0, wx * value, y);
          by_value.add(1, wy * value, y);
          n = n + weight;
          t = t + wt;
          tt = fma(wt, value, tt);
        });
    const float total = maximum(sum(n), 1e-6f);
    per_weight_ = 1 / total;
    mean_value_ = sum(t) * per_weight_;
    variance_ = maximum(sum(tt) - mean_value_ * mean_value_ * total, 1e-3f);
    const float per_variance = 1 / variance_;
    TRILUME_UNROLL
    for (int i = 0; i < 6; ++i) {
      mean_jacobian_[i] = gradients.of(i, x_) * per_weight_;
      template_sums_[i] = by_value.of(i, x_) - mean_jacobian_[i] * mean_value_ * total;
      TRILUME_UNROLL
      for (int j = 0; j <= i; ++j) {
        Row product = products[i / 3 + j / 3][i % 3 / 2 + j % 3 / 2];
        if (i % 3 == 1) product = product * x_;
        if (j % 3 == 1) product = product * x_;
        hessian_.at[i][j] = sum(product) - mean_jacobian_[i] * mean_jacobian_[j] * total -
                            template_sums_[i] * template_sums_[j] * per_variance;
      }
    }
    regularizer_ = shape_regularization * 0.5f * (hessian_.at[0][0] + hessian_.at[3][3]);
    TRILUME_UNROLL
    for (int i = 0; i < 6; ++i) hessian_.at[i][i] += i % 3 == 0 ? 0 : regularizer_;
    hessian_.factor();
  }

  /// Samples the frame bilinearly along a warped row of the window.
  TRILUME_ROWS Row sample(int row) const {
    const Level& frame = job_.second;
    Row x, y;
    locate(row, x, y);
    x = minimum(maximum(x, Row(0)), Row(static_cast<float>(frame.width - 1)));
    y = minimum(maximum(y, Row(0)), Row(static_cast<float>(frame.height - 1)));
    const Row left = floor(x);
    const Row top = floor(y);
    Row a, b, c, d;
    Row::gather_pair(frame.pixels, frame.pitch, left, top, a, b);
    Row::gather_pair(frame.pixels + frame.pitch, frame.pitch, left, top, c, d);
    return interpolate(interpolate(a, b, x - left), interpolate(c, d, x - left), y - top) -
           mid_gray;
  }

  /// Iterates to convergence. Returns the normalised cross-correlation before the last step.
  TRILUME_ROWS float fit() {
    float moved[6] = {};
    float correlation = 0;
    TRILUME_NO_UNROLL
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      Moments by_value;
      Row t = 0, tt = 0, both = 0;
      TRILUME_UNROLL
      for (int row = 0; row < rows_.side(); ++row) {
        const Row value = sample(row);
        const Row wt = weights_[row] * value;
        by_value.add(0, gradients_[0][row] * value, y_of(row));
        by_value.add(1, gradients_[1][row] * value, y_of(row));
        t = t + wt;
        tt = fma(wt, value, tt);
        both = fma(values_[row], value, both);
      }
      const float values = sum(t);
      const float covariance = sum(both) - mean_value_ * values;
      correlation = covariance /
                    std::sqrt(variance_ * maximum(sum(tt) - values * values * per_weight_, 1e-3f));
      if (!(correlation > 0.1f)) break;
      const float gain = variance_ / covariance;
      float step[6];
      TRILUME_UNROLL
      for (int i = 0; i < 6; ++i) {
        step[i] = gain * (by_value.of(i, x_) - mean_jacobian_[i] * values) - template_sums_[i] -
                  (i % 3 == 0 ? 0 : regularizer_ * moved[i]);
      }
      hessian_.solve(step);
      float largest = 0;
      TRILUME_UNROLL
      for (int i = 0; i < 6; ++i) {
        moved[i] += step[i];
        largest = maximum(largest, std::fabs(step[i]) * (i % 3 == 0 ? 1 : 0.2f));
      }
      compose_inverse(step);
      if (largest < 2 * job_.precision) break;
    }
    return correlation;
  }

  /// Composes the warp with the inverse of a step's warp.
  TRILUME_ROWS void compose_inverse(const float (&step)[6]) {
    const float a = 1 + step[1] * (1 / radius());
    const float b = step[2] * (1 / radius());
    const float c = step[4] * (1 / radius());
    const float d = 1 + step[5] * (1 / radius());
    const float per_determinant = 1 / (a * d - b * c);
    const auto mapped = [&](float x, float y) {
      return Vec2f{across_.x * x + down_.x * y, across_.y * x + down_.y * y};
    };
    const Vec2f across = mapped(d * per_determinant, -c * per_determinant);
    down_ = mapped(-b * per_determinant, a * per_determinant);
    across_ = across;
    const Vec2f shift = mapped(step[0], step[3]);
    centre_ = {centre_.x - shift.x, centre_.y - shift.y};
  }

  const AppearanceJob& job_;
  WindowRows<Row, Side> rows_;
  Row x_;
  /// The window's weights, and the template's values and gradients times those weights.
  Row weights_[WindowRows<Row, Side>::most];
  Row values_[WindowRows<Row, Side>::most];
  Row gradients_[2][WindowRows<Row, Side>::most];
  Hessian hessian_;
  float mean_jacobian_[6];
  float template_sums_[6];
  float per_weight_;
  float mean_value_;
  float variance_;
  float regularizer_;
  /// The warp: where the window's centre lies, and the two columns of its linear part.
  Vec2f centre_;
  Vec2f across_;
  Vec2f down_;
};

}  // namespace trilume::track
