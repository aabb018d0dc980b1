#pragma once

#include "trilume/spatial/batched.h"

#include "bindings/bindings.h"

namespace trilume::python {

/// The arrays of a call's rays, as the caller has them.
class GivenRays {
 public:
  GivenRays(Call& call, Options& options)
      : origins_(borrow(call, options.find("origins"), "origins")),
        directions_(borrow(call, options.find("directions"), "directions")),
        rows_(common_rows(call, origins_, directions_, {3})) {
    if (const nb::handle object = options.find("direction_residuals"); !object.is_none())
      residuals_ = borrow(call, object, "direction_residuals");
  }

  const Shape& rows() const { return rows_; }

  /// Returns the rays on the call's device, each array in the precision that it has.
  AnyRays place_in(QueryArrays& arrays) const {
    return with_real(origins_.needs_float64(), [&]<class Real>(Real) {
      BasicRays<Real> rays{.origins = arrays.input<Vec3<Real>>(origins_)};
      if (directions_.needs_float64()) {
        rays.directions64 = arrays.input<Vec3d>(directions_);
      } else {
        rays.directions = arrays.input<Vec3f>(directions_);
      }
      if (residuals_) rays.direction_residuals = arrays.input<Vec3f>(*residuals_);
      return AnyRays(rays);
    });
  }

 private:
  Given origins_;
  Given directions_;
  Shape rows_;
  std::optional<Given> residuals_;
};

}  // namespace trilume::python
