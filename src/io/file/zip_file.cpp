// libzip writes a member's header again after its data, which a pipe does not allow. So it writes
// to a layout in memory, which holds its records and points to the members' blocks. libzip never
// looks into data that is already deflated, so it is told only how much there is.

#include "io/file/zip_file.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include <pthread.h>
#include <zip.h>

#include "trilume/core/error.h"

namespace trilume {
namespace {

/// The archive as libzip's target: what belongs at each offset of the file.
struct ZipLayout {
  std::map<zip_int64_t, std::string_view> pieces;
  /// Owns the pieces that libzip wrote.
  std::deque<std::string> records;
  zip_int64_t position = 0;
  bool is_in_member = false;

  static zip_int64_t handle(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& self = *static_cast<ZipLayout*>(state);
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_WRITABLE;
    if (command == ZIP_SOURCE_TELL_WRITE) return self.position;
    if (command == ZIP_SOURCE_SEEK_WRITE)  // always from the start
      self.position = static_cast<const zip_source_args_seek_t*>(data)->offset;
    if (command != ZIP_SOURCE_WRITE) return 0;
    if (!self.is_in_member) self.place(self.records.emplace_back(static_cast<char*>(data), size));
    return static_cast<zip_int64_t>(size);
  }

  void place(std::string_view piece) {
    pieces[position] = piece;
    position += std::ssize(piece);
  }
};

/// A member as libzip's source, which places the member's blocks in the layout when it is opened.
struct ZipSource {
  ZipLayout& layout;
  const DeflateStream& stream;
  zip_uint64_t unread = 0;

  static zip_int64_t handle(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& [layout, stream, unread] = *static_cast<ZipSource*>(state);
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_STAT) {
      auto& stat = *static_cast<zip_stat_t*>(data);
      stat = {.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD,
              .size = stream.size(),
              .crc = stream.checksum(),
              .comp_method = ZIP_CM_DEFLATE};
      for (const std::string& block : stream.parts()) stat.comp_size += block.size();
    } else if (command == ZIP_SOURCE_OPEN) {
      layout.is_in_member = true;
      for (const std::string& block : stream.parts()) {
        layout.place(block);
        unread += block.size();
      }
    } else if (command == ZIP_SOURCE_READ) {
      size = std::min(size, unread);
      unread -= size;
      return static_cast<zip_int64_t>(size);
    } else if (command == ZIP_SOURCE_CLOSE) {
      layout.is_in_member = false;
    }
    return 0;
  }
};

std::mutex libzip_mutex;
[[maybe_unused]] const int libzip_fork_handlers = pthread_atfork(
    [] { libzip_mutex.lock(); }, [] { libzip_mutex.unlock(); }, [] { libzip_mutex.unlock(); });

zip_t* open_archive(ZipLayout& layout) {
  zip_source_t* target = zip_source_function_create(ZipLayout::handle, &layout, nullptr);
  if (zip_t* archive = zip_open_from_source(target, ZIP_TRUNCATE, nullptr)) return archive;
  zip_source_free(target);
  throw std::bad_alloc();
}

}  // namespace

std::unique_lock<std::mutex> lock_libzip() { return std::unique_lock(libzip_mutex); }

void write_zip(std::span<const ZipMember> members, OutputFile& file) {
  // Members are dated noon on 1 January 1980. libzip 1.7 passes the date through local time, and
  // that hour exists in every time zone.
  constexpr zip_uint16_t noon = 12 << 11;
  constexpr zip_uint16_t first_day = 1 << 5 | 1;
  ZipLayout layout;
  std::deque<ZipSource> sources;
  std::unique_lock lock = lock_libzip();
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(open_archive(layout), zip_discard);
  const auto check = [&](zip_int64_t result) {
    if (result < 0)
      throw FileError(file.name(), std::string("cannot write: ") + zip_strerror(archive.get()));
  };
  for (const ZipMember& member : members) {
    sources.push_back({layout, member.stream});
    zip_source_t* source = zip_source_function(archive.get(), ZipSource::handle, &sources.back());
    const zip_int64_t index = zip_file_add(archive.get(), member.name.c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    check(index);
    check(zip_file_set_dostime(archive.get(), index, noon, first_day, 0));
  }
  check(zip_close(archive.get()));
  std::ignore = archive.release();  // closing it has freed it
  lock.unlock();
  for (const auto& [offset, piece] : layout.pieces) file.write(piece);
}

}  // namespace trilume
