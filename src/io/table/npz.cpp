// The records are those of PKWARE's ZIP specification (APPNOTE.TXT, section 4.3).

#include "io/table/npz.h"

#include <algorithm>
#include <stdexcept>

namespace trilume {
namespace {

/// Little-endian fields, one after another.
class Record {
 public:
  Record& u16(std::uint64_t value) { return put(value, 2); }
  Record& u32(std::uint64_t value) { return put(value, 4); }
  Record& u64(std::uint64_t value) { return put(value, 8); }
  Record& text(std::string_view text) {
    bytes_ += text;
    return *this;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  Record& put(std::uint64_t value, int size) {
    for (int i = 0; i < size; ++i) bytes_ += static_cast<char>(value >> (8 * i));
    return *this;
  }

  std::string bytes_;
};

struct Entry {
  std::string name;
  std::uint32_t checksum = 0;
  std::uint64_t size = 0;
  const std::vector<std::string>* parts = nullptr;
  std::uint64_t packed_size = 0;
};

/// With ZIP64, sizes and offsets are in records of their own, and their usual fields are all ones.
class ZipWriter {
 public:
  ZipWriter(OutputFile& file, bool zip64) : file_(file), zip64_(zip64) {}

  void add(const Entry& entry) {
    Record sizes;
    Record place;
    if (zip64_) {
      sizes.u16(1).u16(16).u64(entry.size).u64(entry.packed_size);
      place.u16(1).u16(24).u64(entry.size).u64(entry.packed_size).u64(offset_);
    }
    constexpr int deflate = 8;
    constexpr int first_of_january_1980 = 0x21;
    Record shared;
    shared.u16(version()).u16(0).u16(deflate).u16(0).u16(first_of_january_1980);
    shared.u32(entry.checksum).u32(narrow(entry.packed_size)).u32(narrow(entry.size));
    shared.u16(entry.name.size());

    directory_.text("PK\1\2").u16(version()).text(shared.bytes()).u16(place.bytes().size());
    directory_.u16(0).u16(0).u16(0).u32(0);  // comment, disk and attributes
    directory_.u32(narrow(offset_)).text(entry.name).text(place.bytes());
    ++count_;

    Record header;
    header.text("PK\3\4").text(shared.bytes()).u16(sizes.bytes().size());
    write(header.text(entry.name).text(sizes.bytes()).bytes());
    for (const std::string& part : *entry.parts) write(part);
  }

  void finish() {
    const std::uint64_t start = offset_;
    write(directory_.bytes());
    const std::uint64_t size = offset_ - start;
    Record end;
    if (zip64_) {
      end.text("PK\6\6").u64(44).u16(version()).u16(version()).u32(0).u32(0);
      end.u64(count_).u64(count_).u64(size).u64(start);
      end.text("PK\6\7").u32(0).u64(offset_).u32(1);
    }
    end.text("PK\5\6").u16(0).u16(0).u16(narrow(count_)).u16(narrow(count_));
    write(end.u32(narrow(size)).u32(narrow(start)).u16(0).bytes());
  }

 private:
  int version() const { return zip64_ ? 45 : 20; }
  std::uint64_t narrow(std::uint64_t value) const { return zip64_ ? UINT64_MAX : value; }
  void write(std::string_view bytes) {
    file_.write(bytes);
    offset_ += bytes.size();
  }

  OutputFile& file_;
  bool zip64_;
  Record directory_;
  std::uint64_t count_ = 0;
  std::uint64_t offset_ = 0;
};

}  // namespace

void NpzArchive::add_member(const std::string& name, const std::string& type,
                            std::size_t number_bytes, const std::vector<Index>& shape) {
  const std::string header = npy_header(type, shape);
  std::uint64_t bytes = number_bytes;
  for (const Index side : shape) bytes *= side;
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
  std::vector<Entry> entries;
  std::uint64_t total = 0;
  for (Member& member : members_) {
    DeflateStream& stream = member.stream;
    if (stream.size() != member.full_size)
      throw std::logic_error("the values of " + member.name + " do not fill its shape");
    Entry entry{member.name + ".npy", stream.checksum(), stream.size(), &stream.finish()};
    for (const std::string& part : *entry.parts) entry.packed_size += part.size();
    total += std::max(entry.size, entry.packed_size);
    entries.push_back(std::move(entry));
  }
  // Some readers take the 32-bit fields as signed, and this leaves ample room for the headers.
  ZipWriter zip(file, total > INT32_MAX || entries.size() >= UINT16_MAX);
  for (const Entry& entry : entries) zip.add(entry);
  zip.finish();
}

}  // namespace trilume
