#include "support/normalize.h"

#include "trilume/mesh/transform.h"

namespace trilume::cli {

Flag normalize_option(bool& wanted) {
  return {"--normalize", "", "Centre the model's box at zero and scale its longest side to 1",
          [&wanted](const std::string&) { wanted = true; }};
}

Matrix4 normalize(Context& context, Mesh& mesh) {
  const Matrix4 matrix = normalizing_matrix(context, mesh);
  transform(context, matrix, mesh);
  return matrix;
}

}  // namespace trilume::cli
