#include <fmt/format.h>

#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;

std::string model_part(const std::string& resources, const std::string& build,
                       const std::string& attributes = "") {
  return fmt::format("<model {}>\n<resources>{}</resources>\n<build>{}</build></model>", attributes,
                     resources, build);
}

/// The object 1, which has the corners of a unit square.
std::string square_object(const std::string& triangles, const std::string& attributes = "") {
  return fmt::format(
      R"(<object id="1" name="square" {}><mesh><vertices><vertex x="0" y="0" z="0"/>)"
      R"(<vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/><vertex x="1" y="1" z="0"/>)"
      "</vertices><triangles>{}</triangles></mesh></object>",
      attributes, triangles);
}

const std::string plain_square = square_object(R"(<triangle v1="0" v2="1" v3="2"/>)");
const std::string first_item = R"(<item objectid="1"/>)";

class ThreeMfFiles : public OtherFormatTest {
 protected:
  Model package_of(const std::string& root, const std::string& other = " ") {
    return model_of(zip_of(
        {{"_rels/.rels",
          R"(<Relationships><Relationship Target="/3D/Main.model" Type="a/3dmodel"/></Relationships>)"},
         {"3D/main.model", root},
         {"3D/other", other}}));
  }
};
TRILUME_ON_EACH_DEVICE(ThreeMfFiles);

TEST_P(ThreeMfFiles, ComponentsInOtherPartsAreInstances) {
  const Model model = package_of(
      model_part(R"(<object id="1"><components><component p:path="/3D/other" objectid="1" )"
                 R"(transform="0 1 0 -1 0 0 0 0 1 0 0 5"/></components></object>)",
                 first_item + R"(<item objectid="1" transform="2 0 0 0 2 0 0 0 2 10 0 0"/>)",
                 R"(unit="inch" xmlns:p="a/production/1" requiredextensions="p")"),
      model_part(plain_square, ""));
  EXPECT_EQ(model.meshes.size(), 1);
  EXPECT_EQ(model.meters_per_unit, 0.0254);
  EXPECT_EQ(model.up, (Vec3d{0, 0, 1}));
  expect_positions(model, {{0, 0, 5},
                           {0, 1, 5},
                           {-1, 0, 5},
                           {-1, 1, 5},
                           {10, 0, 10},
                           {10, 2, 10},
                           {8, 0, 10},
                           {8, 2, 10}});
}

TEST_P(ThreeMfFiles, MaterialsColoursAndTexturesAreRead) {
  const auto with_second_triangle = [&](const std::string& properties) {
    return package_of(
        model_part(
            R"(<basematerials id="2"><base name="red" displaycolor="#FF000033"/></basematerials>)"
            R"(<m:colorgroup id="3"><m:color color="#00FF00"/><m:color color="#0000FF"/></m:colorgroup>)"
            R"(<m:texture2d id="4" path="/3D/other" tilestyleu="mirror"/>)"
            R"(<m:texture2dgroup id="5" texid="4"><m:tex2coord u="0.5" v="1"/></m:texture2dgroup>)" +
                square_object(R"(<triangle v1="0" v2="1" v3="2"/><triangle v1="1" v2="3" v3="2" )" +
                                  properties + "/>",
                              R"(pid="2" pindex="0")"),
            first_item),
        "picture");
  };
  Model model = with_second_triangle(R"(pid="3" p1="1")");
  EXPECT_EQ(model.materials[0].name, "red");
  EXPECT_EQ(model.materials[0].opacity, 0.2f);
  EXPECT_THAT(download(model.meshes[0].mesh->face_colors),
              ElementsAre(Vec4f{1, 0, 0, 0.2f}, Vec4f{0, 0, 1, 1}));

  model = with_second_triangle(R"(pid="3" p1="1" p2="0" p3="0")");
  const std::vector<Vec3f> colors = download(model.meshes[0].mesh->colors);
  const std::vector<Vec3i> triangles = download(model.meshes[0].mesh->triangles);
  EXPECT_EQ(colors[triangles[0].y], (Vec3f{1, 0, 0}));
  EXPECT_EQ(colors[triangles[1].x], (Vec3f{0, 0, 1}));
  EXPECT_EQ(colors[triangles[1].y], (Vec3f{0, 1, 0}));

  model = with_second_triangle(R"(pid="5" p1="0")");
  EXPECT_EQ(*model.materials[1].embedded_texture, "picture");
  EXPECT_EQ(model.materials[1].texture_mapping.wrap_u, TextureWrap::mirror);
  EXPECT_THAT(download(model.meshes[0].mesh->uvs), ElementsAre(Vec2f{0.5f, 1}));
}

TEST_P(ThreeMfFiles, AFaultyColourCostsNoGeometry) {
  const Model model = package_of(
      model_part(square_object(R"(<triangle v1="0" v2="1" v3="2" pid="9" p1="0"/>)"), first_item));
  EXPECT_EQ(area_of(*model.meshes.at(0).mesh), 0.5);
  EXPECT_THAT(warnings(), ElementsAre(testing::HasSubstr("no resource with the id '9'")));
}

TEST_P(ThreeMfFiles, ASlicersModifiersAreSkipped) {
  const std::string root = "3D/3dmodel.model";
  const Model prusa = model_of(zip_of(
      {{"_rels/.rels", "<a/>"},
       {root, model_part(square_object(
                             R"(<triangle v1="0" v2="1" v3="2"/><triangle v1="1" v2="3" v3="2"/>)"),
                         first_item)},
       {"Metadata/Slic3r_PE_model.config",
        R"(<config><object id="1"><volume firstid="0" lastid="0">)"
        R"(<metadata key="volume_type" value="ParameterModifier"/></volume>)"
        R"(<volume firstid="1" lastid="1"/></object></config>)"}}));
  expect_positions(prusa, {{1, 0, 0}, {0, 1, 0}, {1, 1, 0}});
  EXPECT_THAT(download(prusa.meshes[0].mesh->triangles), ElementsAre(Vec3i{0, 2, 1}));

  const Model bambu = model_of(zip_of(
      {{"_rels/.rels", "<a/>"},
       {root,
        model_part(plain_square + R"(<object id="2"><components><component objectid="1"/>)"
                                  R"(<component objectid="1" transform="1 0 0 0 1 0 0 0 1 0 0 5"/>)"
                                  "</components></object>",
                   R"(<item objectid="2"/>)")},
       {"Metadata/model_settings.config",
        R"(<config><object id="2"><part id="1" subtype="support_blocker"/>)"
        R"(<part id="1" subtype="normal_part"/></object></config>)"}}));
  expect_positions(bambu, {{0, 0, 5}, {1, 0, 5}, {0, 1, 5}, {1, 1, 5}});
  EXPECT_THAT(warnings(), ElementsAre(testing::HasSubstr("modifiers and negative volumes")));
}

TEST_P(ThreeMfFiles, FaultsHaveAPlaceAndACause) {
  std::string doubling = plain_square;
  for (int id = 2; id < 40; ++id) {
    doubling += fmt::format(R"(<object id="{0}"><components><component objectid="{1}"/>)"
                            R"(<component objectid="{1}"/></components></object>)",
                            id, id - 1);
  }
  const std::vector<std::pair<std::string, std::string>> cases{
      {model_part(square_object(R"(<triangle v1="0" v2="1" v3="4"/>)"), first_item),
       "Main.model:2: the index v3 is 4"},
      {model_part("", first_item), "Main.model:3: there is no resource with the id '1'"},
      {model_part(R"(<object id="1"><components><component objectid="1"/></components></object>)",
                  first_item),
       "components contain themselves"},
      {model_part(doubling, R"(<item objectid="39"/>)"), "more than 4194304 instances"},
      {model_part(plain_square, first_item, R"(xmlns:b="a/beamlattice/1" requiredextensions="b")"),
       "needs the extension a/beamlattice/1"},
      {"<model>\n<resources>", "Main.model:2: the XML is damaged"}};
  for (const auto& given : cases)
    EXPECT_THAT([&] { package_of(given.first); }, throws<ParseError>(given.second));
}

}  // namespace
}  // namespace trilume
