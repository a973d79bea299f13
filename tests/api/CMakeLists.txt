nekadj_test(interface LINK nekadj_api PkgConfig::OPENBLAS RANKS 3
            SOURCES ../support/failing_calloc.c)
target_link_options(test_interface PRIVATE LINKER:--wrap=calloc)
