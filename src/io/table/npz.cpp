#include "io/table/npz.h"

#include <algorithm>
#include <stdexcept>

#include "io/file/zip_file.h"

namespace trilume {

void NpzArchive::add_member(const std::string& name, const std::string& type,
                            std::size_t number_bytes, const std::vector<Index>& shape) {
  const std::string header = npy_header(type, shape);
  const std::uint64_t bytes = number_bytes * element_count(shape);
  members_.push_back({name, header.size() + bytes, DeflateStream(header)});
}

void NpzArchive::append_bytes(Context& context, const std::string& name,
                              View<const std::byte> bytes) {
  const auto member = std::ranges::find(members_, name, &Member::name);
  if (member == members_.end()) throw std::logic_error("the archive has no array " + name);
  copy(context, bytes, member->waiting.emplace_back(*host_, bytes.size()).view());
}

void NpzArchive::add_text(const std::string& name, std::string_view text) {
  const std::u32string wide(text.begin(), text.end());
  add_member(name, "<U" + std::to_string(wide.size()), wide.size() * sizeof(char32_t), {});
  append(*host_, name, host_view(wide));
}

void NpzArchive::add(const std::string& name, const Matrix4& matrix) {
  add<double>(*host_, name, {4, 4}, host_view(matrix.rows));
}

std::size_t NpzArchive::waiting_bytes() const {
  std::size_t bytes = 0;
  for (const Member& member : members_) {
    for (const Buffer<std::byte>& piece : member.waiting) bytes += piece.size_bytes();
  }
  return bytes;
}

void NpzArchive::compress() {
  for (Member& member : members_) {
    for (Buffer<std::byte>& piece : member.waiting) {
      member.stream.append(*host_,
                           {reinterpret_cast<const char*>(piece.data()), piece.size_bytes()});
      piece = {};
    }
    member.waiting.clear();
  }
}

void NpzArchive::write(OutputFile& file) {
  compress();
  std::vector<ZipMember> files;
  for (Member& member : members_) {
    if (member.stream.size() != member.full_size)
      throw std::logic_error("the values of " + member.name + " do not fill its shape");
    member.stream.finish();
    files.push_back({member.name + ".npy", member.stream});
  }
  write_zip(files, file);
}

}  // namespace trilume
