#pragma once

// Decides, from a table's header, which column holds each wanted quantity and in what unit.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/column_name.h"
#include "io/table/units.h"
#include "io/table/wanted_columns.h"

namespace trilume {

struct TableColumn {
  /// The name as the header spells it. It is empty when there is none.
  std::string name;
  /// Whether the first row has a number, or nothing, there.
  bool numeric = false;
  /// The unit from a row of units. It is empty when there is none.
  std::string unit;
};

/// What a table has for one wanted column.
struct ColumnChoice {
  /// The table's column, or -1 when it lacks one.
  int column = -1;
  /// The name and the unit as the table spells them. Either may be empty.
  std::string name;
  std::string unit;
  /// Converts the table's values to the wanted unit.
  UnitConversion conversion;
};

/// Results have an entry for each wanted column. `notes` are the titles and comments above the
/// table, which may mention units. Methods that choose throw ArgumentError.
class ColumnChooser {
 public:
  using Columns = std::span<const TableColumn>;
  using Notes = std::span<const std::string>;

  ColumnChooser(const WantedColumns& required, const WantedColumns& optional);

  /// Returns the column that each required one's name matches, or -1. It checks nothing.
  std::vector<int> find_required(Columns columns) const;
  /// Whether a name is one of a wanted column's.
  bool knows(const ColumnName& name) const;
  /// Whether a name says something of what its column holds: a quantity, an axis or a unit.
  bool is_telling(const ColumnName& name) const;

  /// Refuses a column that is named twice, and an unused one that nearly matches a missing one. A
  /// required column may be missing.
  std::vector<ColumnChoice> choose_by_name(Columns columns, Notes notes = {}) const;
  /// Takes the columns from `first` on in order, up to `most` of them, and refuses any name that
  /// says otherwise.
  std::vector<ColumnChoice> choose_by_position(Columns columns, int first, int most,
                                               Notes notes = {}) const;

 private:
  struct Wanted : WantedColumn {
    /// The keys of all its names, the best first.
    std::vector<std::string> keys;
  };

  /// Sets `twice` to a column that has the name of a chosen one.
  std::vector<ColumnChoice> match(Columns columns, std::size_t count, int& twice) const;
  void refuse_near_misses(Columns columns, const std::vector<ColumnChoice>& choices) const;
  void settle_units(Columns columns, Notes notes, std::vector<ColumnChoice>& choices) const;
  void take_note(const std::string& note, std::vector<ColumnChoice>& choices) const;
  void refuse_mixed_units(const std::vector<ColumnChoice>& choices) const;
  std::string describe(const std::vector<ColumnChoice>& choices, std::size_t k) const;

  std::vector<Wanted> wanted_;
  std::size_t required_;
};

}  // namespace trilume
