trilume_sources(trilume
)
