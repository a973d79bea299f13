set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_XOPEN_SOURCE=700)
add_compile_options(-Wall -Wextra "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wmissing-prototypes>")
# Only inlined functions pass wide vectors, so their calling convention needs no warning.
add_compile_options(-Wno-psabi)
if(NEKADJ_WERROR)
  add_compile_options(-Werror)
endif()
if(NEKADJ_SANITIZE)
  add_compile_options(-fsanitize=${NEKADJ_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${NEKADJ_SANITIZE})
endif()
option(NEKADJ_FUZZ "Build the libFuzzer programs; needs Clang" OFF)
if(NEKADJ_FUZZ)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fsanitize=fuzzer-no-link> -Wno-pass-failed)
  add_link_options($<$<LINK_LANGUAGE:C>:-fsanitize=fuzzer-no-link>)
endif()

# Flags for the numerical loops. `omp simd` needs no OpenMP run time: it only lets a marked sum be
# vectorized, in an order that is fixed for one build.
include(CheckCCompilerFlag)
set(NEKADJ_TUNING -fopenmp-simd -ffp-contract=fast -fno-math-errno)
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  # A marked loop that stays scalar is still right, and which ones do varies with the processor.
  list(APPEND NEKADJ_TUNING -Wno-pass-failed)
endif()
if(NEKADJ_NATIVE)
  foreach(flag -march=native -mprefer-vector-width=512)
    string(MAKE_C_IDENTIFIER "HAVE${flag}" supported)
    check_c_compiler_flag(${flag} ${supported})
    if(${supported})
      list(APPEND NEKADJ_TUNING ${flag})
    endif()
  endforeach()
endif()

include(${PROJECT_SOURCE_DIR}/checkpoint/cmake/IncludeOrder.cmake)

# nekadj_layer(NAME [FOLDER...]) makes one layer of the program from the sources of this folder. Its
# headers are included as "NAME/header.h", and are found only by targets that link the layer, so an
# include against the layers' direction does not compile. The subfolders are listed from the lowest
# to the highest, and an include against that order fails the build too.
function(nekadj_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(nekadj_${name} STATIC ${sources})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(nekadj_${name} PUBLIC ${headers})
  target_compile_options(nekadj_${name} PRIVATE ${NEKADJ_TUNING})
  # The program and the shared library link the same objects, and so give the same bits.
  set_target_properties(nekadj_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        C_VISIBILITY_PRESET hidden)
  if(ARGN)
    nekadj_include_order(nekadj_${name} ${CMAKE_CURRENT_SOURCE_DIR} ${name}/ ${ARGN})
  endif()
endfunction()
