#pragma once

#include "trilume/photon/detector.h"

#include "photon/optics/curve_store.h"
#include "photon/optics/optics_view.h"

namespace trilume::photon {

/// A geometry's materials and surfaces on the device. Both are numbered in the order of their
/// names.
struct OpticsStore {
  CurveBuffers curves;
  Buffer<Medium> media;
  Buffer<Absorber> absorbers;
  Buffer<Coating> coatings;
  Buffer<DichroicRow> dichroic_rows;

  OpticsView view() const {
    return {curves.view(), media.data(), absorbers.data(), coatings.data(), dichroic_rows.data()};
  }
};

/// Throws ArgumentError for a bad material or surface.
OpticsStore store_optics(Context& context, const Geometry& geometry);

}  // namespace trilume::photon
