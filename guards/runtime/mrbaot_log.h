/* What the two steps of an exit share: mrbaot_log.c boxes the records, and mrbaot_exit.c makes frames of them. */
#ifndef MRBAOT_LOG_H
#define MRBAOT_LOG_H

#include "mrbaot_private.h"

MRB_BEGIN_DECL
void mrbaot_read_recipe(const aot_gem *gem, int32_t offset, aot_recipe *head);
MRB_END_DECL

static inline unsigned
aot_state_of_call(const mrb_value *record)
{
  return (unsigned)mrb_fixnum(*record);
}

/* The slots from a function's record to the next function's, or 0 if it is the innermost. */
static inline int
aot_slots_to_callee(const aot_recipe *r, const mrb_value *record)
{
  if (!r->has_call) return AOT_SLOTS(r->advance);
  unsigned state = aot_state_of_call(record + AOT_SLOTS(r->advance));
  return state & AOT_IN_CALLEE ? AOT_SLOTS(r->advance + (int)(state / AOT_ADVANCE_UNIT)) : 0;
}

#endif
