#include "trilume/pipeline/convert.h"
#include "trilume/pipeline/info.h"
#include "trilume/pipeline/queries.h"
#include "trilume/pipeline/views.h"

#include "cli/command_fixture.h"
#include "support/npz_reader.h"

namespace trilume {
namespace {

using testing::ElementsAre;

class Jobs : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    fs::create_directory(at("models"));
    for (const char* name : {"models/a.obj", "models/b.obj", "models/c.obj"})
      folder.write(name, square);
  }

  fs::path at(const std::string& name) const { return folder.path() / name; }
  bool same_bytes(const std::string& first, const std::string& second) const {
    return read_whole_file(at(first)) == read_whole_file(at(second));
  }
};

TEST_P(Jobs, TheCommandAndTheLibraryResumeEachOthersFolders) {
  const std::string command = "render --each models --views 4 --size 16x12 --normalize --out-dir ";
  run_json(command + "whole");
  run_json(command + "views --shard 0/2");
  Context& context = this->context();
  const fs::path models = at("models");
  const fs::path views = at("views");
  const RenderJob job{
      .normalize = true, .camera = {.width = 16, .height = 12}, .orbit = OrbitOptions{.views = 4}};
  const BatchResult result = render_each(context, {.source = models, .out_dir = views}, job);
  EXPECT_EQ(result.skipped, 2);
  EXPECT_EQ(result.done, 1);
  EXPECT_TRUE(same_bytes("views/b.npz", "whole/b.npz"));
  EXPECT_EQ(run_json(command + "views")["skipped"], 3);
  EXPECT_THROW(render_each(context, {.source = models, .out_dir = views}), FileError);
}

TEST_P(Jobs, ABatchReportsEachModelAndCanBeCancelled) {
  folder.write("models/a.obj", "f 1 2 3\n");
  const Batch batch{.source = at("models"), .out_dir = at("out")};
  std::vector<bool> failures;
  JobContext where(context());
  where.on_model = [&](const fs::path&, const std::string& error) {
    failures.push_back(!error.empty());
  };
  context().on_progress([&](const Progress& progress) {
    EXPECT_EQ(progress.stage, "files");
    return progress.fraction < 0.5;
  });
  EXPECT_THROW(distance_each(where, batch, {.samples = 10}), Cancelled);
  EXPECT_THAT(failures, ElementsAre(true, false));

  context().on_progress({});
  std::vector<std::string> messages;
  context().on_warning([&](const std::string& message) { messages.push_back(message); });
  const BatchResult result = distance_each(context(), batch, {.samples = 10});
  EXPECT_THAT((std::array{result.failed, result.skipped, result.done}), ElementsAre(1, 1, 1));
  EXPECT_THAT(messages, ElementsAre(HasSubstr("a.obj:1: ")));
}

TEST_P(Jobs, SavedCamerasGiveTheirViews) {
  const Camera camera{2, 1, 2, 2, 0, 0, Matrix4::translation({0, 0, 3})};
  save_cameras({{camera}, Matrix4::translation({0, 0, 2})}, at("c.json"));
  const RenderJob job{.cameras = load_cameras(at("c.json"))};
  const SceneSource source{.files = {at("models/a.obj")}};
  save_views(context(), source, {.archive = at("library.npz")}, job);
  EXPECT_THAT(read_npz(at("library.npz"))["depth"].values<float>(), ElementsAre(5, INFINITY));
  run_json("render square.obj --use-cameras c.json -o command.npz");
  EXPECT_TRUE(same_bytes("library.npz", "command.npz"));
  EXPECT_THROW(save_views(context(), source, {.cameras = at("c.json")}, job), FileError);
}

TEST_P(Jobs, ASceneAndArraysInMemoryServeAsFilesDo) {
  const Scene scene(context(), load_mesh(context(), at("models/a.obj")));
  const Buffer<Vec3f> points = to_device(context(), std::vector<Vec3f>{{0.5f, 0, 3}, {4, 0, 4}});
  const Buffer<Vec3f> down = to_device(context(), std::vector<Vec3f>(2, {0, 0, -2}));
  save_hits(context(), {.scene = &scene}, at("hits.npz"), {.rays = {.arrays = Rays{points, down}}});
  EXPECT_THAT(read_npz(at("hits.npz"))["t"].values<float>(), ElementsAre(1.5f, INFINITY));

  DistanceJob job{.points = PointInput{.arrays = points.view(), .shape = {{2, 1}}}};
  EXPECT_EQ(save_distances(context(), {.scene = &scene}, at("d.npz"), job).points, 2);
  SavedArray distances = read_npz(at("d.npz"))["distance"];
  EXPECT_EQ(distances.form, "<f4 (2, 1)");
  EXPECT_THAT(distances.values<float>(), ElementsAre(3, 5));
  job.points = {.arrays = points.view(), .shape = {{3}}};
  EXPECT_THROW(save_distances(context(), {.scene = &scene}, at("d.npz"), job), ArgumentError);
  EXPECT_THROW(save_distances(context(), {}, at("d.npz"), {.samples = 1}), ArgumentError);
}

TEST_P(Jobs, AConvertedMeshHasTheMeasuresOfItsTransform) {
  const ConvertJob job{.scale = {2, 3, 1}, .translate = {0, 0, 0.1}};
  EXPECT_EQ(
      convert_each(context(), {.files = {at("models/b.obj")}, .out_dir = at("out")}, job).done, 1);
  convert(context(), at("models/a.obj"), at("a.obj"), job);
  EXPECT_TRUE(same_bytes("a.obj", "out/b.obj"));
  const MeshInfo info = mesh_info(context(), at("a.obj"));
  EXPECT_EQ(info.area, 24);
  EXPECT_EQ(info.bbox, (Box3d{{-2, -3, 0.1}, {2, 3, 0.1}}));
  EXPECT_EQ(info.check.open_edges, 4);
}

TRILUME_ON_EACH_DEVICE(Jobs);

}  // namespace
}  // namespace trilume
