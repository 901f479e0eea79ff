/* Makes a gem's state and swaps its compiled methods in. */
#include "mrbaot_private.h"

enum { ROOT_ENV }; /* the first of S->roots */

void
mrbaot_keep(aot_state *S, void *object)
{
  mrb_ary_push(S->mrb, S->roots, mrb_obj_value(object));
}

struct RProc *
mrbaot_native_proc(aot_state *S, mrb_func_t function)
{
  struct RProc *p = mrb_proc_new_cfunc(S->mrb, function);
  p->e.env = mrb_proc_ptr(RARRAY_PTR(S->roots)[ROOT_ENV])->e.env;
  p->flags |= MRB_PROC_ENVSET;
  return p;
}

/* The state is the stack of an env that all the gem's procs share, so mrb_close frees it with the heap. */
static aot_state *
new_state(mrb_state *mrb, const aot_gem *gem)
{
  mrb_value roots = mrb_ary_new(mrb);
  struct RProc *holder = mrb_proc_new_cfunc_with_env(mrb, mrbaot_resume, 1, &roots);
  mrb_ary_push(mrb, roots, mrb_obj_value(holder));
  /* Not by mrb_gc_register, whose list shows in global_variables. */
  struct RObject *object = (struct RObject *)mrb->object_class;
  mrb_sym states = mrb_intern_static(mrb, "__mrbaot_states__", 17);
  mrb_ary_push(mrb, roots, mrb_obj_iv_get(mrb, object, states));
  mrb_obj_iv_set(mrb, object, states, roots);

  aot_state *S = (aot_state *)mrb_calloc(mrb, 1, gem->size);
  S->roots = roots;
  S->mrb = mrb;
  S->gem = gem;
  mrb_free(mrb, holder->e.env->stack);
  holder->e.env->stack = &S->roots;
  holder->e.env->c = mrb->object_class;
  holder->e.env->mid = 0;

  S->replaced = MRBAOT_REPLACED(mrb);
  S->attached = mrb_intern_cstr(mrb, "__attached__");
  const char *name = gem->symbols;
  for (int i = 0; i < gem->n_symbols; i++) {
    size_t length = (uint8_t)name[0] | (size_t)(uint8_t)name[1] << 8;
    AOT_PART(S, mrb_sym, symbols)[i] = mrb_intern_static(mrb, name + 2, length);
    name += length + 3;
  }

  struct RClass **classes = AOT_PART(S, struct RClass *, classes);
  classes[AOT_NIL] = mrb->nil_class;
  classes[AOT_FALSE] = mrb->false_class;
  classes[AOT_TRUE] = mrb->true_class;
  classes[AOT_INTEGER] = mrb->integer_class;
#ifndef MRB_NO_FLOAT
  classes[AOT_FLOAT] = mrb->float_class;
#endif
  classes[AOT_SYMBOL] = mrb->symbol_class;
  classes[AOT_STRING] = mrb->string_class;
  classes[AOT_ARRAY] = mrb->array_class;
  classes[AOT_HASH] = mrb->hash_class;
  classes[AOT_RANGE] = mrb->range_class;
  classes[AOT_PROC] = mrb->proc_class;
  classes[AOT_OBJECT] = mrb->object_class;
  return S;
}

/* Leaves the method alone unless the class's own entry is the bytecode that was compiled. */
static void
swap(aot_state *S, const aot_method *method)
{
  mrb_state *mrb = S->mrb;
  struct RClass *owner = mrbaot_class(S, method->owner), *origin = owner;
  if (!owner) return;
  MRB_CLASS_ORIGIN(origin);
  if (mrb_frozen_p(owner) || mrb_frozen_p(origin)) return;

  struct RClass *found = origin;
  mrb_sym name = aot_symbol(S, method->name);
  mrb_method_t old = mrb_method_search_vm(mrb, &found, name), native;
  if (MRB_METHOD_UNDEF_P(old) || !MRB_METHOD_PROC_P(old) || found != origin) return;
  const struct RProc *bytecode = MRB_METHOD_PROC(old);
  if (!mrbaot_is_body(S, bytecode, method->body)) return;

  struct RProc *p = mrbaot_native_proc(S, method->entry);
  MRB_METHOD_FROM_PROC(native, p);
#ifdef MRB_METHOD_VISIBILITY
  MRB_METHOD_SET_VISIBILITY(native, MRB_METHOD_VISIBILITY(old));
  /* Defining `initialize` makes it private, which would undo a `public`. */
  if (aot_is_public(old) && strncmp(mrb_sym_name(mrb, name), "initialize", 10) == 0) return;
#endif
  mrb_define_method_raw(mrb, owner, name, native);
  p->upper = bytecode;
}

static mrb_value
install(mrb_state *mrb, void *data)
{
  const aot_gem *gem = (const aot_gem *)data;
  mrbaot_self_test(mrb);
  if (!mrbaot_findings.layouts_hold) return mrb_nil_value();
  aot_state *S = new_state(mrb, gem);
  int arena = mrb_gc_arena_save(mrb);
  for (int i = 0; i < gem->n_methods; i++) {
    swap(S, &gem->methods[i]);
    mrb_gc_arena_restore(mrb, arena);
  }
  return mrb_nil_value();
}

/* If memory runs out, the methods not yet swapped stay bytecode. */
void
mrbaot_install(mrb_state *mrb, const aot_gem *gem)
{
  if (mrb->exc) return;
  int arena = mrb_gc_arena_save(mrb);
  mrb_protect_error(mrb, install, (void *)gem, NULL);
  mrb_gc_arena_restore(mrb, arena);
}
