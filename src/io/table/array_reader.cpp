#include "io/table/array_reader.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "trilume/core/error.h"

#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/mesh/mesh_reading.h"
#include "io/table/array_kernels.h"
#include "io/table/npy.h"
#include "io/table/table_reader.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

[[noreturn]] void refuse(const InputFile& file, const std::string& cause) {
  throw ParseError(file.name(), 0, cause);
}

std::string list_names(const std::vector<TableColumn>& columns) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  for (const TableColumn& column : columns) {
    if (!column.name.empty()) names.push_back(excerpt(column.name));
  }
  if (names.size() > most) {
    names.resize(most);
    names.emplace_back("...");
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

class NpyReader final : public ArrayReader {
 public:
  NpyReader(const InputFile& file, const ArrayForm& form)
      : file_(file), layout_(read_npy_layout(file)), shape_(layout_.shape) {
    layout_.has_names ? choose_named(form) : choose_plain(form);
    if (std::ssize(shape_) > max_array_axes)
      refuse(file, fmt::format("the {} lie along more than {} axes", form.things, max_array_axes));
    require_within_limit(file, expected_rows(), form.things);
    if (record_bytes_ > max_line_bytes)
      refuse(file, fmt::format("a record is longer than {} MiB", max_line_bytes >> 20));
  }

  Index expected_rows() const override { return element_count(shape_); }

  std::vector<Index> read(Context& context, Index window_bytes, Allocate allocate) const override {
    if (!warning_.empty()) warn_at(context, file_, 0, warning_);
    const Index rows = expected_rows();
    if (rows == 0) return shape_;
    const std::vector<Column> targets = allocate(0, rows);
    std::vector<RecordColumn> columns;
    for (int k = 0; k < std::ssize(choices_); ++k) {
      if (!has(k)) continue;
      const auto& [scalar, offset] = numbers_[choices_[k].column];
      columns.push_back({offset, scalar.kind, static_cast<std::uint8_t>(scalar.bytes),
                         scalar.big_endian, targets[k]});
    }
    if (!layout_.fortran_order || layout_.has_names) {
      copy_columns(context, layout_.offset, columns, window_bytes);
      return shape_;
    }
    // In Fortran order, each column is contiguous.
    for (RecordColumn column : columns) {
      const Index start = layout_.offset + std::exchange(column.offset, 0) * rows;
      copy_columns(context, start, {column}, window_bytes);
    }
    return shape_;
  }

 private:
  struct Number {
    NpyScalar scalar;
    Index offset;
  };

  void choose_plain(const ArrayForm& form) {
    const NpyScalar scalar = layout_.fields[0].scalar;
    const bool has_column_axis = form.widths != std::vector{1};
    const Index width = !has_column_axis ? 1 : shape_.empty() ? 0 : shape_.back();
    if (std::ranges::count(form.widths, width) == 0) {
      refuse(file_, fmt::format("the array has the shape {}, but {} must be {}",
                                describe_shape(shape_), form.things, form.wanted_shape));
    }
    require_type(form, scalar, "the array");
    if (has_column_axis) shape_.pop_back();
    for (Index k = 0; k < width; ++k) numbers_.push_back({scalar, k * scalar.bytes});
    choices_.resize(form.required.size() + form.optional.size());
    for (int k = 0; k < width; ++k) choices_[k].column = k;
    record_bytes_ = scalar.bytes * (layout_.fortran_order ? 1 : width);
  }

  void choose_named(const ArrayForm& form) {
    std::vector<TableColumn> columns;
    for (const NpyLayout::Field& field : layout_.fields) {
      const bool is_vector = field.shape == std::vector<Index>{3};
      const bool is_single = std::ranges::all_of(field.shape, [](Index n) { return n == 1; });
      const ColumnName name(field.name);
      for (int k = 0; k < (is_vector ? 3 : 1); ++k) {
        columns.push_back(
            {.name = is_vector   ? fmt::format("{}_{}", fmt::join(name.words, "_"), "xyz"[k])
                     : is_single ? field.name
                                 : field.name + " of shape " + describe_shape(field.shape),
             .unit = is_vector ? name.unit : ""});
        numbers_.push_back({field.scalar, field.offset + k * field.scalar.bytes});
      }
    }
    try {
      choices_ = ColumnChooser(form.required, form.optional).choose_by_name(columns);
    } catch (const ArgumentError& error) {
      refuse(file_, error.what());
    }
    note_unused_columns(form, columns);
    for (int k = 0; k < std::ssize(choices_); ++k) {
      if (has(k)) {
        require_type(form, numbers_[choices_[k].column].scalar, excerpt(choices_[k].name));
      } else if (k < std::ssize(form.required)) {
        refuse(file_, fmt::format("{} need {}, but the array's fields give {}", form.things,
                                  form.required[k].names[0], list_names(columns)));
      }
    }
    record_bytes_ = layout_.element_bytes;
  }

  void require_type(const ArrayForm& form, const NpyScalar& scalar, std::string_view what) const {
    const bool is_whole =
        (scalar.kind == 'i' || scalar.kind == 'u') && scalar.bytes >= 1 && scalar.bytes <= 8;
    const bool is_real = scalar.kind == 'f' && (scalar.bytes == 4 || scalar.bytes == 8);
    using enum ArrayForm::Numbers;
    if (scalar.kind == 'b' && scalar.bytes == 1 && form.numbers == any && layout_.has_names) return;
    if ((is_whole && form.numbers != real) || (is_real && form.numbers != whole)) return;
    refuse(file_, fmt::format("{} is {}, but {} must be {}", what, scalar.name(), form.things,
                              form.numbers == whole  ? "integers"
                              : form.numbers == real ? "float32 or float64"
                                                     : "integers, float32 or float64"));
  }

  void copy_columns(Context& context, Index start, const std::vector<RecordColumn>& columns,
                    Index window_bytes) const {
    CopyRecordColumns body{};
    body.record_bytes = record_bytes_;
    std::ranges::copy(columns, body.columns);
    body.column_count = static_cast<int>(columns.size());
    for (const Index side : layout_.fortran_order ? shape_ : std::vector<Index>())
      body.fortran_sides[body.fortran_axes++] = static_cast<std::uint32_t>(side);

    Index bad_row = FindFirst::none;
    const WindowPlan plan = plan_records(start, expected_rows(), record_bytes_, window_bytes);
    for_each_window(context, file_, plan, [&](const TextWindow& window, Span<const char> records) {
      body.records = records;
      body.first = (window.offset - start) / record_bytes_;
      bad_row = std::min(bad_row, reduce(context, window.size / record_bytes_, body).item);
    });
    if (bad_row != FindFirst::none)
      refuse(file_, fmt::format("row {} has a number that is too large for an index", bad_row));
  }

  const InputFile& file_;
  NpyLayout layout_;
  std::vector<Index> shape_;
  std::vector<Number> numbers_;
  Index record_bytes_ = 0;
};

class TextReader final : public ArrayReader {
 public:
  TextReader(const InputFile& file, const ArrayForm& form)
      : file_(file),
        layout_(find_table_layout(file, form.required, form.widths.back(), form.optional)),
        form_(form) {
    const int first = layout_.required[0];
    const int width = static_cast<int>(layout_.columns.size()) - first;
    if (layout_.header_line == 0 && std::ranges::count(form.widths, width) == 0) {
      throw ParseError(file.name(), layout_.earlier_lines + 1,
                       fmt::format("the row has {} fields, but {} must be {}, unless a header "
                                   "names their columns",
                                   width, form.things, form.wanted_shape));
    }
    choices_ = layout_.choices;
    note_unused_columns(form, layout_.columns);
    for (int k = static_cast<int>(form.required.size()); k < std::ssize(choices_); ++k) {
      if (has(k)) layout_.required.push_back(choices_[k].column);
    }
  }

  Index header_line() const override { return layout_.header_line; }
  Index line_of(Index row) const override { return line_of_row(file_, layout_, row); }
  std::vector<GroupedNumber> grouped_numbers() const override {
    return find_grouped_numbers(file_, layout_);
  }
  Index expected_rows() const override {
    constexpr Index bytes_per_field = 10;
    return file_.size() / (bytes_per_field * std::ssize(layout_.columns));
  }

  std::vector<Index> read(Context& context, Index window_bytes, Allocate allocate) const override {
    const TableRead table =
        read_table(context, file_, layout_, window_bytes, [&](Index earlier, Index rows) {
          const std::vector<Column> columns = allocate(earlier, rows);
          std::vector<TableTarget> targets;
          for (int k = 0; k < std::ssize(choices_); ++k) {
            if (!has(k)) continue;
            targets.push_back({.column = columns[k],
                               .field = static_cast<std::uint16_t>(choices_[k].column),
                               .required = true,
                               .may_be_non_finite = true,
                               .may_be_empty = form_.has_gaps,
                               .may_be_flag = form_.column(k).is_flag});
          }
          return targets;
        });
    for (const std::string& warning : table.warnings) context.warn(warning);
    // pandas writes a row of NaN this way, and later answers would then be out of step.
    if (table.empty_row_line > 0) {
      warn_at(context, file_, table.empty_row_line,
              "the row has only empty fields; it and any others like it are skipped");
    }
    if (!warning_.empty()) warn_at(context, file_, 0, warning_);
    return {table.rows};
  }

 private:
  const InputFile& file_;
  TableLayout layout_;
  const ArrayForm& form_;
};

}  // namespace

void ArrayReader::note_unused_columns(const ArrayForm& form,
                                      const std::vector<TableColumn>& columns) {
  std::vector<TableColumn> used;
  used.reserve(choices_.size());
  for (const ColumnChoice& choice : choices_) used.push_back({choice.name});
  std::vector<TableColumn> unused;
  for (int column = 0; column < std::ssize(columns); ++column) {
    if (std::ranges::count(choices_, column, &ColumnChoice::column) == 0)
      unused.push_back(columns[column]);
  }
  if (form.is_one_of_many || list_names(unused).empty()) return;
  warning_ = fmt::format("the {} are read from {}, and not from {}", form.things, list_names(used),
                         list_names(unused));
}

std::unique_ptr<ArrayReader> open_array(const InputFile& file, const ArrayForm& form) {
  assert(form.required.size() + form.optional.size() <= max_array_columns);
  if (is_npy(file)) return std::make_unique<NpyReader>(file, form);
  const std::string start = file.read_up_to(0, 512);
  if (start.empty()) refuse(file, "the file is empty");
  if (start.starts_with("PK\x03\x04"))
    refuse(file, "this is an NPZ archive or a spreadsheet; save one array as NPY or CSV");
  if (lower_case(file.name().extension().native()) == ".npy")
    refuse(file, "this does not start as an NPY file does; write it with numpy.save");
  if (start.find('\0') != std::string::npos)
    refuse(file, "this is binary data, where NPY or CSV was expected");
  return std::make_unique<TextReader>(file, form);
}

}  // namespace trilume
