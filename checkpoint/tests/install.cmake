# Builds and installs the library on its own, moves the prefix, and builds the examples against it
# through the CMake package and through pkg-config. Takes SOURCE, WORK, COMPILER and GENERATOR.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(build source folder)
  run(${CMAKE_COMMAND} -S ${source} -B ${folder} -G ${GENERATOR} -DCMAKE_C_COMPILER=${COMPILER}
      -DCMAKE_BUILD_TYPE=Debug ${ARGN})
  run(${CMAKE_COMMAND} --build ${folder})
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
build(${SOURCE} library -DCMAKE_INSTALL_LIBDIR=lib)
run(${CMAKE_COMMAND} --install library --prefix first-prefix)
file(RENAME ${WORK}/first-prefix ${WORK}/prefix)
build(${SOURCE}/examples examples -DCMAKE_PREFIX_PATH=${WORK}/prefix)

set(ENV{PKG_CONFIG_PATH} "prefix/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
execute_process(COMMAND pkg-config --cflags --libs nekadj-checkpoint OUTPUT_VARIABLE flags
                WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(flags UNIX_COMMAND "${flags}")
run(${COMPILER} ${SOURCE}/examples/ode.c -o ode ${flags})
run(./ode)
