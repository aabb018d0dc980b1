#include "trilume/mesh/measure.h"
#include "trilume/model/model.h"
#include "trilume/pipeline/info.h"
#include "trilume/render/orbit.h"
#include "trilume/render/render.h"
#include "trilume/spatial/distance.h"
#include "trilume/spatial/sample.h"

#include "pipeline/models/placed_shapes.h"

namespace trilume {
namespace {

class ModelScenes : public DeviceTest {};

void expect_near_boxes(const Box3d& found, const Box3d& wanted) {
  EXPECT_LT(length(found.min - wanted.min) + length(found.max - wanted.max), 1e-4);
}

TEST_P(ModelScenes, HaveEachMeshOnceAndTheFlatMeshsBoxFramingAndPicture) {
  const PlacedShapes placed = ellipsoids(70);
  const Scene scene(context(), placed.model(context()));
  EXPECT_EQ(scene.instances().size(), placed.placements.size());
  EXPECT_EQ(scene.meshes().size(), 4U);  // Each singular placement has a copy.
  Mesh mesh = placed.flat().on(context());
  mesh.up = {0, 1, 0};
  const Scene flat(context(), std::move(mesh));
  EXPECT_EQ(scene.triangle_count(), flat.triangle_count());
  expect_near_boxes(scene.bounds(), flat.bounds());

  const CameraOptions lens{.width = 48, .height = 36};
  const Camera camera = make_camera(context(), flat, lens);
  EXPECT_LT(length(make_camera(context(), scene, lens).eye() - camera.eye()), 1e-4);
  const auto orbit_eye = [&](const Scene& shown) {
    return make_cameras(context(), shown, lens, {.views = 1})[0].eye();
  };
  EXPECT_LT(length(orbit_eye(scene) - orbit_eye(flat)), 1e-4);
  const auto picture = [&](const Scene& shown) {
    return download(render(context(), shown, camera, {.samples = 1}).color.values());
  };
  const std::vector<std::uint8_t> found = picture(scene);
  const std::vector<std::uint8_t> wanted = picture(flat);
  double difference = 0;
  for (std::size_t i = 0; i < found.size(); ++i) difference += std::abs(found[i] - wanted[i]);
  EXPECT_LT(difference, 0.3 * static_cast<double>(found.size()));
}

TEST_P(ModelScenes, ManySmallMeshesAreBuiltTogetherAndTheFirstBadOneIsNamed) {
  PlacedShapes placed;
  std::vector<Vec3f> points;
  for (int i = 0; i < 40; ++i) {
    placed.shapes.push_back(cube());
    placed.placements.push_back({i, Matrix4::translation({4.0 * i, 0, 0})});
    points.push_back({4.0f * static_cast<float>(i), 0, 3});
  }
  Scene scene(context(), placed.model(context()));
  scene.refit(context());
  EXPECT_THAT(download(distance(context(), scene, upload(points).view()).distance),
              testing::Each(2.0f));

  std::vector<std::shared_ptr<const Mesh>> meshes = scene.meshes();
  Shape bad = cube();
  bad.triangles[0].x = 8;
  meshes[7] = meshes[30] = std::make_shared<Mesh>(bad.on(context()));
  EXPECT_THAT([&] { return Scene(context(), meshes); }, throws<ArgumentError>("mesh 7"));
}

TEST_P(ModelScenes, PointsCountOnlyWithoutFacesAndFarModelsKeepTheirDetail) {
  const Shape cloud{cube().positions, {}};
  const Vec3d far{4e6, 5e6, 0};
  const Matrix4 turn = Matrix4::translation(far) * Matrix4::rotation({0, 0, 45});
  PlacedShapes placed{{cloud, cube()}, {{0, turn}, {0, turn * Matrix4::translation({0, 0, 5})}}};
  const Buffer<Vec3d> above = upload(std::vector{far + Vec3d{0, 0, 6.25}});
  const auto distance_above = [&] {
    return download(
        distance(context(), Scene(context(), placed.model(context())), above.view()).distance)[0];
  };
  EXPECT_NEAR(distance_above(), std::sqrt(2.0625), 1e-5);
  placed.placements.push_back({1, turn});
  EXPECT_NEAR(distance_above(), 5.25, 1e-5);
  EXPECT_TRUE(Scene(context(), Model{}).bounds().empty());
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(ModelScenes, OpenOverlappingAndInvertedInstancesMakeSolids) {
  // One panel of the box is in a mesh that is mostly closed.
  const Shape panel{{{-1, -1, 1}, {1, -1, 1}, {1, 1, 1}, {-1, 1, 1}}, {{0, 1, 2}, {0, 2, 3}}};
  const Shape lid_and_cube =
      PlacedShapes{{panel, cube()}, {{0, {}}, {1, Matrix4::translation({0, 0, 4})}}}.flat();
  Shape cavity = cube();
  for (Vec3i& t : cavity.triangles) std::swap(t.y, t.z);
  PlacedShapes placed{{panel, lid_and_cube, cube(), cavity}, {{1, {}}}};
  for (const Vec3d turn : {Vec3d{90, 0, 0}, {180, 0, 0}, {270, 0, 0}, {0, 90, 0}, {0, 270, 0}})
    placed.placements.push_back({0, Matrix4::rotation(turn)});
  placed.placements.push_back({2, Matrix4::translation({5, 0, 0})});
  placed.placements.push_back({2, Matrix4::translation({6, 0, 0}) * Matrix4::scaling({-1, 1, 1})});
  placed.placements.push_back({2, Matrix4::translation({12, 0, 0})});
  placed.placements.push_back(
      {3, Matrix4::translation({12, 0, 0}) * Matrix4::scaling({0.5, 0.5, 0.5})});
  placed.placements.push_back({0, Matrix4::translation({20, 0, 0})});
  const Buffer<Vec3f> points = upload(std::vector<Vec3f>{{0, 0, 0},
                                                         {0.9f, 0.9f, 0.98f},
                                                         {0, 0, 2},
                                                         {0, 0, 4},
                                                         {5.5f, 0, 0},
                                                         {12, 0, 0},
                                                         {12.8f, 0, 0},
                                                         {20, 0, 0.9f}});
  const Scene scene(context(), placed.model(context()));
  EXPECT_THAT(download(contains(context(), scene, points.view())),
              testing::ElementsAre(1, 1, 0, 1, 1, 0, 1, 0));
}

TEST_P(ModelScenes, InfoCountsEveryPlacementWithoutFlatteningThem) {
  Shape bowl = sphere(16);
  bowl.triangles.resize(bowl.triangles.size() - 1);
  for (const int count : {12, 800}) {
    PlacedShapes placed = ellipsoids(count);
    placed.shapes[1] = bowl;
    std::erase_if(placed.placements,
                  [](const Instance& one) { return is_singular(one.transform); });
    Model model = placed.model(context());
    model.up = {0, 0, 1};
    Context limited({.device = GetParam(), .memory_limit = 16 << 20});
    const MeshInfo info = mesh_info(limited, model);
    const Mesh flat = placed.flat().on(context());
    EXPECT_EQ(info.positions, flat.positions.size());
    EXPECT_EQ(info.triangles, flat.triangles.size());
    EXPECT_EQ(info.vertices, flat.positions.size());
    EXPECT_NEAR(info.area / area(context(), flat), 1, 1e-5);
    expect_near_boxes(info.bbox, bounds(context(), flat));
    EXPECT_FALSE(info.closed);
    EXPECT_EQ(info.check, MeshCheck{.open_edges = Index{3} * count});
    EXPECT_EQ(info.sign_rule, SignRule::shells);
    const ModelInfo found = info.model.value_or(ModelInfo{});
    EXPECT_THAT((std::array{found.nodes, found.meshes, found.instances}),
                testing::ElementsAre(count + 3, 2, count + 3));
    EXPECT_EQ(found.up, model.up);
  }
}

TRILUME_ON_EACH_DEVICE(ModelScenes);

}  // namespace
}  // namespace trilume
