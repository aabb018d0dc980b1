trilume_sources(trilume_tests
)
