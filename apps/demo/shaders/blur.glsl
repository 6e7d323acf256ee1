// A Gaussian blur along one axis, of whatever is brighter than `threshold`.
vec3 blur(sampler2D image, vec2 uv, vec2 stride, float threshold)
{
    const float weights[] = {0.2, 0.172, 0.121, 0.072, 0.035};
    vec3 sum = vec3(0);
    for (int i = -4; i <= 4; i++)
        sum += weights[abs(i)] * max(textureLod(image, uv + i * stride, 0.0).rgb - threshold, 0.0);
    return sum;
}
