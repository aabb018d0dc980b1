#pragma once

#include "trilume/io/image_file.h"

#include "support/bytes.h"
#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint16_t>;
using Reals = std::vector<float>;

template <class T>
std::string packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}
inline std::string raw(const Bytes& values) { return packed(values); }

class PictureTest : public DeviceTest {
 protected:
  /// Returns the values in the file's own type, which must be `T`, and notes their shape.
  template <class T = std::uint8_t>
  std::vector<T> read(const std::string& bytes) {
    const auto image = std::get<Image<T>>(decode_any_image(context(), bytes, "a"));
    shape = {image.width(), image.height(), image.channels()};
    has_alpha = image.has_alpha();
    return download(image.values());
  }

  auto reading(const std::string& bytes) {
    return [this, bytes] { decode_any_image(context(), bytes, "a"); };
  }

  /// The file must be refused if it lacks more than its last `spare` bytes.
  void expect_every_cut_refused(const std::string& bytes, std::size_t spare = 0) {
    for (std::size_t size = 0; size < bytes.size() - spare; ++size)
      EXPECT_THROW(reading(bytes.substr(0, size))(), ParseError) << size;
  }

  template <class T>
  std::string saved(const std::vector<T>& values, int width, int channels, const std::string& name,
                    bool with_alpha = false) {
    const Buffer<T> there = upload(values);
    ImageView view(there.data(), width, static_cast<int>(values.size()) / width / channels,
                   channels, GetParam());
    view.has_alpha = with_alpha;
    save_image(context(), view, folder.path() / name);
    return read_whole_file(folder.path() / name);
  }

  ScratchFolder folder;
  std::vector<int> shape;
  bool has_alpha = false;
};

}  // namespace trilume
