/* The oldest name of the header. */
#include "ittnotify.h"
