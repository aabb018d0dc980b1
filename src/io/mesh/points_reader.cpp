#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/parallel/primitives.h"
#include "core/text.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/pts_layout.h"
#include "io/mesh/unmeasured_points.h"
#include "io/table/table_reader.h"
#include "io/text/chunked_array.h"
#include "mesh/picked_rows.h"

namespace trilume {
namespace {

/// The columns that make one array of vectors. There are none when the table lacks any of them.
template <class Vector>
class VectorColumns {
 public:
  VectorColumns(std::vector<int> fields, bool required)
      : fields_(std::move(fields)), required_(required) {}

  bool has(int field) const { return std::ranges::count(fields_, field) > 0; }

  void add_targets(Context& context, Index earlier, Index rows, std::vector<TableTarget>& targets,
                   bool is_watched = false) {
    if (fields_.empty()) return;
    Vector* room = chunks_.add(context, earlier, rows).data();
    for (int k = 0; k < std::ssize(fields_); ++k) {
      targets.push_back({.column = Column::of(room, k),
                         .field = static_cast<std::uint16_t>(fields_[k]),
                         .required = required_,
                         .is_watched = is_watched});
    }
  }

  Buffer<Vector> join(Context& context, Index rows) {
    return chunks_.join(context, fields_.empty() ? 0 : rows);
  }

 private:
  std::vector<int> fields_;
  bool required_;
  ChunkedArray<Vector> chunks_;
};

using Names = std::initializer_list<std::string_view>;

std::vector<int> find_columns(const TableLayout& layout, std::initializer_list<Names> choices) {
  for (const Names names : choices) {
    std::vector<int> fields;
    for (const std::string_view name : names) fields.push_back(layout.find(name));
    if (std::ranges::all_of(fields,
                            [&](int field) { return field >= 0 && layout.columns[field].numeric; }))
      return fields;
  }
  return {};
}

/// Any other column of numbers, which becomes an attribute of float64.
struct ExtraColumn {
  int field;
  std::string name;
  ChunkedArray<std::byte> bytes;
};

Buffer<Vec3d> read_coordinates(Context& context, const InputFile& file, const TableLayout& layout,
                               Index window_bytes) {
  VectorColumns<Vec3d> coordinates(layout.required, true);
  const TableRead table =
      read_table(context, file, layout, window_bytes, [&](Index earlier, Index rows) {
        std::vector<TableTarget> targets;
        coordinates.add_targets(context, earlier, rows, targets);
        return targets;
      });
  return coordinates.join(context, table.rows);
}

/// Reads again, as text, the columns whose digits float64 has lost.
void keep_long_numbers(Context& context, const InputFile& file, const TableLayout& layout,
                       Index window_bytes, const std::vector<ExtraColumn>& extras,
                       const std::vector<std::uint32_t>& lost_digits, Mesh& mesh) {
  std::vector<const ExtraColumn*> columns;
  for (std::size_t i = 0; i < lost_digits.size(); ++i) {
    if (lost_digits[i] != 0) columns.push_back(&extras[i]);
  }
  if (columns.empty()) return;
  std::vector<ChunkedArray<NumberText>> texts(columns.size());
  const TableRead table =
      read_table(context, file, layout, window_bytes, [&](Index earlier, Index rows) {
        std::vector<TableTarget> targets;
        for (std::size_t i = 0; i < columns.size(); ++i) {
          NumberText* room = texts[i].add(context, earlier, rows).data();
          targets.push_back({.column = {reinterpret_cast<std::byte*>(room), sizeof(NumberText)},
                             .field = static_cast<std::uint16_t>(columns[i]->field),
                             .required = false,
                             .keeps_text = true});
        }
        return targets;
      });
  for (std::size_t i = 0; i < columns.size(); ++i)
    mesh.exact.attributes[columns[i]->name] = texts[i].join(context, table.rows);
}

/// `Real` is the type in which positions, normals and texture coordinates are parsed.
template <class Real>
Mesh read_points_as(Context& context, const InputFile& file, MeshFormat format, Index window_bytes,
                    MeshPrecision precision, const Float32Watch& watch) {
  TableLayout layout = find_table_layout(file, point_columns(), 3);
  if (!layout.has_rows)
    throw ParseError(file.name(), layout.header_line, "the header is followed by no rows");
  layout.allows_unmeasured = true;
  const std::uint64_t first_count = adopt_pts_layout(file, format == MeshFormat::pts, layout);
  VectorColumns<Vec3<Real>> positions(layout.required, true);
  VectorColumns<Vec3<Real>> normals(find_columns(layout, {{"nx", "ny", "nz"},
                                                          {"normal_x", "normal_y", "normal_z"},
                                                          {"norm_x", "norm_y", "norm_z"}}),
                                    false);
  VectorColumns<Vec3f> colors(
      find_columns(layout, {{"red", "green", "blue"},
                            {"diffuse_red", "diffuse_green", "diffuse_blue"},
                            {"r", "g", "b"},
                            {"color_r", "color_g", "color_b"}}),
      false);
  VectorColumns<Vec2<Real>> uvs(find_columns(layout, {{"texture_u", "texture_v"}}), false);
  constexpr std::size_t most_extras = max_table_targets - 11;
  std::vector<ExtraColumn> extras;
  std::vector<std::string> skipped;
  for (int field = 0; field < std::ssize(layout.columns); ++field) {
    const auto& [name, numeric, unit] = layout.columns[field];
    if (positions.has(field) || normals.has(field) || colors.has(field) || uvs.has(field)) continue;
    if (name.empty() && (layout.header_line > 0 || field < layout.required[0]))
      continue;  // a margin or a row number
    const std::string known_as = name.empty() ? fmt::format("column{}", field + 1) : name;
    if (numeric && extras.size() < most_extras) {
      extras.push_back({field, known_as});
    } else {
      skipped.push_back(known_as);
    }
  }

  Buffer<std::uint32_t> lost_digits(context,
                                    precision == MeshPrecision::float32 ? 0 : std::ssize(extras));
  fill_words(context, lost_digits, 0);
  constexpr Index size = sizeof(double);
  const TableRead table = read_table(
      context, file, layout, window_bytes,
      [&](Index earlier, Index rows) {
        std::vector<TableTarget> targets;
        for (auto* columns : {&positions, &normals})
          columns->add_targets(context, earlier, rows, targets, true);
        colors.add_targets(context, earlier, rows, targets);
        uvs.add_targets(context, earlier, rows, targets, true);
        for (ExtraColumn& extra : extras) {
          const Column column{extra.bytes.add(context, earlier * size, rows * size).data(), size,
                              ScalarType::float64};
          targets.push_back({column, static_cast<std::uint16_t>(extra.field), false});
          if (!lost_digits.empty())
            targets.back().lost_digits = lost_digits.data() + (&extra - extras.data());
        }
        return targets;
      },
      watch);
  Mesh mesh{.colors = colors.join(context, table.rows), .exact = {.are_decimal = true}};
  const auto join_vectors = [&](auto& arrays) {
    arrays.positions = positions.join(context, table.rows);
    arrays.normals = normals.join(context, table.rows);
    arrays.uvs = uvs.join(context, table.rows);
  };
  if constexpr (std::is_same_v<Real, float>) {
    join_vectors(mesh);
  } else {
    join_vectors(mesh.exact);
    round_exact_numbers(context, mesh);
  }
  for (ExtraColumn& extra : extras) {
    mesh.attributes.push_back(
        {extra.name, ScalarType::float64, extra.bytes.join(context, table.rows * size)});
  }
  keep_long_numbers(context, file, layout, window_bytes, extras, to_host(context, lost_digits),
                    mesh);
  Buffer<std::uint32_t> measured;
  if (table.has_unmeasured) measured = drop_unmeasured_points(context, file, mesh);
  mesh.exact.color_scale = finish_colors(context, file, mesh.colors);
  derive_colors(context, mesh);
  settle_positions(context, file, mesh, precision, [&] {
    Buffer<Vec3d> all = read_coordinates(context, file, layout, window_bytes);
    return measured.empty() || all.size() != table.rows ? std::move(all)
                                                        : picked_rows(context, all, measured);
  });

  if (const std::uint64_t declared = first_count + table.sum_of_counts;
      layout.has_counts && std::cmp_not_equal(declared, table.rows)) {
    warn_at(context, file, 0,
            fmt::format("the lines that count the points add up to {}, but the file has {}",
                        declared, table.rows));
  }
  for (const std::string& warning : table.warnings) context.warn(warning);
  if (!skipped.empty()) {
    warn_at(context, file, 0,
            fmt::format(
                "the column {}{} skipped, for holding text{}", excerpt(skipped[0]),
                skipped.size() == 1 ? " is" : fmt::format(" and {} more are", skipped.size() - 1),
                extras.size() < most_extras
                    ? ""
                    : fmt::format(" or being past the {} extra ones that are kept", most_extras)));
  }
  return mesh;
}

}  // namespace

Mesh read_points(Context& context, const InputFile& file, MeshFormat format, Index window_bytes,
                 MeshPrecision precision, const Float32Watch& watch) {
  return precision == MeshPrecision::exact
             ? read_points_as<double>(context, file, format, window_bytes, precision, watch)
             : read_points_as<float>(context, file, format, window_bytes, precision, watch);
}

}  // namespace trilume
