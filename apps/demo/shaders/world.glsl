// What all shaders share: the frame's input, the camera, the sun and the sky.
#include "apps/demo/scene.h"

layout(binding = DEMO_BINDING_SCENE) uniform Scene {
    vec4 eye;
    vec4 forward;
    vec4 right;
    vec4 up;
    vec4 splash;
    float time_s;
    uint parity;
    uint gpu_load;
    vec4 fireflies[DEMO_FIREFLIES];
} scene;

const float NEAR = 2.0;
const float FAR = 70.0;
const float POOL_FLOOR = -1.0;
const vec3 TO_SUN = normalize(vec3(0.22, 0.15, 1.0));
const vec3 ACROSS_SUN = normalize(cross(vec3(0, 1, 0), TO_SUN));
const vec3 SUN_COLOR = vec3(1.0, 0.38, 0.1);
const vec3 GLOW_COLOR = vec3(0.02, 0.6, 1.0);

vec4 project(vec3 position)
{
    vec3 offset = position - scene.eye.xyz;
    float depth = dot(offset, scene.forward.xyz);
    return vec4(dot(offset, scene.right.xyz) / dot(scene.right, scene.right),
                -dot(offset, scene.up.xyz) / dot(scene.up, scene.up),
                (depth - NEAR) * FAR / (FAR - NEAR), depth);
}

vec3 view_ray(vec2 uv)
{
    vec2 screen = 2.0 * uv - 1.0;
    return normalize((scene.forward + screen.x * scene.right - screen.y * scene.up).xyz);
}

// Texture coordinates and depth in the shadow map.
vec3 seen_from_sun(vec3 position)
{
    const vec3 up = cross(TO_SUN, ACROSS_SUN);
    return 0.5 + vec3(dot(position, ACROSS_SUN) / 50.0, (dot(position, up) - 4.0) / 20.0,
                      -dot(position, TO_SUN) / 80.0);
}

// Rises to 1 towards the sun: a cheap stand-in for the phase function of haze.
float halo(vec3 ray, float tightness)
{
    return 1.0 / (1.0 + tightness * (1.0 - dot(ray, TO_SUN)));
}

vec3 sky(vec3 ray)
{
    float low = 1.0 / (1.0 + 9.0 * max(ray.y, 0.0));
    return vec3(0.003, 0.008, 0.035) + low * low * vec3(0.14, 0.03, 0.06) +
           low * halo(ray, 60.0) * SUN_COLOR;
}

// Odd rows are shifted by half a column. Rows run away from the camera, which saves overdraw.
vec2 column_center(int column)
{
    ivec2 cell = ivec2(column % DEMO_POOL_SIDE, column / DEMO_POOL_SIDE);
    return (vec2(cell.x + 0.5 * (cell.y & 1), cell.y) - 0.5 * DEMO_POOL_SIDE) * vec2(1.0, 0.866) +
           vec2(0.0, 4.0);
}

// The corners of a square around the origin, for six vertices in a row.
vec2 quad_corner(int vertex)
{
    int corner = vertex % 3 + vertex % 6 / 3;
    return 2.0 * vec2(corner & 1, corner >> 1) - 1.0;
}
