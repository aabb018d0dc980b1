#include "trilume/render/surfels.h"

#include "trilume/render/options.h"

#include "spatial/cloud/discs.h"

namespace trilume {

static_assert(triangles_per_surfel == disc_triangles);

void validate(const SurfelOptions& options) { require_in_range(options, "surfels"); }

Mesh make_surfels(Context& context, const Mesh& cloud, const SurfelOptions& options) {
  validate(options);
  return fit_discs(context, cloud, options.radius);
}

}  // namespace trilume
