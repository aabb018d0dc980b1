#pragma once

// What the statements of an MTL file mean, as a metallic-roughness material.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/function_ref.h"
#include "io/mesh/obj/mtl.h"

namespace trilume {

/// Starts a note: a comment that tells Trilume what MTL has no statement for.
///
///     #trilume exporter blender    the statements are as Blender means them
///     #trilume exporter untinted   a texture replaces Kd, whatever its value
///     #trilume multiply            Kd, the texture and vertex colours multiply
///     #trilume alpha_cutoff 0.5
///     #trilume ignore_alpha
///     #trilume sampler 2 0 1 1 2   the wrap modes and filters, in the order of `TextureMapping`
///     #trilume single_sided
///     #trilume unlit
constexpr std::string_view note_keyword = "#trilume";

/// Sets a new material's fields from its `statements`. `picture_named` gives the file or the bytes
/// for the name in a texture statement.
void apply_statements(Material& material, FunctionRef<Texture(std::string_view)> picture_named);

/// Whether some statements are to be read as Blender means them.
bool is_from_blender(const std::vector<std::string>& statements);

/// Returns what a texture statement's picture is for, if a `Material` has a slot for that.
std::optional<TextureSlot> slot_of(const MtlStatement& statement, bool from_blender);

/// Learns from a whole library what its exporter meant by some statements.
class ExporterHabits {
 public:
  /// Exporters name themselves within this many bytes.
  static constexpr Index header_bytes = 1024;

  explicit ExporterHabits(std::string_view start_of_library);

  /// Takes each of the library's statements in turn.
  void observe(const MtlStatement& statement);

  /// Changes one material's statements so that they mean the same in any library.
  void undo(std::vector<std::string>& statements) const;

 private:
  void undo_opacity(std::vector<std::string>& statements) const;

  std::string_view exporter_;
  bool is_from_trilume_ = false;
  Index materials_ = 0;
  Index zero_d_ = 0;
  bool has_zero_tr_ = false;
  bool has_full_tr_ = false;
};

}  // namespace trilume
