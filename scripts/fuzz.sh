# The parsers' fuzzers, for ./run. Each grows its corpus in build/fuzz/EXTENSION from the tests' files.

run_fuzzers() {
  local seconds=$1 extensions=(obj mtl ply pcd stl csv gltf picture) extension jobs=() failed=0 i
  configure build/fuzz -DCMAKE_CXX_COMPILER=clang++-22 -DTRILUME_CUDA=OFF -DTRILUME_TESTS=OFF \
    -DTRILUME_SANITIZE=ON -DTRILUME_FUZZ=ON -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS"
  cmake --build build/fuzz --target "${extensions[@]/#/fuzz_}"

  for extension in "${extensions[@]}"; do
    mkdir -p "build/fuzz/$extension/corpus"
    find tests/io/cases tests/fuzz/seeds \( -name "*.$extension" -o -name "*.${extension/gltf/glb}" \) \
      -exec cp -t "build/fuzz/$extension/corpus" {} +
    (cd "build/fuzz/$extension" &&
      exec "../bin/fuzz_$extension" -max_total_time="$seconds" -max_len=4096 -timeout=30 corpus >log 2>&1) &
    jobs+=($!)
  done
  for i in "${!jobs[@]}"; do
    if wait "${jobs[i]}"; then
      echo "${extensions[i]}: $(tail -n 1 "build/fuzz/${extensions[i]}/log")"
    else
      echo "${extensions[i]}: FAILED; see build/fuzz/${extensions[i]}/log"
      failed=1
    fi
  done
  return $failed
}
