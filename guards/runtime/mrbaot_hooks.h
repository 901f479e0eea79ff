/* Lets an unpatched mruby report its redefinitions. Three of its files are compiled with -include of this one:
     class.c     -DMRBAOT_HOOK_METHODS
     variable.c  -DMRBAOT_HOOK_CONSTANTS
     method.c    -DMRBAOT_HOOK_REFLECTION
   A definition's first argument starts with the token `mrb_state`, and a call's is `mrb`. Pasting that
   token tells them apart, and any other spelling fails to compile. Nothing here needs the runtime. */
#ifndef MRBAOT_HOOKS_H
#define MRBAOT_HOOKS_H

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter" /* in some VMs' own headers */
#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/variable.h>
#pragma GCC diagnostic pop

MRB_BEGIN_DECL
/* Even, and one per process: another VM's change only costs a recheck. */
extern uint32_t mrbaot_epoch;
MRB_END_DECL

#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define MRBAOT_BUMP() (void)__atomic_fetch_add(&mrbaot_epoch, 2, __ATOMIC_RELAXED)
#else
#define MRBAOT_BUMP() (void)(mrbaot_epoch += 2)
#endif

/* Object keeps, in a String under this hidden name, a row for each core C method that was replaced. */
#define MRBAOT_REPLACED(mrb) mrb_intern_static(mrb, "__mrbaot_replaced__", 19)
typedef struct __attribute__((packed, may_alias)) {
  const struct RClass *c;
  mrb_func_t function;
  mrb_sym name;
} mrbaot_replaced;

/* NULL if the method was never replaced. */
static inline mrb_func_t
mrbaot_first_function(mrb_value rows, const struct RClass *c, mrb_sym name)
{
  if (!mrb_string_p(rows)) return NULL;
  for (const mrbaot_replaced *row = (const mrbaot_replaced *)RSTRING_PTR(rows); (const char *)row < RSTRING_END(rows);
       row++) {
    if (row->c == c && row->name == name) return row->function;
  }
  return NULL;
}

/* ObjectSpace passes over an object without a class. */
static inline mrb_value
mrbaot_hidden(mrb_value object)
{
  mrb_basic_ptr(object)->c = NULL;
  return object;
}

/* A native method is a C proc that keeps the bytecode's proc in `upper`. */
static inline const struct RProc *
mrbaot_bytecode_of(const struct RProc *p)
{
  return MRB_PROC_CFUNC_P(p) && MRB_PROC_ENV_P(p) && p->upper ? p->upper : p;
}

static inline mrb_method_t
mrbaot_as_bytecode(mrb_method_t m)
{
  if (MRB_METHOD_UNDEF_P(m) || !MRB_METHOD_PROC_P(m)) return m;
  const struct RProc *p = MRB_METHOD_PROC(m), *bytecode = mrbaot_bytecode_of(p);
  if (bytecode == p) return m;
#ifdef MRB_METHOD_VISIBILITY
  uint32_t visibility = MRB_METHOD_VISIBILITY(m);
  MRB_METHOD_FROM_PROC(m, bytecode);
  MRB_METHOD_SET_VISIBILITY(m, visibility);
#else
  MRB_METHOD_FROM_PROC(m, (struct RProc *)bytecode);
#endif
  return m;
}

#if defined(MRBAOT_HOOK_METHODS) || defined(MRBAOT_HOOK_CONSTANTS)
__attribute__((weak)) uint32_t mrbaot_epoch = 2;
#define MRBAOT_ANY_mrb_state mrb_state
#define MRBAOT_ANY_mrb (MRBAOT_BUMP(), mrb)
#endif

#ifdef MRBAOT_HOOK_METHODS
static const struct RClass *
mrbaot_named(mrb_state *mrb, const char *name)
{
  mrb_sym constant = mrb_intern_check_cstr(mrb, name);
  mrb_value v = constant ? mrb_obj_iv_get(mrb, (struct RObject *)mrb->object_class, constant) : mrb_nil_value();
  return mrb_class_p(v) || mrb_module_p(v) ? mrb_class_ptr(v) : NULL;
}

static int
mrbaot_is_core(mrb_state *mrb, struct RClass *c)
{
  if (c->tt == MRB_TT_SCLASS) {
    if (mrb->integer_class && mrb->integer_class->c == c) return 1;
    if (mrb_class_real(c) != mrb->module_class) return 0;
    return mrb->kernel_module->c == c || (mrbaot_named(mrb, "Math") && mrbaot_named(mrb, "Math")->c == c);
  }
  return c == mrb->string_class || c == mrb->array_class || c == mrb->hash_class || c == mrb->range_class ||
         c == mrb->integer_class ||
#ifndef MRB_NO_FLOAT
         c == mrb->float_class ||
#endif
         c == mrb->symbol_class || c == mrb->nil_class || c == mrb->true_class || c == mrb->false_class ||
         c == mrb->proc_class || c == mrb->kernel_module || c == mrb->class_class || c == mrb->module_class ||
         c == mrb->object_class ||
         (c->tt == MRB_TT_CLASS &&
          (!c->super || (mrb->integer_class && c == mrb_class_real(mrb->integer_class->super)))) ||
         c == mrbaot_named(mrb, "Struct") || c == mrbaot_named(mrb, "Math");
}

/* The first C function that a core class had under a name is the builtin. */
static void
mrbaot_note_replacement(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
  if (!mrb->stack_err) return;
  /* This runs for each definition, so it searches the class's own table alone. */
  struct RClass *origin = c;
  MRB_CLASS_ORIGIN(origin);
  struct RClass *owner = origin, *super = origin->super;
  origin->super = NULL;
  mrb_method_t old = mrb_method_search_vm(mrb, &owner, name);
  origin->super = super;
  if (MRB_METHOD_UNDEF_P(old) || !MRB_METHOD_FUNC_P(old) || owner != origin || !mrbaot_is_core(mrb, c)) return;

  struct RObject *object = (struct RObject *)mrb->object_class;
  if (mrb_frozen_p(object)) return;
  int arena = mrb_gc_arena_save(mrb);
  mrb_value rows = mrb_obj_iv_get(mrb, object, MRBAOT_REPLACED(mrb));
  if (mrb_nil_p(rows))
    mrb_obj_iv_set(mrb, object, MRBAOT_REPLACED(mrb), rows = mrbaot_hidden(mrb_str_new(mrb, NULL, 0)));
  mrbaot_replaced row = {c, MRB_METHOD_FUNC(old), name};
  if (!mrbaot_first_function(rows, c, name)) mrb_str_cat(mrb, rows, (const char *)&row, sizeof row);
  mrb_gc_arena_restore(mrb, arena);
}

MRB_BEGIN_DECL
void mrbaot_vm_define(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_method_t m);
void mrbaot_vm_remove(mrb_state *mrb, struct RClass *c, mrb_sym name);
mrb_method_t mrbaot_vm_search(mrb_state *mrb, struct RClass *c, mrb_sym name);
MRB_END_DECL

MRB_API void
mrb_define_method_raw(mrb_state *mrb, struct RClass *c, mrb_sym name, mrb_method_t m)
{
  /* Some programs give each object methods of its own. */
  if (c->tt == MRB_TT_SCLASS && c->super && c->super->tt == MRB_TT_CLASS && c->super != mrb->module_class) {
    mrbaot_vm_define(mrb, c, name, m);
    return;
  }
  const struct RProc *p = MRB_METHOD_PROC_P(m) ? MRB_METHOD_PROC(m) : NULL;
  int arena = mrb_gc_arena_save(mrb);
  if (p) mrb_gc_protect(mrb, mrb_obj_value((void *)p));
  mrbaot_note_replacement(mrb, c, name);
  mrbaot_vm_define(mrb, c, name, m);
  mrb_gc_arena_restore(mrb, arena);
}

/* An alias or a module function is a copy of the bytecode, since its frame has another name or class. */
MRB_API mrb_method_t
mrb_method_search(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
  return mrbaot_as_bytecode(mrbaot_vm_search(mrb, c, name));
}

MRB_API void
mrb_remove_method(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
#if !defined(MRB_NO_METHOD_CACHE) && !defined(MRB_PROC_ALIAS)
  /* One VM goes on calling a removed method while it is cached, so the note must not be what caches it. */
  int was_cached = 0;
  for (int i = 0; i < MRB_METHOD_CACHE_SIZE; i++) was_cached |= mrb->cache[i].c == c && mrb->cache[i].mid == name;
#endif
  mrbaot_note_replacement(mrb, c, name);
#if !defined(MRB_NO_METHOD_CACHE) && !defined(MRB_PROC_ALIAS)
  for (int i = 0; !was_cached && i < MRB_METHOD_CACHE_SIZE; i++) {
    if (mrb->cache[i].c == c && mrb->cache[i].mid == name) mrb->cache[i].c = NULL;
  }
#endif
  mrbaot_vm_remove(mrb, c, name);
}

#ifdef MRB_MT_ENTRY
MRB_BEGIN_DECL
void mrbaot_vm_init_rom(mrb_state *mrb, struct RClass *c, const mrb_mt_entry *entries, int size);
MRB_END_DECL

void
mrb_mt_init_rom(mrb_state *mrb, struct RClass *c, const mrb_mt_entry *entries, int size)
{
  if (!mrb->bootstrapping && mrbaot_is_core(mrb, c)) {
    for (int i = 0; i < size; i++) mrbaot_note_replacement(mrb, c, entries[i].key);
    mrbaot_vm_init_rom(mrb, c, entries, size);
    mrb_mc_clear_by_class(mrb, c); /* of what the notes looked up */
  }
  else {
    mrbaot_vm_init_rom(mrb, c, entries, size);
  }
  MRBAOT_BUMP();
}
#define MRBAOT_ROM_mrb_state mrbaot_vm_init_rom(mrb_state
#define MRBAOT_ROM_mrb (mrb_mt_init_rom)(mrb
#define mrb_mt_init_rom(m, ...) MRBAOT_ROM_##m, __VA_ARGS__)
#endif

#define MRBAOT_DEFINE_mrb_state mrbaot_vm_define(mrb_state
#define MRBAOT_DEFINE_mrb (mrb_define_method_raw)(mrb
#define mrb_define_method_raw(m, ...) MRBAOT_DEFINE_##m, __VA_ARGS__)
#define MRBAOT_SEARCH_mrb_state mrbaot_vm_search(mrb_state
#define MRBAOT_SEARCH_mrb (mrb_method_search)(mrb
#define mrb_method_search(m, ...) MRBAOT_SEARCH_##m, __VA_ARGS__)
#define MRBAOT_REMOVE_mrb_state mrbaot_vm_remove(mrb_state
#define MRBAOT_REMOVE_mrb (mrb_remove_method)(mrb
#define mrb_remove_method(m, ...) MRBAOT_REMOVE_##m, __VA_ARGS__)

#define mt_put(m, ...) mt_put(MRBAOT_ANY_##m, __VA_ARGS__) /* def, alias, undef, visibility */
#define mt_del(m, ...) mt_del(MRBAOT_ANY_##m, __VA_ARGS__)
#define include_module_at(m, ...) include_module_at(MRBAOT_ANY_##m, __VA_ARGS__) /* include, prepend, extend */
#endif

#ifdef MRBAOT_HOOK_CONSTANTS
/* A constant is stored by iv_put(mrb, obj->iv, sym, v), a new class variable by iv_put(mrb, c->iv, ...).
   The other callers store globals, or copy. A class's own @x is no redefinition. */
static inline void
mrbaot_note_variable(mrb_state *mrb, const struct RObject *o, mrb_sym name)
{
  if (o->tt != MRB_TT_CLASS && o->tt != MRB_TT_MODULE && o->tt != MRB_TT_SCLASS) return;
  const char *text = mrb_sym_name_len(mrb, name, NULL);
  if (!text || text[0] != '@' || text[1] == '@') MRBAOT_BUMP();
}
#define MRBAOT_TABLE_obj (mrbaot_note_variable(mrb, obj, sym), obj)
#define MRBAOT_TABLE_c (MRBAOT_BUMP(), c)
#define MRBAOT_TABLE_iv_tbl iv_tbl
#define MRBAOT_TABLE_t t
#define MRBAOT_TABLE_t2 t2
#define iv_put(m, table, ...) iv_put(m, MRBAOT_TABLE_##table, __VA_ARGS__)
#define iv_del(m, ...) iv_del(MRBAOT_ANY_##m, __VA_ARGS__)
#endif

#ifdef MRBAOT_HOOK_REFLECTION
/* A Method object holds the bytecode, so that arity, parameters and source_location are Ruby's. */
#define mrb_method_search_vm(...) mrbaot_as_bytecode(mrb_method_search_vm(__VA_ARGS__))
#endif

#endif
