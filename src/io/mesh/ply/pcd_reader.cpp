// Reads PCD, whose points are rows like the vertices of PLY.

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/cpu/threads.h"
#include "core/host_memory.h"
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_reading.h"
#include "io/mesh/ply/pcd_header.h"
#include "io/mesh/ply/ply_reader.h"
#include "io/text/scalars.h"

extern "C" {
#include <liblzf/lzf.h>
}

namespace trilume {
namespace {

Index bytes_in_row(const PcdHeader& header) {
  Index bytes = 0;
  for (const PcdHeader::Field& field : header.fields) bytes += field.bytes;
  return bytes;
}

void remove_padding(PcdHeader& header) {
  std::erase_if(header.fields, [](const PcdHeader::Field& field) { return field.is_padding; });
  std::erase_if(header.rows.elements[0].properties, [](const PlyProperty& property) {
    return property.kind == PlyProperty::Kind::padding;
  });
}

/// Compressed data has all the values of one field, and then those of the next.
std::string interleaved(Context& context, const PcdHeader& header, const std::string& columns) {
  const Index points = header.rows.elements[0].rows;
  const Index stride = bytes_in_row(header);
  std::string rows(columns.size(), '\0');
  parallel_for(context, points, 1 << 12, [&](Index begin, Index end) {
    Index offset = 0;
    for (const PcdHeader::Field& field : header.fields) {
      for (Index i = begin; i < end; ++i)
        std::copy_n(&columns[offset * points + i * field.bytes], field.bytes,
                    &rows[i * stride + offset]);
      offset += field.bytes;
    }
  });
  return rows;
}

struct UnpackedRows {
  Reservation room;
  InputFile file;
};

/// Decompresses the points, and makes the header describe the result.
UnpackedRows decompress(Context& context, const InputFile& file, PcdHeader& header) {
  const auto fail = [&](const std::string& cause) {
    throw ParseError(file.name(), 0, fmt::format("byte {}: {}", header.rows.bytes, cause));
  };
  const std::string sizes = file.read_up_to(header.rows.bytes, 8);
  if (sizes.size() < 8) fail("the file ends before its compressed data");
  const auto packed_size = load_as<std::uint32_t>(sizes.data());
  const auto size = load_as<std::uint32_t>(&sizes[4]);
  const Index start = header.rows.bytes + 8;
  if (packed_size > file.size() - start)
    fail(fmt::format("the file ends within its {} bytes of compressed data", packed_size));
  const Index points = header.rows.elements[0].rows;
  require_within_limit(file, points, "positions");
  // PCL leaves padding out of compressed data, and other writers do not.
  if (size != points * bytes_in_row(header)) remove_padding(header);
  if (size != points * bytes_in_row(header)) {
    fail(fmt::format("the compressed data holds {} bytes, but the header's {} points take {}", size,
                     points, points * bytes_in_row(header)));
  }
  // LZF's longest reference takes 3 bytes, and stands for 264.
  constexpr Index best_ratio = 88;
  const std::string damaged = "the compressed data is damaged";
  if (size > best_ratio * packed_size) fail(damaged);

  const HostMemory memory(context);
  Reservation room = memory.reserve(size);
  const Reservation scratch = memory.reserve(std::size_t{size} + packed_size);
  const std::string packed = file.read_up_to(start, packed_size);
  std::string columns(size, '\0');
  if (size > 0 && lzf_decompress(packed.data(), packed_size, columns.data(), size) != size)
    fail(damaged);
  header.rows.bytes = 0;
  return {std::move(room), InputFile(file.name(), interleaved(context, header, columns))};
}

}  // namespace

Mesh read_pcd(Context& context, const InputFile& file, Index window_bytes, MeshPrecision precision,
              const Float32Watch& watch) {
  PcdHeader header = read_pcd_header(file);
  if (header.rows.elements[0].rows == 0) throw ParseError(file.name(), 0, "the file has no points");
  std::optional<UnpackedRows> unpacked;
  if (header.is_compressed) unpacked = decompress(context, file, header);
  const InputFile& rows = unpacked ? unpacked->file : file;
  require_room_for_rows(rows, header.rows);
  Mesh mesh = read_ply_rows(context, rows, header.rows, window_bytes, precision, watch);
  if (header.viewpoint_line > 0 && is_for_saving(precision, watch)) {
    warn_at(context, file, header.viewpoint_line,
            "the sensor's VIEWPOINT is not kept; the points stay as they are written");
  }
  return mesh;
}

}  // namespace trilume
