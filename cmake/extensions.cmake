# parley::extensions: Skills and Events, which need libyaml and OpenSSL. Their fakes go into parley::testing.

parley_sources(fakes toolkit/extensions/fake)
parley_sources(sources toolkit/extensions)
list(REMOVE_ITEM sources ${fakes})
parley_library(parley_extensions extensions ${sources})
target_link_libraries(parley_extensions PUBLIC parley_core PRIVATE PkgConfig::PARLEY_YAML OpenSSL::Crypto)

target_sources(parley_testing PRIVATE ${fakes})
set_source_files_properties(${fakes} PROPERTIES UNITY_GROUP fake_extensions)
target_link_libraries(parley_testing PUBLIC parley_extensions)
