#pragma once

#include <span>
#include <string>

#include "io/file/deflate.h"
#include "io/file/output_file.h"

namespace trilume {

/// A file of a ZIP archive, already compressed.
struct ZipMember {
  std::string name;
  /// The stream has been finished.
  const DeflateStream& stream;
};

/// Writes an archive of at least one member from start to end, so the file may be a pipe. The
/// bytes depend on the members alone. It does not commit the file. Throws FileError.
void write_zip(std::span<const ZipMember> members, OutputFile& file);

}  // namespace trilume
