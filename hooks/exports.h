/* Decides where a call to one of our exports goes. Outside the global scope that depends on who
 * calls: one plugin may link to the system's GL, and another to a copy of its own. Any thread. */
#ifndef ITTG_HOOKS_EXPORTS_H
#define ITTG_HOOKS_EXPORTS_H

/* stubs.S calls this for each call, until the global scope has the function. */
void *ittg_gl_exports_bind(int index, const void *caller);

#endif
