#include <bit>

#include <fmt/format.h>

#include "trilume/mesh/measure.h"

#include "io/ply/ply_forms.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Pcd : public PlyFormsTest {
 protected:
  Pcd() { file_name = "scan.pcd"; }
};

/// Packs bytes as LZF's literal runs, but each run of 9 zeros as one zero and a reference to it.
std::string as_lzf(std::string_view bytes) {
  std::string packed;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    packed += {'\0', bytes[i]};
    if (!bytes.substr(i).starts_with(std::string(9, '\0'))) continue;
    packed += {static_cast<char>(6 << 5), '\0'};
    i += 8;
  }
  return bytes_of(static_cast<std::uint32_t>(packed.size()),
                  static_cast<std::uint32_t>(bytes.size())) +
         packed;
}

TEST_P(Pcd, EveryEncodingOfAnOrganisedCloud) {
  const std::string header =
      "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z _ rgb normal_x normal_y normal_z h t\n"
      "SIZE 8 4 2 1 4 4 4 4 1 8\nTYPE F F I U F F F F I U\nCOUNT 1 1 1 3 1 1 1 1 2 1\n"
      "WIDTH 1\nHEIGHT 3\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 3\nDATA ";
  using Short = std::int16_t;
  // The second colour is a signalling NaN when it is taken for a float.
  const std::vector<std::vector<std::string>> fields{
      {bytes_of(5412340.01), bytes_of(double{NAN}), bytes_of(5412340.02)},
      {bytes_of(2.0f), bytes_of(NAN), bytes_of(2.0f)},
      {bytes_of(Short{-3}), bytes_of(Short{0}), bytes_of(Short{-3})},
      {"abc", "abc", "abc"},
      {bytes_of(0x00FF3300U), bytes_of(0U), bytes_of(0xFF9900FFU)},
      {bytes_of(0.0f), bytes_of(0.0f), bytes_of(0.0f)},
      {bytes_of(0.0f), bytes_of(0.0f), bytes_of(1.0f)},
      {bytes_of(1.0f), bytes_of(0.0f), bytes_of(0.0f)},
      {"\1\2", "\3\4", "\5\xFA"},
      {bytes_of(std::uint64_t{1700000000123456789}), bytes_of(std::uint64_t{0}),
       bytes_of(UINT64_MAX)}};
  std::string rows;
  std::string columns;
  for (int row = 0; row < 3; ++row) {
    for (const auto& field : fields) rows += field[row];
  }
  for (const auto& field : fields)
    columns += field[0] == "abc" ? "" : field[0] + field[1] + field[2];
  for (const std::string& data :
       {fmt::format("ascii\n5412340.01 2 -3 0 0 0 {:.8g} 0 0 1 1 2 1700000000123456789\n"
                    "nan nan 0 0 0 0 0 0 0 0 3 4 0\n5412340.02 2 -3 0 0 0 {} 0 1 0 5 -6 {}\n",
                    std::bit_cast<float>(0x00FF3300U), 0xFF9900FFU, UINT64_MAX),
        "binary\n" + rows + std::string(3000, '\0'), "binary_compressed\n" + as_lzf(columns)}) {
    SCOPED_TRACE(data.substr(0, 8));
    const Mesh mesh = read(header + data);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("1 of the 3 points"), HasSubstr("origin")));
    save_mesh(context(), mesh, folder.path() / "out.csv");
    EXPECT_EQ(read_whole_file(folder.path() / "out.csv"),
              "x,y,z,nx,ny,nz,red,green,blue,h_0,h_1,t\n"
              "5412340.01,2,-3,0,0,1,1,0.2,0,1,2,1700000000123456789\n"
              "5412340.02,2,-3,0,1,0,0.6,0,1,5,-6,18446744073709551615\n");
  }
}

TEST_P(Pcd, OldAndSparseHeaders) {
  for (const char* header :
       {"# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\n"
        "HEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 2\nDATA ascii\n",
        "# .PCD v.5\r\nCOLUMNS x y z\r\nPOINTS 2\r\nDATA ascii\r\n",
        "fields x y z # metres\nwidth 1\nheight 2\nviewpoint 1 2 3 1 0 0 0\ndata ASCII\n"}) {
    EXPECT_THAT(download(read(header + std::string("1 2 3\n4 5 6")).positions),
                ElementsAre(Vec3f{1, 2, 3}, Vec3f{4, 5, 6}));
    EXPECT_THAT(warnings(), IsEmpty());
  }
  load_mesh(context(), folder.path() / file_name, {.precision = MeshPrecision::exact});
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr(":4: the sensor's VIEWPOINT")));
}

TEST_P(Pcd, ErrorsNameThePlace) {
  const std::string start = "FIELDS x y z\nPOINTS ";
  const std::string packed = start + "1\nDATA binary_compressed\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {start + "900000000\nDATA binary\n", "1: the header declares 900000000 rows"},
           {start + "300000000\nDATA binary_compressed\n" + bytes_of(1U, 3600000000U) + "x",
            " byte 53: the compressed data is damaged"},
           {start + "1\nCOUNT 1 1 4000000000\nDATA ascii\n", "3: the limit is 4096"},
           {start + "-1\nDATA ascii\n", "2: '-1' is not a count"},
           {start + "1\nSIZE 4 4\nDATA ascii\n", "3: the line has 2 values, but there are 3"},
           {start + "1\nSIZE 4 4 2\nTYPE F F F\nDATA ascii\n", "4: 'F' of 2 bytes is not"},
           {start + "1\nDATA zip\n", "3: 'zip' is not ascii"},
           {start + "1\n", "2: the header has no DATA"},
           {"FIELDS x y\nPOINTS 1\nDATA ascii\n1 2\n", "1: the file needs the fields x, y and z"},
           {packed + bytes_of(9U, 12U), " byte 45: the file ends within"},
           {packed + as_lzf("12345678"), " byte 45: the compressed data holds 8 bytes"}}) {
    expect_error(text, message);
  }
  EXPECT_LT(context().memory_usage().peak_bytes, 1U << 20);
  expect_error(packed + bytes_of(2U, 12U) + "\x20\x05", " byte 45: the compressed data is damaged");
  expect_error(start + "2\nDATA ascii\n1 2 3\n4 x 6\n", "5: 'x' is not a number");
}

TRILUME_ON_EACH_DEVICE(Pcd);

class Pts : public PlyFormsTest {
 protected:
  Pts() { file_name = "scan.pts"; }
};

TEST_P(Pts, TheFormsOfScannersWithSeveralScans) {
  struct Form {
    std::string first, second;
    bool has_intensity, has_colors, has_normals;
  };
  for (const Form& form :
       std::vector<Form>{{"", "", false, false, false},
                         {" -1435", " 20", true, false, false},
                         {" 255 51 0", " 0 0 1", false, true, false},
                         {" 0 0.6 0.8", " 0 0 0", false, false, true},
                         {" -1435 255 51 0", " 20 0 0 1", true, true, false},
                         {" 255 51 0 -1435", " 0 0 1 20", true, true, false},
                         {" -1435 65535 13107 0", " 20 0 0 1", true, true, false},
                         {" -1435 0 0.6 0.8", " 20 1 0 0", true, false, true},
                         {" 0 0.6 0.8 1 0.2 0", " 1 0 0 0 0 0", false, true, true},
                         {" -1435 255 51 0 0 0.6 0.8", " 20 0 0 1 1 0 0", true, true, true}}) {
    SCOPED_TRACE(form.first);
    const Mesh mesh = read(fmt::format("2\r\n1 2 3{0}\r\n4 5 6{1}\r\n0\r\n1 \r\n7 8 9{1}\r\n",
                                       form.first, form.second));
    EXPECT_THAT(download(mesh.positions),
                ElementsAre(Vec3f{1, 2, 3}, Vec3f{4, 5, 6}, Vec3f{7, 8, 9}));
    ASSERT_EQ(mesh.attributes.size(), form.has_intensity ? 1U : 0U);
    for (const Attribute& attribute : mesh.attributes) {
      EXPECT_EQ(attribute.name, "intensity");
      EXPECT_THAT(values_of<double>(attribute), ElementsAre(-1435, 20, 20));
    }
    EXPECT_EQ(!mesh.colors.empty() && download(mesh.colors)[0] == (Vec3f{1, 0.2f, 0}),
              form.has_colors);
    EXPECT_EQ(!mesh.normals.empty() && download(mesh.normals)[0] == (Vec3f{0, 0.6f, 0.8f}),
              form.has_normals);
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_P(Pts, DoubtsAreWarnings) {
  read("1\n1 2 3\n5\n4 5 6\n");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("add up to 6, but the file has 2")));
  EXPECT_TRUE(read("1\n1 2 3 4 -5 6.5 7\n").colors.empty());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("no header names the 7 columns")));
  expect_error("1 2 3\n7\n4 5 6\n", "2: the row has too few");
  file_name = "scan.xyz";
  EXPECT_TRUE(read("1.5 2 3 117 73 49\n").colors.empty());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("if the rest are red, green, blue, add a header")));
}

TEST_P(Pts, RowsOfNaNAreUnmeasured) {
  for (const char* text : {"nan nan nan\n5412340.01 2 3\nNaN NaN NaN\n5412340.02 2 3\n",
                           "x,y,z\nnan,nan,nan\n5412340.01,2,3\n-inf,inf,inf\n5412340.02,2,3\n"}) {
    EXPECT_THAT(download(read(text).exact.positions),
                ElementsAre(Vec3d{5412340.01, 2, 3}, Vec3d{5412340.02, 2, 3}));
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("2 of the 4 points"), HasSubstr("origin")));
  }
  expect_error("1 2 3\nnan nan nan\n1 nan 3\n", "3: 'nan' is not a finite");
}

TRILUME_ON_EACH_DEVICE(Pts);

}  // namespace
}  // namespace trilume
