"""Meshes, rays, rendering, optical photons, soft bodies, images, tracking and AR, on GPUs and CPUs.

Arrays go in from NumPy, PyTorch, CuPy or JAX, or as lists. They come out as `Array`, which each of
those libraries takes without a copy.

>>> import numpy as np, trilume as tl
>>> scene = tl.Scene(tl.load("cube.obj"))
>>> hits = scene.raycast([0, 0, 5], [[0, 0, -1], [0, 0, 1]])
>>> np.asarray(hits.t)
array([ 4., inf], dtype=float32)
>>> scene.render(depth=True).color.save("cube.png")
"""

from . import _core, _hooks, image, photon, shapes, softbody
from ._ar import ArResult, ar
from ._array import Array, asarray
from ._augmenter import Augmenter, AugmenterOptions
from ._camera import Camera
from ._camera_file import CameraSet, load_cameras, save_cameras
from ._convert import convert, convert_each, info, info_each
from ._devices import (
    DeviceInfo,
    DeviceList,
    MemoryUsage,
    best_device,
    configure,
    list_devices,
    memory_usage,
    release_cached_memory,
)
from ._errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    MissingFileError,
    OutOfMemory,
    ParseError,
    TrilumeWarning,
)
from ._filter import filter
from ._image import Image, ImageStack, load_image, save_image
from ._linalg import matmul
from ._loading import load, load_many, load_model, load_models
from ._material import Material, SpecularGlossiness, Texture
from ._mesh import Mesh
from ._mesh_records import ElementRun, MeshCheck, Part, VertexBuffer
from ._model import Model
from ._model_records import (
    Animation,
    AnimationChannel,
    Instances,
    Light,
    MeshDetails,
    ModelCamera,
    ModelScene,
    MorphTarget,
    Node,
    Placements,
    Skin,
    VariantMaterial,
)
from ._pipeline import (
    BatchResult,
    DistanceOptions,
    ViewOptions,
    distance_each,
    render_each,
    save_distances,
    save_hits,
    save_views,
)
from ._progress import progress
from ._rays import RayBundle, lidar_rays, orthographic_rays, pinhole_rays
from ._render import Rendering, RenderOptions
from ._results import AllHits, Distances, Hits, MixedSamples, SurfaceSamples
from ._scene import Renderer, Scene
from ._sighting import Calibration, Sighting, load_calibration
from ._surfels import surfels
from ._track import TrackResult, track
from ._tracking import (
    SelectedCorners,
    TrackedPoints,
    Tracker,
    Tracks,
    TrackStatus,
    select_corners,
    track_points,
)
from ._transforms import rotation, scaling, transform_normals, transform_points, translation
from ._types import ArrayLike, BorderMode, Device, FilePath, Float64Array, MeshFormat, SignRule
from ._video import VideoFrame, VideoReader, VideoWriter
from .photon._experiment import merge, photons
from .softbody._run import simulate

_core.set_hooks(_hooks)

__version__: str = _core.version

__all__ = [
    "AllHits",
    "Animation",
    "AnimationChannel",
    "ArResult",
    "ArgumentError",
    "Array",
    "Augmenter",
    "AugmenterOptions",
    "BatchResult",
    "Calibration",
    "Camera",
    "CameraSet",
    "DeviceError",
    "DeviceInfo",
    "DeviceList",
    "DistanceOptions",
    "Distances",
    "ElementRun",
    "Error",
    "FileError",
    "Hits",
    "Image",
    "ImageStack",
    "Instances",
    "Light",
    "Material",
    "MemoryUsage",
    "Mesh",
    "MeshCheck",
    "MeshDetails",
    "MissingFileError",
    "MixedSamples",
    "Model",
    "ModelCamera",
    "ModelScene",
    "MorphTarget",
    "Node",
    "OutOfMemory",
    "ParseError",
    "Part",
    "Placements",
    "RayBundle",
    "RenderOptions",
    "Renderer",
    "Rendering",
    "Scene",
    "SelectedCorners",
    "Sighting",
    "Skin",
    "SpecularGlossiness",
    "SurfaceSamples",
    "Texture",
    "TrackResult",
    "TrackStatus",
    "TrackedPoints",
    "Tracker",
    "Tracks",
    "TrilumeWarning",
    "VariantMaterial",
    "VertexBuffer",
    "VideoFrame",
    "VideoReader",
    "VideoWriter",
    "ViewOptions",
    "ar",
    "asarray",
    "best_device",
    "configure",
    "convert",
    "convert_each",
    "distance_each",
    "filter",
    "info",
    "info_each",
    "lidar_rays",
    "list_devices",
    "load",
    "load_calibration",
    "load_cameras",
    "load_image",
    "load_many",
    "load_model",
    "load_models",
    "matmul",
    "memory_usage",
    "merge",
    "orthographic_rays",
    "photons",
    "pinhole_rays",
    "progress",
    "release_cached_memory",
    "render_each",
    "rotation",
    "save_cameras",
    "save_distances",
    "save_hits",
    "save_image",
    "save_views",
    "scaling",
    "select_corners",
    "simulate",
    "surfels",
    "track",
    "track_points",
    "transform_normals",
    "transform_points",
    "translation",
]

# Tracebacks, help and pickles then use the public names, which outlast the private ones.
for _name in __all__:
    globals()[_name].__module__ = __name__

__all__ += [
    "ArrayLike",
    "BorderMode",
    "Device",
    "FilePath",
    "Float64Array",
    "MeshFormat",
    "SignRule",
    "image",
    "photon",
    "shapes",
    "softbody",
]
