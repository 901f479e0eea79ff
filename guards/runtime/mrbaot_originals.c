/* Tells a builtin from a C function that a host program has put in its place, in a VM without the hooks.
   It asks a scratch VM, which has only mruby's own methods. The embedding file defines
     MRBAOT_OPEN_CORE(mrb)    to open that, with the allocator of the real one
     MRBAOT_CORE_GEMS(each)   to list the initialisers of the gems that extend the core's classes */
#include "mrbaot_private.h"

#ifdef MRBAOT_IS_EMBEDDED

typedef void gem_initialiser(mrb_state *mrb);

/* The library may lack any of them. */
#define DECLARE_INITIALISER(name) __attribute__((weak)) gem_initialiser name;
#define LIST_INITIALISER(name) name,
MRB_BEGIN_DECL
MRBAOT_CORE_GEMS(DECLARE_INITIALISER)
MRB_END_DECL

/* The class in the scratch VM that a class of the gem's table stands for, or NULL. */
static struct RClass *
counterpart(aot_state *S, mrb_state *scratch, int index)
{
  const aot_class *path = index >= AOT_KINDS ? &S->gem->classes[index - AOT_KINDS] : NULL;
  if (path && path->name == AOT_NONE) {
    struct RClass *attached = counterpart(S, scratch, path->outer);
    return attached ? mrb_class_ptr(mrb_singleton_class(scratch, mrb_obj_value(attached))) : NULL;
  }
  const struct RClass *c = mrbaot_class(S, index);
  mrb_value name = c ? *mrbaot_own_variable(c, mrb_intern_check_cstr(S->mrb, "__classname__")) : mrb_nil_value();
  if (!mrb_symbol_p(name)) return NULL;

  mrb_int length = 0;
  const char *text = mrb_sym_name_len(S->mrb, mrb_symbol(name), &length);
  mrb_sym constant = mrb_intern(scratch, text, (size_t)length);
  mrb_value object = mrb_obj_value(scratch->object_class);
  return mrb_const_defined(scratch, object, constant) ? mrb_class_ptr(mrb_const_get(scratch, object, constant)) : NULL;
}

/* Gives how many builtins are still not found. The first function under a name is the original. */
static int
copy_functions(aot_state *S, mrb_state *scratch)
{
  int missing = 0;
  for (int i = 0; i < S->gem->n_deps; i++) {
    const aot_dep *dep = &S->gem->deps[i];
    if (dep->kind != AOT_DEP_BUILTIN || S->facts.originals[i]) continue;
    const aot_name_start *start = S->gem->name_starts + dep->name;
    mrb_sym name = mrb_intern(scratch, S->gem->names + start[0], start[1] - start[0]);
    struct RClass *owner = counterpart(S, scratch, dep->a);
    S->facts.originals[i] = owner ? mrbaot_own_function(scratch, owner, name) : NULL;
    missing += !S->facts.originals[i];
  }
  return missing;
}

static mrb_value
ask_scratch(mrb_state *scratch, void *data)
{
  gem_initialiser *const initialisers[] = {NULL, MRBAOT_CORE_GEMS(LIST_INITIALISER)};
  aot_state *S = (aot_state *)data;
  int missing = copy_functions(S, scratch);
  for (size_t i = 0; missing && i < sizeof initialisers / sizeof *initialisers; i++) {
    if (!initialisers[i]) continue;
    int arena = mrb_gc_arena_save(scratch);
    initialisers[i](scratch);
    missing = copy_functions(S, scratch);
    mrb_gc_arena_restore(scratch, arena);
  }
  return mrb_nil_value();
}

void
mrbaot_find_originals(aot_state *S)
{
  if (mrbaot_findings.counter_works || S->facts.originals) return;
  /* Finding a class may raise in the real VM, which must not happen while the scratch one is open. */
  int builtins = 0;
  for (const aot_dep *dep = S->gem->deps; dep < S->gem->deps + S->gem->n_deps; dep++)
    builtins += dep->kind == AOT_DEP_BUILTIN && mrbaot_class(S, dep->a) != NULL;
  if (builtins == 0) return;

  size_t size = S->gem->n_deps * sizeof(mrb_func_t);
  mrb_value bytes =
      mrbaot_hidden(mrb_str_new_capa(S->mrb, size + sizeof(struct RString))); /* too long to be embedded */
  mrbaot_keep(S, mrb_ptr(bytes));
  S->facts.originals = (mrb_func_t *)memset(RSTRING_PTR(bytes), 0, size);

  mrb_state *scratch = MRBAOT_OPEN_CORE(S->mrb);
  if (!scratch) return;
  if (!scratch->exc) mrb_protect_error(scratch, ask_scratch, S, NULL);
  mrb_close(scratch);
}

int
mrbaot_is_original(const aot_state *S, const aot_dep *dep, mrb_func_t function)
{
  if (mrbaot_findings.counter_works) return 1;
  return S->facts.originals && S->facts.originals[dep - S->gem->deps] == function;
}

#endif
