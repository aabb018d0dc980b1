// Filters on the CPU. Rows pass through a few line buffers of floats, which stay in the cache and
// are padded with the border at both ends.

#include <optional>
#include <vector>

#include "core/cpu/floats.h"
#include "image/filter/correlation.h"
#include "image/rows.h"

namespace trilume {
namespace {

constexpr int band_rows = 4;

/// Line buffers, each with room for the pixels that a filter reads beyond a row's ends.
class Lines {
 public:
  Lines(Context& context, const Correlation& job, int count, int taps)
      : job_(job),
        taps_(taps),
        margin_(16 * divide_up(Index{taps} / 2 * job.in.channels, 16)),
        // An odd number of cache lines keeps the lines in different cache sets.
        pitch_(16 * (divide_up(job.in.row_values() + 2 * margin_, 16) | 1)),
        values_(context, pitch_ * count) {}

  float* row(int line) { return values_.data() + line * pitch_ + margin_; }
  /// Points at the value that the first weight multiplies for the row's first result.
  const float* start(int line) { return row(line) - taps_ / 2 * job_.in.channels; }

  void fill_border(int line, float outside) {
    const int width = job_.in.width;
    const int channels = job_.in.channels;
    float* values = row(line);
    for (int k = 1; k <= taps_ / 2; ++k) {
      for (const int x : {-k, width - 1 + k}) {
        const int from = border_index(x, width, job_.border);
        for (int c = 0; c < channels; ++c)
          values[x * channels + c] = from < 0 ? outside : values[from * channels + c];
      }
    }
  }

 private:
  const Correlation& job_;
  int taps_;
  Index margin_;
  Index pitch_;
  Buffer<float> values_;
};

/// The vertical pass. It sums `band_rows` results at once, so that each row is loaded once for all
/// of them.
template <class In>
void sum_down(const In* const* rows, const std::vector<float>& weights, int values, Lines& lines) {
  const int taps = static_cast<int>(weights.size());
  const float* const weight = weights.data();
  float* const results[band_rows] = {lines.row(0), lines.row(1), lines.row(2), lines.row(3)};
  with_floats([=]<class Widest>() {
    for_each_block<Widest, Widest::lanes == 16 ? 2 : 1>(
        values, [=]<class Vector, int Count>(int x) {
          Vector window[band_rows][Count];
          Vector sums[band_rows][Count];
          for (int j = 0; j < band_rows; ++j) {
            for (int n = 0; n < Count; ++n) {
              window[j][n] =
                  j + 1 < band_rows ? Vector::load(rows[j] + x + n * Vector::lanes) : 0.0f;
              sums[j][n] = 0.0f;
            }
          }
          for (int first = 0; first < taps; first += band_rows) {
#pragma GCC unroll 4
            for (int k = 0; k < band_rows; ++k) {
              if (first + k >= taps) break;
              const In* next = rows[first + k + band_rows - 1] + x;
              const Vector factor = weight[first + k];
              for (int n = 0; n < Count; ++n) {
                window[(k + band_rows - 1) % band_rows][n] = Vector::load(next + n * Vector::lanes);
                for (int j = 0; j < band_rows; ++j)
                  sums[j][n] = fma(factor, window[(k + j) % band_rows][n], sums[j][n]);
              }
            }
          }
          for (int j = 0; j < band_rows; ++j) {
            for (int n = 0; n < Count; ++n) sums[j][n].store(results[j] + x + n * Vector::lanes);
          }
        });
  });
}

/// The horizontal pass. `lines` has a line's start for each row of the weights.
template <class Out>
void sum_across(const float* const* lines, const std::vector<float>& weights, int taps,
                int channels, int values, Out* results) {
  const float* const all = weights.data();
  const Index height = std::ssize(weights) / taps;
  with_floats([=]<class Widest>() {
    for_each_block<Widest, 8>(values, [=]<class Vector, int Count>(int x) {
      Vector sums[Count];
      for (Vector& each : sums) each = 0.0f;
      for (Index row = 0; row < height; ++row) {
        const float* at = lines[row] + x;
        for (int k = 0; k < taps; ++k, at += channels) {
          const Vector factor = all[row * taps + k];
          for (int n = 0; n < Count; ++n)
            sums[n] = fma(factor, Vector::load(at + n * Vector::lanes), sums[n]);
        }
      }
      for (int n = 0; n < Count; ++n) sums[n].store(results + x + n * Vector::lanes);
    });
  });
}

/// Makes a row of the result from its lines.
void finish_row(const Correlation& job, const Filter& filter, const float* const* lines, int y,
                Index image, std::vector<float>& spare) {
  const int values = job.in.row_values();
  const int channels = job.in.channels;
  if (job.edges.values == nullptr && !job.unpremultiplies) {
    return with_pixel_type(job.out.type, [&]<class Out>(Out) {
      sum_across(lines, filter.weights(), filter.width(), channels, values,
                 job.out.row<Out>(y, image));
    });
  }
  spare.resize(values);
  sum_across(lines, filter.weights(), filter.width(), channels, values, spare.data());
  for (int x = 0; job.edges.values != nullptr && x < job.in.width; ++x) {
    const float factor = job.edges.at(x, y);
    for (int c = 0; c < channels; ++c) spare[x * channels + c] *= factor;
  }
  if (job.unpremultiplies)
    return store_unpremultiplied(spare.data(), job.weighting, job.out, y, image);
  with_pixel_type(job.out.type, [&]<class Out>(Out) {
    convert_values(spare.data(), values, job.out.row<Out>(y, image));
  });
}

/// The rows of the input and of its border. `In` is float where they are premultiplied.
template <class In>
class SourceRows {
 public:
  /// The last `count` rows stay valid.
  SourceRows(Context& context, const Correlation& job, Index image, int count)
      : job_(job), image_(image) {
    if (job.premultiplies) premultiplied_.emplace(context, job.in, image, count, job.weighting);
  }

  const In* at(int y) {
    const int from = border_index(y, job_.in.height, job_.border);
    if constexpr (std::is_same_v<In, float>) {
      if (from >= 0 && premultiplied_) return premultiplied_->at(from, y);
    }
    if (from >= 0) return job_.in.row<In>(from, image_);
    outside_.resize(job_.in.row_values(), static_cast<In>(job_.outside));
    return outside_.data();
  }

 private:
  const Correlation& job_;
  Index image_;
  std::vector<In> outside_;
  std::optional<PremultipliedRows> premultiplied_;
};

template <class In>
void filter_separably(Context& context, const Correlation& job, const Filter& filter, Index image,
                      int first, int last) {
  SourceRows<In> source(context, job, image, filter.height() + band_rows - 1);
  Lines lines(context, job, band_rows, filter.width());
  std::vector<const In*> rows(filter.height() + band_rows - 1);
  std::vector<float> spare;
  const float outside = column_sum(filter, job.outside);
  for (int y = first; y < last; y += band_rows) {
    for (int k = 0; k < std::ssize(rows); ++k) rows[k] = source.at(y + k - filter.height() / 2);
    sum_down(rows.data(), filter.along_y(), job.in.row_values(), lines);
    for (int j = 0; j < std::min(band_rows, last - y); ++j) {
      lines.fill_border(j, outside);
      const float* start = lines.start(j);
      finish_row(job, filter, &start, y + j, image, spare);
    }
  }
}

template <class In>
void filter_nonseparably(Context& context, const Correlation& job, const Filter& filter,
                         Index image, int first, int last) {
  const int height = filter.height();
  SourceRows<In> source(context, job, image, 1);
  Lines ring(context, job, height, filter.width());
  std::vector<const float*> starts(height);
  std::vector<float> spare;
  for (int read = 0; read < last - first + height - 1; ++read) {
    convert_values(source.at(first + read - height / 2), job.in.row_values(),
                   ring.row(read % height));
    ring.fill_border(read % height, job.outside);
    if (read < height - 1) continue;
    for (int k = 0; k < height; ++k) starts[k] = ring.start((read + 1 + k) % height);
    finish_row(job, filter, starts.data(), first + read - (height - 1), image, spare);
  }
}

}  // namespace

void correlate(Cpu on, const Correlation& job, const Filter& filter) {
  const Index cost = std::ssize(filter.weights()) + std::ssize(filter.along_y());
  with_pixel_type(job.premultiplies ? ScalarType::float32 : job.in.type, [&]<class In>(In) {
    const auto work = filter.is_separable() ? filter_separably<In> : filter_nonseparably<In>;
    for_row_ranges(on.context, job.in, band_rows, cost, [&](Index image, int first, int last) {
      work(on.context, job, filter, image, first, last);
    });
  });
}

}  // namespace trilume
