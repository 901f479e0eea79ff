/* What the loader of a script needs, where that is linked into another program. */
#ifndef MRBAOT_EMBED_H
#define MRBAOT_EMBED_H

#include "mrbaot.h"
#include <mruby/irep.h>

MRB_BEGIN_DECL

/* A script's generated entry. */
typedef struct RProc *aot_script_entry(mrb_state *mrb, struct RProc *top);

/* mrb_load_irep, with native code. */
mrb_value mrbaot_load_script(mrb_state *mrb, const uint8_t *bytecode, aot_script_entry *entry);

/* For a C method to return. The script then runs in that method's place, with no C frame below it, so it may wait. */
mrb_value mrbaot_continue_with_script(mrb_state *mrb, const uint8_t *bytecode, aot_script_entry *entry);

MRB_END_DECL

#endif
