trilume_sources(trilume
  mtl.cpp
  mtl_syntax.cpp
)
