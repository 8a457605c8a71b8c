// Skins a vertex into the signer's space. quick_renderer.py puts the version and the features above this line.

uniform sampler2D joint_rows;  // a row of texels for each joint: the first three rows of its matrix
uniform mat4 lens;
uniform mat4 shadow_lens;

in vec3 position;
in vec3 normal;
in vec4 joints;
in vec4 weights;
#ifdef TEXTURED
in vec2 uv;
out vec2 surface_uv;
#endif
#ifdef TINTED
in vec4 tint;
out vec4 surface_tint;
#endif
#ifdef LIT
out vec3 surface_normal;
out vec3 shadow_place;

const float SHADOW_LIFT = 0.014;  // off the surface, so that it does not shade itself
#endif

vec4 skin_row(int row) {
    vec4 blended = vec4(0.0);
    for (int slot = 0; slot < 4; slot++) {
        blended += weights[slot] * texelFetch(joint_rows, ivec2(row, int(joints[slot])), 0);
    }
    return blended;
}

void main() {
    mat3x4 skin = mat3x4(skin_row(0), skin_row(1), skin_row(2));
    vec3 place = vec4(position, 1.0) * skin;
    gl_Position = lens * vec4(place, 1.0);
#ifdef TEXTURED
    surface_uv = uv;
#endif
#ifdef TINTED
    surface_tint = tint;
#endif
#ifdef LIT
    surface_normal = normalize(vec4(normal, 0.0) * skin);
    vec3 lift = SHADOW_LIFT * surface_normal * (surface_normal.z < -0.3 ? -1.0 : 1.0);
    shadow_place = (shadow_lens * vec4(place + lift, 1.0)).xyz * 0.5 + 0.5;
#endif
}
