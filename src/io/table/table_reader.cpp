#include "io/table/table_reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/mesh_reading.h"
#include "io/text/diagnostic_log.h"
#include "io/text/line_schedule.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

using TableDiagnostic = Diagnostic<TableProblem>;

std::string quote_field(const InputFile& file, const TableLayout& layout, Index offset) {
  if (file.read_up_to(offset, 1) == "\"") return quote_at(file, offset + 1, "\"");
  return quote_at(file, offset,
                  layout.delimiter == blanks_delimiter ? " \t" : std::string(1, layout.delimiter));
}

/// Whether a field has thousands separators, as 1,004.5 and 1 004,5 do.
bool has_grouped_digits(std::string_view quoted_field) {
  const std::string_view field = quoted_field.substr(1, quoted_field.size() - 2);
  const std::size_t group = field.find_first_not_of("+-0123456789");
  const std::size_t digits = field.find_first_of("0123456789", group);
  return group > 0 && digits != std::string_view::npos &&
         std::ranges::count_if(field.substr(digits, 4), is_digit) == 3 &&
         field.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
}

std::string describe(const TableDiagnostic& diagnostic, const InputFile& file,
                     const TableLayout& layout) {
  const std::string field = quote_field(file, layout, diagnostic.offset);
  const std::string columns =
      fmt::format("{} has {}", layout.header_line > 0 ? "the header" : "the first full row",
                  layout.columns.size());
  switch (diagnostic.problem) {
    case TableProblem::decimal_comma:
      return fmt::format("commas are read as decimal points, as in {}", field);
    case TableProblem::missing_optional:
      return fmt::format("the row has too few fields ({}); the last ones are read as empty",
                         columns);
    case TableProblem::text_in_optional:
      return fmt::format("{} is not a number; it and any others like it become NaN", field);
    case TableProblem::row_as_comment:
      return "the line looks like a row, but starts with #; it and any others like it are skipped";
    case TableProblem::totals_row:
      return "the row is labelled as a total; it and any others like it are skipped";
    case TableProblem::empty_field:
      return "a field that needs a number is empty";
    case TableProblem::non_finite:
      return fmt::format("{} is not a finite float32", field);
    case TableProblem::not_an_index:
      return fmt::format("{} is not a whole number that an index can hold", field);
    case TableProblem::short_row:
      return fmt::format("the row has too few fields; {}", columns);
    case TableProblem::long_row:
      return fmt::format(
          "the row has too many fields; {}{}", columns,
          layout.delimiter == ',' ? " (decimal commas need semicolons between fields)" : "");
    case TableProblem::open_quote:
      return "a quote is not closed on its line, and a field cannot span lines";
    default:
      return fmt::format("{} is not a number{}", field,
                         has_grouped_digits(field) ? "; save it without thousands separators" : "");
  }
}

/// A file with both decimal points and decimal commas is an error too, since one of them may group
/// thousands, and there is no telling which.
void throw_first_error(const DiagnosticLog<TableProblem>& diagnostics, const InputFile& file,
                       const TableLayout& layout) {
  const auto error = diagnostics.error();
  const auto point = diagnostics.first(TableProblem::decimal_point);
  const auto comma = diagnostics.first(TableProblem::decimal_comma);
  if (point && comma && (!error || std::max(point->line, comma->line) < error->line)) {
    throw ParseError(
        file.name(), std::max(point->line, comma->line),
        fmt::format("the file has both {} and {}; use one decimal mark, and none for thousands",
                    quote_field(file, layout, point->offset),
                    quote_field(file, layout, comma->offset)));
  }
  if (error) throw ParseError(file.name(), error->line, describe(*error, file, layout));
}

/// Plans the windows of a table's rows, which end before its footer.
WindowPlan plan_rows(const InputFile& file, const TableLayout& layout, Index window_bytes,
                     const Float32Watch& watch) {
  WindowPlan plan = watch.plan(file, window_bytes, layout.offset);
  if (layout.footer_offset < 0) return plan;
  std::erase_if(plan.windows,
                [&](const TextWindow& window) { return window.offset >= layout.footer_offset; });
  for (TextWindow& window : plan.windows)
    window.size = std::min(window.size, layout.footer_offset - window.offset);
  return plan;
}

}  // namespace

TableRead read_table(Context& context, const InputFile& file, const TableLayout& layout,
                     Index window_bytes,
                     FunctionRef<std::vector<TableTarget>(Index, Index)> allocate,
                     const Float32Watch& watch) {
  const int fields = static_cast<int>(layout.columns.size());
  // With no delimiter or no header, a short row does not show which field it lacks.
  const bool may_be_ragged = layout.header_line > 0 && layout.delimiter != blanks_delimiter;
  const int least_fields = may_be_ragged ? std::ranges::max(layout.required) + 1 : fields;
  const WindowPlan plan = plan_rows(file, layout, window_bytes, watch);
  DiagnosticLog<TableProblem> diagnostics(context);
  Buffer<std::uint64_t> sum_of_counts(context, layout.has_counts ? 1 : 0);
  fill_fields(context, sum_of_counts.view(), 0);
  RowTotals totals{.lines = layout.earlier_lines};
  // A window that turns out not to be plain is parsed twice, which only a long file can make up
  // for.
  bool is_plain = plan.windows.size() > 1 && layout.totals.label_field <= 0 && !watch.is_on();
  for_each_window(context, file, plan, [&](const TextWindow& window, Span<const char> text) {
    TableRules rules{diagnostics.start_window(text),
                     layout.delimiter,
                     fields,
                     least_fields,
                     layout.totals,
                     watch.flag(),
                     layout.has_counts ? sum_of_counts.data() : nullptr,
                     layout.allows_unmeasured ? static_cast<int>(layout.required.size()) : 0};
    const CountedLines lines(context, text, TableLines<TableParser::full>{rules});
    require_within_limit(file, totals.rows + lines.total().rows, "rows");
    std::vector<TableTarget> targets;
    if (lines.total().rows > 0) targets = allocate(totals.rows, lines.total().rows);
    assert(targets.size() <= max_table_targets);
    std::ranges::sort(targets, {}, &TableTarget::field);
    std::ranges::copy(targets, rules.targets);
    rules.target_count = static_cast<int>(targets.size());
    is_plain = is_plain && std::ranges::none_of(targets, &TableTarget::keeps_text);
    if (is_plain) {
      lines.parse(TableLines<TableParser::plain>{rules});
      is_plain =
          diagnostics.end_window_unless(TableProblem::not_plain, window.offset, totals.lines);
    }
    // The full parser makes every report that the plain one has made, so those can stay.
    if (!is_plain) {
      watch.is_on() ? lines.parse(TableLines<TableParser::watching>{rules})
                    : lines.parse(TableLines<TableParser::full>{rules});
      diagnostics.end_window(window.offset, totals.lines);
    }
    watch.check();
    throw_first_error(diagnostics, file, layout);
    totals = totals + lines.total();
  });
  require_no_long_line(file, plan, totals.lines);

  TableRead result{.rows = totals.rows,
                   .has_unmeasured = diagnostics.first(TableProblem::unmeasured_row).has_value()};
  if (layout.has_counts) result.sum_of_counts = read_element(context, sum_of_counts, 0);
  if (const auto empty = diagnostics.first(TableProblem::empty_row))
    result.empty_row_line = empty->line;
  if (!layout.warning.empty()) result.warnings.push_back(at_line(file.name(), 0, layout.warning));
  if (layout.footer_offset >= 0) {
    result.warnings.push_back(
        at_line(file.name(), totals.lines + 1,
                "the rows from here on hold totals or other statistics, and are skipped"));
  }
  for (const TableProblem warning :
       {TableProblem::decimal_comma, TableProblem::missing_optional, TableProblem::text_in_optional,
        TableProblem::row_as_comment, TableProblem::totals_row}) {
    const auto diagnostic = diagnostics.first(warning);
    // Semicolons are there to leave the comma free.
    if (!diagnostic || (warning == TableProblem::decimal_comma && layout.delimiter == ';'))
      continue;
    result.warnings.push_back(
        at_line(file.name(), diagnostic->line, describe(*diagnostic, file, layout)));
  }
  return result;
}

}  // namespace trilume
