/* A library with variables and functions that have the names of GL's, and nothing else of GL. */
#ifndef TESTS_SUPPORT_GL_NAMESAKES_LIBRARY_H
#define TESTS_SUPPORT_GL_NAMESAKES_LIBRARY_H

typedef int answer_function(void);

extern answer_function *glClear;           /* Its constructor sets this. */
extern answer_function *glGetString;       /* The dynamic linker sets this. */
extern answer_function *eglGetProcAddress; /* This is left to its user. */
extern const int glEnable[2];
extern const int *const pointer_into_variable;

double glFlush(double first, double second);
double glFinish(int count, ...);
int glEnd(void);
int call_own_function(void);
answer_function *point_to_own_function(void);
int call_users_function(void);

/* Whether the page of a constant that needed relocation cannot be written. */
int is_still_protected(void);

#endif
