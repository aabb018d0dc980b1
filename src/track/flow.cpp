#include "trilume/track/flow.h"

#include "trilume/track/options.h"

#include "core/require.h"
#include "track/follow.h"
#include "track/pyramid.h"

namespace trilume {

void track::require_options(const FlowOptions& options, std::string_view function) {
  require_in_range(options, function);
  require(options.window % 2 == 1, "{}: window must be odd, from 5 to {}, not {}", function,
          max_flow_window, options.window);
}

track::FlowJob track::flow_job(const FlowOptions& options, std::string_view function) {
  require_options(options, function);
  FlowJob job{.window = {options.window},
              .max_iterations = options.max_iterations,
              .precision = static_cast<float>(options.precision),
              .max_backward_error = static_cast<float>(options.max_backward_error),
              .min_texture = static_cast<float>(options.min_texture)};
  const double sigma = options.window / 5.0;
  for (int k = 0; k < options.window; ++k) {
    const double sigmas = (k - 0.5 * (options.window - 1)) / sigma;
    job.window.weights[0][k] = static_cast<float>(std::exp(-0.5 * sigmas * sigmas));
    job.window.weights[1][k] = 1;
  }
  return job;
}

TrackedPoints track_points(Context& context, const ImageView& first, const ImageView& second,
                           View<const Vec2f> points, const FlowOptions& options,
                           View<const Vec2f> guesses) {
  constexpr std::string_view function = "track_points";
  track::FlowJob job = track::flow_job(options, function);
  track::require_frame(context, first, function, "first");
  track::require_frame(context, second, function, "second");
  track::require_size(second, first.width, first.height, function, "second", "first");
  require(first.type == second.type, "track_points: first and second must be of one type");
  require_on_device(context, points, function, "points");
  RowCheck{context, function, "points", points.size()}.require_all_or_none(guesses, "guesses");

  track::Pyramid pyramids[] = {{context, first.width, first.height, options.levels},
                               {context, first.width, first.height, options.levels}};
  track::FrameConverter converters[2];
  converters[0].convert_pair(context, converters[0].visible(context, first),
                             converters[1].visible(context, second), pyramids[0].image(0),
                             pyramids[1].image(0));
  for (track::Pyramid& pyramid : pyramids) pyramid.build(context);
  TrackedPoints result{
      {context, points.size()}, {context, points.size()}, {context, points.size()}};
  job.first = pyramids[0].levels();
  job.second = pyramids[1].levels();
  job.set_points(points.size(), points.data(), result.positions.data(), result.status.data());
  job.guesses = guesses.empty() ? nullptr : guesses.data();
  job.backward_errors = result.backward_errors.data();
  dispatch(context, [&](auto on) { follow(on, job); });
  return result;
}

}  // namespace trilume
