/* Lets an unpatched mruby report its redefinitions. Three of its files are compiled with -include of this one:
     class.c     -DMRBAOT_HOOK_METHODS
     variable.c  -DMRBAOT_HOOK_CONSTANTS
     method.c    -DMRBAOT_HOOK_REFLECTION
   A definition's first argument starts with the token `mrb_state`, and a call's is `mrb`. Pasting that
   token tells them apart, and any other spelling fails to compile. Nothing here needs the runtime. */
#ifndef MRBAOT_HOOKS_H
#define MRBAOT_HOOKS_H

#include "mrbaot_watch.h"

#if defined(MRBAOT_HOOK_METHODS) || defined(MRBAOT_HOOK_CONSTANTS) || defined(MRBAOT_HOOK_REFLECTION)
MRBAOT_DEFINE_COUNTERS

MRBAOT_SHARED void
mrbaot_add_note(mrb_state *mrb, const struct RClass *c, mrb_sym name, mrb_func_t function)
{
  mrbaot_notes notes = mrbaot_notes_of(mrb);
  if (mrbaot_has_note(notes, c, name, function)) return;
  int arena = mrb_gc_arena_save(mrb);
  if (!notes.first) mrbaot_keep_as(mrb, MRBAOT_KEY_NOTES, mrbaot_hidden(mrb_str_new(mrb, NULL, 0)));
  mrbaot_note note = {c, function, name};
  mrb_str_cat(mrb, mrbaot_kept(mrb, MRBAOT_KEY_NOTES), (const char *)&note, sizeof note);
  mrb_gc_arena_restore(mrb, arena);
  if (!c) mrbaot_move_epoch();
}
#endif

#ifdef MRBAOT_HOOK_METHODS
MRB_BEGIN_DECL
void mrbaot_vm_define(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_method_t m);
void mrbaot_vm_remove(mrb_state *mrb, struct RClass *c, mrb_sym name);
void mrbaot_vm_alias(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_sym old_name);
void mrbaot_vm_free_methods(mrb_state *mrb, struct RClass *c);
mrb_method_t mrbaot_vm_search(mrb_state *mrb, struct RClass *c, mrb_sym name);
MRB_END_DECL
static int mrbaot_vm_include(mrb_state *mrb, struct RClass *c, struct RClass *after, struct RClass *module, int deep);

/* The methods or the ancestors of a class are about to change. */
static void
mrbaot_note_change(mrb_state *mrb, struct RClass *c)
{
  /* C code may put a bare singleton class in front of a watched one, as picotest's stubs do. */
  int is_stub = c->tt == MRB_TT_SCLASS && !c->iv;
  if (mrbaot_is_watched_class(c) || is_stub)
    mrbaot_move_epoch();
  else if (c->tt == MRB_TT_SCLASS && mrb_class_real(c) != mrb->class_class)
    MRBAOT_ADD(mrbaot_changes, 1);
}

static inline void
mrbaot_note_method(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
  if (mrbaot_is_watched_name(name)) mrbaot_note_change(mrb, c);
}

static int
mrbaot_is_core(mrb_state *mrb, struct RClass *c)
{
  if (c->tt == MRB_TT_SCLASS) {
    struct RClass *math = mrbaot_named(mrb, "Math");
    return (mrb->integer_class && c == mrb->integer_class->c) || (math && c == math->c) || c == mrb->kernel_module->c ||
           c == mrb->module_class->c || c == mrb->proc_class->c;
  }
  struct RClass *const classes[] = {
      mrb->string_class, mrb->array_class,  mrb->hash_class,    mrb->range_class,  mrb->integer_class,
      mrb->symbol_class, mrb->nil_class,    mrb->true_class,    mrb->false_class,  mrb->proc_class,
      mrb->class_class,  mrb->module_class, mrb->kernel_module, mrb->object_class,
#ifndef MRB_NO_FLOAT
      mrb->float_class,
#endif
  };
  for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
    if (c == classes[i]) return 1;
  }
  int is_basic_object = c->tt == MRB_TT_CLASS && !c->super;
  int is_numeric = mrb->integer_class && c == mrb_class_real(mrb->integer_class->super);
  return is_basic_object || is_numeric || c == mrbaot_named(mrb, "Struct") || c == mrbaot_named(mrb, "Math") ||
         c == mrbaot_named(mrb, "Method") || c == mrbaot_named(mrb, "UnboundMethod");
}

/* Few definitions replace a C method, and a search for each would slow the opening of a VM. So each C method sets a bit
   here, by its class and name. */
static uint32_t mrbaot_c_methods[MRBAOT_FILTER_WORDS];

static inline uint32_t
mrbaot_c_method_bit(const struct RClass *c, mrb_sym name)
{
  const uint32_t golden_ratio = 0x9e3779b1u;
  return (((uint32_t)(uintptr_t)c + name * 0x10001u) * golden_ratio >> 16) % (MRBAOT_FILTER_WORDS * 32);
}

static inline void
mrbaot_add_c_method(const struct RClass *c, mrb_sym name)
{
  mrbaot_set_bit(mrbaot_c_methods, mrbaot_c_method_bit(c, name));
}

static inline int
mrbaot_may_replace_c_method(mrb_state *mrb, const struct RClass *c, mrb_sym name)
{
  int is_core_defined = mrb->stack_err != NULL;
  return is_core_defined && mrbaot_has_bit(mrbaot_c_methods, mrbaot_c_method_bit(c, name));
}

/* The first C function that a core class had under a name is the builtin. `p` is on its way into the class, or NULL. */
static __attribute__((noinline)) void
mrbaot_note_replacement(mrb_state *mrb, struct RClass *c, mrb_sym name, const struct RProc *p)
{
  mrb_func_t old = mrbaot_own_function(mrb, c, name);
  if (!old || !mrbaot_is_core(mrb, c)) return;
  int arena = mrb_gc_arena_save(mrb);
  if (p) mrb_gc_protect(mrb, mrb_obj_value((void *)p));
  mrbaot_add_note(mrb, c, name, old);
  mrb_gc_arena_restore(mrb, arena);
}

MRB_API void
mrb_define_method_raw(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_method_t m)
{
  if (mrbaot_may_replace_c_method(mrb, c, name))
    mrbaot_note_replacement(mrb, c, name, MRB_METHOD_PROC_P(m) ? MRB_METHOD_PROC(m) : NULL);
  if (MRB_METHOD_FUNC_P(m)) mrbaot_add_c_method(c, name);
  mrbaot_vm_define(mrb, c, name, m);
  if (!mrbaot_on_definition || MRB_METHOD_UNDEF_P(m) || !MRB_METHOD_PROC_P(m)) return;
  const struct RProc *p = MRB_METHOD_PROC(m);
  int is_closure = MRB_PROC_ENV_P(p) && p->e.env->stack; /* from define_method, and so nothing to swap */
  if (!is_closure) mrbaot_on_definition(mrb, c, name, p);
}

/* An alias or a module function is a copy of the bytecode, since its frame has another name or class. */
MRB_API mrb_method_t
mrb_method_search(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
  return mrbaot_as_bytecode(mrbaot_vm_search(mrb, c, name));
}

/* A module function or a copy of a class keeps each method's name, so only an alias gives a reader a new one. */
MRB_API void
mrb_alias_method(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_sym old_name)
{
  struct RClass *owner = c;
  mrb_func_t function = mrb->stack_err ? mrbaot_function_of(mrb_method_search_vm(mrb, &owner, old_name)) : NULL;
  if (function && mrbaot_is_reader(mrb, old_name, function) && !mrbaot_is_core_reader(mrb, name, function))
    mrbaot_add_note(mrb, NULL, name, function);
  mrbaot_vm_alias(mrb, c, name, old_name);
}

MRB_API void
mrb_remove_method(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
  if (mrbaot_may_replace_c_method(mrb, c, name)) mrbaot_note_replacement(mrb, c, name, NULL);
  mrbaot_vm_remove(mrb, c, name);
}

/* For include, prepend and extend. */
static int
mrbaot_include(mrb_state *mrb, struct RClass *c, struct RClass *after, struct RClass *module, int deep)
{
  mrbaot_note_change(mrb, c);
  if (mrbaot_is_watched_class(c)) mrbaot_watch_ancestors(module);
  return mrbaot_vm_include(mrb, c, after, module, deep);
}

/* Caches know a class by its address, which another may take next. */
void
mrb_gc_free_mt(mrb_state *mrb, struct RClass *c)
{
  if (c->flags & MRBAOT_CLASS_IS_WATCHED) mrbaot_move_epoch();
  mrbaot_vm_free_methods(mrb, c);
}

#ifdef MRB_MT_ENTRY
MRB_BEGIN_DECL
void mrbaot_vm_init_rom(mrb_state *mrb, struct RClass *c, const mrb_mt_entry *entries, int size);
MRB_END_DECL

void
mrb_mt_init_rom(mrb_state *mrb, struct RClass *c, const mrb_mt_entry *entries, int size)
{
  int has_searched = 0;
  for (int i = 0; i < size; i++) {
    if (mrbaot_may_replace_c_method(mrb, c, entries[i].key)) {
      mrbaot_note_replacement(mrb, c, entries[i].key, NULL);
      has_searched = 1;
    }
    mrbaot_add_c_method(c, entries[i].key);
  }
  mrbaot_vm_init_rom(mrb, c, entries, size);
  if (has_searched) mrb_mc_clear_by_class(mrb, c);
  mrbaot_note_change(mrb, c);
}
#define MRBAOT_ROM_mrb_state mrbaot_vm_init_rom(mrb_state
#define MRBAOT_ROM_mrb (mrb_mt_init_rom)(mrb
#define mrb_mt_init_rom(m, ...) MRBAOT_ROM_##m, __VA_ARGS__)
#endif

#define MRBAOT_DEFINE_mrb_state mrbaot_vm_define(mrb_state
#define MRBAOT_DEFINE_mrb (mrb_define_method_raw)(mrb
#define mrb_define_method_raw(m, ...) MRBAOT_DEFINE_##m, __VA_ARGS__)
#define MRBAOT_SEARCH_mrb_state mrbaot_vm_search(mrb_state
/* `private :name` puts back the very entry that it found, which can stay native. */
#define MRBAOT_SEARCH_mrb (strcmp(__func__, "mrb_mod_visibility") == 0 ? mrbaot_vm_search : mrb_method_search)(mrb
#define mrb_method_search(m, ...) MRBAOT_SEARCH_##m, __VA_ARGS__)
#define MRBAOT_ALIAS_mrb_state mrbaot_vm_alias(mrb_state
#define MRBAOT_ALIAS_mrb (mrb_alias_method)(mrb
#define mrb_alias_method(m, ...) MRBAOT_ALIAS_##m, __VA_ARGS__)
#define MRBAOT_REMOVE_mrb_state mrbaot_vm_remove(mrb_state
#define MRBAOT_REMOVE_mrb (mrb_remove_method)(mrb
#define mrb_remove_method(m, ...) MRBAOT_REMOVE_##m, __VA_ARGS__)
#define MRBAOT_INCLUDE_mrb_state mrbaot_vm_include(mrb_state
#define MRBAOT_INCLUDE_mrb mrbaot_include(mrb
#define include_module_at(m, ...) MRBAOT_INCLUDE_##m, __VA_ARGS__)
#define MRBAOT_FREE_mrb_state mrbaot_vm_free_methods(mrb_state
#define mrb_gc_free_mt(m, ...) MRBAOT_FREE_##m, __VA_ARGS__)

/* def, alias, undef, remove_method and visibility change the entry `mid` in the table `h` of the class `c`.
   The other callers grow a table, or copy one. */
#define MRBAOT_METHODS_h (mrbaot_note_method(mrb, c, mid), h)
#define MRBAOT_METHODS_t t
#define MRBAOT_METHODS_t2 t2
#define MRBAOT_METHODS_mt_tbl mt_tbl
#define MRBAOT_METHODS_mrb_mt_tbl mrb_mt_tbl
#define mt_put(m, table, ...) mt_put(m, MRBAOT_METHODS_##table, __VA_ARGS__)
#define mt_del(m, table, ...) mt_del(m, MRBAOT_METHODS_##table, __VA_ARGS__)
#endif

#ifdef MRBAOT_HOOK_CONSTANTS
static inline int
mrbaot_is_namespace(const struct RObject *o)
{
  return o->tt == MRB_TT_CLASS || o->tt == MRB_TT_MODULE || o->tt == MRB_TT_SCLASS;
}

/* Other kinds of object have their own use for the flag. An instance variable may share the bit of a watched name. */
static __attribute__((cold, noinline)) void
mrbaot_note_watched_variable(mrb_state *mrb, const struct RObject *o, mrb_sym name)
{
  const char *text = mrbaot_is_namespace(o) ? mrb_sym_name_len(mrb, name, NULL) : NULL;
  if (!text || !text[0]) return;
  int is_programs_own = text[0] == '@' && text[1] != '@' && strncmp(text, "@__", 3) != 0;
  if (!is_programs_own) mrbaot_move_epoch();
}

/* This runs for each store to an instance variable. */
static inline void
mrbaot_note_variable(mrb_state *mrb, const struct RObject *o, mrb_sym name)
{
  if (__builtin_expect(o->flags & MRBAOT_CLASS_IS_WATCHED, 0) && mrbaot_is_watched_name(name))
    mrbaot_note_watched_variable(mrb, o, name);
}

static inline void
mrbaot_note_removal(mrb_state *mrb, const struct RObject *o, mrb_sym name)
{
  mrbaot_note_variable(mrb, o, name);
#if defined(MRB_CONST_CACHE_SIZE) && !defined(MRB_NO_CONST_CACHE)
  /* remove_const leaves the constant in some VMs' cache until another lookup takes its place. Native code makes fewer
     of those, and a shadow has entries of its own, so the constant could outlive what it does in bytecode. */
  if (mrbaot_is_namespace(o)) memset(mrb->const_cache, 0, sizeof mrb->const_cache);
#endif
}

/* A constant is stored by iv_put(mrb, obj->iv, sym, v), and a new class variable by iv_put(mrb, c->iv, sym, v).
   The other callers store globals, copy, or cache a class's path, where there is no `sym`. */
enum { sym = 0 };
#define MRBAOT_PUT_obj (mrbaot_note_variable(mrb, obj, sym), obj)
#define MRBAOT_PUT_c (mrbaot_note_variable(mrb, (struct RObject *)c, sym), c)
#define MRBAOT_PUT_iv_tbl iv_tbl
#define MRBAOT_PUT_t t
#define MRBAOT_PUT_t2 t2
#define iv_put(m, table, ...) iv_put(m, MRBAOT_PUT_##table, __VA_ARGS__)

/* Either is removed by iv_del(mrb, t, sym, &val), where `t` is the table of the value `obj`. */
#define MRBAOT_DELETE_t (mrbaot_note_removal(mrb, mrb_obj_ptr(obj), sym), t)
#define MRBAOT_DELETE_iv_tbl iv_tbl
#define MRBAOT_DELETE_mrb mrb
#define MRBAOT_DELETE_c c
#define MRBAOT_DELETE_o o
#define iv_del(m, table, ...) iv_del(m, MRBAOT_DELETE_##table, __VA_ARGS__)
#endif

#ifdef MRBAOT_HOOK_REFLECTION
/* A Method object holds the bytecode, so that arity, parameters and source_location are Ruby's. It runs its method in
   the frame of `call`, so one that holds a reader gives that reader these names. */
static mrb_method_t
mrbaot_search_for_reflection(mrb_state *mrb, struct RClass **c, mrb_sym name)
{
  static const char *const callers[] = {"call", "[]", "bind_call"};
  mrb_method_t m = mrb_method_search_vm(mrb, c, name);
  mrb_func_t function = mrbaot_function_of(m);
  if (function && mrbaot_is_reader(mrb, name, function)) {
    for (size_t i = 0; i < sizeof callers / sizeof *callers; i++) {
      mrb_sym caller = mrb_intern_check_cstr(mrb, callers[i]);
      if (caller) mrbaot_add_note(mrb, NULL, caller, function);
    }
  }
  return mrbaot_as_bytecode(m);
}
#define mrb_method_search_vm mrbaot_search_for_reflection
#endif

#endif
