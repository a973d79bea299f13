nekadj_layer(app . identity results resume output commands stability bench)
target_link_libraries(nekadj_app PUBLIC nekadj_lib PkgConfig::JANSSON
                      PRIVATE PkgConfig::OPENBLAS PkgConfig::XXHASH)
target_compile_definitions(nekadj_app PUBLIC NEKADJ_VERSION="${PROJECT_VERSION}")
# app/identity/arithmetic.c tells builds apart by it.
target_link_options(nekadj_app INTERFACE LINKER:--build-id)

add_executable(nekadj main.c)
target_link_libraries(nekadj PRIVATE nekadj_app)
set_target_properties(nekadj PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Libraries from modules or an environment are then found where they were at the build.
set_target_properties(nekadj PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS nekadj)
