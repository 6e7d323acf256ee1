/* The doctor's check of the OpenGL driver, through a context that needs no window. */
#include "apps/itt-trace/doctor_checks.h"
#include "apps/self_check/egl.h"

void ittg_doctor_check_gl(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    if (!ittg_egl_open(ITTG_EGL_DEFAULT_DEVICE)) {
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GL driver",
                        "EGL gives no context to try. To run GL programs, install libegl1 and your "
                        "GPU's driver or libgl1-mesa-dri.");
        return;
    }

    ittg_doctor_log(ITTG_DOCTOR_OK, "GL driver", "%s, %s%s", ITTG_GL(glGetString)(GL_RENDERER),
                    ittg_egl_is_embedded() ? "" : "OpenGL ", ITTG_GL(glGetString)(GL_VERSION));
    int bits = ittg_egl_timestamp_bits();
    if (bits)
        ittg_doctor_log(ITTG_DOCTOR_OK, "GL timestamps", "%d bits", bits);
    else
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GL timestamps",
                        "it has none, so captures will have no GPU times. Try a newer driver.");
}
