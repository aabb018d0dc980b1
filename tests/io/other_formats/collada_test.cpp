#include <fmt/format.h>

#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;

/// Each letter of `names` is a number of a row, but M is a matrix.
std::string dae_source(const std::string& id, const std::string& numbers,
                       const std::string& names) {
  std::string parameters;
  for (const char name : names)
    parameters +=
        fmt::format(R"(<param name="{}" type="{}"/>)", name, name == 'M' ? "float4x4" : "float");
  const Index count = 1 + std::ranges::count(numbers, ' ');
  const Index stride = names == "M" ? 16 : std::ssize(names);
  return fmt::format(R"(<source id="{0}"><float_array id="{0}s" count="{1}">{2}</float_array>)"
                     R"(<technique_common><accessor source="#{0}s" count="{3}" stride="{4}">{5})"
                     "</accessor></technique_common></source>",
                     id, count, numbers, count / stride, stride, parameters);
}

std::string dae_names(const std::string& id, const std::string& name) {
  return fmt::format(
      R"(<source id="{0}"><Name_array id="{0}s" count="1">{1}</Name_array>)"
      R"(<technique_common><accessor source="#{0}s" count="1"/></technique_common></source>)",
      id, name);
}

/// In `primitives`, {0} stands for the input of the vertices.
std::string dae_geometry(const std::string& id, const std::string& positions,
                         const std::string& primitives) {
  const std::string input =
      fmt::format(R"(<input semantic="VERTEX" source="#{}v" offset="0"/>)", id);
  return fmt::format(
      R"(<library_geometries><geometry id="{0}"><mesh>{1}<vertices id="{0}v">)"
      R"(<input semantic="POSITION" source="#{0}p"/></vertices>{2}</mesh></geometry>)"
      "</library_geometries>",
      id, dae_source(id + "p", positions, "XYZ"), fmt::format(fmt::runtime(primitives), input));
}

std::string dae_material(const std::string& id, const std::string& shader) {
  return fmt::format(
      R"(<library_effects><effect id="{0}e"><profile_COMMON><technique><phong>{1}</phong>)"
      "</technique></profile_COMMON></effect></library_effects><library_materials>"
      R"(<material id="{0}"><instance_effect url="#{0}e"/></material></library_materials>)",
      id, shader);
}

std::string dae_document(const std::string& libraries, const std::string& nodes) {
  return fmt::format(R"(<?xml version="1.0"?><COLLADA version="1.4.1">{}<library_visual_scenes>)"
                     R"(<visual_scene id="s">{}</visual_scene></library_visual_scenes></COLLADA>)",
                     libraries, nodes);
}

/// Places the geometry g, with materials for its symbols a and b.
std::string dae_node(const std::string& a = "", const std::string& b = "") {
  return fmt::format(
      R"(<node name="part"><instance_geometry url="#g"><bind_material><technique_common>)"
      R"(<instance_material symbol="a" target="#{}"/><instance_material symbol="b" target="#{}"/>)"
      "</technique_common></bind_material></instance_geometry></node>",
      a, b);
}

const std::string dae_triangle = dae_geometry(
    "g", "0 0 0 1 0 0 0 1 0", R"(<triangles count="1" material="a">{0}<p>0 1 2</p></triangles>)");

/// Ends a skin of the triangle, whose first position has no joint.
const std::string dae_weights =
    R"(<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>)"
    R"(<vertex_weights count="3"><input semantic="JOINT" source="#j" offset="0"/>)"
    R"(<input semantic="WEIGHT" source="#w" offset="1"/><vcount>0 1 1</vcount><v>0 0 0 0</v>)"
    "</vertex_weights></skin></controller></library_controllers>";

class ColladaFiles : public OtherFormatTest {};
TRILUME_ON_EACH_DEVICE(ColladaFiles);

TEST_P(ColladaFiles, UpAndUnitsAreRecordedAndNotApplied) {
  const Model model = model_of(dae_document(
      R"(<asset><unit meter="0.0254"/><up_axis>Z_UP</up_axis></asset><library_nodes><node id="a.b">)" +
          dae_node() + "</node></library_nodes>" + dae_triangle,
      R"(<node name="one"><instance_node url="#a.b"/></node>)"
      R"(<node><translate>0 0 2</translate><instance_node url="#a.b"/></node>)"));
  EXPECT_EQ(model.up, (Vec3d{0, 0, 1}));
  EXPECT_EQ(model.meters_per_unit, 0.0254);
  EXPECT_EQ(model.meshes.size(), 1);
  EXPECT_EQ(model.nodes[0].name, "one");
  EXPECT_THAT(model.materials, ElementsAre());
  expect_positions(model, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 2}, {1, 0, 2}, {0, 1, 2}});
}

TEST_P(ColladaFiles, PartsSharePositionsAndInstancesHaveTheirOwnMaterials) {
  const Model model = model_of(dae_document(
      dae_material("x", "") + dae_material("y", "") +
          dae_geometry("g", "0 0 0 1 0 0 0 1 0 3 3 0",
                       R"(<triangles count="7" material="a">{0}<p>0 1 2</p></triangles>)"
                       R"(<triangles count="1" material="b">{0}<p>1 3 2</p></triangles>)"
                       R"(<lines count="1">{0}<p>0 3</p><extra><technique/></extra></lines>)"),
      dae_node("x", "x") + dae_node("x", "y")));
  const Mesh mesh = flatten(context(), model);
  EXPECT_EQ(mesh.positions.size(), 8);
  EXPECT_EQ(mesh.segments.size(), 2);
  EXPECT_EQ(area_of(mesh), 6);
  EXPECT_EQ(mesh.materials[mesh.parts.back().material].name, "y");
  EXPECT_EQ(mesh.parts.back().first_triangle, 3);
}

TEST_P(ColladaFiles, PolygonsMayHaveHoles) {
  const Model model = model_of(dae_document(
      dae_geometry(
          "g", "0 0 0 5 0 0 5 3 0 0 3 0 1 1 0 2 1 0 2 2 0 1 2 0 3 1 0 4 1 0 4 2 0 3 2 0",
          R"(<polygons count="1">{0}<ph><p>0 1 2 3</p><h>4 5 6 7</h><h>11 10 9 8</h></ph></polygons>)"),
      dae_node()));
  EXPECT_EQ(area_of(*model.meshes[0].mesh), 13);
}

TEST_P(ColladaFiles, OpacityIsWhatTheWriterMeant) {
  const auto shader = [](const char* mode, const char* color, float transparency) {
    return fmt::format(R"(<transparent opaque="{}"><color>{}</color></transparent>)"
                       "<transparency><float>{}</float></transparency>",
                       mode, color, transparency);
  };
  const std::vector<std::pair<std::string, float>> cases{
      {"", 1},
      {shader("A_ONE", "0 0 0 0.5", 0.5f), 0.25f},
      {shader("A_ONE", "1 1 1 1", 0), 1},
      {shader("RGB_ZERO", "0.25 0.25 0.25 1", 1), 0.75f},
      {shader("RGB_ZERO", "1 1 1 1", 1), 1}};
  for (const auto& [text, opacity] : cases) {
    const Model model =
        model_of(dae_document(dae_material("x", text) + dae_triangle, dae_node("x")));
    EXPECT_NEAR(model.materials.at(0).opacity, opacity, 1e-5) << text;
  }
}

TEST_P(ColladaFiles, PicturesAreFoundBesideTheFileOrInItsArchive) {
  const std::string text = dae_document(
      R"(<library_images><image id="i"><init_from>my%20wood.png</init_from></image></library_images>)" +
          dae_material("x", R"(<diffuse><texture texture="i"><extra><technique profile="MAYA">)"
                            "<repeatU>3</repeatU></technique></extra></texture></diffuse>") +
          dae_triangle,
      dae_node("x"));
  const Model packed = model_of(zip_of({{"a/b.dae", text}, {"a/My Wood.png", "picture"}}));
  EXPECT_EQ(*packed.materials.at(0).embedded_texture, "picture");
  // The length of this name is a capital letter's code.
  EXPECT_EQ(model_of(zip_of({{std::string(61, 'a') + ".DAE", text}})).meshes.size(), 1);
  folder.write("my wood.png", "picture");
  const Material material = model_of(text).materials.at(0);
  EXPECT_EQ(material.texture.filename(), "my wood.png");
  EXPECT_EQ(material.texture_mapping.scale, (Vec2f{3, 1}));
}

TEST_P(ColladaFiles, ASkinMovesAMorphedMesh) {
  const std::string controllers =
      R"(<library_controllers><controller id="m"><morph source="#g">)" + dae_names("t", "wide") +
      dae_source("tw", "0.5", "W") +
      R"(<targets><input semantic="MORPH_TARGET" source="#t"/><input semantic="MORPH_WEIGHT" source="#tw"/>)"
      R"(</targets></morph></controller><controller id="c"><skin source="#m">)" +
      dae_names("j", "bone") + dae_source("b", "1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1", "M") +
      dae_source("w", "1", "W") + dae_weights;
  const std::string animation =
      "<library_animations><animation>" + dae_source("in", "0 2", "T") +
      dae_source("out", "1 5", "Z") +
      R"(<sampler id="k"><input semantic="INPUT" source="#in"/><input semantic="OUTPUT" source="#out"/>)"
      R"(</sampler><channel source="#k" target="right/at.Z"/></animation></library_animations>)";
  const Model model = model_of(dae_document(
      dae_triangle + dae_geometry("wide", "0 0 0 3 0 0 0 1 0", "") + controllers + animation,
      R"(<node id="wrong" sid="bone"/><node id="right" sid="bone"><translate sid="at">0 0 1</translate></node>)"
      R"(<node><instance_controller url="#c"><skeleton>#right</skeleton></instance_controller></node>)"));
  expect_positions(model, {{0, 0, 0}, {2, 0, 0}, {0, 1, 0}});
  expect_positions(model, {{0, 0, 0}, {2, 0, 1}, {0, 1, 1}}, 0.5);
}

TEST_P(ColladaFiles, BlenderStatesABindShapeWithinItsArmature) {
  // The armature doubles, the mesh lies 1 up within it, and its first position has no joint.
  const std::string libraries =
      dae_triangle +
      R"(<library_controllers><controller id="c"><skin source="#g">)"
      "<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 1 0 0 0 1</bind_shape_matrix>" +
      dae_names("j", "bone") + dae_source("b", "0.5 0 0 0 0 0.5 0 0 0 0 0.5 0 0 0 0 1", "M") +
      dae_source("w", "1", "W") + dae_weights;
  for (const auto& [version, height] : {std::pair("3.4.1", 2.0f), std::pair("2.79.0", 1.0f)}) {
    const Model model = model_of(dae_document(
        fmt::format(
            "<asset><contributor><authoring_tool>Blender {}</authoring_tool></contributor></asset>",
            version) +
            libraries,
        R"(<node><matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</matrix><node sid="bone"/>)"
        R"(<node><instance_controller url="#c"/></node></node>)"));
    expect_positions(model, {{0, 0, 2}, {height, 0, height}, {0, height, height}});
  }
}

TEST_P(ColladaFiles, CamerasAndLightsAreKept) {
  const Model model = model_of(dae_document(
      R"(<library_cameras><camera id="c"><optics><technique_common><perspective><xfov>90</xfov>)"
      "<aspect_ratio>2</aspect_ratio></perspective></technique_common></optics></camera></"
      "library_cameras>"
      R"(<library_lights><light id="l"><technique_common><spot><color>2 1 0</color>)"
      "<falloff_angle>60</falloff_angle><falloff_exponent>0.15</falloff_exponent></spot>"
      "</technique_common></light></library_lights>",
      R"(<node><instance_camera url="#c"/></node><node><instance_light url="#l"/></node>)"));
  EXPECT_NEAR(model.cameras.at(model.nodes[0].camera).y_fov, 2 * std::atan(0.5), 1e-9);
  EXPECT_EQ(model.lights.at(model.nodes[1].light).color, (Vec3f{1, 0.5f, 0}));
  EXPECT_EQ(model.lights[0].intensity, 2);
  EXPECT_NEAR(model.lights[0].outer_cone_angle, std::asin(0.5), 1e-6);
}

TEST_P(ColladaFiles, FaultsAreErrors) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<COLLADA>\n\n<asset>", "model:3: the XML is damaged"},
      {dae_document(dae_geometry("g", "0 0 0", "<triangles>{0}<p>0 0 7</p></triangles>"),
                    dae_node()),
       "Invalid data index (7/1)"},
      {dae_document("", R"(<node id="a"><instance_node url="#a"/></node>)"), "contains itself"}};
  for (const auto& given : cases)
    EXPECT_THAT([&] { model_of(given.first); }, throws<ParseError>(given.second));
}

}  // namespace
}  // namespace trilume
