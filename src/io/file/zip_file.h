#pragma once

#include <mutex>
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

/// One thread at a time opens or writes an archive with libzip, whose version 1.7 fills a static
/// table without a lock. A fork waits for that thread, which takes the C library's lock on the time
/// zone.
std::unique_lock<std::mutex> lock_libzip();

}  // namespace trilume
