/* Stands in for Microsoft's header, which clang does not bring. */
#include <stddef.h>
int strcmp(const char *, const char *);
