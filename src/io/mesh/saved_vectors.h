#pragma once

#include <string>

#include "trilume/mesh/mesh.h"

#include "mesh/exact_kernels.h"

namespace trilume {

/// A mesh's positions, normals or texture coordinates as a file should get them: in the file's
/// coordinates, and with every digit that the mesh has kept. The mesh is on the CPU.
class SavedVectors {
 public:
  static SavedVectors positions(const Mesh& mesh) {
    return {mesh, mesh.positions, mesh.exact.positions, mesh.origin};
  }
  static SavedVectors normals(const Mesh& mesh) {
    return {mesh, mesh.normals, mesh.exact.normals, {}};
  }
  static SavedVectors uvs(const Mesh& mesh) { return {mesh, mesh.uvs, mesh.exact.uvs, {}}; }

  int components() const { return components_; }

  /// Calls `put` with one component: a float if that is all there is to it, and otherwise a double.
  template <class Put>
  void put(Index row, int k, const Put& put) const {
    const Index i = row * components_ + k;
    if (exact_ != nullptr && rounds_to(exact_[i] - origin_[k], held_[i])) return put(exact_[i]);
    origin_ == Vec3d{} ? put(held_[i]) : put(file_coordinate(origin_[k], held_[i]));
  }

  /// Returns one component as the nearest float32.
  float as_float32(Index row, int k) const {
    float nearest = held_[row * components_ + k];
    if (origin_ != Vec3d{}) put(row, k, [&](auto value) { nearest = static_cast<float>(value); });
    return nearest;
  }

  /// Appends a vector, with a space before each number.
  void append_fields(std::string& text, Index row) const;

  /// Whether float32 would change some number, in the digits that it was given with.
  bool exceed_float32(Context& context) const;

  /// Returns float32 if that keeps those digits, and is also right to the millimetre and written
  /// back as the same text. Otherwise, and for a far model, it returns float64.
  ScalarType type(Context& context) const;

 private:
  template <class Held, class Exact>
  SavedVectors(const Mesh& mesh, const Buffer<Held>& held, const Buffer<Exact>& exact, Vec3d origin)
      : held_(reinterpret_cast<const float*>(held.data())),
        exact_(exact.size() == held.size() ? reinterpret_cast<const double*>(exact.data())
                                           : nullptr),
        rows_(held.size()),
        components_(sizeof(Held) / sizeof(float)),
        origin_(origin),
        are_decimal_(mesh.exact.are_decimal) {}

  /// Whether `is_lost` holds for any component that is a double.
  template <class IsLost>
  bool any_lost(Context& context, const IsLost& is_lost) const;

  const float* held_;
  const double* exact_;
  Index rows_;
  int components_;
  Vec3d origin_;
  bool are_decimal_;
};

/// Fills `mesh.exact.positions` with the shortest decimals of the positions, which have no origin.
void restore_exact_positions(Context& context, Mesh& mesh);

}  // namespace trilume
