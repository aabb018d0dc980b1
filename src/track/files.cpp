#include "trilume/track/files.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/track/options.h"

#include "core/text.h"
#include "image/pixels.h"
#include "io/image/image_reader.h"
#include "io/table/column_file.h"

namespace trilume {

std::string_view name_of(TrackStatus status) { return choice_name(status); }

std::vector<Vec2f> load_track_points(Context& context, const std::filesystem::path& path, int width,
                                     int height) {
  ColumnFile file(path, {.things = "points",
                         .required = pixel_columns(),
                         .optional = {number_column({"frame"})},
                         .widths = {2},
                         .wanted_shape = "N x 2"});
  const std::vector<std::vector<double>> columns = file.read_on_host(context);
  if (std::ssize(columns[0]) > max_track_features)
    file.refuse_row(-1, fmt::format("there are {} points, and the limit is {}", columns[0].size(),
                                    max_track_features));
  std::vector<Vec2f> points;
  for (Index i = 0; i < std::ssize(columns[0]); ++i) {
    if (file.has(2) && columns[2][i] != columns[2][0])
      file.refuse_row(i,
                      "this row is of another frame than the first, but all points start in one");
    const double x = columns[0][i];
    const double y = columns[1][i];
    if (!(x >= -0.5 && y >= -0.5 && x <= width - 0.5 && y <= height - 0.5))
      file.refuse_row(
          i, fmt::format("the point {},{} is outside the frame of {}x{}", x, y, width, height));
    points.push_back({static_cast<float>(x), static_cast<float>(y)});
  }
  return points;
}

Image<std::uint8_t> load_track_mask(const Context& context, const std::filesystem::path& path,
                                    int width, int height) {
  const InputFile file(path);
  const DecodedImage decoded =
      decode_any_pixels(HostMemory(context), file, {}, [](const std::string&) {});
  if (decoded.width != width || decoded.height != height) {
    throw ParseError(file.name(), 0,
                     fmt::format("the mask is {}x{}, but the frames are {}x{}", decoded.width,
                                 decoded.height, width, height));
  }
  Context host = make_host_context(context);
  Image<std::uint8_t> mask(host, width, height, 1);
  const std::span<std::uint8_t> marks(mask.values().data(), mask.values().size());
  const int channels = decoded.channels;
  with_pixel_type(decoded.view().type, [&]<class T>(T) {
    const T* pixel = decoded.view().row<T>(0);
    for (std::uint8_t& mark : marks) {
      const bool is_lit =
          std::any_of(pixel, pixel + (channels < 3 ? 1 : 3), [](T value) { return value > 0; });
      mark = is_lit && (channels % 2 == 1 || pixel[channels - 1] > 0) ? 1 : 0;
      pixel += channels;
    }
  });
  if (std::ranges::count(marks, 1) == 0)
    context.warn(printable(file.name().native()) +
                 ": the mask is all black, so no track can start");
  return mask;
}

}  // namespace trilume
