/* Makes a gem's state and swaps its compiled methods in. */
#include "mrbaot_private.h"

/* S->roots starts with these, and then has each class that has been found, and whatever else is kept. */
enum { ROOT_ENV, ROOT_NEXT_GEM, ROOT_CLASSES };

static struct REnv *
env_of(const aot_state *S)
{
  return mrb_proc_ptr(RARRAY_PTR(S->roots)[ROOT_ENV])->e.env;
}

static mrb_int
root_of_class(int index)
{
  return ROOT_CLASSES + index - AOT_KINDS;
}

void
mrbaot_keep_class(aot_state *S, int index, mrb_value c)
{
  mrb_ary_set(S->mrb, S->roots, root_of_class(index), c);
}

void
mrbaot_keep_value(aot_state *S, mrb_value v)
{
  AOT_ASSERT(RARRAY_LEN(S->roots) >= root_of_class(S->gem->n_classes));
  mrb_ary_push(S->mrb, S->roots, v);
}

void
mrbaot_keep(aot_state *S, void *object)
{
  mrbaot_keep_value(S, mrb_obj_value(object));
}

struct RProc *
mrbaot_native_proc(aot_state *S, mrb_func_t function)
{
  struct RProc *p = mrb_proc_new_cfunc(S->mrb, function);
  p->e.env = env_of(S);
  p->flags |= MRB_PROC_ENVSET;
  return p;
}

/* The state is the stack of an env that all the gem's procs share, so mrb_close frees it with the heap. */
static aot_state *
move_state(mrb_state *mrb, const aot_state *from, size_t size)
{
  aot_state *S = (aot_state *)mrb_malloc_simple(mrb, size);
  if (!S) return NULL;
  memset(S, 0, size);
  S->roots = from->roots;
  S->gem = from->gem;
  mrb_free(mrb, env_of(S)->stack);
  env_of(S)->stack = &S->roots;
  return S;
}

aot_state *
mrbaot_wake(mrb_state *mrb, const aot_state *asleep)
{
  const aot_gem *gem = asleep->gem;
  aot_state *S = move_state(mrb, asleep, gem->size);
  if (!S) return NULL;
  S->mrb = mrb;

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
  for (int i = AOT_KINDS; i < gem->n_classes; i++) {
    mrb_value found = RARRAY_PTR(S->roots)[root_of_class(i)];
    if (!mrb_nil_p(found)) classes[i] = mrb_class_ptr(found);
  }
  return S;
}

static aot_state *
new_state(mrb_state *mrb, const aot_gem *gem)
{
  aot_state asleep;
  asleep.gem = gem;
  asleep.roots = mrbaot_hidden(mrb_ary_new_capa(mrb, root_of_class(gem->n_classes) + gem->n_bodies));
  struct RProc *holder = mrb_proc_new_cfunc_with_env(mrb, mrbaot_resume, 1, &asleep.roots);
  holder->e.env->c = mrb->object_class;
  holder->e.env->mid = 0;
  mrb_ary_push(mrb, asleep.roots, mrbaot_hidden(mrb_obj_value(holder)));

  /* Not by mrb_gc_register, whose list shows in global_variables. */
  mrb_ary_push(mrb, asleep.roots, mrbaot_kept(mrb, MRBAOT_KEY_STATES));
  mrbaot_keep_as(mrb, MRBAOT_KEY_STATES, asleep.roots);
  for (int i = AOT_KINDS; i < gem->n_classes; i++) mrb_ary_push(mrb, asleep.roots, mrb_nil_value());
  return mrbaot_wake(mrb, &asleep);
}

/* Leaves the method alone unless the class's own entry is bytecode. Whether it is the bytecode that was compiled is not
   asked until native code is to run. */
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
  if (!name) return;
  mrb_method_t old = mrb_method_search_vm(mrb, &found, name);
  if (MRB_METHOD_UNDEF_P(old) || !MRB_METHOD_PROC_P(old) || found != origin) return;
  const struct RProc *bytecode = MRB_METHOD_PROC(old);
  if (!mrbaot_is_plain_method(bytecode)) return;

  struct RProc *p = mrbaot_native_proc(S, method->entry);
  mrb_method_t native;
  MRB_METHOD_FROM_PROC(native, p);
#ifdef MRB_METHOD_VISIBILITY
  MRB_METHOD_SET_VISIBILITY(native, MRB_METHOD_VISIBILITY(old));
  /* Defining `initialize` makes it private, which would undo a `public`. */
  if (aot_is_public(old) && strncmp(mrb_sym_name(mrb, name), "initialize", 10) == 0) return;
#endif
  mrb_gc_protect(mrb, mrb_obj_value((void *)bytecode));
  mrb_define_method_raw(mrb, owner, name, native);
  p->upper = bytecode;
  mrb_field_write_barrier(mrb, (struct RBasic *)p, (struct RBasic *)bytecode);
}

static mrb_value
install(mrb_state *mrb, void *data)
{
  const aot_gem *gem = (const aot_gem *)data;
  mrbaot_self_test(mrb);
  if (!mrbaot_findings.layouts_hold) return mrb_nil_value();
  aot_state *S = new_state(mrb, gem);
  if (!S) return mrb_nil_value();
  int arena = mrb_gc_arena_save(mrb);
  for (int i = 0; i < gem->n_methods; i++) {
    swap(S, &gem->methods[i]);
    mrb_gc_arena_restore(mrb, arena);
  }
  if (AOT_SLEEPS) move_state(mrb, S, offsetof(aot_state, exiting));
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
