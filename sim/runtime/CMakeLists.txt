lanewise_library(runtime USES lanewise_config lanewise_exec lanewise_gpu lanewise_profile
                 lanewise_report lanewise_sampling lanewise_stats)
target_link_libraries(lanewise_runtime INTERFACE $<IF:${starts_quickly},lanewise_compiler_loader,lanewise_codegen>)
# The cache of compiled code is keyed by it.
target_link_options(lanewise_runtime INTERFACE LINKER:--build-id)

# What run_program needs at run time.
add_custom_target(lanewise_programs)
add_dependencies(lanewise_programs lanewise_hip lanewise_opencl lanewise-hipcc)

lanewise_subfolders()
