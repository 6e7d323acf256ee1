#version 450
#extension GL_GOOGLE_include_directive : require
// One step of the damped wave equation on the grid of columns.
#include "world.glsl"

layout(local_size_x = DEMO_WAVE_GROUP_SIZE) in;

// The ripple's height and speed, then the column's height and glow.
layout(binding = DEMO_BINDING_WAVES) buffer Waves {
    vec4 waves[2][DEMO_COLUMNS];
};

float ripple_at(ivec2 cell)
{
    cell = clamp(cell, 0, DEMO_POOL_SIDE - 1);
    return waves[1 - scene.parity][cell.y * DEMO_POOL_SIDE + cell.x].x;
}

float random(uint seed)
{
    seed *= 0x9e3779b9u;
    seed = (seed ^ seed >> 15) * 0x85ebca6bu;
    return float((seed ^ seed >> 13) & 0xffffu) / 65536.0;
}

void main()
{
    int column = int(gl_GlobalInvocationID.x);
    ivec2 cell = ivec2(column % DEMO_POOL_SIDE, column / DEMO_POOL_SIDE);
    vec2 center = column_center(column);

    int shift = cell.y & 1;
    float around = ripple_at(cell - ivec2(1, 0)) + ripple_at(cell + ivec2(1, 0));
    for (int dy = -1; dy <= 1; dy += 2)
        around += ripple_at(cell + ivec2(shift - 1, dy)) + ripple_at(cell + ivec2(shift, dy));

    // The shore soaks the waves up.
    float shore = smoothstep(13.0, 20.0, length(center - vec2(0.0, 1.0)));
    vec2 from_splash = center - scene.splash.xz;
    vec2 ripple = waves[1 - scene.parity][column].xy;
    ripple.y += 0.008 * (around - 6.0 * ripple.x) - 0.003 * ripple.x -
                0.045 * scene.splash.y * exp(-0.45 * dot(from_splash, from_splash));
    ripple.y *= 0.996 - 0.15 * shore;
    ripple.x += ripple.y;

    float swell = 0.12 * sin(0.5 * center.x + scene.time_s) * sin(0.4 * center.y - scene.time_s);
    float chance = random(column);
    float pillar = chance > 0.9 ? 3.0 + 7.0 * random(column + DEMO_COLUMNS) : 0.0;
    float rock = shore * (1.5 * chance + 0.008 * center.x * center.x + pillar);
    float glow = (1.0 - shore) * (0.05 + 3.5 * max(ripple.x + 0.15 * swell, 0.0));
    waves[scene.parity][column] = vec4(ripple, max(ripple.x + swell, POOL_FLOOR) + rock, glow);
}
