#include "io/table/column_chooser.h"

#include <algorithm>
#include <array>

#include "core/require.h"
#include "core/text.h"
#include "io/text/characters.h"

namespace trilume {
namespace {

template <class Range>
bool lists(const Range& range, std::string_view word) {
  return std::ranges::find(range, word) != std::ranges::end(range);
}

bool keeps_its_unit(const WantedColumn& wanted) {
  return wanted.unit == model_unit || wanted.unit == any_scale;
}

/// Returns nothing for a unit that is unknown, or that the wanted column cannot be given in.
std::optional<UnitConversion> conversion_for(const WantedColumn& wanted, std::string_view unit) {
  const std::optional<Unit> from = find_unit(unit);
  const std::optional<Unit> to = find_unit(wanted.unit);
  if (!from || !to) return std::nullopt;
  const std::optional<UnitConversion> conversion = find_conversion(*from, *to);
  // Of all lengths, only a wavelength has an energy.
  const bool is_allowed = !wanted.reciprocal_names.empty() &&
                          (from->dimension != Dimension::energy || wanted.unit == "nm");
  return conversion && conversion->is_reciprocal && !is_allowed ? std::nullopt : conversion;
}

/// Whether a suffix is a unit for this column. One letter is more often a subscript, as in n_e.
bool is_unit_suffix(const WantedColumn& wanted, std::string_view suffix) {
  return !wanted.unit.empty() &&
         (suffix.size() > 1 || suffix == "m" || conversion_for(wanted, suffix));
}

std::string unit_in(const ColumnName& name, const WantedColumn& wanted) {
  return name.has_suffix() && !is_unit_suffix(wanted, name.unit) ? "" : name.unit;
}

/// Returns the unit, which may be empty, if the name is `key` with one.
std::optional<std::string> match_key(const ColumnName& name, const std::string& key,
                                     const WantedColumn& wanted) {
  if (name.key == key) return unit_in(name, wanted);
  if (name.has_suffix() && name.stem == key && is_unit_suffix(wanted, name.unit)) return name.unit;
  // The unit may follow with nothing between, as in "edepkev".
  if (!name.key.starts_with(key) || name.key.size() < key.size() + 2) return std::nullopt;
  std::string rest = name.key.substr(key.size());
  if (is_bare_unit(rest) && conversion_for(wanted, rest)) return rest;
  return std::nullopt;
}

bool is_lookalike(const ColumnName& name, const WantedColumn& wanted) {
  return std::ranges::any_of(wanted.lookalikes, [&](const std::string& word) {
    return word == name.stem || lists(name.words, word);
  });
}

/// Returns a name's words, of which the last is parted if it ends in a key, as "hittime" does.
std::vector<std::string> parted_words(const ColumnName& name,
                                      const std::vector<std::string>& keys) {
  std::vector<std::string> words = name.words;
  const auto key = std::ranges::find_if(keys, [&](const std::string& ending) {
    return ending.size() >= 4 && !words.empty() && words.back().size() > ending.size() &&
           words.back().ends_with(ending);
  });
  if (key == keys.end()) return words;
  words.back().resize(words.back().size() - key->size());
  words.push_back(*key);
  return words;
}

/// Whether a name is a known one with a slip in it, or with words added, as in "global_time".
bool nearly_matches(const ColumnName& name, const std::vector<std::string>& keys) {
  // With one of these words, a name is of another thing: "frame_rate" is no frame.
  constexpr auto other_things = std::to_array<std::string_view>(
      {"type",   "kind",   "name",   "fname", "label", "file",  "path", "rate",    "size", "width",
       "height", "length", "count",  "error", "err",   "sigma", "std",  "kinetic", "kin",  "parent",
       "tile",   "area",   "points", "ratio", "evis",  "life",  "key",  "cpu"});
  const auto is_other = [&](const std::string& word) {
    return lists(other_things, word) && !lists(keys, word);
  };
  if (std::ranges::any_of(keys, [&](const auto& key) { return is_misspelling(name.stem, key); }))
    return !is_other(name.stem);
  const std::vector<std::string> words = parted_words(name, keys);
  if (std::ranges::any_of(words, is_other)) return false;
  std::string start;
  for (const std::string& word : words) {
    start += word;
    if ((word.size() >= 4 && lists(keys, word)) || (start.size() >= 3 && lists(keys, start)))
      return lists(keys, "time") || words.back() != "time";
  }
  return false;
}

/// Returns the units that prose mentions, as in "lengths in cm" or "absorption [1/m]", but not
/// those of a number, as in "a 10 cm cell".
std::vector<std::string> mentioned_units(std::string text) {
  constexpr auto cues = std::to_array<std::string_view>({"in", "unit", "units", "are", "["});
  constexpr auto common_words = std::to_array<std::string_view>({"us", "ms", "pm", "sec", "fs"});
  std::string spaced;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool opens = c == '[' || (c == '(' && (i == 0 || text[i - 1] == ' '));
    const bool parts = std::string_view("]),;:=|\"").find(c) != std::string_view::npos;
    spaced += opens ? " [ " : std::string(1, parts ? ' ' : c);
  }
  std::vector<std::string> units;
  std::string before;
  for (std::string_view rest = trimmed(spaced); !rest.empty();) {
    std::string_view word = take_word(rest);
    if (word.ends_with('.')) word.remove_suffix(1);
    const bool has_cue = lists(cues, before) || word.find('/') != std::string_view::npos;
    if (!find_unit(word)) word.remove_prefix(word.find('/') + 1);
    const bool stands_alone = word.size() >= 2 && word.size() <= 3 &&
                              !lists(common_words, lower_case(word)) &&
                              (before.empty() || !is_digit(before[0]));
    const bool is_preposition = lower_case(word) == "in" && before != "[";
    if ((has_cue || stands_alone) && !is_preposition && is_bare_unit(word))
      units.emplace_back(word);
    before = lower_case(word);
  }
  return units;
}

/// Checks a unit that `conversion_for` has no conversion for.
void require_remark(const WantedColumn& wanted, const std::string& unit, const std::string& name) {
  if (wanted.unit.empty() || keeps_its_unit(wanted)) return;
  const bool is_ratio = wanted.unit == "1";
  require(!find_unit(unit), "{} must be {}, which {} cannot be converted to", name,
          is_ratio ? "a plain number" : fmt::format("in {}", wanted.unit), excerpt(unit));
  // A ratio needs no unit, so its brackets may hold a remark, as in "n (20 C)".
  require(is_ratio && unit.find_first_of("/^*%") == std::string::npos &&
              !lower_case(unit).starts_with("db") && !unit.starts_with("1e"),
          "the unit {} of {} is not understood; give it {}", excerpt(unit), name,
          is_ratio ? "as a plain number or in %" : fmt::format("in {}", wanted.unit));
}

}  // namespace

ColumnChooser::ColumnChooser(const WantedColumns& required, const WantedColumns& optional)
    : required_(required.size()) {
  for (const WantedColumn& column : concatenated({required, optional})) {
    Wanted& wanted = wanted_.emplace_back(Wanted{column, {}});
    for (const auto* names : {&column.names, &column.reciprocal_names}) {
      for (const std::string& name : *names) {
        if (name == any_other_name) continue;
        wanted.keys.push_back(ColumnName(name).key);
        const std::size_t last = name.rfind('_');
        if (last != std::string::npos && name.size() > 3)
          wanted.keys.push_back(ColumnName(name.substr(last + 1) + name.substr(0, last)).key);
      }
    }
  }
}

std::vector<ColumnChoice> ColumnChooser::match(Columns columns, std::size_t count,
                                               int& twice) const {
  std::vector<ColumnName> names;
  for (const TableColumn& column : columns) names.emplace_back(column.name);
  std::vector<bool> is_free;
  for (const TableColumn& column : columns) is_free.push_back(!column.name.empty());
  std::vector<ColumnChoice> choices(count);
  for (std::size_t k = 0; k < count; ++k) {
    ColumnChoice& choice = choices[k];
    for (const std::string& key : wanted_[k].keys) {
      for (int column = 0; column < std::ssize(columns); ++column) {
        const auto unit =
            is_free[column] ? match_key(names[column], key, wanted_[k]) : std::nullopt;
        if (!unit) continue;
        // Of x_px and x_mm, only one may be in a unit that can be read.
        const auto fits = [&](const std::string& given) {
          return given.empty() || keeps_its_unit(wanted_[k]) || conversion_for(wanted_[k], given);
        };
        if (twice < 0 && choice.column >= 0 && fits(choice.unit) == fits(*unit)) twice = column;
        if (choice.column < 0 || !fits(choice.unit)) choice = {column, columns[column].name, *unit};
      }
      if (choice.column >= 0) break;
    }
    if (choice.column >= 0) is_free[choice.column] = false;
  }
  const auto missing = std::ranges::find(choices, -1, &ColumnChoice::column);
  if (std::ranges::count(choices, -1, &ColumnChoice::column) == 1 &&
      std::count(is_free.begin(), is_free.end(), true) == 1) {
    const Wanted& wanted = wanted_[missing - choices.begin()];
    const auto column =
        static_cast<int>(std::find(is_free.begin(), is_free.end(), true) - is_free.begin());
    if (wanted.names.back() == any_other_name)
      *missing = {column, columns[column].name, unit_in(names[column], wanted)};
  }
  return choices;
}

std::vector<int> ColumnChooser::find_required(Columns columns) const {
  int twice = -1;
  std::vector<int> found;
  for (const ColumnChoice& choice : match(columns, required_, twice))
    found.push_back(choice.column);
  return found;
}

bool ColumnChooser::knows(const ColumnName& name) const {
  return std::ranges::any_of(wanted_, [&](const Wanted& wanted) {
    return std::ranges::any_of(wanted.keys, [&](const std::string& key) {
      return match_key(name, key, wanted).has_value();
    });
  });
}

bool ColumnChooser::is_telling(const ColumnName& name) const {
  return knows(name) || name.axis() != 0 || find_unit(name.unit) ||
         (!name.unit.empty() && !is_digit(name.unit[0])) || is_lookalike(name, wanted_[0]) ||
         name.stem == "r";
}

std::vector<ColumnChoice> ColumnChooser::choose_by_name(Columns columns, Notes notes) const {
  int twice = -1;
  std::vector<ColumnChoice> choices = match(columns, wanted_.size(), twice);
  if (twice >= 0) {
    throw ArgumentError(
        fmt::format("two columns are called {}", printable(ColumnName(columns[twice].name).stem)));
  }
  refuse_near_misses(columns, choices);
  settle_units(columns, notes, choices);
  return choices;
}

std::vector<ColumnChoice> ColumnChooser::choose_by_position(Columns columns, int first, int most,
                                                            Notes notes) const {
  // The x in each of x0, x1 and x2 is no axis.
  const bool names_axes = std::ranges::any_of(
      columns, [](const TableColumn& column) { return ColumnName(column.name).axis() > 'x'; });
  std::vector<ColumnChoice> choices(wanted_.size());
  for (int k = 0; k < std::min<Index>(most, std::ssize(columns) - first); ++k) {
    const std::string& given = columns[first + k].name;
    const ColumnName name(given);
    const Wanted& wanted = wanted_[k];
    const bool is_its_own = std::ranges::any_of(wanted.keys, [&](const std::string& key) {
      return match_key(name, key, wanted).has_value();
    });
    const char axis = ColumnName(wanted.names[0]).axis();
    const bool is_another = (knows(name) && !name.stem.empty()) || is_lookalike(name, wanted) ||
                            (names_axes && axis != 0 && name.axis() != 0 && name.axis() != axis);
    require(is_its_own || !is_another,
            "the header does not fit, so the columns would be read in order, but {} is where {} "
            "would be; give each column its name",
            excerpt(given), wanted.names[0]);
    choices[k] = {first + k, given, unit_in(name, wanted)};
  }
  settle_units(columns, notes, choices);
  return choices;
}

void ColumnChooser::refuse_near_misses(Columns columns,
                                       const std::vector<ColumnChoice>& choices) const {
  for (int column = 0; column < std::ssize(columns); ++column) {
    if (std::ranges::count(choices, column, &ColumnChoice::column) > 0) continue;
    const ColumnName name(columns[column].name);
    if (knows(name)) continue;
    for (std::size_t k = 0; k < wanted_.size(); ++k) {
      const Wanted& wanted = wanted_[k];
      if (choices[k].column >= 0 || wanted.is_minor || k < required_) continue;
      require(!is_lookalike(name, wanted) && !nearly_matches(name, wanted.keys),
              "the column {} is not read, but may be meant for {}; call it that if it is, and "
              "otherwise remove it",
              excerpt(columns[column].name), wanted.names[0]);
    }
  }
}

std::string ColumnChooser::describe(const std::vector<ColumnChoice>& choices, std::size_t k) const {
  return "the column " + excerpt(choices[k].name.empty() ? wanted_[k].names[0] : choices[k].name);
}

void ColumnChooser::settle_units(Columns columns, Notes notes,
                                 std::vector<ColumnChoice>& choices) const {
  for (std::size_t k = 0; k < choices.size(); ++k) {
    ColumnChoice& choice = choices[k];
    if (choice.column < 0 || columns[choice.column].unit.empty()) continue;
    const std::string& in_row = columns[choice.column].unit;
    const std::optional<Unit> in_name = find_unit(choice.unit);
    require(!in_name || !find_unit(in_row) || in_name == find_unit(in_row),
            "{} is also said to be in {}", describe(choices, k), excerpt(in_row));
    if (!in_name) choice.unit = in_row;
  }
  for (const std::string& note : notes) take_note(note, choices);
  for (std::size_t k = 0; k < choices.size(); ++k) {
    ColumnChoice& choice = choices[k];
    const Wanted& wanted = wanted_[k];
    if (choice.unit.empty()) {
      const std::string stem = ColumnName(choice.name).stem;
      const auto is_it = [&](const std::string& name) { return ColumnName(name).key == stem; };
      require(std::ranges::none_of(wanted.reciprocal_names, is_it),
              "{} must be a length, or else give its unit, such as {}", describe(choices, k),
              wanted.unit == "nm" ? "[eV]" : "[1/m]");
    } else if (const auto conversion = conversion_for(wanted, choice.unit)) {
      choice.conversion = *conversion;
    } else {
      require_remark(wanted, choice.unit, describe(choices, k));
    }
  }
  refuse_mixed_units(choices);
}

/// A note such as "Units: cm" applies to the columns that can have that unit. Any other mention
/// does not say which columns it means.
void ColumnChooser::take_note(const std::string& note, std::vector<ColumnChoice>& choices) const {
  const std::vector<std::string> units = mentioned_units(note);
  for (const std::string& unit : units) {
    if (std::ranges::any_of(wanted_, [&](const Wanted& wanted) {
          return find_unit(wanted.unit) == find_unit(unit);
        }))
      continue;
    for (std::size_t k = 0; k < choices.size(); ++k) {
      const auto conversion = conversion_for(wanted_[k], unit);
      if (choices[k].column < 0 || !choices[k].unit.empty() || !conversion) continue;
      // Wavelengths in such a unit would be out of range if they were taken for nm.
      if (wanted_[k].unit == "nm" && (conversion->is_reciprocal || (*conversion)(1) > 1e3))
        continue;
      const auto can_have_it = [&](const std::string& other) {
        return conversion_for(wanted_[k], other).has_value();
      };
      require(
          lower_case(note).starts_with("unit") && std::ranges::count_if(units, can_have_it) == 1,
          "the note {} mentions {}, but {} gives no unit; give it in a header, as in '{} [{}]'",
          excerpt(note), unit, describe(choices, k), wanted_[k].names[0], unit);
      choices[k].unit = unit;
    }
  }
}

void ColumnChooser::refuse_mixed_units(const std::vector<ColumnChoice>& choices) const {
  for (std::size_t k = 0; k < choices.size(); ++k) {
    const std::optional<Unit> unit = find_unit(choices[k].unit);
    for (std::size_t other = 0; unit && other < choices.size(); ++other) {
      if (choices[other].column < 0 || wanted_[other].unit != wanted_[k].unit) continue;
      const std::optional<Unit> its_unit = find_unit(choices[other].unit);
      require(!keeps_its_unit(wanted_[k]) || !its_unit || its_unit == unit,
              "{} is in {}, but {} is in {}; give them in one unit", describe(choices, k),
              choices[k].unit, describe(choices, other), choices[other].unit);
      // In "x, y, z [cm]", the unit may be meant for all three.
      require(!choices[k].conversion.changes_values() || its_unit || wanted_[k].unit == "1",
              "{} is in {}, but {} gives no unit; give each its own", describe(choices, k),
              choices[k].unit, describe(choices, other));
    }
  }
}

}  // namespace trilume
