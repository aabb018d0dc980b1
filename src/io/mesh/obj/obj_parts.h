#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/host_memory.h"
#include "io/mesh/obj/mtl.h"
#include "io/mesh/obj/obj_syntax.h"

namespace trilume {

/// The index of the next element of each kind.
struct NextElements {
  Index triangle;
  Index segment;
  Index point;
};

/// Follows an OBJ file's `o`, `g`, `s`, `usemtl` and `mtllib` statements, in order.
class ObjParts {
 public:
  explicit ObjParts(const Context& context) : room_(context) {}
  /// `text` is all that follows the keyword.
  void add(ObjKeyword keyword, std::string_view text, Index line, const NextElements& next);

  /// Gives a mesh that has its elements the parts and their names.
  void finish(Context& context, const std::filesystem::path& obj_path, Mesh& mesh);

  /// The `mtllib` statements.
  const std::vector<NameAtLine>& libraries() const { return libraries_; }

 private:
  struct Names {
    /// Returns a name's index, adding the name if it is new, or -1 for an empty name.
    std::int32_t index_of(const std::string& name, GrowingReservation& room);

    /// The memory that each name takes, beside its letters.
    std::size_t bytes_each = 192;

    std::vector<std::string> in_order;
    std::unordered_map<std::string, std::int32_t> indices;
  };

  std::uint32_t smoothing_group(const std::string& text, Index line);
  /// Ends the current part, if it has triangles before `next_triangle`.
  void close_part(Index next_triangle);
  /// Gives the current material to the elements from `first` on.
  void start_run(std::vector<ElementRun>& runs, Index first);

  GrowingReservation room_;
  Part current_;
  std::vector<Part> parts_;
  std::vector<ElementRun> segment_runs_ = {{}};
  std::vector<ElementRun> point_runs_ = {{}};
  Names objects_;
  Names groups_;
  Names materials_{.bytes_each = 192 + 2 * sizeof(Material)};
  std::vector<NameAtLine> libraries_;
  NameAtLine first_bad_smoothing_{};
};

}  // namespace trilume
