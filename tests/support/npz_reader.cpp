#include "support/npz_reader.h"

#include <stdexcept>

#include <zlib.h>

#include "support/scratch_folder.h"

namespace trilume {
namespace {

void check(bool is_right, const std::string& what) {
  if (!is_right) throw std::runtime_error("bad NPZ: " + what);
}

std::uint64_t field(const std::string& file, std::size_t offset, int size) {
  std::uint64_t value = 0;
  for (int i = size; i-- > 0;) value = value << 8 | static_cast<unsigned char>(file.at(offset + i));
  return value;
}

std::string inflated(std::string packed, std::uint64_t size, std::uint64_t checksum,
                     std::size_t most_bytes) {
  z_stream stream{};
  inflateInit2(&stream, -MAX_WBITS);
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = packed.size();
  std::string kept;
  std::vector<Bytef> window(1 << 20);
  uLong found = 0;
  int status = Z_OK;
  while (status == Z_OK) {
    stream.next_out = window.data();
    stream.avail_out = window.size();
    status = inflate(&stream, Z_NO_FLUSH);
    const std::size_t count = window.size() - stream.avail_out;
    found = crc32(found, window.data(), count);
    if (kept.size() < most_bytes) kept.append(reinterpret_cast<char*>(window.data()), count);
  }
  inflateEnd(&stream);
  check(status == Z_STREAM_END && stream.avail_in == 0, "the stream");
  check(stream.total_out == size && found == checksum, "the size or checksum");
  return kept;
}

}  // namespace

SavedArray parse_npy(const std::string& file) {
  check(file.starts_with("\x93NUMPY\x01"), "an array's header");
  const std::size_t shape = file.find("'shape': ") + 9;
  return {file.substr(file.find("'descr': '") + 10, 3) + ' ' +
              file.substr(shape, file.find(')', shape) + 1 - shape),
          file.substr(10 + field(file, 8, 2))};
}

std::map<std::string, SavedArray> read_npz(const std::filesystem::path& path,
                                           std::size_t most_bytes) {
  const std::string file = read_whole_file(path);
  const std::size_t end = file.size() - 22;
  check(file.compare(end, 4, "PK\5\6") == 0, "the end record");
  std::uint64_t count = field(file, end + 10, 2);
  std::uint64_t at = field(file, end + 16, 4);
  if (at == UINT32_MAX) {
    const std::uint64_t end64 = field(file, end - 12, 8);
    check(file.compare(end64, 4, "PK\6\6") == 0, "the ZIP64 end record");
    count = field(file, end64 + 32, 8);
    at = field(file, end64 + 48, 8);
  }
  std::map<std::string, SavedArray> arrays;
  for (; count > 0; --count) {
    check(file.compare(at, 4, "PK\1\2") == 0 && field(file, at + 10, 2) == 8, "the directory");
    const std::string name = file.substr(at + 46, field(file, at + 28, 2));
    std::size_t extra = at + 46 + name.size() + 4;
    const auto wide = [&](std::size_t offset) {
      const std::uint64_t value = field(file, at + offset, 4);
      if (value != UINT32_MAX) return value;
      extra += 8;
      return field(file, extra - 8, 8);
    };
    const std::uint64_t size = wide(24);
    const std::uint64_t packed = wide(20);
    const std::uint64_t local = wide(42);
    check(file.compare(local, 4, "PK\3\4") == 0 && file.substr(local + 30, name.size()) == name &&
              name.ends_with(".npy"),
          "a local header");
    const std::size_t data = local + 30 + name.size() + field(file, local + 28, 2);
    arrays[name.substr(0, name.size() - 4)] =
        parse_npy(inflated(file.substr(data, packed), size, field(file, at + 16, 4), most_bytes));
    at += 46 + name.size() + field(file, at + 30, 2);
  }
  return arrays;
}

}  // namespace trilume
