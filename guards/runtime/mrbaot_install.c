/* Makes a gem's state and swaps its compiled methods in. */
#include "mrbaot_private.h"

/* S->roots starts with these, and then has the bytecode of each method, and each class that has been found. */
enum { ROOT_ENV, ROOT_NEXT_GEM, ROOT_KEPT, ROOT_METHODS };

static struct REnv *
env_of(const aot_state *S)
{
  return mrb_proc_ptr(RARRAY_PTR(S->roots)[ROOT_ENV])->e.env;
}

static mrb_int
root_of_class(const aot_gem *gem, int index)
{
  return ROOT_METHODS + gem->n_methods + index - AOT_KINDS;
}

void
mrbaot_keep_class(aot_state *S, int index, mrb_value c)
{
  mrb_ary_set(S->mrb, S->roots, root_of_class(S->gem, index), c);
}

void
mrbaot_keep(aot_state *S, void *object)
{
  if (mrb_nil_p(RARRAY_PTR(S->roots)[ROOT_KEPT]))
    mrb_ary_set(S->mrb, S->roots, ROOT_KEPT, mrbaot_hidden(mrb_ary_new(S->mrb)));
  mrb_ary_push(S->mrb, RARRAY_PTR(S->roots)[ROOT_KEPT], mrb_obj_value(object));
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
  for (int i = 0; i < gem->n_methods; i++) {
    mrb_value bytecode = RARRAY_PTR(S->roots)[ROOT_METHODS + i];
    if (!mrb_nil_p(bytecode)) AOT_PART(S, const struct RProc *, bodies)[gem->methods[i].body] = mrb_proc_ptr(bytecode);
  }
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
  for (int i = AOT_KINDS; i < gem->n_classes; i++) {
    mrb_value found = RARRAY_PTR(S->roots)[root_of_class(gem, i)];
    if (!mrb_nil_p(found)) classes[i] = mrb_class_ptr(found);
  }
  return S;
}

static aot_state *
new_state(mrb_state *mrb, const aot_gem *gem)
{
  aot_state asleep;
  asleep.gem = gem;
  asleep.roots = mrbaot_hidden(mrb_ary_new_capa(mrb, root_of_class(gem, gem->n_classes)));
  struct RProc *holder = mrb_proc_new_cfunc_with_env(mrb, mrbaot_resume, 1, &asleep.roots);
  holder->e.env->c = mrb->object_class;
  holder->e.env->mid = 0;
  mrb_ary_push(mrb, asleep.roots, mrbaot_hidden(mrb_obj_value(holder)));

  /* Not by mrb_gc_register, whose list shows in global_variables. */
  struct RObject *object = (struct RObject *)mrb->object_class;
  mrb_sym states = mrb_intern_static(mrb, "__mrbaot_states__", 17);
  mrb_ary_push(mrb, asleep.roots, mrb_obj_iv_get(mrb, object, states));
  mrb_obj_iv_set(mrb, object, states, asleep.roots);
  for (int i = ROOT_KEPT; i < root_of_class(gem, gem->n_classes); i++) mrb_ary_push(mrb, asleep.roots, mrb_nil_value());
  return mrbaot_wake(mrb, &asleep);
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
  if (!mrbaot_is_compiled_from(S, bytecode, method->body)) return;
  mrb_ary_set(mrb, S->roots, ROOT_METHODS + (mrb_int)(method - S->gem->methods), mrb_obj_value((void *)bytecode));
  AOT_PART(S, const struct RProc *, bodies)[method->body] = bytecode;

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
