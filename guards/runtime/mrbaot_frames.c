/* Grows the VM's frames, and hands them to it. */
#include "mrbaot_private.h"

static mrb_value
nothing(mrb_state *mrb, mrb_value self)
{
  (void)mrb;
  return self;
}

/* The VM grows its own array, by a call from its last frame. So it stays the size that it would have
   been, and SystemStackError comes at the interpreter's depth. */
void
mrbaot_reserve_frames(mrb_state *mrb, ptrdiff_t count)
{
  struct mrb_context *c = mrb->c;
  while (AOT_RARE(c->ciend - c->cibase < count)) {
    ptrdiff_t top = c->ci - c->cibase;
    mrb_value call = mrb_obj_value(mrb_proc_new_cfunc(mrb, nothing));
    mrb_value *above = c->ci->stack + aot_block_register(c->ci) + 1;
    while (c->ci + 1 < c->ciend) aot_push_blank(c, above);
    mrb_yield_with_class(mrb, call, 0, NULL, mrb_nil_value(), mrb->object_class);
    c->ci = c->cibase + top;
  }
}

/* Lets the VM go on from the top frame. After a C function it pops one frame, and one without a class makes
   it reload the frame below. Called from C there is no loop to return to, so one starts, as it would have. */
mrb_value
mrbaot_hand_over(mrb_state *mrb, ptrdiff_t root)
{
  struct mrb_context *c = mrb->c;
  if (root >= 0 && c->cibase[root].cci != AOT_FROM_VM) {
    c->cibase[root].cci = AOT_OWNS_LOOP;
    mrb_value result = mrb_vm_exec(mrb, c->ci->proc, c->ci->pc);
    aot_push_blank(mrb->c, mrb->c->ci->stack);
    return result;
  }
  if (AOT_RARE(c->ci + 1 == c->ciend)) {
    /* The VM's frames are full, and its limit must not move: borrow one slot past their end. */
    size_t count = (size_t)(c->ciend - c->cibase);
    mrb_callinfo *frames = (mrb_callinfo *)mrb_malloc(mrb, (count + 1) * sizeof *frames);
    memcpy(frames, c->cibase, count * sizeof *frames);
    mrb_free(mrb, c->cibase);
    c->cibase = frames;
    c->ciend = frames + count;
    c->ci = c->ciend - 1;
  }
  aot_push_blank(c, c->ci->stack + aot_frame_size(c->ci, c->ci->proc));
  return mrb_nil_value();
}
