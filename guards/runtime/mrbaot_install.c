/* Makes a gem's state and swaps its compiled methods in. */
#include "mrbaot_private.h"

/* S->roots starts with these, and then has each class that has been found, and whatever else is kept. */
enum { ROOT_ENV, ROOT_NEXT_GEM, ROOT_CLASSES };

static struct REnv *
env_of(const aot_state *S)
{
  return mrb_proc_ptr(RARRAY_PTR(S->roots)[ROOT_ENV])->e.env;
}

/* Apart, because an mrb_value may take much code to pass. */
static __attribute__((noinline)) void
set_root(mrb_state *mrb, const mrb_value *roots, int index, const mrb_value *v)
{
  mrb_ary_set(mrb, *roots, index, *v);
}

static int
root_of_class(int index)
{
  return ROOT_CLASSES + index - AOT_KINDS;
}

void
mrbaot_keep_class(aot_state *S, int index, const mrb_value *c)
{
  set_root(S->mrb, &S->roots, root_of_class(index), c);
}

void
mrbaot_keep(aot_state *S, void *object)
{
  AOT_ASSERT(RARRAY_LEN(S->roots) >= root_of_class(S->gem->n_classes));
  mrb_ary_push(S->mrb, S->roots, mrb_obj_value(object));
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

/* Never called. Its address tells this copy of the runtime from any other, so no linker may take it for theirs. */
static mrb_value
mark_of_this_copy(mrb_state *mrb, mrb_value self)
{
  (void)mrb, (void)self;
  return mrbaot_nil;
}

aot_state *
mrbaot_state_in(const mrb_value *roots)
{
  const struct RProc *holder = mrb_proc_ptr(RARRAY_PTR(*roots)[ROOT_ENV]);
  return holder->body.func == mark_of_this_copy ? aot_state_of(holder) : NULL;
}

static const mrb_value *
next_roots(const mrb_value *roots)
{
  return RARRAY_PTR(*roots) + ROOT_NEXT_GEM;
}

void
mrbaot_let_go(aot_state *S)
{
  mrb_state *mrb = S->mrb;
  const mrb_value first = mrbaot_kept(mrb, MRBAOT_KEY_STATES), *earlier = &first;
  if (mrb_ptr(first) == mrb_ptr(S->roots)) {
    mrbaot_keep_as(mrb, MRBAOT_KEY_STATES, *next_roots(&S->roots));
  }
  else {
    while (mrb_ptr(*next_roots(earlier)) != mrb_ptr(S->roots)) earlier = next_roots(earlier);
    set_root(mrb, earlier, ROOT_NEXT_GEM, next_roots(&S->roots));
  }
  set_root(mrb, &S->roots, ROOT_NEXT_GEM, &mrbaot_nil);
}

aot_state *
mrbaot_new_state(mrb_state *mrb, const aot_gem *gem)
{
  mrbaot_self_test(mrb);
  if (!mrbaot_findings.layouts_hold) return NULL;
  if (gem->optional.find_attr_functions) gem->optional.find_attr_functions(mrb);

  aot_state asleep;
  asleep.gem = gem;
  asleep.roots = mrb_ary_new_capa(mrb, root_of_class(gem->n_classes) + gem->n_bodies);
  mrbaot_hidden(asleep.roots);
  struct RProc *holder = mrb_proc_new_cfunc_with_env(mrb, mark_of_this_copy, 1, &asleep.roots);
  holder->e.env->c = mrb->object_class;
  holder->e.env->mid = 0;
  mrb_value root = mrbaot_hidden(mrb_obj_value(holder));
  set_root(mrb, &asleep.roots, ROOT_ENV, &root);

  /* Not by mrb_gc_register, whose list shows in global_variables. */
  root = mrbaot_kept(mrb, MRBAOT_KEY_STATES);
  set_root(mrb, &asleep.roots, ROOT_NEXT_GEM, &root);
  mrbaot_keep_as(mrb, MRBAOT_KEY_STATES, asleep.roots);
  for (int i = AOT_KINDS; i < gem->n_classes; i++) set_root(mrb, &asleep.roots, root_of_class(i), &mrbaot_nil);
  return mrbaot_wake(mrb, &asleep);
}

/* An entry in a class's own table of methods. */
typedef struct {
  struct RClass *owner;
  mrb_sym name;
  mrb_method_t method;
  const struct RProc *proc; /* NULL unless it is a proc that can be replaced without a trace */
} entry;

static entry
entry_of(aot_state *S, const aot_method *method)
{
  entry e = AOT_EMPTY;
  e.owner = mrbaot_class(S, method->owner);
  e.name = aot_symbol(S, method->name);
  if (!e.owner || !e.name) return e;
  struct RClass *origin = e.owner;
  MRB_CLASS_ORIGIN(origin);
  if (mrb_frozen_p(e.owner) || mrb_frozen_p(origin)) return e;

  struct RClass *found_in = origin;
  e.method = mrbaot_peek_method(S->mrb, &found_in, e.name);
  if (MRB_METHOD_UNDEF_P(e.method) || !MRB_METHOD_PROC_P(e.method) || found_in != origin) return e;
#ifdef MRB_METHOD_VISIBILITY
  /* Defining one of these makes it private, which would undo a `public`. */
  int is_made_private = mrbaot_is_among(S->mrb, e.name, "\12initialize\17initialize_copy\23respond_to_missing?");
  if (is_made_private && aot_is_public(e.method)) return e;
#endif
  e.proc = MRB_METHOD_PROC(e.method);

  /* Once the body is known, the method may have been admitted, and nothing would ask again. */
  int is_known = aot_body_proc(S, method->body) != NULL;
  if (is_known && mrbaot_is_plain_method(e.proc) && !mrbaot_is_body(S, e.proc, method->body)) e.proc = NULL;
  return e;
}

static void
replace(mrb_state *mrb, const entry *e, const struct RProc *p)
{
  mrb_method_t m;
  MRB_METHOD_FROM_PROC(m, (struct RProc *)p);
#ifdef MRB_METHOD_VISIBILITY
  MRB_METHOD_SET_VISIBILITY(m, MRB_METHOD_VISIBILITY(e->method));
#endif
  mrb_define_method_raw(mrb, e->owner, e->name, m);
}

/* Whether the class has the very bytecode that was compiled is not asked until native code is to run. */
static void
swap(aot_state *S, const aot_method *method)
{
  /* Without the counter each call would check its facts, which only a method that need not wait can repay. */
  int is_eager = (S->gem->flags & AOT_IS_EAGER) || !method->wait;
  if (!mrbaot_findings.counter_works && !is_eager) return;
  if (!method->entry && !(method->flags & AOT_RUNS_SHADOW)) return;
  entry e = entry_of(S, method);
  if (!e.proc || !mrbaot_is_plain_method(e.proc) || aot_is_shadow(S, method->body, e.proc->body.irep)) return;
  if (!method->entry) {
    const struct RProc *shadow = mrbaot_is_body(S, e.proc, method->body) ? mrbaot_shadow(S, method->body) : NULL;
    if (shadow) replace(S->mrb, &e, shadow);
    return;
  }
  struct RProc *native = mrbaot_native_proc(S, method->entry);
  native->upper = e.proc;
  replace(S->mrb, &e, native);
}

typedef struct {
  aot_state *S;
  const aot_method *method;
  const struct RProc *native;
} installed;

static mrb_value
swap_back(mrb_state *mrb, void *data)
{
  const installed *i = (const installed *)data;
  entry e = entry_of(i->S, i->method);
  /* Defining a proc without an env gives it the class, which must be the one that it has. */
  const struct RProc *bytecode = i->native->upper;
  int keeps_scope = MRB_PROC_ENV_P(bytecode) || bytecode->e.target_class == e.owner;
  if (e.proc == i->native && keeps_scope && !(e.owner->flags & MRB_FL_CLASS_IS_PREPENDED)) replace(mrb, &e, bytecode);
  return mrb_nil_value();
}

void
mrbaot_uninstall(aot_state *S, const aot_method *method, const struct RProc *native)
{
  installed i = {S, method, native};
  mrb_protect_error(S->mrb, swap_back, &i, NULL);
}

static mrb_value
swap_one(mrb_state *mrb, void *data)
{
  const installed *i = (const installed *)data;
  (void)mrb;
  swap(i->S, i->method);
  return mrb_nil_value();
}

/* The class stands in the table only for the while, as it may never get the name that the table has for it. */
void
mrbaot_swap_in(aot_state *S, const aot_method *method, struct RClass *owner)
{
  struct RClass **slot = AOT_PART(S, struct RClass *, classes) + method->owner;
  installed i = {S, method, NULL};
  struct RClass *before = *slot;
  *slot = owner;
  mrb_protect_error(S->mrb, swap_one, &i, NULL);
  *slot = before;
}

void
mrbaot_swap_all(aot_state *S)
{
  int arena = mrb_gc_arena_save(S->mrb);
  for (int i = 0; i < S->gem->n_methods; i++) {
    swap(S, &S->gem->methods[i]);
    mrb_gc_arena_restore(S->mrb, arena);
  }
}

static int
has_been_called(const aot_state *S)
{
  for (int i = 0; i < S->gem->n_methods; i++) {
    if (*aot_method_stamp(S, &S->gem->methods[i])) return 1;
  }
  return 0;
}

static mrb_value
install(mrb_state *mrb, void *data)
{
  const aot_gem *gem = (const aot_gem *)data;
  aot_state *S = mrbaot_end_loading(mrb, gem);
  if (!S) S = mrbaot_new_state(mrb, gem);
  if (!S) return mrb_nil_value();
  mrbaot_swap_all(S);
  if (has_been_called(S) || S->hook_key) return mrb_nil_value();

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
