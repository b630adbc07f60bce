# A project of your own that links hipsec:
#   cmake -S . -B build -Dhipsec_DIR="$(hipsec --cmake-dir)" && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)
find_package(hipsec REQUIRED)
add_executable(hip-ping ../hip-ping.cc)
target_link_libraries(hip-ping PRIVATE hipsec::hipsec)
