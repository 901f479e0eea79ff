/* What the VM's hooks (mrbaot_hooks.h) and the runtime share: the counters, what is watched, and the notes that are
   kept in a VM. Nothing here needs the runtime. */
#ifndef MRBAOT_WATCH_H
#define MRBAOT_WATCH_H

#include <string.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter" /* in some VMs' own headers */
#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/khash.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/variable.h>
#pragma GCC diagnostic pop

/* For the longer functions here. Where flash is scarce, the linker keeps one copy for the runtime and all the hooks. */
#if defined(__OPTIMIZE_SIZE__) && UINTPTR_MAX == UINT32_MAX && defined(__ELF__) && !defined(MRBAOT_IS_EMBEDDED)
#define MRBAOT_SHARES_CODE
#define MRBAOT_SHARED __attribute__((weak))
#else
#define MRBAOT_SHARED static inline
#endif

/* ---- what is watched ---- */

enum { MRBAOT_FILTER_WORDS = sizeof(void *) == 4 ? 64 : 128 };

/* A flag that the VM does not use. If a class has it, so have its ancestors. */
enum { MRBAOT_CLASS_IS_WATCHED = 1 << 12 };

/* These are shared by the whole process: what another VM changes or watches only costs a recheck. */
MRB_BEGIN_DECL
/* Even. It moves when a watched name may have a new meaning in a watched class, or when such a class is freed. */
extern uint32_t mrbaot_epoch;
/* Moves with the epoch, and also when one object may have left its class for a singleton class that differs. */
extern uint32_t mrbaot_changes;
/* A bit for each watched name, which it may share with others. */
extern uint32_t mrbaot_watched_names[MRBAOT_FILTER_WORDS];
/* Is told of each method that is defined with a proc that is no closure, once the class has it. NULL until the runtime
 * asks. */
typedef void mrbaot_listener(mrb_state *mrb, struct RClass *c, mrb_sym name, const struct RProc *p);
extern mrbaot_listener *mrbaot_on_definition;

/* Exported by every VM, but declared in different headers. */
void mrb_gc_free_mt(mrb_state *mrb, struct RClass *c);
void mrb_obj_iv_set_force(mrb_state *mrb, struct RObject *object, mrb_sym name, mrb_value v);
MRB_END_DECL

/* A hooked file may be linked without the runtime, and the runtime without the hooks, so each defines them. */
#define MRBAOT_DEFINE_COUNTERS \
  MRB_BEGIN_DECL \
  __attribute__((weak)) uint32_t mrbaot_epoch = 2, mrbaot_changes = 0; \
  __attribute__((weak)) uint32_t mrbaot_watched_names[MRBAOT_FILTER_WORDS] = {0}; \
  __attribute__((weak)) mrbaot_listener *mrbaot_on_definition = NULL; \
  MRB_END_DECL

#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
#define MRBAOT_ADD(word, n) (void)__atomic_fetch_add(&(word), n, __ATOMIC_RELAXED)
#define MRBAOT_SET_BITS(word, bits) (void)__atomic_fetch_or(&(word), bits, __ATOMIC_RELAXED)
#else
#define MRBAOT_ADD(word, n) (void)((word) += (n))
#define MRBAOT_SET_BITS(word, bits) (void)((word) |= (bits))
#endif

MRBAOT_SHARED void
mrbaot_move_epoch(void)
{
  MRBAOT_ADD(mrbaot_epoch, 2);
  MRBAOT_ADD(mrbaot_changes, 1);
}

static inline int
mrbaot_has_bit(const uint32_t *filter, uint32_t bit)
{
  return filter[bit / 32] >> bit % 32 & 1;
}

static inline void
mrbaot_set_bit(uint32_t *filter, uint32_t bit)
{
  if (!mrbaot_has_bit(filter, bit)) MRBAOT_SET_BITS(filter[bit / 32], (uint32_t)1 << bit % 32);
}

/* Most symbols are numbered from 1, and get a bit each. A short name is packed into the higher bits of its number. */
static inline uint32_t
mrbaot_filter_bit(mrb_sym name)
{
  return (name ^ name >> 13 ^ name >> 19) % (MRBAOT_FILTER_WORDS * 32);
}

static inline int
mrbaot_is_watched_name(mrb_sym name)
{
  return mrbaot_has_bit(mrbaot_watched_names, mrbaot_filter_bit(name));
}

/* A chain of ancestors holds a stand-in for each module, and for a class that has had one prepended. */
static inline struct RClass *
mrbaot_link_owner(const struct RClass *link)
{
  return link->tt == MRB_TT_ICLASS ? link->c : (struct RClass *)link;
}

static inline int
mrbaot_is_watched_class(const struct RClass *link)
{
  return (mrbaot_link_owner(link)->flags & MRBAOT_CLASS_IS_WATCHED) != 0;
}

MRBAOT_SHARED void
mrbaot_watch_ancestors(const struct RClass *link)
{
  for (; link; link = link->super) {
    if (link->tt != MRB_TT_ICLASS && mrbaot_is_watched_class(link)) return;
    mrbaot_link_owner(link)->flags |= MRBAOT_CLASS_IS_WATCHED;
  }
}

/* ---- what is kept in a VM, out of Ruby's sight ---- */

/* Interning a name would change the numbers of later symbols, and with them the order of some lists. So NilClass holds
   these under numbers that no name has, and reflection passes over them. Each gem's hooks take one from the last. */
enum { MRBAOT_KEY_STATES = 0x40000000, MRBAOT_KEY_NOTES, MRBAOT_KEY_LOADING, MRBAOT_KEY_FIRST_GEM };

MRBAOT_SHARED mrb_value
mrbaot_kept(mrb_state *mrb, mrb_sym key)
{
  return mrb_obj_iv_get(mrb, (struct RObject *)mrb->nil_class, key);
}

MRBAOT_SHARED void
mrbaot_keep_as(mrb_state *mrb, mrb_sym key, mrb_value v)
{
  mrb_obj_iv_set_force(mrb, (struct RObject *)mrb->nil_class, key, v);
}

/* ObjectSpace passes over an object without a class. */
static inline mrb_value
mrbaot_hidden(mrb_value object)
{
  mrb_basic_ptr(object)->c = NULL;
  return object;
}

/* The notes are the bytes of a String. With a class, one says that this C method of the core was replaced.
   Without, it says that a function that reads its caller's frame can be reached by this name. */
typedef struct __attribute__((packed, may_alias)) {
  const struct RClass *c;
  mrb_func_t function;
  mrb_sym name;
} mrbaot_note;

typedef struct {
  const mrbaot_note *first, *end;
} mrbaot_notes;

MRBAOT_SHARED mrbaot_notes
mrbaot_notes_in(mrb_value bytes)
{
  mrbaot_notes notes = {NULL, NULL};
  if (mrb_string_p(bytes)) {
    notes.first = (const mrbaot_note *)RSTRING_PTR(bytes);
    notes.end = (const mrbaot_note *)RSTRING_END(bytes);
  }
  return notes;
}

MRBAOT_SHARED mrbaot_notes
mrbaot_notes_of(mrb_state *mrb)
{
  return mrbaot_notes_in(mrbaot_kept(mrb, MRBAOT_KEY_NOTES));
}

MRBAOT_SHARED int
mrbaot_has_note(mrbaot_notes notes, const struct RClass *c, mrb_sym name, mrb_func_t function)
{
  for (const mrbaot_note *note = notes.first; note < notes.end; note++) {
    if (note->c == c && note->name == name && note->function == function) return 1;
  }
  return 0;
}

/* ---- methods ---- */

/* A native method is a C proc that keeps the bytecode's proc in `upper`. */
static inline const struct RProc *
mrbaot_bytecode_of(const struct RProc *p)
{
  return MRB_PROC_CFUNC_P(p) && MRB_PROC_ENV_P(p) && p->upper ? p->upper : p;
}

MRBAOT_SHARED mrb_method_t
mrbaot_as_bytecode(mrb_method_t m)
{
  if (MRB_METHOD_UNDEF_P(m) || !MRB_METHOD_PROC_P(m)) return m;
  const struct RProc *p = MRB_METHOD_PROC(m);
  const struct RProc *bytecode = mrbaot_bytecode_of(p);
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

/* NULL unless the method is written in C. */
MRBAOT_SHARED mrb_func_t
mrbaot_function_of(mrb_method_t m)
{
  if (MRB_METHOD_UNDEF_P(m)) return NULL;
  if (MRB_METHOD_FUNC_P(m)) return MRB_METHOD_FUNC(m);
  const struct RProc *p = mrbaot_bytecode_of(MRB_METHOD_PROC(m));
  return MRB_PROC_CFUNC_P(p) ? p->body.func : NULL;
}

/* A search that no call of the program's stands behind. One VM goes on calling a removed method while it is cached, so
   there the search leaves the cache as it was. */
#if !defined(MRB_NO_METHOD_CACHE) && !defined(MRB_PROC_ALIAS)
MRBAOT_SHARED mrb_method_t
mrbaot_peek_method(mrb_state *mrb, struct RClass **c, mrb_sym name)
{
  khint_t hash = kh_int_hash_func(mrb, (intptr_t)*c ^ name);
  struct mrb_cache_entry *entry = &mrb->cache[hash & (MRB_METHOD_CACHE_SIZE - 1)];
  struct mrb_cache_entry before = *entry;
  mrb_method_t m = mrb_method_search_vm(mrb, c, name);
  *entry = before;
  return m;
}
#else
static inline mrb_method_t
mrbaot_peek_method(mrb_state *mrb, struct RClass **c, mrb_sym name)
{
  return mrb_method_search_vm(mrb, c, name);
}
#endif

/* The function of a C method in the class's own table, or NULL. */
MRBAOT_SHARED mrb_func_t
mrbaot_own_function(mrb_state *mrb, struct RClass *c, mrb_sym name)
{
  MRB_CLASS_ORIGIN(c);
  struct RClass *owner = c;
  struct RClass *super = c->super;
  c->super = NULL; /* to stop the search here */
  mrb_method_t m = mrbaot_peek_method(mrb, &owner, name);
  c->super = super;
  return owner == c && !MRB_METHOD_UNDEF_P(m) && MRB_METHOD_FUNC_P(m) ? MRB_METHOD_FUNC(m) : NULL;
}

/* A class or module in Object's own table, or NULL. */
MRBAOT_SHARED struct RClass *
mrbaot_named(mrb_state *mrb, const char *name)
{
  mrb_sym constant = mrb_intern_check_cstr(mrb, name);
  mrb_value v = constant ? mrb_obj_iv_get(mrb, (struct RObject *)mrb->object_class, constant) : mrb_nil_value();
  return mrb_class_p(v) || mrb_module_p(v) ? mrb_class_ptr(v) : NULL;
}

/* ---- the core's functions that read their caller's frame, or run another method in their own ---- */

/* Each name follows its length, so that a search passes over most of them quickly. */
/* clang-format off */
#define MRBAOT_READER_NAMES \
  "\4eval" "\7binding" "\17local_variables" "\15instance_eval" "\12class_eval" "\13module_eval" \
  "\4send" "\10__send__" "\13public_send" "\4call" "\2[]" "\11bind_call" \
  "\14block_given?" "\11iterator?" "\12__method__" "\12__callee__" "\7nesting" "\11constants" "\3new" \
  "\6public" "\11protected" "\7private" "\17module_function" \
  "\20__defined_const?" "\25__defined_const_path?" "\17__defined_cvar?" "\20__defined_super?" "\20__defined_yield?"
/* clang-format on */

MRBAOT_SHARED int
mrbaot_is_among(mrb_state *mrb, mrb_sym name, const char *names)
{
  mrb_int length = 0;
  const char *text = mrb_sym_name_len(mrb, name, &length);
  for (; *names; names += 1 + *names) {
    if (*names == length && names[1] == text[0] && memcmp(names + 1, text, (size_t)length) == 0) return 1;
  }
  return 0;
}

/* True if a class of the core has, or once had, the function under the name of a reader. */
MRBAOT_SHARED int
mrbaot_is_core_reader(mrb_state *mrb, mrb_sym name, mrb_func_t function)
{
  if (!mrbaot_is_among(mrb, name, MRBAOT_READER_NAMES)) return 0;
  struct RClass *basic_object = mrb->kernel_module;
  for (struct RClass *c = mrb->object_class; c; c = c->super) basic_object = mrbaot_link_owner(c);
  /* This takes Module#constants for a reader too, which only costs time. */
  struct RClass *const owners[] = {
      mrb->kernel_module,
      mrb->kernel_module->c,
      basic_object,
      mrb->module_class,
      mrb->module_class->c,
      mrb->proc_class->c,
      mrb->top_self ? mrb->top_self->c : NULL,
      mrbaot_named(mrb, "Method"),
      mrbaot_named(mrb, "UnboundMethod"),
  };
  mrbaot_notes notes = mrbaot_notes_of(mrb);
  for (size_t i = 0; i < sizeof owners / sizeof *owners; i++) {
    if (!owners[i]) continue;
    if (mrbaot_has_note(notes, owners[i], name, function)) return 1;
    if (mrbaot_own_function(mrb, owners[i], name) == function) return 1;
  }
  return 0;
}

/* True if a function that was found under this name is a reader. */
MRBAOT_SHARED int
mrbaot_is_reader(mrb_state *mrb, mrb_sym name, mrb_func_t function)
{
  mrbaot_notes notes = mrbaot_notes_of(mrb);
  for (const mrbaot_note *note = notes.first; note < notes.end; note++) {
    if (!note->c && note->function == function) return 1;
  }
  return mrbaot_is_core_reader(mrb, name, function);
}

#endif
