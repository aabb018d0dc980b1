#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/file/output_file.h"

namespace trilume {

/// A file of a ZIP archive, already compressed.
struct ZipMember {
  std::string name;
  /// The size and the CRC-32 of the file before it was compressed.
  std::uint64_t size;
  std::uint32_t checksum;
  /// The consecutive parts of its raw DEFLATE stream.
  std::span<const std::string> blocks;
};

/// Writes an archive of at least one member from start to end, so the file may be a pipe. The
/// bytes depend on the members alone. It does not commit the file. Throws FileError.
void write_zip(std::span<const ZipMember> members, OutputFile& file);

}  // namespace trilume
