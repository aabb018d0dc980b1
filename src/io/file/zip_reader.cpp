#include "io/file/zip_reader.h"

#include <algorithm>

#include <fmt/format.h>
#include <zip.h>

#include "core/text.h"
#include "io/file/zip_file.h"

namespace trilume {
namespace {

std::string member_key(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, '\\', '/');
  return std::filesystem::path(key).lexically_normal().relative_path();
}

}  // namespace

ZipReader::ZipReader(const Context& context, const InputFile& file)
    : name_(file.name()), room_(context), archive_(nullptr, zip_discard) {
  room_.add(file.size());
  bytes_ = file.read_up_to(0, file.size());
  const auto lock = lock_libzip();
  zip_source_t* source = zip_source_buffer_create(bytes_.data(), bytes_.size(), 0, nullptr);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (!archive_) {
    zip_source_free(source);
    throw ParseError(name_, 0, "this should be a ZIP archive, but it is damaged or cut short");
  }
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    if (const char* name = zip_get_name(archive_.get(), i, 0))
      members_.emplace(member_key(name), i);
  }
}

std::vector<std::string_view> ZipReader::names() const { return names_in(members_); }

bool ZipReader::contains(std::string_view name) const {
  return members_.contains(member_key(name));
}

std::string ZipReader::read(std::string_view name) {
  const auto found = members_.find(member_key(name));
  if (found == members_.end())
    throw ParseError(name_, 0, fmt::format("the archive has no {}", excerpt(name)));
  const auto refuse = [&](const char* cause) {
    throw ParseError(name_, 0, fmt::format("cannot unpack {}: {}", excerpt(name), cause));
  };
  auto lock = lock_libzip();
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(
      zip_fopen_index(archive_.get(), found->second, 0), zip_fclose);
  lock.unlock();
  if (!member) refuse(zip_strerror(archive_.get()));
  // The size that the archive states is not believed.
  std::string bytes;
  std::string block(1 << 16, '\0');
  while (const zip_int64_t count = zip_fread(member.get(), block.data(), block.size())) {
    if (count < 0) refuse(zip_file_strerror(member.get()));
    room_.add(2 * count);
    bytes.append(block, 0, count);
  }
  return bytes;
}

}  // namespace trilume
