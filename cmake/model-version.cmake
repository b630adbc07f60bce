# Writes a source file with a digest of all that decides a result. Run with -P; see CMakeLists.txt.
file(GLOB_RECURSE files RELATIVE ${root} ${root}/model/*.h ${root}/model/*.cc ${root}/model/*.toml
     ${root}/helper/*.h ${root}/helper/*.cc)
set(digests "")
foreach(name IN LISTS files)
  file(SHA256 ${root}/${name} digest)
  string(APPEND digests "${name} ${digest}\n")
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${output} "namespace ns3::hipsec { const char* ModelVersion() { return \"${digest}\"; } }\n")
