/* Finishes the calls of Array.new { } that an exit has interrupted, where Array#initialize is written in C. Its C frame
   cannot be rebuilt, so this takes its place: the block's frames run in a loop of the VM of their own, as they would
   have, and the remaining elements are yielded for. */
#include "mrbaot_private.h"

enum { ARRAY_REGISTER, SIZE_REGISTER, BLOCK_REGISTER };

typedef struct {
  ptrdiff_t frame;
  mrb_value thrown; /* in the block's frames, or undef */
} filling;

static mrb_value
finish(mrb_state *mrb, void *data)
{
  const filling *f = (const filling *)data;
  const mrb_value *registers = mrb->c->cibase[f->frame].stack;
  mrb_value array = registers[ARRAY_REGISTER], block = registers[BLOCK_REGISTER];
  mrb_int size = mrb_fixnum(registers[SIZE_REGISTER]), i = RARRAY_LEN(array);
  int arena = mrb_gc_arena_save(mrb);

  int is_in_block = mrb->c->ci > mrb->c->cibase + f->frame;
  if (is_in_block) mrb_ary_set(mrb, array, i++, mrbaot_run_loop(mrb, f->frame + 1, f->thrown));
  for (; i < size; i++) {
    mrb_gc_arena_restore(mrb, arena);
    mrb_ary_set(mrb, array, i, mrb_yield(mrb, block, mrb_fixnum_value(i)));
  }
  return array;
}

void
mrbaot_finish_fillings(mrb_state *mrb, ptrdiff_t root, aot_ending *ending)
{
  AOT_ASSERT(!(ending->flags & AOT_SUSPENDS)); /* no fiber yields across a C function */
  mrb_value thrown = ending->flags & AOT_THROWS ? ending->value : mrb_undef_value();
  int arena = mrb_gc_arena_save(mrb);
  for (ptrdiff_t frame = mrb->c->ci - mrb->c->cibase; frame > root; frame--) {
    mrb_callinfo *ci = mrb->c->cibase + frame;
    if (ci->cci != AOT_IS_FILLING) continue;
    ci->cci = AOT_FROM_VM;
    if (ci == mrb->c->ci && !mrb_undef_p(thrown)) continue;

    filling f = {frame, thrown};
    mrb_bool failed;
    thrown = mrb_protect_error(mrb, finish, &f, &failed);
    mrb_gc_arena_restore(mrb, arena);
    if (failed) {
      mrb_gc_protect(mrb, thrown);
      continue;
    }
    /* Its receiver is its result, and lies where the caller looks for that. */
    thrown = mrb_undef_value();
    mrb->c->ci--;
  }
  ending->value = thrown;
  ending->flags = mrb_undef_p(thrown) ? 0 : AOT_THROWS | AOT_KEEPS_FRAMES;
}
