#include "track/selector.h"

#include <algorithm>

#include "trilume/track/options.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "track/pyramid.h"

namespace trilume {
namespace track {

void require_options(const CornerOptions& options, std::string_view function) {
  require_in_range(options, function);
  require(options.block_size % 2 == 1, "{}: block_size must be 3, 5 or 7, not {}", function,
          options.block_size);
}

Selector::Selector(Context& context, int width, int height, const CornerOptions& options)
    : corners_{{context, options.features}, {context, options.features}} {
  const auto distance = static_cast<float>(std::min<double>(options.min_distance, width + height));
  const auto row_words = static_cast<int>(divide_up(width, 32));
  const Index capacity = divide_up(width, 2) * divide_up(height, 2);
  const bool has_tables = context.device().is_cuda();
  tables_.cell_side = std::max(8, static_cast<int>(std::ceil(distance)));
  tables_.cells_x = static_cast<int>(divide_up(width, tables_.cell_side));
  tables_.cells_y = static_cast<int>(divide_up(height, tables_.cell_side));

  constexpr Index count_words = sizeof(SelectionCounts) / 4;
  constexpr Index bins = SelectionTables::score_bins;
  const Index exclusion_words = Index{row_words} * height;
  zeroed_ = {context, count_words + exclusion_words +
                          (has_tables ? 2 * bins + Index{tables_.cells_x} * tables_.cells_y : 0)};
  candidates_ = {context, has_tables ? 2 * capacity : capacity};
  if (has_tables) {
    lists_ = {context, bins + 2 * capacity};
    tables_.bin_sizes = zeroed_.data() + count_words + exclusion_words;
    tables_.bin_fills = tables_.bin_sizes + bins;
    tables_.cells = tables_.bin_fills + bins;
    tables_.bin_starts = lists_.data();
    tables_.next = tables_.bin_starts + bins;
    tables_.decisions = tables_.next + capacity;
    tables_.finalists = candidates_.data() + capacity;
  }
  job_ = {.block_size = options.block_size,
          .quality = static_cast<float>(options.quality),
          .exclusions = {zeroed_.data() + count_words, row_words, width, height, distance},
          .features = static_cast<std::uint32_t>(options.features),
          .counts = reinterpret_cast<SelectionCounts*>(zeroed_.data()),
          .candidates = candidates_.data(),
          .capacity = capacity,
          .positions = corners_.positions.data(),
          .scores = corners_.scores.data()};
}

void Selector::select(Context& context, const Level& frame, const Image<std::uint8_t>& mask,
                      View<const Vec2f> taken, const std::uint32_t* taken_count) {
  job_.frame = frame;
  job_.mask = mask.values().data();
  job_.taken = taken_count;
  fill_words(context, zeroed_, 0);
  if (std::min(frame.width, frame.height) <= 2 * job_.inset()) return;
  for_each(context, taken.size() * job_.exclusions.rows(),
           ExcludePoints{job_.exclusions, taken.data(), taken_count});
  dispatch(context, [&](auto on) { track::select(on, job_, tables_); });
}

}  // namespace track

SelectedCorners select_corners(Context& context, const ImageView& frame,
                               const CornerOptions& options, const ImageView& mask) {
  constexpr std::string_view function = "select_corners";
  track::require_options(options, function);
  track::require_frame(context, frame, function, "the frame");
  const Image<std::uint8_t> allowed = track::copy_mask(context, mask, function);
  if (!allowed.empty())
    track::require_size(mask, frame.width, frame.height, function, "the mask", "the frame");
  track::Pyramid pyramid(context, frame.width, frame.height, 1);
  track::FrameConverter converter;
  converter.convert(context, converter.visible(context, frame), pyramid.image(0));
  track::Selector selector(context, frame.width, frame.height, options);
  selector.select(context, pyramid.levels().at[0], allowed);
  const Index found = read_element(context, selector.found(), 0);
  return {to_device(context, selector.corners().positions.view().subview(0, found)),
          to_device(context, selector.corners().scores.view().subview(0, found))};
}

}  // namespace trilume
