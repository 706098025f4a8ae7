/* Has the compiler check a function whose second parameter is a printf format. */
#ifndef MDLAYOUT_PICTURE_FORMAT_H
#define MDLAYOUT_PICTURE_FORMAT_H

#include <stdio.h>

#ifdef __MINGW32__ /* There, plain "printf" means Microsoft's, which lacks %zu. */
#define PRINTF_LIKE __attribute__((format(__MINGW_PRINTF_FORMAT, 2, 3)))
#else
#define PRINTF_LIKE __attribute__((format(printf, 2, 3)))
#endif

#endif
