/* Swaps a method in as soon as its definition has run, while its gem or script is still loading.
   A script never stops loading: its top level may be the program's main loop, and its tasks may define more. */
#include "mrbaot_private.h"

/* The roots of each state that looks out for definitions, in an Array; or NULL. */
static __attribute__((noinline)) struct RArray *
loading_states(mrb_state *mrb)
{
  mrb_value states = mrbaot_kept(mrb, MRBAOT_KEY_LOADING);
  return mrb_array_p(states) ? mrb_ary_ptr(states) : NULL;
}

static int
count_of(const struct RArray *states)
{
  return states ? (int)ARY_LEN(states) : 0;
}

static aot_state *
state_at(const struct RArray *states, int index)
{
  return mrbaot_state_in(ARY_PTR(states) + index);
}

typedef struct {
  struct RClass *owner;
  mrb_sym name;
  const struct RProc *proc;
} definition;

static int
is_nameless(mrb_state *mrb, const struct RClass *c)
{
  mrb_sym class_name = mrb_intern_check_cstr(mrb, "__classname__");
  return c->tt != MRB_TT_SCLASS && mrb_undef_p(*mrbaot_own_variable(c, class_name));
}

/* The body is recognised at once, so that another definition of the name cannot pass for one that was admitted. */
static int
try_method(aot_state *S, const aot_method *method, const definition *d)
{
  struct RClass *expected = mrbaot_class(S, method->owner);
  /* In the block of Struct.new or Class.new, the constant that will hold the class is not assigned yet. */
  int may_be_owner = expected ? expected == d->owner : is_nameless(S->mrb, d->owner);
  if (!may_be_owner || !mrbaot_is_body(S, d->proc, method->body)) return 0;

  AOT_PART(S, mrb_sym, symbols)[method->name] = d->name;
  mrbaot_swap_in(S, method, d->owner);
  return 1;
}

static const aot_method *
next_named(const aot_gem *gem, const aot_method *method, const char *name, size_t length)
{
  for (; method < gem->methods + gem->n_methods; method++) {
    if ((method->flags & AOT_IS_EARLY) && aot_has_name(gem, method->name, name, length)) return method;
  }
  return NULL;
}

static int
try_state(aot_state *S, const definition *d)
{
  for (const aot_method *method = S->gem->methods;; method++) {
    /* A short name is unpacked into a buffer that the next one overwrites. */
    mrb_int length = 0;
    const char *name = mrb_sym_name_len(S->mrb, d->name, &length);
    method = name ? next_named(S->gem, method, name, (size_t)length) : NULL;
    if (!method) return 0;
    if (try_method(S, method, d)) return 1;
  }
}

/* The newest state comes first. */
static mrb_value
try_states(mrb_state *mrb, void *data)
{
  struct RArray *states = loading_states(mrb);
  for (int i = count_of(states) - 1; i >= 0; i--) {
    aot_state *S = state_at(states, i);
    if (S && try_state(S, (const definition *)data)) break;
  }
  return mrb_nil_value();
}

/* If memory runs out, what is not done yet stays bytecode. */
static void
attempt_quietly(mrb_state *mrb, mrb_protect_error_func *work, void *data)
{
  if (mrb->exc) return;
  int arena = mrb_gc_arena_save(mrb);
  mrb_protect_error(mrb, work, data, NULL);
  mrb_gc_arena_restore(mrb, arena);
}

/* That of another copy of the runtime, or NULL. */
static mrbaot_listener *earlier_listener;

static void
note_definition(mrb_state *mrb, struct RClass *c, mrb_sym name, const struct RProc *p)
{
  if (earlier_listener) earlier_listener(mrb, c, name, p);

  /* The listener serves the whole process, so this VM may be one that is still opening. */
  if (!mrb->nil_class || !mrbaot_is_plain_method(p)) return;
  if (count_of(loading_states(mrb)) == 0) return;
  definition d = {mrbaot_link_owner(c), name, p};
  attempt_quietly(mrb, try_states, &d);
}

static void
listen_for_definitions(void)
{
  static int is_listening;
  mrbaot_listener *listener = mrbaot_on_definition;
  if (is_listening || listener == note_definition) return;
  earlier_listener = listener;
  mrbaot_on_definition = note_definition;
  is_listening = 1;
}

aot_state *
mrbaot_end_loading(mrb_state *mrb, const aot_gem *gem)
{
  struct RArray *states = loading_states(mrb);
  for (int i = 0; i < count_of(states); i++) {
    aot_state *S = state_at(states, i);
    if (!S || S->gem != gem) continue;
    for (; i + 1 < count_of(states); i++) ARY_PTR(states)[i] = ARY_PTR(states)[i + 1];
    mrb_ary_pop(mrb, mrb_obj_value(states));
    return S;
  }
  return NULL;
}

typedef struct {
  const aot_gem *gem;
  aot_state *S;
} beginning;

/* A script that is loaded again has new procs, and so gets a new state. */
static mrb_value
begin(mrb_state *mrb, void *data)
{
  beginning *b = (beginning *)data;
  aot_state *earlier = mrbaot_end_loading(mrb, b->gem);
  if (earlier) mrbaot_let_go(earlier);

  aot_state *S = mrbaot_new_state(mrb, b->gem);
  if (!S) return mrb_nil_value();
  if (!loading_states(mrb)) mrbaot_keep_as(mrb, MRBAOT_KEY_LOADING, mrbaot_hidden(mrb_ary_new(mrb)));
  mrb_ary_push(mrb, mrb_obj_value(loading_states(mrb)), S->roots);
  listen_for_definitions();
  b->S = S;
  return mrb_nil_value();
}

aot_state *
mrbaot_begin_loading(mrb_state *mrb, const aot_gem *gem)
{
  beginning b = {gem, NULL};
  attempt_quietly(mrb, begin, &b);
  return b.S;
}

static mrb_value
swap_the_rest(mrb_state *mrb, void *data)
{
  struct RArray *states = loading_states(mrb);
  (void)data;
  for (int i = 0; i < count_of(states); i++) {
    aot_state *S = state_at(states, i);
    if (S) mrbaot_swap_all(S);
  }
  return mrb_nil_value();
}

void
mrbaot_catch_up(mrb_state *mrb)
{
  attempt_quietly(mrb, swap_the_rest, NULL);
}
