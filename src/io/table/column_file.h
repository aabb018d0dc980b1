#pragma once

// Reads the columns of an NPY or CSV file into arrays of any type, and reports bad values with
// their lines.

#include <functional>

#include "io/table/query_file.h"
#include "io/text/chunked_array.h"

namespace trilume {

/// All methods throw FileError.
class ColumnFile : public QueryFile {
 public:
  ColumnFile(const std::filesystem::path& path, ArrayForm form)
      : QueryFile(path, std::move(form)) {}

  bool has(int column) const { return reader_->has(column); }
  std::string name_of(int column) const { return reader_->name_of(column); }

  /// Refuses a header that gives any of `count` columns another unit.
  void require_unit(int first, int count, std::string_view unit) const;
  /// Returns whether it has the columns, and refuses it if it has only some.
  bool has_all_or_none(int first, int count) const;

  /// `read` will fill the target from the columns from `first` on, if the file has them.
  template <class Number, class Element>
  void want(int first, Buffer<Element>& target) {
    constexpr int element_bytes = sizeof(Element);
    constexpr int width = element_bytes / sizeof(Number);
    if (!has_all_or_none(first, width)) return;
    const auto chunks = std::make_shared<ChunkedArray<Element>>();
    const auto allocate = [=](Context& context, Index earlier, Index rows, Column* columns) {
      auto* room = reinterpret_cast<std::byte*>(chunks->add(context, earlier, rows).data());
      for (int k = 0; k < width; ++k)
        columns[first + k] = {room + k * sizeof(Number), sizeof(Element), type_of<Number>()};
    };
    wanted_.push_back({allocate, [=, &target](Context& context, Index rows) {
                         target = chunks->join(context, rows);
                       }});
  }

  /// Every column that the file has must be wanted. Returns the number of rows.
  Index read(Context& context);

  /// In place of `want` and `read`, returns each of the form's columns on the host. One that the
  /// file lacks is empty. The parser's warnings go to the context.
  std::vector<std::vector<double>> read_on_host(const Context& context);

  [[noreturn]] void refuse_header(const std::string& cause) const;
  /// A row of -1 stands for the whole file.
  [[noreturn]] void refuse_row(Index row, const std::string& cause) const;

 private:
  template <class Number>
  static constexpr ScalarType type_of() {
    if (std::is_floating_point_v<Number>)
      return sizeof(Number) == 4 ? ScalarType::float32 : ScalarType::float64;
    return std::is_signed_v<Number> ? ScalarType::int32 : ScalarType::uint32;
  }

  int column_count() const {
    return static_cast<int>(form_.required.size() + form_.optional.size());
  }

  struct Wanted {
    std::function<void(Context&, Index earlier, Index rows, Column* columns)> allocate;
    std::function<void(Context&, Index rows)> finish;
  };
  std::vector<Wanted> wanted_;
};

}  // namespace trilume
