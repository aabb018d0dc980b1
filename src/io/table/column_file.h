#pragma once

// Reads the columns of an NPY or CSV file into arrays of any type, in the units that their form
// asks for, and reports bad values with their lines.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "io/table/array_reader.h"
#include "io/text/chunked_array.h"

namespace trilume {

/// The constructor checks all that the file's start shows. All methods throw FileError.
class ColumnFile {
 public:
  ColumnFile(const std::filesystem::path& path, ArrayForm form)
      : file_(open_text(path)), form_(std::move(form)), reader_(open_array(file_, form_)) {}
  ColumnFile(const ColumnFile&) = delete;
  ColumnFile& operator=(const ColumnFile&) = delete;

  const std::filesystem::path& name() const { return file_.name(); }
  Index expected_rows() const { return reader_->expected_rows(); }
  bool has(int column) const { return reader_->has(column); }
  /// Returns a column's name as the file spells it, or nothing when it has none.
  const std::string& name_of(int column) const { return choice(column).name; }
  const ColumnChoice& choice(int column) const { return reader_->choice(column); }
  std::vector<GroupedNumber> grouped_numbers() const { return reader_->grouped_numbers(); }

  /// Returns whether it has the columns, and refuses it if it has only some.
  bool has_all_or_none(int first, int count) const;

  /// `read` will fill the target from the columns from `first` on, if the file has them.
  template <class Number, class Element>
  void want(int first, Buffer<Element>& target) {
    constexpr int element_bytes = sizeof(Element);
    if (has_all_or_none(first, element_bytes / sizeof(Number))) add_target<Number>(first, target);
  }

  /// Every column that the file has must be wanted. Returns the number of rows.
  Index read(Context& context);

  /// In place of `want` and `read`, returns each of the form's columns on the host. One that the
  /// file lacks is empty. The parser's warnings go to the context.
  std::vector<std::vector<double>> read_on_host(const Context& context);

  [[noreturn]] void refuse_header(const std::string& cause) const;
  /// A row of -1 stands for the whole file.
  [[noreturn]] void refuse_row(Index row, const std::string& cause) const;

 protected:
  /// `read_targets` will fill the target from the columns from `first` on. Where the file may lack
  /// one of them, `missing` is the value that it takes.
  template <class Number, class Element>
  void add_target(int first, Buffer<Element>& target, std::optional<float> missing = {}) {
    constexpr int element_bytes = sizeof(Element);
    constexpr int width = element_bytes / sizeof(Number);
    constexpr ScalarType type = std::is_same_v<Number, float>    ? ScalarType::float32
                                : std::is_same_v<Number, double> ? ScalarType::float64
                                : std::is_signed_v<Number>       ? ScalarType::int32
                                                                 : ScalarType::uint32;
    const auto chunks = std::make_shared<ChunkedArray<Element>>();
    const auto column_in = [](Element* elements, int k) {
      return Column{reinterpret_cast<std::byte*>(elements) + k * sizeof(Number), element_bytes,
                    type};
    };
    const auto allocate = [=](Context& context, Index earlier, Index rows, Column* columns) {
      Element* room = chunks->add(context, earlier, rows).data();
      if (missing) fill_fields(context, View<Element>(room, rows, context.device()), *missing);
      for (int k = 0; k < width; ++k) columns[first + k] = column_in(room, k);
    };
    const auto finish = [=, this, &target](Context& context, Index rows) {
      target = chunks->join(context, rows);
      for (int k = 0; k < width && rows > 0; ++k)
        convert_unit(context, first + k, column_in(target.data(), k), rows);
    };
    targets_.push_back({allocate, finish});
  }

  /// Returns the shape that the rows are laid out in. Every column that the file has needs a
  /// target.
  std::vector<Index> read_targets(Context& context, std::size_t read_budget);

  InputFile file_;

 private:
  struct Target {
    std::function<void(Context&, Index earlier, Index rows, Column* columns)> allocate;
    std::function<void(Context&, Index rows)> finish;
  };

  void convert_unit(Context& context, int column, Column values, Index rows) const;

  ArrayForm form_;
  std::unique_ptr<ArrayReader> reader_;
  std::vector<Target> targets_;
};

}  // namespace trilume
