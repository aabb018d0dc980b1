#include "ar/files/pose_table.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/ar/options.h"

#include "core/text.h"
#include "io/table/column_file.h"

namespace trilume::ar {
namespace {

enum PoseColumn : std::uint8_t { rx, ry, rz, tx, ty, tz, frame, found, focal, x0 };

ArrayForm pose_form() {
  WantedColumns required =
      concatenated({vector_columns({"r?", "rvec_?", "rot_?", "rotation_?", "rotvec_?"}, "rad"),
                    vector_columns({"t?", "tvec_?", "trans_?", "translation_?"}, "m")});
  for (int k = 0; k < 6; ++k) {
    required[k].names.push_back(fmt::format("{}vec_{}", k < 3 ? 'r' : 't', k % 3));
    required[k].lookalikes = {"roll", "pitch", "yaw", "euler"};
  }
  required[rx].lookalikes.emplace_back("x");
  WantedColumn number = number_column({"frame"});
  number.lookalikes = {"framecount", "imageid", "imageindex"};
  WantedColumns optional{
      number,
      {.names = {"found", "is_found", "valid", "is_valid", "tracked", "is_tracked", "detected",
                 "is_detected", "visible", "success", "ok"},
       .lookalikes = {"lost", "invalid", "missing", "status", "tracking"},
       .is_flag = true},
      {.names = {"focal", "focal_length", "fy"}, .unit = "pixels", .is_minor = true}};
  for (int k = 0; k < 8; ++k)
    optional.push_back({.names = {fmt::format("{}{}", "xy"[k % 2], k / 2)}, .is_minor = true});
  return {.things = "poses",
          .required = std::move(required),
          .optional = std::move(optional),
          .widths = {6},
          .wanted_shape = "N x 6",
          .is_one_of_many = true,
          .has_gaps = true};
}

/// Reads and checks the pose in a row whose target was found.
GivenPose pose_in(const ColumnFile& file, const std::vector<std::vector<double>>& columns,
                  Index row) {
  const auto at = [&](int column) { return columns[column][row]; };
  for (int column = rx; column <= tz; ++column) {
    if (std::fabs(at(column)) < 1e12) continue;
    const std::string& name = file.name_of(column);
    file.refuse_row(row, fmt::format("{} is {}, in a frame that has a pose",
                                     name.empty() ? "a number" : excerpt(name), at(column)));
  }
  GivenPose given{{{at(rx), at(ry), at(rz)}, {at(tx), at(ty), at(tz)}}};
  if (length(given.pose.rvec) > 7) {
    file.refuse_row(row, fmt::format("the rotation is {:g} radians; rx, ry and rz must be an axis "
                                     "times radians, as OpenCV's rvec is, and not degrees",
                                     length(given.pose.rvec)));
  }
  if (file.has(focal)) {
    if (const std::string fault = range_fault(AugmenterOptions{.focal = at(focal)}); !fault.empty())
      file.refuse_row(row, fault);
    given.focal = at(focal);
  }
  for (int k = 0; k < 4 && file.has_all_or_none(x0, 8); ++k)
    given.corners[k] = {at(x0 + 2 * k), at(x0 + 2 * k + 1)};
  return given;
}

}  // namespace

PoseTable load_poses(const Context& context, const std::filesystem::path& path) {
  ColumnFile file(path, pose_form());
  const std::vector<std::vector<double>> columns = file.read_on_host(context);
  PoseTable table;
  for (Index row = 0; row < std::ssize(columns[rx]); ++row) {
    const double number = file.has(frame) ? columns[frame][row] : static_cast<double>(row);
    if (!(number >= 0 && number < 1e15 && number == std::floor(number)))
      file.refuse_row(row, fmt::format("frame must be a whole number from 0, not {}", number));
    const bool is_blank = std::all_of(columns.begin(), columns.begin() + frame,
                                      [&](const auto& values) { return std::isnan(values[row]); });
    const double mark = file.has(found) ? columns[found][row] : 1;
    if (mark != 0 && mark != 1)
      file.refuse_row(row, fmt::format("found must be 0 or 1, not {}", mark));
    const auto pose =
        mark == 1 && !is_blank ? std::optional(pose_in(file, columns, row)) : std::nullopt;
    if (!table.emplace(static_cast<Index>(number), pose).second)
      file.refuse_row(row, fmt::format("frame {} has had a row already", number));
  }
  return table;
}

}  // namespace trilume::ar
