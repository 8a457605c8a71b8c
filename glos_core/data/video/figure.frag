// Lights a surface, and gives sRGB multiplied by alpha. quick_renderer.py puts the version and the features above.

uniform vec4 colour;  // linear
uniform float roughness;
uniform vec2 alphas;  // the range of alpha that this pass draws
uniform bool blends;
#ifdef TEXTURED
uniform sampler2D colour_map;
in vec2 surface_uv;
#endif
#ifdef TINTED
in vec4 surface_tint;
#endif

#ifdef LIT
uniform vec3 key;  // the directions to the lights
uniform vec3 fill;
uniform vec3 rim;
uniform sampler2DShadow shadow_map;
in vec3 surface_normal;
in vec3 shadow_place;
out vec4 pixel;

const vec3 VIEWER = vec3(0.0, 0.0, 1.0);
const float SHADOW_BLUR = 0.002;
const float SHADOW_BIAS = 0.0016;

// The share of the key light that arrives.
float daylight() {
    vec3 place = shadow_place - vec3(0.0, 0.0, SHADOW_BIAS);
    return 0.25 * (
        texture(shadow_map, place + SHADOW_BLUR * vec3(1.0, 0.4, 0.0))
        + texture(shadow_map, place + SHADOW_BLUR * vec3(-0.4, 1.0, 0.0))
        + texture(shadow_map, place + SHADOW_BLUR * vec3(-1.0, -0.4, 0.0))
        + texture(shadow_map, place + SHADOW_BLUR * vec3(0.4, -1.0, 0.0)));
}

vec3 lit(vec3 albedo) {
    vec3 normal = normalize(gl_FrontFacing ? surface_normal : -surface_normal);
    float facing = clamp(normal.z, 0.0, 1.0);
    float keyed = max(dot(normal, key), 0.0) * mix(0.62, 1.0, daylight());
    // Surfaces darken as they turn from the viewer, which sets each finger off from its neighbours.
    float ambient = (0.17 + 0.05 * normal.y) * (0.45 + 0.55 * facing);
    vec3 light = vec3(0.70, 0.68, 0.65) * keyed + vec3(0.24, 0.25, 0.27) * max(dot(normal, fill), 0.0) + ambient;
    float edge = max(dot(normal, rim) + 0.25, 0.0) * (1.0 - facing);
    float gloss = 1.0 - roughness;
    float highlight = pow(max(dot(normal, normalize(key + VIEWER)), 1e-4), exp2(1.0 + 8.0 * gloss));
    return albedo * (light + 0.5 * edge) + 0.02 * edge + keyed * highlight * (0.012 + 0.7 * gloss * gloss * gloss * gloss);
}

vec3 encoded(vec3 linear) {
    linear = clamp(linear, 1e-6, 1.0);
    return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}
#endif

void main() {
    vec4 surface = colour;
#if defined(TEXTURED) && (defined(LIT) || defined(HOLES))
    surface *= texture(colour_map, surface_uv);
#endif
#ifdef TINTED
    surface *= surface_tint;
#endif
#ifdef HOLES
    if (surface.a < alphas.x || surface.a >= alphas.y) discard;
#endif
#ifdef LIT
#ifndef UNLIT
    surface.rgb = lit(surface.rgb);
#endif
    pixel = vec4(encoded(surface.rgb), 1.0) * (blends ? surface.a : 1.0);
#endif
}
