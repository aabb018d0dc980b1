// These are the methods of `PlyBody` that read binary files.

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/text.h"
#include "io/mesh/ply/ply_body.h"
#include "io/text/text_windows.h"

namespace trilume {
namespace {

/// Steps through records on the host, reading only their lists' lengths.
struct RecordWalker {
  const InputFile& file;
  const std::vector<PlyField>& fields;
  bool big_endian;
  /// The file's bytes from `offset` on.
  Index offset;
  std::string_view bytes;

  /// Returns the end of the record at `at`, or nothing when `bytes` does not hold it all. Calls
  /// `on_list(field, length)` on the way.
  template <class OnList>
  std::optional<Index> end_of_record(Index at, const OnList& on_list) const {
    const bool is_first = at == 0;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const PlyField& field = fields[i];
      Index length = 1;
      if (field.is_list) {
        if (at + size_of(field.length_type) > std::ssize(bytes)) return std::nullopt;
        const double value = load_scalar(&bytes[at], field.length_type, big_endian);
        if (!PlyRows::is_whole_below(value, INT32_MAX)) {
          // The records before it may hold an earlier error, so they are decoded first.
          if (!is_first) return std::nullopt;
          throw ParseError(
              file.name(), 0,
              fmt::format("byte {}: {} is not the length of a list", offset + at, value));
        }
        length = static_cast<Index>(value);
        on_list(i, static_cast<std::uint32_t>(length));
        at += size_of(field.length_type);
      }
      at += length * size_of(field.type);
    }
    return at <= std::ssize(bytes) ? std::optional(at) : std::nullopt;
  }
};

}  // namespace

void PlyBody::read_binary() {
  while (next_element()) {
    if (!read_fixed_size_records()) read_variable_size_records();
  }
  if (header_.is_pcd) {
    // PCL pads its files with a page of zeros.
    has_leftover_ = std::ranges::any_of(file_.read_up_to(end_offset_, 4096),
                                        [](char c) { return c != '\0' && !ends_word(c); });
    return;
  }
  const std::string rest = file_.read_up_to(end_offset_, 16);
  has_leftover_ = rest.size() == 16 || !std::ranges::all_of(rest, ends_word);
  if (has_leftover_ &&
      std::ranges::all_of(file_.read_up_to(header_.bytes, std::ssize(rest)), is_line_end)) {
    throw ParseError(
        file_.name(), header_.lines + 1,
        "an empty line stands between the header and the binary data, which shifts every value");
  }
}

bool PlyBody::read_fixed_size_records() {
  constexpr Index largest_fixed_record = 1 << 16;
  const std::string first = file_.read_up_to(end_offset_, largest_fixed_record);
  std::vector<PlyField> fixed = fields();
  RowCounts each{.rows = 1};
  const RecordWalker walker{file_, fields(), header_.big_endian, end_offset_, first};
  const auto fix_length = [&](std::size_t field, std::uint32_t length) {
    fixed[field].fixed_length = static_cast<std::int32_t>(length);
    if (fixed[field].use == PlyField::Use::corners) each.add_face(length);
  };
  const Index stride = walker.end_of_record(0, fix_length).value_or(0);
  const Index rows = element().rows;
  if (stride == 0 || rows > (file_.size() - end_offset_) / stride ||
      rows * each.triangles > max_mesh_elements)
    return false;

  const Buffer<PlyField> fixed_fields = to_device(context_, fixed);
  const PlyRows all = make_rows(rows * each.triangles, rows * each.polygons);
  const auto decode = [&](const TextWindow& window, Span<const char> bytes) {
    const Index count = window.size / stride;
    const PlyRows part{fixed_fields,
                       all.vertex_count,
                       done_,
                       {all.triangles.data() + done_.triangles, count * each.triangles},
                       {all.polygons.data() + done_.polygons, count * each.polygons}};
    for_each(context_, count,
             DecodePlyRecords{diagnostics_.start_window(bytes),
                              part,
                              header_.big_endian,
                              {},
                              {static_cast<std::uint32_t>(stride), each.triangles, each.polygons}});
    diagnostics_.end_window(window.offset);
    throw_any_error();
    done_ = done_ + RowTotals{0, count, count * each.triangles, count * each.polygons};
  };
  try {
    for_each_window(context_, file_, plan_records(end_offset_, rows, stride, window_bytes_),
                    decode);
  } catch (const ParseError&) {
    // Records before the first of another size are read correctly, so any other error is a real
    // one.
    const auto error = diagnostics_.error();
    if (!error || error->problem != PlyProblem::varying_lists) throw;
    diagnostics_.forget_error();
    if (each.triangles > 0) {
      triangles_ = {};
      polygons_ = {};
    }
    done_ = {};
    return false;
  }
  end_offset_ += rows * stride;
  return true;
}

void PlyBody::read_variable_size_records() {
  constexpr Index cached_bytes = 4 << 20;
  Index block_bytes = std::min(window_bytes_, cached_bytes);
  std::vector<PlyRecordPlace> places;
  while (done_.rows < element().rows) {
    const Reservation room =
        HostMemory(context_).reserve(std::min(block_bytes, file_.size() - end_offset_));
    const std::string block = file_.read_up_to(end_offset_, block_bytes);
    const RecordWalker walker{file_, fields(), header_.big_endian, end_offset_, block};
    places.clear();
    RowCounts counts{};
    Index size = 0;
    for (; done_.rows + counts.rows < element().rows; ++counts.rows) {
      std::uint32_t corners = 0;
      const std::optional<Index> end =
          walker.end_of_record(size, [&](std::size_t field, std::uint32_t length) {
            if (walker.fields[field].use == PlyField::Use::corners) corners = length;
          });
      if (!end) break;
      places.push_back({static_cast<std::uint32_t>(size), counts.triangles, counts.polygons});
      counts.add_face(corners);
      size = *end;
    }
    if (places.empty()) {
      const std::string row = fmt::format("row {} of the {} of {}", done_.rows + 1, element().rows,
                                          excerpt(element().name));
      if (std::ssize(block) < block_bytes) {
        throw ParseError(file_.name(), 0,
                         fmt::format("byte {}: the file ends within {}", end_offset_, row));
      }
      if (block_bytes == max_line_bytes) {
        throw ParseError(file_.name(), 0,
                         fmt::format("byte {}: {} is longer than the limit of {} MiB", end_offset_,
                                     row, max_line_bytes >> 20));
      }
      block_bytes = std::min(2 * block_bytes, max_line_bytes);
      continue;
    }
    const Buffer<char> bytes = to_device(context_, host_view(block).subview(0, size));
    for_each(context_, counts.rows,
             DecodePlyRecords{diagnostics_.start_window(bytes),
                              make_rows(counts.triangles, counts.polygons), header_.big_endian,
                              to_device(context_, places)});
    diagnostics_.end_window(end_offset_);
    throw_any_error();
    done_ = done_ + counts;
    end_offset_ += size;
    context_.report_progress("reading",
                             static_cast<double>(end_offset_) / static_cast<double>(file_.size()));
  }
}

}  // namespace trilume
