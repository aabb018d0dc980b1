#include "normalize.h"

#include "trilume/mesh/measure.h"
#include "trilume/mesh/transform.h"

#include "core/require.h"

namespace trilume::cli {

Option normalize_option(bool& wanted) {
  return {"--normalize", "", "Centre the model's box at zero and scale its longest side to 1",
          [&wanted](const std::string&) { wanted = true; }};
}

Matrix4 normalize(Context& context, Mesh& mesh) {
  const Box3d box = triangle_bounds(context, mesh);
  require(!box.empty(), "--normalize: the model has no faces");
  const double side = max_component(box.size());
  require(side > 0, "--normalize: all of the model's faces lie in one point");
  const Matrix4 matrix =
      Matrix4::scaling(Vec3d{1, 1, 1} / side) * Matrix4::translation(Vec3d{} - box.center());
  transform(context, matrix, mesh);
  return matrix;
}

}  // namespace trilume::cli
