#pragma once

// Writes the rows of text formats, formatting them on all CPU threads.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

#include "core/cpu/threads.h"
#include "core/math/bits.h"

namespace trilume {

/// Appends the shortest text that reads back to the same number, in every locale.
template <class Number>
void append_number(std::string& text, Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    if (std::isnan(number)) number = std::fabs(number);  // "-nan" means nothing more
  }
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  text.append(digits.data(), end - digits.data());
}

/// Appends the numbers, each after a space.
template <class... Numbers>
void append_fields(std::string& text, Numbers... numbers) {
  ((text += ' ', append_number(text, numbers)), ...);
}

/// Calls `format(text, row)` to append each row, `file.write(text)` with the rows in order, and
/// `on_progress(rows done)` now and then.
template <class File, class Format, class OnProgress>
void write_rows(Context& context, File& file, Index rows, const Format& format,
                const OnProgress& on_progress) {
  constexpr Index rows_per_task = 8192;
  std::vector<std::string> texts(std::min(4 * context.threads(), 256));
  const Index rows_per_batch = rows_per_task * std::ssize(texts);
  for (Index first = 0; first < rows; first += rows_per_batch) {
    const Index end = std::min(rows, first + rows_per_batch);
    const Index tasks = divide_up(end - first, rows_per_task);
    parallel_for(context, tasks, 1, [&](Index first_task, Index end_task) {
      for (Index task = first_task; task < end_task; ++task) {
        std::string text = std::move(texts[task]);  // neighbours in the vector share cache lines
        text.clear();
        const Index begin = first + task * rows_per_task;
        for (Index row = begin; row < std::min(end, begin + rows_per_task); ++row)
          format(text, row);
        texts[task] = std::move(text);
      }
    });
    for (Index task = 0; task < tasks; ++task) file.write(texts[task]);
    on_progress(end);
  }
}

}  // namespace trilume
