#pragma once

// How a reader of tables describes the columns that it takes.

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace trilume {

/// A wildcard for the last of a column's names. It matches the one named column that the others
/// leave.
constexpr std::string_view any_other_name = "*";

/// These stand for the unit of a quantity for which the library has none. The values stay as they
/// are, and the columns that share one of these must agree in their unit.
constexpr std::string_view model_unit = "the model's unit";
constexpr std::string_view any_scale = "any scale";

struct WantedColumn {
  /// The names that it may go by, the best first. Case and separators do not matter in a header,
  /// and "pos_x" also stands for "x_pos".
  std::vector<std::string> names;
  /// The unit that its values are converted to, such as "mm", or "1" for a ratio. It is empty for
  /// a count or an id.
  std::string_view unit;
  /// Names of a reciprocal quantity, such as a photon's energy for its wavelength. Such a column
  /// must give its unit. With none of these, reciprocal units are refused.
  std::vector<std::string> reciprocal_names;
  /// Words which show that a column holds this quantity in a form that cannot be read, or stands
  /// in its place.
  std::vector<std::string> lookalikes;
  /// Whether it may hold words such as True and False.
  bool is_flag = false;
  /// Whether results are right without it, so that a name that nearly matches is no error.
  bool is_minor = false;
};

using WantedColumns = std::vector<WantedColumn>;

WantedColumns concatenated(std::initializer_list<WantedColumns> parts);

/// Returns the columns of a vector's x, y and z, which replace the ? in each pattern.
WantedColumns vector_columns(const std::vector<std::string_view>& patterns, std::string_view unit);

/// Returns a column that numbers things, and may be called "event", "event_id", "event_no" and so
/// on after any of the nouns.
WantedColumn number_column(std::initializer_list<std::string_view> nouns);

/// Returns the columns of a point's x, y and z.
WantedColumns point_columns(std::string_view unit = model_unit);

/// Returns the columns of a pixel's x and y.
WantedColumns pixel_columns();

/// Returns the two columns of a polygon, or of a profile that is revolved.
WantedColumns outline_columns(std::string_view unit);

/// Returns the columns of rotations about x, y and z, in degrees.
WantedColumns angle_columns();

/// Returns the columns of a direction's x, y and z.
WantedColumns direction_columns();

/// Returns the column of a wavelength in nm, for which a photon's energy serves too.
WantedColumn wavelength_column();

}  // namespace trilume
