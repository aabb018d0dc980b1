# A project of its own, which uses an installed Trilume:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<where Trilume was installed> && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(trilume CONFIG REQUIRED)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE trilume::trilume)
