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

/// tinyobjloader, then meshoptimizer.
PeerImport import_with_peers(const std::filesystem::path& path);

/// Embree in its robust mode, one ray at a time on all the context's threads.
class EmbreeScene {
 public:
  EmbreeScene(Context& cpu, const HostMesh& mesh);
  EmbreeScene(const EmbreeScene&) = delete;
  EmbreeScene& operator=(const EmbreeScene&) = delete;
  ~EmbreeScene();

  static std::string name();
  /// Builds the tree anew.
  void build();
  /// Infinity for a miss.
  void cast(const HostRays& rays, std::vector<float>& t) const;

 private:
  struct Handles;
  Context& cpu_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace trilume::bench
