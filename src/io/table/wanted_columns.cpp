#include "io/table/wanted_columns.h"

#include <algorithm>

#include <fmt/format.h>

namespace trilume {

WantedColumns concatenated(std::initializer_list<WantedColumns> parts) {
  WantedColumns all;
  for (const WantedColumns& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

WantedColumns vector_columns(const std::vector<std::string_view>& patterns, std::string_view unit) {
  WantedColumns columns(3, {.unit = unit});
  for (int k = 0; k < 3; ++k) {
    for (const std::string_view pattern : patterns)
      std::ranges::replace(columns[k].names.emplace_back(pattern), '?', "xyz"[k]);
  }
  return columns;
}

WantedColumn number_column(std::initializer_list<std::string_view> nouns) {
  WantedColumn column;
  for (const std::string_view noun : nouns) {
    for (const std::string_view ending :
         {"", "_id", "_index", "_idx", "_number", "_num", "_no", "_nr", "_nb"})
      column.names.push_back(fmt::format("{}{}", noun, ending));
  }
  return column;
}

WantedColumns point_columns(std::string_view unit) {
  WantedColumns columns = vector_columns(
      {"?", "query_?", "point_?", "points_?", "pos_?", "position_?", "coord_?", "coordinate_?"},
      unit);
  const std::vector<std::string> others[] = {
      {"points_0", "easting", "east"},
      {"points_1", "northing", "north"},
      {"points_2", "elevation", "elev", "height", "altitude", "alt"}};
  for (int k = 0; k < 3; ++k) {
    columns[k].names.insert(columns[k].names.end(), others[k].begin(), others[k].end());
    columns[k].lookalikes = {"id", "index", "time", "theta", "phi", "rho", "azimuth"};
  }
  // Surveyors put the northing first.
  columns[0].lookalikes.emplace_back("n");
  return columns;
}

WantedColumns pixel_columns() {
  return {{{"x", "u", "col", "column", "pos_x", "position_x", "point_x", "pixel_x"}, "pixels"},
          {{"y", "v", "row", "pos_y", "position_y", "point_y", "pixel_y"}, "pixels"}};
}

WantedColumns outline_columns(std::string_view unit) {
  return {{{"radius", "r", "x"}, unit}, {{"y", "z", "height"}, unit}};
}

WantedColumns angle_columns() {
  WantedColumns columns =
      vector_columns({"r?", "rot_?", "rotation_?", "rotate_?", "angle_?", "theta_?"}, "degrees");
  // A rotation in any other form must not be dropped.
  for (WantedColumn& column : columns)
    column.lookalikes = {"roll",       "pitch", "yaw", "euler", "quat",
                         "quaternion", "qw",    "r33", "gamma", "psi"};
  return columns;
}

WantedColumns direction_columns() {
  return vector_columns({"direction_?", "directions_?", "dir_?", "d?"}, any_scale);
}

WantedColumn wavelength_column() {
  return {.names = {"wavelength", "wavelengths", "lambda", "\u03BB", "wl"},
          .unit = "nm",
          .reciprocal_names = {"photon_energy", "energy", "e", "wavenumber"}};
}

}  // namespace trilume
