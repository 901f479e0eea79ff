/* Runs a script whose bytecode is linked into the program. */
#include "mrbaot_embed.h"
#include "mrbaot_private.h"
#include <mruby/dump.h>

/* NULL for bytecode that the VM refuses. */
static struct RProc *
read_top_level(mrb_state *mrb, const uint8_t *bytecode)
{
  mrb_irep *irep = mrb_read_irep(mrb, bytecode);
  if (!irep) return NULL;
  struct RProc *top = mrb_proc_new(mrb, irep);
  mrb_irep_decref(mrb, irep);
  top->c = NULL;
  return top;
}

mrb_value
mrbaot_load_script(mrb_state *mrb, const uint8_t *bytecode, aot_script_entry *entry)
{
  struct RProc *top = read_top_level(mrb, bytecode);
  if (!top) return mrb_load_irep(mrb, bytecode); /* to fail as that does */
  mrb_value result = mrb_top_run(mrb, entry(mrb, top), mrb_top_self(mrb), 0);

#ifdef MRBAOT_INSPECTS_METHODS
  /* Without the hooks, a native method would show the arity and parameters of a C function. */
  if (!mrbaot_findings.counter_works) return result;
#endif
  int arena = mrb_gc_arena_save(mrb);
  mrb_gc_protect(mrb, result);
  mrbaot_catch_up(mrb);
  mrb_gc_arena_restore(mrb, arena);
  return result;
}

mrb_value
mrbaot_continue_with_script(mrb_state *mrb, const uint8_t *bytecode, aot_script_entry *entry)
{
  struct RProc *top = read_top_level(mrb, bytecode);
  if (!top) return mrb_load_irep(mrb, bytecode);
  top->upper = NULL;
  top->e.target_class = mrb->object_class;
  top = entry(mrb, top);

  ptrdiff_t depth = mrb->c->ci - mrb->c->cibase;
  mrb_value self = mrb_yield_cont(mrb, mrb_obj_value(top), mrb_top_self(mrb), 0, NULL);
  /* That has passed an empty Array, in the register of the first local. */
  mrb_callinfo *ci = mrb->c->cibase + depth;
  ci->stack[1] = mrb_nil_value();
  ci->n = 0;
  ci->mid = 0;
  ci->u.target_class = mrb->object_class;
  return self;
}
