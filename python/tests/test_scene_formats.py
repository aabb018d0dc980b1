"""FBX, COLLADA, 3MF and OFF, from bytes and after a crash of assimp."""

import io
import zipfile

import numpy as np
import pytest

import trilume as tl

FBX = """; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
Objects: {
Model: 1, "Model::a", "Mesh" { }
Model: 2, "Model::b", "Null" { }
Geometry: 3, "Geometry::", "Mesh" {
Vertices: *9 { a: 0,0,0,2,0,0,0,3,0 }
PolygonVertexIndex: *3 { a: 0,1,-3 }
}
}
Connections: {
C: "OO",1,0
C: "OO",2,1
C: "OO",3,1
}
"""

COLLADA = """<COLLADA><library_geometries><geometry id="g"><mesh><source id="p">
<float_array>0 0 0 2 0 0 0 3 0</float_array><technique_common><accessor stride="3">
<param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene>
<node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes></COLLADA>"""

THREE_MF = """<model><resources><object id="1"><mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/><vertex x="0" y="3" z="0"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
<build><item objectid="1"/></build></model>"""


def zipped(name, text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, text)
    return file.getvalue()


FILES = {
    "a.fbx": FBX.encode(),
    "a.dae": COLLADA.encode(),
    "a.kmz": zipped("models/a.dae", COLLADA),
    "a.3mf": zipped("3D/3dmodel.model", THREE_MF),
    "a.off": b"OFF\n3 1 0\n0 0 0\n2 0 0\n0 3 0\n3 0 1 2\n",
}


def check_triangle(mesh):
    corners = np.asarray(mesh.positions)[np.asarray(mesh.triangles)]
    assert corners.tolist() == [[[0, 0, 0], [2, 0, 0], [0, 3, 0]]]


@pytest.mark.parametrize("name", FILES)
def test_bytes_and_file_objects_load(name):
    check_triangle(tl.load(FILES[name], name=name, device="cpu"))
    check_triangle(tl.load_model(io.BytesIO(FILES[name]), name=name, device="cpu").flatten())


def test_python_outlives_a_crash_of_assimp():
    # A node that is its own ancestor overflows assimp's stack.
    cycle = FBX.replace('C: "OO",2,1', 'C: "OO",2,1\nC: "OO",1,2')
    with pytest.raises(tl.ParseError, match="the assimp library"):
        tl.load(cycle.encode(), name="cycle.fbx", device="cpu")
    check_triangle(tl.load(FILES["a.fbx"], name="a.fbx", device="cpu"))
