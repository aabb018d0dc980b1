#include "pipeline/file_stamps.h"

#include <algorithm>
#include <charconv>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "io/file/checksum.h"
#include "io/file/input_file.h"
#include "io/file/output_file.h"
#include "io/mesh/obj/side_file_names.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

bool has_changed_since(const fs::path& path, std::chrono::system_clock::time_point time) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return false;
  const auto [seconds, nanoseconds] = status.st_ctim;
  return std::chrono::seconds(seconds) + std::chrono::nanoseconds(nanoseconds) >
         time.time_since_epoch();
}

/// Undoes `printable`, which lets JSON hold a name that is not UTF-8.
fs::path path_from_key(const std::string& key) {
  std::string name;
  for (std::size_t i = 0; i < key.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = key.compare(i, 2, "\\x") == 0 && i + 3 < key.size() &&
                           std::from_chars(&key[i + 2], &key[i + 4], byte, 16).ptr == &key[i + 4];
    name += is_escape ? static_cast<char>(byte) : key[i];
    if (is_escape) i += 3;
  }
  return printable(name) == key ? name : key;
}

/// Gives null for anything but a regular file that can be read.
Json checksum_of_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || access(path.c_str(), R_OK) != 0) return nullptr;
  const InputFile file(path);
  std::string block(std::min<Index>(file.size(), 256 << 10), '\0');
  std::uint32_t crc = 0;
  for (Index offset = 0; offset < file.size(); offset += std::ssize(block)) {
    block.resize(std::min(std::ssize(block), file.size() - offset));
    file.read(offset, block);
    crc = crc32_of(block, crc);
  }
  return crc;
}

constexpr long nanoseconds_per_millisecond = 1'000'000;
/// A smaller file is read about as fast as its time is.
constexpr Index least_marked_bytes = 64 << 10;

/// The digits that a file's time gets. They are never 0, which coarse file systems give every file.
long time_mark(const Json& crc) { return 1 + crc.get<long>() % (nanoseconds_per_millisecond - 1); }

bool is_as_written(const Json& stamp, const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return stamp.is_null();
  if (!stamp.is_object() || stamp.value("bytes", Json()) != status.st_size) return false;
  const Json crc = stamp.value("crc32", Json());
  const bool is_marked = status.st_size >= least_marked_bytes && crc.is_number() &&
                         status.st_mtim.tv_nsec % nanoseconds_per_millisecond == time_mark(crc);
  return is_marked || crc == checksum_of_file(path);
}

}  // namespace

Json stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  return {{"bytes", status.st_size},
          {"modified", fmt::format("{}.{:09}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec)}};
}

SourceStamps::SourceStamps(const fs::path& path)
    : folder(path.parent_path()), input(stamp_of(path)) {}

void SourceStamps::add_companion(const fs::path& path) {
  // A path that does not start with the folder is compared with it past all links, because the
  // system takes ".." from where a folder really is.
  const bool starts_with_folder = path.is_absolute() == folder.is_absolute() &&
                                  std::ranges::mismatch(folder, path).in1 == folder.end();
  const fs::path name = starts_with_folder
                            ? path.lexically_proximate(folder)
                            : fs::absolute(path).lexically_proximate(resolved_path(folder / "."));
  Json& stamp = companions[printable(name.native())] = stamp_of(path);
  if (has_changed_since(path, time)) stamp = "changed during the run";
}

std::vector<fs::path> companions_in(const Json& record, const fs::path& input) {
  const Json companions = record.value("companions", Json::object());
  std::vector<fs::path> paths;
  for (const auto& [key, stamp] : companions.items())
    paths.push_back(input.parent_path() / path_from_key(key));
  return paths;
}

bool has_same_source(const Json& record, const fs::path& input) {
  if (record.value("source", Json()) != stamp_of(input)) return false;
  const Json companions = record.value("companions", Json::object());
  for (const auto& [key, stamp] : companions.items()) {
    if (stamp != stamp_of(input.parent_path() / path_from_key(key))) return false;
  }
  return true;
}

Json stamp_written(const fs::path& output, std::chrono::system_clock::time_point start) {
  std::set<fs::path> names = side_files_of(output);
  names.insert(output.filename());
  Json stamps = Json::object();
  for (const fs::path& name : names) {
    const fs::path path = output.parent_path() / name;
    Json& stamp = stamps[printable(name.native())];
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) continue;
    const Json crc = checksum_of_file(path);
    stamp = {{"bytes", status.st_size}, {"crc32", crc}};
    // A side file that was there before may be the user's own, which is left as it is.
    if (status.st_size < least_marked_bytes || crc.is_null() ||
        (name != output.filename() && !has_changed_since(path, start)))
      continue;
    timespec times[] = {{.tv_nsec = UTIME_OMIT}, status.st_mtim};
    times[1].tv_nsec += time_mark(crc) - times[1].tv_nsec % nanoseconds_per_millisecond;
    utimensat(AT_FDCWD, path.c_str(), times, 0);  // If this fails, a restart reads the file.
  }
  return stamps;
}

bool has_same_output(const Json& record, const fs::path& output) {
  const fs::path folder = output.parent_path();
  if (const auto written = record.find("written"); written != record.end()) {
    for (const auto& [key, stamp] : written->items()) {
      if (!is_as_written(stamp, folder / path_from_key(key))) return false;
    }
    return true;
  }
  // The first release recorded no more than the output's size.
  const Json stamp = stamp_of(output);
  if (stamp.is_null() || record.value("output_bytes", stamp["bytes"]) != stamp["bytes"])
    return false;
  return std::ranges::none_of(side_files_of(output), [&](const fs::path& name) {
    return stamp_of(folder / name).is_null();
  });
}

}  // namespace trilume
