#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trilume/pipeline/camera_file.h"
#include "trilume/pipeline/job.h"
#include "trilume/render/orbit.h"
#include "trilume/render/render.h"
#include "trilume/render/surfels.h"

namespace trilume {

/// One of the images of a `Rendering`.
enum class ViewMap : std::uint8_t { color, depth, normals, ids };

struct RenderJob {
  /// The images that an NPZ file holds.
  std::vector<ViewMap> maps{ViewMap::depth, ViewMap::normals};
  /// Whether the mesh, which must be one file, is first moved by its `normalizing_matrix`.
  bool normalize = false;
  /// Without an orbit or given cameras, it describes the only view.
  CameraOptions camera;
  std::optional<OrbitOptions> orbit;
  /// Cameras that take the place of those two. Unless `normalize` is set, meshes from files are
  /// moved by the set's normalization. A scene is taken to have been moved already.
  std::optional<CameraSet> cameras;
  /// The maps and the outputs decide which images are drawn, so its four switches are ignored. A
  /// single instance colour serves every instance. Either `up` serves as the other too.
  RenderOptions render;
  /// The discs that stand for a file with points and no faces.
  SurfelOptions surfels;
};

/// Any may be empty. With `%d` or `%03d` in its name, an image goes to one file for each view.
/// Otherwise several views need an NPY file, which holds them along its first axis.
struct ViewFiles {
  /// An NPZ file of the job's maps and the cameras.
  std::filesystem::path archive;
  /// These have the formats of `save_image`.
  std::filesystem::path color;
  std::filesystem::path depth;
  std::filesystem::path normals;
  std::filesystem::path ids;
  /// A camera file.
  std::filesystem::path cameras;
};

struct ViewSummary {
  CameraSet views;
  Index triangles = 0;
};

/// Draws views a few at a time, so that the device's memory does not grow with their number, and
/// warns of those that are blank. No file appears until all are written.
ViewSummary save_views(const JobContext& where, const SceneSource& source, const ViewFiles& files,
                       RenderJob job = {});

/// Writes an NPZ file of views for each model. A scattered orbit gets a seed for each model, which
/// depends only on the job's seed and the output's name.
BatchResult render_each(const JobContext& where, const Batch& batch, const RenderJob& job = {});

}  // namespace trilume
