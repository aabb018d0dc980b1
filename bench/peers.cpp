#include "peers.h"

#include <cstring>

#include <meshoptimizer.h>
#include <tiny_obj_loader.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "trilume/mesh/vertex_buffer.h"

#include "core/cpu/threads.h"
#include "harness.h"
#include "spatial/point/point_triangle.h"

namespace trilume::bench {

PeerImport import_with_peers(const std::filesystem::path& path) {
  PeerImport result{};
  tinyobj::ObjReader reader;
  result.parse_ms = elapsed_ms([&] { check(reader.ParseFromFile(path), "tinyobjloader"); });
  result.index_ms = elapsed_ms([&] {
    const tinyobj::attrib_t& arrays = reader.GetAttrib();
    const std::vector<tinyobj::index_t>& corners = reader.GetShapes().at(0).mesh.indices;
    std::vector<unsigned> indices(corners.size());
    std::vector<Vertex> vertices(meshopt_generateVertexRemap(indices.data(), nullptr,
                                                             corners.size(), corners.data(),
                                                             corners.size(), sizeof(corners[0])));
    for (std::size_t i = 0; i < corners.size(); ++i) {
      Vertex& vertex = vertices[indices[i]];
      std::memcpy(&vertex.position, &arrays.vertices[3L * corners[i].vertex_index], sizeof(Vec3f));
      std::memcpy(&vertex.normal, &arrays.normals[3L * corners[i].normal_index], sizeof(Vec3f));
      std::memcpy(&vertex.uv, &arrays.texcoords[2L * corners[i].texcoord_index], sizeof(Vec2f));
    }
    result.vertices = std::ssize(vertices);
  });
  return result;
}

struct EmbreeScene::Handles {
  RTCDevice device = rtcNewDevice(nullptr);
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  RTCScene scene = nullptr;
};

EmbreeScene::EmbreeScene(Context& cpu, const HostMesh& mesh)
    : cpu_(cpu), mesh_(mesh), handles_(std::make_unique<Handles>()) {
  const auto fill = [&](RTCBufferType type, RTCFormat format, const auto& rows) {
    std::memcpy(
        rtcSetNewGeometryBuffer(handles_->geometry, type, 0, format, sizeof(rows[0]), rows.size()),
        rows.data(), rows.size() * sizeof(rows[0]));
  };
  fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.positions);
  fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  rtcCommitGeometry(handles_->geometry);
}

EmbreeScene::~EmbreeScene() {
  if (handles_->scene != nullptr) rtcReleaseScene(handles_->scene);
  rtcReleaseGeometry(handles_->geometry);
  rtcReleaseDevice(handles_->device);
}

std::string EmbreeScene::name() { return "Embree " RTC_VERSION_STRING; }

void EmbreeScene::build() {
  if (handles_->scene != nullptr) rtcReleaseScene(handles_->scene);
  handles_->scene = rtcNewScene(handles_->device);
  rtcSetSceneFlags(handles_->scene, RTC_SCENE_FLAG_ROBUST);
  rtcAttachGeometry(handles_->scene, handles_->geometry);
  rtcCommitScene(handles_->scene);
  check(rtcGetDeviceError(handles_->device) == RTC_ERROR_NONE, "Embree's build");
}

void EmbreeScene::cast(const HostRays& rays, std::vector<float>& t) const {
  t.resize(rays.origins.size());
  parallel_for(cpu_, std::ssize(t), 1024, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Vec3f o = rays.origins[i];
      const Vec3f d = rays.directions[i];
      RTCRayHit query{.ray = {o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, INFINITY, ~0U}};
      query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
      rtcIntersect1(handles_->scene, &query);
#else
      RTCIntersectContext context;
      rtcInitIntersectContext(&context);
      rtcIntersect1(handles_->scene, &context, &query);
#endif
      t[i] = query.ray.tfar;
    }
  });
}

void EmbreeScene::measure(const std::vector<Vec3f>& points, std::vector<float>& distances) const {
  const RTCPointQueryFunction visit = [](RTCPointQueryFunctionArguments* arguments) {
    const auto& mesh = *static_cast<const HostMesh*>(arguments->userPtr);
    RTCPointQuery& query = *arguments->query;
    const Corners<double> corners =
        corners_of<double>(mesh.positions, mesh.triangles[arguments->primID]);
    const auto distance = static_cast<float>(
        std::sqrt(closest_on_triangle({query.x, query.y, query.z}, corners).squared_distance));
    const bool is_closer = distance < query.radius;
    if (is_closer) query.radius = distance;
    return is_closer;
  };
  distances.resize(points.size());
  parallel_for(cpu_, std::ssize(points), 256, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      RTCPointQuery query{points[i].x, points[i].y, points[i].z, 0, INFINITY};
      RTCPointQueryContext context;
      rtcInitPointQueryContext(&context);
      rtcPointQuery(handles_->scene, &query, &context, visit, const_cast<HostMesh*>(&mesh_));
      distances[i] = query.radius;
    }
  });
}

}  // namespace trilume::bench
