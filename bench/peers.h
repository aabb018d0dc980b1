#pragma once

// The same jobs done by other libraries.

#include <filesystem>

#include "scenes.h"

namespace trilume::bench {

struct PeerImport {
  double parse_ms;
  double index_ms;
  Index vertices;
};

/// Parses with tinyobjloader, and then indexes with meshoptimizer.
PeerImport import_with_peers(const std::filesystem::path& path);

/// Embree in its robust mode, one ray at a time on all the context's threads.
class EmbreeScene {
 public:
  EmbreeScene(Context& cpu, const HostMesh& mesh);
  EmbreeScene(const EmbreeScene&) = delete;
  EmbreeScene& operator=(const EmbreeScene&) = delete;
  ~EmbreeScene();

  static std::string name();
  /// Builds the BVH anew.
  void build();
  /// Writes each ray's closest t, or infinity for a miss.
  void cast(const HostRays& rays, std::vector<float>& t) const;
  /// The distance to each point, with Trilume's own arithmetic for a triangle.
  void measure(const std::vector<Vec3f>& points, std::vector<float>& distances) const;

 private:
  struct Handles;
  Context& cpu_;
  const HostMesh& mesh_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace trilume::bench
