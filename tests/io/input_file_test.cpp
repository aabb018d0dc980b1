#include "io/file/input_file.h"

#include <gmock/gmock.h>

#include "trilume/core/error.h"

#include "support/scratch_folder.h"

namespace trilume {
namespace {

std::string text_in(std::string_view bytes) {
  const ScratchFolder folder;
  const InputFile file = open_text(folder.write("a.txt", bytes));
  return file.read_up_to(0, file.size());
}

std::string little_endian(std::u16string_view text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

TEST(TextFile, LosesItsByteOrderMarkAndNothingElse) {
  EXPECT_EQ(text_in("\xEF\xBB\xBFx\xFF"), "x\xFF");
  EXPECT_EQ(text_in("\xEF\xBB"), "\xEF\xBB");
  EXPECT_EQ(text_in("\xFF\xFE"), "");
  EXPECT_EQ(text_in(little_endian(u"\uFEFF\uFEFFx")), "x");
  EXPECT_EQ(as_text(InputFile("a", "\xEF\xBB\xBFxyz")).read_up_to(1, 9), "yz");
}

TEST(TextFile, Utf16KeepsItsByteOrderAndSurrogatePairsAcrossBlocks) {
  std::u16string wide = u"\uFEFF";
  std::string narrow;
  for (int i = 0; i < 300'000; ++i) {
    wide += u"\U0001F600";
    narrow += "\U0001F600";
  }
  std::string bytes = little_endian(wide);
  EXPECT_TRUE(text_in(bytes) == narrow);
  for (std::size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  EXPECT_TRUE(text_in(bytes) == narrow);
}

TEST(TextFile, ReplacesALoneSurrogateAndRefusesHalfAUnit) {
  EXPECT_EQ(text_in(little_endian(u"\uFEFFx\xDC00y\xD800z\xD800")), "x\uFFFDy\uFFFDz\uFFFD");
  EXPECT_THAT([] { text_in("\xFF\xFEx"); },
              testing::ThrowsMessage<ParseError>(testing::HasSubstr("ends within a character")));
}

}  // namespace
}  // namespace trilume
