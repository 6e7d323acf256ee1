# The Vulkan layer
# shellcheck shell=bash disable=SC2154 # scripts/bench sets the folders.
build_targets bench-layer VkLayer_itt_trace vulkan_test_driver
for draws in 6 10000; do
    for detail in frames submits passes calls; do
        VK_DRIVER_FILES=$build_dir/tests/lib/drivers/test_driver.json ITT_TRACE_DETAIL=$detail \
            VK_ADD_LAYER_PATH=$build_dir/share/vulkan/explicit_layer.d \
            "$build_dir/tests/bin/bench-layer" "$draws"
        rm capture.bin
    done
done
