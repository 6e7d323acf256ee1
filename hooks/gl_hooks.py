"""What the preload does in each function. Any other is only timed, at the detail CALLS."""

import re
from dataclasses import dataclass, replace

from gl_registry import Command


@dataclass(frozen=True)
class Hook:
    hooked: str = "CALLS"  # The least detail at which the program's calls come through us.
    timed: str = "CALLS"  # The least at which they are spans.
    role: str = "NONE"
    effect: str = "NONE"  # See enum ittg_gl_effect.
    # C statements, in which {0} is the first parameter. `returned` runs within the span, and
    # `after` once that has ended.
    before: str = ""
    returned: str = ""
    after: str = ""
    times_itself: bool = False  # `before` decides on the span, and has a `wait` to fill in.
    may_stall: bool = False  # See ITTG_NAME_MAY_STALL.
    # A C condition that does all that the call needs, so that it need not break a run of draws.
    shortcut: str = ""


_CONTEXT = "ittg_gl_thread.context"


def _on(part: str, function: str, *arguments: str) -> str:
    """Calls the function on that part of the thread's current context, if it has one."""
    passed = ", ".join((f"&ittg_gl_thread.context->{part}", *arguments))
    return f"if (ittg_gl_thread.context) {function}({passed})"


def _before(detail: str, function: str, *arguments: str, effect: str = "NONE") -> Hook:
    return Hook(detail, effect=effect, before=_on("commands", function, *arguments))


def _on_group(function: str, *arguments: str) -> str:
    return f"if ({_CONTEXT}) {function}({', '.join((f'{_CONTEXT}->group', *arguments))})"


def _code(function: str, *arguments: str) -> Hook:
    return Hook("PASSES", before=_on_group(f"ittg_gl_code_{function}", *arguments))


def _compile(function: str, *arguments: str) -> Hook:
    """The program in use may be the one that gets new code."""
    hook = _code(function, *arguments)
    return replace(hook, timed="PASSES",
                   before=f"{hook.before}; {_on('programs', 'ittg_gl_bound_programs_unsettle')}")


def _create_code(shader_type: str) -> Hook:
    return Hook("PASSES", after=_on_group("ittg_gl_code_create", "result", shader_type))


def _create_linked(count: str, texts: str) -> Hook:
    return Hook("PASSES", "PASSES",
                returned=_on_group("ittg_gl_code_create_linked", "result", "{0}", count, texts))


def _programs(function: str, *arguments: str) -> Hook:
    return Hook("PASSES", before=_on("programs", f"ittg_gl_bound_programs_{function}", *arguments))


def _label(length: str) -> Hook:
    arguments = "{0}, {1}, {3}", length
    return Hook("PASSES", before=f"{_on('commands', 'ittg_gl_commands_label_object', *arguments)}; "
                                 + _programs("label", *arguments).before)


def _delete_images(kind: str) -> Hook:
    return Hook("PASSES", before=_on_group("ittg_gl_images_delete", f"ittg_gl_{kind}", "{0}, {1}"))


def _timed(detail: str, role: str = "NONE", effect: str = "NONE", after: str = "") -> Hook:
    return Hook(detail, detail, role, effect, after=after)


def _work(effect: str, timed: str = "CALLS") -> Hook:
    return Hook("SUBMITS", timed, effect=effect, may_stall=effect == "TRANSFER")


def _window_system(before: str = "", after: str = "") -> Hook:
    return Hook("FRAMES", "SUBMITS", before=before, after=after)


def _binding(system: str, display: str, context: str, drawable: str) -> str:
    return (f"(struct ittg_gl_binding){{{{ITTG_{system}, {display}, {context}, "
            f"(uintptr_t){drawable}}}}}")


def _create_context(system: str, display: str, shared: str) -> Hook:
    binding = _binding(system, display, "result", "0")
    return _window_system(after=f"ittg_gl_context_created({binding}, {shared})")


def _make_current(system: str, display: str, context: str, drawable: str) -> Hook:
    binding = _binding(system, display, context, drawable)
    return _window_system(f"ittg_gl_context_before_switch({binding})",
                          f"if (result) {{{{ ittg_gl_context_switched({binding}); "
                          "ittg_gl_exit_watch(); }}")


def _swap(system: str, succeeded: str = "true") -> Hook:
    return _timed("FRAMES", "PRESENT", "SWAP",
                  f"if ({succeeded}) ittg_gl_context_swapped(ITTG_{system}, (uintptr_t){{1}})"
                  + "; if (result) ittg_gl_exit_note_driver_is_loaded()" * (system == "EGL"))


def _forget_drawable(system: str) -> Hook:
    return Hook("FRAMES", before=f"ittg_gl_drawable_forget(ITTG_{system}, (uintptr_t){{1}})")


def _fence(key: str, follows_work: str = "true") -> Hook:
    return _timed("SUBMITS", "SUBMIT", "FLUSH", f"ittg_gl_waits_fence_made({key}, {follows_work})")


def _egl_fence(c_type: str) -> Hook:
    """A native fence follows the context's work too, unless it is made from a descriptor."""
    attributes = f"(({c_type} *){{2}})"
    return _fence("(uintptr_t)result",
                  f"{{1}} == {_EGL_SYNC_FENCE} || ({{1}} == {_EGL_SYNC_NATIVE_FENCE} && result && "
                  f"(!{{2}} || {attributes}[0] == {_EGL_NONE} || {attributes}[1] == -1))")


def _fence_wait(key: str, timeout: str, signalled: str) -> Hook:
    return Hook("FRAMES", role="GPU_WAIT", times_itself=True,
                before=f"ittg_gl_waits_before_fence(&wait, {key}, {timeout})",
                returned=f"ittg_gl_waits_after_fence(&wait, {signalled})")


def _fence_poll(key: str, signalled: str, asks_status: str = "true") -> Hook:
    hook = _fence_wait(f"{asks_status} ? {key} : 0", "0", f"{asks_status} && {signalled}")
    return replace(hook, hooked="SUBMITS", role="NONE")


def _egl_fence_poll(c_type: str) -> Hook:
    return _fence_poll(_EGL_SYNC, f"result && *({c_type} *){{3}} == {_EGL_SIGNALED}",
                       f"{{2}} == {_EGL_SYNC_STATUS}")


def _context_wait(key: str) -> Hook:
    return Hook("SUBMITS", "SUBMITS", before=f"ittg_gl_waits_hold_context({key})")


def _query_result(size: int) -> Hook:
    return Hook("SUBMITS", role="GPU_WAIT", times_itself=True,
                before="ittg_gl_waits_before_query(&wait, {0}, {1}, {2})",
                returned=f"ittg_gl_waits_after_query(&wait, {{2}}, {size})")


def _finish(detail: str, function: str, *arguments: str) -> Hook:
    return Hook(detail, detail, "GPU_WAIT", "FINISH",
                returned=f"ittg_gl_waits_{function}({', '.join(arguments)})")


def _map(reads: str) -> Hook:
    return Hook("SUBMITS", "SUBMITS", may_stall=True,
                before=f"if ({reads}) " + _on("commands", "ittg_gl_commands_submit"),
                returned=f"if ({reads}) ittg_gl_waits_after_read()")


def _query_use(arguments: str, after: str = "") -> Hook:
    return replace(_before("SUBMITS", "ittg_gl_lists_before_query", arguments), after=after)


def _query_begin(name: str, stream: str) -> Hook:
    return _query_use(f"1, &{name}, true",
                      _on("queries", "ittg_gl_program_queries_begin", "{0}", stream, name))


def _query_end(stream: str) -> Hook:
    return Hook("SUBMITS",
                after=_on("queries", "ittg_gl_program_queries_end", "{0}", stream, _SUBMISSION))


def _getter(c_type: str) -> Hook:
    value = f"*({c_type} *){{1}}"
    return Hook("SUBMITS", after="if ({0} == ITTG_GL_GPU_DISJOINT && {1} && ittg_gl_thread.context "
                "&& ittg_gl_timestamps_share_disjoint("
                f"&ittg_gl_thread.context->commands.stamps, {value})) {value} = 1")


_VENDOR = "(ARB|EXT|OES|KHR|NV|APPLE|ANGLE|AMD)?"
_EGL_SYNC_STATUS, _EGL_SIGNALED, _EGL_CONDITION_SATISFIED = 0x30F1, 0x30F2, 0x30F6
_EGL_NONE, _EGL_SYNC_FENCE, _EGL_SYNC_NATIVE_FENCE = 0x3038, 0x30F9, 0x3144
_SYNC, _EGL_SYNC = "(uintptr_t){0}", "(uintptr_t){1}"
_NAMED_FENCE = "ittg_gl_waits_named_fence({0})"
_SUBMISSION = "ittg_gl_thread.context->commands.submissions"

# Each key is a regular expression for whole names. The first that matches applies.
HOOKS = {
    "glXGetProcAddress(ARB)?|eglGetProcAddress":
        Hook("FRAMES", effect="LOOK_UP",
             after="result = (__typeof__(result))ittg_gl_look_up_substitute({0}, (void *)result)"),

    "glXMake(Current|CurrentReadSGI|ContextCurrent)": _make_current("GLX", "{0}", "{last}", "{1}"),
    "glXMakeAssociatedContextCurrentAMD": _make_current("GLX", "NULL", "{0}", "0"),
    "eglMakeCurrent": _make_current("EGL", "{0}", "{3}", "{1}"),
    "eglReleaseThread": _make_current("EGL", "NULL", "NULL", "0"),
    "glXCreateContext(AttribsARB)?": _create_context("GLX", "{0}", "{2}"),
    "glXCreate(NewContext|ContextWithConfigSGIX)": _create_context("GLX", "{0}", "{3}"),
    r"glXCreateAssociatedContext\w*": _create_context("GLX", "NULL", "{1}"),
    "glXImportContextEXT": _create_context("GLX", "{0}", "NULL"),
    "eglCreateContext": _create_context("EGL", "{0}", "{2}"),
    "glXDestroyContext": _window_system("ittg_gl_context_destroy(ITTG_GLX, {1})"),
    "eglDestroyContext": _window_system("ittg_gl_context_destroy(ITTG_EGL, {1})"),
    "eglTerminate": _window_system("ittg_gl_contexts_terminate_egl_display({0})"),
    "glXDestroy(Window|Pbuffer|Pixmap|GLXPixmap|GLXPbufferSGIX)": _forget_drawable("GLX"),
    "eglDestroySurface": _forget_drawable("EGL"),

    "glXSwapBuffers|glXCopySubBufferMESA": _swap("GLX"),
    "glXSwapBuffersMscOML": _swap("GLX", "result >= 0"),
    r"eglSwapBuffers\w*|eglPostSubBufferNV": _swap("EGL", "result"),
    "glXSwapIntervalEXT":
        Hook("FRAMES", after="ittg_gl_drawable_set_interval(ITTG_GLX, {1}, {2})"),
    "glXSwapInterval(SGI|MESA)":
        Hook("FRAMES", after="if (!result) ittg_gl_context_set_interval(ITTG_GLX, (int){0})"),
    "eglSwapInterval":
        Hook("FRAMES", after="if (result) ittg_gl_context_set_interval(ITTG_EGL, {1})"),
    r"eglCreate(Platform)?WindowSurface\w*":
        Hook("FRAMES", after="ittg_gl_drawable_add_egl_window({0}, (uintptr_t)result)"),
    "glX(WaitForMscOML|WaitForSbcOML|WaitVideoSyncSGI|DelayBeforeSwapNV)":
        _timed("FRAMES", "PRESENT"),
    "glFlush": _timed("SUBMITS", "SUBMIT", "FLUSH"),
    "glFinish|glXWaitGL|eglWait(GL|Client)": _finish("FRAMES", "for_all_work"),
    f"glReadn?Pixels{_VENDOR}": _finish("FRAMES", "after_pixels", "{last}", "true"),
    r"glGetn?(Compressed)?(Multi)?Tex(ture)?(Sub)?Image\w*":
        _finish("SUBMITS", "after_pixels", "{last}", "false"),
    r"glGet(Named)?BufferSubData\w*": _finish("SUBMITS", "after_read"),
    r"glMap(Named)?BufferRange\w*":
        _map("({last} & (GL_MAP_READ_BIT | GL_MAP_UNSYNCHRONIZED_BIT)) == GL_MAP_READ_BIT"),
    r"glMap(Named)?Buffer\w*": _map("{last} != GL_WRITE_ONLY"),

    f"glFenceSync{_VENDOR}": _fence("(uintptr_t)result"),
    f"glSetFence{_VENDOR}": _fence(_NAMED_FENCE),
    "eglCreateSync": _egl_fence("intptr_t"),
    "eglCreateSyncKHR": _egl_fence("int32_t"),
    "glCreateSyncFromCLeventARB|glImportSyncEXT":
        Hook("SUBMITS", after="ittg_gl_waits_fence_made((uintptr_t)result, false)"),
    f"glWaitSync{_VENDOR}": _context_wait(_SYNC),
    "eglWaitSync(KHR)?": _context_wait(_EGL_SYNC),
    f"glClientWaitSync{_VENDOR}": _fence_wait(
        _SYNC, "{2}", "result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED"),
    "eglClientWaitSync(KHR)?":
        _fence_wait(_EGL_SYNC, "{3}", f"result == {_EGL_CONDITION_SATISFIED}"),
    f"glFinishFence{_VENDOR}": _fence_wait(_NAMED_FENCE, "UINT64_MAX", "true"),
    f"glTestFence{_VENDOR}": _fence_poll(_NAMED_FENCE, "result"),
    f"glGetSynciv{_VENDOR}": _fence_poll(
        _SYNC, "{2} > 0 && {4} && *(GLint *){4} == GL_SIGNALED", "{1} == GL_SYNC_STATUS"),
    "glGetFenceivNV":
        _fence_poll(_NAMED_FENCE, "{2} && *(GLint *){2}", "{1} == GL_FENCE_STATUS_NV"),
    "eglGetSyncAttrib": _egl_fence_poll("intptr_t"),
    "eglGetSyncAttribKHR": _egl_fence_poll("int32_t"),

    "glBegin": _before("SUBMITS", "ittg_gl_lists_before_begin", effect="OPEN_PRIMITIVE"),
    "glCallList": _before("SUBMITS", "ittg_gl_lists_before_call", "{0}", effect="DRAW"),
    "glCallLists": _before("SUBMITS", "ittg_gl_lists_before_call", "0", effect="DRAW"),
    "glEnd": Hook("SUBMITS", after=_on("commands", "ittg_gl_lists_after_end")),
    "glNewList": _before("SUBMITS", "ittg_gl_lists_before_new", "{0}, {1}"),
    "glEndList": Hook("SUBMITS", after=_on("commands", "ittg_gl_lists_after_end_list")),
    r"gl(Multi(Mode)?)?Draw(?!Buffer)\w+|glCallCommandListNV|glRect[dfisx]v?(OES)?"
    "|glEvalMesh[12]": _work("DRAW"),
    r"glDispatchCompute\w*": _work("DISPATCH"),
    r"glClear|glClearBuffer(fi|fv|iv|uiv)|gl(Multicast)?BlitFramebuffer\w*|glCopyPixels|glBitmap"
    r"|glAccum|gl(Stencil|Cover|StencilThenCover)(Fill|Stroke)Path\w*": _work("PAINT"),
    r"gl(Compressed|Copy)?(Multi)?Tex(ture)?(Sub)?Image[123]D\w*|glGenerate\w*Mipmap\w*":
        _work("TRANSFER", "PASSES"),
    r"glCopy(Image|(Named)?Buffer)SubData\w*|glClear(Tex\w*Image|(Named)?Buffer(Sub)?Data)\w*":
        _work("TRANSFER"),
    r"glClearNamedFramebuffer\w*":
        _before("SUBMITS", "ittg_gl_commands_begin", "ITTG_GL_PAINT, {0}"),
    "glBlitNamedFramebuffer": _before("SUBMITS", "ittg_gl_commands_begin", "ITTG_GL_PAINT, {1}"),

    f"glBeginQuery{_VENDOR}": _query_begin("{1}", "0"),
    "glBeginQueryIndexed": _query_begin("{2}", "{1}"),
    f"glEndQuery{_VENDOR}": _query_end("0"),
    "glEndQueryIndexed": _query_end("{1}"),
    f"glQueryCounter{_VENDOR}": _query_use(
        "1, &{0}, true", _on("queries", "ittg_gl_program_queries_put", "{0}", _SUBMISSION)),
    f"glBeginOcclusionQuery{_VENDOR}": _query_use("1, &{0}, true"),
    r"glGetQueryObjectu?i64v\w*": _query_result(8),
    r"glGetQueryObject\w+": _query_result(4),
    f"glIsQuery{_VENDOR}": _query_use("1, &{0}, false"),
    f"glDelete(Occlusion)?Queries{_VENDOR}": _query_use("{0}, {1}, false"),
    "glGetBooleanv": _getter("GLboolean"),
    "glGetIntegerv": _getter("GLint"),
    f"glGetInteger64v{_VENDOR}": _getter("GLint64"),
    "glGetFloatv": _getter("GLfloat"),

    "glPushDebugGroup(KHR)?": _before("PASSES", "ittg_gl_commands_push_group", "{3}, {2}"),
    "glPushGroupMarkerEXT": _before("PASSES", "ittg_gl_commands_push_group", "{1}, {0} ?: -1"),
    "glPopDebugGroup(KHR)?|glPopGroupMarkerEXT": _before("PASSES", "ittg_gl_commands_pop_group"),
    f"glBindFramebuffer{_VENDOR}": _before("SUBMITS", "ittg_gl_commands_bind", "{0}, {1}"),
    f"glDeleteFramebuffers{_VENDOR}":
        _before("PASSES", "ittg_gl_commands_delete_framebuffers", "{0}, {1}"),
    f"glDeleteTextures{_VENDOR}": _delete_images("texture"),
    f"glDeleteRenderbuffers{_VENDOR}": _delete_images("renderbuffer"),
    f"glTextureView{_VENDOR}":
        Hook("PASSES", after=_on_group("ittg_gl_images_add_view", "{0}, {2}, {3}, {4}")),
    "glObjectLabel(KHR)?": _label("{2}"),
    "glLabelObjectEXT": _label("{2} ?: -1"),

    "glCreateShader(ObjectARB)?": _create_code("{0}"),
    "glCreateProgram(ObjectARB)?": _create_code("0"),
    "glDelete(Shader|Program|ObjectARB)": _programs("delete", "{0}"),
    "glAttach(Shader|ObjectARB)": _code("attach", "{0}, {1}"),
    "glDetach(Shader|ObjectARB)": _code("detach", "{0}, {1}"),
    "glShaderSource(ARB)?": _code("set_source", "{0}, {1}, {2}, {3}"),
    r"gl(CompileShader|LinkProgram)\w*": _compile("compile", "{0}"),
    "glShaderBinary": _compile("load_shaders", "{0}, {1}, {3}, {4}"),
    "glSpecializeShader(ARB)?": _compile("specialize", "{0}, {1}, {2}, {3}, {4}"),
    "glProgramBinary(OES)?": _compile("load_program", "{0}, {2}, {3}"),
    "glCreateShaderProgramv(EXT)?": _create_linked("{1}", "{2}"),
    "glCreateShaderProgramEXT": _create_linked("1", "(const char *[]){{{1}}}"),
    "glProgramStringARB":
        Hook("PASSES", "PASSES", before="ittg_gl_code_compile_assembly({0}, {3}, {2})"),
    "glGet(Shader|Program)iv|glGetObjectParameterivARB":
        replace(_code("ask", "{0}, {1}"), timed="PASSES"),
    "glUseProgram(ObjectARB)?": replace(
        _programs("use", "{0}"),
        shortcut=f"{_CONTEXT} && ittg_gl_bound_programs_use_again(&{_CONTEXT}->programs, {{0}})"),
    "glBindProgramPipeline(EXT)?": _programs("bind_pipeline", "{0}"),
    "glUseProgramStages(EXT)?": _programs("set_stages", "{0}, {1}, {2}"),
    "glDeleteProgramPipelines(EXT)?": _programs("delete_pipelines", "{0}, {1}"),

    # The other calls that can hitch.
    r"glGetProgramBinary\w*|gl(Named)?BufferStorage\w*|glUnmap(Named)?Buffer\w*"
    r"|gl(Tex(ture)?|(Named)?Renderbuffer)Storage\w*": _timed("PASSES"),
    r"gl(Named)?Buffer(Sub)?Data\w*": replace(_timed("PASSES"), may_stall=True),
}
_PATTERNS = [(re.compile(names), hook) for names, hook in HOOKS.items()]


# The commands of each kind below differ in their parameters, but the registry names those alike.

def _attachment(names: set[str]) -> Hook:
    image = "ittg_gl_texture(texture)" if "texture" in names else \
            "ittg_gl_renderbuffer(renderbuffer)"
    function, whose = ("attach", "framebuffer") if "framebuffer" in names else \
                      ("attach_to_bound", "target")
    return _before("PASSES", f"ittg_gl_commands_{function}", whose, "attachment", image,
                   "level" if "level" in names else "0")


def _allocation(names: set[str]) -> str:
    """Notes the size of an image's first level, if it has two dimensions or more."""
    formats = names & {"internalformat", "internalFormat"}
    samples = names & {"samples", "colorSamples"}
    if not formats or "height" not in names:
        return ""
    storage = f"{formats.pop()}, width, height, {samples.pop() if samples else 0}"
    kind = names & {"texture", "renderbuffer"}
    note = (_on_group("ittg_gl_images_allocate", "ittg_gl_{0}({0})".format(*kind), storage) if kind
            else f"if ({_CONTEXT}) ittg_gl_context_allocated({_CONTEXT}, target, {storage})")
    # Uploads are hooked at a lower level too, where passes have no names.
    is_first_level = "!level" if "level" in names else "true"
    return f"if ({is_first_level} && ittg_gl_entries_detail() >= ITTG_DETAIL_PASSES) {note}"


def size_of(command: Command) -> str:
    """A C expression for the counts of a draw or a dispatch, if the CPU has them."""
    names = {name for _, name in command.parameters}
    if "num_groups_x" in names:
        return "ittg_gpu_grid_size(ITTG_DRAW_GROUPS, num_groups_x, num_groups_y, num_groups_z)"
    if command.name == "glDrawMeshTasksNV":
        return "ittg_gpu_draw_size(ITTG_DRAW_GROUPS, count, 1)"
    shape = re.match(r"gl(Multi(?:Mode)?)?Draw(?:Range)?(Arrays|Element)", command.name)
    if not shape or "count" not in names:
        return ""
    unit = "ITTG_DRAW_VERTICES" if shape[2] == "Arrays" else "ITTG_DRAW_INDICES"
    number = next(iter(names & {"drawcount", "instancecount", "primcount"}), "1")
    return (f"ittg_gl_draw_size({unit}, {number}, count, 1)" if shape[1]
            else f"ittg_gl_draw_size({unit}, 1, &(GLsizei){{count}}, {number})")


def is_illegal_in_primitive(command: Command) -> bool:
    """Of the few commands that glBegin allows, only these three are hooked below CALLS."""
    hook = hook_of(command)
    return (hook.hooked != "CALLS" and hook.effect != "LOOK_UP"
            and command.name not in ("glCallList", "glCallLists", "glEnd"))


def hook_of(command: Command) -> Hook:
    name, names = command.name, {name for _, name in command.parameters}
    if re.match("gl(Named)?Framebuffer(Texture|Renderbuffer)", name):
        return _attachment(names)
    hook = next((hook for pattern, hook in _PATTERNS if pattern.fullmatch(name)), Hook())
    if re.match("gl(Tex(ture)?(Image|Storage)|(Named)?RenderbufferStorage)", name):
        return replace(hook, after=_allocation(names))
    return hook


def _newer(name: str, count: int) -> Command:
    return Command(name, "void", tuple(("GLint", f"argument{i}") for i in range(count)))


# These are newer than some registries that we build with. All that they take are 32-bit numbers.
NEWER_COMMANDS = [_newer("glBlitFramebufferLayerEXT", 12), _newer("glBlitFramebufferLayersEXT", 10)]


def _egl(names: str, result: str, *types: str) -> list[Command]:
    parameters = tuple((c_type, f"argument{i}") for i, c_type in enumerate(types))
    return [Command(f"egl{name}", result, parameters) for name in names.split()]


# Debian ships no registry for EGL, so these are all of it that the preload knows.
_POINTER, _INT, _BOOLEAN = "void *", "int32_t", "unsigned"
EGL_COMMANDS = [
    *_egl("GetProcAddress", _POINTER, _POINTER),
    *_egl("CreateContext CreateWindowSurface CreatePlatformWindowSurface "
          "CreatePlatformWindowSurfaceEXT", _POINTER, *[_POINTER] * 4),
    *_egl("SwapInterval", _BOOLEAN, _POINTER, _INT),
    *_egl("MakeCurrent", _BOOLEAN, *[_POINTER] * 4),
    *_egl("ReleaseThread WaitGL WaitClient", _BOOLEAN),
    *_egl("Terminate", _BOOLEAN, _POINTER),
    *_egl("SwapBuffers DestroyContext DestroySurface", _BOOLEAN, _POINTER, _POINTER),
    *_egl("SwapBuffersWithDamageKHR SwapBuffersWithDamageEXT", _BOOLEAN, *[_POINTER] * 3, _INT),
    *_egl("SwapBuffersRegionNOK SwapBuffersRegion2NOK",
          _BOOLEAN, _POINTER, _POINTER, _INT, _POINTER),
    *_egl("PostSubBufferNV", _BOOLEAN, _POINTER, _POINTER, *[_INT] * 4),
    *_egl("CreateSync CreateSyncKHR", _POINTER, _POINTER, "unsigned", _POINTER),
    *_egl("WaitSync WaitSyncKHR", _INT, _POINTER, _POINTER, _INT),
    *_egl("GetSyncAttrib GetSyncAttribKHR", _BOOLEAN, _POINTER, _POINTER, _INT, _POINTER),
    *_egl("ClientWaitSync ClientWaitSyncKHR", _INT, _POINTER, _POINTER, _INT, "uint64_t"),
]
