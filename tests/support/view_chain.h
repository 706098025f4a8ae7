#ifndef TESTS_SUPPORT_VIEW_CHAIN_H
#define TESTS_SUPPORT_VIEW_CHAIN_H

#include "support/dice.h"

#include <mdlayout/mdlayout.h>

/*
 * Takes up to `length` random views, each of the one before. Checks each view's shape, and that its
 * indices address the elements of its parent that they should; then audits it.
 */
void check_view_chain(dice *d, const mdl_mapping *m, int length);

#endif
