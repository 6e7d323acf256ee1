/* Intel keeps the older calls under this name. Ours are all in the one header. */
#include "../ittnotify.h"
